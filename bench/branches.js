// Compares `apply --branch` on a recorded plan with the branch that git gives where the removed work
// was never done. Real commits are played as turns, and committed in groups. Build first.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import fc from "fast-check";
import { openProject } from "../dist/index.mjs";
import { commitsOf } from "../test/history/oracle.js";
import { git, writeFiles } from "../test/support/folder.js";

const USAGE = "Usage: node bench/branches.js [--windows 20] [--size 12] [--seed 1] REPOSITORY...";
const text = (fallback) => ({ type: "string", default: fallback });
const { values, positionals } = parseArgs({
  options: { windows: text("20"), size: text("12"), seed: text("1") },
  allowPositionals: true,
});
const [windows, size, seed] = [values.windows, values.size, values.seed].map(Number);
if (
  positionals.length === 0 ||
  ![windows, size, seed].every((it) => Number.isInteger(it) && it > 0)
) {
  console.error(USAGE);
  process.exit(2);
}

const line = (folder, ...args) => git(folder, ...args).trim();

/** Adds a commit to main that puts a line on top of files that the day edits. */
function addTeammatesCommit(folder, base, tip) {
  const edited = line(folder, "diff", "--name-only", "--diff-filter=M", base, tip).split("\n");
  git(folder, "switch", "-C", "main", base);
  for (const path of edited.filter((it) => /\.(js|py)$/.test(it)).slice(0, 3))
    writeFiles(folder, {
      [path]: `// A teammate's line\n${git(folder, "show", `${base}:${path}`)}`,
    });
  git(folder, "-c", "user.email=tam@example.com", "commit", "-a", "--allow-empty", "-m", "Theirs");
  git(folder, "switch", "-C", "topic", base);
}

/** Makes each commit's changes, commits at the end of each group, and rebases onto main. */
async function play(folder, groups, afterTurn) {
  for (const [at, group] of groups.entries()) {
    for (const commit of group) {
      git(folder, "cherry-pick", "--no-commit", "-m1", commit);
      await afterTurn(commit);
    }
    if (line(folder, "status", "--porcelain") !== "") git(folder, "commit", "-m", `Group ${at}`);
  }
  const unrebased = line(folder, "rev-parse", "HEAD");
  try {
    git(folder, "rebase", "main");
  } catch (error) {
    if (!error.stdout.includes("CONFLICT")) throw error;
    git(folder, "rebase", "--abort");
    git(folder, "branch", "-f", "main", line(folder, "merge-base", "main", unrebased));
  }
}

async function compare(folder, commits, { target, cuts }) {
  const [base, ...turns] = commits;
  const groups = [[]];
  for (const [at, commit] of turns.entries()) {
    groups.at(-1).push(commit);
    if (cuts[at]) groups.push([]);
  }
  addTeammatesCommit(folder, base, turns.at(-1));
  const project = await openProject(folder);
  const decisions = new Map();
  try {
    await project.plans.new("A day");
    await play(folder, groups, async (commit) => {
      decisions.set(commit, (await project.plans.record({ task: commit })).decision_id);
    });
    const { status, reverted_decisions } = await project.corrections.correct({
      ...{
        target_decision_id: decisions.get(turns[target]),
        mode: "rollback",
        guidance: "Drop it",
      },
    });
    if (status !== "applied") return { refused: 1 };
    if (line(folder, "status", "--porcelain") !== "") {
      git(folder, "add", "--all");
      git(folder, "commit", "-m", "Fix-up");
    }
    await project.plans.apply(undefined, { branch: "found" });

    git(folder, "switch", "-C", "topic", base);
    const stays = (commit) => !reverted_decisions.includes(decisions.get(commit));
    await play(
      folder,
      groups.map((group) => group.filter(stays)),
      () => {},
    );
  } finally {
    await project.close();
  }
  const log = (tip) => line(folder, "log", "--format=%T %s", `${base}..${tip}`);
  const [expected, found] = [log("topic"), log("found")];
  if (expected !== found) console.log({ base, target: turns[target], expected, found });
  return { same: Number(expected === found), commits: expected.split("\n").length };
}

// No setting of the user's may change what either side does.
Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  REGRAFT_MERGE_LIKE_GIT: "true",
});
const tallies = [];
for (const path of positionals) {
  const all = commitsOf(path, "HEAD");
  const days = fc.record({
    start: fc.nat(all.length - size - 1),
    target: fc.nat(Math.floor(size / 2)),
    cuts: fc.array(fc.boolean(), { minLength: size, maxLength: size }),
  });
  const tally = { repository: path, windows, refused: 0, same: 0, commits: 0 };
  for (const day of fc.sample(fc.noBias(days), { seed, numRuns: windows })) {
    const folder = mkdtempSync(join(tmpdir(), "regraft-bench-"));
    try {
      git(".", "clone", "--shared", resolve(path), folder);
      git(folder, "remote", "remove", "origin");
      git(folder, "switch", "--detach");
      git(folder, "update-ref", "-d", "refs/heads/master");
      const found = await compare(folder, all.slice(day.start, day.start + size + 1), day);
      for (const [name, count] of Object.entries(found)) tally[name] += count;
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  tallies.push(tally);
}
console.table(tallies);
process.exitCode = tallies.every(({ refused, same }) => refused + same === windows) ? 0 : 1;
