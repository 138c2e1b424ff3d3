import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { RegraftError } from "../../domain/errors.js";
import type { GcResult } from "../../domain/plan/reports.js";
import { counted } from "../../domain/text.js";
import { findDamaged, findReachable, keepOnly, type Reached } from "../../files/git/gc.js";
import { brokenFixedParts, writeFixedParts } from "../../files/git/objects.js";
import { databaseLost, startAfresh } from "../../store/damage.js";
import { compact, findDamage, listReferences } from "../../store/maintenance.js";
import { DATABASE_FILE } from "../../store/store.js";
import { diskUse } from "../../system/folder-tree.js";
import type { Engine } from "../engine.js";
import { withNoWriters } from "../locks.js";
import { queuedTrees } from "../recording/queue.js";
import { assertDatabaseIsNewest } from "./pairing.js";

/** Every object that a revision, a retry, an unfinished apply or a queued snapshot needs. */
export async function neededObjects(engine: Engine): Promise<Reached> {
  const queued = queuedTrees(engine);
  const needs = await listReferences(engine.store.db);
  return findReachable(engine.files, { ...needs, trees: [...needs.trees, ...queued] });
}

/** A store that never had a plan has lost nothing with its objects. */
export function assertObjectsExist({ location, store, files }: Engine): void {
  if (existsSync(files.objects.folder) || store.decisionCount === 0) return;
  const gitDir = dirname(files.objects.folder);
  const gone = existsSync(gitDir) ? files.objects.folder : gitDir;
  throw new RegraftError(
    "missing_object",
    `${gone} is missing, and with it the contents of all stored files.`,
    {
      hint: `Restore that folder from a backup. ${startAfresh(location.storeDir)}`,
    },
  );
}

/** Frees the scratch checkouts and the objects that nothing needs, and packs the rest. */
export async function collectGarbage(engine: Engine): Promise<GcResult> {
  const { location, store, files } = engine;
  if (!existsSync(join(location.storeDir, DATABASE_FILE)))
    return { checkouts: 0, freed_bytes: 0, store_bytes: 0 };
  const before = diskUse(location.storeDir);
  assertDatabaseIsNewest(engine);
  assertObjectsExist(engine);
  // First, since on a full disk it is what makes room for the new pack.
  const checkouts = files.checkouts.clear();
  await withNoWriters(engine, async () => {
    // In a damaged store, what looks like garbage may be all that is left of something.
    const [damage] = await findDamage(store.db);
    if (damage) {
      throw databaseLost(
        join(location.storeDir, DATABASE_FILE),
        `is damaged (${damage}), so no object was deleted`,
      );
    }
    const gitDir = dirname(files.objects.folder);
    if (brokenFixedParts(gitDir).length > 0) writeFixedParts(gitDir);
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
