import {
  chmodSync,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  type Stats,
  unlinkSync,
} from "node:fs";
import { basename, join } from "node:path";
import {
  type Change,
  changesBetween,
  type FileState,
  foldersAbove,
  sameFile,
} from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { isGitPath, isVersionControlPath } from "../../domain/paths.js";
import type { Keys } from "../../domain/secrets.js";
import { BYTES_PER_MB, overLimit } from "../../domain/step/limits.js";
import { unlessMissing } from "../../system/errno.js";
import { removeAll } from "../../system/folder-tree.js";
import { collisionError, takesForOne } from "../apply/aliases.js";
import { createFile, decodePath, makeParents, onDisk } from "../disk.js";
import { type ObjectStore, objectId } from "../git/objects.js";
import type { Trees } from "../git/trees.js";
import { FOLDER, GITLINK, permissionsOf } from "../modes.js";
import { DEFAULT_IGNORES, type Listing } from "../snapshot/ignore.js";
import { FolderReader, Unreadable } from "../snapshot/reader.js";
import { folded, Spelling } from "../snapshot/spelling.js";
import { isTooRecent, StatCache } from "../snapshot/stat-cache.js";

export interface CheckoutParts {
  objects: ObjectStore;
  trees: Trees;
  listing: Listing;
  rules: StorageRules;
}

/** The size limit for a stored file, how files merge, and the API keys that none may hold. */
export interface StorageRules {
  maxFileMb(): number;
  mergesLikeGit(): boolean;
  readonly keys: Keys;
}

export interface Captured {
  changes: Change[];
  /** New paths that the ignore rules keep out of the changes, a folder standing for all in it. */
  ignored: string[];
}

/** What was in a checkout before a step began, and is no part of the plan. */
interface SetupFiles {
  paths: ReadonlySet<string>;
  /** The stats of each such file that no rule ignores, by which an edit of it is seen. */
  stamps: ReadonlyMap<string, string>;
}

/** How many blobs are asked of git at once. */
const BATCH = 32;

/** A scratch folder in which one step works. It is reused, so that a move costs what differs. */
export class Checkout {
  readonly folder: string;
  readonly #parts: CheckoutParts;
  readonly #cacheFile: string;
  readonly #cache: StatCache;
  readonly #savedRows: number;
  #files: ReadonlyMap<string, FileState> = new Map();
  /** Submodules and version control's own files, which are not checked out or changed by a step. */
  #withheld: string[] = [];
  /** The folder, kept open from the first move on, so that no new one can get its inode. */
  #held: number | undefined;

  constructor(slot: string, parts: CheckoutParts) {
    this.folder = join(slot, "work");
    this.#parts = parts;
    this.#cacheFile = join(slot, "stat-cache");
    this.#cache = StatCache.read(this.#cacheFile);
    this.#savedRows = this.#cache.paths.length;
  }

  /** Does all the work that the checkout is lent for. If it was lost meanwhile, that is the error. */
  async lend<T>(work: (checkout: Checkout) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } catch (error) {
      // An actor's own error may already say what became of its folder.
      if (!(error instanceof RegraftError) || error instanceof Unreadable) this.assertIntact();
      throw error;
    } finally {
      if (this.#held !== undefined) closeSync(this.#held);
      this.#held = undefined;
    }
  }

  /** Throws unless the folder is the one that was filled. In another, each file would look deleted. */
  assertIntact(): void {
    if (this.#held === undefined) return;
    const held = fstatSync(this.#held, { bigint: true });
    const now = unlessMissing(() => lstatSync(this.folder, { bigint: true }));
    if (now?.ino === held.ino && now.dev === held.dev) return;
    throw new RegraftError(
      "actor_failed",
      `The actor or another program removed the folder ${this.folder} while it was in use, so nothing from it is kept.`,
      { hint: "Delete checkouts only while no step is running." },
    );
  }

  /** Makes the folder hold these files and, but for `kept`, nothing that an earlier step left. */
  async moveTo(
    entries: ReadonlyMap<string, FileState>,
    kept: readonly string[] = [],
  ): Promise<void> {
    this.assertIntact();
    const files = new Map(
      [...entries].filter(([path, { mode }]) => mode !== GITLINK && !isVersionControlPath(path)),
    );
    this.#withheld = [...entries.keys()].filter((path) => !files.has(path));
    const umask = process.umask();
    // If the folder has become a symlink, cleaning it would delete what the link points at.
    if (lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() === false) {
      unlinkSync(this.folder);
    }
    mkdirSync(this.folder, { recursive: true });
    const resetFolder = (prefix: string) => {
      const [target, wanted] = [onDisk(this.folder, prefix), permissionsOf(FOLDER, umask)];
      if ((lstatSync(target).mode & 0o777) !== wanted) chmodSync(target, wanted);
    };
    for (const path of this.#untrackedPaths(files, resetFolder)) {
      if (!kept.includes(path)) removeAll(onDisk(this.folder, path));
    }

    this.#held ??= openSync(this.folder, "r");

    const reader = new FolderReader(this.folder, this.#parts.objects, this.#cache);
    const outdated: [string, FileState][] = [];
    for (const [path, file] of files) {
      const stats = reader.stat(path);
      const found =
        stats && isAsNew(stats, file, umask) ? await reader.read(path, file, stats) : null;
      if (!sameFile(found, file)) outdated.push([path, file]);
    }
    if (outdated.length > 0) this.#refuseCollisions(files);
    for (let at = 0; at < outdated.length; at += BATCH) {
      await Promise.all(
        outdated.slice(at, at + BATCH).map(([path, file]) => this.#write(path, file)),
      );
    }
    // Nothing else writes here before the step starts, so what was just written need not be read.
    for (const [path, { oid }] of outdated) {
      const stats = lstatSync(onDisk(this.folder, path));
      if (!isTooRecent(stats)) this.#cache.add(path, stats, oid);
    }
    this.#files = files;
  }

  /** The outermost paths in the folder that are not among the files of the last move. */
  untrackedPaths(): string[] {
    return this.#untrackedPaths(this.#files);
  }

  /** Notes all else that is in the folder now, so that a capture can leave it out. */
  async markSetupFiles(): Promise<SetupFiles> {
    const untracked = this.untrackedPaths();
    const listed = untracked.length > 0 ? await this.#parts.listing.ofCheckout(this.folder) : [];
    const extra = listed.filter((path) => !this.#files.has(path));
    return {
      paths: new Set(untracked),
      stamps: new Map(extra.map((path) => [path, this.#stampOf(path)])),
    };
  }

  /**
   * What differs from the files of the last move, each of which counts even if it is ignored.
   * A setup file is left out unless it was edited, and a secret path is never read.
   */
  async capture(
    { paths: setupPaths, stamps }: SetupFiles,
    isSecret: (path: string) => boolean,
  ): Promise<Captured> {
    const { objects, listing } = this.#parts;
    this.assertIntact();
    const known = this.#files;
    const mayHaveNewFiles = this.#untrackedPaths(known).length > 0;
    const { paths: listed, renamed } = mayHaveNewFiles
      ? new Spelling(this.folder).reconcile(await listing.ofCheckout(this.folder), [
          ...known.keys(),
        ])
      : { paths: [], renamed: new Set<string>() };
    const isSetupFile = (path: string) =>
      stamps.has(path) && stamps.get(path) === this.#stampOf(path);
    // A path that could pass for git's own fails the step instead.
    const isWithheld = (path: string) =>
      (isVersionControlPath(path) && !isGitPath(path)) ||
      this.#withheld.some((other) => `${path}/`.startsWith(`${other}/`));
    const added = listed.filter(
      (path) => !isSecret(path) && !isSetupFile(path) && !isWithheld(path),
    );
    const reader = new FolderReader(this.folder, objects, this.#cache);
    const files = new Map<string, FileState>();
    for (const path of new Set([...known.keys(), ...added])) {
      if (renamed.has(path)) continue;
      const [stats, before] = [reader.stat(path), known.get(path)];
      if (!stats || !(stats.isFile() || stats.isSymbolicLink())) continue;
      const isUnchanged = before && this.#cache.oidOf(path, stats) === before.oid;
      if (!isUnchanged) await this.#assertStorable(path, stats, before);
      const file = await reader.read(path, before, stats);
      if (file) files.set(path, file);
    }
    this.assertIntact();
    const changes = changesBetween(known, files);
    await objects.flush();
    if (this.#cache.paths.length > this.#savedRows) this.#saveCache(files.keys());
    const untracked = mayHaveNewFiles ? this.#untrackedPaths(files) : [];
    return {
      changes,
      ignored: untracked.filter(
        (path) => !setupPaths.has(path) && !isSetupFile(path) && this.#isWorthReporting(path),
      ),
    };
  }

  /** Throws if the disk would make one path of two that hold different things. */
  #refuseCollisions(files: ReadonlyMap<string, FileState>): void {
    const seen = new Map<string, string>();
    for (const path of new Set([...files.keys()].flatMap((it) => [...foldersAbove(it), it]))) {
      const key = folded(path);
      const twin = seen.get(key);
      const differs = twin && !sameFile(files.get(twin) ?? null, files.get(path) ?? null);
      if (differs && takesForOne(this.folder, twin, path)) throw collisionError(twin, path);
      seen.set(key, path);
    }
  }

  /** Throws unless a step's file may be stored. It is checked first, since storing is permanent. */
  async #assertStorable(path: string, stats: Stats, before?: FileState): Promise<void> {
    if (isGitPath(path)) {
      throw new RegraftError("actor_failed", `The actor wrote ${path}, which is git's own.`);
    }
    if (!stats.isFile()) return;
    const { objects, rules } = this.#parts;
    const file = onDisk(this.folder, path);
    const limit = rules.maxFileMb();
    if (stats.size > limit * BYTES_PER_MB) {
      // An import may hold such a file, and so may a plan from before the limit was lowered.
      const isAsItWas = before && stats.size === (await objects.read(before.oid)).length;
      if (isAsItWas && objectId("blob", readFileSync(file)) === before.oid) return;
      const size = Math.ceil(stats.size / BYTES_PER_MB);
      throw overLimit("max_file_mb", limit, `The step wrote ${size} MB to ${path}`);
    }
    const names = rules.keys.isEmpty ? [] : rules.keys.namesIn(readFileSync(file));
    const had =
      names.length > 0 && before ? rules.keys.namesIn(await objects.read(before.oid)) : [];
    const leaked = names.find((name) => !had.includes(name));
    if (leaked === undefined) return;
    throw new RegraftError(
      "actor_failed",
      `The actor wrote the value of ${leaked} into ${path}, so the step is not kept.`,
      { hint: "Have the code read the key from the environment." },
    );
  }

  /** Rewrites the cache with the rows of these paths only. */
  #saveCache(paths: Iterable<string>): void {
    const kept = new StatCache();
    for (const path of paths) {
      const row = this.#cache.rowOf(path);
      if (row !== undefined) kept.copy(this.#cache, row);
    }
    kept.write(this.#cacheFile);
  }

  #stampOf(path: string): string {
    const { ino, size, mtimeMs, ctimeMs } = lstatSync(onDisk(this.folder, path));
    return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
  }

  /** The outermost paths that have no place among these files. `enter` precedes each listing. */
  #untrackedPaths(
    files: ReadonlyMap<string, FileState>,
    enter?: (prefix: string) => void,
  ): string[] {
    const folders = new Set([...files.keys()].flatMap(foldersAbove));
    const untracked: string[] = [];
    let spellings: Map<string, string> | undefined;
    /** Some disks store a name in another Unicode form than it was written in. */
    const asWritten = (path: string) => {
      if (files.has(path) || folders.has(path) || path.normalize("NFD") === path.normalize())
        return path;
      spellings ??= new Map([...files.keys(), ...folders].map((it) => [it.normalize(), it]));
      const written = spellings.get(path.normalize());
      return written && spelling.of(written) === spelling.of(path) ? written : path;
    };
    const spelling = new Spelling(this.folder);
    const visit = (prefix: string) => {
      enter?.(prefix);
      for (const { path: found, isFolder } of this.#entries(prefix)) {
        const path = asWritten(found);
        if (!(isFolder ? folders : files).has(path)) untracked.push(path);
        else if (isFolder) visit(`${path}/`);
      }
    };
    visit("");
    return untracked;
  }

  /** False for what is ignored by default, and for a folder that holds nothing else. */
  #isWorthReporting(path: string): boolean {
    if (DEFAULT_IGNORES.includes(basename(path))) return false;
    if (!lstatSync(onDisk(this.folder, path)).isDirectory()) return true;
    return this.#entries(`${path}/`).some((entry) => this.#isWorthReporting(entry.path));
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
    makeParents(this.folder, path);
    removeAll(onDisk(this.folder, path));
    createFile(onDisk(this.folder, path), bytes, file.mode);
  }
}

/** Whether a file differs from a new one in nothing that a snapshot overlooks. */
function isAsNew(stats: Stats, { mode }: FileState, umask: number): boolean {
  if (stats.isSymbolicLink()) return true;
  return stats.nlink === 1 && (stats.mode & 0o7777) === permissionsOf(mode, umask);
}
