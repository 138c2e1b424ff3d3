import { diffLines } from "./histogram.js";

export type LineMerge = { text: string } | "conflict" | "unsure";

/**
 * A three-way merge of texts, without the cost of starting git. What it answers is what git would;
 * where git's answer turns on finer points, it is unsure.
 */
export function mergeLines(base: string, ours: string, theirs: string): LineMerge {
  const numbers = new Map<string, number>();
  const numbered = (lines: readonly string[]) =>
    lines.map((line) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1);
  const old = linesOf(base);
  const oldNumbers = numbered(old);
  const editsOf = (text: string, isOurs: boolean) => {
    const lines = linesOf(text);
    return diffLines(oldNumbers, numbered(lines))?.map(({ start, end, from, to }) => {
      return { start, end, isOurs, text: lines.slice(from, to).join("") };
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
  let isSure = true;
  for (const { start, end, edits } of touching([...ourEdits, ...theirEdits])) {
    const [first, second] = edits;
    if (second) {
      const side = (isOurs: boolean) => edits.filter((edit) => edit.isOurs === isOurs);
      if (edited(start, end, side(true)) !== edited(start, end, side(false))) return "conflict";
      // The same text, but reached by other edits.
      isSure &&= edits.every((edit) => edit.start === start && edit.end === end);
    }
    merged.push(first);
  }
  return isSure ? { text: edited(0, old.length, merged) } : "unsure";
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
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
