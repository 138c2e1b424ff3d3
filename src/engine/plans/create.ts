// What a run, a recording and an import have in common when they make a plan.

import { type DecisionRecord, newDecision } from "../../domain/decision/decision.js";
import { parseValue } from "../../settings/definitions.js";
import type { Root } from "../../store/plans.js";
import { Draft } from "../draft.js";
import { type Engine, newUlid } from "../engine.js";
import type { StepOptions } from "../options.js";

/** The options that a plan keeps for later commands. A bad one is refused. */
export function rememberedOf(
  { keys }: Pick<Engine, "keys">,
  options: StepOptions,
): Root["settings"] {
  const kept: Root["settings"] = {};
  for (const key of ["actor", "setup", "verify"] as const) {
    const given = options[key];
    if (typeof given !== "string") continue;
    keys.assertNotIn(given, key);
    kept[key] = parseValue(key, given, key) ?? undefined;
  }
  return kept;
}

type NewPlan = Pick<Root, "goal" | "origin" | "branch" | "settings" | "base_commit" | "base_tree"> &
  Partial<Root>;

/** The draft of a new plan of this working folder. It has no decision yet. */
export function draftNewPlan(engine: Engine, plan: NewPlan): Draft {
  return Draft.ofNewPlan(engine, {
    id: newUlid(),
    worktree: engine.location.worktree,
    applied_tree: plan.base_tree,
    applying: null,
    last_snapshot: null,
    last_actor: null,
    archived_at: null,
    received_at: null,
    diverged_from: null,
    ...plan,
  });
}

/** The open root decision of a new plan, whose task is the goal. */
export function rootDecision({ root }: Draft, id: string): DecisionRecord {
  return newDecision({ id, plan_id: root.id, parent_id: null, task: root.goal });
}
