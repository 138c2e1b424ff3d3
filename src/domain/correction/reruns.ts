// Which removed decisions run again, and what each of those steps is told that it has lost.

import { byPosition, type DecisionRecord, wasAskedFor } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { type Link, linkTargets } from "../decision/links.js";
import type { Removal } from "./removal.js";
/** A removed decision whose task runs again. All IDs here are those of the old decisions. */
export interface Rerun {
  old: DecisionRecord;
  /** The parent that stays, or the rerun ancestor under whose replacement it goes. */
  parent_id: string | null;
  /** The removed decisions that it, or anything under it, depended on. */
  lost: string[];
  /** All the removed decisions whose work it does again. */
  covers: DecisionRecord[];
}

/**
 * The reruns of a `revert`, parents first, each of which grows a new subtree. The other removed
 * decisions were subtasks of these, and it is for the new answers to say what subtasks there are now.
 */
export function planSubtreeReruns(
  graph: DecisionGraph,
  target: DecisionRecord,
  { removed }: Removal,
  takenBack: ReadonlySet<string>,
): Rerun[] {
  /** For each removed decision, the rerun in whose subtree its work is done again. */
  const owners = new Map<string, Rerun>();
  const gone = graph.current().filter(({ id }) => removed.has(id));
  for (const old of parentsFirst(gone.sort(byPosition))) {
    const above = old.parent_id === null ? undefined : owners.get(old.parent_id);
    if (above && !wasAskedFor(old)) {
      owners.set(old.id, above);
      above.covers.push(old);
      continue;
    }
    // A placeholder runs only when it is itself corrected.
    if (old.kind === "placeholder" && removed.get(old.id) !== null) continue;
    if (takenBack.has(old.id) && graph.ancestors(target.id).every(({ id }) => id !== old.id))
      continue;
    owners.set(old.id, { old, parent_id: above?.old.id ?? old.parent_id, lost: [], covers: [old] });
  }

  const first = owners.get(topmostRemoved(graph, target, removed).id);
  for (const { id, links } of gone) {
    const owner = owners.get(id);
    if (!owner || owner === first) continue;
    for (const other of [target.id, removed.get(id)?.via ?? id, ...links.map(({ to }) => to)]) {
      const isElsewhere = owners.has(other) && owners.get(other) !== owner;
      if (isElsewhere && !owner.lost.includes(other)) owner.lost.push(other);
    }
  }
  return [...new Set(owners.values())].sort((a, b) => Number(b === first) - Number(a === first));
}

/**
 * The reruns of decisions that are redone one by one, with their children left in place.
 * `linksOf` gives a decision's links to all that has been taken out so far.
 */
export function planSingleReruns(
  graph: DecisionGraph,
  removed: Removal["removed"],
  linksOf: (id: string) => readonly Link[],
): Rerun[] {
  return Array.from(removed.keys(), (id) => graph.get(id))
    .sort(byPosition)
    .map((old) => {
      const lost = [linksOf(old.id).map(({ to }) => to), removed.get(old.id)?.via ?? []].flat();
      return { old, parent_id: old.parent_id, lost: [...new Set(lost)], covers: [old] };
    });
}

/**
 * Whether nothing but conflicts still keeps the decisions of a rerun out: none of them was asked
 * for, and each has its parent, and all that it declared, in the plan or in the same rerun.
 */
export function isOutByConflictAlone(
  graph: DecisionGraph,
  { covers }: Pick<Rerun, "covers">,
  removed: Removal["removed"],
): boolean {
  const own = new Set(covers.map(({ id }) => id));
  const stands = (id: string | null) =>
    id === null || own.has(id) || graph.get(id).status !== "superseded";
  return covers.every(
    ({ id, parent_id, links }) =>
      removed.get(id) && [parent_id, ...linkTargets(links, "declared")].every(stands),
  );
}

/** The target, or else an ancestor that the user included, and that takes the target along. */
export function topmostRemoved(
  graph: DecisionGraph,
  target: DecisionRecord,
  removed: Removal["removed"],
): DecisionRecord {
  return graph.ancestors(target.id).find(({ id }) => removed.has(id)) ?? target;
}

/** Keeps the given order, except that no decision comes before its parent. */
function parentsFirst(decisions: readonly DecisionRecord[]): DecisionRecord[] {
  const unplaced = new Map<string | null, DecisionRecord>(
    decisions.map((decision) => [decision.id, decision]),
  );
  return decisions.flatMap(({ id }) => {
    const line: DecisionRecord[] = [];
    for (let decision = unplaced.get(id); decision; decision = unplaced.get(decision.parent_id)) {
      unplaced.delete(decision.id);
      line.push(decision);
    }
    return line.reverse();
  });
}
