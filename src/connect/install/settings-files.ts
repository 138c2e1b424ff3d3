import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { readFileUpTo, TooLarge } from "../../system/bounded-read.js";
import { unlessMissing } from "../../system/errno.js";
import { MAX_AGENT_SETTINGS_MB } from "../agents.js";

/** Null stands for no file. */
export interface Rewrite {
  file: string;
  before: string | null;
  after: string | null;
}

/** Null when there is no such file. */
export function readSettings(file: string): string | null {
  try {
    const bytes = unlessMissing(() => readFileUpTo(file, MAX_AGENT_SETTINGS_MB));
    if (bytes && !isUtf8(bytes)) throw new SyntaxError("it is not UTF-8 text");
    return bytes?.toString() ?? null;
  } catch (error) {
    throw error instanceof TooLarge ? new SyntaxError(error.message) : error;
  }
}

/** Makes all of the changes or, if one fails, takes back those before it. */
export function rewriteAll(rewrites: readonly Rewrite[]): void {
  const done: Rewrite[] = [];
  try {
    for (const rewrite of rewrites) {
      if (rewrite.after === rewrite.before) continue;
      put(rewrite.file, rewrite.after);
      done.push(rewrite);
    }
  } catch (error) {
    for (const { file, before } of done) put(file, before);
    throw error;
  }
}

/** Whether a file that has nothing left in it can go. Behind a link, it is the user's to delete. */
export function isDeletable(file: string): boolean {
  return !unlessMissing(() => lstatSync(file))?.isSymbolicLink();
}

export function deleteIfEmpty(folder: string): void {
  if (isDeletable(folder) && unlessMissing(() => readdirSync(folder))?.length === 0)
    rmdirSync(folder);
}

function put(file: string, text: string | null): void {
  if (text === null) {
    rmSync(file);
    return;
  }
  // These files can hold keys, and an agent may be reading them. So links and permissions stay,
  // a new one is private, and the contents change in one step.
  const target = unlessMissing(() => realpathSync(file)) ?? file;
  const mode = unlessMissing(() => statSync(target))?.mode ?? 0o600;
  const temporary = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, text, { mode: 0o600 });
    chmodSync(temporary, mode);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
