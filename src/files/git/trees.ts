import { byPath, type Change, type FileState, sameFile } from "../../domain/change.js";
import { ValueError } from "../../domain/errors.js";
import { decodePath, encodePath } from "../disk.js";
import { FOLDER } from "../modes.js";
import type { Objects } from "./objects.js";

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

type Entries = ReadonlyMap<string, FileState>;
type Edits = Iterable<readonly [path: string, file: FileState | null]>;

const MAX_CACHED_ENTRIES = 300_000;

const fileIn = (entry?: FileState) => (entry && entry.mode !== FOLDER ? entry : null);
const folderIn = (entry?: FileState) => (entry?.mode === FOLDER ? entry.oid : EMPTY_TREE);

/** Snapshots of files, as git trees. Comparing and updating cost what differs, not what is there. */
export class Trees {
  readonly #objects: Objects;
  readonly #cache = new Map<string, Entries>();
  #cachedEntries = 0;

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  async list(tree: string): Promise<Map<string, FileState>> {
    const files = new Map<string, FileState>();
    const visit = async (oid: string, prefix: string): Promise<unknown> => {
      const folders: Promise<unknown>[] = [];
      for (const [name, entry] of await this.entries(oid)) {
        if (entry.mode === FOLDER) folders.push(visit(entry.oid, `${prefix}${name}/`));
        else files.set(prefix + name, entry);
      }
      return Promise.all(folders);
    };
    await visit(tree, "");
    return files;
  }

  /** Each folder's path, with a way to list it that costs nothing until it is used. */
  async folders(tree: string): Promise<Map<string, () => Entries>> {
    const folders = new Map<string, () => Entries>();
    const visit = async (oid: string, path: string): Promise<unknown> => {
      const bytes = await this.#objects.read(oid);
      folders.set(path, () => new Map([...parseTree(oid, bytes)].filter(([, it]) => fileIn(it))));
      const inner = [...parseTree(oid, bytes, true)];
      return Promise.all(inner.map(([name, it]) => visit(it.oid, path ? `${path}/${name}` : name)));
    };
    if (tree !== EMPTY_TREE) await visit(tree, "");
    return folders;
  }

  /** The file at a path; null where there is none, or a folder. */
  async fileAt(tree: string, path: string): Promise<FileState | null> {
    let entry: FileState | undefined = { oid: tree, mode: FOLDER };
    for (const name of path.split("/")) entry = (await this.entries(folderIn(entry))).get(name);
    return fileIn(entry);
  }

  /** What turns one tree into the other, sorted by path. */
  async diff(from: string, to: string): Promise<Change[]> {
    const changes: Change[] = [];
    const visit = async (a: string, b: string, prefix: string): Promise<void> => {
      if (a === b) return;
      const [old, now] = await Promise.all([this.entries(a), this.entries(b)]);
      const names: string[] = [];
      for (const [name, entry] of old)
        if (!sameFile(entry, now.get(name) ?? null)) names.push(name);
      for (const name of now.keys()) if (!old.has(name)) names.push(name);
      const folders: Promise<void>[] = [];
      for (const name of names) {
        const [before, after] = [fileIn(old.get(name)), fileIn(now.get(name))];
        if (before || after) changes.push({ path: prefix + name, before, after });
        const [left, right] = [folderIn(old.get(name)), folderIn(now.get(name))];
        if (left !== right) folders.push(visit(left, right, `${prefix}${name}/`));
      }
      await Promise.all(folders);
    };
    await visit(from, to, "");
    return changes.sort(byPath);
  }

  /** The tree with these files put in or, for null, taken out. */
  async update(tree: string, edits: Edits): Promise<string> {
    const entries = new Map(await this.entries(tree));
    const below = new Map<string, [string, FileState | null][]>();
    const here: [string, FileState | null][] = [];
    for (const [path, file] of edits) {
      const slash = path.indexOf("/");
      if (slash === -1) {
        here.push([path, file]);
        continue;
      }
      const folder = path.slice(0, slash);
      if (!below.has(folder)) below.set(folder, []);
      below.get(folder)?.push([path.slice(slash + 1), file]);
    }
    for (const [name, inner] of below) {
      const oid = await this.update(folderIn(entries.get(name)), inner);
      if (oid !== EMPTY_TREE) entries.set(name, { oid, mode: FOLDER });
      else if (!fileIn(entries.get(name))) entries.delete(name);
    }
    for (const [name, file] of here) {
      if (file) entries.set(name, { oid: file.oid, mode: file.mode });
      else if (fileIn(entries.get(name))) entries.delete(name);
    }
    return this.#write(entries);
  }

  /** The tree after these changes. */
  patch(tree: string, changes: readonly Change[]): Promise<string> {
    return this.update(
      tree,
      changes.map(({ path, after }) => [path, after]),
    );
  }

  /** What lies directly in a tree, by name. */
  async entries(oid: string): Promise<Entries> {
    if (oid === EMPTY_TREE) return new Map();
    const cached = this.#cache.get(oid);
    if (cached) return cached;
    return this.#remember(oid, parseTree(oid, await this.#objects.read(oid)));
  }

  #write(entries: Entries): string {
    if (entries.size === 0) return EMPTY_TREE;
    const oid = this.#objects.put("tree", formatTree(entries));
    this.#remember(oid, entries);
    return oid;
  }

  #remember(oid: string, entries: Entries): Entries {
    this.#cachedEntries += entries.size;
    if (this.#cachedEntries > MAX_CACHED_ENTRIES) {
      this.#cache.clear();
      this.#cachedEntries = entries.size;
    }
    this.#cache.set(oid, entries);
    return entries;
  }
}

/** Git makes no such entry, but an imported commit may come from anywhere. */
const LEAVES_ITS_FOLDER = /^\.{0,2}$|\//;
const ASCII = /^[ -~]*$/;
const FOLDER_MODE = FOLDER.toString(8);

/** Each entry is "<octal mode> <name>\0" and 20 bytes of ID. `foldersOnly` skips the files. */
function parseTree(oid: string, bytes: Buffer, foldersOnly = false): Entries {
  const entries = new Map<string, FileState>();
  const text = bytes.toString("latin1");
  for (let at = 0, end = 0; at < text.length; at = end + 21) {
    const space = text.indexOf(" ", at);
    end = text.indexOf("\0", space);
    if (space === -1 || end === -1) throw badEntry(oid, text.slice(at, at + 20));
    if (foldersOnly && !text.startsWith(FOLDER_MODE, space - FOLDER_MODE.length)) continue;
    const raw = text.slice(space + 1, end);
    const name = ASCII.test(raw) ? raw : decodePath(bytes.subarray(space + 1, end));
    if (LEAVES_ITS_FOLDER.test(name)) throw badEntry(oid, name);
    entries.set(name, {
      oid: bytes.toString("hex", end + 1, end + 21),
      mode: Number.parseInt(text.slice(at, space), 8),
    });
  }
  return entries;
}

function formatTree(entries: Entries): Buffer {
  const records = Array.from(entries, ([name, { oid, mode }]) => {
    const raw = ASCII.test(name) ? name : encodePath(name).toString("latin1");
    // Git sorts by bytes, and a folder as if its name ended in a slash.
    return { key: mode === FOLDER ? `${raw}/` : raw, head: `${mode.toString(8)} ${raw}\0`, oid };
  }).sort((a, b) => (a.key < b.key ? -1 : 1));
  const bytes = Buffer.alloc(records.reduce((size, { head }) => size + head.length + 20, 0));
  let at = 0;
  for (const { head, oid } of records) {
    at += bytes.write(head, at, "latin1");
    at += bytes.write(oid, at, "hex");
  }
  return bytes;
}

function badEntry(oid: string, name: string): ValueError {
  return new ValueError(`The tree ${oid} has an entry "${name}", which no folder can hold.`, {
    hint: "Find the commit that holds it with `git fsck`, and leave that one out.",
  });
}
