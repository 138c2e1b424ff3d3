import type { Change } from "../domain/change.js";
import { RegraftError } from "../domain/errors.js";
import { parseCommit } from "./commit.js";
import { FOLDER, GITLINK } from "./modes.js";
import { type ObjectStore, type ObjectType, objectId } from "./object-store.js";
import { EMPTY_TREE, type Trees } from "./trees.js";

/** Each object, with the path at which it was first met. */
export type Reached = Map<string, { type: ObjectType; path: string }>;

interface Starts {
  trees: Iterable<string>;
  commits: Iterable<string>;
  changes: readonly Change[];
}

/** How many objects are asked of git at once. */
const BATCH = 32;

/** The objects that these lead to, missing ones too. A commit does not lead to its parents. */
export async function findReachable(
  { objects, trees }: { objects: ObjectStore; trees: Trees },
  starts: Starts,
): Promise<Reached> {
  const reached: Reached = new Map();
  const reach = (oid: string, type: ObjectType, path = "") => {
    if (oid !== EMPTY_TREE && !reached.has(oid)) reached.set(oid, { type, path });
  };
  for (const oid of starts.commits) reach(oid, "commit");
  for (const oid of starts.trees) reach(oid, "tree");
  for (const { path, before, after, original } of starts.changes) {
    for (const file of [before, after, original?.before, original?.after]) {
      if (file && file.mode !== GITLINK) reach(file.oid, "blob", path);
    }
  }
  for (const [oid, { type, path }] of reached) {
    if (type === "commit") {
      const bytes = await unlessLost(objects.read(oid));
      if (bytes) reach(parseCommit(bytes).tree, "tree");
    } else if (type === "tree") {
      for (const [name, entry] of (await unlessLost(trees.entries(oid))) ?? []) {
        if (entry.mode === GITLINK) continue;
        reach(entry.oid, entry.mode === FOLDER ? "tree" : "blob", path ? `${path}/${name}` : name);
      }
    }
  }
  return reached;
}

/** Those that are missing, or whose bytes are not what their ID says. */
export async function findDamaged(objects: ObjectStore, reached: Reached): Promise<Reached> {
  const damaged: Reached = new Map();
  const isWhole = async ([oid, { type }]: [string, { type: ObjectType }]) => {
    const bytes = await unlessLost(objects.read(oid));
    return bytes !== null && objectId(type, bytes) === oid;
  };
  const all = [...reached];
  for (let at = 0; at < all.length; at += BATCH) {
    const batch = all.slice(at, at + BATCH);
    const whole = await Promise.all(batch.map(isWhole));
    // A damaged object ends git, and takes the requests behind it along.
    for (const entry of batch.filter((_, index) => !whole[index])) {
      if (!(await isWhole(entry))) damaged.set(...entry);
    }
  }
  return damaged;
}

function unlessLost<T>(reading: Promise<T>): Promise<T | null> {
  return reading.catch((error) => {
    if (error instanceof RegraftError && error.code === "missing_object") return null;
    throw error;
  });
}
