import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Check, GcResult, Notice } from "./domain/plan/reports.js";
import { Keys } from "./domain/secrets.js";
import { CorrectionService } from "./engine/correct/service.js";
import type { Engine } from "./engine/engine.js";
import { openDatabase, updateMark, wasInUse } from "./engine/maintenance/pairing.js";
import { recover } from "./engine/maintenance/recover.js";
import { PlanService } from "./engine/plans/service.js";
import { noteFailure } from "./engine/recording/capture-log.js";
import { TurnService } from "./engine/recording/service.js";
import { Files, OBJECTS_DIR } from "./files/files.js";
import { createObjectStore } from "./files/git/objects.js";
import { locate } from "./files/location.js";
import { ProjectSettings } from "./settings/project-settings.js";
import { CorrectionAttemptRepository } from "./store/attempt-repository.js";
import { DATABASE_FILE, Store } from "./store/store.js";
import type { Environment } from "./system/environment.js";
import { storeFailed } from "./system/sqlite.js";

export interface OpenOptions {
  /** The variables for settings, keys and child processes; `process.env` unless given. */
  env?: Readonly<Record<string, string | undefined>>;
  /** With false, a folder that has no store gets one only when its first plan is made. */
  create?: boolean;
}

export interface Project {
  /** The top of the working folder. */
  readonly folder: string;
  readonly plans: PlanService;
  readonly corrections: CorrectionService;
  readonly attempts: CorrectionAttemptRepository;
  readonly settings: ProjectSettings;
  /** @internal */
  readonly turns: TurnService;
  /** What processes that died had left behind when the project was opened. */
  readonly notices: readonly Notice[];
  /** Frees the scratch checkouts and the stored files that no plan needs. */
  gc(): Promise<GcResult>;
  close(): Promise<void>;
}

/** Opens the project that a folder lies in, and creates its store if needed. */
export async function openProject(folder: string, options: OpenOptions = {}): Promise<Project> {
  const { env = { ...process.env }, create = true } = options;
  const { engine, close } = await openEngine(folder, env, create);
  try {
    return {
      folder: engine.location.root,
      plans: new PlanService(engine),
      corrections: new CorrectionService(engine),
      attempts: new CorrectionAttemptRepository(engine),
      settings: engine.settings,
      turns: new TurnService(engine),
      notices: await recover(engine),
      gc: async () => (await import("./engine/maintenance/gc.js")).collectGarbage(engine),
      close: () => updateMark(engine).finally(close),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** @internal What `doctor` finds. */
export async function examineProject(folder: string, env: Environment): Promise<Check[]> {
  const { examine } = await import("./engine/maintenance/doctor/examine.js");
  return examine(folder, env, async (work) => {
    const { engine, close } = await openEngine(folder, env, false);
    return work(engine).finally(close);
  });
}

async function openEngine(folder: string, env: Environment, create: boolean) {
  const location = await locate(folder, env);
  const hasStore = () =>
    existsSync(join(location.storeDir, DATABASE_FILE)) || wasInUse(location.storeDir);

  const settings = new ProjectSettings(location.storeDir, env);
  const keys = new Keys(env);
  const rules = {
    keys,
    maxFileMb: () => settings.get("max_file_mb").value,
    mergesLikeGit: () => settings.get("merge_like_git").value,
  };
  const openParts = async (onDisk: boolean) => {
    if (onDisk && !hasStore()) createStoreFolder(location.storeDir);
    const store = await (onDisk ? openDatabase(location.storeDir) : Store.open(null));
    const report = (problem: string) => noteFailure(engine, problem);
    return { store, files: new Files(location, store.id, env, rules, report) };
  };
  const close = () => {
    engine.files.close();
    return engine.store.close();
  };
  let created = create || hasStore() ? Promise.resolve() : null;
  const engine: Engine = {
    location,
    env,
    settings,
    keys,
    ...(await openParts(created !== null)),
    createStore() {
      created ??= openParts(true).then(async (parts) => {
        await close();
        Object.assign(engine, parts);
      });
      return created;
    },
  };

  return { engine, close };
}

function createStoreFolder(storeDir: string): void {
  try {
    // It holds copies of the project's files, whatever their own permissions.
    mkdirSync(storeDir, { recursive: true, mode: 0o700 });
    // Outside a git folder, this keeps the store out of a repository that is made later.
    writeFileSync(join(storeDir, ".gitignore"), "*\n");
    createObjectStore(join(storeDir, OBJECTS_DIR));
  } catch (error) {
    throw storeFailed(error, storeDir);
  }
}
