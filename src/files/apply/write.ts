import { renameSync, rmdirSync, unlinkSync } from "node:fs";
import { basename } from "node:path";
import { type Change, type FileState, foldersAbove, sameFile } from "../../domain/change.js";
import { asRegraftError, RegraftError } from "../../domain/errors.js";
import { hasErrno, unlessMissing } from "../../system/errno.js";
import { Boundary } from "../boundary.js";
import { createFile, onDisk } from "../disk.js";
import type { ObjectStore } from "../git/objects.js";
import type { Location } from "../location.js";
import { FolderModes } from "../snapshot/folder-modes.js";
import { FolderReader } from "../snapshot/reader.js";
import { Spelling, sameCase } from "../snapshot/spelling.js";
import { findAliases } from "./aliases.js";
import { newFileOf } from "./names.js";
import { Swapper } from "./swap.js";

/** How far some writes have got. It is filled in as they are made, so that it outlasts a failure. */
export interface WriteProgress {
  written: string[];
  warnings: string[];
}

/** Makes writes in the user's folder, up to one that fails or whose path the user has changed. */
export async function writeToFolder(
  location: Location,
  writes: readonly Change[],
  objects: ObjectStore,
  progress: WriteProgress,
): Promise<void> {
  const { root } = location;
  const swapper = new Swapper(root, objects);
  const swap = async (write: Change) => {
    if (!(await swapper.swap(write))) {
      throw new RegraftError(
        "conflict",
        `${write.path} changed during the apply, which stopped there.`,
        { conflicts: [write.path] },
      );
    }
    progress.written.push(write.path);
  };
  const folders = new FolderModes(location);
  const needed = foldersToFill(writes);

  const remove = async (write: Change) => {
    await swap(write);
    removeEmptyFolders(root, new FolderReader(root, objects), write.path, needed);
  };
  const put = async (write: Change, after: FileState) => {
    const { path, before } = write;
    const bytes = await objects.read(after.oid);
    const reader = new FolderReader(root, objects);
    const existing = reader.stat(path);
    const permissions = existing && before?.mode === after.mode ? existing.mode & 0o777 : undefined;
    if (existing?.isDirectory()) rmdirSync(onDisk(root, path));
    folders.makeParents(path);

    const newFile = onDisk(root, newFileOf(path));
    // The killed apply of another plan may have left one.
    if (reader.stat(newFileOf(path))) unlinkSync(newFile);
    try {
      createFile(newFile, bytes, after.mode, { permissions, durable: true });
      await swap(write);
    } catch (error) {
      unlessMissing(() => unlinkSync(newFile));
      throw error;
    }
  };

  const deletions = writes.filter(({ after }) => !after);
  const reader = new FolderReader(root, objects);
  for (const { path } of deletions) reader.enterFolderOf(path);
  folders.note(reader.folderModes);
  try {
    // Deletions go first, since a new file may need the place of a folder, or the reverse.
    for (const write of deletions) await remove(write).catch(failedAt(write.path));
    respellFolders(root, writes, needed);
    for (const write of writes)
      if (write.after) await put(write, write.after).catch(failedAt(write.path));
  } finally {
    progress.warnings.push(...swapper.warnings);
    folders.finish();
  }
}

/** The system's message names a temporary file, so this puts the user's own path before it. */
function failedAt(path: string): (thrown: unknown) => never {
  return (thrown) => {
    const { code, message, hint } = asRegraftError(thrown);
    if (thrown instanceof RegraftError || code !== "file_failed") throw thrown;
    throw new RegraftError(code, `The apply stopped at ${path} (${message}).`, {
      cause: thrown,
      hint,
    });
  };
}

/** Clears up after an apply that was killed, and tells which of its writes had been made. */
export async function findFinishedWrites(
  root: string,
  writes: readonly Change[],
  objects: ObjectStore,
): Promise<{ finished: Set<string>; warnings: string[] }> {
  const swapper = new Swapper(root, objects);
  const needed = foldersToFill(writes);
  const finished = new Set<string>();
  const boundary = new Boundary(root);
  const inside: Change[] = [];
  for (const write of writes) {
    if (boundary.excludes(write.path)) swapper.putBack(write.path);
    else {
      await swapper.cleanUp(write);
      inside.push(write);
    }
  }
  const aliases = findAliases(new Spelling(root), inside);
  for (const { path, after } of inside) {
    const reader = new FolderReader(root, objects);
    if (reader.stat(newFileOf(path))) unlinkSync(onDisk(root, newFileOf(path)));
    if (!sameFile(aliases.has(path) ? null : await reader.read(path, after), after)) continue;
    finished.add(path);
    if (!after) removeEmptyFolders(root, reader, path, needed);
  }
  return { finished, warnings: swapper.warnings };
}

/**
 * Where files move from `Lib` to `lib` and an ignored file keeps `Lib` there, a disk that ignores
 * case would put them back into `Lib`. So the folder itself is renamed.
 */
function respellFolders(
  root: string,
  writes: readonly Change[],
  needed: ReadonlySet<string>,
): void {
  const spelling = new Spelling(root);
  const left = new Set(writes.flatMap(({ path, after }) => (after ? [] : foldersAbove(path))));
  const renamed = [...needed].flatMap((folder) => {
    const spelled = spelling.of(folder);
    const differs = !sameCase(basename(spelled), basename(folder));
    return differs && left.has(spelled) ? [[spelled, folder] as const] : [];
  });
  for (const [from, to] of renamed) renameSync(onDisk(root, from), onDisk(root, to));
}

/** These stay even while they are empty: one may be private, or where a shell stands. */
function foldersToFill(writes: readonly Change[]): Set<string> {
  return new Set(writes.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
}

function removeEmptyFolders(
  root: string,
  reader: FolderReader,
  deletedPath: string,
  needed: ReadonlySet<string>,
): void {
  for (const folder of foldersAbove(deletedPath).reverse()) {
    if (needed.has(folder)) return;
    try {
      if (reader.stat(folder)?.isDirectory()) rmdirSync(onDisk(root, folder));
    } catch (error) {
      if (hasErrno(error, "ENOTEMPTY", "EEXIST", "EBUSY")) return;
      throw error;
    }
  }
}
