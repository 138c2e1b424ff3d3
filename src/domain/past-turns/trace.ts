// Works out what one file held just before and just after each of its edits. The two differ by
// that edit alone, so whatever else happened to the file falls between edits, and is no turn's.
//
//   commit ── e1 ── e2 ─ ? ─ e3 ── e4 ── folder
//          └─ replayed ─┘   └─ unmade ─┘           `?` is what a shell command did

import type { Keep, Kept, PastEdit } from "./past-turn.js";
import {
  forced,
  made,
  restored,
  shows,
  type Text,
  type ToolEdit,
  unmade,
  type Versions,
} from "./tool-edit.js";

/** The file as HEAD had it from some time on. */
export interface Committed {
  at: number;
  /** Git brought it, as by a pull or a switch of branches. */
  isFromGit: boolean;
  /** Undefined for what is not text. */
  read(): Promise<Text | undefined>;
}

export interface FileEvidence {
  /** Before the first turn, if that is known, and in the end. */
  start: Text | undefined;
  end: Text;
  /** Oldest first, as are the edits. */
  commits: readonly Committed[];
  edits: readonly PastEdit[];
}

/** For each edit, its versions. It has none where nothing tells them. */
export type Traced = (Kept<Versions> | undefined)[];

interface Replayed {
  versions: Kept<Versions>;
  /** The transcript has the whole file, or the edit fitted at the very lines that it names. */
  isExact: boolean;
}

/** Walks back from the end. Where an edit can be replayed exactly from earlier on, that is its anchor. */
export async function trace(file: FileEvidence, keep: Keep): Promise<Traced> {
  const replayed = await replay(file, keep);
  const traced: Traced = [];
  let [next, until] = [file.end, Number.POSITIVE_INFINITY];
  for (const [index, past] of [...file.edits.entries()].reverse()) {
    const forward = replayed[index];
    let versions = forward?.isExact && !past.isUnconfirmed ? forward.versions : undefined;
    if (!versions) {
      const commits = file.commits.filter(({ at }) => at >= past.at && at < until);
      const found = await unmake(past, forward?.versions(), [
        ...commits,
        { read: async () => next },
      ]);
      versions = found && keep(found);
    }
    traced[index] = versions;
    if (versions) [next, until] = [versions().before, past.at];
  }
  return traced;
}

async function unmake(
  { edit: kept, isUnconfirmed }: PastEdit,
  replayed: Versions | undefined,
  later: readonly Pick<Committed, "read">[],
): Promise<Versions | undefined> {
  const edit = kept();
  let partly: Versions | undefined;
  for (const version of later) {
    const after = await version.read();
    if (after === undefined) continue;
    if (after === replayed?.after) return replayed;
    const before = unmade(edit, after);
    if (before !== undefined) return { before, after };
    partly ??= restored(edit, after);
  }
  return isUnconfirmed ? undefined : (replayed ?? partly);
}

async function replay({ start, commits, edits }: FileEvidence, keep: Keep) {
  const replayed: (Replayed | undefined)[] = [];
  let text = start;
  let last: PastEdit | undefined;
  /** An edit did not fit `text`, so the file has had changes that this lacks. */
  let isStale = false;
  for (const past of edits) {
    const commit = commits.findLast(({ at }) => at < past.at && (!last || at >= last.at));
    const committed = await commit?.read();
    const isNewer = committed !== undefined && (!last || shows(committed, last.edit()));
    const texts = (isNewer ? [committed, text] : [text, committed]).filter(
      (it) => it !== undefined,
    );
    const edit = past.edit();
    const found = replayOn(texts, edit);
    const { before, after: whole } = edit;
    const isAnchored = before !== undefined || whole !== undefined;
    isStale = !found?.isExact || (isStale && !isAnchored);
    replayed.push(found && { versions: keep(found.versions), isExact: !isStale });
    // Even where its past is not known, a file that is written whole is known from then on.
    const after = found ? found.versions.after : whole;
    if (after !== undefined) [text, last] = [after, past];
  }
  return replayed;
}

/** `texts` are what the file may have held, the likeliest first. */
function replayOn(
  texts: readonly Text[],
  edit: ToolEdit,
): { versions: Versions; isExact: boolean } | undefined {
  const { before, after } = edit;
  if (after !== undefined) {
    const known = before !== undefined ? before : overwritten(texts, edit, after);
    return known === undefined ? undefined : { versions: { before: known, after }, isExact: true };
  }
  for (const exactly of [true, false]) {
    for (const text of before === undefined ? texts : [before]) {
      const result = text === null && before === undefined ? undefined : made(edit, text, exactly);
      if (result === undefined) continue;
      return {
        versions: { before: text, after: result },
        isExact: exactly || before !== undefined,
      };
    }
  }
  const versions = forced(edit, before ?? texts[0] ?? null);
  return versions && { versions, isExact: false };
}

/** What a file held before it was written whole, or deleted. */
function overwritten(texts: readonly Text[], edit: ToolEdit, after: Text): Text | undefined {
  if (edit.hunks)
    return texts.find((text) => text && made(edit, text, true) === after) ?? unmade(edit, after);
  return edit.adds ? (texts[0] ?? null) : texts.find((text) => text !== null);
}
