import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import type { Change, FileState } from "../../domain/change.js";
import { unlessMissing } from "../../system/errno.js";
import { inTemporaryFolder } from "../disk.js";
import { formatCommit } from "./commit.js";
import type { Git } from "./git.js";
import { type ObjectStore, type ObjectType, objectId } from "./objects.js";
import { EMPTY_TREE, Trees } from "./trees.js";

const NOBODY = "Regraft <> 0 +0000";

/**
 * Temporary commits, for questions that git answers only about commits. They lie in a temporary
 * folder on top of the store, which gains nothing from them.
 */
export class ScratchObjects {
  readonly git: Git;
  readonly trees = new Trees(this);
  readonly #store: ObjectStore;
  readonly #folder: string;

  private constructor(store: ObjectStore, folder: string) {
    this.#store = store;
    this.#folder = folder;
    this.git = store.git.withVariables({ ...store.asAlternate, GIT_OBJECT_DIRECTORY: folder });
  }

  static over<T>(store: ObjectStore, work: (scratch: ScratchObjects) => Promise<T>): Promise<T> {
    return inTemporaryFolder((folder) => work(new ScratchObjects(store, folder)));
  }

  /** A commit of these files, put into the tree `onto`. For null, a file is taken out of it. */
  async commit(
    files: ReadonlyMap<string, FileState | null>,
    parent?: { id: string },
    onto = EMPTY_TREE,
  ): Promise<{ id: string; tree: string }> {
    for (const file of files.values()) {
      const pending = file && this.#store.pending(file.oid);
      if (pending) this.put(pending.type, pending.bytes);
    }
    const tree = await this.trees.update(onto, files);
    const parents = parent ? [parent.id] : [];
    const bytes = formatCommit({ tree, parents, author: NOBODY, committer: NOBODY, message: "" });
    return { id: this.put("commit", bytes), tree };
  }

  /** Two trees that hold only these changes' files, as they were before and after. */
  async sidesOf(changes: readonly Change[]): Promise<[string, string]> {
    const treeOf = async (side: "before" | "after") =>
      (await this.commit(new Map(changes.map((change) => [change.path, change[side]])))).tree;
    return [await treeOf("before"), await treeOf("after")];
  }

  put(type: ObjectType, bytes: Buffer): string {
    const oid = objectId(type, bytes);
    const loose = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
    mkdirSync(dirname(this.#fileOf(oid)), { recursive: true });
    writeFileSync(this.#fileOf(oid), deflateSync(loose, { level: 0 }));
    return oid;
  }

  async read(oid: string): Promise<Buffer> {
    return this.#own(oid) ?? this.#store.read(oid);
  }

  /** Takes a blob that git may have written here into the store. */
  keep(oid: string): void {
    const bytes = this.#own(oid);
    if (bytes) this.#store.put("blob", bytes);
  }

  #own(oid: string): Buffer | null {
    const loose = unlessMissing(() => inflateSync(readFileSync(this.#fileOf(oid))));
    return loose ? loose.subarray(loose.indexOf(0) + 1) : null;
  }

  #fileOf(oid: string): string {
    return join(this.#folder, oid.slice(0, 2), oid.slice(2));
  }
}
