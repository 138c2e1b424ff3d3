// Reads a file of JSON Lines in little memory, however long the file or one of its lines is.

import { open } from "node:fs/promises";
import { BYTES_PER_MB } from "../domain/step/limits.js";
import { Fields } from "../system/fields.js";

/** A longer string, such as a picture, is read as null. A line that is too long even so is skipped. */
const MAX_STRING_BYTES = 2 * BYTES_PER_MB;
const MAX_LINE_BYTES = 8 * BYTES_PER_MB;
const CHUNK_BYTES = 64 * 1024;

const [QUOTE, BACKSLASH, NEWLINE] = [0x22, 0x5c, 0x0a];

/** Yields each line's record, or null for a line that cannot be read. Blank lines are passed over. */
export async function* recordsOf(file: string): AsyncGenerator<Fields | null> {
  const handle = await open(file);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const line = new Line();
    for (;;) {
      const chunk = buffer.subarray(0, (await handle.read(buffer, 0, CHUNK_BYTES)).bytesRead);
      if (chunk.length === 0) return yield* line.take();
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        line.add(chunk.subarray(start, end));
        yield* line.take();
        start = end + 1;
      }
      line.add(chunk.subarray(start));
    }
  } finally {
    await handle.close();
  }
}

class Line {
  #bytes = Buffer.allocUnsafe(CHUNK_BYTES);
  #length = 0;
  /** Where the string that is being read began, and how long it is so far. */
  #string: { start: number; length: number } | null = null;
  #isEscaped = false;

  add(chunk: Buffer): void {
    if (this.#length > MAX_LINE_BYTES) return;
    if (this.#length + chunk.length > this.#bytes.length)
      this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
    const bytes = this.#bytes;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      const string = this.#string;
      if (!string && byte === QUOTE) this.#string = { start: this.#length, length: 0 };
      if (!string || ++string.length <= MAX_STRING_BYTES) bytes[this.#length++] = byte;
      if (!string) continue;
      if (byte === QUOTE && !this.#isEscaped) {
        if (string.length > MAX_STRING_BYTES)
          this.#length = string.start + bytes.write("null", string.start);
        this.#string = null;
      }
      this.#isEscaped = byte === BACKSLASH && !this.#isEscaped;
    }
  }

  *take(): Generator<Fields | null> {
    const length = this.#length;
    [this.#length, this.#string, this.#isEscaped] = [0, null, false];
    if (length > MAX_LINE_BYTES) return yield null;
    // This takes off a byte order mark and a carriage return too.
    const text = this.#bytes.toString("utf8", 0, length).trim();
    if (text !== "") yield Fields.ifJson(text);
  }
}
