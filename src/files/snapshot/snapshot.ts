import { dirname, join } from "node:path";
import {
  type Change,
  type FileState,
  foldersAbove,
  pathsOf,
  sameFile,
} from "../../domain/change.js";
import { messageOf, RegraftError } from "../../domain/errors.js";
import type { LeftOut } from "../../domain/left-out.js";
import { BYTES_PER_MB } from "../../domain/step/limits.js";
import { Boundary } from "../boundary.js";
import type { CheckoutParts } from "../checkout/checkout.js";
import type { Location } from "../location.js";
import { modeOf } from "../modes.js";
import { FolderModes } from "./folder-modes.js";
import { changedSinceIndex, dropIndex, renewIndex } from "./git-index.js";
import { FolderReader, Unreadable } from "./reader.js";
import { ambiguousIn, Spelling } from "./spelling.js";
import { isTooRecent, StatCache } from "./stat-cache.js";

export interface Snapshot extends LeftOut {
  tree: string;
  /** The folders of the repositories inside it. */
  nested?: string[];
}

export interface SnapshotOptions {
  /** Also notes the permissions of the folders whose files git's index spares it from looking at. */
  everyFolder?: boolean;
}

interface Options extends SnapshotOptions {
  /** Is told of a cache that could not be used. */
  report: (problem: string) => void;
}

/**
 * Stores the user's folder as edits of its last snapshot. The paths that count are those that are
 * not ignored, and those of the `known` tree. Suppose the last snapshot held a, b and c:
 *
 *     a   has the stats that the cache has    its row is copied, and it is not read
 *     b   has other stats                     it is read, and is an edit if it differs
 *     c   is neither listed nor known         it is dropped
 *     d   is listed, and has no row           it is read and added
 */
export async function takeSnapshot(
  files: CheckoutParts,
  location: Location,
  known: string,
  options: Options,
): Promise<Snapshot> {
  const { report } = options;
  const file = cacheFile(location);
  const last = StatCache.read(file);
  if (last.broken) report(`All files were read again, because ${last.broken.message}.`);
  try {
    return await snapshotSince(last, files, location, known, options);
  } catch (error) {
    if (!(error instanceof RegraftError && error.code === "missing_object")) throw error;
    const snapshot = await snapshotSince(new StatCache(), files, location, known, options);
    report(`All files were read again, because ${file} names an object that the store lacks.`);
    return snapshot;
  }
}

const cacheFile = ({ storeDir, worktree }: Location) =>
  join(storeDir, "cache", worktree, "last-snapshot");

async function snapshotSince(
  last: StatCache,
  files: CheckoutParts,
  location: Location,
  known: string,
  { everyFolder = false, report }: Options,
): Promise<Snapshot> {
  const { root } = location;
  const { objects, trees, listing } = files;
  const file = cacheFile(location);
  const folder = { git: objects.git, root, cache: dirname(file) };
  const boundary = new Boundary(root);
  const [changedInIndex, { paths: listed, nested, unreadable }, toKnown] = await Promise.all([
    changedSinceIndex(folder, last),
    listing.ofWorkingFolder(boundary),
    trees.diff(last.tree, known),
    // This starts the process that reads objects, while the others are at work.
    trees.entries(last.tree),
  ]);
  const knownChanges = new Map(toKnown.map((change) => [change.path, change]));
  const knownPaths =
    toKnown.length === 0
      ? last.paths
      : [
          ...last.paths.filter((path) => !knownChanges.has(path)),
          ...pathsOf(toKnown.filter(({ after }) => after)),
        ];
  const spelling = new Spelling(root);
  const { paths, renamed } = spelling.reconcile(listed, knownPaths, ambiguousIn(root));
  const { added, dropped } = comparePaths(last, paths, toKnown);

  const next = new StatCache(last.paths.length + added.size);
  next.index = last.index;
  const edits = new Map<string, FileState | null>();
  const tooLarge: string[] = [];
  const reader = new FolderReader(root, objects);
  const maxBytes = files.rules.maxFileMb() * BYTES_PER_MB;

  /** Null for a path that is missing, and the error for one in a folder that cannot be entered. */
  const statOf = (path: string) => {
    try {
      return renamed.has(path) ? null : reader.stat(path);
    } catch (error) {
      return asUnreadable(error);
    }
  };

  /** `row` is the file's row in the last snapshot, if it has one. */
  const examine = async (path: string, row?: number, stats = statOf(path)) => {
    const change = knownChanges.get(path);
    const was = change ? change.before : await trees.fileAt(last.tree, path);
    const asKnown = change ? change.after : was;
    /** A file that is not read must not look edited or deleted. */
    const keepAsKnown = (failure?: Unreadable) => {
      if (failure) unreadable.set(failure.path, failure.reason);
      if (asKnown) next.add(path);
      return asKnown;
    };
    let now: FileState | null = null;
    if (boundary.excludes(path)) now = keepAsKnown();
    else if (stats instanceof Unreadable) now = keepAsKnown(stats);
    else if (stats?.isFile() && stats.size > maxBytes) {
      tooLarge.push(path);
      now = keepAsKnown();
    } else if (stats && was && row !== undefined && last.matches(row, stats)) {
      now = { oid: was.oid, mode: modeOf(stats, asKnown?.mode) };
      next.copy(last, row);
    } else if (stats) {
      const cacheable = isTooRecent(stats) ? undefined : stats;
      const read = await reader.read(path, asKnown, stats).catch(asUnreadable);
      if (read instanceof Unreadable) now = keepAsKnown(read);
      else if (read) {
        now = read;
        next.add(path, cacheable);
      }
    }
    if (!sameFile(was, now)) edits.set(path, now);
  };

  let hasNewStats = false;
  for (let row = 0; row < last.paths.length; row++) {
    const path = last.paths[row] as string;
    if (dropped.has(path)) edits.set(path, null);
    else if (knownChanges.has(path) || renamed.has(path)) await examine(path, row);
    else if (last.isIndexed(row) && changedInIndex?.has(path) === false) next.copy(last, row);
    else {
      const stats = statOf(path);
      if (stats && !(stats instanceof Unreadable) && last.matches(row, stats)) next.copy(last, row);
      else {
        hasNewStats = true;
        await examine(path, row, stats);
      }
    }
  }
  for (const path of added) await examine(path);
  // In a folder that cannot be entered, git warns only that it cannot look for a `.gitignore`.
  for (const path of unreadable.keys()) {
    const stats = path.endsWith("/") ? null : statOf(path);
    if (stats instanceof Unreadable) unreadable.set(stats.path, stats.reason);
  }

  for (const path of everyFolder && changedInIndex ? next.paths : []) {
    try {
      reader.enterFolderOf(path);
    } catch (error) {
      const failure = asUnreadable(error);
      unreadable.set(failure.path, failure.reason);
    }
  }
  try {
    new FolderModes(location).note(reader.folderModes);
  } catch (error) {
    report(`The permissions of folders were not saved: ${messageOf(error)}`);
  }

  next.tree = edits.size > 0 ? await trees.update(last.tree, edits) : last.tree;
  await objects.flush();
  try {
    if (changedInIndex === null) dropIndex(folder, next);
    renewIndex(folder, next);
    if (hasNewStats || last.broken || next.tree !== last.tree || next.index !== last.index)
      next.write(file);
  } catch (error) {
    report(`The cache of file times was not saved, so snapshots are slower: ${messageOf(error)}`);
  }
  const causes = [...unreadable].filter(
    ([path]) =>
      !boundary.excludes(path) &&
      !foldersAbove(path.slice(0, -1)).some((above) => unreadable.has(`${above}/`)),
  );
  return {
    tree: next.tree,
    left_out: [...tooLarge, ...causes.map(([path]) => path)].sort(),
    ...(causes.length > 0 && { unreadable: Object.fromEntries(causes) }),
    nested,
  };
}

function asUnreadable(error: unknown): Unreadable {
  if (error instanceof Unreadable) return error;
  throw error;
}

/** The paths that count now and did not in the last snapshot, and the reverse. */
function comparePaths(last: StatCache, listed: readonly string[], toKnown: readonly Change[]) {
  const added = new Set<string>();
  const dropped = new Set<string>();
  for (const { path, before, after } of toKnown) {
    if (!before) added.add(path);
    if (!after) dropped.add(path);
  }
  // The two lists are mostly in the same order, which spares a lookup for each path.
  let row = 0;
  for (const path of listed) {
    if (dropped.size > 0) dropped.delete(path);
    const found = last.paths[row] === path ? row : last.rowOf(path);
    if (found === undefined) added.add(path);
    else row = found + 1;
  }
  return { added, dropped };
}
