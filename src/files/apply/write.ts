import { mkdirSync, rmdirSync, unlinkSync } from "node:fs";
import { type Change, foldersAbove, sameFile } from "../domain/change.js";
import { RegraftError } from "../domain/errors.js";
import { hasErrno, unlessMissing } from "../system/errno.js";
import { draftOf } from "./apply-names.js";
import { Swapper } from "./apply-swap.js";
import { FolderReader } from "./folder-reader.js";
import type { ObjectStore } from "./object-store.js";
import { onDisk } from "./path-bytes.js";
import { createFile } from "./write-file.js";

/** Makes writes in the user's folder, up to a path that the user has changed. Gives warnings. */
export async function writeToFolder(
  root: string,
  writes: readonly Change[],
  objects: ObjectStore,
): Promise<string[]> {
  const swapper = new Swapper(root, objects);
  const swap = async (write: Change) => {
    if (await swapper.swap(write)) return;
    const stopped = `${write.path} changed during the apply, which stopped there.`;
    throw new RegraftError("conflict", [stopped, ...swapper.warnings].join(" "), {
      conflicts: [write.path],
      hint: "Your edit is untouched. Run `agents plan apply` again to merge it and finish.",
    });
  };

  const needed = foldersToFill(writes);
  // Deletions go first, since a new file may need the place of a folder, or the reverse.
  for (const write of writes.filter(({ after }) => !after)) {
    await swap(write);
    removeEmptyFolders(root, new FolderReader(root, objects), write.path, needed);
  }
  for (const write of writes) {
    const { path, before, after } = write;
    if (!after) continue;
    const bytes = await objects.read(after.oid);
    const reader = new FolderReader(root, objects);
    const existing = reader.stat(path);
    const permissions = existing && before?.mode === after.mode ? existing.mode & 0o777 : undefined;
    if (existing?.isDirectory()) rmdirSync(onDisk(root, path));
    mkdirSync(onDisk(root, foldersAbove(path).at(-1) ?? ""), { recursive: true });

    const draft = onDisk(root, draftOf(path));
    // The killed apply of another plan may have left one.
    if (reader.stat(draftOf(path))) unlinkSync(draft);
    try {
      createFile(draft, bytes, after.mode, { permissions, durable: true });
      await swap(write);
    } catch (error) {
      unlessMissing(() => unlinkSync(draft));
      throw error;
    }
  }
  return swapper.warnings;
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
  for (const write of writes) {
    const { path, after } = write;
    await swapper.settle(write);
    const reader = new FolderReader(root, objects);
    if (reader.stat(draftOf(path))) unlinkSync(onDisk(root, draftOf(path)));
    if (!sameFile(await reader.read(path, after), after)) continue;
    finished.add(path);
    if (!after) removeEmptyFolders(root, reader, path, needed);
  }
  return { finished, warnings: swapper.warnings };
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
