import { dirname, join } from "node:path";
import type { Check } from "../../../domain/plan/reports.js";
import { counted, listed, shellWord } from "../../../domain/text.js";
import { findDamaged } from "../../../files/git/gc.js";
import { brokenFixedParts, hasObjects } from "../../../files/git/objects.js";
import { databaseLost, startAfresh } from "../../../store/damage.js";
import { findDamage } from "../../../store/maintenance.js";
import { listRoots } from "../../../store/plans.js";
import { DATABASE_FILE } from "../../../store/store.js";
import { BrokenFile } from "../../../system/side-file.js";
import type { Engine } from "../../engine.js";
import { captureStatus } from "../../recording/capture-log.js";
import { allQueued } from "../../recording/queue.js";
import { assertObjectsExist, neededObjects } from "../gc.js";
import { assertDatabaseIsNewest } from "../pairing.js";
import { check, failed, ok, warning } from "./check.js";

export const restoreAdvice = (storeDir: string) =>
  `Restore ${storeDir} from a backup. ${startAfresh(storeDir)}`;

export async function checkContents(engine: Engine): Promise<Check[]> {
  const { store, files, location } = engine;
  const restore = restoreAdvice(location.storeDir);
  const database = await check("database", restore, async () => {
    const damage = await findDamage(store.db);
    if (damage.length > 0) {
      throw databaseLost(
        join(location.storeDir, DATABASE_FILE),
        `is damaged: ${listed(damage, 3)}`,
      );
    }
    assertDatabaseIsNewest(engine);
    return ok(`${counted((await listRoots(store.db)).length, "plan")}, whole`);
  });
  if (database.status === "failed") return [database];

  const objects = await check("objects", restore, async () => {
    assertObjectsExist(engine);
    const gitDir = dirname(files.objects.folder);
    const parts = brokenFixedParts(gitDir);
    if (parts.length > 0) {
      return failed(
        `${gitDir} is damaged in ${listed(parts)}, where no stored file is kept.`,
        "Run `agents gc`, which writes those parts again.",
      );
    }
    const needed = await neededObjects(engine);
    const damaged = await findDamaged(files.objects, needed);
    if (damaged.size === 0) return ok(`${needed.size} needed, all whole`);
    if (damaged.size === needed.size && hasObjects(gitDir)) {
      return failed(
        "None of the stored files is one that the database names, so either they are damaged or the two are of different stores.",
        restore,
      );
    }
    const names = Array.from(damaged, ([oid, { type, path }]) => `${oid} (${path || type})`);
    return failed(
      `Missing or damaged: ${listed(names)}.`,
      `If you have such a file as it was, delete any damaged copy under ${files.objects.folder}, and run \`git --git-dir=${shellWord(gitDir)} hash-object -w FILE\`. If not, restore ${gitDir} from a backup. ${startAfresh(location.storeDir)}`,
    );
  });

  const unfinished = await check("work", restore, async () => {
    const halfway = (await listRoots(store.db)).find(
      ({ applying, archived_at }) => applying && !archived_at,
    );
    if (halfway)
      return warning("An apply has not ended.", `Run \`agents plan apply ${halfway.id}\`.`);
    const broken = allQueued(engine).filter((entry) => entry instanceof BrokenFile);
    if (broken.length > 0) {
      return warning(
        `A queued event cannot be recorded: ${listed(broken.map(({ message }) => message))}.`,
        `Run \`rm -rf ${broken.map(({ file }) => shellWord(file)).join(" ")}\`. The changes are still in your folder, and the next turn records them.`,
      );
    }
    const { failures, last_at } = captureStatus(engine);
    const last = failures.at(-1);
    if (last && last.at >= (last_at ?? last.at)) {
      return warning(
        `The last capture failed: ${last.message}`,
        "Mend that, if it lasts. The changes are still in your folder, and the next turn records them.",
      );
    }
    return ok("nothing was left halfway");
  });
  return [database, objects, unfinished];
}
