// Asks the user's repository what a new branch needs to know, and adds the branch to it.

import { ValueError } from "../../domain/errors.js";
import { type Environment, filterEnvironment } from "../../system/environment.js";
import { splitRecords } from "../disk.js";
import type { Git } from "../git/git.js";

const HEADS = "refs/heads/";
const TRUNKS = ["main", "master", "trunk"];

/** The branches into which work is merged: each remote's default one, and local ones but `own`. */
export async function trunksOf(git: Git, own: string | null): Promise<string[]> {
  const remote = ["HEAD", ...TRUNKS].map((name) => `refs/remotes/*/${name}`);
  const local = TRUNKS.filter((name) => name !== own).map((name) => HEADS + name);
  const format = "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)";
  return [...new Set(linesOf(await git.line(["for-each-ref", format, ...remote, ...local])))];
}

/** The refs under these names that have a commit in their history, by their short names. */
export async function refsWith(git: Git, commit: string, refs: readonly string[]) {
  if (refs.length === 0) return [];
  const format = "--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)";
  return linesOf(await git.line(["for-each-ref", format, "--contains", commit, ...refs]));
}

/** The commits in the history of `tip` that are in the history of none of `others`. */
export async function commitsOnlyIn(git: Git, tip: string, others: readonly string[]) {
  return new Set(linesOf(await git.line(["rev-list", tip, "--not", ...others, "--"])));
}

/** The commits at which the history of a shallow clone ends. None in a whole one. */
export async function shallowEndsOf(git: Git): Promise<Set<string>> {
  if ((await git.line(["rev-parse", "--is-shallow-repository"])) !== "true") return new Set();
  return new Set(linesOf(await git.line(["rev-list", "--max-parents=0", "--all"])));
}

const linesOf = (text: string) => text.split("\n").filter(Boolean);

/** The paths that differ from HEAD or are untracked, and the ignored ones, a folder ending in "/". */
export async function statusOf(git: Git): Promise<{ dirty: string[]; ignored: string[] }> {
  const flags = ["-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules"];
  const records = splitRecords(await git.run(["status", "--porcelain", ...flags]));
  const paths = (isIgnored: boolean) =>
    records.flatMap((it) => (it.startsWith("!!") === isIgnored ? it.slice(3) : []));
  return { dirty: [...new Set(paths(false))], ignored: paths(true) };
}

/** Refuses a name that git would, or that is taken. */
export async function checkNewBranch(git: Git, name: string): Promise<void> {
  const isValid =
    !/^(-|HEAD$|@$)|\0/.test(name) &&
    (await git.attempt(["check-ref-format", HEADS + name])).code === 0;
  if (!isValid) {
    throw new ValueError(`"${name}" cannot be the name of a git branch.`, {
      hint: "Use a name such as fix/framework, without spaces.",
    });
  }
  const [listed, current] = await Promise.all([
    git.line(["for-each-ref", "--format=%(refname:strip=2)", HEADS]),
    // It is not listed before its first commit, and making it would move HEAD.
    git.line(["branch", "--show-current"]),
  ]);
  const taken = [...listed.split("\n"), current].find(
    (other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`),
  );
  if (taken === undefined) return;
  throw new ValueError(
    taken === name
      ? `There is already a branch ${name}.`
      : `There is a branch ${taken}, and git cannot have ${name} beside it.`,
    { code: "branch_exists" },
  );
}

/** The empty old value makes git refuse a branch that has appeared in the meantime. */
export async function createBranch(git: Git, name: string, tip: string, why: string) {
  await git.run(["-c", "core.hooksPath=/dev/null", "update-ref", "-m", why, HEADS + name, tip, ""]);
}

/** The user as git would name them in a commit made now; Regraft where they have set no name. */
export async function identityOf(
  git: Git,
  env: Environment,
  role: "AUTHOR" | "COMMITTER",
): Promise<string> {
  const { code, stdout } = await git
    .withVariables(filterEnvironment(env, (name) => name.startsWith(`GIT_${role}_`)))
    .attempt(["-c", "user.useConfigOnly=true", "var", `GIT_${role}_IDENT`]);
  return code === 0
    ? stdout.toString("latin1").trimEnd()
    : `Regraft <regraft@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
}
