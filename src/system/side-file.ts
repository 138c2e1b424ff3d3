// A side file is one beside the database that a recording can do without, such as a queued event,
// a hook's notes or a cache. One that is broken is reported and passed over.

import { lstatSync, readFileSync } from "node:fs";
import { BYTES_PER_MB } from "../domain/step/limits.js";
import { hasErrno, unlessMissing } from "./errno.js";
import { removeAll } from "./folder-tree.js";
import { replaceFile } from "./replace-file.js";

const MAX_BYTES = 256 * BYTES_PER_MB;

/** The message is a clause that names the file and the damage. */
export class BrokenFile extends Error {
  readonly file: string;

  constructor(file: string, damage = "is half written or damaged") {
    super(`${file} ${damage}`);
    this.file = file;
  }
}

/** Null if there is no such file. A failure that may pass, such as one of the disk, is thrown. */
export function readSideFile(file: string): Buffer | BrokenFile | null {
  try {
    const stats = unlessMissing(() => lstatSync(file));
    if (!stats) return null;
    if (!stats.isFile()) return new BrokenFile(file, "is not a file");
    if (stats.size > MAX_BYTES) return new BrokenFile(file, "is far too large");
    return unlessMissing(() => readFileSync(file));
  } catch (error) {
    if (hasErrno(error, "EACCES")) return new BrokenFile(file, "may not be read");
    throw error;
  }
}

/** `isWhole` is given any JSON value but null. */
export function readSideJson<T>(
  file: string,
  isWhole: (value: Partial<T>) => boolean,
): T | BrokenFile | null {
  const bytes = readSideFile(file);
  if (bytes === null || bytes instanceof BrokenFile) return bytes;
  try {
    const value = JSON.parse(bytes.toString());
    return value !== null && isWhole(value) ? value : new BrokenFile(file);
  } catch (error) {
    if (error instanceof SyntaxError) return new BrokenFile(file);
    throw error;
  }
}

/** It replaces whatever is there, even a folder. */
export function writeSideFile(file: string, contents: string | Uint8Array): void {
  if (unlessMissing(() => lstatSync(file))?.isDirectory()) removeAll(file);
  replaceFile(file, contents);
}
