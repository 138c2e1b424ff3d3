// Which decisions a tree for people folds into one row.

import type { Decision } from "../decision/views.js";
import { counted, listed } from "../text.js";

/** A row that stands for neighbouring decisions. It has the ID and the parent of the first. */
export interface Fold<D extends Decision = Decision>
  extends Pick<Decision, "decision_id" | "parent_id"> {
  folded: D[];
}

/**
 * Folds the turns that changed nothing, and outside decisions where several come together. A
 * decision with children stays, and so does one that a correction made, or for which `stays`
 * holds. The tree is depth first.
 */
export function folded<D extends Decision>(
  decisions: readonly D[],
  stays?: (id: string) => boolean,
): (D | Fold<D>)[] {
  const parents = new Set(decisions.map(({ parent_id }) => parent_id));
  const inTurns = new Set<string | null>(decisions.flatMap((d) => (d.turn ? d.decision_id : [])));
  const canFold = (d: Decision) =>
    d.status === "live" &&
    d.supersedes === null &&
    !parents.has(d.decision_id) &&
    !stays?.(d.decision_id) &&
    (d.kind === "outside" ||
      (d.kind === "recorded" &&
        d.turn !== null &&
        d.files.length === 0 &&
        !inTurns.has(d.parent_id)));

  const rows: (D | Fold<D>)[] = [];
  for (const decision of decisions) {
    const { decision_id, parent_id } = decision;
    const last = rows.at(-1);
    if (!canFold(decision)) rows.push(decision);
    else if (last && "folded" in last && last.parent_id === parent_id) last.folded.push(decision);
    else rows.push({ decision_id, parent_id, folded: [decision] });
  }
  return rows.flatMap((row) => ("folded" in row ? withLoneOutsideShown(row) : row));
}

function withLoneOutsideShown<D extends Decision>(fold: Fold<D>): (D | Fold<D>)[] {
  const [lone, ...more] = fold.folded.filter(({ kind }) => kind === "outside");
  if (!lone || more.length > 0) return [fold];
  const at = fold.folded.indexOf(lone);
  const foldOf = (folded: D[]) =>
    folded.slice(0, 1).map(({ decision_id, parent_id }) => ({ decision_id, parent_id, folded }));
  return [...foldOf(fold.folded.slice(0, at)), lone, ...foldOf(fold.folded.slice(at + 1))];
}

/** Such as "DEC-004 to DEC-008: 3 turns that changed nothing, 2 outside changes (a.py)". */
export function foldWords({ decision_id, folded }: Fold): string {
  const outside = folded.filter(({ kind }) => kind === "outside");
  const turns = folded.length - outside.length;
  const files = [...new Set(outside.flatMap((decision) => decision.files))];
  const parts = [
    turns > 0 && `${counted(turns, "turn")} that changed nothing`,
    outside.length > 0 && `${counted(outside.length, "outside change")} (${listed(files, 3)})`,
  ];
  const end = folded.length > 1 ? ` to ${folded.at(-1)?.decision_id}` : "";
  return `${decision_id}${end}: ${parts.filter(Boolean).join(", ")}`;
}
