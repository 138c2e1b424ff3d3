import { chmodSync, lstatSync, mkdirSync, readdirSync, type Stats, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import {
  type Change,
  changesBetween,
  type FileState,
  foldersAbove,
  sameFile,
} from "../domain/change.js";
import { RegraftError } from "../domain/errors.js";
import { removeAll } from "../system/folder-tree.js";
import { type Admission, assertAdmissible } from "./admission.js";
import { FolderReader } from "./folder-reader.js";
import { LITTER, type Listing } from "./listing.js";
import { FOLDER, GITLINK, permissionsOf } from "./modes.js";
import type { ObjectStore } from "./object-store.js";
import { decodePath, onDisk } from "./path-bytes.js";
import { StatCache, stampOf } from "./stat-cache.js";
import type { Trees } from "./trees.js";
import { createFile } from "./write-file.js";

export interface CheckoutParts {
  objects: ObjectStore;
  trees: Trees;
  listing: Listing;
  admission: Admission;
}

export interface Captured {
  changes: Change[];
  /** New paths that the ignore rules keep out of the changes, a folder standing for all in it. */
  ignored: string[];
}

/** What was in a checkout before a step began, and is no part of the plan. */
export interface Furniture {
  strays: ReadonlySet<string>;
  /** For each of its files that no rule ignores. */
  stamps: ReadonlyMap<string, string>;
}

/** How many blobs are asked of git at once. */
const BATCH = 32;

/** A scratch folder in which one step works. It is reused, so that a move costs what differs. */
export class Checkout {
  readonly folder: string;
  readonly #parts: CheckoutParts;
  readonly #cache: StatCache;
  #files: ReadonlyMap<string, FileState> = new Map();
  /** Those of an imported plan. They are not checked out, and no step can change them. */
  #submodules: string[] = [];

  constructor(slot: string, parts: CheckoutParts) {
    this.folder = join(slot, "work");
    this.#parts = parts;
    this.#cache = new StatCache(join(slot, "stat-cache"));
  }

  /** Makes the folder hold these files and, but for `spared`, nothing that an earlier step left. */
  async moveTo(
    entries: ReadonlyMap<string, FileState>,
    spared: readonly string[] = [],
  ): Promise<void> {
    const files = new Map([...entries].filter(([, { mode }]) => mode !== GITLINK));
    this.#submodules = [...entries.keys()].filter((path) => !files.has(path));
    const umask = process.umask();
    // Through a link in the folder's own place, the tidying would reach whatever it points at.
    if (lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() === false) {
      unlinkSync(this.folder);
    }
    mkdirSync(this.folder, { recursive: true });
    const resetFolder = (prefix: string) => {
      const [target, wanted] = [onDisk(this.folder, prefix), permissionsOf(FOLDER, umask)];
      if ((lstatSync(target).mode & 0o777) !== wanted) chmodSync(target, wanted);
    };
    for (const stray of this.#strays(files, resetFolder)) {
      if (!spared.includes(stray)) removeAll(onDisk(this.folder, stray));
    }

    const reader = new FolderReader(this.folder, this.#parts.objects, this.#cache);
    const stale: [string, FileState][] = [];
    for (const [path, file] of files) {
      const stats = reader.stat(path);
      const found =
        stats && isAsNew(stats, file, umask) ? await reader.read(path, file, stats) : null;
      if (!sameFile(found, file)) stale.push([path, file]);
    }
    for (let at = 0; at < stale.length; at += BATCH) {
      await Promise.all(stale.slice(at, at + BATCH).map(([path, file]) => this.#write(path, file)));
    }
    // Nothing else writes here before the step starts, so what was just written need not be read.
    for (const [path, { oid }] of stale) {
      this.#cache.expect(path, lstatSync(onDisk(this.folder, path)))(oid);
    }
    this.#files = files;
  }

  /** The outermost paths in the folder that are not among the files of the last move. */
  strays(): string[] {
    return this.#strays(this.#files);
  }

  /** Notes all else that is in the folder now, so that a capture can leave it out. */
  async markFurniture(): Promise<Furniture> {
    const strays = this.strays();
    const listed = strays.length > 0 ? await this.#parts.listing.ofCheckout(this.folder) : [];
    const extra = listed.filter((path) => !this.#files.has(path));
    return {
      strays: new Set(strays),
      stamps: new Map(extra.map((path) => [path, this.#stampOf(path)])),
    };
  }

  /**
   * What differs from the files of the last move, each of which counts even if it is ignored.
   * Furniture is left out unless it was edited, and what is `secret` is never read at all.
   */
  async capture(
    { strays: there, stamps }: Furniture,
    isSecret: (path: string) => boolean,
  ): Promise<Captured> {
    const { objects, listing, admission } = this.#parts;
    if (!lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RegraftError(
        "actor_failed",
        "The actor removed the folder that it was to work in.",
      );
    }
    const known = this.#files;
    const mayHaveNewFiles = this.#strays(known).length > 0;
    const listed = mayHaveNewFiles ? await listing.ofCheckout(this.folder) : [];
    const isFurniture = (path: string) =>
      stamps.has(path) && stamps.get(path) === this.#stampOf(path);
    const inSubmodule = (path: string) =>
      this.#submodules.some((submodule) => `${path}/`.startsWith(`${submodule}/`));
    const added = listed.filter(
      (path) => !isSecret(path) && !isFurniture(path) && !inSubmodule(path),
    );
    const reader = new FolderReader(this.folder, objects, this.#cache);
    const admit = async (path: string, stats: Stats) => {
      const candidate = { path, stats, onDisk: onDisk(this.folder, path), before: known.get(path) };
      await assertAdmissible(candidate, admission, objects);
    };
    const files = await reader.readAll(new Set([...known.keys(), ...added]), known, admit);
    const changes = changesBetween(known, files);
    await objects.flush();
    this.#cache.save(files);
    const strays = mayHaveNewFiles ? this.#strays(files) : [];
    return {
      changes,
      ignored: strays.filter(
        (path) => !there.has(path) && !isFurniture(path) && this.#isWorthNaming(path),
      ),
    };
  }

  #stampOf(path: string): string {
    return stampOf(lstatSync(onDisk(this.folder, path)));
  }

  /** The outermost paths that have no place among these files. `enter` precedes each listing. */
  #strays(files: ReadonlyMap<string, FileState>, enter?: (prefix: string) => void): string[] {
    const folders = new Set([...files.keys()].flatMap(foldersAbove));
    const strays: string[] = [];
    const visit = (prefix: string) => {
      enter?.(prefix);
      for (const { path, isFolder } of this.#entries(prefix)) {
        if (!(isFolder ? folders : files).has(path)) strays.push(path);
        else if (isFolder) visit(`${path}/`);
      }
    };
    visit("");
    return strays;
  }

  /** Not litter, and not a folder that holds only litter or nothing. */
  #isWorthNaming(path: string): boolean {
    if (LITTER.includes(basename(path))) return false;
    if (!lstatSync(onDisk(this.folder, path)).isDirectory()) return true;
    return this.#entries(`${path}/`).some((entry) => this.#isWorthNaming(entry.path));
  }

  #entries(prefix: string): { path: string; isFolder: boolean }[] {
    const options = { withFileTypes: true, encoding: "buffer" } as const;
    return readdirSync(onDisk(this.folder, prefix), options).map((entry) => ({
      path: prefix + decodePath(entry.name),
      isFolder: entry.isDirectory(),
    }));
  }

  async #write(path: string, file: FileState): Promise<void> {
    const bytes = await this.#parts.objects.read(file.oid);
    mkdirSync(onDisk(this.folder, foldersAbove(path).at(-1) ?? ""), { recursive: true });
    removeAll(onDisk(this.folder, path));
    createFile(onDisk(this.folder, path), bytes, file.mode);
  }
}

/** Whether a file differs from a new one in nothing that a snapshot overlooks. */
function isAsNew(stats: Stats, { mode }: FileState, umask: number): boolean {
  if (stats.isSymbolicLink()) return true;
  return stats.nlink === 1 && (stats.mode & 0o7777) === permissionsOf(mode, umask);
}
