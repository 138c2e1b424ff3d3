import { join } from "node:path";
import { RegraftError, ValueError } from "../domain/errors.js";
import { getRoot, type Root } from "../store/plans.js";
import { lockAs, tryLock } from "../system/lock.js";
import { endAbandoned } from "./abandoned.js";
import type { Engine } from "./engine.js";
import { writingObjects } from "./store-lock.js";

function lockFile({ location }: Engine, name: string): string {
  return join(location.storeDir, "locks", name);
}

const folderLock = ({ location }: Engine) => `${location.worktree}/folder`;

/** Does some work as the only holder of a named lock. `what` names it for one who must wait. */
async function holding<T>(
  engine: Engine,
  lock: { name: string; what: string; holder: string; plan_id?: string; patienceMs?: number },
  work: () => Promise<T>,
): Promise<T> {
  const taken = await lockAs(lockFile(engine, lock.name), lock.holder, lock.patienceMs);
  if ("heldBy" in taken) {
    throw new RegraftError("plan_busy", `${lock.what} is busy with ${taken.heldBy}.`, {
      plan_id: lock.plan_id,
    });
  }
  try {
    return await writingObjects(engine, work);
  } finally {
    taken.release();
  }
}

/** Those who hold the folder only take a snapshot or write files, so they are worth waiting for. */
const FOLDER_PATIENCE_MS = 15_000;

/** Does some work while nothing else of ours reads or writes the working folder. */
export function holdingFolder<T>(
  engine: Engine,
  holder: string,
  work: () => Promise<T>,
): Promise<T> {
  const name = folderLock(engine);
  return holding(
    engine,
    { name, what: "The folder", holder, patienceMs: FOLDER_PATIENCE_MS },
    work,
  );
}

/** Does some work as a plan's only writer. The work gets the plan as it is once the lock is held. */
export function asWriter<T>(
  engine: Engine,
  rootId: string,
  holder: string,
  work: (root: Root) => Promise<T>,
): Promise<T> {
  return holding(
    engine,
    { name: rootId, what: `Plan ${rootId}`, holder, plan_id: rootId },
    async () => {
      await endAbandoned(engine, rootId);
      return work(await getRoot(engine.store.db, rootId));
    },
  );
}

/** Runs a task unless the plan has a writer now. */
export async function ifIdle<T>(
  engine: Engine,
  rootId: string,
  task: () => Promise<T>,
): Promise<T | null> {
  const lock = tryLock(lockFile(engine, rootId));
  if (!lock) return null;
  try {
    return await writingObjects(engine, task);
  } finally {
    lock.release();
  }
}

export function ifFolderIdle<T>(engine: Engine, task: () => Promise<T>): Promise<T | null> {
  return ifIdle(engine, folderLock(engine), task);
}

/** A plan changes only while it is active, and only from the working folder that made it. */
export function assertChangeable({ location }: Engine, root: Root): void {
  const plan_id = root.id;
  if (root.archived_at !== null) {
    throw new ValueError(`Plan ${plan_id} is archived.`, { code: "plan_not_active", plan_id });
  }
  if (root.worktree !== location.worktree) {
    const owner =
      root.worktree === ""
        ? "the main worktree"
        : `the worktree "${root.worktree.replace("worktrees/", "")}"`;
    throw new ValueError(`Plan ${plan_id} belongs to ${owner}.`, {
      code: "wrong_worktree",
      plan_id,
    });
  }
}
