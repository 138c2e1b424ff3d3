// Compares `import` and `rollback`, under `merge_like_git`, with `git cherry-pick` on real history. Build first.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import fc from "fast-check";
import { openProject } from "../dist/index.mjs";
import { byCherryPick, byRollback, commitsOf } from "../test/history/oracle.js";
import { git } from "../test/support/folder.js";

const USAGE = `Usage:
  node bench/histories.js [--windows 50] [--size 30] [--seed 1] REPOSITORY...
      Draws windows of first-parent commits, and takes one of the first third out of each.
  node bench/histories.js --cases FILE NAME=REPOSITORY...
      Runs the {"cases": [{repo: NAME, base, tip, target, dropped, tree}]} of a JSON file.
The repositories are only read.`;

function refuse(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const text = (fallback) => ({ type: "string", default: fallback });
  const options = { cases: text(), windows: text("50"), size: text("30"), seed: text("1") };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length === 0) refuse("Name a repository.");
  const [windows, size, seed] = ["windows", "size", "seed"].map((name) =>
    /^[1-9]\d*$/.test(values[name]) ? Number(values[name]) : refuse(`--${name} must be 1 or more.`),
  );
  if (values.cases === undefined) {
    return positionals.map((path) => ({
      path,
      casesIn: (clone) => draw(clone, { windows, size, seed }),
    }));
  }
  const { cases } = JSON.parse(readFileSync(values.cases, "utf8"));
  return [...new Set(cases.map(({ repo }) => repo))].map((name) => {
    const given = positionals.find((pair) => pair.startsWith(`${name}=`));
    if (!given) refuse(`Say where ${name} is, as ${name}=PATH.`);
    return {
      path: given.slice(name.length + 1),
      casesIn: () => cases.filter(({ repo }) => repo === name),
    };
  });
}

function* draw(clone, { windows, size, seed }) {
  const commits = commitsOf(clone, "HEAD");
  if (commits.length <= size) throw new Error(`A window needs more than ${size} commits.`);
  const place = fc.tuple(fc.nat(commits.length - size - 1), fc.nat(Math.floor((size - 1) / 3)));
  for (const [start, offset] of fc.sample(fc.noBias(place), { seed, numRuns: windows })) {
    const [base, target, tip] = [0, offset + 1, size].map((at) => commits[start + at]);
    yield { base, target, tip, ...byCherryPick(clone, { target, tip }) };
  }
}

async function measure({ path, casesIn }, clone) {
  git(".", "clone", "--shared", "--no-checkout", resolve(path), clone);
  const project = await openProject(clone);
  const tally = { repository: path, cases: 0, same: 0, later: 0, dropped: 0 };
  try {
    for (const { base, tip, target, dropped, tree } of casesIn(clone)) {
      const found = await byRollback(project, { base, tip, target });
      tally.cases++;
      tally.later += commitsOf(clone, `${target}..${tip}`).length;
      tally.dropped += dropped.length - 1;
      if (isDeepStrictEqual(found, { dropped, tree })) tally.same++;
      else console.log({ base, tip, target, expected: { dropped, tree }, found });
    }
  } finally {
    await project.close();
  }
  return tally;
}

// No setting of the user's may change what either side does.
Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  REGRAFT_MERGE_LIKE_GIT: "true",
});
const tallies = [];
for (const repository of readArguments()) {
  const clone = mkdtempSync(join(tmpdir(), "regraft-bench-"));
  tallies.push(await measure(repository, clone).finally(() => rmSync(clone, { recursive: true })));
}
console.table(tallies);
process.exitCode = tallies.every(({ cases, same }) => cases === same) ? 0 : 1;
