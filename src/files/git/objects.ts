import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import type { Environment } from "../system/environment.js";
import { hasErrno } from "../system/errno.js";
import { Git } from "./git.js";
import { ObjectReader } from "./object-reader.js";

/** Each type's number in a pack. */
const TYPES = { commit: 1, tree: 2, blob: 3 };

export type ObjectType = keyof typeof TYPES;

export type Objects = Pick<ObjectStore, "read" | "put">;

interface StoredObject {
  type: ObjectType;
  bytes: Buffer;
}

/** The database, not a ref, says which objects are in use, so git must never prune on its own. */
const CONFIG = `[core]
\trepositoryformatversion = 0
\tbare = true
\tattributesFile = /dev/null
\thooksPath = /dev/null
\tfsync = objects,derived-metadata
\tfsyncMethod = batch
[gc]
\tauto = 0
\tpruneExpire = never
`;

/** From this many objects on, one pack is quicker to write and sync than a file for each. */
const UNPACK_LIMIT = 24;
const MAX_HELD_BYTES = 64 * 1024 * 1024;

/** Git's own test: a NUL in the first 8,000 bytes. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function objectId(type: ObjectType, bytes: Buffer): string {
  return createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

/**
 * Blobs and trees in a private git repository. They never pass through git's filters, so they are
 * exact. New objects wait in memory until `flush`, which lets a dry run merge without writing.
 */
export class ObjectStore {
  readonly git: Git;
  readonly folder: string;
  /** The variable with which another git reads these objects as well as its own. */
  readonly asAlternate: Environment;
  readonly #reader: ObjectReader;
  readonly #held = new Map<string, StoredObject>();
  #heldBytes = 0;

  constructor(gitDir: string, env: Environment) {
    this.folder = join(gitDir, "objects");
    // In quotes, a path may hold the colon that otherwise separates two.
    const quoted = `"${this.folder.replace(/["\\]/g, "\\$&")}"`;
    this.asAlternate = { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted };
    this.git = Git.private(gitDir, env);
    this.#reader = new ObjectReader(this.git);
  }

  async read(oid: string): Promise<Buffer> {
    return this.#held.get(oid)?.bytes ?? this.#reader.read(oid);
  }

  /** An object that waits for `flush`, and that git therefore cannot see yet. */
  held(oid: string): StoredObject | undefined {
    return this.#held.get(oid);
  }

  put(type: ObjectType, bytes: Buffer): string {
    const oid = objectId(type, bytes);
    if (!this.#held.has(oid)) {
      this.#held.set(oid, { type, bytes });
      this.#heldBytes += bytes.length;
    }
    return oid;
  }

  /** Stores an open file that is too large to hold in memory. */
  async putStream(descriptor: number): Promise<string> {
    const output = await this.git.run(["hash-object", "-w", "--no-filters", "--stdin"], descriptor);
    return output.toString().trim();
  }

  async flushIfFull(): Promise<void> {
    if (this.#heldBytes > MAX_HELD_BYTES) await this.flush();
  }

  /** Puts all objects on disk. It must come before any record that points at them. */
  async flush(): Promise<void> {
    const batch = [...this.#held];
    if (batch.length === 0) return;
    const args = batch.length < UNPACK_LIMIT ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"];
    await this.git.run(args, pack(batch.map(([, object]) => object)));
    for (const [oid, { bytes }] of batch) {
      if (this.#held.delete(oid)) this.#heldBytes -= bytes.length;
    }
  }

  close(): void {
    this.#reader.close();
  }
}

/** Makes the repository unless it is there, in one step, since other processes may race for it. */
export function createObjectStore(gitDir: string): void {
  if (existsSync(gitDir)) return;
  const draft = mkdtempSync(join(dirname(gitDir), "objects-"));
  for (const folder of ["objects/pack", "refs"])
    mkdirSync(join(draft, folder), { recursive: true });
  writeFileSync(join(draft, "HEAD"), "ref: refs/heads/none\n");
  writeFileSync(join(draft, "config"), CONFIG);
  try {
    renameSync(draft, gitDir);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!hasErrno(error, "ENOTEMPTY", "EEXIST")) throw error;
  }
}

/** A version 2 pack without deltas, as in gitformat-pack(5). */
function pack(objects: readonly StoredObject[]): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1");
  header.writeUInt32BE(objects.length, 8);
  const entries = objects.flatMap(({ type, bytes }) => {
    const head: number[] = [];
    let byte = (TYPES[type] << 4) | (bytes.length & 0x0f);
    for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) {
      head.push(byte | 0x80);
      byte = rest & 0x7f;
    }
    return [Buffer.of(...head, byte), deflateSync(bytes, { level: 1 })];
  });
  const body = Buffer.concat([header, ...entries]);
  return Buffer.concat([body, createHash("sha1").update(body).digest()]);
}
