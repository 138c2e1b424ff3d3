// Files real commits back into real history with `--use`, and has git judge the result. Build first.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import fc from "fast-check";
import { openProject } from "../dist/index.mjs";
import { commitsOf } from "../test/history/oracle.js";
import { git } from "../test/support/folder.js";

const USAGE = `Usage: node bench/filing.js [--edits 50] [--size 15] [--seed 1] REPOSITORY...
Draws windows of first-parent commits from each repository, and files one commit of a window back
to an earlier one. The repositories are only read.`;

function refuse(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const text = (fallback) => ({ type: "string", default: fallback });
  const options = { edits: text("50"), size: text("15"), seed: text("1") };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length === 0) refuse("Name a repository.");
  const [edits, size, seed] = ["edits", "size", "seed"].map((name) =>
    /^[1-9]\d*$/.test(values[name]) ? Number(values[name]) : refuse(`--${name} must be 1 or more.`),
  );
  if (size < 2) refuse("--size must be 2 or more.");
  return { paths: positionals, edits, size, seed };
}

/** Distinct cases, in each of which the `used` commit changes a file and comes after the `target`. */
function draw(clone, { edits, size, seed }) {
  const commits = commitsOf(clone, "HEAD");
  if (commits.length <= size) throw new Error(`A window needs more than ${size} commits.`);
  const inWindow = fc.integer({ min: 1, max: size });
  const place = fc.tuple(fc.nat(commits.length - size - 1), inWindow, inWindow);
  const cases = new Map();
  for (const [start, a, b] of fc.sample(fc.noBias(place), { seed, numRuns: edits * 10 })) {
    const offsets = [0, Math.min(a, b), Math.max(a, b), size];
    const [base, target, used, tip] = offsets.map((at) => commits[start + at]);
    if (a === b || cases.has(used) || !git(clone, "diff", "--name-only", `${used}^`, used))
      continue;
    if (cases.set(used, { base, target, used, tip }).size === edits) break;
  }
  return cases.values();
}

/** Whether each promise holds, and how many decisions but the target took a part of the edit. */
async function fileBack({ folder, plans, corrections }, { base, target, used, tip }) {
  git(folder, "checkout", "--force", "--detach", tip);
  await plans.import(`${base}..${tip}`);
  const withPatches = (decisions) =>
    Promise.all(
      decisions.map(async (it) => ({
        ...it,
        patch: (await plans.diff(undefined, { decision: it.decision_id })).patch,
      })),
    );
  const { decisions: before } = await plans.tree();
  const indexOf = (commit) => before.findIndex(({ source_commit }) => source_commit === commit);
  const earlier = await withPatches(before.slice(0, indexOf(target)));
  const result = await corrections.correct({
    target_decision_id: before[indexOf(target)].decision_id,
    guidance: "Do it as the later commit does",
    use: before[indexOf(used)].decision_id,
  });
  if (result.status !== "applied") throw new Error(`${used}: ${result.error_message}`);

  const positionOf = ({ decision_id, supersedes }) =>
    before.findIndex((old) => [decision_id, supersedes].includes(old.decision_id));
  const after = await withPatches((await plans.tree()).decisions);
  after.sort((a, b) => positionOf(a) - positionOf(b));
  // Git makes each decision's patch in turn, so each must fit the files that those before it left.
  git(folder, "read-tree", base);
  for (const { patch } of after.filter((it) => it.patch)) apply(folder, patch);
  return {
    exact: git(folder, "write-tree") === git(folder, "rev-parse", `${tip}^{tree}`),
    untouched: isDeepStrictEqual(after.slice(0, earlier.length), earlier),
    adapted: result.adapted_decisions.length,
  };
}

function apply(cwd, input) {
  execFileSync("git", ["apply", "--cached", "--whitespace=nowarn"], { cwd, input });
}

async function measure(path, clone, options) {
  git(".", "clone", "--shared", "--no-checkout", resolve(path), clone);
  const project = await openProject(clone);
  const tally = { repository: path, edits: 0, exact: 0, untouched: 0, adapted: 0 };
  try {
    for (const drawn of draw(clone, options)) {
      const found = await fileBack(project, drawn);
      tally.edits++;
      for (const [name, count] of Object.entries(found)) tally[name] += Number(count);
      if (!found.exact || !found.untouched) console.log({ ...drawn, ...found });
    }
  } finally {
    await project.close();
  }
  return tally;
}

// No setting of the user's may change what either side does.
Object.assign(process.env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
const { paths, ...options } = readArguments();
const tallies = [];
for (const path of paths) {
  const clone = mkdtempSync(join(tmpdir(), "regraft-bench-"));
  tallies.push(
    await measure(path, clone, options).finally(() => rmSync(clone, { recursive: true })),
  );
}
console.table(tallies);
const holds = ({ edits, exact, untouched }) => exact === edits && untouched === edits;
process.exitCode = tallies.every(holds) ? 0 : 1;
