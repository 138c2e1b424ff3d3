import { asRegraftError, type ErrorCode } from "../../domain/errors.js";
import { getRoot, listRoots, type Root } from "../../store/plans.js";
import { loadRecorder, type RecorderState, saveRecorder } from "../../store/recorders.js";
import { BrokenFile } from "../../system/side-file.js";
import type { Engine } from "../engine.js";
import { ifUnlocked } from "../locks.js";
import { planToRecordIn } from "./after-import.js";
import { noteFailure } from "./capture-log.js";
import { dropCopies } from "./copies.js";
import { follow, takeNote } from "./events.js";
import { recordedPlan } from "./plans.js";
import { dequeue, type Entry, type FolderSnapshot, queued, readEntry } from "./queue.js";
import { Recorder } from "./recorder.js";
import { startRecorded } from "./start.js";
import { Turns } from "./turns.js";

/** Failures that say nothing of the event, such as a full disk. */
const TRANSIENT: readonly ErrorCode[] = ["store_failed", "file_failed", "git_failed"];

/**
 * Records the queued events in order, up to the first whose plan is busy. The caller holds the
 * folder's lock, and names the plan whose lock it holds as well.
 */
export async function drain(engine: Engine, heldPlan?: string): Promise<void> {
  for (const name of queued(engine)) {
    try {
      if (!(await recordEntry(engine, name, heldPlan))) return;
    } catch (thrown) {
      const { code, message } = asRegraftError(thrown);
      if (TRANSIENT.includes(code)) throw thrown;
      // It would fail again, and hold up all behind it. Its changes are still in the folder.
      noteFailure(engine, `An event could not be recorded: ${message}`);
    }
    dequeue(engine, name);
  }
}

/** False where its plan is busy. */
async function recordEntry(engine: Engine, name: string, heldPlan?: string): Promise<boolean> {
  const { store, location } = engine;
  const state = await loadRecorder(store.db, location.worktree);
  if (state.last_entry === name) return true;
  state.last_entry = name;
  const entry = readEntry(engine, name);
  if (entry === null) return true;
  if (entry instanceof BrokenFile) throw entry;
  const { look: snapshot } = entry;
  if (snapshot) {
    const { id } = await planFor(engine, entry, snapshot, state);
    const take = () => recordEvent(engine, id, entry, snapshot, state).then(() => true);
    return (await (id === heldPlan ? take() : ifUnlocked(engine, id, take))) ?? false;
  }
  takeNote(state, entry);
  await store.write((tx) => saveRecorder(tx, location.worktree, state));
  return true;
}

/** Where a plan is archived during a turn, the next one starts from before that turn. */
async function planFor(
  engine: Engine,
  { event }: Entry,
  snapshot: FolderSnapshot,
  state: RecorderState,
): Promise<Root> {
  const existing = await (event.type === "turn_started" ? planToRecordIn : recordedPlan)(engine);
  if (existing) return existing;
  const last = (await listRoots(engine.store.db)).find(({ id }) => id === state.plan_id);
  const start = last && {
    tree: last.applied_tree,
    head: last.last_snapshot?.head ?? last.base_commit,
    repositories: last.last_snapshot?.repositories,
  };
  const root = await startRecorded(engine, {
    ...snapshot,
    ...(event.type !== "turn_started" && start),
  });
  state.plan_id = root.id;
  return root;
}

async function recordEvent(
  engine: Engine,
  id: string,
  entry: Entry,
  snapshot: FolderSnapshot,
  state: RecorderState,
) {
  const recorder = await Recorder.of(engine, await getRoot(engine.store.db, id), snapshot);
  // All that happened since this plan last saw the folder cannot be put down to one turn.
  const presumed = state.plan_id === null || state.plan_id === id ? undefined : null;
  state.plan_id = id;

  await follow({ turns: new Turns(engine, recorder, state), state, presumed }, entry);
  await recorder.commit((tx) => saveRecorder(tx, engine.location.worktree, state));
  // An entry behind this one may need its copies.
  if (queued(engine).length === 1) dropCopies(engine, state);
  if (recorder.conflicts.length > 0) {
    noteFailure(
      engine,
      `${recorder.conflictError().message} Run \`agents plan apply --markers ${recorder.draft.root.id}\`.`,
    );
  }
}
