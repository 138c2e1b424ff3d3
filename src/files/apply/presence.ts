// Looks up whether the user's folder has changes, whatever an earlier apply remembers.

import { type Change, type FileState, sameFile } from "../../domain/change.js";
import { Conflict } from "../../domain/rebase/conflict.js";
import { Boundary } from "../boundary.js";
import type { Files } from "../files.js";
import { withoutSubmodules } from "../modes.js";
import { FolderReader, STREAM_FROM_BYTES, Unreadable } from "../snapshot/reader.js";
import { Spelling } from "../snapshot/spelling.js";
import { findAliases } from "./aliases.js";

/**
 * How a change stands in the folder, by what merging it would do. For a change of `a` to `b`:
 *
 *     present   the file has b, with or without other edits    the merge changes nothing
 *     absent    the file has a, with or without other edits    the merge is clean, and changes it
 *     unknown   the file has c there, or cannot be read        the merge conflicts, or is not tried
 */
export type Presence = "present" | "absent" | "unknown";

/** One pass over the user's folder, which reads each file once and writes nothing there. */
export class PresenceReader {
  readonly #files: Files;
  readonly #reader: FolderReader;
  readonly #boundary: Boundary;
  readonly #spelling: Spelling;
  readonly #read = new Map<string, FileState | null | undefined>();

  constructor(root: string, files: Files) {
    this.#files = files;
    this.#reader = new FolderReader(root, files.objects);
    this.#boundary = new Boundary(root);
    this.#spelling = new Spelling(root);
  }

  /** Goes through changes one by one, less those that no apply would make. */
  async *of(changes: readonly Change[]): AsyncGenerator<[Change, Presence]> {
    const inside = withoutSubmodules(changes).filter(({ path }) => !this.#boundary.excludes(path));
    for (const change of inside) {
      const { path, after } = change;
      if (!this.#read.has(path)) this.#read.set(path, await this.fileAt(path, after));
      let presence = await this.#presenceIn(this.#read.get(path), change);
      // Where a disk ignores case, the old name of a renamed file opens the new one.
      if (presence !== "present" && !after && this.#isAlias(path, inside)) presence = "present";
      yield [change, presence];
    }
  }

  #isAlias(path: string, changes: readonly Change[]): boolean {
    return this.#spelling.of(path) !== path && findAliases(this.#spelling, changes).has(path);
  }

  async #presenceIn(current: FileState | null | undefined, change: Change): Promise<Presence> {
    if (current === undefined) return "unknown";
    const merged = await this.#files.merger.mergeIntoOwn(change, current);
    if (merged instanceof Conflict) return "unknown";
    return sameFile(merged, current) ? "present" : "absent";
  }

  /** Undefined for a file that is unreadable, or too large to compare in memory. */
  async fileAt(path: string, known: FileState | null): Promise<FileState | null | undefined> {
    try {
      const stats = this.#reader.stat(path);
      if (stats && stats.size >= STREAM_FROM_BYTES) return undefined;
      return await this.#reader.read(path, known, stats);
    } catch (error) {
      if (error instanceof Unreadable) return undefined;
      throw error;
    }
  }
}
