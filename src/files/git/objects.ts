import type { ChildProcess } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { RegraftError } from "../../domain/errors.js";
import type { Environment } from "../../system/environment.js";
import { hasErrno, unlessMissing } from "../../system/errno.js";
import { readSideFile, writeSideFile } from "../../system/side-file.js";
import { Git, gitFailed, gitNotStarted } from "./git.js";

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
const MAX_PENDING_BYTES = 64 * 1024 * 1024;

/** Git's own test: a NUL in the first 8,000 bytes. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** The same bytes with LF for each CRLF, whatever their encoding. */
export function withoutCrlf(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

export function objectId(type: ObjectType, bytes: Buffer): string {
  return createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

/** For a list of alternates. In quotes, a path may hold what otherwise separates two. */
export function quotedFolder(folder: string): string {
  return `"${folder.replace(/["\\]/g, "\\$&")}"`;
}

/** What each name stands for, or null if git has no such object. None of them is read. */
export async function describeObjects(
  git: Git,
  names: readonly string[],
): Promise<({ oid: string; type: string; size: number } | null)[]> {
  const input = Buffer.from(names.map((name) => `${name}\n`).join(""));
  const output = await git.run(["cat-file", "--batch-check", "--buffer"], input);
  return output
    .toString()
    .split("\n", names.length)
    .map((line) => {
      const [oid = "", type = "", size] = line.split(" ");
      return size === undefined ? null : { oid, type, size: Number(size) };
    });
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
  readonly #pending = new Map<string, StoredObject>();
  /** Known to be on disk, for as long as any work keeps a gc away. */
  readonly #flushed = new Set<string>();
  #keepers = 0;
  #pendingBytes = 0;

  constructor(gitDir: string, env: Environment) {
    this.folder = join(gitDir, "objects");
    this.asAlternate = { GIT_ALTERNATE_OBJECT_DIRECTORIES: quotedFolder(this.folder) };
    this.git = Git.private(gitDir, env);
    this.#reader = new ObjectReader(this.git);
  }

  async read(oid: string): Promise<Buffer> {
    return this.#pending.get(oid)?.bytes ?? this.#reader.read(oid);
  }

  /** An object that waits for `flush`, and that git therefore cannot see yet. */
  pending(oid: string): StoredObject | undefined {
    return this.#pending.get(oid);
  }

  put(type: ObjectType, bytes: Buffer): string {
    const oid = objectId(type, bytes);
    if (!this.#pending.has(oid) && !this.#flushed.has(oid)) {
      this.#pending.set(oid, { type, bytes });
      this.#pendingBytes += bytes.length;
    }
    return oid;
  }

  /** Stores an open file that is too large to hold in memory. */
  async putStream(descriptor: number): Promise<string> {
    const output = await this.git.run(["hash-object", "-w", "--no-filters", "--stdin"], descriptor);
    return output.toString().trim();
  }

  async flushIfFull(): Promise<void> {
    if (this.#pendingBytes > MAX_PENDING_BYTES) await this.flush();
  }

  /** Puts all objects on disk. It must come before any record that points at them. */
  async flush(): Promise<void> {
    const batch = [...this.#pending];
    if (batch.length === 0) return;
    const args = batch.length < UNPACK_LIMIT ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"];
    await this.git.run(args, pack(batch.map(([, object]) => object)));
    for (const [oid, { bytes }] of batch) {
      if (this.#pending.delete(oid)) this.#pendingBytes -= bytes.length;
      if (this.#keepers > 0) this.#flushed.add(oid);
    }
  }

  /** Does work during which no gc can run, so that no object needs to be written twice. */
  async whileKept<T>(work: () => Promise<T>): Promise<T> {
    this.#keepers++;
    try {
      return await work();
    } finally {
      if (--this.#keepers === 0) this.#flushed.clear();
    }
  }

  close(): void {
    this.#reader.close();
  }
}

/** What git needs to take a folder for a repository. It is the same in every store. */
const FIXED_FOLDERS = ["objects/pack", "refs"];
const FIXED_FILES = { HEAD: "ref: refs/heads/none\n", config: CONFIG };

export function writeFixedParts(gitDir: string): void {
  for (const folder of FIXED_FOLDERS) mkdirSync(join(gitDir, folder), { recursive: true });
  for (const [name, text] of Object.entries(FIXED_FILES)) writeSideFile(join(gitDir, name), text);
}

/** The names of the fixed parts that are missing or changed. */
export function brokenFixedParts(gitDir: string): string[] {
  const files = Object.entries(FIXED_FILES).filter(
    ([name, text]) => String(readSideFile(join(gitDir, name))) !== text,
  );
  return [
    ...FIXED_FOLDERS.filter((folder) => !existsSync(join(gitDir, folder))),
    ...files.map(([name]) => name),
  ];
}

export function hasObjects(gitDir: string): boolean {
  const namesIn = (folder: string) => unlessMissing(() => readdirSync(join(gitDir, folder))) ?? [];
  return namesIn("objects").some(
    (name) => name !== "info" && namesIn(`objects/${name}`).length > 0,
  );
}

/** Makes the repository unless it is there, in one step, since other processes may race for it. */
export function createObjectStore(gitDir: string): void {
  if (existsSync(gitDir)) return;
  const temporary = mkdtempSync(join(dirname(gitDir), "objects-"));
  writeFixedParts(temporary);
  try {
    renameSync(temporary, gitDir);
  } catch (error) {
    rmSync(temporary, { recursive: true });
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

interface Request {
  oid: string;
  resolve(bytes: Buffer): void;
  reject(error: Error): void;
}

const CAT_FILE = ["cat-file", "--batch"];
/** What git says as it dies of an object that it cannot unpack. */
const DAMAGE = /corrupt|inflate|unable to (stream|unpack|read)|garbage at end/;

/** Reads objects through one long-lived git process, which is far cheaper than one for each. */
class ObjectReader {
  readonly #git: Git;
  readonly #waiting: Request[] = [];
  #child: ChildProcess | null = null;
  #header = "";
  /** The object being received, with room for the newline that follows it. */
  #body: { bytes: Buffer; filled: number } | null = null;

  constructor(git: Git) {
    this.#git = git;
  }

  read(oid: string): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      this.#child ??= this.#start();
      if (this.#waiting.push({ oid, resolve, reject }) === 1) this.#holdProcessOpen(true);
      // Requests that are made together go to git in one write.
      const { stdin } = this.#child;
      stdin?.cork();
      stdin?.write(`${oid}\n`);
      process.nextTick(() => stdin?.uncork());
    });
  }

  /** Lets git end. A later read starts it again. */
  close(): void {
    if (this.#waiting.length > 0) return;
    this.#child?.stdin?.end();
    this.#child = null;
  }

  #start(): ChildProcess {
    const child = this.#git.start(CAT_FILE, "pipe");
    let stderr = "";
    const fail = (error: Error) => {
      if (this.#child !== child) return;
      this.#child = null;
      this.#header = "";
      this.#body = null;
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    };
    child.stdout?.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr?.on("data", (chunk: Buffer) => {
      stderr += chunk.toString();
    });
    child.stdin?.on("error", (error) => hasErrno(error, "EPIPE") || fail(error));
    child.on("error", (error) => fail(gitNotStarted(error)));
    child.on("close", () => {
      const oid = this.#waiting[0]?.oid;
      fail(oid && DAMAGE.test(stderr) ? missingObject(oid) : gitFailed(CAT_FILE, stderr));
    });
    return child;
  }

  #receive(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#body) {
        const { bytes } = this.#body;
        const copied = chunk.copy(bytes, this.#body.filled, at);
        at += copied;
        this.#body.filled += copied;
        if (this.#body.filled < bytes.length) return;
        this.#body = null;
        this.#answer(bytes.subarray(0, -1));
        continue;
      }
      const end = chunk.indexOf("\n", at);
      this.#header += chunk.toString("latin1", at, end === -1 ? chunk.length : end);
      if (end === -1) return;
      at = end + 1;
      // The header is "<oid> <type> <size>", or "<oid> missing".
      const size = this.#header.split(" ")[2];
      this.#header = "";
      if (size === undefined) this.#answer(null);
      else this.#body = { bytes: Buffer.allocUnsafe(Number(size) + 1), filled: 0 };
    }
  }

  #answer(bytes: Buffer | null): void {
    const request = this.#waiting.shift();
    if (this.#waiting.length === 0) this.#holdProcessOpen(false);
    if (bytes) request?.resolve(bytes);
    else request?.reject(missingObject(request.oid));
  }

  /** An idle reader must not keep alive a program that forgot to close its project. */
  #holdProcessOpen(hold: boolean): void {
    const child = this.#child;
    const handles = [child, child?.stdin, child?.stdout, child?.stderr] as (Socket | undefined)[];
    for (const handle of handles) handle?.[hold ? "ref" : "unref"]();
  }
}

function missingObject(oid: string): RegraftError {
  return new RegraftError("missing_object", `The stored object ${oid} is missing or damaged.`);
}
