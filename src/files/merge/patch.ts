import { isUtf8 } from "node:buffer";
import type { Change } from "../../domain/change.js";
import type { PlanDiff } from "../../domain/plan/plan.js";
import { splitRecords } from "../disk.js";
import type { ObjectStore } from "../git/objects.js";
import { ScratchObjects } from "../git/scratch.js";

/** No attributes reach our repository, so every file in it has git's default diff driver. */
const ALL_BINARY = "diff.default.binary=true";
const PLAIN_PATHS = "core.quotePath=false";

type Differ = (setting: string, ...flags: string[]) => Promise<Buffer>;

/** A patch that `git apply` takes. */
export async function patchOf(objects: ObjectStore, changes: readonly Change[]): Promise<string> {
  return changes.length === 0 ? "" : comparing(objects, changes, patchBy);
}

/** Lists the changed files with their line counts, and gives their patch. */
export async function describeChanges(
  objects: ObjectStore,
  changes: readonly Change[],
): Promise<PlanDiff> {
  if (changes.length === 0) return { files: [], patch: "" };
  const [numstat, patch] = await comparing(objects, changes, (diff) =>
    Promise.all([diff(PLAIN_PATHS, "--numstat", "-z"), patchBy(diff)]),
  );

  const counts = new Map(
    splitRecords(numstat).map((record) => {
      const [added, deleted, ...path] = record.split("\t");
      const count = (text?: string) => (text === "-" ? null : Number(text));
      return [path.join("\t"), { additions: count(added), deletions: count(deleted) }];
    }),
  );
  return {
    files: changes.map(({ path, before, after }) => ({
      path,
      status: !before ? "added" : !after ? "deleted" : "modified",
      // Git sees no difference between 0644 and 0600.
      ...(counts.get(path) ?? { additions: 0, deletions: 0 }),
    })),
    patch,
  };
}

/** The two sides are made up in a temporary folder, which spares a write to the store and its sync. */
function comparing<T>(
  objects: ObjectStore,
  changes: readonly Change[],
  ask: (diff: Differ) => Promise<T>,
): Promise<T> {
  return ScratchObjects.over(objects, async (scratch) => {
    const sides = await scratch.sidesOf(changes);
    return ask((setting, ...flags) =>
      scratch.git.run(["-c", setting, "diff-tree", "-r", "--no-renames", ...flags, ...sides]),
    );
  });
}

async function patchBy(diff: Differ): Promise<string> {
  const readable = await diff(PLAIN_PATHS, "--binary");
  if (isUtf8(readable)) return readable.toString();
  return withBinaryFallback(readable, await diff(ALL_BINARY, "--binary")).toString();
}

/** A string cannot hold text that is not UTF-8, so such files take their binary form. */
function withBinaryFallback(readable: Buffer, binary: Buffer): Buffer {
  const sections = (patch: Buffer) =>
    patch
      .toString("latin1")
      .split(/(?<=\n)(?=diff --git )/)
      .map((section) => Buffer.from(section, "latin1"));
  const fallbacks = sections(binary);
  return Buffer.concat(
    sections(readable).map((section, at) =>
      isUtf8(section) ? section : (fallbacks[at] ?? section),
    ),
  );
}
