// Brings a recorded plan up to date with its folder, where no hook has done so.

import { getRoot, type Root } from "../../store/plans.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { ifFolderUnlocked, ifUnlocked, withFolderLock } from "../locks.js";
import { drain } from "./drain.js";
import { findJoining } from "./join.js";
import { Recorder } from "./recorder.js";
import { snapshotFolder } from "./snapshot.js";

/**
 * Before a recorded plan is corrected, whatever is unrecorded in the folder is stored as an outside
 * decision, so that the redo sees today's code. The caller holds the plan's lock.
 */
export function storeUnrecorded(engine: Engine, { id }: Root): Promise<Root> {
  return withFolderLock(engine, "a correction", async () => {
    await drain(engine, id);
    await recordAsOutside(engine, id);
    return getRoot(engine.store.db, id);
  });
}

/** The same, for a caller that holds the folder's lock too. */
export async function recordAsOutside(engine: Engine, id: string): Promise<void> {
  await (await withUnrecorded(engine, await getRoot(engine.store.db, id), false)).commit();
}

/** The same, in memory alone. */
export async function draftWithUnrecorded(engine: Engine, root: Root): Promise<Draft> {
  return (await withUnrecorded(engine, root, true)).draft;
}

export async function withUnrecorded(
  engine: Engine,
  root: Root,
  isDryRun: boolean,
): Promise<Recorder> {
  const recorder = await Recorder.of(engine, root, await snapshotFolder(engine, root), {
    isDryRun,
  });
  await recorder.addOutside(await recorder.unrecorded());
  await recorder.addDeparture();
  return recorder;
}

/** Has the decisions of other plans join, if their work is here. While the plan is busy, they wait. */
export async function joinOtherPlans(engine: Engine, id: string): Promise<void> {
  const join = async () => {
    await drain(engine, id);
    const root = await getRoot(engine.store.db, id);
    const snapshot = await snapshotFolder(engine, root);
    const joining = await findJoining(engine, await Draft.of(engine, root), snapshot.tree);
    if (joining.length > 0)
      await (await Recorder.of(engine, root, snapshot, { joins: true })).commit();
  };
  await ifUnlocked(engine, id, () => ifFolderUnlocked(engine, join));
}
