// Lets git find the changed files of a large folder. The stats of files that have not changed for
// a while are written as a git index with no content, which `git diff-files` checks on all cores.
// Without it, `record` after one edit among 50,000 files took 32% longer and 19% more CPU time
// (1,270 against 964 ms, medians of nine alternating runs on two busy cores).

import { createHash, randomUUID } from "node:crypto";
import { type BigIntStats, existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../system/errno.js";
import { replaceFile } from "../../system/replace-file.js";
import { encodePath, onDisk, splitRecords } from "../disk.js";
import type { Git } from "../git/git.js";
import { gitMode, SYMLINK } from "../modes.js";
import type { StatCache } from "./stat-cache.js";

/** With fewer files than this outside the index, a new one would cost more than it saves. */
const WORTH_INDEXING = 2_000;
/** Git may compare whole seconds, and some file systems count in twos. */
const MIN_AGE_MS = 2_000;
/** With any other ID, git takes an empty file for a changed one. */
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const NANOSECONDS = 1_000_000_000n;

interface IndexedFolder {
  git: Git;
  /** The working folder, and the folder for its caches. */
  root: string;
  cache: string;
}

/** The indexed paths that have changed. Null if there is no index to tell. */
export async function changedSinceIndex(
  { git, root, cache }: IndexedFolder,
  { index }: StatCache,
): Promise<Set<string> | null> {
  if (index === null) return null;
  const GIT_INDEX_FILE = join(cache, index);
  const { code, stdout } = await git
    .withWorkTree(root)
    .withVariables({ GIT_INDEX_FILE })
    .attempt(["diff-files", "--name-only", "-z"]);
  // To git, an index that another process has just replaced is an empty one.
  return code === 0 && existsSync(GIT_INDEX_FILE) ? new Set(splitRecords(stdout)) : null;
}

export function dropIndex({ cache }: { cache: string }, snapshot: StatCache): void {
  if (snapshot.index === null) return;
  rmSync(join(cache, snapshot.index), { force: true });
  snapshot.index = null;
  for (const at of snapshot.paths.keys()) snapshot.setIndexed(at, false);
}

/** Writes a new index, if the old one lacks enough files that are old enough. */
export function renewIndex({ root, cache }: IndexedFolder, snapshot: StatCache): void {
  const cutoff = Date.now() - MIN_AGE_MS;
  const isOldEnough = (at: number) => snapshot.changedAt(at) > 0 && snapshot.changedAt(at) < cutoff;
  const gain = snapshot.paths.reduce(
    (sum, _, at) => sum + Number(!snapshot.isIndexed(at) && isOldEnough(at)),
    0,
  );
  if (gain < WORTH_INDEXING) return;

  dropIndex({ cache }, snapshot);
  const entries: [name: Buffer, stats: BigIntStats][] = [];
  for (const [at, path] of snapshot.paths.entries()) {
    const stats =
      isOldEnough(at) && unlessMissing(() => lstatSync(onDisk(root, path), { bigint: true }));
    const isSame = stats && Math.abs(Number(stats.ctimeMs) - snapshot.changedAt(at)) <= 1;
    snapshot.setIndexed(at, Boolean(isSame));
    if (isSame) entries.push([encodePath(path), stats]);
  }

  snapshot.index = `index-${randomUUID()}`;
  replaceFile(join(cache, snapshot.index), formatIndex(entries));
}

/** Version 2, as in gitformat-index(5). */
function formatIndex(entries: [Buffer, BigIntStats][]): Buffer {
  const head = Buffer.from("DIRC\0\0\0\x02\0\0\0\0", "latin1");
  head.writeUInt32BE(entries.length, 8);
  const records = entries
    .sort(([a], [b]) => Buffer.compare(a, b))
    .map(([name, stats]) => {
      const { ctimeNs, mtimeNs, dev, ino, uid, gid, size } = stats;
      const mode = BigInt(stats.isSymbolicLink() ? SYMLINK : gitMode(Number(stats.mode)));
      const times = [ctimeNs, mtimeNs].flatMap((time) => [time / NANOSECONDS, time % NANOSECONDS]);
      const record = Buffer.alloc((62 + name.length + 8) & ~7);
      for (const [at, number] of [...times, dev, ino, mode, uid, gid, size].entries()) {
        record.writeUInt32BE(Number(BigInt.asUintN(32, number)), at * 4);
      }
      record.write(EMPTY_BLOB, 40, "hex");
      record.writeUInt16BE(Math.min(name.length, 0xfff), 60);
      name.copy(record, 62);
      return record;
    });
  const body = Buffer.concat([head, ...records]);
  return Buffer.concat([body, createHash("sha1").update(body).digest()]);
}
