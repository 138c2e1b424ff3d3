// Reads and writes paths and files byte for byte.

import { isUtf8 } from "node:buffer";
import {
  closeSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isOrdinary, SYMLINK } from "./modes.js";

/**
 * A file's name is bytes, and need not be UTF-8. In a name that is not, each byte above 127 is
 * kept as a lone surrogate, as Python does, so that the name survives as a string and in JSON.
 */
const ESCAPED_BYTE = /[\udc80-\udcff]/u;

export function decodePath(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString("latin1")
    .split("/")
    .map((part) => {
      const name = Buffer.from(part, "latin1");
      if (isUtf8(name)) return name.toString();
      return String.fromCharCode(
        ...Array.from(name, (byte) => (byte < 0x80 ? byte : 0xdc00 + byte)),
      );
    })
    .join("/");
}

export function encodePath(path: string): Buffer {
  if (!ESCAPED_BYTE.test(path)) return Buffer.from(path);
  return Buffer.concat(
    Array.from(path, (char) =>
      ESCAPED_BYTE.test(char) ? Buffer.of(char.charCodeAt(0) - 0xdc00) : Buffer.from(char),
    ),
  );
}

/** A path under a folder, in the form that `node:fs` needs. */
export function onDisk(folder: string, path: string): string | Buffer {
  const full = `${folder}/${path}`;
  return ESCAPED_BYTE.test(path) ? encodePath(full) : full;
}

/** Splits the output of a git command that was given `-z`. */
export function splitRecords(output: Buffer): string[] {
  const records = isUtf8(output)
    ? output.toString().split("\0")
    : output
        .toString("latin1")
        .split("\0")
        .map((record) => decodePath(Buffer.from(record, "latin1")));
  return records.slice(0, -1);
}

export function makeParents(folder: string, path: string): void {
  mkdirSync(onDisk(folder, dirname(path)), { recursive: true });
}

interface WriteOptions {
  /** Permission bits to give the file, in place of those that its mode implies. */
  permissions?: number;
  durable?: boolean;
}

/** Makes a file or symlink where nothing is. It never writes through an existing link. */
export function createFile(
  target: string | Buffer,
  bytes: Buffer,
  mode: number,
  options: WriteOptions = {},
): void {
  if (mode === SYMLINK) {
    symlinkSync(bytes, target);
    return;
  }
  const exact = options.permissions ?? (isOrdinary(mode) ? undefined : mode & 0o777);
  const descriptor = openSync(target, "wx", exact ?? (mode & 0o100 ? 0o777 : 0o666));
  try {
    writeFileSync(descriptor, bytes);
    if (exact !== undefined) fchmodSync(descriptor, exact);
    if (options.durable) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Does some work in a private folder that is gone afterwards. */
export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "regraft-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
