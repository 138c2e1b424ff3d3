// Finds the hunks of a patch in a text that may have changed since, and makes or unmakes them.

import { hasWord } from "../ownership/lines.js";
import { diffTexts } from "../rebase/histogram.js";

export interface Hunk {
  /** Where it starts in the old and in the new text, counted from 0. Not every patch tells. */
  starts?: [old: number, now: number];
  /** Each starts with a space, a minus or a plus, and has its line end. */
  lines: string[];
}

/** How the lines that a hunk puts in are spelled in the file. */
export type Spelling = (line: string) => string;

/** With fewer lines of words than this, a hunk that fits in several places could belong in any. */
const DISTINCT_LINES = 3;

/** Lines are compared without their spaces, which patches and formatters change. */
export const keyOf = (line: string) => line.replace(/[ \t\r\n]+/g, "");

const side = ({ lines }: Hunk, without: "+" | "-") =>
  lines.filter((line) => line[0] !== without).map((line) => line.slice(1));

export function reversedHunk({ starts, lines }: Hunk): Hunk {
  const opposite = (sign = " ") => ({ "+": "-", "-": "+" })[sign] ?? sign;
  return {
    starts: starts && [starts[1], starts[0]],
    lines: lines.map((line) => opposite(line[0]) + line.slice(1)),
  };
}

/**
 * Undefined unless each hunk has a place. With `exactly`, that is the line that it names or, if it
 * names none, the first that fits, as for the tool that made it.
 */
export function applyHunks(
  hunks: readonly Hunk[],
  lines: readonly string[],
  spell: Spelling,
  exactly: boolean,
): string | undefined {
  const keys = lines.map(keyOf);
  const parts: string[][] = [];
  let [at, shift] = [0, 0];
  for (const hunk of hunks) {
    const old = side(hunk, "+").map(keyOf);
    const places = placesOf(old, keys, at);
    const named = hunk.starts && hunk.starts[0] + shift;
    const isDistinct = old.filter(hasWord).length >= DISTINCT_LINES;
    let start: number | undefined;
    if (named === undefined) start = exactly || places.length === 1 ? places[0] : undefined;
    else if (places.includes(named)) start = named;
    else if (!exactly && (isDistinct || (places.length === 1 && old.some(hasWord))))
      [start] = places.sort((a, b) => Math.abs(a - named) - Math.abs(b - named));
    if (start === undefined) return undefined;

    shift += start - (named ?? start);
    parts.push(lines.slice(at, start));
    at = start;
    parts.push(
      hunk.lines.flatMap((line) => {
        if (line[0] === "+") return spell(line.slice(1));
        const found = lines[at++] ?? "";
        return line[0] === "-" ? [] : found;
      }),
    );
  }
  return joined([...parts, lines.slice(at)].flat());
}

function placesOf(wanted: readonly string[], keys: readonly string[], from: number): number[] {
  if (wanted.length === 0) return [keys.length];
  const places: number[] = [];
  for (let at = from; at + wanted.length <= keys.length; at++)
    if (wanted.every((key, offset) => keys[at + offset] === key)) places.push(at);
  return places;
}

function joined(lines: readonly string[]): string {
  const isOpen = (line: string, at: number) => at < lines.length - 1 && !line.endsWith("\n");
  return lines.map((line, at) => (isOpen(line, at) ? `${line}\n` : line)).join("");
}

/**
 * Takes a text in which others have since changed some of a hunk's lines, and gives it as it was
 * just before and just after that hunk. Undefined unless most of the lines are still there,
 * and with `needsAdded` one of those that it added.
 */
export function restoreHunk(
  hunk: Hunk,
  lines: readonly string[],
  spell: Spelling,
  needsAdded: boolean,
): { start: number; end: number; old: string[]; now: string[] } | undefined {
  const own = hunk.lines.filter((line) => line[0] !== "-");
  const wanted = own.map((line) => keyOf(line.slice(1)));
  const keys = lines.map(keyOf);
  const offset = likeliestOffset(wanted, keys);
  if (offset === undefined) return undefined;
  const first = Math.max(0, offset - wanted.length);
  const near = keys.slice(first, offset + 2 * wanted.length);

  /** The line of the text that each of the hunk's still is. */
  const found = new Map<number, number>();
  let [mine, theirs] = [0, first];
  const last = { start: wanted.length, end: wanted.length, to: 0 };
  for (const { start, end, to } of [...diffTexts(wanted, near), last]) {
    while (mine < start) found.set(mine++, theirs++);
    [mine, theirs] = [end, first + to];
  }
  const worded = [...wanted.keys()].filter((at) => hasWord(wanted[at] ?? ""));
  const left = worded.filter((at) => found.has(at));
  const isAdded = (at: number) => own[at]?.[0] === "+";
  if (2 * left.length < worded.length) return undefined;
  if (needsAdded && worded.some(isAdded) && !left.some(isAdded)) return undefined;

  // It reaches from the first line that is found to the last, and all its changes must lie there.
  const [top = 0, bottom = 0] = [[...found.keys()].at(0), [...found.keys()].at(-1)];
  const inside: string[] = [];
  let at = 0;
  for (const line of hunk.lines) {
    const isInside = at >= top && (at <= bottom || (line[0] === "-" && at === bottom + 1));
    if (!isInside && line[0] !== " ") return undefined;
    const standing = line[0] === "-" ? undefined : lines[found.get(at++) ?? -1];
    if (isInside) inside.push(line[0] + (standing ?? spell(line.slice(1))));
  }
  return {
    start: found.get(top) ?? 0,
    end: (found.get(bottom) ?? 0) + 1,
    old: side({ lines: inside }, "+"),
    now: side({ lines: inside }, "-"),
  };
}

/** Each line that stands once in the text votes for where the hunk starts. */
function likeliestOffset(wanted: readonly string[], keys: readonly string[]): number | undefined {
  const only = new Map<string, number | null>();
  for (const [at, key] of keys.entries()) only.set(key, only.has(key) ? null : at);
  const votes = wanted.flatMap((key, at) => {
    const place = hasWord(key) ? only.get(key) : null;
    return typeof place === "number" ? place - at : [];
  });
  return votes.sort((a, b) => a - b)[votes.length >> 1];
}
