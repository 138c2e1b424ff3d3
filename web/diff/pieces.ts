/** A stretch of a line that has one look. */
export interface Piece {
  text: string;
  className?: string;
  /** The other version of the line does not have it. */
  isChanged?: boolean;
}

/** A line of more characters is shown in parts. */
export const LONG_LINE = 1000;
/** How many characters of such a line stay in sight at its ends, and on each side of a change. */
const CONTEXT = 80;

export const textOf = (line: readonly Piece[]) => line.map(({ text }) => text).join("");

/** The pieces between two offsets. An offset inside a surrogate pair counts as before it. */
export function slice(line: readonly Piece[], from: number, to: number): Piece[] {
  let end = 0;
  return line.flatMap((piece) => {
    const start = end;
    end += piece.text.length;
    if (end <= from || start >= to) return [];
    const cutAt = (offset: number) => {
      const at = Math.max(0, offset - start);
      return /[\udc00-\udfff]/.test(piece.text.charAt(at)) ? at - 1 : at;
    };
    return { ...piece, text: piece.text.slice(cutAt(from), cutAt(to)) };
  });
}

/** A long line, with the number of hidden characters in place of each stretch far from a change. */
export function shortened(line: readonly Piece[]): readonly (Piece | number)[] {
  const edges: number[] = [];
  let length = 0;
  for (const [at, { text, isChanged }] of line.entries()) {
    if (at > 0 && isChanged !== line[at - 1]?.isChanged) edges.push(length);
    length += text.length;
  }
  if (length <= LONG_LINE) return line;
  return [...edges, length].flatMap((to, at) => {
    const from = edges[at - 1] ?? 0;
    const hidden = to - from - 2 * CONTEXT;
    if (hidden < CONTEXT) return slice(line, from, to);
    return [...slice(line, from, from + CONTEXT), hidden, ...slice(line, to - CONTEXT, to)];
  });
}
