import { byPath, type Change, composeChanges, pathsOf } from "./change.js";
import type { Divergence } from "./divergence.js";
import { isOutside, type Node } from "./node.js";

/** Outside changes that a correction could not carry over, and must make again. */
export interface Unmerged {
  /** The last of the decisions that they came from. */
  decision_id: string;
  changes: Change[];
}

/** Groups consecutive outside decisions. Each other decision is a run by itself. */
export function inRuns(nodes: readonly Node[]): [Node, ...Node[]][] {
  const runs: [Node, ...Node[]][] = [];
  for (const node of nodes) {
    const last = runs.at(-1);
    if (last && isOutside(last[0]) && isOutside(node)) last.push(node);
    else runs.push([node]);
  }
  return runs;
}

/**
 * Carries a run of outside decisions as their net change, path by path. What does not merge is
 * left behind, and the decisions themselves always stay.
 */
export async function carryOutside(
  divergence: Divergence,
  run: readonly [Node, ...Node[]],
): Promise<{ remerged: Map<string, readonly Change[]>; unmerged: Unmerged[] }> {
  const net = run
    .slice(1)
    .reduce((sum, { changes }) => composeChanges(sum, changes), run[0].changes);
  // A path that the run puts back as it was has no net change, but must still lead from the new file.
  const differing = run
    .flatMap(({ changes }) => pathsOf(changes))
    .filter((path) => divergence.files.has(path));
  const left: Change[] = [];
  let rest = net;
  let carried = await divergence.carry(rest);
  while ("clashes" in carried) {
    const clashing = new Set(carried.clashes.map(({ path }) => path));
    const stuck = rest.filter(({ path }) => clashing.has(path));
    // A clash that names none of these paths cannot be narrowed down.
    left.push(...(stuck.length > 0 ? stuck : rest));
    rest = rest.filter((change) => !left.includes(change));
    carried = await divergence.carry(rest);
  }
  divergence.drop(left);

  const [asBefore, asNow] = [new Set(net), new Set(carried.changes)];
  const moved = carried.changes.filter((change) => !asBefore.has(change));
  const touched = new Set([
    ...differing,
    ...pathsOf([...moved, ...net.filter((change) => !asNow.has(change))]),
  ]);
  const last = run.at(-1) ?? run[0];
  const remerged = new Map<string, readonly Change[]>();
  for (const node of run) {
    const kept = node.changes.filter(({ path }) => !touched.has(path));
    const gained = node === last ? carried.changes.filter(({ path }) => touched.has(path)) : [];
    if (kept.length < node.changes.length || gained.length > 0)
      remerged.set(node.id, [...kept, ...gained].sort(byPath));
  }
  return {
    remerged,
    unmerged: left.length > 0 ? [{ decision_id: last.id, changes: left.sort(byPath) }] : [],
  };
}
