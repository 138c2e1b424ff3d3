import { isUtf8 } from "node:buffer";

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
