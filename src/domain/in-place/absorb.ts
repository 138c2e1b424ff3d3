// Files an edit of the newest files back into the decisions, as `hg absorb` and `jj absorb` do.
// All of a file's hunks go to one decision, the latest that any of them touches, because a file
// that is half corrected in one version is more often broken than one that is corrected late.
//
//   A (the target) adds db.js and app.js      the edit changes A's lines in db.js     goes to A
//   B adds a query to app.js                  and both A's and B's lines in app.js    goes to B
//   C edits other lines of app.js             C takes nothing, and now edits the corrected file

import { byPath, type Change, type FileState, pathsOf, sameFile } from "../change.js";
import type { DecisionRecord } from "../decision/decision.js";
import { present } from "../errors.js";
import { isNotebookPath } from "../paths.js";
import { isOnlyFormatted } from "../rebase/formatting.js";
import { linesOf } from "../rebase/histogram.js";
import type { Replacement, Weave } from "../rebase/weave.js";
import { type FileHistory, findRenames, type Version, weaveOf } from "./history.js";
export interface Absorbed {
  /** The new changes of each decision that has any. */
  changes: Map<string, Change[]>;
  /** Those of them that took a part of the edit. The others only start from other bytes. */
  takers: Set<string>;
  /** What would have gone to a decision that may not take it. It must go last. */
  rest: Change[];
}

/** One or more edits, absorbed in turn. */
export interface Filed extends Omit<Absorbed, "rest"> {
  /** The decisions whose changes were the edits. */
  used: string[];
  /** Each edit's rest, with the position at which it must stand. */
  rests: { position: number; changes: Change[] }[];
  /** The plan's files afterwards. */
  tree: string;
}

/** Which version takes a file's new bytes, and which its new mode. Infinity stands for neither changing. */
interface Part {
  change: Change;
  bytesAt: number;
  modeAt: number;
  /** For a text file that stays one. */
  lines?: { weave: Weave; replacements: Replacement[] };
  /** For a notebook, the corrected file after each version from `bytesAt` on. */
  notebooks?: Map<number, FileState>;
}

/** It uses up the history's weaves. The plan's files afterwards are exactly those after the edit. */
export async function absorb(
  history: FileHistory,
  target: string,
  edit: readonly Change[],
  mayTake: (decision: DecisionRecord) => boolean,
): Promise<Absorbed> {
  const first = history.decisions.findIndex(({ id }) => id === target);
  const parts = new Map<string, Part>();
  for (const change of edit) parts.set(change.path, await partFor(history, first, change));

  const takersOf = ({ bytesAt, modeAt }: Part) =>
    [bytesAt, modeAt].filter(Number.isFinite).map((at) => history.decisionAt(at));
  const ties = [...(await findRenames(edit, history.texts)), ...collisions(edit)].map((paths) =>
    paths.map((path) => present(parts.get(path), path)),
  );
  const left = new Set<Part>();
  // A formatter has touched every line, but removing it later must not take the correction along.
  for (const part of parts.values()) {
    if (part.lines && part.bytesAt > first && (await onlyFormats(history, part))) left.add(part);
  }
  for (let isDone = false; !isDone; ) {
    isDone = true;
    for (const part of parts.values()) if (!takersOf(part).every(mayTake)) left.add(part);
    for (const tied of ties) {
      const at = Math.max(...tied.map(({ bytesAt }) => bytesAt));
      const isLeft = tied.some((part) => left.has(part));
      for (const part of tied) {
        isDone &&= part.bytesAt === at && left.has(part) === isLeft;
        part.bytesAt = at;
        if (isLeft) left.add(part);
      }
    }
  }

  const absorbed: Absorbed = { changes: new Map(), takers: new Set(), rest: [] };
  for (const part of parts.values()) {
    if (left.has(part)) {
      absorbed.rest.push(part.change);
      continue;
    }
    for (const { id } of takersOf(part)) absorbed.takers.add(id);
    for (const { at, ...change } of await rewriteVersions(history, part)) {
      const { id, changes } = history.decisionAt(at);
      const others = (absorbed.changes.get(id) ?? changes).filter(
        ({ path }) => path !== change.path,
      );
      absorbed.changes.set(
        id,
        sameFile(change.before, change.after) ? others : [...others, change].sort(byPath),
      );
    }
  }
  return absorbed;
}

async function partFor(history: FileHistory, first: number, change: Change): Promise<Part> {
  const { path, before, after } = change;
  const { texts } = history;
  const versions = history.versions.get(path) ?? [];
  const last = (isIt: (version: Version) => boolean) =>
    Math.max(first, versions.findLast(isIt)?.at ?? -1);
  const whole = { change, bytesAt: last(() => true), modeAt: Infinity };
  if (!after) return whole;
  if (!before) {
    // A file cannot be added while another stands where its folder is to be, or the reverse.
    for (const [other, its] of history.versions) {
      if (collide(path, other)) whole.bytesAt = Math.max(whole.bytesAt, its.at(-1)?.at ?? -1);
    }
    return whole;
  }

  const [old, text] = await Promise.all([texts.read(before), texts.read(after)]);
  const modeAt =
    before.mode === after.mode ? Infinity : last((it) => it.before?.mode !== it.after?.mode);
  if (before.oid === after.oid) return { change, bytesAt: Infinity, modeAt };
  if (isNotebookPath(path) && (await texts.notebooks.mergesByCell(path, [before, after]))) {
    return { change, modeAt, ...(await notebookVersions(history, first, path, after)) };
  }
  if (old === null || text === null) return whole;
  const weave = (await history.weave(path)) ?? weaveOf(old);
  const replacements = weave.diff(text);
  const bytesAt = replacements.reduce(
    (at, replacement) => Math.max(at, weave.unchangedSince(replacement)),
    Math.max(
      last((it) => !it.before),
      weave.createdAt,
    ),
  );
  return { change, bytesAt, modeAt, lines: { weave, replacements } };
}

/** Carries a notebook's edit back by cell, past each version whose own change it does not need. */
async function notebookVersions(
  history: FileHistory,
  first: number,
  path: string,
  edited: FileState,
) {
  const notebooks = new Map<number, FileState>();
  let file = edited;
  for (const { at, before, after } of history.versions.get(path)?.toReversed() ?? []) {
    if (at < first) break;
    notebooks.set(at, file);
    const edit = { path, before: after, after: file };
    const earlier =
      at > first && before && (await history.texts.notebooks.editEarlier(edit, before));
    if (!earlier) return { bytesAt: at, notebooks };
    file = earlier;
  }
  return { bytesAt: first, notebooks: notebooks.set(first, file) };
}

async function onlyFormats(
  { versions, texts }: FileHistory,
  { change: { path }, bytesAt }: Part,
): Promise<boolean> {
  const { before, after } = versions.get(path)?.find(({ at }) => at === bytesAt) ?? {};
  const [old, now] = [before && (await texts.read(before)), after && (await texts.read(after))];
  return Boolean(old && now && (await isOnlyFormatted(path, linesOf(old), linesOf(now))));
}

const collide = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

/** Each file that the edit adds, with each that it deletes to make room for it. */
function collisions(edit: readonly Change[]): string[][] {
  const deleted = pathsOf(edit.filter(({ after }) => !after));
  return edit.flatMap(({ path, before }) =>
    before ? [] : deleted.filter((other) => collide(path, other)).map((other) => [path, other]),
  );
}

/** The changes of a path from the first decision that takes a part of its edit. */
async function rewriteVersions(
  history: FileHistory,
  { change, bytesAt, modeAt, lines, notebooks }: Part,
): Promise<Version[]> {
  const { path } = change;
  const from = Math.min(bytesAt, modeAt);
  const old = new Map(
    history.versions.get(path)?.flatMap((it) => (it.at >= from ? [[it.at, it] as const] : [])),
  );
  lines?.weave.apply(lines.replacements, bytesAt);

  let was = ([...old.values()][0] ?? change).before;
  let before = was;
  const versions: Version[] = [];
  for (const at of [...new Set([bytesAt, modeAt, ...old.keys()])]
    .filter(Number.isFinite)
    .sort((a, b) => a - b)) {
    was = old.has(at) ? (old.get(at)?.after ?? null) : was;
    let after = was;
    if (at >= bytesAt && notebooks && was) {
      after = { ...was, oid: (notebooks.get(at) ?? before ?? was).oid };
    } else if (at >= bytesAt) {
      after =
        lines && was
          ? { ...was, oid: await history.texts.write(lines.weave.textAt(at)) }
          : change.after;
    }
    if (at >= modeAt && after && change.after) after = { ...after, mode: change.after.mode };
    versions.push({ at, path, before, after });
    before = after;
  }
  return versions;
}
