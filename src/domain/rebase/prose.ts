// Rebases changes of prose, which never conflict. The lines of a removed decision are taken out even
// where a later line stands next to them. Where later work overlaps them, the file is left as it is.
//
//   ours     base     theirs      result
//   old      a        b           b          Git refuses this, since b is adjacent to a.
//            old      a           old        Had theirs edited a, the file would be left as it is.
//                     old

import { type Change, type FileState, sameFile } from "../change.js";
import { isProse } from "../paths.js";
import { diffTexts } from "./histogram.js";
import { carry, noOwners } from "./owners.js";
import { mergeAsLines, readLines, type Texts, type Three } from "./texts.js";

/** A file that was left as the old history has it. `unwanted` is the edit that it should have lost. */
export interface LeftProse {
  path: string;
  unwanted: Pick<Change, "before" | "after">;
}

export interface RebasedProse {
  /** The new history's files, at each path that is dealt with here. */
  files: Map<string, FileState | null>;
  left: LeftProse[];
}

/**
 * Deals with those of `changes` that are prose, or the other end of a rename of prose. `difference`
 * leads from the old history to the new one, and `merged` holds what has merged by git's rule.
 */
export async function rebaseProse(
  texts: Texts,
  changes: readonly Change[],
  difference: readonly Change[],
  merged: ReadonlyMap<string, Change>,
): Promise<RebasedProse> {
  const { files, left }: RebasedProse = { files: new Map(), left: [] };
  const differing = new Map(difference.map((it) => [it.path, it]));
  const own = new Set(changes.map(({ path }) => path));
  const newEnd = (gone: Change, among: readonly Change[]) => {
    const free = among.filter(({ path }) => !files.has(path));
    return renamedTo(
      texts,
      gone,
      isProse(gone.path) ? free : free.filter((it) => isProse(it.path)),
    );
  };

  // Deletions go first, to claim the other ends of their renames.
  for (const change of changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
    const { path, before } = change;
    const ourChange = differing.get(path);
    if (!ourChange || files.has(path)) continue;
    const ourEnd = await newEnd(
      ourChange,
      difference.filter((it) => !own.has(it.path)),
    );
    const theirEnd = await newEnd(
      change,
      changes.filter((it) => !differing.has(it.path)),
    );
    if (!isProse(path) && !ourEnd && !theirEnd) continue;
    const clean = merged.get(path);
    if (clean && !ourEnd && !theirEnd) {
      files.set(path, clean.after);
      continue;
    }

    const [ours, theirs] = [(ourEnd ?? ourChange).after, (theirEnd ?? change).after];
    const theirPath = (theirEnd ?? change).path;
    files.set(path, null);
    if (theirs === null) {
      if (ourEnd) files.set(ourEnd.path, null);
      continue;
    }
    const result = before && (await mergeAsLines(texts, { base: before, ours, theirs }, takeOut));
    if (result) {
      const isEmpty = !ours && (await readLines(texts, result)).length === 0;
      if (ourEnd) files.set(ourEnd.path, null);
      files.set((theirEnd ?? ourEnd ?? change).path, isEmpty ? null : result);
    } else {
      if (ourEnd && isProse(ourEnd.path)) files.set(ourEnd.path, null);
      files.set(theirPath, theirs);
      if (!sameFile(ours, theirs))
        left.push({ path: theirPath, unwanted: { before: ours, after: before } });
    }
  }
  for (const { path, after } of changes)
    if (isProse(path) && !files.has(path)) files.set(path, after);
  return { files, left };
}

/** Makes the edits of both sides, however close they stand. Null where two overlap. */
function takeOut({ base, ours, theirs }: Three<string[]>): string | null {
  const editsOf = (side: string[]) =>
    diffTexts(base, side).map((hunk) => ({
      ...hunk,
      text: side.slice(hunk.from, hunk.to).join(""),
    }));
  const edits = [...editsOf(theirs), ...editsOf(ours)].sort(
    (a, b) => a.start - b.start || a.end - b.end,
  );
  let [text, done] = ["", 0];
  for (const [at, edit] of edits.entries()) {
    const last = edits[at - 1];
    if (last?.start === edit.start && last.end === edit.end && last.text === edit.text) continue;
    if (edit.start < done) return null;
    text += base.slice(done, edit.start).join("") + edit.text;
    done = edit.end;
  }
  return text + base.slice(done).join("");
}

/** The added file that a deleted one became: the most alike, if they share half of their text. */
export async function renamedTo(
  texts: Texts,
  gone: Change,
  among: readonly Change[],
): Promise<Change | undefined> {
  const added = among.filter(({ before, after }) => !before && after);
  if (gone.after || added.length === 0) return undefined;
  const size = (lines: string[]) => lines.reduce((sum, line) => sum + line.length, 0);
  const old = await readLines(texts, gone.before);
  const known = new Set(old);
  let [best, most]: [Change | undefined, number] = [undefined, 0];
  for (const change of added) {
    const now = await readLines(texts, change.after);
    const shared = size(now.filter((line) => known.has(line))) / Math.max(size(old), size(now));
    if (shared >= 0.5 && shared > most) [best, most] = [change, shared];
  }
  return best;
}

/** The lines of a file, counted from 1, that an unwanted edit wrote, or that were written over those. */
export async function linesLeft(
  texts: Texts,
  { unwanted }: LeftProse,
  file: FileState,
): Promise<number[]> {
  const read = async (it: FileState | null) =>
    (await readLines(texts, it)).map((line) => line.trimEnd());
  const [without, within, now] = [
    await read(unwanted.before),
    await read(unwanted.after),
    await read(file),
  ];
  const written = diffTexts(without, within);
  const owners = carry(carry(noOwners(without.length), written, true), diffTexts(within, now));
  const lines = owners.flatMap((owned, slot) =>
    owned ? Math.min((slot >> 1) + 1, now.length) : [],
  );
  return [...new Set(lines)];
}
