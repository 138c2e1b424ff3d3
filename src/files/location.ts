import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ValueError } from "../domain/errors.js";
import type { Environment } from "../system/environment.js";
import { unlessMissing } from "../system/errno.js";
import { Git, gitFailed } from "./git/git.js";

/** The store's name in a folder without git. */
export const LOCAL_STORE = ".regraft";

export interface Location {
  /** The top of the working folder. */
  root: string;
  storeDir: string;
  /** Tells the worktrees of one repository apart, and stays the same when they are moved. */
  worktree: string;
  /** The repository's common git folder; null in a folder without git. */
  gitDir: string | null;
}

/** Finds the project that a folder lies in, and where its store is or would be. */
export async function locate(folder: string, env: Environment): Promise<Location> {
  if (!unlessMissing(() => statSync(folder))?.isDirectory()) {
    throw new ValueError(`${folder} is not a folder.`);
  }
  // Only the native call gives the letter case that the disk has, as git does on macOS.
  const start = realpathSync.native(folder);
  const repository = await findRepository(start, env);
  const gitDir = repository?.gitDir ?? null;
  const local = (root: string) => ({
    root,
    storeDir: join(root, LOCAL_STORE),
    worktree: "",
    gitDir,
  });

  for (let root = start; ; root = dirname(root)) {
    const found = existsSync(join(root, LOCAL_STORE));
    if (found && !(repository && (await isTracked(root, env)))) return local(root);
    if (root === repository?.root || root === dirname(root)) break;
  }
  return repository ?? local(start);
}

async function findRepository(folder: string, env: Environment): Promise<Location | null> {
  const git = Git.ofUser(folder, env);
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir"];
  const args = ["rev-parse", ...questions];
  const { code, stdout, stderr } = await git.attempt(args);
  if (code !== 0) {
    if (stderr.includes("not a git repository (or any")) return null;
    throw gitFailed(args, stderr);
  }
  const textOf = (output: Buffer) => output.toString().slice(0, -1);
  const lines = textOf(stdout).split("\n");
  // Git has no -z here, so paths with a newline in them must be asked for one at a time.
  const paths =
    lines.length === questions.length
      ? lines
      : await Promise.all(questions.map((flag) => git.run(["rev-parse", flag]).then(textOf)));
  const real = paths.map((path) => realpathSync(resolve(folder, path)));
  const [root, own, common] = real as [string, string, string];
  return {
    root,
    storeDir: join(common, "regraft"),
    worktree: relative(common, own),
    gitDir: common,
  };
}

/** A store that came with a clone is not the user's: its settings could name any command. */
async function isTracked(folder: string, env: Environment): Promise<boolean> {
  const tracked = await Git.ofUser(folder, env).run(["ls-files", "--", `:(icase)${LOCAL_STORE}`]);
  return tracked.length > 0;
}

/** The branch that is checked out; null without git, or when HEAD is detached. */
export async function currentBranch(location: Location, env: Environment): Promise<string | null> {
  if (location.gitDir === null) return null;
  const output = await Git.ofUser(location.root, env).run(["branch", "--show-current"]);
  return output.toString().trim() || null;
}
