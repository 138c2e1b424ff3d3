// Git's histogram diff. A merge must cut its hunks exactly where git does, so no library serves.

import { present } from "../errors.js";
/** A text as numbers, the same for equal lines. */
export type Lines = readonly number[];

/** Lines `start` up to `end` of the old text, and `from` up to `to` of the new. */
export interface Hunk {
  start: number;
  end: number;
  from: number;
  to: number;
}

/** Git leaves the histogram algorithm for another where all common lines are more frequent. */
const MOST_REPEATS = 64;
/** The algorithm can take quadratic time. Past this many lines scanned, starting git is cheaper. */
const MOST_WORK = 300_000;

/**
 * Where two texts differ, cut exactly as git's histogram diff cuts them, since the cuts decide
 * whether two edits touch. Null for texts that are better left to git.
 */
export function diffLines(old: Lines, now: Lines): Hunk[] | null {
  return diff(old, now, true);
}

/** The same for lines of text, with an answer always. Where git would take another way, it is coarser. */
export function diffTexts(old: readonly string[], now: readonly string[]): Hunk[] {
  const numbered = numbering();
  return present(diff(numbered(old), numbered(now), false), "a diff");
}

/** Makes a function that gives equal lines the same number, across all of its calls. */
export function numbering(): (lines: readonly string[]) => Lines {
  const numbers = new Map<string, number>();
  return (lines) =>
    lines.map((line) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1);
}

/** Each line keeps its line end, so joining them gives the text back. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function diff(old: Lines, now: Lines, likeGit: boolean): Hunk[] | null {
  const removed = new Uint8Array(old.length);
  const added = new Uint8Array(now.length);
  const pending: Hunk[] = [{ start: 0, end: old.length, from: 0, to: now.length }];
  let work = 0;
  for (let part = pending.pop(); part; part = pending.pop()) {
    const { start, end, from, to } = part;
    work += end - start + to - from;
    if (likeGit && work > MOST_WORK) return null;
    const run = start < end && from < to ? rarestRun(old, now, part) : "none";
    if (likeGit && run === "too common") return null;
    if (typeof run === "string") {
      removed.fill(1, start, end);
      added.fill(1, from, to);
    } else {
      pending.push({ start, end: run.start, from, to: run.from });
      pending.push({ start: run.end, end, from: run.to, to });
    }
  }
  slideBlocks(old, removed, added);
  slideBlocks(now, added, removed);
  return hunksOf(removed, added);
}

/** The run of common lines to split a part at: one with a rarer line, or else a longer one, wins. */
function rarestRun(old: Lines, now: Lines, part: Hunk): Hunk | "none" | "too common" {
  const places = new Map<number | undefined, number[]>();
  for (let at = part.start; at < part.end; at++) {
    const known = places.get(old[at]);
    if (known) known.push(at);
    else places.set(old[at], [at]);
  }

  let best: Hunk | undefined;
  let fewest = MOST_REPEATS + 1;
  let hasCommon = false;
  for (let line = part.from, next = line + 1; line < part.to; line = next++) {
    const matches = places.get(now[line]) ?? [];
    hasCommon ||= matches.length > 0;
    if (matches.length > fewest) continue;
    let covered = 0;
    for (const match of matches) {
      if (match < covered) continue;
      const run = widen(old, now, part, match, line);
      let repeats = matches.length;
      for (let at = run.start; at < run.end && repeats > 1; at++) {
        repeats = Math.min(repeats, places.get(old[at])?.length ?? repeats);
      }
      if (repeats < fewest || run.end - run.start > (best ? best.end - best.start : 1)) {
        [best, fewest] = [run, repeats];
      }
      covered = run.end;
      next = Math.max(next, run.to);
    }
  }
  return hasCommon && fewest > MOST_REPEATS ? "too common" : (best ?? "none");
}

/** The longest run of common lines, inside a part, around two lines that are equal. */
function widen(old: Lines, now: Lines, part: Hunk, match: number, line: number): Hunk {
  let [up, down] = [0, 1];
  const above = Math.min(match - part.start, line - part.from);
  const below = Math.min(part.end - match, part.to - line);
  while (up < above && old[match - up - 1] === now[line - up - 1]) up++;
  while (down < below && old[match + down] === now[line + down]) down++;
  return { start: match - up, end: match + down, from: line - up, to: line + down };
}

/**
 * Among repeated lines, a block of changed ones could stand in several places. It joins the blocks
 * that it can reach, and ends at the lowest place that faces a change in the other text, if any
 * does, or else as low as it goes.
 */
function slideBlocks(lines: Lines, changed: Uint8Array, other: Uint8Array): void {
  // Both texts have the same unchanged lines, so the count of those above names a place in both.
  const facing = new Set<number>();
  let above = 0;
  for (const isChanged of other) {
    if (isChanged) facing.add(above);
    else above++;
  }

  let [start, end, place] = [0, 0, 0];
  const up = () => {
    if (start === 0 || lines[start - 1] !== lines[end - 1]) return false;
    [changed[--start], changed[--end]] = [1, 0];
    while (changed[start - 1]) start--;
    place--;
    return true;
  };
  const down = () => {
    if (end === lines.length || lines[start] !== lines[end]) return false;
    [changed[start++], changed[end++]] = [0, 1];
    while (changed[end]) end++;
    place++;
    return true;
  };
  for (; start < lines.length; start = ++end, place++) {
    while (changed[end]) end++;
    if (start === end) continue;
    let faces = false;
    for (let size = 0; size !== end - start; ) {
      size = end - start;
      while (up());
      faces = facing.has(place);
      while (down()) faces ||= facing.has(place);
    }
    while (faces && !facing.has(place) && up());
  }
}

function hunksOf(removed: Uint8Array, added: Uint8Array): Hunk[] {
  const hunks: Hunk[] = [];
  for (let end = 0, to = 0; end < removed.length || to < added.length; end++, to++) {
    const [start, from] = [end, to];
    while (removed[end]) end++;
    while (added[to]) to++;
    if (end > start || to > from) hunks.push({ start, end, from, to });
  }
  return hunks;
}
