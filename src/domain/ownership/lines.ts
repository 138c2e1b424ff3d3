// Compares versions of a file by which lines they hold, wherever those stand.

import type { Edit } from "../change.js";
import { diffTexts } from "../rebase/histogram.js";
import { readLines, type Texts } from "../rebase/texts.js";

/** A blank line or a lone bracket could be anyone's. Bytes above 127 are letters of some script. */
export function hasWord(line: string): boolean {
  return /[\w\x80-\xff]/.test(line);
}

/** The lines with a word in them, without their line ends, which git may convert. */
export function wordLines(lines: readonly string[]): string[] {
  return lines.filter(hasWord).map((line) => line.replace(/\r?\n$/, ""));
}

/** For each hunk of an edit, the lines that are new to the file. Then those that it left nowhere. */
export async function linesChanged(
  texts: Pick<Texts, "read">,
  { before, after }: Edit,
): Promise<{ hunks: string[][]; added: string[]; deleted: string[] }> {
  const old = wordLines(await readLines(texts, before));
  const now = wordLines(await readLines(texts, after));
  const [had, has] = [new Set(old), new Set(now)];
  const hunks = diffTexts(old, now)
    .map(({ from, to }) => now.slice(from, to).filter((line) => !had.has(line)))
    .filter((lines) => lines.length > 0);
  return { hunks, added: hunks.flat(), deleted: old.filter((line) => !has.has(line)) };
}

/** From 0 to 1, and 0 for no items. */
export function shareOf<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length;
}
