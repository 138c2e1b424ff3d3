// Corrections on real histories: the file that lists them, and one side of one of them.
import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import * as z from "zod";
import { agentsIn, Halt } from "./agents.js";
import { deleteIgnored, digestOf, linesMatching } from "./files.js";
import { CommandFailed, shellIn } from "./shell.js";
import { correctWithRegraft, tellTheModel } from "./sides.js";

const commit = z.string().regex(/^[0-9a-f]{7,40}$/, "Expected a commit ID");
const words = z.string().min(1);
const CASE = z.object({
  repo: z.string().regex(/^[\w./-]+$/, "Expected a name such as owner/name"),
  ...{ target: commit, tip: commit, guidance: words, test: words, traces: words },
});

const git = (cwd, ...args) =>
  execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });

/** It throws for a file that cannot be read or has the wrong form. */
export function readCases(file) {
  const form = z.object({ cases: z.array(CASE).min(1) });
  const { data, error } = form.safeParse(JSON.parse(readFileSync(file, "utf8")));
  if (error) throw new Error(z.prettifyError(error));
  return data.cases.map((it) => ({
    ...it,
    name: `${basename(it.repo)}-${it.target.slice(0, 7)}`,
    traces: new RegExp(it.traces),
  }));
}

/** The first of these repositories that holds the case's tip, if any does. */
export function findRepository({ tip }, paths) {
  const holdsTip = (path) =>
    spawnSync("git", ["-C", path, "cat-file", "-e", `${tip}^{commit}`]).status === 0;
  return paths.map((path) => resolve(path)).find(holdsTip);
}

export async function runCase(it, side, setting) {
  const { name, repository, target, tip, guidance, test, traces } = it;
  const folder = join(setting.folder, `${name}.${side}`);
  mkdirSync(folder);
  git(folder, "clone", "--no-checkout", repository, ".");
  git(folder, "checkout", "-B", "corrected", tip);

  // Both checks must be able to tell a correction from none, before anything is spent.
  const before = await judge(folder, it);
  if (before.problems.tests_pass !== null)
    throw new Halt(`The tests of ${name} fail at its tip. ${before.problems.tests_pass}`);
  if (before.traces.length === 0)
    throw new Halt(`No line of ${name} matches \`traces\` at its tip. Correct the pattern.`);
  git(folder, "reset", "--hard");
  git(folder, "clean", "-fdx");

  setting.say(`${name}: ${side}`);
  const spent = await (side === "told" ? tell : importAndCorrect)(folder, it, setting);
  const start = digestOf([target, tip, guidance, test, traces.source]);
  setting.record({
    name,
    side,
    start,
    ...spent,
    ...(spent.failure ? {} : await judge(folder, it)),
  });
}

async function importAndCorrect(folder, it, setting) {
  const agents = agentsIn(folder, it.name, setting);
  const first = git(
    folder,
    "rev-list",
    "--first-parent",
    "--max-parents=0",
    "--abbrev-commit",
    "HEAD",
  );
  await agents.ask("plan", "import", `${first.trim()}^..HEAD`);
  try {
    const { decisions } = await agents.ask("plan", "tree");
    const target = decisions.find(({ source_commit }) => source_commit?.startsWith(it.target));
    if (!target) throw new Halt(`The target of ${it.name} is not a first parent of its tip.`);
    return await correctWithRegraft(folder, { ...it, target: target.decision_id }, setting);
  } finally {
    await agents.ask("gc");
  }
}

/** A step's checkout has no history, so the baseline's has none either. */
async function tell(folder, it, setting) {
  renameSync(join(folder, ".git"), `${folder}.git`);
  const spent = await tellTheModel(folder, it, setting);
  renameSync(`${folder}.git`, join(folder, ".git"));
  return spent;
}

async function judge(folder, { test, traces: pattern }) {
  deleteIgnored(folder);
  const listed = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const files = listed
    .split("\0")
    .filter((path) => lstatSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => [path, readFileSync(join(folder, path))]);
  const traces = linesMatching(files, pattern);
  const no_trace = traces.length === 0 ? null : `The old choice is still at ${traces.join(", ")}`;
  let tests_pass = null;
  try {
    await shellIn(folder)(test);
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
    tests_pass = error.message;
  }
  return { problems: { tests_pass, no_trace }, traces };
}
