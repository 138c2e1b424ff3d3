// Finds the objects that are still needed, checks them, and deletes the rest.

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Change, filesOfChange } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { FOLDER, GITLINK } from "../modes.js";
import { parseCommit } from "./commit.js";
import { type ObjectStore, type ObjectType, objectId } from "./objects.js";
import { EMPTY_TREE, type Trees } from "./trees.js";

/** Each object, with the path at which it was first met. */
export type Reached = Map<string, { type: ObjectType; path: string }>;

interface Roots {
  trees: Iterable<string>;
  commits: Iterable<string>;
  changes: readonly Change[];
}

/** How many objects are asked of git at once. */
const BATCH = 32;

/** The objects that these lead to, missing ones too. A commit does not lead to its parents. */
export async function findReachable(
  { objects, trees }: { objects: ObjectStore; trees: Trees },
  roots: Roots,
): Promise<Reached> {
  const reached: Reached = new Map();
  const reach = (oid: string, type: ObjectType, path = "") => {
    if (oid !== EMPTY_TREE && !reached.has(oid)) reached.set(oid, { type, path });
  };
  for (const oid of roots.commits) reach(oid, "commit");
  for (const oid of roots.trees) reach(oid, "tree");
  for (const change of roots.changes) {
    for (const file of filesOfChange(change)) {
      if (file.mode !== GITLINK) reach(file.oid, "blob", change.path);
    }
  }
  for (const [oid, { type, path }] of reached) {
    if (type === "commit") {
      const bytes = await readIfPresent(objects.read(oid));
      if (bytes) reach(parseCommit(bytes).tree, "tree");
    } else if (type === "tree") {
      for (const [name, entry] of (await readIfPresent(trees.entries(oid))) ?? []) {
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
  const isIntact = async ([oid, { type }]: [string, { type: ObjectType }]) => {
    const bytes = await readIfPresent(objects.read(oid));
    return bytes !== null && objectId(type, bytes) === oid;
  };
  const all = [...reached];
  for (let at = 0; at < all.length; at += BATCH) {
    const batch = all.slice(at, at + BATCH);
    const intact = await Promise.all(batch.map(isIntact));
    // A damaged object makes git exit, which also fails the requests behind it, so retry each.
    for (const entry of batch.filter((_, index) => !intact[index])) {
      if (!(await isIntact(entry))) damaged.set(...entry);
    }
  }
  return damaged;
}

function readIfPresent<T>(reading: Promise<T>): Promise<T | null> {
  return reading.catch((error) => {
    if (error instanceof RegraftError && error.code === "missing_object") return null;
    throw error;
  });
}

/**
 * Puts these objects into one pack, and deletes all others. Nothing is deleted before that pack is
 * on disk, so it may be killed at any point. No other process may be writing objects.
 */
export async function keepOnly(objects: ObjectStore, kept: Reached): Promise<void> {
  const packs = join(objects.folder, "pack");
  // By the path, git finds the other versions of a file, against which to store a difference.
  const lines = Array.from(
    kept,
    ([oid, { path }]) => `${oid} ${path.replace(/\s/g, "_").slice(-200)}\n`,
  );
  const args = [
    "pack-objects",
    "--quiet",
    "--delta-base-offset",
    "--no-reuse-delta",
    join(packs, "pack"),
  ];
  const name = (await objects.git.run(args, Buffer.from(lines.join("")))).toString().trim();

  const old = readdirSync(packs).filter((file) => !file.startsWith(`pack-${name}.`));
  // An index without its pack would make git look there.
  const indexesFirst = [...old.filter((file) => file.endsWith(".idx")), ...old];
  for (const file of indexesFirst) rmSync(join(packs, file), { force: true });
  for (const entry of readdirSync(objects.folder)) {
    if (entry !== "pack") rmSync(join(objects.folder, entry), { recursive: true, force: true });
  }
  // Its git would go on finding objects in the packs that it has open.
  objects.close();
}
