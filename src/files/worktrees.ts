// Finds worktrees from their files alone. A hook asks at each tool call, too often to start git.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unlessMissing } from "../system/errno.js";

/**
 * The top of the innermost worktree around a folder, among those of the repository whose top is
 * `top`. Other repositories on the way up are passed over. Null outside all of them.
 */
export function worktreeAround(folder: string, top: string): string | null {
  const repository = commonGitDir(top);
  for (let at = unlessMissing(() => realpathSync(folder)) ?? folder; ; at = dirname(at)) {
    if (at === top || (repository !== null && commonGitDir(at) === repository)) return at;
    if (at === dirname(at)) return null;
  }
}

/** Null unless this is the top of a worktree. */
function commonGitDir(folder: string): string | null {
  return unlessMissing(() => {
    const dotGit = join(folder, ".git");
    const own = statSync(dotGit).isFile()
      ? resolve(folder, readFileSync(dotGit, "utf8").replace("gitdir: ", "").trimEnd())
      : dotGit;
    const common = unlessMissing(() => readFileSync(join(own, "commondir"), "utf8").trimEnd());
    return realpathSync(resolve(own, common ?? "."));
  });
}
