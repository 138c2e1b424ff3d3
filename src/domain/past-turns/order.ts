// The order of an imported plan's decisions, and one file's versions in that order.
//
// A turn is one decision, though its edits may alternate with another session's, or with changes
// that no tool made. So all of a file's changes go into a weave, each as of its own decision, and
// the versions are read off that. Every line then comes in with whoever wrote it.

import { type Replacement, Weave } from "../rebase/weave.js";
import { shows, type Text } from "./tool-edit.js";
import type { Committed, FileEvidence, Traced } from "./trace.js";

/** Places in the order. Before each turn, and after the last, is one for git and one for the outside. */
export const BASE = 0;
export const placeBefore = (turn: number, isFromGit = false) => 3 * turn + (isFromGit ? 1 : 2);
export const placeOfTurn = (turn: number) => 3 * turn + 3;

export interface Order {
  /** The number of the turn that made each edit, counted from 0. */
  turnOf(edit: FileEvidence["edits"][number]): number;
  /** How many turns were over by some time. */
  turnsBy(time: number): number;
}

/** Yields the file at each place where it may have changed, in order, starting with the base. */
export async function* versionsInOrder(
  file: FileEvidence & { changed_at: number },
  traced: Traced,
  { turnOf, turnsBy }: Order,
): AsyncGenerator<[place: number, text: Text]> {
  const history = new History();
  let last: { turn: number; past: FileEvidence["edits"][number] } | undefined;

  /** Adds what happened from the last edit up to a text, which is from before turn `next`. */
  const catchUp = async (text: Text, until: number, next: number) => {
    const commits = file.commits.filter(({ at }) => at < until && (!last || at >= last.past.at));
    const own = last && placeOfTurn(last.turn);
    const earliest = last ? last.turn + 1 : 0;
    const add = (now: Text, { at, isFromGit }: Omit<Committed, "read">, isFirst: boolean) => {
      const usual = placeBefore(Math.min(next, Math.max(earliest, turnsBy(at))), isFromGit);
      history.add(now, usual, (replaced, lines) => {
        if (!own || replaced.length === 0) return usual;
        const isOwn = replaced.map(({ added }) => added === own);
        const texts = replaced.map((line) => line.text);
        if (isFirst && !isOwn.includes(false) && isReformatted(texts, lines)) return own;
        // In the middle of a turn, a change to its lines cannot come before them.
        return usual < own && isOwn.includes(true) ? placeBefore(earliest, isFromGit) : usual;
      });
    };
    let isFirst = true;
    let skipped: Committed | undefined;
    for (const commit of commits) {
      const committed = await commit.read();
      // The folder may have had the last edit on top of a commit that lacks it.
      const isInFolder =
        committed === text ||
        (committed !== undefined && (!last || shows(committed, last.past.edit())));
      if (isInFolder) add(committed, commit, isFirst);
      skipped = isInFolder ? undefined : commit.isFromGit ? commit : skipped;
      isFirst &&= !isInFolder;
    }
    add(text, skipped ?? { at: Math.min(until, file.changed_at), isFromGit: false }, isFirst);
  };

  for (const [index, past] of file.edits.entries()) {
    const { before, after } = traced[index]?.() ?? {};
    if (before === undefined || after === undefined) continue;
    const turn = turnOf(past);
    // What the first turn found is where the plan starts, committed or not.
    const isStart = !last && (turn === 0 || file.start === undefined);
    if (!last) history.add(isStart ? before : (file.start ?? null), BASE);
    if (!isStart) await catchUp(before, past.at, turn);
    history.add(after, placeOfTurn(turn));
    last = { turn, past };
  }
  await catchUp(file.end, Number.POSITIVE_INFINITY, turnsBy(Number.POSITIVE_INFINITY));
  yield* history.versions();
}

/** Whether a formatter could have made the one of the other. */
function isReformatted(old: readonly string[], now: readonly string[]): boolean {
  const bare = (lines: readonly string[]) => lines.join("").replace(/[ \t\r\n,;'"]/g, "");
  return bare(old) === bare(now);
}

class History {
  readonly #weave = new Weave(BASE);
  readonly #places = new Set<number>();
  /** Each time that the file was made or deleted, in the order of time. */
  readonly #lives: { place: number; exists: boolean }[] = [];

  /** `placeOf` may put single hunks elsewhere than at `place`. */
  add(
    text: Text,
    place: number,
    placeOf: (replaced: Weave["lines"], lines: Replacement["lines"]) => number = () => place,
  ): void {
    const weave = this.#weave;
    for (const hunk of weave.diff(text ?? "").reverse()) {
      const at = placeOf(weave.lines.slice(hunk.start, hunk.end), hunk.lines);
      weave.apply([hunk], at);
      this.#places.add(at);
    }
    if (this.#lives.at(-1)?.exists === (text !== null)) return;
    this.#lives.push({ place, exists: text !== null });
    this.#places.add(place);
  }

  *versions(): Generator<[number, Text]> {
    for (const place of [...this.#places].sort((a, b) => a - b)) {
      const text = this.#weave.textAt(place);
      const exists = text !== "" || this.#lives.findLast((it) => it.place <= place)?.exists;
      yield [place, exists ? text : null];
    }
  }
}
