import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { RegraftError } from "../domain/errors.js";
import { shellWord } from "../domain/text.js";

/** The way out when nothing can be restored. It deletes nothing. */
export function startAfresh(storeDir: string): string {
  const aside = `${storeDir}-damaged-${Date.now()}`;
  return `If you have no backup, run \`mv ${shellWord(storeDir)} ${shellWord(aside)}\` to start afresh, without the old plans and the project's settings. Your own files do not depend on the store.`;
}

/** `damage` goes on from the file's name, as "is empty" does. */
export function databaseLost(file: string, damage: string): RegraftError {
  return new RegraftError("store_failed", `The database ${file} ${damage}.`, {
    hint: `Restore it from a backup, and delete any store.db-wal and store.db-shm that are not of that backup. ${startAfresh(dirname(file))}`,
  });
}

/** Names the damage of a file that SQLite refuses, from the sizes in its header. */
export function describeDamage(file: string, refusal: string): string {
  const descriptor = openSync(file, "r");
  try {
    const header = Buffer.alloc(100);
    const start = header.toString("latin1", 0, Math.min(readSync(descriptor, header), 15));
    const { size } = fstatSync(descriptor);
    const whole = Math.max(header.readUInt16BE(16) * header.readUInt32BE(28), 512);
    const isCut = "SQLite format 3".startsWith(start) && size < whole;
    return isCut ? `is cut short, at ${size} bytes` : `is damaged (${refusal})`;
  } finally {
    closeSync(descriptor);
  }
}
