// Keeps what a setup has installed as the setup left it, whatever has run in the checkout since.

import { lstatSync, readdirSync } from "node:fs";
import { removeAll } from "../../system/folder-tree.js";
import { decodePath, onDisk } from "../disk.js";

/** Each path at or under some paths, with the stats by which a change of it is seen. */
export type Stamps = [path: string, stamp: string][];

export function stampsOf(folder: string, paths: readonly string[]): Stamps {
  const stamps: Stamps = [];
  walk(folder, paths, (path, stamp) => stamps.push([path, stamp]) > 0);
  return stamps;
}

/** Deletes what has been added under these paths. Tells whether all else is as it was stamped. */
export function restore(folder: string, paths: readonly string[], stamps: Stamps): boolean {
  const expected = new Map(stamps);
  let unchanged = 0;
  walk(folder, paths, (path, stamp) => {
    if (!expected.has(path)) removeAll(onDisk(folder, path));
    const isSame = expected.get(path) === stamp;
    if (isSame) unchanged++;
    return isSame;
  });
  return unchanged === expected.size;
}

/** `visit` tells whether to go into a folder. */
function walk(
  folder: string,
  paths: readonly string[],
  visit: (path: string, stamp: string) => boolean,
): void {
  for (const path of paths) {
    const stats = lstatSync(onDisk(folder, path), { throwIfNoEntry: false });
    if (!stats) continue;
    const { mode, ino, size, mtimeMs } = stats;
    // The ctime is left out, since it moves whenever pnpm or uv links the same file elsewhere.
    const stamp = stats.isDirectory() ? `${mode}` : `${mode}:${ino}:${size}:${mtimeMs}`;
    if (!visit(path, stamp) || !stats.isDirectory()) continue;
    const names = readdirSync(onDisk(folder, path), "buffer");
    walk(
      folder,
      names.map((name) => `${path}/${decodePath(name)}`),
      visit,
    );
  }
}
