import { existsSync } from "node:fs";
import { RegraftError } from "../domain/errors.js";
import { counted } from "../domain/text.js";
import type { GcResult } from "../domain/upkeep.js";
import { findDamaged, findReachable, type Reached } from "../files/reachable.js";
import { keepOnly } from "../files/repack.js";
import { listNeeds } from "../store/needs.js";
import { compact, findDamage } from "../store/upkeep.js";
import { diskUse } from "../system/folder-tree.js";
import type { Engine } from "./engine.js";
import { queuedTrees } from "./recording/queue.js";
import { withNoWriters } from "./store-lock.js";

/** Every object that a revision, a retry, an unfinished apply or a queued snapshot needs. */
export async function neededObjects(engine: Engine): Promise<Reached> {
  const queued = queuedTrees(engine);
  const needs = await listNeeds(engine.store.db);
  return findReachable(engine.files, { ...needs, trees: [...needs.trees, ...queued] });
}

/** Frees the scratch checkouts and the objects that nothing needs, and packs the rest. */
export async function collectGarbage(engine: Engine): Promise<GcResult> {
  const { location, store, files } = engine;
  if (!existsSync(files.objects.folder)) return { checkouts: 0, freed_bytes: 0, store_bytes: 0 };
  const before = diskUse(location.storeDir);
  // First, since on a full disk it is what makes room for the new pack.
  const checkouts = files.checkouts.clear();
  await withNoWriters(engine, async () => {
    // In a damaged store, what looks like garbage may be all that is left of something.
    const [damage] = await findDamage(store.db);
    if (damage)
      throw new RegraftError(
        "store_failed",
        `The database is damaged (${damage}), so no object was deleted.`,
      );
    const needed = await neededObjects(engine);
    const { size } = await findDamaged(files.objects, needed);
    if (size > 0) {
      throw new RegraftError(
        "missing_object",
        `The store lacks ${counted(size, "object")} that a plan needs, so none was deleted.`,
      );
    }
    files.forgetSnapshots();
    await keepOnly(files.objects, needed);
    await compact(store.db);
  });
  const store_bytes = diskUse(location.storeDir);
  return {
    checkouts: checkouts.count,
    freed_bytes: checkouts.bytes + Math.max(0, before - store_bytes),
    store_bytes,
  };
}
