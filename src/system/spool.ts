import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Keep } from "../domain/past-turns/past-turn.js";

/** Does work that may keep plain data on disk. The file has no name, so it goes with the process. */
export async function withSpool<T>(work: (keep: Keep) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "regraft-"));
  const descriptor = openSync(join(folder, "spool"), "a+");
  rmSync(folder, { recursive: true });
  let size = 0;
  // Buffers that are thrown away are freed late, so all reads share one.
  let bytes = Buffer.alloc(0);
  // It is made apart from `keep`, so that it does not hold on to the value.
  const readerOf = (start: number, length: number) => () => {
    if (bytes.length < length) bytes = Buffer.allocUnsafe(2 * length);
    readSync(descriptor, bytes, 0, length, start);
    return JSON.parse(bytes.toString("utf8", 0, length));
  };
  try {
    return await work((value) => {
      const json = JSON.stringify(value);
      const length = Buffer.byteLength(json);
      writeFileSync(descriptor, json);
      size += length;
      return readerOf(size - length, length);
    });
  } finally {
    closeSync(descriptor);
  }
}
