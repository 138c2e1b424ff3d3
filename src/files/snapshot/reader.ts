import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { FileState } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { hasErrno, unlessMissing } from "../../system/errno.js";
import { onDisk } from "../disk.js";
import { type ObjectStore, objectId } from "../git/objects.js";
import { modeOf } from "../modes.js";
import { isTooRecent, type StatCache } from "./stat-cache.js";

/** To read a file of this size is to write it to the store. */
export const STREAM_FROM_BYTES = 32 * 1024 * 1024;

/** A file or folder that is there, and that the system will not read. */
export class Unreadable extends RegraftError {
  readonly path: string;
  readonly reason: string;

  constructor(path: string, cause: NodeJS.ErrnoException) {
    const reason = getSystemErrorMap().get(cause.errno ?? 0)?.[1] ?? cause.message;
    super("file_failed", `${path} cannot be read: ${reason}.`, {
      cause,
      hint: "Make it readable, and run the command again.",
    });
    this.path = path;
    this.reason = reason;
  }
}

/** Null where the path does not exist. A lack of descriptors or memory is no fault of the file's. */
function reading<T>(path: string, operation: () => T): T | null {
  try {
    return unlessMissing(operation);
  } catch (error) {
    const isOfFile = error instanceof Error && "errno" in error;
    if (!isOfFile || hasErrno(error, "EMFILE", "ENFILE", "ENOMEM")) throw error;
    throw new Unreadable(path, error as NodeJS.ErrnoException);
  }
}

/** Makes one pass over files of a folder. It never follows a symlink, not even above a file. */
export class FolderReader {
  /** The modes of the folders that it has passed through. */
  readonly folderModes = new Map<string, number>();
  readonly #folder: string;
  readonly #objects: ObjectStore;
  readonly #cache: StatCache | undefined;
  readonly #visited = new Set<string>();

  constructor(folder: string, objects: ObjectStore, cache?: StatCache) {
    this.#folder = folder;
    this.#objects = objects;
    this.#cache = cache;
  }

  /** Null when nothing is there, or when something other than a folder stands above the path. */
  stat(path: string): Stats | null {
    const slash = path.lastIndexOf("/");
    if (!this.enterFolderOf(path)) return null;
    // What keeps a file's stats from being read is its folder.
    const blamed = slash === -1 ? path : path.slice(0, slash + 1);
    const file = onDisk(this.#folder, path);
    return reading(blamed, () => lstatSync(file, { throwIfNoEntry: false })) ?? null;
  }

  /** Looks at the folders above a path, and tells whether all are real folders. */
  enterFolderOf(path: string): boolean {
    const slash = path.lastIndexOf("/");
    if (slash === -1) return true;
    const parent = path.slice(0, slash);
    if (!this.#visited.has(parent)) {
      const stats = this.stat(parent);
      if (stats?.isDirectory()) this.folderModes.set(parent, stats.mode);
      this.#visited.add(parent);
    }
    return this.folderModes.has(parent);
  }

  /** Stores the file or symlink at a path. `known` is what was last seen there. */
  async read(
    path: string,
    known?: FileState | null,
    stats = this.stat(path),
  ): Promise<FileState | null> {
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return null;
    const mode = modeOf(stats, known?.mode);
    const cached = this.#cache?.oidOf(path, stats);
    if (cached) return { oid: cached, mode };

    const canCache = !isTooRecent(stats);
    const oid = await this.#store(path, stats, known?.oid);
    if (oid === null) return null;
    if (canCache) this.#cache?.add(path, stats, oid);
    return { oid, mode };
  }

  /** Null when the file was deleted since it was seen. */
  async #store(path: string, stats: Stats, knownOid?: string): Promise<string | null> {
    const file = onDisk(this.#folder, path);
    if (stats.size >= STREAM_FROM_BYTES) {
      const descriptor = reading(path, () => openSync(file, "r"));
      if (descriptor === null) return null;
      return this.#objects.putStream(descriptor).finally(() => closeSync(descriptor));
    }
    const bytes = reading(path, () =>
      stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file),
    );
    if (bytes === null) return null;
    if (knownOid !== undefined && objectId("blob", bytes) === knownOid) return knownOid;
    await this.#objects.flushIfFull();
    return this.#objects.put("blob", bytes);
  }
}
