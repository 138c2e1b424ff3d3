// Works out what goes when decisions are taken out of a plan, and the files that are left.
//
//   A  adds db.js          the seed
//   B  declares A          goes, by a link that is known beforehand
//   C  edits B's lines     goes: the rebase without A and B shows a conflict
//   D  edits lower down    stays, with its change merged onto the new file

import { type Change, type FileState, pathsOf } from "../change.js";
import { type DecisionRecord, isOutside } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import type { ImpactReason } from "../decision/links.js";
import type { Conflict, MergeFile } from "../rebase/conflict.js";
import type { LeftProse } from "../rebase/prose.js";
import { Rebase } from "../rebase/rebase.js";
import type { TreeMerger } from "../rebase/renames.js";
import type { Texts } from "../rebase/texts.js";
import { groupUserEdits, rebaseUserEdits, type UnmergedEdits } from "../rebase/user-edits.js";
import { Causes } from "./causes.js";

/** The result of taking some decisions out of a plan. Nothing has changed yet. */
export interface Removal {
  /** All that go, each with the link that pulled it in; null for those that were asked for. */
  removed: Map<string, ImpactReason | null>;
  /** For each that a conflict pulled in, all of its conflicts. */
  conflicts: Map<string, Conflict[]>;
  /** The changes of decisions that stay, where they had to be merged onto other contents. */
  remerged: Map<string, readonly Change[]>;
  /** The outside changes that could not be rebased. */
  unmerged: UnmergedEdits[];
  /** The prose from which the lines of removed decisions could not be taken out. */
  leftProse: LeftProse[];
  /** The paths at which the plan's files then differ, and what is there instead. */
  files: Map<string, FileState | null>;
}

/** The paths at which outside changes need what a removal takes out. */
export function unmergedPaths(removal: Removal | null): string[] {
  return [...new Set(removal?.unmerged.flatMap(({ changes }) => pathsOf(changes)))];
}

export interface Merging {
  merge: MergeFile;
  /** Of the files with which the pass starts: the base, or those that an amendment was made on. */
  trees: TreeMerger;
  texts: Texts;
  /** Whether prose and formatting conflict too. */
  likeGit: boolean;
}

export interface RemovalRules extends Merging {
  /** With true, children and declared dependents stay, as long as their changes merge. */
  conflictsOnly?: boolean;
  /** Decisions whose declared links do not count. */
  keep?: ReadonlySet<string>;
  /** Changes that are put in just after a decision, and onto which all later ones must merge. */
  amendment?: { after: DecisionRecord; changes: readonly Change[] };
  /** Asked before each decision. Once it is true, the result is only of those before. */
  shouldStop?: () => boolean;
}

/**
 * Follows hard links from the seeds until nothing more is reached. `child` and `declared` links
 * are known beforehand. `conflict` links show only in a forward pass over the changes, which
 * starts again whenever a conflict pulls in a decision that the pass has already left behind.
 */
export async function planRemoval(
  graph: DecisionGraph,
  seeds: readonly string[],
  {
    merge,
    trees,
    texts,
    likeGit,
    conflictsOnly,
    keep = new Set(),
    amendment,
    shouldStop,
  }: RemovalRules,
): Promise<Removal> {
  const dependents = indexDependents(
    conflictsOnly ? [] : graph.current().filter((decision) => !isOutside(decision)),
    keep,
  );
  const removed: Removal["removed"] = new Map();
  const conflicts: Removal["conflicts"] = new Map();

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
  const runs = groupUserEdits(amendment ? live.slice(live.indexOf(amendment.after) + 1) : live);
  const origin = amendment?.after.id ?? (seeds[0] as string);
  const pass = async (): Promise<Removal | null> => {
    const rebase = new Rebase(merge, amendment?.changes ?? [], trees, likeGit ? undefined : texts);
    const remerged: Removal["remerged"] = new Map();
    const causes = new Causes(texts);
    const unmerged: UnmergedEdits[] = [];
    for (const run of runs) {
      if (shouldStop?.()) break;
      if (isOutside(run[0])) {
        const picked = await rebaseUserEdits(rebase, run);
        for (const [id, changes] of picked.remerged) remerged.set(id, changes);
        unmerged.push(...picked.unmerged);
        continue;
      }
      const { id, changes, position } = run[0];
      if (!removed.has(id)) {
        if (rebase.pickUnchanged(changes)) continue;
        const picked = await rebase.pick(changes);
        if ("changes" in picked) {
          if (picked.changes !== changes) remerged.set(id, picked.changes);
          continue;
        }
        const [conflict] = picked.conflicts;
        const { path } = conflict;
        const via = (await causes.of(conflict, changes, rebase.files.get(path) === null)) ?? origin;
        conflicts.set(id, picked.conflicts);
        const pulled = pull(id, { decision_id: id, link: "conflict", via, detail: path });
        const isBehind = (other: string) =>
          (graph.get(other).position ?? Infinity) < (position ?? 0);
        if (pulled.some(isBehind)) return null;
      }
      rebase.skip(changes);
      causes.noteRemoved(id, changes);
    }
    return {
      removed,
      conflicts,
      remerged,
      unmerged,
      leftProse: rebase.leftProse,
      files: rebase.files,
    };
  };

  for (const seed of seeds) pull(seed, null);
  for (;;) {
    const removal = await pass();
    if (removal) return conflictsOnly ? removal : explainByParent(graph, removal);
  }
}

/** For each decision, the hard links that lead to it. */
function indexDependents(
  decisions: readonly DecisionRecord[],
  keep: ReadonlySet<string>,
): Map<string, ImpactReason[]> {
  const dependents = new Map<string, ImpactReason[]>();
  const add = (decision_id: string, link: "child" | "declared", via: string) => {
    if (!dependents.has(via)) dependents.set(via, []);
    dependents.get(via)?.push({ decision_id, link, via, detail: null });
  };
  for (const { id, parent_id, links } of decisions) {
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
