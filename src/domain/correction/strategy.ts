import type { DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { ValueError } from "../errors.js";
import type { ModeRules, Strategy } from "./modes.js";
/** `edits` is for a model or a coding agent. A `program` was released without the `edit` step. */
export type ActorAbility = "edits" | "program" | "none";

export interface StrategyInput {
  rules: ModeRules;
  target: DecisionRecord;
  /** What this correction asks for, and what the settings say otherwise. */
  asked: Strategy | "auto" | undefined;
  setting: Strategy | "auto";
  /** Whether work that is done already takes the place of the actor's. */
  usesWork: boolean;
  actor: ActorAbility;
}

/** `reason` is a phrase for people. An `append` has no strategy. */
export function chooseStrategy(
  graph: DecisionGraph,
  { rules, target, asked, setting, usesWork, actor }: StrategyInput,
): { strategy: Strategy | null; reason: string | null } {
  const inPlace = (reason: string) => ({ strategy: "in-place", reason }) as const;
  const rebuild = (reason: string) => ({ strategy: "rebuild", reason }) as const;
  if (rules.inPlace === "never") {
    if (asked === "in-place" || usesWork)
      throw badUsage("An addition is a new task, so it cannot be made in place.");
    return { strategy: null, reason: null };
  }
  if (usesWork) {
    if (asked === "rebuild")
      throw badUsage("A rebuild does the work again, so it cannot use work that is done.");
    return inPlace("the work is done already");
  }
  if (asked !== undefined && asked !== "auto")
    return { strategy: asked, reason: "you asked for it" };
  // A removal is free, and no setting may turn it into one that is paid for.
  if (rules.inPlace === "on request") return rebuild("a removal needs no actor");
  if (asked === undefined && setting !== "auto")
    return { strategy: setting, reason: "it is your setting" };

  if (actor === "none") return rebuild("no model or coding agent is set");
  if (actor === "program") return rebuild("this actor edits in place only on request");
  if (target.kind === "placeholder") return rebuild("the target's work was removed");
  if (rules.affects === "dependents") {
    if (target.parent_id === null) return rebuild("the target is the root");
    const isSubtask = ({ parent_id, kind }: DecisionRecord) =>
      parent_id === target.id && kind === "task";
    if (graph.current().some(isSubtask))
      return rebuild("the target's subtasks must be planned again");
  }
  return inPlace("one step can edit the newest files");
}

const badUsage = (message: string) => new ValueError(message, { code: "usage" });
