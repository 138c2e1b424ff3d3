import type { ReadableFile } from "../../src/domain/plan/readable-diff.js";
import { markChanges } from "./changed-words.js";
import { highlight } from "./highlight.js";
import type { Piece } from "./pieces.js";

interface Line {
  key: number;
  /** As in a patch. "@" stands for the lines between two hunks. */
  sign: string;
  before?: number;
  after?: number;
  code: Piece[];
}

/** The first `most` lines of a file's hunks, numbered and highlighted. */
export function linesOf(path: string, hunks: ReadableFile["hunks"], most: number): Line[] {
  const lines: Line[] = [];
  const add = (line: Omit<Line, "key">) => lines.push({ ...line, key: lines.length });
  let room = most;
  for (const { oldStart, newStart, lines: all } of hunks) {
    if (room <= 0) break;
    const texts = all.slice(0, room);
    room -= texts.length;
    // Each side is highlighted whole, since a string or a comment may span lines.
    const side = (sign: string) =>
      highlight(
        path,
        texts.filter((text) => text[0] === " " || text[0] === sign).map((text) => text.slice(1)),
      );
    const [was, now] = [side("-"), side("+")];
    if (oldStart > 1) add({ sign: "@", code: [{ text: "⋯" }] });

    let [old, fresh] = [0, 0];
    for (const text of texts) {
      const sign = text.charAt(0);
      if (sign === "\\") {
        add({ sign: "@", code: [{ text: text.slice(2) }] });
        continue;
      }
      const code = (sign === "-" ? was[old] : now[fresh]) ?? [];
      const before = sign === "+" ? undefined : oldStart + old++;
      const after = sign === "-" ? undefined : newStart + fresh++;
      add({ sign, before, after, code });
    }
  }
  for (const [was, now] of rewritten(lines)) [was.code, now.code] = markChanges(was.code, now.code);
  return lines;
}

/** Pairs each removed line with the added one that stands at its place in the next run. */
function* rewritten(lines: readonly Line[]): Generator<[Line, Line]> {
  let removed: Line[] = [];
  for (const [at, line] of lines.entries()) {
    if (line.sign === "-") {
      if (lines[at - 1]?.sign !== "-") removed = [];
      removed.push(line);
    }
    if (line.sign === " ") removed = [];
    const was = line.sign === "+" && removed.shift();
    if (was) yield [was, line];
  }
}
