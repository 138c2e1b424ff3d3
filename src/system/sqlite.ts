import { accessSync, constants, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { ASK_DOCTOR, adviceOnDisk, messageOf, RegraftError } from "../domain/errors.js";
import { hasErrno } from "./errno.js";

export type Sqlite = DatabaseSyncInstance;

export function openSqlite(file: string, busyTimeoutMs: number): Sqlite {
  try {
    return new DatabaseSync(file, { timeout: busyTimeoutMs });
  } catch (error) {
    throw storeFailed(error, file);
  }
}

const SQLITE_BUSY = 5;

/** SQLite's codes for CORRUPT and NOTADB. */
const DAMAGE = [11, 26];

const codeOf = (error: unknown) =>
  error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : 0;

export function isBusy(error: unknown): boolean {
  return codeOf(error) === SQLITE_BUSY;
}

export function isDamage(error: unknown): boolean {
  return DAMAGE.includes(codeOf(error));
}

/** SQLite needs 32 KiB to open a database, and a failed write may have given some room back. */
const NEARLY_FULL_BYTES = 256 * 1024;

/** SQLite's codes for READONLY, IOERR, FULL and CANTOPEN. */
const FROM_DISK = [8, 10, 13, 14];

export function isFromDisk(error: unknown): boolean {
  return FROM_DISK.includes(codeOf(error));
}

/** `file` is the SQLite file or the folder that was being written, if any. */
export function storeFailed(cause: unknown, file?: string | null): RegraftError {
  if (cause instanceof RegraftError) return cause;
  // Node's recursive mkdir says ENOENT where it may not write.
  const mayBeDisk = isFromDisk(cause) || hasErrno(cause, "ENOENT");
  const trouble = file && mayBeDisk ? troubleWith(dirname(file)) : null;
  const message = `The store failed: ${messageOf(cause)}${trouble ? ` (${trouble})` : ""}.`;
  return new RegraftError("store_failed", message, {
    cause,
    hint: isDamage(cause) ? ASK_DOCTOR : adviceOnDisk(message),
  });
}

/** SQLite says no more than "disk I/O error" or "unable to open database file". */
function troubleWith(folder: string): string | null {
  try {
    accessSync(folder, constants.W_OK);
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < NEARLY_FULL_BYTES ? `the disk is full at ${folder}` : null;
  } catch (error) {
    return messageOf(error);
  }
}
