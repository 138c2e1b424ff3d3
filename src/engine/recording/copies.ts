// A copy of each file just after a tool wrote it, which shows later what was edited on top.
// The file may be an ignored one, so copies stay out of the object store, and go at the next snapshot.

import { lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { objectId } from "../../files/git/objects.js";
import type { OpenTurn, RecorderState } from "../../store/recorders.js";
import { unlessMissing } from "../../system/errno.js";
import { removeAll } from "../../system/folder-tree.js";
import { BrokenFile, readSideFile, writeSideFile } from "../../system/side-file.js";
import type { Engine } from "../engine.js";
import { noteFailure, notingFailure } from "./capture-log.js";
import { capturesFolder } from "./queue.js";

const MAX_BYTES = 4 * 1024 * 1024;

const copiesFolder = (engine: Engine) => join(capturesFolder(engine), "copies");

/** A file that is large, or no plain file, gets an ID that no copy has. */
export function keepCopies(engine: Engine, paths: readonly string[]): OpenTurn["copies"] {
  return paths.map((path) => {
    const file = join(engine.location.root, path);
    const stats = unlessMissing(() => lstatSync(file));
    if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) return [path, "none"];
    const bytes = unlessMissing(() => readFileSync(file));
    if (!bytes) return [path, null];
    const oid = objectId("blob", bytes);
    notingFailure(engine, `No copy of ${path} was kept`, () => {
      mkdirSync(copiesFolder(engine), { recursive: true, mode: 0o700 });
      writeSideFile(join(copiesFolder(engine), oid), bytes);
    });
    return [path, oid];
  });
}

/** Puts a copy into the object store. False where it is gone, or a power cut has damaged it. */
export function storeCopy(engine: Engine, oid: string): boolean {
  const file = join(copiesFolder(engine), oid);
  const bytes = readSideFile(file);
  if (!bytes) return false;
  if (bytes instanceof BrokenFile || objectId("blob", bytes) !== oid) {
    noteFailure(
      engine,
      `The copy ${file} is damaged, so later edits of that file cannot be told from the turn's own.`,
    );
    return false;
  }
  engine.files.objects.put("blob", bytes);
  return true;
}

/** Deletes the copies that no open turn needs. */
export function dropCopies(engine: Engine, { conversations }: RecorderState): void {
  const folder = copiesFolder(engine);
  const needed = new Map(conversations.flatMap(({ open }) => open?.copies ?? []));
  const kept = new Set(needed.values());
  notingFailure(engine, "Old copies were not deleted", () => {
    for (const name of unlessMissing(() => readdirSync(folder)) ?? []) {
      // Another hook may be writing a temporary file.
      if (!kept.has(name) && !name.endsWith(".tmp")) removeAll(join(folder, name));
    }
  });
}
