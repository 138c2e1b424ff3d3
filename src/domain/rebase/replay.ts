import { type Change, changesBetween, type FileSet, foldersAbove } from "../change.js";
import { Conflict, type MergeFile } from "./conflict.js";

/**
 * Makes changes, in order and path by path, on files that they did not start from. Unlike a
 * `Rebase` it follows no renames, and takes each path that merges even if others do not.
 * `made` is the net result, and `left` holds the changes that did not merge.
 */
export async function replay(
  start: FileSet,
  changes: readonly Change[],
  merge: MergeFile,
): Promise<{ made: Change[]; left: Change[] }> {
  const files = new Map(start);
  const isBlocked = (path: string) =>
    foldersAbove(path).some((above) => files.has(above)) ||
    [...files.keys()].some((other) => other.startsWith(`${path}/`));
  const left: Change[] = [];

  // Deletions go first, since a new file may need the place of a folder, or the reverse.
  const onlyDeletes = (change: Change) =>
    !change.after && changes.filter(({ path }) => path === change.path).length === 1;
  for (const change of [
    ...changes.filter(onlyDeletes),
    ...changes.filter((c) => !onlyDeletes(c)),
  ]) {
    const { path } = change;
    const current = files.get(path) ?? null;
    const after = left.some((other) => other.path === path)
      ? new Conflict(path)
      : await merge(change, current);
    if (after instanceof Conflict || (after && !current && isBlocked(path))) left.push(change);
    else if (after) files.set(path, after);
    else files.delete(path);
  }
  return { made: changesBetween(start, files), left };
}
