// Turns the paths of a transcript into those of the working folder.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isInside } from "../system/paths.js";

export class WorkingFolder {
  readonly root: string;
  readonly #excludes: (path: string) => boolean;
  readonly #former: string | undefined;

  /** `excludes` tells what lies inside it without being part of it, such as a worktree. */
  constructor(root: string, excludes: (path: string) => boolean, former?: string) {
    this.root = root;
    this.#excludes = excludes;
    this.#former = former;
  }

  /** The same, for a transcript that knew it under another path. */
  formerlyAt(path: string): WorkingFolder {
    return new WorkingFolder(this.root, this.#excludes, path);
  }

  /** From the top of the folder, through any symlinks. Null for a path that is no part of it. */
  pathOf(absolute: string): string | null {
    const former = this.#former;
    const isMoved = former !== undefined && isInside(former, absolute);
    const real = realPath(isMoved ? join(this.root, relative(former, absolute)) : absolute);
    const path = relative(this.root, real);
    // A clone does not keep in memory the whole output that its path was cut from.
    return isInside(this.root, real) && !this.#excludes(path) ? structuredClone(path) : null;
  }

  holds(folder: string): boolean {
    const path = this.pathOf(folder);
    return path !== null && !this.#excludes(`${path}/`);
  }

  /** Those of some guessed paths that it has. */
  existing(absolutes: readonly string[]): string[] {
    return [...new Set(absolutes)]
      .filter((absolute) => this.#former !== undefined || existsSync(absolute))
      .flatMap((absolute) => this.pathOf(absolute) || [])
      .filter((path) => existsSync(join(this.root, path)));
  }
}

/** The file, and folders above it, may be gone by now. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
