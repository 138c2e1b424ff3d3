// Reads changed files for a diff that people can read. Git finds the renames and compares the lines.

import { isUtf8 } from "node:buffer";
import { parsePatch } from "diff";
import type { Change, FileState } from "../../domain/change.js";
import { compareSides, type ReadableFile, type Side } from "../../domain/plan/readable-diff.js";
import { splitRecords } from "../disk.js";
import { isBinary, type ObjectStore } from "../git/objects.js";
import { ScratchObjects } from "../git/scratch.js";
import { GITLINK, PLAIN, SYMLINK } from "../modes.js";

export async function readableDiff(
  objects: ObjectStore,
  changes: readonly Change[],
): Promise<ReadableFile[]> {
  if (changes.length === 0) return [];
  return ScratchObjects.over(objects, async (scratch) => {
    const files: ReadableFile[] = [];
    /** Each has its index in `files` for a path, which git then never has to quote. */
    const texts: Change[] = [];
    const stored = (text: string) => ({ oid: scratch.put("blob", Buffer.from(text)), mode: PLAIN });
    for (const { path, old_path, ...edit } of await withRenames(scratch, changes)) {
      const sides = [
        await sideOf(objects, edit.before),
        await sideOf(objects, edit.after),
      ] as const;
      const { notes, before, after } = compareSides(...sides);
      const status = !edit.before ? "added" : !edit.after ? "deleted" : "modified";
      texts.push({ path: String(files.length), before: stored(before), after: stored(after) });
      files.push({
        path,
        old_path,
        status: path === old_path ? status : "renamed",
        notes,
        hunks: [],
      });
    }
    const patch = await diffTree(
      scratch,
      texts,
      "--patch",
      "--text",
      "--no-renames",
      "--no-prefix",
    );
    for (const { newFileName, hunks } of parsePatch(patch.toString())) {
      const file = files[Number(newFileName)];
      if (file) file.hunks = hunks;
    }
    return files;
  });
}

/** The deletion and the addition of a file that has moved become one change. */
async function withRenames(scratch: ScratchObjects, changes: readonly Change[]) {
  const unpaired = new Map(changes.map((change) => [change.path, change]));
  const sources = new Map<string, Change | undefined>();
  const candidates = changes.filter(({ before, after }) => !before || !after);
  if (candidates.some(({ before }) => before) && candidates.some(({ after }) => after)) {
    const flags = ["--find-renames", "--diff-filter=R", "--name-status", "-z"];
    const records = splitRecords(await diffTree(scratch, candidates, ...flags));
    for (let at = 0; at < records.length; at += 3) {
      const [from = "", to = ""] = records.slice(at + 1, at + 3);
      sources.set(to, unpaired.get(from));
      unpaired.delete(from);
    }
  }
  return Array.from(unpaired.values(), (change) => {
    const { path: old_path, before } = sources.get(change.path) ?? change;
    return { ...change, old_path, before };
  });
}

async function sideOf(objects: ObjectStore, file: FileState | null): Promise<Side | null> {
  if (!file) return null;
  if (file.mode === GITLINK) return { kind: "submodule", commit: file.oid };
  const bytes = await objects.read(file.oid);
  if (file.mode === SYMLINK) return { kind: "symlink", target: bytes.toString() };
  const permissions = file.mode & 0o777;
  if (isBinary(bytes)) return { kind: "binary", size: bytes.length, permissions };
  const utf8 = isUtf8(bytes);
  return {
    kind: "text",
    text: bytes.toString(utf8 ? "utf8" : "latin1"),
    isUtf8: utf8,
    permissions,
  };
}

async function diffTree(scratch: ScratchObjects, changes: readonly Change[], ...flags: string[]) {
  return scratch.git.run(["diff-tree", "-r", ...flags, ...(await scratch.sidesOf(changes))]);
}
