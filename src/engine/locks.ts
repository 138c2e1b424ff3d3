// The three locks, in the order in which they are taken. A plan's lock makes one command its only
// writer. The folder's lock keeps snapshots and applies apart. The objects' lock is shared by all
// that write objects, and `gc` takes it alone.

import { join } from "node:path";
import { RegraftError, ValueError } from "../domain/errors.js";
import { getRoot, type Root } from "../store/plans.js";
import { awaitLock, lockAs, tryLock } from "../system/lock.js";
import type { Engine } from "./engine.js";
import { endAbandoned } from "./maintenance/abandoned.js";

function lockFile({ location }: Engine, name: string): string {
  return join(location.storeDir, "locks", name);
}

const folderLock = ({ location }: Engine) => `${location.worktree}/folder`;

/** Does some work as the only holder of a named lock. `what` names it for one who must wait. */
async function withLock<T>(
  engine: Engine,
  lock: { name: string; what: string; holder: string; plan_id?: string; waitMs?: number },
  work: () => Promise<T>,
): Promise<T> {
  const taken = await lockAs(lockFile(engine, lock.name), lock.holder, lock.waitMs);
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
const FOLDER_WAIT_MS = 15_000;

/** Does some work while nothing else of ours reads or writes the working folder. */
export function withFolderLock<T>(
  engine: Engine,
  holder: string,
  work: () => Promise<T>,
): Promise<T> {
  const name = folderLock(engine);
  return withLock(engine, { name, what: "The folder", holder, waitMs: FOLDER_WAIT_MS }, work);
}

/** Does some work as a plan's only writer. The work gets the plan as it is once the lock is held. */
export function withPlanLock<T>(
  engine: Engine,
  rootId: string,
  holder: string,
  work: (root: Root) => Promise<T>,
): Promise<T> {
  return withLock(
    engine,
    { name: rootId, what: `Plan ${rootId}`, holder, plan_id: rootId },
    async () => {
      await endAbandoned(engine, rootId);
      return work(await getRoot(engine.store.db, rootId));
    },
  );
}

/** Two commands that both took in the same plan would store it twice. It comes before a plan's lock. */
export function withReceivingLock<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  const lock = { name: "receiving", what: "The store", holder: "a plan that is arriving" };
  return withLock(engine, { ...lock, waitMs: FOLDER_WAIT_MS }, work);
}

/** Runs a task unless the plan has a writer now. */
export async function ifUnlocked<T>(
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

export function ifFolderUnlocked<T>(engine: Engine, task: () => Promise<T>): Promise<T | null> {
  return ifUnlocked(engine, folderLock(engine), task);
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

const OBJECTS_WAIT_MS = { shared: 30_000, exclusive: 1_000 };
const BUSY = {
  shared: "The store is busy with a gc.",
  exclusive: "The store is in use by a run, a correction or a capture.",
};

async function withObjectsLock<T>(
  engine: Engine,
  kind: keyof typeof BUSY,
  work: () => Promise<T>,
): Promise<T> {
  const lock = await awaitLock(lockFile(engine, "objects"), kind, OBJECTS_WAIT_MS[kind]);
  if (!lock) throw new RegraftError("plan_busy", BUSY[kind]);
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** Does work that writes objects. Until a record points at them, a gc would take them for garbage. */
export function writingObjects<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  return withObjectsLock(engine, "shared", () => engine.files.objects.whileKept(work));
}

export function withNoWriters<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  return withObjectsLock(engine, "exclusive", work);
}
