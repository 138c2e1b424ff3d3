import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import type { FileState } from "../domain/change.js";
import { unlessMissing } from "../system/errno.js";
import { modeOf } from "./modes.js";
import { type ObjectStore, objectId } from "./object-store.js";
import { onDisk } from "./path-bytes.js";
import type { StatCache } from "./stat-cache.js";

const STREAM_FROM_BYTES = 32 * 1024 * 1024;

/** One look at the files in a folder. It never follows a symlink, not even one above a file. */
export class FolderReader {
  readonly #folder: string;
  readonly #objects: ObjectStore;
  readonly #cache: StatCache | undefined;
  readonly #isFolder = new Map<string, boolean>();

  constructor(folder: string, objects: ObjectStore, cache?: StatCache) {
    this.#folder = folder;
    this.#objects = objects;
    this.#cache = cache;
  }

  /** Null when nothing is there, or when something other than a folder stands above the path. */
  stat(path: string): Stats | null {
    const slash = path.lastIndexOf("/");
    if (slash !== -1) {
      const parent = path.slice(0, slash);
      if (!this.#isFolder.has(parent)) {
        this.#isFolder.set(parent, this.stat(parent)?.isDirectory() ?? false);
      }
      if (!this.#isFolder.get(parent)) return null;
    }
    return lstatSync(onDisk(this.#folder, path), { throwIfNoEntry: false }) ?? null;
  }

  /** Stores the file or symlink at a path. `known` is what was last seen there. */
  async read(
    path: string,
    known?: FileState | null,
    stats = this.stat(path),
  ): Promise<FileState | null> {
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return null;
    const mode = modeOf(stats, known?.mode);
    const cached = this.#cache?.get(path, stats);
    if (cached) return { oid: cached, mode };

    const remember = this.#cache?.expect(path, stats);
    const oid = await this.#store(onDisk(this.#folder, path), stats, known?.oid);
    if (oid === null) return null;
    remember?.(oid);
    return { oid, mode };
  }

  /** `admit` is shown each file that may have changed, and throws to keep it out of the store. */
  async readAll(
    paths: Iterable<string>,
    known: ReadonlyMap<string, FileState>,
    admit: (path: string, stats: Stats) => Promise<void>,
  ): Promise<Map<string, FileState>> {
    const files = new Map<string, FileState>();
    for (const path of paths) {
      const [stats, before] = [this.stat(path), known.get(path)];
      if (!stats || !(stats.isFile() || stats.isSymbolicLink())) continue;
      const isAsKnown = before && this.#cache?.get(path, stats) === before.oid;
      if (!isAsKnown) await admit(path, stats);
      const file = await this.read(path, before, stats);
      if (file) files.set(path, file);
    }
    return files;
  }

  /** Null when the file was deleted since it was seen. */
  async #store(file: string | Buffer, stats: Stats, knownOid?: string): Promise<string | null> {
    if (stats.size >= STREAM_FROM_BYTES) {
      const descriptor = unlessMissing(() => openSync(file, "r"));
      if (descriptor === null) return null;
      return this.#objects.putStream(descriptor).finally(() => closeSync(descriptor));
    }
    const bytes = unlessMissing(() =>
      stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file),
    );
    if (bytes === null) return null;
    if (knownOid !== undefined && objectId("blob", bytes) === knownOid) return knownOid;
    await this.#objects.flushIfFull();
    return this.#objects.put("blob", bytes);
  }
}
