import type { LinkKind } from "./links.js";
import type { Turn } from "./turn.js";

export type DecisionStatus = "open" | "live" | "superseded";

/** Where a decision came from. Later versions may add kinds. */
export type DecisionKind =
  /** The goal, or a subtask that an actor opened. */
  | "task"
  /** The guidance of an `append`. */
  | "appended"
  /** Work in the user's own folder: a coding agent's turn, a part of one, or a `record`. */
  | "recorded"
  /** Changes that no agent made, such as hand edits or a pull. */
  | "outside"
  /** Outside changes, brought over onto the files that a correction made. */
  | "merge"
  /** A commit. */
  | "imported"
  /** It stands where a `rollback` took a decision out, and changes nothing. */
  | "placeholder"
  /** A step that was asked to make the verify command pass. */
  | "repair"
  /** What the regenerate command wrote. */
  | "regenerated";

/** One task, and the choice that was made for it. */
export interface Decision {
  decision_id: string;
  plan_id: string;
  parent_id: string | null;
  kind: DecisionKind;
  status: DecisionStatus;
  task: string;
  /** Null until its step has run. */
  choice: string | null;
  rationale: string | null;
  alternatives: string[];
  /** The decisions that its actor said it builds on. */
  depends_on: string[];
  /** The paths that it changed. */
  files: string[];
  /** The paths that it is known to have read. */
  reads: string[];
  supersedes: string | null;
  superseded_by: string | null;
  source_commit: string | null;
  /** Where a coding agent made it. */
  turn: Turn | null;
  /** In credits; null when its actor reported no usage. */
  cost: number | null;
  cost_usd: number | null;
}

/** A link between two decisions, seen from one of them. */
export interface DecisionLink {
  link: LinkKind;
  /** The decision at the other end. */
  decision_id: string;
  task: string;
  detail: string | null;
}

export interface ExplainedDecision extends Decision {
  /** What it depends on. */
  links: DecisionLink[];
  /** What depends on it. */
  dependents: DecisionLink[];
  /** The decisions that it replaced, newest first. */
  earlier_versions: Decision[];
}

export interface DecisionTree {
  plan_id: string;
  /** Flat, parents first, child plans included. */
  decisions: Decision[];
}
