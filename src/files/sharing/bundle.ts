// Writes and reads a git bundle that holds one plan's commit, as in gitformat-bundle(5).

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { constants, type Inflate, inflateSync } from "node:zlib";
import { messageOf, ValueError } from "../../domain/errors.js";
import { assertCount, assertSize, MAX_MB, Unfit } from "../../domain/sharing/limits.js";
import { readFileUpTo, TooLarge } from "../../system/bounded-read.js";
import { hasErrno } from "../../system/errno.js";
import { replaceFile } from "../../system/replace-file.js";
import type { Staging } from "./staging.js";

const HEADER = /^# v2 git bundle\n([0-9a-f]{40}) refs\/regraft\/[^\n]+\n\n/;
const MAX_HEADER_BYTES = 256;

/** Gives the bundle's size. It replaces an earlier bundle, and no other file. */
export async function writeBundle(
  { objects: { git } }: Staging,
  file: string,
  ref: string,
  commit: string,
): Promise<number> {
  if (!isReplaceable(file)) {
    throw new ValueError(`${file} exists, and is not a plan's bundle.`, {
      hint: "Name another file.",
    });
  }
  await git.run(["update-ref", ref, commit]);
  const bundle = await git.run(["bundle", "create", "--quiet", "--version=2", "-", ref]);
  assertSize("its bundle", bundle.length, "bundle");
  replaceFile(file, bundle);
  return bundle.length;
}

function isReplaceable(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return !stats;
  const [descriptor, start] = [openSync(file, "r"), Buffer.alloc(MAX_HEADER_BYTES)];
  try {
    return readSync(descriptor, start) === 0 || HEADER.test(start.toString("latin1"));
  } finally {
    closeSync(descriptor);
  }
}

/** Puts a bundle's objects into the staging, and gives its commit. */
export async function readBundle({ objects: { git } }: Staging, file: string): Promise<string> {
  const bundle = readWhole(file);
  const [header, commit] = HEADER.exec(bundle.toString("latin1", 0, MAX_HEADER_BYTES)) ?? [];
  if (!header || !commit) throw new Unfit("it is not a plan's bundle");
  const pack = bundle.subarray(header.length);
  try {
    assertPackFits(pack);
  } catch (error) {
    throw error instanceof Unfit ? error : damaged(messageOf(error));
  }
  const { code, stderr } = await git.attempt(["index-pack", "--strict", "--stdin"], pack);
  if (code !== 0) throw damaged(stderr.trim().replace(/\n.*/s, ""));
  return commit;
}

const damaged = (how: string) => new Unfit(`it is damaged or cut short (${how})`);

function readWhole(file: string): Buffer {
  try {
    assertSize("it", statSync(file).size, "bundle");
    return readFileUpTo(file, MAX_MB.bundle);
  } catch (error) {
    if (error instanceof TooLarge) throw new Unfit(error.message, "bundle_too_large");
    if (!hasErrno(error, "ENOENT", "ENOTDIR", "EISDIR")) throw error;
    throw new ValueError(`${file} is not a file.`, {
      hint: "Name a file that `agents plan export --bundle FILE` wrote.",
    });
  }
}

const [OFFSET_DELTA, REF_DELTA] = [6, 7];

/**
 * Adds up the sizes that a pack's entries state, as in gitformat-pack(5). Git would learn them
 * only by unpacking, and a delta of a few bytes can stand for gigabytes.
 */
function assertPackFits(pack: Buffer): void {
  const count = pack.readUInt32BE(8);
  assertCount("stored files and folders", count, "objects");
  let total = 0;
  const add = (size: number) => {
    total += size;
    assertSize("one of its files", size, "file");
    assertSize("what it unpacks to", total, "unpacked");
  };
  for (let left = count, at = 12; left > 0; left--) {
    const type = (pack.readUInt8(at) >> 4) & 7;
    const { value: size, end } = readNumber(pack, at, 4);
    add(size);
    at = type === OFFSET_DELTA ? readNumber(pack, end).end : end + (type === REF_DELTA ? 20 : 0);
    const options = {
      info: true,
      maxOutputLength: size + 1,
      chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK),
    };
    // With `info`, it also tells how much of the input it has used.
    const { buffer, engine } = inflateSync(pack.subarray(at), options) as unknown as {
      buffer: Buffer;
      engine: Inflate;
    };
    at += engine.bytesWritten;
    // A delta begins with the size of its base, and then that of its result.
    if (type >= OFFSET_DELTA) add(readNumber(buffer, readNumber(buffer, 0).end).value);
  }
}

/** Seven bits to a byte, lowest first, with the top bit set in all bytes but the last. */
function readNumber(bytes: Buffer, start: number, firstBits = 7): { value: number; end: number } {
  let [value, end] = [bytes.readUInt8(start) % 2 ** firstBits, start + 1];
  for (let shift = firstBits; bytes.readUInt8(end - 1) & 0x80; shift += 7) {
    if (shift > 63) throw new RangeError("a number has no end");
    value += (bytes.readUInt8(end++) & 0x7f) * 2 ** shift;
  }
  return { value, end };
}
