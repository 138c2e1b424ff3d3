// Apart from the schemas, so that work which calls no actor does not load zod.
import { RegraftError } from "../errors.js";
import type { Usage } from "./protocol.js";

/** An answer that has passed every check that needs no plan, with nothing left out. */
export interface CheckedAnswer {
  choice: string;
  rationale: string;
  alternatives: string[];
  depends_on: string[];
  reads: string[];
  subtasks: { key?: string; task: string; after: string[]; child_plan: boolean }[];
  updates?: { decision_id: string; choice: string }[];
  usage?: Usage;
}

export interface CheckedReview {
  verdict: "keep" | "redo";
  reason: string;
  usage?: Usage;
}

/** The answer for a decision that no step makes. */
export function answerOf(choice: string): CheckedAnswer {
  return { choice, rationale: "", alternatives: [], depends_on: [], reads: [], subtasks: [] };
}

export function badAnswer(problem: string): RegraftError {
  return new RegraftError("bad_answer", `The actor's answer is not valid: ${problem}.`);
}
