import { accessSync, constants, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { BYTES_PER_MB } from "../../domain/limits.js";
import { counted, listed } from "../../domain/text.js";
import type { Check } from "../../domain/upkeep.js";
import { findDamaged } from "../../files/reachable.js";
import { listRoots } from "../../store/plans.js";
import { findDamage } from "../../store/upkeep.js";
import type { Engine } from "../engine.js";
import { neededObjects } from "../gc.js";
import { captureStatus } from "../recording/capture-log.js";
import { check, failed, ok, warning } from "./check.js";

const LOW_SPACE_MB = 100;

export const restoreAdvice = (storeDir: string) =>
  `Restore ${storeDir} from a backup, or move it away to start afresh. Your own files do not depend on it.`;

export function checkDisk(storeDir: string): Promise<Check> {
  return check("disk", `Make ${storeDir} writable for your user.`, () => {
    accessSync(storeDir, constants.W_OK);
    const { bavail, bsize } = statfsSync(storeDir);
    const free = Math.floor((bavail * bsize) / BYTES_PER_MB);
    if (free >= LOW_SPACE_MB) return ok(`${storeDir} is writable`);
    return warning(
      `Only ${free} MB are free for the store.`,
      "Free some space, and run `agents gc`.",
    );
  });
}

export async function checkContents(engine: Engine): Promise<Check[]> {
  const { store, files, location } = engine;
  const restore = restoreAdvice(location.storeDir);
  const database = await check("database", restore, async () => {
    const damage = await findDamage(store.db);
    if (damage.length > 0) return failed(`It is damaged: ${listed(damage, 3)}.`, restore);
    return ok(`${counted((await listRoots(store.db)).length, "plan")}, whole`);
  });
  if (database.status === "failed") return [database];

  const objects = await check("objects", restore, async () => {
    const needed = await neededObjects(engine);
    const damaged = await findDamaged(files.objects, needed);
    if (damaged.size === 0) return ok(`${needed.size} needed, all whole`);
    const names = Array.from(damaged, ([oid, { type, path }]) => `${oid} (${path || type})`);
    return failed(
      `Missing or damaged: ${listed(names)}.`,
      `If you have such a file as it was, delete any damaged copy under ${files.objects.folder}, and run \`git --git-dir="${dirname(files.objects.folder)}" hash-object -w FILE\`. If not: ${restore}`,
    );
  });

  const unfinished = await check("work", restore, async () => {
    const halfway = (await listRoots(store.db)).find(
      ({ applying, archived_at }) => applying && !archived_at,
    );
    if (halfway)
      return warning("An apply has not ended.", `Run \`agents plan apply ${halfway.id}\`.`);
    const { failures, last_at } = captureStatus(engine);
    const last = failures.at(-1);
    if (last && last.at >= (last_at ?? last.at)) {
      return warning(
        `The last capture failed: ${last.message}`,
        "Mend that. The changes are still in your folder, and the next turn records them.",
      );
    }
    return ok("nothing was left halfway");
  });
  return [database, objects, unfinished];
}
