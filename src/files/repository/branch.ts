import { ValueError } from "../domain/errors.js";
import type { Environment } from "../system/environment.js";
import { filterEnvironment } from "../system/environment.js";
import type { Git } from "./git.js";

const HEADS = "refs/heads/";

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
