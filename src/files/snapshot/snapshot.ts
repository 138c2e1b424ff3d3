import { join } from "node:path";
import { type Change, type FileState, sameFile } from "../domain/change.js";
import { BYTES_PER_MB } from "../domain/limits.js";
import type { Files } from "./files.js";
import { FolderReader } from "./folder-reader.js";
import { LastSnapshot } from "./last-snapshot.js";
import type { Location } from "./location.js";
import { modeOf } from "./modes.js";
import { changedSinceIndex, dropIndex, renewIndex } from "./stamp-index.js";
import { isYoung } from "./stat-cache.js";

export interface Snapshot {
  tree: string;
  /** Files over the size limit. The tree has such a file as it was last known, or not at all. */
  left_out: string[];
}

/** Stores the user's folder, as edits of its last snapshot. `known` is as for `Files.snapshot`. */
export async function takeSnapshot(
  files: Files,
  { root, storeDir, worktree }: Location,
  known: string,
): Promise<Snapshot> {
  const { objects, trees, listing } = files;
  const place = { git: objects.git, root, cache: join(storeDir, "cache", worktree) };
  const file = join(place.cache, "last-snapshot");
  const last = LastSnapshot.read(file);
  const [suspects, listed, toKnown] = await Promise.all([
    changedSinceIndex(place, last),
    listing.ofWorkingFolder(),
    trees.diff(last.tree, known),
  ]);
  const apart = new Map(toKnown.map((change) => [change.path, change]));
  const { fresh, dropped } = comparePaths(last.paths, listed, toKnown);

  const next = new LastSnapshot(last.paths.length + fresh.size);
  next.index = last.index;
  const edits = new Map<string, FileState | null>();
  const left_out: string[] = [];
  const reader = new FolderReader(root, objects);
  const maxBytes = files.admission.maxFileMb() * BYTES_PER_MB;

  /** `at` is the file's place in the last snapshot, if it has one. */
  const look = async (path: string, at?: number, stats = reader.stat(path)) => {
    const change = apart.get(path);
    const was = change ? change.before : await trees.fileAt(last.tree, path);
    const asKnown = change ? change.after : was;
    let now: FileState | null = null;
    if (stats?.isFile() && stats.size > maxBytes) {
      left_out.push(path);
      now = asKnown;
      if (now) next.add(path);
    } else if (stats && was && at !== undefined && last.matches(at, stats)) {
      now = { oid: was.oid, mode: modeOf(stats, asKnown?.mode) };
      next.copy(last, at);
    } else if (stats) {
      const stamp = isYoung(stats) ? undefined : stats;
      now = await reader.read(path, asKnown, stats);
      if (now) next.add(path, stamp);
    }
    if (!sameFile(was, now)) edits.set(path, now);
  };

  let isStale = false;
  for (let at = 0; at < last.paths.length; at++) {
    const path = last.paths[at] as string;
    if (dropped.has(path)) edits.set(path, null);
    else if (apart.has(path)) await look(path, at);
    else if (last.isIndexed(at) && suspects?.has(path) === false) next.copy(last, at);
    else {
      const stats = reader.stat(path);
      if (stats && last.matches(at, stats)) next.copy(last, at);
      else {
        isStale = true;
        await look(path, at, stats);
      }
    }
  }
  for (const path of fresh) await look(path);

  if (suspects === null) dropIndex(place, next);
  next.tree = await trees.update(last.tree, edits);
  await objects.flush();
  renewIndex(place, next);
  if (isStale || next.tree !== last.tree || next.index !== last.index) next.write(file);
  return { tree: next.tree, left_out: left_out.sort() };
}

/** The paths that count now are those that are listed or known. These differ from the last ones. */
function comparePaths(
  last: readonly string[],
  listed: readonly string[],
  toKnown: readonly Change[],
) {
  const fresh = new Set<string>();
  const dropped = new Set<string>();
  for (const { path, before, after } of toKnown) {
    if (!before) fresh.add(path);
    if (!after) dropped.add(path);
  }
  // The two lists are mostly in the same order, which spares a lookup for each path.
  let [at, places] = [0, null as Map<string, number> | null];
  for (const path of listed) {
    if (dropped.size > 0) dropped.delete(path);
    if (last[at] === path) at++;
    else {
      places ??= new Map(last.map((other, place) => [other, place]));
      const place = places.get(path);
      if (place === undefined) fresh.add(path);
      else at = place + 1;
    }
  }
  return { fresh, dropped };
}
