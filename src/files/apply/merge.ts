import { readdirSync } from "node:fs";
import { type Change, type FileState, foldersAbove, sameFile } from "../domain/change.js";
import { CONFLICT } from "../domain/divergence.js";
import { FolderReader } from "./folder-reader.js";
import type { Merger } from "./merger.js";
import type { ObjectStore } from "./object-store.js";
import { decodePath, onDisk } from "./path-bytes.js";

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
}

interface Parts {
  objects: ObjectStore;
  merger: Merger;
}

/** Works out what merging these changes into the user's folder would write. It writes nothing. */
export async function mergeIntoFolder(
  root: string,
  changes: readonly Change[],
  { objects, merger }: Parts,
): Promise<FolderMerge> {
  const reader = new FolderReader(root, objects);
  const writes: Change[] = [];
  const conflicts = new Map<string, FolderConflict>();
  const conflict = (path: string, outcome: string, settled = true) =>
    conflicts.set(path, { path, outcome, settled });

  for (const change of changes) {
    const { path, after } = change;
    const current = await reader.read(path, change.before);
    const write = (file: FileState | null) => {
      if (!sameFile(current, file)) writes.push({ path, before: current, after: file });
    };
    const merged = await merger.merge(change, current);
    if (merged !== CONFLICT) write(merged);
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

  const deleted = new Set(writes.filter(({ after }) => !after).map(({ path }) => path));
  const possible = writes.filter(({ path, before }) => {
    const obstacle = before ? undefined : findObstacle(root, reader, path, deleted);
    if (obstacle !== undefined) {
      conflict(path, `${obstacle} is in its way, so it stays unapplied`, false);
    }
    return obstacle === undefined;
  });
  return { writes: possible, conflicts: [...conflicts.values()] };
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
