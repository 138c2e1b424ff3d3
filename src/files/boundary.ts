// What lies inside the user's folder without being part of it, and so is never captured or written.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { foldersAbove } from "../domain/change.js";
import { isVersionControlPath } from "../domain/paths.js";
import { hasErrno } from "../system/errno.js";

export class Boundary {
  readonly #root: string;
  readonly #isWorktree = new Map<string, boolean>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Whether a path belongs to a linked worktree, or to a version control system. */
  excludes(path: string): boolean {
    return (
      isVersionControlPath(path) ||
      foldersAbove(path).some((folder) => {
        const is = this.#isWorktree.get(folder) ?? isLinkedWorktree(join(this.#root, folder));
        this.#isWorktree.set(folder, is);
        return is;
      })
    );
  }
}

/** A submodule has a `.git` file too, but the git folder that it names has no `commondir`. */
function isLinkedWorktree(folder: string): boolean {
  const file = join(folder, ".git");
  if (!existsSync(file)) return false;
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    // Git takes neither a folder nor a file that it cannot read for a link to a repository.
    if (hasErrno(error, "EISDIR", "EACCES")) return false;
    throw error;
  }
  const gitDir = resolve(folder, text.replace(/^gitdir: /, "").trimEnd());
  // After a move of the repository, only the path is left to tell by.
  return existsSync(gitDir)
    ? existsSync(join(gitDir, "commondir"))
    : /\/worktrees\/[^/]+$/.test(gitDir);
}
