import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { BrokenFile, readSideFile, writeSideFile } from "../../system/side-file.js";
import { encodePath, splitRecords } from "../disk.js";
import { EMPTY_TREE } from "../git/trees.js";

const FORMAT = 2;
const CHECKSUM_BYTES = 20;
const checksum = (bytes: Buffer) => createHash("sha1").update(bytes).digest();
/** The numbers that are kept for each file. */
const [INODE, SIZE, MTIME, CTIME, INDEXED, WIDTH] = [0, 1, 2, 3, 4, 5];

/** A file that changed this recently could change again, unseen, within one tick of the clock. */
export function isTooRecent({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 25);
}

/**
 * Remembers what `lstat` said of each file in a folder when it was last read, so that an unchanged
 * file is not read again. A cache that is lost or damaged costs only time. Each file has a row.
 *
 * For the user's folder, the rows are exactly the files of `tree`, which holds their object IDs. A
 * checkout can outlive the store that held such a tree, so its rows carry the IDs themselves.
 */
export class StatCache {
  tree = EMPTY_TREE;
  /** The name of the index file through which git watches some of the rows. */
  index: string | null = null;
  paths: string[] = [];
  /** Why the file that this was read from could not be used. */
  broken: BrokenFile | null = null;
  #oids: string[] = [];
  #stats: Float64Array;
  #rows: Map<string, number> | undefined;

  constructor(expectedRows = 0) {
    this.#stats = new Float64Array(expectedRows * WIDTH);
  }

  /** The file holds a line of text, the numbers, the paths, any object IDs, and a checksum. */
  static read(file: string): StatCache {
    const empty = (broken: BrokenFile | null = null) => Object.assign(new StatCache(), { broken });
    const stored = readSideFile(file);
    if (stored === null || stored instanceof BrokenFile) return empty(stored);
    const bytes = stored.subarray(0, -CHECKSUM_BYTES);
    const start = bytes.indexOf("\n") + 1;
    const [version = "", tree = "", index, count] = bytes.toString("latin1", 0, start).split(" ");
    const end = start + Number(count) * WIDTH * 8;
    if (version !== versionNow() && /^\d+\/\d+$/.test(version)) return empty();
    if (!checksum(bytes).equals(stored.subarray(-CHECKSUM_BYTES)))
      return empty(new BrokenFile(file));
    const paths = splitRecords(bytes.subarray(end));
    const cache = new StatCache(Number(count));
    cache.#oids = paths.splice(Number(count));
    bytes.copy(Buffer.from(cache.#stats.buffer), 0, start, end);
    return Object.assign(cache, { tree, index: index || null, paths });
  }

  /** The objects that the cache names must be on disk. */
  write(file: string): void {
    const { tree, index, paths } = this;
    const head = Buffer.from(`${versionNow()} ${tree} ${index ?? ""} ${paths.length}\n`);
    const stats = Buffer.from(this.#stats.buffer, 0, paths.length * WIDTH * 8);
    const records = encodePath(paths.concat(this.#oids, "").join("\0"));
    const bytes = Buffer.concat([head, stats, records]);
    writeSideFile(file, Buffer.concat([bytes, checksum(bytes)]));
  }

  /** A row with no `stats` matches no file. It replaces any earlier row for the path. */
  add(path: string, stats?: Stats, oid?: string): void {
    const row = this.#append(path, oid);
    if (stats) this.#stats.set([stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs], row * WIDTH);
  }

  copy(from: StatCache, row: number): void {
    const to = this.#append(from.paths[row] as string, from.#oids[row]) * WIDTH;
    for (let field = 0; field < WIDTH; field++) this.#stats[to + field] = from.#field(row, field);
  }

  /** The first call builds a map of all paths. */
  rowOf(path: string): number | undefined {
    this.#rows ??= new Map(this.paths.map((other, row) => [other, row]));
    return this.#rows.get(path);
  }

  /** The `ctime` catches an edit whose `mtime` was put back. */
  matches(row: number, stats: Stats): boolean {
    return (
      this.#field(row, CTIME) === stats.ctimeMs &&
      stats.ctimeMs !== 0 &&
      this.#field(row, MTIME) === stats.mtimeMs &&
      this.#field(row, SIZE) === stats.size &&
      this.#field(row, INODE) === stats.ino
    );
  }

  /** The object ID that was added for a path, unless the file has changed since. */
  oidOf(path: string, stats: Stats): string | undefined {
    const row = this.rowOf(path);
    return row !== undefined && this.matches(row, stats) ? this.#oids[row] : undefined;
  }

  /** 0 for a row that has no stats. */
  changedAt(row: number): number {
    return this.#field(row, CTIME);
  }

  isIndexed(row: number): boolean {
    return this.#field(row, INDEXED) === 1;
  }

  setIndexed(row: number, isIndexed: boolean): void {
    this.#stats[row * WIDTH + INDEXED] = Number(isIndexed);
  }

  #append(path: string, oid?: string): number {
    const row = this.paths.push(path) - 1;
    this.#rows?.set(path, row);
    if (oid) this.#oids[row] = oid;
    if (row * WIDTH === this.#stats.length) {
      const larger = new Float64Array((row + 1) * 2 * WIDTH);
      larger.set(this.#stats);
      this.#stats = larger;
    }
    return row;
  }

  #field(row: number, field: number): number {
    return this.#stats[row * WIDTH + field] as number;
  }
}

/** Which mode a file is stored with depends on the umask. */
function versionNow(): string {
  return `${FORMAT}/${process.umask()}`;
}
