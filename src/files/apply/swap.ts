import { linkSync, lstatSync, readlinkSync, renameSync, symlinkSync, unlinkSync } from "node:fs";
import { type Change, type FileState, sameFile } from "../../domain/change.js";
import { hasErrno, unlessMissing } from "../../system/errno.js";
import { onDisk } from "../disk.js";
import type { ObjectStore } from "../git/objects.js";
import { FolderReader } from "../snapshot/reader.js";
import { asideOf, keptNameOf, newFileOf } from "./names.js";

/** How `link` fails on a file system without hard links, for another user's file, or on a full disk. */
const CANNOT_LINK = ["EPERM", "EACCES", "ENOTSUP", "ENOSYS", "EMLINK", "ENOSPC", "EDQUOT"];

/**
 * Changes files that the user may save at any moment. Checking a file and then renaming over it
 * would lose a save in between. So the file is first moved aside, where no save can reach it by
 * name, and is checked there; and nothing is ever moved to a name that is taken. To replace `a`:
 *
 *     1. rename a to its name aside
 *     2. compare it with `before`      if it differs, the user saved it: move it back, and stop
 *     3. move the new file to a        if a exists, the user saved it: stop, and keep both versions
 *     4. delete the file aside
 */
export class Swapper {
  /** One for each file that was set aside, and that is now under another name. */
  readonly warnings: string[] = [];
  readonly #root: string;
  readonly #objects: ObjectStore;

  constructor(root: string, objects: ObjectStore) {
    this.#root = root;
    this.#objects = objects;
  }

  /** Puts a write's new file in place, or deletes its file. False if the user got there first. */
  async swap(write: Change): Promise<boolean> {
    const { path, before, after } = write;
    const [place, aside] = [this.#onDisk(path), this.#onDisk(asideOf(path))];
    const moveNewFileIn = () => moveIfFree(this.#onDisk(newFileOf(path)), place);
    // The killed apply of another plan may have left a file there.
    await this.cleanUp(write);
    if (!sameFile(await this.#read(path, before), before)) return false;
    if (!before) return moveNewFileIn();

    if (unlessMissing(() => renameSync(place, aside)) === null) return false;
    try {
      if (!sameFile(await this.#read(asideOf(path), before), before)) return false;
      if (after) return moveNewFileIn();
      unlinkSync(aside);
      return true;
    } finally {
      await this.cleanUp(write);
    }
  }

  /** Puts back what was set aside from a path, if that is free. Tells whether none is left aside. */
  putBack(path: string): boolean {
    const aside = asideOf(path);
    const isAside = new FolderReader(this.#root, this.#objects).stat(aside) !== null;
    return !isAside || moveIfFree(this.#onDisk(aside), this.#onDisk(path));
  }

  /** Leaves nothing set aside from a path. It is deleted only if the file at the path has it all. */
  async cleanUp({ path, before, after }: Change): Promise<void> {
    if (this.putBack(path)) return;
    const aside = this.#onDisk(asideOf(path));
    const now = await this.#read(path, after);
    const old = await this.#read(asideOf(path), before);
    if (old && (sameFile(old, now) || (sameFile(old, before) && sameFile(now, after)))) {
      return unlinkSync(aside);
    }
    let number = 1;
    while (!moveIfFree(aside, this.#onDisk(keptNameOf(path, number)))) number++;
    this.warnings.push(
      `${path} was saved while an apply replaced it. Its other version is in ${keptNameOf(path, number)}.`,
    );
  }

  #read(path: string, known: FileState | null): Promise<FileState | null> {
    return new FolderReader(this.#root, this.#objects).read(path, known);
  }

  #onDisk(path: string): string | Buffer {
    return onDisk(this.#root, path);
  }
}

/**
 * Renames a file or symlink unless something is at the new name, and tells whether it did. Only
 * where no hard link can be made is there a moment between the check and the move.
 */
function moveIfFree(from: string | Buffer, to: string | Buffer): boolean {
  try {
    // On macOS, a hard link to a symlink would lead to the symlink's target.
    if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
    else linkSync(from, to);
  } catch (error) {
    if (hasErrno(error, "EEXIST")) return false;
    if (!hasErrno(error, ...CANNOT_LINK)) throw error;
    if (lstatSync(to, { throwIfNoEntry: false })) return false;
    renameSync(from, to);
    return true;
  }
  unlinkSync(from);
  return true;
}
