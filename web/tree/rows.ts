import type { Decision } from "../../src/domain/decision/views.js";
import { isFold } from "./folds.js";

export const ROW_HEIGHT = 48;
/** Deeper decisions are indented no further, so that their text keeps its room. */
export const MAX_INDENT = 10;

/** One line of the outline. */
export interface Row {
  decision: Decision;
  depth: number;
  /** Bit n is set where the rail of level n passes by, on its way to a later row. */
  rails: number;
  /** Among its siblings, from 1. */
  place: number;
  siblings: number;
  /** How many decisions lie under it. */
  below: number;
  /** How many of those a preview reaches. */
  reachedBelow: number;
  isCollapsed: boolean;
  /** It is there only to lead to a row that was asked for. */
  isContext: boolean;
}

interface Rules {
  isWanted(decision: Decision): boolean;
  isReached(id: string): boolean;
  isCollapsed(id: string): boolean;
}

/** The wanted decisions with their ancestors. `decisions` come depth first. */
export function withAncestors(decisions: readonly Decision[], isWanted: Rules["isWanted"]) {
  const parents = new Set<string | null>();
  const shown: Decision[] = [];
  for (const decision of decisions.toReversed()) {
    if (!parents.has(decision.decision_id) && !isWanted(decision)) continue;
    parents.add(decision.parent_id);
    shown.push(decision);
  }
  return shown.reverse();
}

/** A row for each decision that is not under a collapsed one. */
export function rowsOf(decisions: readonly Decision[], rules: Rules): Row[] {
  const under = new Map<string | null, { children: number; all: number; reached: number }>();
  for (const { decision_id: id, parent_id } of decisions.toReversed()) {
    const own = under.get(id);
    const { children = 0, all = 0, reached = 0 } = under.get(parent_id) ?? {};
    under.set(parent_id, {
      children: children + 1,
      all: all + Number(!isFold(id)) + (own?.all ?? 0),
      reached: reached + Number(rules.isReached(id)) + (own?.reached ?? 0),
    });
  }

  const rows = new Map<string | null, Row>();
  const hidden = new Set<string | null>();
  const placed = new Map<string | null, number>();
  for (const decision of decisions) {
    const { decision_id: id, parent_id } = decision;
    const parent = rows.get(parent_id);
    if (hidden.has(parent_id) || parent?.isCollapsed) {
      hidden.add(id);
      continue;
    }
    const place = (placed.get(parent_id) ?? 0) + 1;
    placed.set(parent_id, place);
    const siblings = under.get(parent_id)?.children ?? 1;
    const { all: below = 0, reached: reachedBelow = 0 } = under.get(id) ?? {};
    const goesOn = parent && place < siblings ? 1 << Math.min(parent.depth, MAX_INDENT - 1) : 0;
    rows.set(id, {
      ...{ decision, place, siblings, below, reachedBelow },
      depth: parent ? parent.depth + 1 : 0,
      rails: (parent?.rails ?? 0) | goesOn,
      isCollapsed: below > 0 && rules.isCollapsed(id),
      isContext: !rules.isWanted(decision),
    });
  }
  return [...rows.values()];
}
