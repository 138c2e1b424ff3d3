import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isGitPath } from "../../domain/paths.js";
import { unlessMissing } from "../../system/errno.js";
import { isInside } from "../../system/paths.js";

/** A tool call that failed. The model is told why, and goes on. */
export class ToolError extends Error {}

/** The folder of one step. Every path that a model gives passes through here. */
export class Checkout {
  readonly root: string;
  readonly edits = new Edits();
  readonly #reads = new Set<string>();

  constructor(folder: string) {
    this.root = realpathSync.native(folder);
  }

  /** The files whose text the model was shown. */
  get reads(): string[] {
    return [...this.#reads].sort();
  }

  noteRead(location: string): void {
    this.#reads.add(this.nameOf(location));
  }

  nameOf(location: string): string {
    return relative(this.root, location);
  }

  /** Where a path leads once every symlink is followed. It need not exist. */
  locate(path: string): string {
    return this.#checked(path, followLinks(this.#resolve(path)));
  }

  /** Like `locate`, but a symlink at the end stands for itself. */
  locateEntry(path: string): string {
    const resolved = this.#resolve(path);
    return this.#checked(path, join(followLinks(dirname(resolved)), basename(resolved)));
  }

  #resolve(path: string): string {
    if (path.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
    return this.#checked(path, resolve(this.root, path));
  }

  #checked(path: string, location: string): string {
    if (!isInside(this.root, location)) {
      throw new ToolError(`${path} leads outside the project. Use a path inside it.`);
    }
    if (isGitPath(this.nameOf(location))) {
      throw new ToolError(`${path} leads into .git, which is not yours to touch.`);
    }
    return location;
  }
}

function followLinks(path: string): string {
  const real = unlessMissing(() => realpathSync.native(path));
  if (real !== null) return real;
  // Writing through a dangling link would create its target, wherever that is.
  if (unlessMissing(() => lstatSync(path)) !== null) {
    throw new ToolError(`${basename(path)} is a symlink that leads nowhere.`);
  }
  return join(followLinks(dirname(path)), basename(path));
}

/**
 * What a model has done to its checkout so far, to compare its answer with. It goes by file
 * stamps, so it may take a touched file for a changed one; the engine's snapshot has the last word.
 */
class Edits {
  readonly #before = new Map<string, string | null>();
  readonly #failed = new Map<string, string | null>();
  #listAll: (() => string[]) | null = null;

  /** Call it before a file is written or deleted. */
  watch(location: string): void {
    if (!this.#before.has(location)) this.#before.set(location, stampOf(location));
  }

  /** Call it before a command, which may change any of the files that `listAll` finds. */
  watchAll(listAll: () => string[]): void {
    if (this.#listAll !== null) return;
    this.#listAll = listAll;
    for (const location of listAll()) this.watch(location);
  }

  /** Notes that an edit of this file did not apply. */
  noteFailure(location: string): void {
    this.#failed.set(location, stampOf(location));
  }

  changedAnything(): boolean {
    for (const [location, stamp] of this.#before) if (stampOf(location) !== stamp) return true;
    return this.#listAll?.().some((location) => !this.#before.has(location)) ?? false;
  }

  /** The files that have stayed as they were since an edit of them failed. */
  stillFailed(): string[] {
    const untouched = [...this.#failed].filter(([location, stamp]) => stampOf(location) === stamp);
    return untouched.map(([location]) => location);
  }
}

function stampOf(location: string): string | null {
  const stats = unlessMissing(() => lstatSync(location, { bigint: true }));
  return stats && `${stats.mode} ${stats.size} ${stats.ino} ${stats.mtimeNs}`;
}
