import { existsSync } from "node:fs";
import { join } from "node:path";
import { asRegraftError } from "../../domain/errors.js";
import { Keys } from "../../domain/keys.js";
import type { Check } from "../../domain/upkeep.js";
import { locate } from "../../files/location.js";
import { ProjectSettings } from "../../settings/project-settings.js";
import { listRoots } from "../../store/plans.js";
import { DATABASE_FILE } from "../../store/store.js";
import type { Environment } from "../../system/environment.js";
import type { Engine } from "../engine.js";
import { failed, ok } from "./check.js";
import { checkActor, checkConfinement, checkGit, checkSettings } from "./setup.js";
import { checkContents, checkDisk, restoreAdvice } from "./store.js";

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
  return new Keys(env).hideIn([git, settings, ...steps, ...checks]);
}

async function examineStore(
  storeDir: string,
  withEngine: WithEngine,
): Promise<{ checks: Check[]; actor: string | null }> {
  if (!existsSync(join(storeDir, DATABASE_FILE))) {
    return {
      checks: [{ name: "database", ...ok("none yet; the first plan makes it") }],
      actor: null,
    };
  }
  const disk = await checkDisk(storeDir);
  try {
    return await withEngine(async (engine) => {
      const checks = [disk, ...(await checkContents(engine))];
      const latest =
        checks[1]?.status === "ok" ? (await listRoots(engine.store.db)).at(-1) : undefined;
      return { checks, actor: latest?.settings.actor ?? latest?.last_actor ?? null };
    });
  } catch (thrown) {
    const { code, message } = asRegraftError(thrown);
    const hint =
      code === "store_too_new" ? "Upgrade Regraft." : (disk.hint ?? restoreAdvice(storeDir));
    return { checks: [disk, { name: "database", ...failed(message, hint) }], actor: null };
  }
}
