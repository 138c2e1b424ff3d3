// Rebases the user's own edits (`outside` decisions). They are never removed, so where one
// conflicts, only its conflicting paths are left behind, to be merged again at the end.

import { byPath, type Change, composeChanges, pathsOf } from "../change.js";
import { type DecisionRecord, isOutside } from "../decision/decision.js";
import type { Rebase } from "./rebase.js";

/** Outside changes that a correction could not rebase, and must make again. */
export interface UnmergedEdits {
  /** The last of the decisions that they came from. */
  decision_id: string;
  changes: Change[];
}

/** Groups consecutive outside decisions. Each other decision is a run by itself. */
export function groupUserEdits(
  decisions: readonly DecisionRecord[],
): [DecisionRecord, ...DecisionRecord[]][] {
  const runs: [DecisionRecord, ...DecisionRecord[]][] = [];
  for (const decision of decisions) {
    const last = runs.at(-1);
    if (last && isOutside(last[0]) && isOutside(decision)) last.push(decision);
    else runs.push([decision]);
  }
  return runs;
}

/**
 * Rebases a run of outside decisions as their net change, path by path. What does not merge is
 * left behind, and the decisions themselves always stay.
 */
export async function rebaseUserEdits(
  rebase: Rebase,
  run: readonly [DecisionRecord, ...DecisionRecord[]],
): Promise<{ remerged: Map<string, readonly Change[]>; unmerged: UnmergedEdits[] }> {
  const net = run
    .slice(1)
    .reduce((sum, { changes }) => composeChanges(sum, changes), run[0].changes);
  // A path that the run puts back as it was has no net change, but must still lead from the new file.
  const differing = run
    .flatMap(({ changes }) => pathsOf(changes))
    .filter((path) => rebase.files.has(path));
  const left: Change[] = [];
  let rest = net;
  let picked = await rebase.pick(rest);
  while ("conflicts" in picked) {
    const conflicting = new Set(picked.conflicts.map(({ path }) => path));
    const stuck = rest.filter(({ path }) => conflicting.has(path));
    // A conflict that names none of these paths cannot be narrowed down.
    left.push(...(stuck.length > 0 ? stuck : rest));
    rest = rest.filter((change) => !left.includes(change));
    picked = await rebase.pick(rest);
  }
  rebase.skip(left);

  const [asBefore, asNow] = [new Set(net), new Set(picked.changes)];
  const moved = picked.changes.filter((change) => !asBefore.has(change));
  const touched = new Set([
    ...differing,
    ...pathsOf([...moved, ...net.filter((change) => !asNow.has(change))]),
  ]);
  const last = run.at(-1) ?? run[0];
  const remerged = new Map<string, readonly Change[]>();
  for (const decision of run) {
    const kept = decision.changes.filter(({ path }) => !touched.has(path));
    const gained = decision === last ? picked.changes.filter(({ path }) => touched.has(path)) : [];
    if (kept.length < decision.changes.length || gained.length > 0)
      remerged.set(decision.id, [...kept, ...gained].sort(byPath));
  }
  return {
    remerged,
    unmerged: left.length > 0 ? [{ decision_id: last.id, changes: left.sort(byPath) }] : [],
  };
}
