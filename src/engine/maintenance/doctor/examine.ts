import { existsSync } from "node:fs";
import { join } from "node:path";
import { asRegraftError } from "../../../domain/errors.js";
import type { Check } from "../../../domain/plan/reports.js";
import { Keys } from "../../../domain/secrets.js";
import { locate } from "../../../files/location.js";
import { ProjectSettings } from "../../../settings/project-settings.js";
import { listRoots } from "../../../store/plans.js";
import { DATABASE_FILE } from "../../../store/store.js";
import type { Environment } from "../../../system/environment.js";
import type { Engine } from "../../engine.js";
import { wasInUse } from "../pairing.js";
import { failed, ok } from "./check.js";
import { checkCache, checkDisk } from "./disk.js";
import { checkActor, checkConfinement, checkGit, checkSettings } from "./setup.js";
import { checkContents, restoreAdvice } from "./store.js";

type WithEngine = <T>(work: (engine: Engine) => Promise<T>) => Promise<T>;

/** Checks the set-up and the store, even one that cannot be opened. It changes neither. */
export async function examine(
  folder: string,
  env: Environment,
  withEngine: WithEngine,
): Promise<Check[]> {
  const git = await checkGit(env);
  if (git.status === "failed") return [git];
  const location = await locate(folder, env);
  const setup = { env, location, settings: new ProjectSettings(location.storeDir, env) };
  const { checks, actor } = await examineStore(location.storeDir, withEngine);
  const settings = await checkSettings(setup);
  const steps =
    settings.status === "failed"
      ? []
      : [await checkActor(setup, actor), await checkConfinement(setup)];
  return new Keys(env).hideIn([git, settings, ...steps, await checkCache(env), ...checks]);
}

async function examineStore(
  storeDir: string,
  withEngine: WithEngine,
): Promise<{ checks: Check[]; actor: string | null }> {
  const none = { name: "database", ...ok("none yet; the first plan makes it") };
  if (!existsSync(storeDir)) return { checks: [none], actor: null };
  const disk = await checkDisk(storeDir);
  try {
    if (
      disk.status !== "failed" &&
      !existsSync(join(storeDir, DATABASE_FILE)) &&
      !wasInUse(storeDir)
    ) {
      return { checks: [disk, none], actor: null };
    }
    return await withEngine(async (engine) => {
      const checks = [disk, ...(await checkContents(engine))];
      const latest =
        checks[1]?.status === "ok" ? (await listRoots(engine.store.db)).at(-1) : undefined;
      return { checks, actor: latest?.settings.actor ?? latest?.last_actor ?? null };
    });
  } catch (thrown) {
    const { code, message, hint: own = restoreAdvice(storeDir) } = asRegraftError(thrown);
    const hint =
      code === "store_too_new"
        ? "Upgrade Regraft."
        : (disk.status === "failed" && disk.hint) || own;
    return { checks: [disk, { name: "database", ...failed(message, hint) }], actor: null };
  }
}
