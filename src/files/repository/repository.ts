import { ValueError } from "../../domain/errors.js";
import type { Environment } from "../../system/environment.js";
import { Git, gitFailed } from "../git/git.js";
import type { Location } from "../location.js";

/** The user's repository, for work on its commits. */
export interface Repository {
  git: Git;
  gitDir: string;
}

/** `purpose` ends the sentence that refuses a folder whose commits cannot be used. */
export async function openRepository(
  { root, gitDir }: Location,
  env: Environment,
  purpose: string,
): Promise<Repository> {
  if (gitDir === null) {
    throw new ValueError(`${root} is not in a git repository, which is needed ${purpose}.`, {
      code: "no_repository",
    });
  }
  // Objects are copied as they are stored, so they must be read that way too.
  const git = Git.ofUser(root, env).withVariables({ GIT_NO_REPLACE_OBJECTS: "1" });
  const format = await git.line(["rev-parse", "--show-object-format"]);
  if (format !== "sha1") {
    throw new ValueError(`This repository has ${format} IDs, and sha1 is needed ${purpose}.`, {
      code: "no_repository",
      hint: "`agents plan run` and a plain `agents plan apply` work in it all the same.",
    });
  }
  // A project that began before `git init` keeps its own top, and its paths are not the commits'.
  if ((await git.line(["rev-parse", "--show-prefix"])) !== "") {
    throw new ValueError(`${root} is not the top of its repository, which is needed ${purpose}.`, {
      code: "no_repository",
      hint: "Start a plan from the top of the repository instead.",
    });
  }
  return { git, gitDir };
}

/** The ID of the commit that a name stands for; null if there is none. */
export async function findCommit(git: Git, name: string): Promise<string | null> {
  const verify = async (text: string) => {
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", text];
    const { code, stdout } = await git.attempt(args);
    const id = stdout.toString().trim();
    return code === 0 && /^[0-9a-f]+$/.test(id) ? id : null;
  };
  // In a name such as ":/text", a suffix would become part of the text.
  const object = name.startsWith(":") ? await verify(name) : name;
  return object === null ? null : verify(`${object}^{commit}`);
}

/** Null without git, or before the first commit. */
export async function headCommit(location: Location, env: Environment): Promise<string | null> {
  return location.gitDir === null ? null : findCommit(Git.ofUser(location.root, env), "HEAD");
}

export async function headContains(git: Git, commit: string): Promise<boolean> {
  return (await findCommit(git, "HEAD")) !== null && contains(git, "HEAD", commit);
}

export async function contains(git: Git, tip: string, commit: string): Promise<boolean> {
  const args = ["merge-base", "--is-ancestor", commit, tip];
  const { code, stderr } = await git.attempt(args);
  if (code !== 0 && code !== 1) throw gitFailed(args, stderr);
  return code === 0;
}
