// Removes real edits from under a real formatter, and judges the files that are left. Build first.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import fc from "fast-check";
import { git, newFolder, plan, run } from "./support/process.js";
import { repositoryOf } from "./support/repositories.js";

const USAGE = `Usage: node bench/formatters.js (--prettier PROGRAM | --black PROGRAM) [--edits 60] [--seed 1] REPOSITORY
The repository is only read.`;

/** `plain` has a formatter forget how the lines were broken, so that equal code gives equal text. */
const FORMATTERS = {
  prettier: { ending: ".js", flags: ["--write", "."], plain: ["--object-wrap", "collapse"] },
  black: { ending: ".py", flags: ["--fast", "."], plain: ["--skip-magic-trailing-comma"] },
};

const text = (fallback) => ({ type: "string", default: fallback });
const { values, positionals } = parseArgs({
  options: { prettier: text(), black: text(), edits: text("60"), seed: text("1") },
  allowPositionals: true,
});
const name = Object.keys(FORMATTERS).find((it) => values[it]);
const [repository] = positionals;
if (!name || !repository || !(values.edits > 0 && values.seed > 0)) {
  console.error(USAGE);
  process.exit(2);
}
const { ending, flags, plain } = FORMATTERS[name];

/** Writes texts to a new folder, as 0.js, 1.js and so on. */
function folderOf(texts) {
  const folder = newFolder();
  for (const [at, it] of texts.entries()) writeFileSync(join(folder, at + ending), it);
  return folder;
}

/** A text that the formatter cannot parse comes back as it is. */
function formatted(texts, ...more) {
  const cwd = folderOf(texts);
  const { error } = spawnSync(values[name], [...more, ...flags], { cwd, stdio: "ignore" });
  if (error) throw error;
  return texts.map((_, at) => readFileSync(join(cwd, at + ending), "utf8"));
}

/** Null on a conflict. */
function mergedByGit(ours, base, theirs) {
  const args = ["merge-file", "-p", ...[0, 1, 2].map((at) => at + ending)];
  const { status, stdout } = spawnSync("git", args, { cwd: folderOf([ours, base, theirs]) });
  return status === 0 ? stdout.toString() : null;
}

/** Three versions in a row of one file, where git can take the first edit from under the second. */
function drawEdits() {
  const args = ["log", "--first-parent", "--raw", "--no-abbrev", "--format=", "--", `*${ending}`];
  const log = git(repository, ...args);
  const edits = [...log.matchAll(/^:100644 100644 (\w+) (\w+) M\t/gm)];
  const next = new Map(edits.map(([, from, to]) => [from, to]));
  const all = edits.flatMap(([, from, to]) => (next.has(to) ? [[from, to, next.get(to)]] : []));
  const shuffled = fc.shuffledSubarray(all, { minLength: all.length });
  const drawn = [];
  for (const ids of fc.sample(shuffled, { seed: Number(values.seed), numRuns: 1 })[0]) {
    const [before, after, later] = ids.map((id) => run(repository, "git", "cat-file", "blob", id));
    const wanted = mergedByGit(before, after, later);
    if (wanted !== null) drawn.push({ before, after, later, wanted });
    if (drawn.length >= values.edits) break;
  }
  return drawn;
}

/**
 * Gives each trial a file of its own. One commit makes all their first edits, and is rolled back.
 * Gives each file as it is then, or null where a later commit of that trial was taken along.
 */
function afterRollback(trials) {
  const version = (n) => trials.map(({ versions }, at) => [at + ending, versions[n]]);
  const later = trials.flatMap(({ versions }, at) =>
    versions.slice(2).map((it) => ({ [at + ending]: it })),
  );
  const folder = repositoryOf([...[0, 1].map((n) => Object.fromEntries(version(n))), ...later]);
  plan(folder, "import", `HEAD~${later.length + 1}..HEAD`);
  const [, target, ...rest] = plan(folder, "tree").decisions;
  const rollback = ["-m", "rollback", "-yg", "Leave it out", "--apply"];
  const { reverted_decisions } = plan(folder, "correct", target.decision_id, ...rollback);
  const flagged = rest.flatMap((it) =>
    reverted_decisions.includes(it.decision_id) ? it.files : [],
  );
  return trials.map((_, at) =>
    flagged.includes(at + ending) ? null : readFileSync(join(folder, at + ending), "utf8"),
  );
}

const edits = drawEdits();
const pretty = formatted(edits.flatMap(({ after, later }) => [after, later]));
const trials = edits.flatMap(({ before, after, later, wanted }, at) => {
  const [after2, later2] = pretty.slice(2 * at);
  if (after2 === after || later2 === later) return [];
  return [
    ["edit, format", [before, after, after2], before],
    ["edit, format, edit", [before, after, after2, later2], wanted],
    ["edit, edit and format at once", [before, after, later2], wanted],
    ["format, edit", [after, after2, later2], later],
  ].map(([kind, versions, expected]) => ({ kind, versions, expected }));
});
for (const [at, found] of afterRollback(trials).entries()) trials[at].found = found;

const judged = formatted(
  trials.flatMap(({ found, expected }) => [found ?? "", expected]),
  ...plain,
).map((it) => it.replace(/\n\s*\n/g, "\n").trim());
const tallies = {};
for (const [at, { kind, versions, found }] of trials.entries()) {
  tallies[kind] ??= { trials: 0, right: 0, flagged: 0, wrong: 0, mergedByGit: 0 };
  const verdict =
    found === null ? "flagged" : judged[2 * at] === judged[2 * at + 1] ? "right" : "wrong";
  tallies[kind].trials++;
  tallies[kind][verdict]++;
  let byGit = versions[0];
  for (let n = 2; n < versions.length && byGit !== null; n++)
    byGit = mergedByGit(byGit, versions[n - 1], versions[n]);
  if (byGit !== null) tallies[kind].mergedByGit++;
  if (verdict !== "wrong") continue;
  const cwd = folderOf(judged.slice(2 * at, 2 * at + 2));
  console.log(
    kind,
    spawnSync("git", ["diff", "--no-index", `1${ending}`, `0${ending}`], { cwd }).stdout.toString(),
  );
}
console.table(tallies);
process.exitCode = Object.values(tallies).some(({ wrong }) => wrong > 0) ? 1 : 0;
