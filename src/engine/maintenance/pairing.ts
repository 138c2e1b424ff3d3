// Only the database says which objects are in use, so with the wrong database all look like garbage.
// A mark among the objects therefore names their database, and how many decisions it had.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { RegraftError } from "../../domain/errors.js";
import { counted, shellWord } from "../../domain/text.js";
import { OBJECTS_DIR } from "../../files/files.js";
import { hasObjects } from "../../files/git/objects.js";
import { databaseLost } from "../../store/damage.js";
import { listReferences } from "../../store/maintenance.js";
import { DATABASE_FILE, Store } from "../../store/store.js";
import { hasErrno } from "../../system/errno.js";
import { BrokenFile, readSideJson } from "../../system/side-file.js";
import type { Engine } from "../engine.js";

interface Mark {
  id: string;
  decisions: number;
}

const markFile = (storeDir: string) => join(storeDir, OBJECTS_DIR, "database.json");

/** Null for a store of version 0.1.0, and for a mark that another process is writing. */
function readMark(storeDir: string): Mark | null {
  const mark = readSideJson<Mark>(
    markFile(storeDir),
    ({ id, decisions }) => typeof id === "string" && typeof decisions === "number",
  );
  return mark instanceof BrokenFile ? null : mark;
}

/** Whether there must be a database, since objects are written only once there is one. */
export function wasInUse(storeDir: string): boolean {
  return Boolean(readMark(storeDir)?.decisions) || hasObjects(join(storeDir, OBJECTS_DIR));
}

/** Opens a store's database, and refuses one that is lost or is another store's. */
export async function openDatabase(storeDir: string): Promise<Store> {
  const file = join(storeDir, DATABASE_FILE);
  const mustExist = wasInUse(storeDir);
  const mark = readMark(storeDir);
  const store = await Store.open(file, { mustExist });
  if (!mustExist) writeMark(storeDir, store);
  else if (mark && mark.id !== store.id) {
    await store.close();
    throw databaseLost(file, "has been replaced by that of another store");
  }
  return store;
}

/** Brings the mark up to date. Objects without one get it once the database is seen to fit them. */
export async function updateMark(engine: Engine): Promise<void> {
  const { location, store } = engine;
  const mark = readMark(location.storeDir);
  if ((store.decisionCount ?? 0) <= (mark?.decisions ?? 0)) return;
  if (mark ? mark.id === store.id : await fitsObjects(engine)) writeMark(location.storeDir, store);
}

async function fitsObjects({ store, files }: Engine): Promise<boolean> {
  const trees = Array.from((await listReferences(store.db)).trees, (tree) => `${tree}\n`).join("");
  const { code, stdout } = await files.objects.git.attempt(
    ["cat-file", "--batch-check"],
    Buffer.from(trees),
  );
  return code === 0 && !stdout.includes("missing");
}

function writeMark(storeDir: string, { id, decisionCount }: Store): void {
  try {
    writeFileSync(markFile(storeDir), JSON.stringify({ id, decisions: decisionCount }));
  } catch (error) {
    // A store that cannot be written can still be read, and a later command writes the mark.
    if (!hasErrno(error, "ENOENT", "ENOTDIR", "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT"))
      throw error;
  }
}

/** Throws if the database may know nothing of objects that a lost one needs. */
export function assertDatabaseIsNewest({ location: { storeDir }, store }: Engine): void {
  const file = join(storeDir, DATABASE_FILE);
  const mark = readMark(storeDir);
  const count = store.decisionCount ?? 0;
  if (!mark && count === 0 && wasInUse(storeDir)) {
    throw databaseLost(file, "has never held a plan, though the store holds files");
  }
  if (!mark || mark.decisions <= count) return;
  throw new RegraftError(
    "store_failed",
    `The database ${file} is an older copy, which lacks the last ${counted(mark.decisions - count, "decision")}.`,
    {
      hint: `Restore a newer one. To go on with this one, run \`rm ${shellWord(markFile(storeDir))}\`.`,
    },
  );
}
