// Every line that a file ever had, in one sequence, each with who added it and who deleted it.
// Any version can be read off, so an edit can be put into the past and all later versions follow.
//
//   version 0   a b      the weave:   a   x      b      y
//   version 1   a x      added by     0   1      0      2
//   version 2   a x y    deleted by   -   -      1      -
//
// Replacing x with z "as of version 1" gives `a z` for version 1, and `a z y` for version 2.

import { diffTexts, linesOf } from "./histogram.js";

export interface Line {
  readonly text: string;
  /** Versions are numbers that grow. A line that is still there is deleted at infinity. */
  readonly added: number;
  deleted: number;
  /** Whether a marked version added it, or it took the place of a marked line. */
  readonly isMarked: boolean;
  next: Line | null;
}

/** Lines `start` up to `end` of the newest version, and what an edit puts in their place. */
export interface Replacement {
  start: number;
  end: number;
  lines: string[];
}

export class Weave {
  /** The newest version. */
  readonly lines: Line[] = [];
  readonly #head: Line = { text: "", added: -1, deleted: -1, isMarked: false, next: null };

  /** The version in which the file began to be text. No earlier one can be read off. */
  readonly createdAt: number;

  constructor(createdAt: number) {
    this.createdAt = createdAt;
  }

  /** What turns the newest version into this text. */
  diff(text: string): Replacement[] {
    // Most versions differ in a few lines, so the rest of the text is never split.
    const { lines } = this;
    let [start, end, from, to] = [0, lines.length, 0, text.length];
    for (
      let line = lines[0];
      line?.text.endsWith("\n") && text.startsWith(line.text, from);
      line = lines[++start]
    ) {
      from += line.text.length;
    }
    for (let line = lines[end - 1]; line && end > start; line = lines[--end - 1]) {
      const at = to - line.text.length;
      if (at < from || (at > from && text[at - 1] !== "\n") || !text.startsWith(line.text, at))
        break;
      to = at;
    }
    const middle = linesOf(text.slice(from, to));
    return diffTexts(
      lines.slice(start, end).map((line) => line.text),
      middle,
    ).map((hunk) => ({
      start: start + hunk.start,
      end: start + hunk.end,
      // A substring would keep its whole text in memory, and a clone does not.
      lines: structuredClone(middle.slice(hunk.from, hunk.to)),
    }));
  }

  /** Makes the replacements as of a version. New lines go before any deleted lines at their place. */
  apply(replacements: readonly Replacement[], version: number, marks = false): void {
    const { lines } = this;
    for (const { start, end, lines: texts } of replacements.toReversed()) {
      const isMarked = marks || this.touchesMarked(start, end);
      const rest = lines.splice(start);
      for (const line of rest.slice(0, end - start)) line.deleted = version;
      let last = lines.at(-1) ?? this.#head;
      for (const text of texts) {
        last.next = { text, added: version, deleted: Infinity, isMarked, next: last.next };
        last = last.next;
        lines.push(last);
      }
      for (const line of rest.slice(end - start)) lines.push(line);
    }
  }

  /** Reads the newest version off again, after lines have been deleted or brought back by hand. */
  renew(): void {
    this.lines.length = 0;
    for (const line of this.all()) if (line.deleted === Infinity) this.lines.push(line);
  }

  /** Whether some of these lines are marked or, where there are none, both of their neighbours. */
  touchesMarked(start: number, end: number): boolean {
    const { lines } = this;
    if (start < end) return lines.slice(start, end).some(({ isMarked }) => isMarked);
    return Boolean(lines[start - 1]?.isMarked && lines[start]?.isMarked);
  }

  /** The first version from which on these lines and their two neighbours have stood as they do now. */
  unchangedSince({ start, end }: Replacement): number {
    const below = this.lines[end] ?? null;
    let since = below?.added ?? -1;
    for (
      let line: Line | null = this.lines[start - 1] ?? this.#head;
      line && line !== below;
      line = line.next
    ) {
      since = Math.max(since, line.deleted === Infinity ? line.added : line.deleted);
    }
    return since;
  }

  /** All lines, deleted ones too. */
  *all(): Generator<Line> {
    for (let line = this.#head.next; line; line = line.next) yield line;
  }

  textAt(version: number): string {
    let [text, needsEnd] = ["", false];
    for (let line = this.#head.next; line; line = line.next) {
      if (line.added > version || line.deleted <= version) continue;
      // A last line with no line end may have come to stand above another.
      text += needsEnd ? `\n${line.text}` : line.text;
      needsEnd = !line.text.endsWith("\n");
    }
    return text;
  }
}
