import { diffWordsWithSpace } from "diff";
import { LONG_LINE, type Piece, slice, textOf } from "./pieces.js";

/** Lines that differ by more words, or share less of their text, are different lines. */
const MOST_EDITS = 24;
const LEAST_SHARED = 0.4;

/** Text that both versions have, unless it is one of these. */
interface Part {
  value: string;
  added?: boolean;
  removed?: boolean;
}

/** Two versions of a line, with the words in which they differ marked. */
export function markChanges(was: Piece[], now: Piece[]): [Piece[], Piece[]] {
  const [before, after] = [textOf(was), textOf(now)];
  const isLong = Math.max(before.length, after.length) > LONG_LINE;
  const parts = isLong ? partsOfLong(before, after) : partsOfSimilar(before, after);
  if (!parts) return [was, now];

  const side = (line: Piece[], other: "added" | "removed") => {
    let end = 0;
    return parts
      .filter((part) => !part[other])
      .flatMap(({ value, added, removed }) => {
        end += value.length;
        const pieces = slice(line, end - value.length, end);
        if (!added && !removed) return pieces;
        // An empty piece keeps the place at which the other version has more.
        return (value ? pieces : [{ text: "" }]).map((piece) => ({ ...piece, isChanged: true }));
      });
  };
  return [side(was, "added"), side(now, "removed")];
}

const wordsOf = (before: string, after: string): Part[] | undefined =>
  diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });

function partsOfSimilar(before: string, after: string): Part[] | undefined {
  const parts = wordsOf(before, after);
  const shared = parts?.map(({ value, added, removed }) => (added || removed ? "" : value)) ?? [];
  const longer = Math.max(before.trim().length, after.trim().length);
  return shared.join("").trim().length < LEAST_SHARED * longer ? undefined : parts;
}

/** A long line may be one word, so the first and the last difference are found by character. */
function partsOfLong(before: string, after: string): Part[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = (text: string) => text.slice(head, text.length - tail);
  const [was, now] = [middle(before), middle(after)];
  return [
    { value: before.slice(0, head) },
    ...((was && now && wordsOf(was, now)) || [
      { value: was, removed: true },
      { value: now, added: true },
    ]),
    { value: before.slice(before.length - tail) },
  ];
}
