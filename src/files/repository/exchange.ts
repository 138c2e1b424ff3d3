// Moves files between the store, where they are merged and checked, and the user's repository.

import { changesBetween, type FileState, foldersAbove } from "../../domain/change.js";
import { present } from "../../domain/errors.js";
import type { Git } from "../git/git.js";
import type { ObjectStore } from "../git/objects.js";
import { Trees } from "../git/trees.js";
import { GITLINK, gitMode, isRegular } from "../modes.js";
import { convert, TemporaryIndex } from "./filters.js";

interface TreeStore {
  objects: ObjectStore;
  trees: Trees;
}

type Files = ReadonlyMap<string, FileState | null>;

/** Gives a file of the folder as `git add` would store it. */
export type Cleaner = (path: string, file: FileState | null) => FileState | null;

export class Exchange {
  readonly git: Git;
  readonly objects: ObjectStore;
  readonly trees: Trees;
  readonly #store: TreeStore;
  readonly #fetched = new Set<string>();

  /** `objects` are the repository's. */
  constructor(git: Git, objects: ObjectStore, store: TreeStore) {
    this.git = git;
    this.objects = objects;
    this.trees = new Trees(objects);
    this.#store = store;
  }

  /** Some paths of a tree of the repository. The store can read those files afterwards. */
  async read(tree: string, paths: Iterable<string>): Promise<Map<string, FileState | null>> {
    const files = new Map<string, FileState | null>();
    for (const path of paths)
      files.set(path, await this.#fetch(await this.trees.fileAt(tree, path)));
    return files;
  }

  /** A tree of the repository, with these files of the store put into it. */
  async write(tree: string, files: Files): Promise<string> {
    for (const file of files.values()) {
      if (!file || file.mode === GITLINK || this.#fetched.has(file.oid)) continue;
      await this.objects.flushIfFull();
      this.#fetched.add(this.objects.put("blob", await this.#store.objects.read(file.oid)));
    }
    return this.trees.update(tree, files);
  }

  /**
   * Passes files of the folder through the user's line endings and clean filters. `tree` is a
   * commit's, and `attributes` are the `.gitattributes` files that go before its own.
   */
  cleaner(
    tree: string,
    attributes: ReadonlyMap<string, FileState>,
    versions: ReadonlyMap<string, Iterable<FileState>>,
  ): Promise<Cleaner> {
    const { objects } = this.#store;
    return TemporaryIndex.of(this.git, tree, async (index) => {
      if (attributes.size > 0) await index.stage(attributes, objects);
      const filtered = await index.filtered([...versions.keys()]);
      const batches: Batch[] = [];
      for (const [path, files] of versions) {
        for (const file of files) {
          if (!isRegular(file.mode)) continue;
          if (filtered.has(path) || (await objects.read(file.oid)).includes("\r\n"))
            addToBatch(batches, path, file);
        }
      }
      const cleaned = new Map<string, string>();
      for (const { files } of batches) {
        const staged = await this.read(await index.stage(files, objects), files.keys());
        for (const [path, { oid }] of files)
          cleaned.set(oid + path, present(staged.get(path), `the staged ${path}`).oid);
      }
      return (path, file) =>
        file && { oid: cleaned.get(file.oid + path) ?? file.oid, mode: gitMode(file.mode) };
    });
  }

  /**
   * A tree of the repository as a tree of the store, made by editing `like`. Where that is of a
   * folder, files are as a checkout writes them, and submodules keep the files that it has.
   */
  async toStore(tree: string, like: string, isOfFolder: boolean): Promise<string> {
    const { objects, trees } = this.#store;
    const files = await this.trees.list(tree);
    const changes = changesBetween(await trees.list(like), files).filter(
      ({ path }) => !isOfFolder || !isInSubmodule(path, files),
    );
    await this.objects.flush();
    const converted = isOfFolder
      ? await convert({ git: this.git, objects }, tree, changes, "after")
      : new Map<string, FileState>();
    const edits = new Map<string, FileState | null>();
    for (const { path, after } of changes) {
      const file = converted.get(path) ?? after;
      if (file && file === after && file.mode !== GITLINK)
        objects.put("blob", await this.objects.read(file.oid));
      edits.set(path, file);
    }
    return trees.update(like, edits);
  }

  async #fetch(file: FileState | null): Promise<FileState | null> {
    if (file && file.mode !== GITLINK && !this.#fetched.has(file.oid)) {
      await this.#store.objects.flushIfFull();
      this.#fetched.add(this.#store.objects.put("blob", await this.objects.read(file.oid)));
    }
    return file;
  }
}

export function isInSubmodule(path: string, committed: ReadonlyMap<string, FileState>): boolean {
  return [...foldersAbove(path), path].some((part) => committed.get(part)?.mode === GITLINK);
}

/** Files that one folder can hold together. */
interface Batch {
  files: Map<string, FileState>;
  folders: Set<string>;
}

function addToBatch(batches: Batch[], path: string, file: FileState): void {
  const above = foldersAbove(path);
  const hasRoom = ({ files, folders }: Batch) =>
    !folders.has(path) && ![path, ...above].some((it) => files.has(it));
  const batch: Batch = batches.find(hasRoom) ?? { files: new Map(), folders: new Set() };
  if (batch.files.size === 0) batches.push(batch);
  batch.files.set(path, file);
  for (const folder of above) batch.folders.add(folder);
}
