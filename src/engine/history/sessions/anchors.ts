// The versions that files are known to have had on their way to the end of an import.

import { lstatSync } from "node:fs";
import { type FileState, sameFile } from "../../../domain/change.js";
import { isLeftOut } from "../../../domain/left-out.js";
import { Boundary } from "../../../files/boundary.js";
import { onDisk } from "../../../files/disk.js";
import { Git } from "../../../files/git/git.js";
import { EMPTY_TREE } from "../../../files/git/trees.js";
import { gitMode } from "../../../files/modes.js";
import { headHistory } from "../../../files/repository/head-history.js";
import { sparseFiles } from "../../../files/repository/moves.js";
import { copyObjects } from "../../../files/repository/range.js";
import { findCommit } from "../../../files/repository/repository.js";
import { objectsNamed } from "../../../files/repository/state.js";
import { unlessMissing } from "../../../system/errno.js";
import type { Engine } from "../../engine.js";
import type { FolderSnapshot } from "../../recording/queue.js";

/** The time of a version that a file had before the first turn. */
export const START = Number.NEGATIVE_INFINITY;

export interface Version {
  at: number;
  file: FileState | null;
  isFromGit: boolean;
}

export interface Anchors {
  /** What HEAD was before the first turn, if it was anything. */
  commit: string | null;
  /** The paths that may have changed. */
  paths: string[];
  /** Oldest first. There are none where nothing is known. */
  versionsOf(path: string): Version[];
}

/** Where the import ends. */
export interface End {
  files: ReadonlyMap<string, FileState>;
  head: string | null;
  at: number;
}

/** Whether a version of a file has a turn's work in it. */
export type HoldsWork = (path: string, file: FileState | null) => Promise<boolean>;

/** For an import that goes on from files that are known. */
export function anchorsAt(start: ReadonlyMap<string, FileState>, end: End): Anchors {
  const all = new Set([...start.keys(), ...end.files.keys()]);
  return {
    commit: null,
    paths: [...all].filter((it) => !sameFile(start.get(it) ?? null, end.files.get(it) ?? null)),
    versionsOf: (path) => [{ at: START, file: start.get(path) ?? null, isFromGit: false }],
  };
}

/** From the commits that HEAD has stood on since a time. Their files are copied into the store. */
export async function anchorsInGit(
  { location, env, files }: Engine,
  { left_out, repositories = {} }: FolderSnapshot,
  { since, end, holdsWork }: { since: number; end: End; holdsWork: HoldsWork },
): Promise<Anchors> {
  const git = Git.ofUser(location.root, env);
  const { "": top, ...nested } = repositories;
  // The store's objects have SHA-1 IDs.
  if (!top || end.head?.length !== EMPTY_TREE.length || !(await findCommit(git, end.head)))
    return { commit: end.head, paths: [], versionsOf: () => [] };

  const moves = await headHistory(git, end.head, { since, until: end.at });
  const hidden = new Set((await sparseFiles(git, top)).hidden);
  const boundary = new Boundary(location.root);
  const unknown = [...left_out, ...Object.keys(nested).map((folder) => `${folder}/`)];
  const isKnown = (path: string) =>
    !hidden.has(path) && !isLeftOut(path, unknown) && !boundary.excludes(path);

  const versions = new Map<string, (Version & { move: number })[]>();
  const blobs = new Set<string>();
  for (const [move, { at, isFromGit, changes }] of moves.entries()) {
    for (const { path, after } of changes.filter(({ path }) => isKnown(path))) {
      const last = end.files.get(path);
      const file =
        after && last && gitMode(last.mode) === after.mode ? { ...after, mode: last.mode } : after;
      if (file && file.oid !== last?.oid) blobs.add(file.oid);
      versions.set(path, [...(versions.get(path) ?? []), { at, file, isFromGit, move }]);
    }
  }
  // A partial clone may lack some, and the past of those files is then not known.
  const found = (await objectsNamed(git, [...blobs])).filter((oid) => oid !== null);
  if (found.length > 0) await copyObjects(git, Buffer.from(`${found.join("\n")}\n`), files.objects);
  for (const oid of found) blobs.delete(oid);
  for (const [path, its] of versions)
    if (its.some(({ file }) => file && blobs.has(file.oid))) hidden.add(path);

  // Where the dates do not tell, the plan starts at the last commit that has no turn's work.
  const isDated = Number(moves[0]?.at) < since;
  let start = isDated ? 0 : -1;
  for (const { at, changes } of moves.slice(start + 1)) {
    let isLater = isDated && at - 999 > since;
    for (const { path } of changes) {
      const version = isKnown(path)
        ? versions.get(path)?.find(({ move }) => move === start + 1)
        : undefined;
      isLater ||= version !== undefined && (await holdsWork(path, version.file));
    }
    if (isLater) break;
    start++;
  }

  const versionsOf = (path: string): Version[] => {
    if (!isKnown(path)) return [];
    const all = versions.get(path) ?? [];
    const file = all.findLast(({ move }) => move <= start)?.file ?? null;
    const later = all.filter(({ move }) => move > start);
    return start === -1 ? later : [{ at: START, file, isFromGit: false }, ...later];
  };
  const hasChanged = (path: string) =>
    versionsOf(path).some(({ file }) => !sameFile(file, end.files.get(path) ?? null));
  return {
    commit: moves[start]?.commit ?? null,
    paths: [...new Set([...versions.keys(), ...end.files.keys()])].filter(hasChanged),
    versionsOf,
  };
}

/** When a file of the folder was last written. A rename counts, and for one that is gone it is now. */
export function changedAt({ location }: Engine, path: string): number {
  const stats = unlessMissing(() => lstatSync(onDisk(location.root, path)));
  return stats?.ctimeMs ?? Number.POSITIVE_INFINITY;
}
