// What went and what stayed in a correction, an undo or a redo, and the words for it.

import { type DecisionStatus, isOutside } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { counted, listed } from "../text.js";

/** A placeholder is no work, so it never counts as removed, added or restored. Nor do the user's own edits. */
export interface Outcome {
  /** They went, and nothing took their place. */
  removed: string[];
  replaced: { decision_id: string; by: string }[];
  added: string[];
  /** They had gone earlier, and are back. */
  restored: string[];
  /** They took a part of an edit in place, and kept their IDs. */
  adapted: string[];
  /** How many other decisions stayed. */
  kept: number;
}

/** A decision goes or comes when its rank changes, as when an undo opens it again. */
const RANKS: Record<DecisionStatus, number> = { superseded: 0, open: 1, live: 2 };

export function statusesOf(graph: DecisionGraph): ReadonlyMap<string, DecisionStatus> {
  return new Map(graph.all().map(({ id, status }) => [id, status]));
}

/** `standIns` hold the places of removed work. After a removal in place, that is no placeholder by its kind. */
export function outcomeOf(
  before: ReadonlyMap<string, DecisionStatus>,
  graph: DecisionGraph,
  { standIns, adapted = [] }: { standIns: readonly string[]; adapted?: readonly string[] },
): Outcome {
  const isStandIn = (id: string) => graph.get(id).kind === "placeholder" || standIns.includes(id);
  const newWorkFor = (id: string): string | undefined => {
    const { replaced_by: next } = graph.get(id);
    if (next === null || before.has(next) || isStandIn(next)) return undefined;
    return graph.get(next).status === "superseded" ? newWorkFor(next) : next;
  };

  const removed: string[] = [];
  const came: string[] = [];
  const replaced: Outcome["replaced"] = [];
  const stayed = new Set<string>();
  for (const decision of graph.all()) {
    const { id, status } = decision;
    const change = RANKS[status] - RANKS[before.get(id) ?? "superseded"];
    const by = change < 0 && newWorkFor(id);
    if (change === 0) {
      if (status !== "superseded") stayed.add(id);
    } else if (by) replaced.push({ decision_id: id, by });
    else if (!isStandIn(id) && !isOutside(decision)) (change < 0 ? removed : came).push(id);
  }
  const replacements = new Set(replaced.map(({ by }) => by));
  const takers = adapted.filter((id) => stayed.has(id));
  return {
    removed,
    replaced,
    added: came.filter((id) => !before.has(id) && !replacements.has(id)),
    restored: came.filter((id) => before.has(id)),
    adapted: takers,
    kept: stayed.size - takers.length,
  };
}

const FATES = ["restored", "replaced", "removed", "added", "adapted"] as const;

/** "2 decisions removed, 4 kept". */
export function outcomeWords(outcome: Outcome): string {
  const counts = FATES.map((fate) => [outcome[fate].length, fate] as const).filter(([n]) => n > 0);
  return [...counts, [outcome.kept, "kept"] as const]
    .map(([count, fate], at) => `${at === 0 ? counted(count, "decision") : count} ${fate}`)
    .join(", ");
}

/** The IDs behind those words, such as `["Replaced", "DEC-002 → DEC-006"]`. */
export function outcomeLists(outcome: Outcome, most: number): [label: string, ids: string][] {
  return FATES.filter((fate) => outcome[fate].length > 0).map((fate) => [
    fate.charAt(0).toUpperCase() + fate.slice(1),
    listed(
      outcome[fate].map((it) => (typeof it === "string" ? it : `${it.decision_id} → ${it.by}`)),
      most,
    ),
  ]);
}
