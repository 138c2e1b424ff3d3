// Keeps an apply from taking one file for two, on a disk that ignores case or Unicode form.

import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Change, type FileState, sameFile } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { onDisk } from "../disk.js";
import type { Trees } from "../git/trees.js";
import { FOLDER } from "../modes.js";
import { folded, type Spelling, sameCase } from "../snapshot/spelling.js";

/**
 * The changed paths that open a file of another name, and so count as missing. In a rename of
 * `a.js` to `A.js` both paths open the one file, which is the new one only if the disk says `A.js`.
 */
export function findAliases(spelling: Spelling, changes: readonly Change[]): Set<string> {
  const deleted = new Map(
    changes.flatMap(({ path, after }) => (after ? [] : [[spelling.of(path), path] as const])),
  );
  const aliases = new Set<string>();
  for (const { path, before, after } of changes) {
    const spelled = spelling.of(path);
    const old = after ? deleted.get(spelled) : undefined;
    if (!sameCase(basename(path), basename(spelled))) aliases.add(path);
    else if (old === undefined) continue;
    else if (before || (sameCase(path, spelled) && !sameCase(old, spelled))) aliases.add(old);
    else aliases.add(path);
  }
  return aliases;
}

export function collisionError(a: string, b: string): RegraftError {
  return new RegraftError(
    "file_failed",
    `The plan holds both ${a} and ${b}, which this disk takes for one name, since it ignores case or Unicode form.`,
    { hint: "Undo the change that added one of them, or use a disk that tells the two apart." },
  );
}

/**
 * Refuses changes that lead to a `tree` with two paths which the disk takes for one. Where they
 * delete one of two such paths, the file that stays is added, so that the deletion is a rename.
 * An older plan may hold one file under both names, and an edit of it is made once.
 */
export async function resolveCollisions(
  root: string,
  changes: readonly Change[],
  tree: string,
  trees: Trees,
  spelling: Spelling,
): Promise<Change[]> {
  const all = new Map(changes.map((change) => [change.path, change]));
  const findTwins = twinFinder(trees, tree);
  for (const { path, before, after } of changes) {
    for (const [twin, entry] of await findTwins(path)) {
      const isFile = entry.mode !== FOLDER && folded(twin) === folded(path);
      if (!after && (!isFile || all.has(twin))) continue;
      if (!takesForOne(root, path.split("/", twin.split("/").length).join("/"), twin)) continue;
      if (!after) all.set(twin, { path: twin, before: null, after: entry });
      else if (!(before && isFile && sameFile(entry, after))) throw collisionError(path, twin);
      else if (all.has(twin) && spelling.of(path) !== path) all.delete(path);
    }
  }
  return [...all.values()];
}

/** Makes a function that finds a tree's entries at a path, and its files above it, under other spellings. */
function twinFinder(trees: Trees, tree: string) {
  type Entry = [path: string, entry: FileState];
  const indexes = new Map<string, Map<string, Entry[]>>();
  const indexOf = async (oid: string) => {
    const index = new Map<string, Entry[]>();
    for (const entry of await trees.entries(oid)) {
      const key = folded(entry[0]);
      index.set(key, [...(index.get(key) ?? []), entry]);
    }
    indexes.set(oid, index);
    return index;
  };
  return async (path: string): Promise<Entry[]> => {
    const above: Entry[] = [];
    let level: Entry[] = [["", { oid: tree, mode: FOLDER }]];
    for (const part of path.split("/")) {
      const next: Entry[] = [];
      for (const [folder, entry] of level) {
        if (entry.mode !== FOLDER) above.push([folder, entry]);
        else {
          const index = indexes.get(entry.oid) ?? (await indexOf(entry.oid));
          for (const [name, inner] of index.get(folded(part)) ?? [])
            next.push([folder ? `${folder}/${name}` : name, inner]);
        }
      }
      level = next;
    }
    return [...above, ...level].filter(([twin]) => !`${path}/`.startsWith(`${twin}/`));
  };
}

/** Disks differ in what they ignore, so this tries it. It makes only folders, which no snapshot holds. */
export function takesForOne(root: string, a: string, b: string): boolean {
  const trial = mkdtempSync(join(root, ".regraft-apply."));
  try {
    mkdirSync(onDisk(trial, a), { recursive: true });
    return existsSync(onDisk(trial, b));
  } finally {
    rmSync(trial, { recursive: true });
  }
}
