import type { CorrectionDryRunReport } from "../../src/domain/correction/correction.js";
import { type ImpactReason, reasonWords } from "../../src/domain/decision/links.js";
import type { Decision } from "../../src/domain/decision/views.js";

export type Fate =
  "redo" | "fix" | "add" | "remove" | "use" | "adapt" | "review" | "maybe" | "check" | "keep";

/** What a correction does to one decision, and why. */
export interface Mark {
  fate: Fate;
  why: string;
  reason?: ImpactReason;
}

/** Stands in the tree for the decision that an `append` would add. */
export const NEW_ID = "new";

const OF_TARGET = { revert: "redo", replace: "fix", append: "keep", rollback: "remove" } as const;

/** A mark for each live decision. `kept` holds those that the user chose to keep. */
export function marksOf(
  { mode, strategy, target_decision_id: target, impact }: CorrectionDryRunReport,
  byId: ReadonlyMap<string, Decision>,
  kept: readonly string[],
): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  const keep = (id: string, why: string) => marks.set(id, { fate: "keep", why });
  const isInPlace = strategy === "in-place";
  const untouched =
    mode === "append"
      ? "nothing is removed"
      : isInPlace
        ? "no edit of it is expected"
        : "no link found";
  for (const id of impact.excluded_decisions) {
    const kind = byId.get(id)?.kind;
    if (kind === "outside" || kind === "merge") keep(id, "your own changes stay");
    else keep(id, untouched);
  }
  for (let id = byId.get(target)?.parent_id; id; id = byId.get(id)?.parent_id) {
    keep(id, "above the target");
  }
  if (mode !== "append") for (const id of kept) keep(id, "kept by you");

  for (const id of impact.at_risk_decisions)
    marks.set(id, { fate: "maybe", why: "a redo of another may take it along" });

  const affected = new Set(impact.affected_decisions);
  const isRemoval = mode === "rollback";
  for (const reason of impact.reasons) {
    const id = reason.decision_id;
    // A placeholder goes with its parent, and has no task to run again.
    const goes = isRemoval || byId.get(id)?.kind === "placeholder";
    const fate = affected.has(id) ? (goes ? "remove" : "redo") : isRemoval ? "check" : "review";
    marks.set(id, {
      fate: reason.link === "used" ? "use" : isInPlace ? "adapt" : fate,
      why: reasonWords(reason),
      reason,
    });
  }
  marks.set(target, {
    fate: OF_TARGET[mode],
    why: isInPlace ? "the target, edited in place" : "the target",
  });
  if (mode === "append") marks.set(NEW_ID, { fate: "add", why: `a new task under ${target}` });
  return marks;
}

/** The tree, with the decision that an `append` would add after all that is under its target. */
export function withAdded(decisions: readonly Decision[], target: Decision, task: string) {
  const below = new Set<string | null>([target.decision_id]);
  for (const { decision_id, parent_id } of decisions) {
    if (below.has(parent_id)) below.add(decision_id);
  }
  const added: Decision = {
    ...target,
    ...{ decision_id: NEW_ID, parent_id: target.decision_id, task, kind: "task", status: "live" },
    ...{ choice: null, files: [], cost: null, turn: null },
  };
  const last = decisions.findLastIndex(({ decision_id }) => below.has(decision_id));
  return decisions.toSpliced(last + 1, 0, added);
}
