// Makes as much of a correction as fits on another version of a file, where a merge would refuse.
//
//   before       after       the other version   result
//   a(json, 2)   a(sql, 2)   a(json, 1)          a(sql, 1)   The lines differ, so words are merged.
//   b(json)      b(sql)                                      This hunk has nothing to change there.

import { type Change, type FileState, sameFile } from "../change.js";
import { isNotebookPath } from "../paths.js";
import { diffTexts, type Hunk } from "../rebase/histogram.js";
import { mergeLines } from "../rebase/line-merge.js";
import { mergeAsLines, type Texts, type Three } from "../rebase/texts.js";

/**
 * What becomes of a hunk when the other version has only some of its lines, or of those around it.
 * `earlier`: the rest is later work, so the hunk waits. `near`: the hunk is made on what is there.
 */
export type Fit = "earlier" | "near";

export interface Fitted {
  file: FileState | null;
  /** Whether the other version has lines of its own in the place of some that were corrected. */
  clashes: boolean;
}

export async function fitChange(
  texts: Texts,
  { path, before, after }: Change,
  file: FileState | null,
  fit: Fit,
): Promise<Fitted> {
  if (sameFile(file, before) || !after) return { file: after, clashes: false };
  if (!file) return { file, clashes: false };
  let clashes = false;
  // A merge of a notebook's lines could break its JSON.
  const merged =
    before && !isNotebookPath(path)
      ? await mergeAsLines(texts, { base: before, ours: file, theirs: after }, (lines) => {
          const fitted = fitLines(lines, fit);
          clashes = fitted.clashes;
          return fitted.text;
        })
      : null;
  if (merged) return { file: merged, clashes };
  return fit === "near" ? { file: after, clashes: true } : { file, clashes: false };
}

function fitLines({ base, ours, theirs }: Three<string[]>, fit: Fit) {
  const own = lineByLine(diffTexts(base, ours));
  const kept = base.map(() => true);
  /** What goes in above each line of the base, and at its end. */
  const inserted = Array.from({ length: base.length + 1 }, () => "");
  for (const { start, end, from, to } of own) {
    kept.fill(false, start, end);
    inserted[start] += ours.slice(from, to).join("");
  }

  const has = [...kept];
  let clashes = false;
  for (const { start, end, from, to } of lineByLine(diffTexts(base, theirs))) {
    const text = theirs.slice(from, to).join("");
    const isThere = start < end ? has.slice(start, end) : [has[start - 1], has[start]];
    const rivals = own.filter((it) => it.from < it.to && it.start < end && start < it.end);
    if (text !== "" && inserted[start] === text && !has.slice(start, end).includes(true)) continue;
    const old = base.slice(start, end).join("");
    const around = rivals.find((it) => it.start <= start && end <= it.end);
    if (around) {
      const [above, below] = [base.slice(around.start, start), base.slice(end, around.end)];
      const within = (middle: string) => [...above, middle, ...below].join("");
      const ownText = inserted[around.start] ?? "";
      const merged = mergeWords({ base: within(old), ours: ownText, theirs: within(text) });
      if (merged !== null) {
        inserted[around.start] = merged;
        continue;
      }
    }
    // An earlier version is expected to differ. It is wrong only if it has what the hunk takes out.
    const isWrong = (it: Hunk) => hasWordOf(old, text, ours.slice(it.from, it.to).join(""));
    clashes ||= fit === "near" ? rivals.length > 0 : rivals.some(isWrong);
    if (fit === "near" ? !isThere.includes(true) : isThere.includes(false)) continue;
    kept.fill(false, start, end);
    inserted[start] += text;
  }
  return { text: inserted.map((it, at) => it + (kept[at] ? base[at] : "")).join(""), clashes };
}

/** A three-way merge of words and signs. Null where the two sides change the same or adjacent ones. */
function mergeWords({ base, ours, theirs }: Three<string>): string | null {
  // A text file has no NUL, so that can stand for a line end while each token takes a line.
  const asLines = (text: string) => text.replaceAll("\n", "\0").replace(TOKEN, "$&\n");
  const merged = mergeLines(asLines(base), asLines(ours), asLines(theirs));
  if (merged === "unsure" || !("text" in merged)) return null;
  return merged.text.replaceAll("\n", "").replaceAll("\0", "\n");
}

const WORD = /[\w\x80-\xff]+/g;
const TOKEN = /[\w\x80-\xff]+|./gs;

/** Whether a text has a word that `old` has and `now` lacks. */
function hasWordOf(old: string, now: string, text: string): boolean {
  const [staying, words] = [new Set(now.match(WORD)), new Set(text.match(WORD))];
  return (old.match(WORD) ?? []).some((word) => !staying.has(word) && words.has(word));
}

/** Cuts each hunk that replaces as many lines as it writes into one for each line. */
function lineByLine(hunks: readonly Hunk[]): Hunk[] {
  return hunks.flatMap((hunk) => {
    const { start, end, from, to } = hunk;
    if (end - start !== to - from) return hunk;
    return Array.from({ length: end - start }, (_, at) => {
      return { start: start + at, end: start + at + 1, from: from + at, to: from + at + 1 };
    });
  });
}
