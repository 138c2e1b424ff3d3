import { type Change, changesBetween, foldersAbove } from "../domain/change.js";
import { CONFLICT } from "../domain/divergence.js";
import type { Files } from "../files/files.js";

/**
 * Makes changes, in order and path by path, on files that they did not start from. `made` is the
 * net result. With `markers`, a conflict gets markers, or else the change simply wins.
 */
export async function mergeOnto(
  { trees, merger }: Files,
  tree: string,
  changes: readonly Change[],
  { markers = false } = {},
): Promise<{ made: Change[]; left: Change[] }> {
  const start = await trees.list(tree);
  const files = new Map(start);
  const isBlocked = (path: string) =>
    foldersAbove(path).some((above) => files.has(above)) ||
    [...files.keys()].some((other) => other.startsWith(`${path}/`));
  const left: Change[] = [];

  // Deletions go first, since a new file may need the place of a folder, or the reverse.
  const isLastWord = (change: Change) =>
    !change.after && changes.filter(({ path }) => path === change.path).length === 1;
  for (const change of [
    ...changes.filter(isLastWord),
    ...changes.filter((other) => !isLastWord(other)),
  ]) {
    const { path } = change;
    const current = files.get(path) ?? null;
    let after = left.some((other) => other.path === path)
      ? CONFLICT
      : await merger.merge(change, current);
    if (after === CONFLICT && markers)
      after = (current && (await merger.withMarkers(change, current))) ?? change.after;
    if (after === CONFLICT || (after && !current && isBlocked(path))) left.push(change);
    else if (after) files.set(path, after);
    else files.delete(path);
  }
  return { made: changesBetween(start, files), left };
}
