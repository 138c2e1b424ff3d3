import { mkdirSync, readFileSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessMissing } from "./errno.js";
import { writeSideFile } from "./side-file.js";
import { isBusy, isDamage, openSqlite } from "./sqlite.js";

export interface Lock {
  release(): void;
}

const TAKE = {
  exclusive: "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
  shared: "BEGIN; PRAGMA schema_version",
};

/**
 * Takes a lock that the system drops when its process dies, so none is left behind. Node has no
 * `flock`; an exclusive transaction on an empty SQLite file is the same thing.
 */
export function tryLock(file: string, kind: keyof typeof TAKE = "exclusive"): Lock | null {
  mkdirSync(dirname(file), { recursive: true });
  const database = openSqlite(file, 0);
  try {
    database.exec(TAKE[kind]);
  } catch (error) {
    database.close();
    if (isBusy(error)) return null;
    if (!isDamage(error)) throw error;
    // The file is meant to be empty, so nothing is lost with whatever was written to it.
    truncateSync(file);
    return tryLock(file, kind);
  }
  return { release: () => database.close() };
}

/** Long enough to outlast a process that only takes the lock to see whether it is free. */
const DEFAULT_WAIT_MS = 250;

/** Null if the lock is still taken after that time. */
export async function awaitLock(
  file: string,
  kind: keyof typeof TAKE,
  timeoutMs: number,
): Promise<Lock | null> {
  for (let waited = 0; ; waited += 25) {
    const lock = tryLock(file, kind);
    if (lock || waited >= timeoutMs) return lock;
    await sleep(25);
  }
}

/** Takes a lock and records who holds it, or tells who holds it already. */
export async function lockAs(
  file: string,
  holder: string,
  timeoutMs = DEFAULT_WAIT_MS,
): Promise<Lock | { heldBy: string }> {
  const holderFile = `${file}.holder`;
  const lock = await awaitLock(file, "exclusive", timeoutMs);
  if (!lock)
    return { heldBy: unlessMissing(() => readFileSync(holderFile, "utf8")) ?? "another process" };
  try {
    writeSideFile(holderFile, `${holder} (process ${process.pid})`);
  } catch (error) {
    lock.release();
    throw error;
  }
  return lock;
}
