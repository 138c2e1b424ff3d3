// Tells which cell of one version of a notebook is which of another. IDs alone cannot: older
// notebooks have none, and some tools number them afresh at each save.

import { diffTexts } from "../../domain/rebase/histogram.js";
import { type Cell, canonical } from "./format.js";

/** Past this many pairs, cells are not compared word by word. */
const MOST_COMPARED = 40_000;

/** What a person wrote in a cell. Running or saving a notebook changes none of it. */
export function contentOf({ type, source, fields }: Cell): string {
  const attachments = canonical(fields.get("attachments") ?? new Map());
  return JSON.stringify([type, source, attachments]);
}

/** For each cell of `now` that `old` had, the cell that it was. The surest evidence is used first. */
export function matchCells(old: readonly Cell[], now: readonly Cell[]): Map<Cell, Cell> {
  const matches = new Map<Cell, Cell>();
  const free = new Set(old);
  const unmatched = () => now.filter((cell) => !matches.has(cell));
  const pair = (cell: Cell | undefined, was: Cell | undefined) => {
    if (cell && was && !matches.has(cell) && free.delete(was)) matches.set(cell, was);
  };
  const pairBy = (keyOf: (cell: Cell) => string | undefined) => {
    const byKey = new Map([...free].map((cell) => [keyOf(cell), cell]));
    byKey.delete(undefined);
    for (const cell of unmatched()) pair(cell, byKey.get(keyOf(cell)));
  };

  pairBy((cell) => cell.id && cell.id + contentOf(cell));
  let [from, to] = [0, 0];
  const last = { start: old.length, end: old.length, to: now.length };
  for (const hunk of [...diffTexts(old.map(contentOf), now.map(contentOf)), last]) {
    while (from < hunk.start) pair(now[to++], old[from++]);
    [from, to] = [hunk.end, hunk.to];
  }
  pairBy((cell) => (cell.source ? contentOf(cell) : undefined));
  // An ID that is only the cell's number says nothing once a cell above has come or gone.
  pairBy(({ id }) => (id && !/^(cell-)?\d{1,4}$/.test(id) ? id : undefined));
  for (const [cell, was] of similarPairs(unmatched(), [...free])) pair(cell, was);

  // What is left was rewritten if it stands in the same place, unless lasting IDs say otherwise.
  const keepsIds = [...matches].some(([cell, was]) => cell.id && cell.id === was.id);
  for (const [at, cell] of now.entries()) {
    const above = at === 0 ? undefined : matches.get(now[at - 1] as Cell);
    if (at > 0 && !above) continue;
    const was = old[above ? old.indexOf(above) + 1 : 0];
    if (!(keepsIds && cell.id && was?.id && cell.id !== was.id)) pair(cell, was);
  }
  return matches;
}

/** The pairs that share half of their words, most alike first. */
function similarPairs(cells: readonly Cell[], old: readonly Cell[]): [Cell, Cell][] {
  if (cells.length * old.length > MOST_COMPARED) return [];
  const withWords = (cell: Cell) => ({
    cell,
    words: new Set(cell.source.match(/[\p{L}\p{N}_]+/gu)),
  });
  const earlier = old.map(withWords);
  return cells
    .map(withWords)
    .flatMap((a) =>
      earlier.map((b) => {
        const shared = [...a.words].filter((word) => b.words.has(word)).length;
        return { a, b, share: (2 * shared) / (a.words.size + b.words.size) };
      }),
    )
    .filter(({ share }) => share >= 0.5)
    .sort((x, y) => y.share - x.share)
    .map(({ a, b }) => [a.cell, b.cell]);
}
