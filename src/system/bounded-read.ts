// Reads input that may be of any size, or endless, and stops as soon as it passes a limit.

import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { BYTES_PER_MB } from "../domain/step/limits.js";

/** The message is a clause, for the caller to put after the input's name. */
export class TooLarge extends Error {
  constructor(maxMb: number, subject = "it") {
    super(`${subject} is larger than the limit of ${maxMb} MB`);
  }
}

/** A pipe or a device tells no size, so this counts what it reads. */
export function readFileUpTo(file: string, maxMb: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const chunks: Buffer[] = [];
    for (let size = 0; size <= maxMb * BYTES_PER_MB; ) {
      const chunk = Buffer.allocUnsafe(64 * 1024);
      const count = readSync(descriptor, chunk);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, count));
      size += count;
    }
    throw new TooLarge(maxMb);
  } finally {
    closeSync(descriptor);
  }
}

export async function readUpTo(stream: AsyncIterable<Uint8Array>, maxMb: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxMb * BYTES_PER_MB) throw new TooLarge(maxMb);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The limit is for each line, and the file may be of any length. */
export async function* readLinesUpTo(file: string, maxMb: number): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of createReadStream(file, "utf8") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > maxMb * BYTES_PER_MB) throw new TooLarge(maxMb, `a line of ${file}`);
    yield* lines;
  }
  yield rest;
}
