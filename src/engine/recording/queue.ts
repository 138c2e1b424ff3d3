import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { RepositoryState } from "../../domain/ownership/from-git.js";
import type { TurnEvent } from "../../domain/recording.js";
import type { Snapshot } from "../../files/snapshot/snapshot.js";
import type { OpenTurn } from "../../store/recorders.js";
import { unlessMissing } from "../../system/errno.js";
import { removeAll } from "../../system/folder-tree.js";
import { replaceFile } from "../../system/replace-file.js";
import { BrokenFile, readSideJson } from "../../system/side-file.js";
import type { Engine } from "../engine.js";

/** The working folder at one moment. */
export interface FolderSnapshot extends Snapshot {
  head: string | null;
  branch: string | null;
  /** By folder, with "" for the top one. An entry of store format 1 has none. */
  repositories?: Record<string, RepositoryState>;
}

export interface Entry {
  event: TurnEvent;
  at: number;
  /** The snapshot, or null for an event that takes none. The name is part of the stored format. */
  look: FolderSnapshot | null;
  copies?: OpenTurn["copies"];
}

const [WITH_SNAPSHOT, WITHOUT] = [".look.json", ".note.json"];

const isEntry = (name: string) => name.endsWith(WITH_SNAPSHOT) || name.endsWith(WITHOUT);

export function capturesFolder({ location }: Engine): string {
  return join(location.storeDir, "captures", location.worktree);
}

/** Events wait in files, which a hook can write whatever holds the plan or the database. */
export function enqueue(engine: Engine, entry: Entry): string {
  // The system's monotonic clock orders the entries of one millisecond.
  const order = `${entry.at}-${String(process.hrtime.bigint()).padStart(20, "0")}`;
  const name = order + (entry.look ? WITH_SNAPSHOT : WITHOUT);
  replaceFile(join(capturesFolder(engine), name), JSON.stringify(entry));
  return name;
}

/** The names of the entries, oldest first. */
export function queued(engine: Engine): string[] {
  const names = unlessMissing(() => readdirSync(capturesFolder(engine))) ?? [];
  return names.filter(isEntry).sort();
}

export function countSnapshots(engine: Engine): number {
  return queued(engine).filter((name) => name.endsWith(WITH_SNAPSHOT)).length;
}

function readEntryFile(file: string): Entry | BrokenFile | null {
  return readSideJson<Entry>(
    file,
    ({ event, look }) =>
      typeof event?.type === "string" && (look === null || /^[\da-f]{40}$/.test(look?.tree ?? "")),
  );
}

export function readEntry(engine: Engine, name: string): Entry | BrokenFile | null {
  return readEntryFile(join(capturesFolder(engine), name));
}

export function dequeue(engine: Engine, name: string): void {
  removeAll(join(capturesFolder(engine), name));
}

/** The entries that wait, in any worktree. */
export function allQueued({ location }: Engine): (Entry | BrokenFile)[] {
  const folder = join(location.storeDir, "captures");
  const names =
    unlessMissing(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
  return names.filter(isEntry).flatMap((name) => readEntryFile(join(folder, name)) ?? []);
}

/** The trees of the snapshots that wait. A broken entry is never recorded, so it needs none. */
export function queuedTrees(engine: Engine): string[] {
  return allQueued(engine).flatMap((entry) =>
    entry instanceof BrokenFile ? [] : (entry.look?.tree ?? []),
  );
}
