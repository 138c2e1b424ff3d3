// A git tree cannot hold the permissions of a folder, so they are kept in a file beside the trees.

import { chmodSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { foldersAbove } from "../../domain/change.js";
import { unlessMissing } from "../../system/errno.js";
import { replaceFile } from "../../system/replace-file.js";
import { decodePath, encodePath, onDisk } from "../disk.js";
import type { Location } from "../location.js";

/** The permission bits, with the sticky bit. */
const KEPT_BITS = 0o1777;
/** What the usual umasks give. */
const ORDINARY = [0o755, 0o775];
const OWNER = 0o700;
/** A folder inherits this bit from the one above it. */
const SETGID = 0o2000;

/**
 * The unusual permissions that the folders of a working folder had when they were last seen. An
 * entry outlasts its folder, so that an apply can make the folder again as it was.
 */
export class FolderModes {
  readonly #root: string;
  readonly #file: string;
  readonly #modes = new Map<string, number>();
  /** The folders that were made, each with its mode. */
  readonly #made: [folder: string, mode: number][] = [];

  constructor({ root, storeDir, worktree }: Location) {
    this.#root = root;
    this.#file = join(storeDir, "folders", worktree, "modes");
    // Each record is an octal mode, a space, a path and a NUL.
    const text = unlessMissing(() => readFileSync(this.#file, "latin1")) ?? "";
    for (const record of text.split("\0")) {
      const [, mode, path] = /^([0-7]{1,4}) (.+)$/s.exec(record) ?? [];
      if (mode && path)
        this.#modes.set(decodePath(Buffer.from(path, "latin1")), Number.parseInt(mode, 8));
    }
  }

  /** Takes in the modes that folders have now. It writes only if one of them is news. */
  note(seen: ReadonlyMap<string, number>): void {
    let hasChanged = false;
    for (const [folder, full] of seen) {
      const mode = ORDINARY.includes(full & KEPT_BITS) ? undefined : full & KEPT_BITS;
      if (this.#modes.get(folder) === mode) continue;
      hasChanged = true;
      if (mode === undefined) this.#modes.delete(folder);
      else this.#modes.set(folder, mode);
    }
    if (!hasChanged) return;
    const records = [...this.#modes].map(([path, mode]) =>
      encodePath(`${mode.toString(8)} ${path}\0`),
    );
    replaceFile(this.#file, Buffer.concat(records));
  }

  /** Makes the missing folders above a path. Their owner can write to them until `finish`. */
  makeParents(path: string): void {
    for (const folder of foldersAbove(path)) {
      const mode = this.#modes.get(folder);
      const options = { recursive: true, mode: mode === undefined ? 0o777 : mode | OWNER };
      const isNew = mkdirSync(onDisk(this.#root, folder), options) !== undefined;
      if (isNew && mode !== undefined) this.#made.push([folder, mode]);
    }
  }

  /** Gives the folders that were made their exact modes, the innermost first. */
  finish(): void {
    for (const [folder, mode] of this.#made.splice(0).reverse()) {
      const target = onDisk(this.#root, folder);
      chmodSync(target, mode | (lstatSync(target).mode & SETGID));
    }
  }
}
