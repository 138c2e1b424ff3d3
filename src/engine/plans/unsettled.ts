// The conflicts that applies have left in the working folder. An apply notes where it puts them, so
// that only those few files need to be read to see which are still there.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../../domain/change.js";
import { onDisk } from "../../files/disk.js";
import { FolderReader, Unreadable } from "../../files/snapshot/reader.js";
import { hasErrno } from "../../system/errno.js";
import { BrokenFile, readSideJson, writeSideFile } from "../../system/side-file.js";
import type { Engine } from "../engine.js";
import { noteFailure } from "../recording/capture-log.js";

interface Noted {
  path: string;
  /** It is the plan's version of a file that is not text, and is settled once it is gone. */
  isAside: boolean;
}

/** In a notebook, a line of a cell is an indented JSON string. */
const MARKER = /^(?: +")?(?:<{7} yours|>{7} plan)\b/m;

function hasMarkers(bytes: Buffer): boolean {
  const mayHave = bytes.includes("<<<<<<< yours") || bytes.includes(">>>>>>> plan");
  return mayHave && MARKER.test(bytes.toString("latin1"));
}

const notesFile = ({ location }: Engine) =>
  join(location.storeDir, "folders", location.worktree, "unsettled");

/** It goes by what is written, since a removal with markers has them in the plan's own files. */
export async function noteUnsettled(
  engine: Engine,
  writes: readonly Change[],
  conflicts: readonly string[],
): Promise<void> {
  const asides = new Set(conflicts.map((path) => `${path}.plan`));
  const fresh: Noted[] = [];
  for (const { path, after } of writes) {
    if (!after) continue;
    const bytes = await engine.files.objects.read(after.oid);
    if (asides.has(path) || hasMarkers(bytes)) fresh.push({ path, isAside: asides.has(path) });
  }
  if (fresh.length === 0) return;
  const byPath = new Map([...stillThere(engine), ...fresh].map((noted) => [noted.path, noted]));
  writeSideFile(notesFile(engine), JSON.stringify([...byPath.values()]));
}

export function findUnsettled(engine: Engine): string[] {
  return stillThere(engine)
    .map(({ path }) => path)
    .sort();
}

function stillThere(engine: Engine): Noted[] {
  const { root } = engine.location;
  const folder = new FolderReader(root, engine.files.objects);
  return readNotes(engine).filter(({ path, isAside }) => {
    try {
      if (!folder.stat(path)?.isFile()) return false;
      return isAside || hasMarkers(readFileSync(onDisk(root, path)));
    } catch (error) {
      // An editor may be replacing it just now. One that may not be read is not known to be settled.
      if (error instanceof Unreadable || hasErrno(error, "ENOENT", "EACCES")) return true;
      throw error;
    }
  });
}

function readNotes(engine: Engine): Noted[] {
  const notes = readSideJson<Noted[]>(
    notesFile(engine),
    (list) => Array.isArray(list) && list.every((it) => typeof it?.path === "string"),
  );
  if (!(notes instanceof BrokenFile)) return notes ?? [];
  noteFailure(engine, `The list of unsettled conflicts starts again, because ${notes.message}.`);
  writeSideFile(notesFile(engine), "[]");
  return [];
}
