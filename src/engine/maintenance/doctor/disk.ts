import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Check } from "../../../domain/plan/reports.js";
import { BYTES_PER_MB } from "../../../domain/step/limits.js";
import { shellWord } from "../../../domain/text.js";
import { checkoutsFolder } from "../../../files/files.js";
import type { Environment } from "../../../system/environment.js";
import { hasErrno } from "../../../system/errno.js";
import { check, type Finding, failed, ok, warning } from "./check.js";

const LOW_SPACE_MB = 100;

/** The first path that the user may not write, down to some depth. Git's objects are read-only. */
function findReadOnly(path: string, depth: number): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || !(stats.isDirectory() || /(store\.db[^/]*|\/lock|\/locks\/[^/.]+)$/.test(path)))
    return undefined;
  try {
    accessSync(path, constants.R_OK | constants.W_OK | (stats.isDirectory() ? constants.X_OK : 0));
  } catch (error) {
    if (hasErrno(error, "EACCES", "EROFS", "EPERM")) return path;
    throw error;
  }
  if (depth === 0 || !stats.isDirectory()) return undefined;
  return readdirSync(path)
    .map((name) => findReadOnly(join(path, name), depth - 1))
    .find(Boolean);
}

function freeSpace(folder: string, what: string): Finding {
  const { bavail, bsize } = statfsSync(folder);
  const free = Math.floor((bavail * bsize) / BYTES_PER_MB);
  if (free >= LOW_SPACE_MB) return ok(`${folder} is writable`);
  return warning(`Only ${free} MB are free for ${what}.`, "Free some space, and run `agents gc`.");
}

export function checkDisk(storeDir: string): Promise<Check> {
  const remedy = `Run \`chmod -R u+rwX ${shellWord(storeDir)}\`. If another user owns it or its disk is read-only, change that first.`;
  return check("disk", remedy, () => {
    const path = findReadOnly(storeDir, 3);
    return path ? failed(`${path} is read-only.`, remedy) : freeSpace(storeDir, "the store");
  });
}

/** The folder of the scratch checkouts, or the one in which it would be made. */
export function checkCache(env: Environment): Promise<Check> {
  const elsewhere = "set XDG_CACHE_HOME to a folder that you can write";
  return check("cache", `Mend that, or ${elsewhere}.`, () => {
    const checkouts = checkoutsFolder(env);
    let folder = checkouts;
    while (!existsSync(folder)) folder = dirname(folder);
    if (!statSync(folder).isDirectory()) {
      return failed(
        `${folder} is not a folder, so no step can run.`,
        `Move it away, or ${elsewhere}.`,
      );
    }
    const isOurs = folder === checkouts;
    const path = findReadOnly(folder, isOurs ? 3 : 0);
    if (!path) return freeSpace(folder, "the checkouts");
    const chmod = `chmod ${isOurs ? "-R " : ""}u+rwX ${shellWord(folder)}`;
    return failed(
      `${path} is read-only, so no step can run there.`,
      `Run \`${chmod}\`, or ${elsewhere}.`,
    );
  });
}
