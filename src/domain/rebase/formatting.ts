// Tells formatting from edits, and merges so that formatting gives way.
//
//   base          ours        theirs, formatted    merged
//   a=1           a=1         a = 1;               a = 1;
//   b=[2,3]       b=[2]       b = [                b=[2]       the group that ours edited gets
//                               2, 3,                          its old text back, and then the edit
//                             ];
//
// The tokens of two versions are aligned, and the texts are cut wherever both have a line break. A
// piece that differs is a group, and it is formatting if its tokens are the same.

import type { LineRange } from "./conflict.js";
import { diffTexts, type Hunk } from "./histogram.js";
import type { Three } from "./texts.js";
import type { Token, Tokens } from "./tokens.js";

export interface Group extends Hunk {
  isFormatting: boolean;
}

/** A text's lines, each with its line end. */
type Text = readonly string[];

interface Version extends Tokens {
  lines: Text;
}

async function versionOf(path: string, lines: Text): Promise<Version> {
  const { tokens, open } = (await import("./tokens.js")).tokensOf(path, lines.join(""));
  return { lines, tokens, open };
}

/** Where two texts differ. Without formatting, these are the hunks of a diff. */
export async function groupsOf(path: string, old: Text, now: Text): Promise<Group[]> {
  return plainGroups(old, now) ?? cut(await versionOf(path, old), await versionOf(path, now));
}

/** Whether a formatter could have made one text of the other. */
export async function isOnlyFormatted(path: string, old: Text, now: Text): Promise<boolean> {
  if (plainGroups(old, now)?.length) return false;
  return sameTokens((await versionOf(path, old)).tokens, (await versionOf(path, now)).tokens);
}

/** For each line that was only formatted, the lines of the old text that held its tokens. */
export async function formerLines(
  path: string,
  old: Text,
  now: Text,
): Promise<Map<number, number[]>> {
  const former = new Map<number, number[]>();
  if (plainGroups(old, now)) return former;
  const [a, b] = [await versionOf(path, old), await versionOf(path, now)];
  for (const { start, end, from, to, isFormatting } of cut(a, b, { keepsBlocks: false })) {
    if (!isFormatting || start === end) continue;
    const was = tokensIn(a, start, end);
    for (const [at, { line, lastLine }] of tokensIn(b, from, to).entries()) {
      const { line: first = start, lastLine: last = start } = was[at] ?? {};
      for (let n = line; n <= lastLine; n++) {
        former.set(n, [...(former.get(n) ?? []), Math.min(first + n - line, last)]);
      }
    }
    // A line with no token, such as a closing parenthesis, goes with the one above.
    for (let n = from; n < to; n++) {
      if (!former.has(n)) former.set(n, (n > from && former.get(n - 1)) || [start]);
    }
  }
  return former;
}

/**
 * A three-way merge of texts whose lines conflict in these regions. Where one side formatted what
 * the other edited, the edit wins. Null where two edits touch, since those keep git's rule.
 */
export async function mergeFormatted(
  path: string,
  texts: Three<Text>,
  regions: readonly LineRange[],
): Promise<string | null> {
  const plain = [texts.ours, texts.theirs].map((side) => plainGroups(texts.base, side));
  if (plain.every(Boolean)) return null;
  const base = await versionOf(path, texts.base);
  const sides = [await versionOf(path, texts.ours), await versionOf(path, texts.theirs)];
  const all = sides
    .flatMap((side, at) => (plain[at] ?? cut(base, side)).map((group) => ({ ...group, side })))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  type Made = (typeof all)[number];
  const touch = (a: LineRange, b: LineRange) => a.start <= b.end && b.start <= a.end;
  const formats = all.filter(({ isFormatting }) => isFormatting);
  if (!regions.every((region) => formats.some((it) => touch(it, region)))) return null;

  const textOf = ({ side, from, to }: Made) => side.lines.slice(from, to).join("");
  const kept: Made[] = [];
  for (const edit of all.filter(({ isFormatting }) => !isFormatting)) {
    const other = kept.find((it) => it.side !== edit.side && touch(it, edit));
    if (!other) kept.push(edit);
    else if (other.start !== edit.start || other.end !== edit.end) return null;
    else if (textOf(other) !== textOf(edit)) return null;
  }
  // Formatting goes where the other side edited, or next to that. Of two formattings, theirs stays.
  const edits = kept.map((edit) => ({ ...edit, ...withBlankLines(base.lines, edit) }));
  for (const side of sides.toReversed()) {
    const others = [...edits, ...kept].filter((it) => it.side !== side);
    kept.push(...formats.filter((it) => it.side === side && !others.some((o) => touch(it, o))));
  }

  const pieces: [Version, number, number][] = [];
  let done = 0;
  for (const { start, end, side, from, to } of kept.sort(
    (a, b) => a.start - b.start || a.end - b.end,
  )) {
    pieces.push([base, done, start], [side, from, to]);
    done = end;
  }
  pieces.push([base, done, base.lines.length]);
  const lines = pieces.flatMap(([version, from, to]) => version.lines.slice(from, to));
  // Pieces in two styles can fuse, as `a()` does with `[b].map(c)` where semicolons are left out.
  const withoutCommas = (tokens: readonly Token[]) => tokens.filter(({ text }) => text !== ",");
  const isSound = sameTokens(
    withoutCommas((await versionOf(path, lines)).tokens),
    withoutCommas(pieces.flatMap((piece) => tokensIn(...piece))),
  );
  return isSound ? lines.join("") : null;
}

const isBlank = (line: string | undefined) => line?.trim() === "";

function withBlankLines(lines: Text, { start, end }: Hunk) {
  while (isBlank(lines[start - 1])) start--;
  while (isBlank(lines[end])) end++;
  return { start, end };
}

/** The hunks of a diff, or null if any may hold formatting. This spares most edits the parser. */
function plainGroups(old: Text, now: Text): Group[] | null {
  const bare = (line: string) => line.replace(/[\s"'(),;\\]|\bu(?=["'])/g, "").toLowerCase();
  const hunks = diffTexts(old, now);
  const mayBeFormatting = ({ start, end, from, to }: Hunk) => {
    const [was, is] = [old.slice(start, end).map(bare), now.slice(from, to).map(bare)];
    const [all, allNow] = [was.join(""), is.join("")];
    const holds = (text: string, lines: string[]) => lines.some((it) => it && text.includes(it));
    return all === allNow || holds(allNow, was) || holds(all, is);
  };
  return hunks.some(mayBeFormatting) ? null : hunks.map((it) => ({ ...it, isFormatting: false }));
}

/** With `keepsBlocks`, a Python block whose indentation changed is never cut, as its lines must agree. */
function cut(old: Version, now: Version, { keepsBlocks = true } = {}): Group[] {
  const pairs = align(old.tokens, now.tokens);
  const whole = keepsBlocks ? reindented(old.tokens, now.tokens, pairs) : new Set<number>();
  const cuts: [number, number][] = [[0, 0]];
  const add = (line: number, other: number) => {
    if ((old.open[line] ?? 0) === (now.open[other] ?? 0)) cuts.push([line, other]);
  };
  for (const [i, j] of pairs) {
    const [a, b] = [old.tokens[i], now.tokens[j]];
    if (!a || !b) continue;
    if (startsLine(old.tokens, i) && startsLine(now.tokens, j) && !whole.has(i - 1))
      add(a.line, b.line);
    if (startsLine(old.tokens, i + 1) && startsLine(now.tokens, j + 1) && !whole.has(i))
      add(a.lastLine + 1, b.lastLine + 1);
  }
  cuts.push([old.lines.length, now.lines.length]);

  return cuts.slice(1).flatMap(([end, to], at): Group[] => {
    let [start = 0, from = 0] = cuts[at] ?? [];
    const isSame = (i: number, j: number) =>
      start < end && from < to && old.lines[i] === now.lines[j];
    if (old.lines.slice(start, end).join("") === now.lines.slice(from, to).join("")) return [];
    while (isSame(start, from) && isBlank(old.lines[start])) [start, from] = [start + 1, from + 1];
    while (isSame(end - 1, to - 1) && isBlank(old.lines[end - 1])) [end, to] = [end - 1, to - 1];
    const isFormatting = sameTokens(tokensIn(old, start, end), tokensIn(now, from, to));
    return [{ start, end, from, to, isFormatting }];
  });
}

function startsLine(tokens: readonly Token[], at: number): boolean {
  return (tokens[at - 1]?.lastLine ?? -1) < (tokens[at]?.line ?? Infinity);
}

/** The indexes of the tokens that both have, in order. */
function align(old: readonly Token[], now: readonly Token[]): [number, number][] {
  const [a, b] = [old.map(({ text }) => text), now.map(({ text }) => text)];
  // The diff gives up on tokens that are all frequent, so it gets only what lies between equal ends.
  let [head, tail] = [0, 0];
  const most = Math.min(a.length, b.length);
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const hunks = diffTexts(a.slice(head, a.length - tail), b.slice(head, b.length - tail));

  const pairs: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const hunk of hunks) {
    const [start, end] = [head + hunk.start, head + hunk.end];
    const [from, to] = [head + hunk.from, head + hunk.to];
    const room = start - i;
    const up =
      from === to ? slide(old, start, end, room) : start === end ? slide(now, from, to, room) : 0;
    while (i < start - up) pairs.push([i++, j++]);
    [i, j] = [end - up, to - up];
  }
  while (i < a.length) pairs.push([i++, j++]);
  return pairs;
}

/** How far tokens that only one text has must move up, among equal ones, to make whole lines. */
function slide(tokens: readonly Token[], start: number, end: number, most: number): number {
  for (let up = 0; up <= most; up++) {
    if (startsLine(tokens, start - up) && startsLine(tokens, end - up)) return up;
    if (tokens[start - up - 1]?.text !== tokens[end - up - 1]?.text) break;
  }
  return 0;
}

/** The old tokens that have more of their top-level statement after them, where its indentation changed. */
function reindented(old: readonly Token[], now: readonly Token[], pairs: [number, number][]) {
  const inside = new Set<number>();
  const isTop = (at: number) => !old[at] || old[at].indent === "";
  for (const [i, j] of pairs) {
    if (old[i]?.indent === now[j]?.indent || inside.has(i)) continue;
    let [first, next] = [i, i + 1];
    while (!isTop(first)) first--;
    while (!isTop(next)) next++;
    for (let at = first; at < next - 1; at++) inside.add(at);
  }
  return inside;
}

/** The tokens that start on lines `start` up to `end`. */
function tokensIn({ tokens }: Version, start: number, end: number): readonly Token[] {
  const firstOn = (line: number) => {
    let [low, high] = [0, tokens.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (Number(tokens[middle]?.line) < line) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return tokens.slice(firstOn(start), firstOn(end));
}

function sameTokens(a: readonly Token[], b: readonly Token[]): boolean {
  return a.length === b.length && a.every(({ text }, at) => text === b[at]?.text);
}
