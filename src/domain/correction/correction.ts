// The public records of a correction: its request, its impact and its result.

import type { ImpactReason } from "../decision/links.js";
import type { ErrorCode } from "../errors.js";
import type { FollowingApply, RunResult, VerifyStatus } from "../plan/plan.js";
import type { Place } from "../step/protocol.js";
import type { CorrectionAttempt, CorrectionAttemptRecord } from "./attempt.js";
import type { CorrectionMode, Strategy } from "./modes.js";
import type { Outcome } from "./outcome.js";

export type CorrectionStatus =
  "pending" | "analyzing" | "executing" | "applied" | "failed" | "cancelled";

/** For each status, those that may come before it. A retry leads from `failed` to `pending`. */
export const STATUSES_BEFORE: Readonly<Record<CorrectionStatus, readonly CorrectionStatus[]>> = {
  pending: ["failed"],
  analyzing: ["pending"],
  executing: ["analyzing"],
  applied: ["executing"],
  failed: ["analyzing", "executing"],
  cancelled: ["pending", "analyzing"],
};

export interface CorrectionRequest {
  /** A ULID. */
  correction_id: string;
  /** The plan that holds the target. */
  plan_id: string;
  target_decision_id: string;
  mode: CorrectionMode;
  guidance: string;
  dry_run: boolean;
  created_at: Date;
  status: CorrectionStatus;
}

/** The user's own word on what a correction reaches. */
export interface Overrides {
  include: string[];
  keep: string[];
  /** The work that stands in for the actor's: "edits", or the IDs of later decisions. */
  use: string[];
}

export type RiskLevel = "low" | "medium" | "high";

export interface CorrectionImpact {
  /** The target, then all that would be removed or recomputed. Empty for `append`. */
  affected_decisions: string[];
  /** A forecast of those to be reviewed; for `rollback`, to check by hand; in place, to be adapted. */
  review_decisions: string[];
  /** Those that nothing points to yet, but that may be redone if a review or a merge says so. */
  at_risk_decisions: string[];
  /** Every live decision that is not affected. */
  excluded_decisions: string[];
  reasons: ImpactReason[];
  /** The paths that the affected decisions changed, sorted. */
  affected_files: string[];
  affected_child_plans: string[];
  /** Parent hops from the target to the root decision of its root plan. */
  rollback_tier_depth: number;
  /** In credits of 1,000 tokens; null when no usage is known. */
  estimated_cost: number | null;
  /** The same in US dollars; null when a price is unknown. */
  estimated_cost_usd: number | null;
  /** What all live decisions cost when they ran, in credits. */
  start_over_cost: number | null;
  start_over_cost_usd: number | null;
  risk_level: RiskLevel;
}

/** What one strategy is expected to take. */
export interface Forecast {
  steps: number;
  reviews: number;
  /** In credits and in US dollars, reviews included; null where that is unknown. */
  cost: number | null;
  cost_usd: number | null;
}

/** A line that still holds a name which a correction has taken out. */
export interface Leftover {
  path: string;
  /** Counted from 1. */
  line: number;
  text: string;
}

export interface CorrectionDryRunReport extends CorrectionRequest {
  /** Null for `append`, which has none. */
  strategy: Strategy | null;
  /** Why, as a phrase for people. */
  strategy_reason: string | null;
  /** For each strategy that could make this correction. */
  forecasts: Partial<Record<Strategy, Forecast>>;
  /** In place: where the target's work stands in the newest files. */
  places: Place[];
  /** With `use`: the paths that the work changes, and what it leaves over. */
  used_files: string[];
  leftovers: Leftover[];
  /** Where no actor runs: the paths at which your own edits do not merge, and so need `markers`. */
  conflicts: string[];
  impact: CorrectionImpact;
  warnings: string[];
}

export interface CorrectionResult {
  correction_id: string;
  plan_id: string;
  status: CorrectionStatus;
  new_decisions: string[];
  reverted_decisions: string[];
  strategy: Strategy | null;
  /** In place: the decisions that took a part of the edit, and kept their IDs. */
  adapted_decisions: string[];
  /** What went and what stayed; null unless it was applied. */
  outcome: Outcome | null;
  leftovers: Leftover[];
  /** The decisions that a review was asked about, with its verdict, in the order of asking. */
  reviews: { decision_id: string; verdict: "keep" | "redo"; reason: string }[];
  error_message: string | null;
  error_code: ErrorCode | null;
  /** A next step, where the failure came with one. */
  error_hint: string | null;
  completed_at: Date;
  /** Null for a correction that was cancelled, since that has no attempt. */
  attempt_id: string | null;
  /** The credits that this attempt spent. */
  cost: number | null;
  cost_usd: number | null;
  verify: VerifyStatus;
  apply?: FollowingApply;
  warnings: string[];
}

/** A plan, after an undo or a redo. */
export interface UndoResult extends RunResult {
  outcome: Outcome;
}

/** One entry of the audit trail. */
export interface CorrectionEntry extends Omit<CorrectionRequest, "correction_id">, Overrides {
  /** Null for an entry that only shows an attempt which was made through the repository. */
  correction_id: string | null;
  strategy: Strategy | null;
  undone_at: Date | null;
  /** Oldest first. */
  attempts: (CorrectionAttemptRecord & CorrectionAttempt)[];
}
