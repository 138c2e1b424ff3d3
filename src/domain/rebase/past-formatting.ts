import type { Change, FileState } from "../change.js";
import { isNotebookPath } from "../paths.js";
import type { Conflict } from "./conflict.js";
import { isOnlyFormatted, mergeFormatted } from "./formatting.js";
import { linesOf } from "./histogram.js";
import { mergeLines } from "./line-merge.js";
import { mergeAsLines, type Texts } from "./texts.js";

/** Resolves a conflict that only formatting has caused, and gives any other back. */
export async function resolveFormatting(
  texts: Texts,
  { path, before, after }: Change,
  current: FileState | null,
  conflict: Conflict,
): Promise<FileState | null | Conflict> {
  // A notebook has been merged by cell, and a merge of its lines could break its JSON.
  if (!before || isNotebookPath(path)) return conflict;
  if (!current || !after) {
    // One side has deleted the file, so the other must have done nothing but format it.
    const other = current ?? after;
    if (other?.mode !== before.mode) return conflict;
    const [old, now] = await Promise.all([texts.read(before), texts.read(other)]);
    if (old === null || now === null) return conflict;
    return (await isOnlyFormatted(path, linesOf(old), linesOf(now))) ? null : conflict;
  }
  if (new Set([before.mode, current.mode, after.mode]).size === 3) return conflict;
  const merged = await mergeAsLines(texts, { base: before, ours: current, theirs: after }, (it) => {
    const byLine = mergeLines(it.base.join(""), it.ours.join(""), it.theirs.join(""));
    if (byLine === "unsure") return mergeFormatted(path, it, [{ start: 0, end: it.base.length }]);
    if ("text" in byLine) return byLine.text;
    return mergeFormatted(
      path,
      it,
      byLine.regions.map(({ base }) => base),
    );
  });
  return merged ?? conflict;
}
