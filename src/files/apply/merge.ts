import { readdirSync } from "node:fs";
import {
  type Change,
  type FileState,
  foldersAbove,
  pathsOf,
  sameFile,
} from "../../domain/change.js";
import { Conflict } from "../../domain/rebase/conflict.js";
import { Boundary } from "../boundary.js";
import { decodePath, onDisk } from "../disk.js";
import type { ObjectStore } from "../git/objects.js";
import type { Trees } from "../git/trees.js";
import type { Merger } from "../merge/merger.js";
import { FolderReader } from "../snapshot/reader.js";
import { Spelling } from "../snapshot/spelling.js";
import { findAliases, resolveCollisions } from "./aliases.js";

export interface FolderConflict {
  path: string;
  /** What `--markers` does about it, as the end of a sentence. */
  outcome: string;
  /** False where the plan's version cannot be put into the folder in any form. */
  settled: boolean;
}

export interface FolderMerge {
  /** Each leads from the bytes that are in the folder now. Conflicts are in their marked form. */
  writes: Change[];
  conflicts: FolderConflict[];
  /** The changed paths that lie in a linked worktree or are version control's own. */
  excluded: string[];
}

interface Parts {
  objects: ObjectStore;
  merger: Merger;
  trees: Trees;
}

/** Works out what merging changes, which lead to `tree`, into the user's folder would write. */
export async function mergeIntoFolder(
  root: string,
  changes: readonly Change[],
  tree: string,
  { objects, merger, trees }: Parts,
): Promise<FolderMerge> {
  const reader = new FolderReader(root, objects);
  const writes: Change[] = [];
  const conflicts = new Map<string, FolderConflict>();
  const conflict = (path: string, outcome: string, settled = true) =>
    conflicts.set(path, { path, outcome, settled });

  const boundary = new Boundary(root);
  const excluded = pathsOf(changes).filter((path) => boundary.excludes(path));
  const inside = changes.filter(({ path }) => !boundary.excludes(path));
  const spelling = new Spelling(root);
  const wanted = await resolveCollisions(root, inside, tree, trees, spelling);
  const aliases = findAliases(spelling, wanted);
  for (const change of wanted) {
    const { path, after } = change;
    const current = aliases.has(path) ? null : await reader.read(path, change.before);
    const write = (file: FileState | null) => {
      if (!sameFile(current, file)) writes.push({ path, before: current, after: file });
    };
    const merged = await merger.mergeIntoOwn(change, current);
    if (!(merged instanceof Conflict)) write(merged);
    else if (!after) conflict(path, "the plan deletes it and you changed it, so it is kept");
    else if (!current) {
      write(after);
      conflict(path, "you deleted it and the plan changes it, so it is back");
    } else {
      const marked = await merger.withMarkers(change, current);
      const aside = `${path}.plan`;
      if (marked) {
        write(marked);
        conflict(path, "it holds conflict markers");
      } else if (reader.stat(aside) || changes.some((other) => other.path === aside)) {
        conflict(path, `it is not text and ${aside} is taken, so it stays unapplied`, false);
      } else {
        writes.push({ path: aside, before: null, after });
        conflict(path, `it is not text, so yours is kept and the plan's is in ${aside}`);
      }
    }
  }

  const deleted = new Set(
    writes.filter(({ after }) => !after).map(({ path }) => spelling.of(path)),
  );
  const possible = writes.filter(({ path, before }) => {
    const obstacle = before ? undefined : findObstacle(root, reader, spelling.of(path), deleted);
    if (obstacle !== undefined) {
      conflict(path, `${obstacle} is in its way, so it stays unapplied`, false);
    }
    return obstacle === undefined;
  });
  return { writes: possible, conflicts: [...conflicts.values()], excluded };
}

/** Something of the user's that stands where a new file, or a folder for it, must go. */
function findObstacle(
  root: string,
  reader: FolderReader,
  path: string,
  deleted: ReadonlySet<string>,
): string | undefined {
  const above = foldersAbove(path).find(
    (folder) => reader.stat(folder)?.isDirectory() === false && !deleted.has(folder),
  );
  if (above !== undefined) return above;

  const pending = [path];
  for (const inner of pending) {
    const stats = reader.stat(inner);
    if (stats?.isDirectory()) {
      const names = readdirSync(onDisk(root, inner), "buffer");
      // An empty folder further in was not emptied by this apply, so it is the user's.
      if (names.length === 0 && inner !== path) return inner;
      for (const name of names) pending.push(`${inner}/${decodePath(name)}`);
    } else if (stats && !deleted.has(inner)) return inner;
  }
  return undefined;
}
