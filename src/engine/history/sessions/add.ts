// Adds past turns to a recorded plan: before all that it has, or after it.

import { present } from "../../../domain/errors.js";
import { BASE } from "../../../domain/past-turns/order.js";
import type { Keep, PastTurn } from "../../../domain/past-turns/past-turn.js";
import { prependDecisions } from "../../../store/decisions.js";
import { forgetLoaded } from "../../../store/graph.js";
import { getRoot, type Root, updateRoot } from "../../../store/plans.js";
import { loadRecorder, saveRecorder } from "../../../store/recorders.js";
import type { Writer } from "../../../store/schema.js";
import { Draft } from "../../draft.js";
import type { Engine } from "../../engine.js";
import { newestGraph } from "../../lookup.js";
import { conversationOf } from "../../recording/conversations.js";
import type { FolderSnapshot } from "../../recording/queue.js";
import { Recorder } from "../../recording/recorder.js";
import { anchorsAt, anchorsInGit } from "./anchors.js";
import { addDecisions, type Tally } from "./decisions.js";
import { Rebuild } from "./rebuild.js";

/** The caller holds the locks of the plan and of the folder. */
export interface Importing {
  engine: Engine;
  root: Root;
  snapshot: FolderSnapshot;
  keep: Keep;
}

/**
 * The turns lead from a new base to the old one, which the plan had from the time `until`. They
 * become part of every revision, whose files therefore stay as they are.
 */
export async function addEarlier(
  { engine, root, snapshot, keep }: Importing,
  turns: readonly PastTurn[],
  until: number,
): Promise<Tally> {
  const { store, files } = engine;
  const end = { files: await files.trees.list(root.base_tree), head: root.base_commit, at: until };
  const rebuild = new Rebuild(engine, turns, end, keep);
  const { since, holdsWork } = rebuild;
  const anchors = await anchorsInGit(engine, snapshot, { since, end, holdsWork });
  await rebuild.run(anchors);

  const start = {
    base_tree: await files.trees.update(root.base_tree, rebuild.files.get(BASE) ?? []),
    base_commit: anchors.commit,
    branch: turns[0]?.branch ?? root.branch,
  };
  const draft = Draft.ofNewPlan(engine, { ...root, ...start, applied_tree: start.base_tree });
  const stored = await newestGraph(engine, root.id);
  const first = present(
    stored.all().find(({ parent_id }) => parent_id === null),
    "the root",
  );
  await draft.addLive(first, start.base_tree);
  const recorder = Recorder.over(engine, draft, snapshot);
  const tally = await addDecisions(engine, recorder, rebuild, root.base_tree);

  await files.objects.flush();
  const added = draft.graph.live().filter(({ id }) => id !== first.id);
  await store.write(async (tx) => {
    await prependDecisions(tx, root.id, added);
    await updateRoot(tx, root.id, start);
    await recorder.saveSteps(tx);
    await countTurns(engine, tx, root, turns, added.length);
  });
  forgetLoaded(store.db);
  const whole = await Draft.of(engine, await getRoot(store.db, root.id));
  // What was recorded before may use names that are now known to be a turn's.
  await whole.renewMentions(whole.graph.live().filter(({ id }) => stored.find(id)));
  await whole.publish({ kind: "import" });
  return tally;
}

/** The turns lead from the plan's last snapshot to the folder. */
export async function addLater(
  { engine, root, snapshot, keep }: Importing,
  turns: readonly PastTurn[],
): Promise<Tally> {
  const { trees } = engine.files;
  const recorder = await Recorder.of(engine, root, snapshot);
  const end = {
    files: await trees.list(snapshot.tree),
    head: snapshot.head,
    at: Number.POSITIVE_INFINITY,
  };
  const rebuild = new Rebuild(engine, turns, end, keep);
  await rebuild.run(anchorsAt(await trees.list(recorder.applied), end));
  const base = await trees.update(snapshot.tree, rebuild.files.get(BASE) ?? []);
  await recorder.addOutside(await trees.diff(recorder.applied, base));
  const tally = await addDecisions(engine, recorder, rebuild, snapshot.tree);
  if (recorder.conflicts.length > 0) throw recorder.conflictError();
  await recorder.commit((tx) => countTurns(engine, tx, root, turns, 0), "import");
  return tally;
}

/** A session that goes on under the hooks counts on from these turns. */
async function countTurns(
  { location }: Engine,
  tx: Writer,
  root: Root,
  turns: readonly PastTurn[],
  shift: number,
): Promise<void> {
  const state = await loadRecorder(tx, location.worktree);
  for (const turn of turns) conversationOf(state, turn).turns++;
  if (state.correction) state.correction.position += shift;
  await saveRecorder(tx, location.worktree, { ...state, plan_id: root.id });
}
