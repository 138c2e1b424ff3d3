import { renameSync, unlinkSync } from "node:fs";
import { type Change, type FileState, sameFile } from "../domain/change.js";
import { unlessMissing } from "../system/errno.js";
import { asideOf, draftOf, keptNameOf } from "./apply-names.js";
import { FolderReader } from "./folder-reader.js";
import { moveIfFree } from "./move-if-free.js";
import type { ObjectStore } from "./object-store.js";
import { onDisk } from "./path-bytes.js";

/**
 * Changes files that the user may save at any moment. Checking a file and then renaming over it
 * would lose a save in between. So the file is first moved aside, where no save can reach it by
 * name, and is checked there; and nothing is ever moved to a name that is taken.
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

  /** Puts a write's draft in place, or deletes its file. False if the user got there first. */
  async swap(write: Change): Promise<boolean> {
    const { path, before, after } = write;
    const [place, aside] = [this.#onDisk(path), this.#onDisk(asideOf(path))];
    const placeDraft = () => moveIfFree(this.#onDisk(draftOf(path)), place);
    // The killed apply of another plan may have left a file there.
    await this.settle(write);
    if (!sameFile(await this.#read(path, before), before)) return false;
    if (!before) return placeDraft();

    if (unlessMissing(() => renameSync(place, aside)) === null) return false;
    try {
      if (!sameFile(await this.#read(asideOf(path), before), before)) return false;
      if (after) return placeDraft();
      unlinkSync(aside);
      return true;
    } finally {
      await this.settle(write);
    }
  }

  /** Puts back what was set aside from a path, if that is free. Tells whether none is left aside. */
  putBack(path: string): boolean {
    const aside = asideOf(path);
    const isAside = new FolderReader(this.#root, this.#objects).stat(aside) !== null;
    return !isAside || moveIfFree(this.#onDisk(aside), this.#onDisk(path));
  }

  /** Leaves nothing set aside from a path. It is deleted only if the file at the path has it all. */
  async settle({ path, before, after }: Change): Promise<void> {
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
