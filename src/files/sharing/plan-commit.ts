// A plan as one git commit, which is what a bundle or a remote holds:
//
//   plan.json   its records
//   files/      each version of each file
//   trees/      each tree, as a plain file, since git's own checks refuse modes such as 100600
//   commits/    the commits that it was imported from, likewise, since their parents do not travel

import { createHash } from "node:crypto";
import { type FileState, filesOfChange } from "../../domain/change.js";
import { checkFiles, checkRecords } from "../../domain/sharing/consistency.js";
import { assertCount, assertSize, Unfit } from "../../domain/sharing/limits.js";
import {
  isFileMode,
  isProjectPath,
  type PlanRecords,
  readRecords,
  referencesOf,
} from "../../domain/sharing/records.js";
import { decodePath } from "../disk.js";
import { formatCommit } from "../git/commit.js";
import { findReachable } from "../git/gc.js";
import { describeObjects, type ObjectStore, type ObjectType } from "../git/objects.js";
import { EMPTY_TREE } from "../git/trees.js";
import { FOLDER, GITLINK, PLAIN } from "../modes.js";
import type { Staging } from "./staging.js";

const RECORDS = "plan.json";
const FOLDERS = { blob: "files", tree: "trees", commit: "commits" } as const;

/** How many objects are asked of git at once. */
const BATCH = 64;

/** Writes the commit, and checks it as its receiver will. */
export async function writePlanCommit(
  staging: Staging,
  records: PlanRecords,
  parent?: string,
): Promise<string> {
  const { objects, trees } = staging;
  const plain = (oid: string): FileState => ({ oid, mode: PLAIN });
  const files = new Map([
    [RECORDS, plain(objects.put("blob", Buffer.from(JSON.stringify(records))))],
  ]);
  for (const [oid, { type, path }] of await findReachable(staging, referencesOf(records))) {
    // By the end of a name, git finds the other versions against which to store a difference.
    const ending = createHash("sha1").update(path).digest("hex").slice(0, 16);
    const blob = type === "blob" ? oid : objects.put("blob", await objects.read(oid));
    files.set(`${FOLDERS[type]}/${oid}-${ending}`, plain(blob));
    await objects.flushIfFull();
  }
  const author = `Regraft <regraft@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
  const commit = objects.put(
    "commit",
    formatCommit({
      tree: await trees.update(EMPTY_TREE, files),
      parents: parent ? [parent] : [],
      author,
      committer: author,
      message: `Plan ${records.root.id}, revision ${records.revisions.length}\n`,
    }),
  );
  await objects.flush();
  await readPlanCommit(staging, commit);
  return commit;
}

/** The records of a commit from anywhere. All objects that they need are then in the staging. */
export async function readPlanCommit(staging: Staging, commit: string): Promise<PlanRecords> {
  const { objects } = staging;
  const [kind, json] = await describeObjects(objects.git, [commit, `${commit}:${RECORDS}`]);
  if (kind?.type !== "commit" || json?.type !== "blob") throw new Unfit("it holds no plan");
  assertSize("the text of its records", json.size, "records");
  const records = readRecords((await objects.read(json.oid)).toString());
  checkRecords(records);

  const listed = await listContents(staging, commit);
  const contents = new Contents(listed.blob);
  await unpack(objects, listed.tree, "tree", (oid, bytes) => contents.addTree(oid, bytes));
  await unpack(objects, listed.commit, "commit", (oid, bytes) => contents.addCommit(oid, bytes));
  contents.assertHolds(referencesOf(records));
  await checkFiles(records, staging.trees);
  await objects.flush();
  return records;
}

/** For each of the commit's three folders, the size of each blob in it. */
async function listContents({ objects, trees }: Staging, commit: string) {
  let [count, bytes] = [0, 0];
  const list = async (folder: string) => {
    const [tree] = await describeObjects(objects.git, [`${commit}:${folder}`]);
    const sizes = new Map<string, number>();
    if (!tree) return sizes;
    if (tree.type !== "tree") throw new Unfit(`its ${folder} are not a folder`);
    assertSize(`the list of its ${folder}`, tree.size, "records");
    const oids = Array.from((await trees.entries(tree.oid)).values(), ({ oid }) => oid);
    count += oids.length;
    assertCount("stored files and folders", count, "objects");
    for (const object of await describeObjects(objects.git, oids)) {
      if (object?.type !== "blob") throw new Unfit(`one of its ${folder} is missing`);
      bytes += object.size;
      assertSize("one of its files", object.size, folder === FOLDERS.blob ? "file" : "records");
      assertSize("what it unpacks to", bytes, "unpacked");
      sizes.set(object.oid, object.size);
    }
    return sizes;
  };
  return {
    blob: await list(FOLDERS.blob),
    tree: await list(FOLDERS.tree),
    commit: await list(FOLDERS.commit),
  };
}

/** Makes objects of their real type from the blobs that they travelled as. */
async function unpack(
  objects: ObjectStore,
  blobs: ReadonlyMap<string, number>,
  type: ObjectType,
  take: (oid: string, bytes: Buffer) => void,
): Promise<void> {
  const all = [...blobs.keys()];
  for (let at = 0; at < all.length; at += BATCH) {
    for (const bytes of await Promise.all(all.slice(at, at + BATCH).map((it) => objects.read(it))))
      take(objects.put(type, bytes), bytes);
    await objects.flushIfFull();
  }
}

/** What a checkout of a tree would come to. A few trees that repeat each other can make it huge. */
interface Extent {
  paths: number;
  bytes: number;
  levels: number;
}

/** The objects that came with a plan. Nothing in it may point at any other. */
class Contents {
  readonly #blobs: ReadonlyMap<string, number>;
  readonly #trees = new Map([[EMPTY_TREE, { paths: 0, bytes: 0, folders: [] as string[] }]]);
  readonly #commits = new Map<string, string>();
  readonly #extents = new Map<string, Extent>();

  constructor(blobs: ReadonlyMap<string, number>) {
    this.#blobs = blobs;
  }

  addTree(id: string, tree: Buffer): void {
    const entry = /([0-7]{5,6}) ([^\0/]+)\0.{20}/sy;
    const text = tree.toString("latin1");
    const names = new Set<string>();
    const folders: string[] = [];
    let bytes = 0;
    while (entry.lastIndex < text.length) {
      const [, digits = "", raw] = entry.exec(text) ?? [];
      if (raw === undefined || names.has(raw)) throw new Unfit(`its folder ${id} is damaged`);
      names.add(raw);
      const [mode, name] = [Number.parseInt(digits, 8), decodePath(Buffer.from(raw, "latin1"))];
      const oid = tree.toString("hex", entry.lastIndex - 20, entry.lastIndex);
      if (!isProjectPath(name)) throw new Unfit(`it holds "${name}", which no plan may write`);
      if (mode === FOLDER) folders.push(oid);
      else if (isFileMode(mode)) bytes += this.#sizeOf({ oid, mode }, name);
      else throw new Unfit(`its file ${name} has the mode ${digits}`);
    }
    this.#trees.set(id, { paths: names.size, bytes, folders });
  }

  addCommit(id: string, commit: Buffer): void {
    const head = /^tree ([0-9a-f]{40})\n(?:parent [0-9a-f]{40}\n)*author [^\n]*\ncommitter /;
    const [, tree] = head.exec(commit.toString("latin1")) ?? [];
    if (tree === undefined) throw new Unfit(`its commit ${id} is damaged`);
    this.#commits.set(id, tree);
  }

  assertHolds({ trees, commits, changes }: ReturnType<typeof referencesOf>): void {
    for (const tree of trees) this.#extentOf(tree, 1);
    for (const commit of commits) {
      const tree = this.#commits.get(commit);
      if (tree === undefined) throw new Unfit(`it lacks the commit ${commit}`);
      this.#extentOf(tree, 1);
    }
    for (const change of changes)
      for (const file of filesOfChange(change)) this.#sizeOf(file, change.path);
  }

  #sizeOf({ oid, mode }: FileState, path: string): number {
    const size = mode === GITLINK ? 0 : this.#blobs.get(oid);
    if (size === undefined) throw new Unfit(`it lacks a version of ${path}`);
    return size;
  }

  #extentOf(oid: string, level: number): Extent {
    const known = this.#extents.get(oid);
    assertCount("levels of folders", level + (known?.levels ?? 0), "levels");
    if (known) return known;
    const tree = this.#trees.get(oid);
    if (!tree) throw new Unfit(`it lacks the folder ${oid}`);
    const extent = { paths: tree.paths, bytes: tree.bytes, levels: 0 };
    for (const folder of tree.folders) {
      const { paths, bytes, levels } = this.#extentOf(folder, level + 1);
      extent.paths += paths;
      extent.bytes += bytes;
      extent.levels = Math.max(extent.levels, levels + 1);
    }
    assertCount("paths in one revision", extent.paths, "objects");
    assertSize("one of its revisions", extent.bytes, "unpacked");
    this.#extents.set(oid, extent);
    return extent;
  }
}
