import type { Change, FileState } from "./change.js";
import type { ImpactReason } from "./correction.js";
import { Divergence, type MergeFile } from "./divergence.js";
import type { DecisionGraph } from "./graph.js";
import { isOutside, type Node } from "./node.js";
import { carryOutside, inRuns, type Unmerged } from "./outside.js";
import type { Surroundings } from "./renames.js";

/** What taking some decisions out of a plan comes to. */
export interface Removal {
  /** All that go, each with the link that pulled it in; null for those that were asked for. */
  removed: Map<string, ImpactReason | null>;
  /** For each that a conflict pulled in, all of its paths that did not merge. */
  clashes: Map<string, string[]>;
  /** The changes of decisions that stay, where they had to be merged onto other contents. */
  remerged: Map<string, readonly Change[]>;
  /** The outside changes that could not be carried over. */
  unmerged: Unmerged[];
  /** The paths at which the plan's files then differ, and what is there instead. */
  files: Map<string, FileState | null>;
}

export interface Merging {
  merge: MergeFile;
  /** Of the files with which the pass starts: the base, or those that an amendment was made on. */
  around: Surroundings;
}

export interface RemovalRules extends Merging {
  /** With true, children and declared dependents stay, as long as their changes merge. */
  conflictsOnly?: boolean;
  /** Decisions whose declared links do not count. */
  keep?: ReadonlySet<string>;
  /** Changes that are put in just after a decision, and onto which all later ones must merge. */
  amendment?: { after: Node; changes: readonly Change[] };
}

/**
 * Follows hard links from the seeds until nothing more is reached. `child` and `declared` links
 * are known beforehand. `conflict` links show only in a forward pass over the changes, which
 * starts again whenever a conflict pulls in a decision that the pass has already left behind.
 */
export async function planRemoval(
  graph: DecisionGraph,
  seeds: readonly string[],
  { merge, around, conflictsOnly, keep = new Set(), amendment }: RemovalRules,
): Promise<Removal> {
  const dependents = indexDependents(
    conflictsOnly ? [] : graph.standing().filter((node) => !isOutside(node)),
    keep,
  );
  const removed: Removal["removed"] = new Map();
  const clashes: Removal["clashes"] = new Map();

  /** Removes a decision and all that its known links reach, and tells which those were. */
  const pull = (id: string, reason: ImpactReason | null): string[] => {
    removed.set(id, reason);
    const pulled = [id];
    for (const via of pulled) {
      for (const link of dependents.get(via) ?? []) {
        if (removed.has(link.decision_id)) continue;
        removed.set(link.decision_id, link);
        pulled.push(link.decision_id);
      }
    }
    return pulled;
  };

  const live = graph.live();
  const runs = inRuns(amendment ? live.slice(live.indexOf(amendment.after) + 1) : live);
  const origin = amendment?.after.id ?? (seeds[0] as string);
  const pass = async (): Promise<Removal | null> => {
    const divergence = new Divergence(merge, amendment?.changes ?? [], around);
    const remerged: Removal["remerged"] = new Map();
    const lastDroppedAt = new Map<string, string>();
    const unmerged: Unmerged[] = [];
    for (const run of runs) {
      if (isOutside(run[0])) {
        const carried = await carryOutside(divergence, run);
        for (const [id, changes] of carried.remerged) remerged.set(id, changes);
        unmerged.push(...carried.unmerged);
        continue;
      }
      const { id, changes, position } = run[0];
      if (!removed.has(id)) {
        if (divergence.carryAsTheyAre(changes)) continue;
        const carried = await divergence.carry(changes);
        if ("changes" in carried) {
          if (carried.changes !== changes) remerged.set(id, carried.changes);
          continue;
        }
        const [{ path, against }] = carried.clashes;
        const via = lastDroppedAt.get(against) ?? origin;
        clashes.set(
          id,
          carried.clashes.map((clash) => clash.path),
        );
        const pulled = pull(id, { decision_id: id, link: "conflict", via, detail: path });
        const isBehind = (other: string) =>
          (graph.get(other).position ?? Infinity) < (position ?? 0);
        if (pulled.some(isBehind)) return null;
      }
      divergence.drop(changes);
      for (const { path } of changes) lastDroppedAt.set(path, id);
    }
    return { removed, clashes, remerged, unmerged, files: divergence.files };
  };

  for (const seed of seeds) pull(seed, null);
  for (;;) {
    const removal = await pass();
    if (removal) return conflictsOnly ? removal : explainByParent(graph, removal);
  }
}

/** For each decision, the hard links that lead to it. */
function indexDependents(
  nodes: readonly Node[],
  keep: ReadonlySet<string>,
): Map<string, ImpactReason[]> {
  const dependents = new Map<string, ImpactReason[]>();
  const add = (decision_id: string, link: "child" | "declared", via: string) => {
    if (!dependents.has(via)) dependents.set(via, []);
    dependents.get(via)?.push({ decision_id, link, via, detail: null });
  };
  for (const { id, parent_id, links } of nodes) {
    if (parent_id !== null) add(id, "child", parent_id);
    if (keep.has(id)) continue;
    for (const { link, to } of links) if (link === "declared") add(id, link, to);
  }
  return dependents;
}

/** Where a decision's parent goes, that is its reason, whichever link reached it first. */
function explainByParent(graph: DecisionGraph, removal: Removal): Removal {
  for (const [id, reason] of removal.removed) {
    const via = graph.get(id).parent_id;
    if (reason && via !== null && removal.removed.has(via)) {
      removal.removed.set(id, { decision_id: id, link: "child", via, detail: null });
    }
  }
  return removal;
}
