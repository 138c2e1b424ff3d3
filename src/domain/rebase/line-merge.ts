import type { Region } from "./conflict.js";
import { diffLines, linesOf, numbering } from "./histogram.js";

export type LineMerge = { text: string } | { regions: Region[] } | "unsure";

/**
 * A three-way merge of texts, without the cost of starting git. What it answers is what git would;
 * where git's answer turns on finer points, it is unsure. Edits conflict where they overlap or are
 * adjacent: with the base `a b c`, `A b c` merges with `a b C`, and conflicts with `a B c`.
 */
export function mergeLines(base: string, ours: string, theirs: string): LineMerge {
  const numbered = numbering();
  const old = linesOf(base);
  const oldNumbers = numbered(old);
  const editsOf = (text: string, isOurs: boolean) => {
    const lines = linesOf(text);
    return diffLines(oldNumbers, numbered(lines))?.map(({ start, end, from, to }) => {
      return {
        start,
        end,
        isOurs,
        growth: to - from - (end - start),
        text: lines.slice(from, to).join(""),
      };
    });
  };
  const [ourEdits, theirEdits] = [editsOf(ours, true), editsOf(theirs, false)];
  if (!ourEdits || !theirEdits) return "unsure";

  /** The base from `start` up to `end`, with these edits made. */
  const edited = (start: number, end: number, edits: typeof ourEdits) => {
    let [text, at] = ["", start];
    for (const edit of edits) {
      text += old.slice(at, edit.start).join("") + edit.text;
      at = edit.end;
    }
    return text + old.slice(at, end).join("");
  };

  const merged: typeof ourEdits = [];
  const regions: Region[] = [];
  /** How many lines each side has gained above the group at hand. */
  const shifts = { ours: 0, theirs: 0 };
  let isSure = true;
  for (const { start, end, edits } of touching([...ourEdits, ...theirEdits])) {
    const side = (name: keyof typeof shifts) => {
      const own = edits.filter(({ isOurs }) => isOurs === (name === "ours"));
      const from = start + shifts[name];
      for (const { growth } of own) shifts[name] += growth;
      return { own, range: { start: from, end: end + shifts[name] } };
    };
    const [our, their] = [side("ours"), side("theirs")];
    if (edits.length > 1) {
      if (edited(start, end, our.own) !== edited(start, end, their.own)) {
        regions.push({ base: { start, end }, ours: our.range, theirs: their.range });
      }
      // Git may differ where the two sides reach the same text by different edits.
      isSure &&= edits.every((edit) => edit.start === start && edit.end === end);
    }
    merged.push(edits[0]);
  }
  if (regions.length > 0) return { regions };
  return isSure ? { text: edited(0, old.length, merged) } : "unsure";
}

/** Gathers edits that overlap or stand on adjacent lines. */
function touching<E extends { start: number; end: number }>(all: readonly E[]) {
  const groups: { start: number; end: number; edits: [E, ...E[]] }[] = [];
  for (const edit of all.toSorted((a, b) => a.start - b.start)) {
    const last = groups.at(-1);
    if (last && edit.start <= last.end) {
      last.end = Math.max(last.end, edit.end);
      last.edits.push(edit);
    } else groups.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return groups;
}
