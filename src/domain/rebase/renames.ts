// Tells when a merge path by path could miss a rename, so that git has to be asked.

import { type Change, type FileSet, type FileState, foldersAbove, pathsOf } from "../change.js";

/** Two sets of files, and the one that both came from. */
export interface Sides {
  base: FileSet;
  ours: FileSet;
  theirs: FileSet;
  /** The `.gitattributes` files that bear on them. */
  attributes?: FileSet;
}

/** Merges whole sets of files, for the cases that single paths cannot decide. */
export interface TreeMerger {
  /** All the files with which the old history starts. */
  list(): Promise<Map<string, FileState>>;
  /** Whether these `.gitattributes` files have git keep both sides of some conflicts. */
  hasUnionDriver(attributes: FileSet): Promise<boolean>;
  /** A merge that follows renames. */
  merge(sides: Sides): Promise<{ files: FileSet } | { conflicts: string[] }>;
}

/** Two changes, one of each side, that a rename may tie together. */
export interface PossibleRename {
  /** A path that the side deletes or adds, and the other side's path that this may bear on. */
  moved: string;
  other: string;
  /** Where this is set, it matters only if the side has moved this whole folder away. */
  folder?: string;
}

/**
 * Where a merge path by path may differ from git's, because `side` may hold a rename: the other
 * side touches one of its ends, or adds a file to the folder that it leaves.
 */
export function possibleRenames(
  side: readonly Change[],
  other: readonly Change[],
): PossibleRename[] {
  const deleted = pathsOf(side.filter(({ before, after }) => before && !after));
  const added = pathsOf(side.filter(({ before, after }) => !before && after));
  if (deleted.length === 0 || added.length === 0) return [];
  const ends = new Set([...deleted, ...added]);
  const left = new Map(deleted.flatMap((path) => foldersAbove(path).map((at) => [at, path])));
  return other.flatMap(({ path, before, after }): PossibleRename[] => {
    if (ends.has(path)) return [{ moved: path, other: path }];
    return (!before && after ? foldersAbove(path) : []).flatMap((folder) => {
      const moved = left.get(folder);
      return moved === undefined ? [] : { moved, other: path, folder };
    });
  });
}

/**
 * For each folder that a change deletes from, one file in it that no change touches. With these, a
 * merge of only the changed paths can tell a folder that was renamed from one that lost some files.
 */
export function findAnchors(files: FileSet, changes: readonly Change[]): Map<string, string> {
  const touched = new Set(pathsOf(changes));
  const folders = new Set(changes.flatMap(({ path, after }) => (after ? [] : foldersAbove(path))));
  const anchors = new Map<string, string>();
  for (const path of files.keys()) {
    if (folders.size === 0) break;
    if (touched.has(path)) continue;
    for (const folder of foldersAbove(path)) if (folders.delete(folder)) anchors.set(folder, path);
  }
  return anchors;
}

/** A copy of some files, with these changes made. */
export function patched(files: FileSet, changes: readonly Change[]): Map<string, FileState> {
  const result = new Map(files);
  for (const { path, after } of changes) {
    if (after) result.set(path, after);
    else result.delete(path);
  }
  return result;
}
