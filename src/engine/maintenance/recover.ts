import type { Change } from "../../domain/change.js";
import { messageOf } from "../../domain/errors.js";
import type { Notice } from "../../domain/plan/reports.js";
import { listRoots } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import { ifFolderUnlocked, ifUnlocked } from "../locks.js";
import { noteFailure } from "../recording/capture-log.js";
import { countSnapshots } from "../recording/queue.js";
import { correctionsUnderWay, endAbandoned } from "./abandoned.js";

/** Cleans up after processes that died. It runs whenever a project is opened. */
export async function recover(engine: Engine): Promise<Notice[]> {
  const { db } = engine.store;
  const notices: Notice[] = [];
  const underWay = await correctionsUnderWay(engine);
  for (const plan_id of new Set(underWay.map(({ root_id }) => root_id))) {
    notices.push(
      ...((await ifUnlocked(engine, plan_id, () => endAbandoned(engine, plan_id))) ?? []),
    );
  }
  for (const { id, applying, worktree, archived_at } of await listRoots(db)) {
    if (!applying || archived_at || worktree !== engine.location.worktree) continue;
    await ifUnlocked(engine, id, async () => {
      await ifFolderUnlocked(engine, () => putFilesBack(engine, applying.writes));
      notices.push({ kind: "apply_unfinished", plan_id: id });
    });
  }
  if (countSnapshots(engine) > 0) {
    const { drain } = await import("../recording/drain.js");
    // What is queued stays so, and `status` shows why. It must not keep a project from opening.
    await ifFolderUnlocked(engine, () => drain(engine)).catch((error) =>
      noteFailure(engine, messageOf(error)),
    );
  }
  return notices;
}

/** A file that a killed apply had set aside must not look deleted, to the user or to a snapshot. */
async function putFilesBack({ location, files }: Engine, writes: readonly Change[]): Promise<void> {
  const { Swapper } = await import("../../files/apply/swap.js");
  const swapper = new Swapper(location.root, files.objects);
  for (const { path } of writes) swapper.putBack(path);
}
