// The edits in the user's folder that `--use edits` files as a correction.

import { type Change, pathsOf, sameFile } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { Conflict, type MergeFile } from "../../domain/rebase/conflict.js";
import { Rebase } from "../../domain/rebase/rebase.js";
import { listed } from "../../domain/text.js";
import { isBinary, withoutCrlf } from "../../files/git/objects.js";
import { GITLINK } from "../../files/modes.js";
import { getRoot, type Root } from "../../store/plans.js";
import { type ChatCorrection, loadRecorder, saveRecorder } from "../../store/recorders.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { withFolderLock } from "../locks.js";
import { changesForFolder } from "../plans/apply.js";
import { assertOnBranch } from "../plans/on-branch.js";
import { pathsOfOthers } from "../recording/conversations.js";
import { drain } from "../recording/drain.js";
import { isRecording } from "../recording/plans.js";
import { Recorder } from "../recording/recorder.js";
import { snapshotFolder } from "../recording/snapshot.js";
export interface FolderEdits {
  /** They lead from what counts as applied. */
  inFolder: readonly Change[];
  /** The same, merged onto the plan's newest files. */
  onPlan: readonly Change[];
  warnings: string[];
}

export interface EditsWanted {
  /** A dry run stores nothing. */
  isDryRun: boolean;
  /** Where a coding agent asks, only the edits that it has made since it started count. */
  chat?: Pick<ChatCorrection, "caller" | "earlier">;
}

/** The plan as it stands, and the edits. Unless it is a dry run, the caller holds the plan's lock. */
export async function takeFolderEdits(
  engine: Engine,
  root: Root,
  wanted: EditsWanted,
): Promise<{ draft: Draft; edits: FolderEdits }> {
  await assertOnBranch(engine, root, "leave these edits out of the plan");
  const take = () =>
    isRecording(root) ? ofRecorded(engine, root.id, wanted) : ofOther(engine, root);
  const { draft, changes, applied_tree } = await (wanted.isDryRun
    ? take()
    : withFolderLock(engine, "a correction", take));
  const { trees, merger } = engine.files;
  const { inFolder, mixed } = await withoutEarlier(
    changes,
    wanted.chat?.earlier ?? [],
    merger.merge,
  );
  const added = wanted.chat ? [] : pathsOf(inFolder.filter(({ before }) => !before));
  const warnings = [
    mixed.length > 0 &&
      `The edits of ${listed(mixed)} lie on uncommitted ones from before, so they are no part of the correction, and an undo leaves them.`,
    added.length > 0 &&
      `These new files become part of the correction, so an undo deletes them: ${listed(added, 10)}. Ignore or move any that do not belong.`,
  ].filter((warning) => warning !== false);
  const unapplied = await trees.diff(applied_tree, draft.tree);
  const picked = await new Rebase(merger.merge, unapplied, merger.treeMerger(applied_tree)).pick(
    inFolder,
  );
  if ("changes" in picked) return { draft, edits: { inFolder, onPlan: picked.changes, warnings } };
  const conflicts = picked.conflicts.map(({ path }) => path);
  throw new RegraftError(
    "conflict",
    `Your edits of ${listed(conflicts)} conflict with changes of the plan that are not applied yet.`,
    { plan_id: root.id, conflicts },
  );
}

/** The changes, less what was edited `earlier`. Paths in which the two cannot be told apart are left out. */
async function withoutEarlier(
  changes: readonly Change[],
  earlier: readonly Change[],
  merge: MergeFile,
) {
  const atStart = new Map(earlier.map(({ path, after }) => [path, after]));
  const inFolder: Change[] = [];
  const mixed: string[] = [];
  for (const { path, before, after: now } of changes) {
    const start = atStart.get(path);
    const after =
      start === undefined ? now : await merge({ path, before: start, after: now }, before);
    if (after instanceof Conflict) mixed.push(path);
    else if (!sameFile(before, after)) inFolder.push({ path, before, after });
  }
  return { inFolder, mixed };
}

/** What a pull brought in, or another agent wrote, is not the correction. */
async function ofRecorded(engine: Engine, id: string, { isDryRun, chat }: EditsWanted) {
  const { store, location } = engine;
  if (!isDryRun) await drain(engine, id);
  const root = await getRoot(store.db, id);
  const recorder = await Recorder.of(engine, root, await snapshotFolder(engine, root), {
    isDryRun,
  });
  const state = await loadRecorder(store.db, location.worktree);
  const others = chat?.caller ? pathsOfOthers(state, chat.caller) : new Set();
  await recorder.addDeparture();
  const changes = (await recorder.unrecorded()).filter(({ path }) => !others.has(path));
  const applied_tree = recorder.applied;
  if (isDryRun) return { draft: recorder.draft, changes, applied_tree };

  const taken = new Set(pathsOf(changes));
  state.claims = state.claims.filter(([path]) => !taken.has(path));
  await recorder.commit((tx) => saveRecorder(tx, location.worktree, state));
  return { draft: await Draft.of(engine, await getRoot(store.db, id)), changes, applied_tree };
}

async function ofOther(engine: Engine, root: Root) {
  const { files } = engine;
  const { tree } = await files.snapshot(root.applied_tree);
  const changes = await files.trees.diff(root.applied_tree, tree);
  const draft = await Draft.of(engine, root);
  return {
    draft,
    applied_tree: root.applied_tree,
    changes: root.origin === "imported" ? await asCommitted(engine, root, changes) : changes,
  };
}

/** An imported plan holds files as git commits them, so what a checkout does to them is no edit. */
async function asCommitted(engine: Engine, root: Root, all: readonly Change[]): Promise<Change[]> {
  const { objects } = engine.files;
  const submodules = pathsOf(all.filter(({ before }) => before?.mode === GITLINK));
  const changes = all.filter(
    ({ path }) => !submodules.some((it) => `${path}/`.startsWith(`${it}/`)),
  );
  const unchanged = changes
    .map((change) => ({ ...change, after: change.before }))
    .filter(({ before }) => before);
  const trees = { from: root.applied_tree, to: root.applied_tree };
  const converted = await changesForFolder(engine, root, trees, unchanged);
  const checkedOut = new Map(converted.changes.map(({ path, before }) => [path, before]));

  const edits: Change[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const expected = checkedOut.get(path) ?? before;
    if (sameFile(expected, after)) continue;
    const bytes = after && !sameFile(expected, before) ? await objects.read(after.oid) : null;
    if (!after || !bytes || isBinary(bytes)) edits.push(change);
    else {
      const oid = objects.put("blob", withoutCrlf(bytes));
      edits.push({ path, before, after: { ...after, oid } });
    }
  }
  return edits;
}
