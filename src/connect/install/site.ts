import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { Git, gitFailed } from "../../files/git/git.js";
import { locate } from "../../files/location.js";
import type { Environment } from "../../system/environment.js";

/** The working folder that is being connected, as git sees it. */
export interface Site {
  folder: string;
  env: Environment;
  /** Null in a folder without git. */
  repository: {
    excludeFile: string;
    /** The folder's path from the top of the repository, with a slash at its end unless empty. */
    prefix: string;
    /** The main one first. */
    worktrees: string[];
  } | null;
}

export async function inspectSite(folder: string, env: Environment): Promise<Site> {
  const { gitDir, worktree } = await locate(folder, env);
  if (gitDir === null) return { folder, env, repository: null };
  const git = Git.ofUser(folder, env);
  const [top, prefix, listing] = await Promise.all([
    git.line(["rev-parse", "--show-toplevel"]),
    git.line(["rev-parse", "--show-prefix"]),
    git.run(["worktree", "list", "--porcelain", "-z"]),
  ]);
  const worktrees = listing
    .toString()
    .split("\0")
    .filter((line) => line.startsWith("worktree "))
    .map((line) => line.slice("worktree ".length));
  // Git lists a submodule by its git folder.
  if (worktree === "") worktrees[0] = top;
  return {
    folder,
    env,
    repository: { excludeFile: resolve(gitDir, "info/exclude"), prefix, worktrees },
  };
}

/** Whether any repository tracks a file, or the one that it links to, as for a user's dotfiles. */
export async function isTracked(file: string, env: Environment): Promise<boolean> {
  const real = existsSync(file) ? realpathSync(file) : file;
  let folder = dirname(real);
  let path = basename(real);
  // A tracked file may have been deleted, and its folder with it.
  for (; !existsSync(folder); folder = dirname(folder)) path = `${basename(folder)}/${path}`;
  const args = ["ls-files", "--", `:(literal)${path}`];
  const { code, stdout, stderr } = await Git.ofUser(folder, env).attempt(args);
  if (code !== 0 && !stderr.includes("not a git repository")) throw gitFailed(args, stderr);
  return stdout.length > 0;
}
