import type { Change, FileState } from "../domain/change.js";
import type { ObjectStore } from "./object-store.js";
import { ScratchObjects } from "./scratch-objects.js";

interface Step {
  readonly changes: readonly Change[];
}

/**
 * For each line of a file as the last step leaves it, the step that wrote it; null for a line
 * that none did. `git blame` does the work, so renames are followed as git follows them.
 */
export async function traceLines<S extends Step>(
  objects: ObjectStore,
  steps: readonly S[],
  path: string,
): Promise<(S | null)[]> {
  const names = earlierNames(steps, path);
  const relevant = steps
    .map((step) => ({ step, changes: step.changes.filter((change) => names.has(change.path)) }))
    .filter(({ changes }) => changes.length > 0);
  const files = new Map<string, FileState | null>();
  for (const change of relevant.flatMap(({ changes }) => changes)) {
    if (!files.has(change.path)) files.set(change.path, change.before);
  }

  return ScratchObjects.over(objects, async (scratch) => {
    const stepOf = new Map<string, S>();
    let tip = await scratch.commit(files);
    for (const { step, changes } of relevant) {
      const written = new Map(changes.map((change) => [change.path, change.after]));
      tip = await scratch.commit(written, tip, tip.tree);
      stepOf.set(tip.id, step);
    }
    const output = await scratch.git.line(["blame", "--incremental", tip.id, "--", path]);
    const writers: (S | null)[] = [];
    // Each run of lines opens with "<commit> <line then> <line now> <count>".
    for (const [, commit = "", first, count] of output.matchAll(/^(\w{40}) \d+ (\d+) (\d+)$/gm)) {
      for (let at = 0; at < Number(count); at++) {
        writers[Number(first) - 1 + at] = stepOf.get(commit) ?? null;
      }
    }
    return writers;
  });
}

/** The path, and all that it could have been renamed from: those deleted where it was added. */
function earlierNames(steps: readonly Step[], path: string): Set<string> {
  const names = new Set([path]);
  for (const { changes } of steps.toReversed()) {
    if (!changes.some((change) => !change.before && names.has(change.path))) continue;
    for (const change of changes) if (!change.after) names.add(change.path);
  }
  return names;
}
