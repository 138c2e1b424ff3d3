import type { CorrectionAttempt, CorrectionAttemptRecord } from "./attempt.js";
import { type ErrorCode, ValueError } from "./errors.js";
import type { LinkKind } from "./links.js";
import type { FollowingApply, VerifyStatus } from "./plan.js";

export const CORRECTION_MODES = ["revert", "append", "replace", "rollback"] as const;

export type CorrectionMode = (typeof CORRECTION_MODES)[number];

/** A git user expects `revert` only to remove, so each mode is always glossed. */
export const MODE_WORDS: Record<CorrectionMode, string> = {
  revert: "redo",
  replace: "fix",
  append: "add",
  rollback: "remove",
};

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
}

export type RiskLevel = "low" | "medium" | "high";

/** Why a correction reaches a decision. */
export interface ImpactReason {
  decision_id: string;
  link: LinkKind;
  /** The decision that the link leads to. */
  via: string;
  /** The path or name behind the link, where it has one. */
  detail: string | null;
}

export interface CorrectionImpact {
  /** The target, then all that would be removed or recomputed. Empty for `append`. */
  affected_decisions: string[];
  /** A forecast of the decisions to be reviewed; for `rollback`, those to check by hand. */
  review_decisions: string[];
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

export interface CorrectionDryRunReport extends CorrectionRequest {
  impact: CorrectionImpact;
  warnings: string[];
}

export interface CorrectionResult {
  correction_id: string;
  plan_id: string;
  status: CorrectionStatus;
  new_decisions: string[];
  reverted_decisions: string[];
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

/** One entry of the audit trail. */
export interface CorrectionEntry extends Omit<CorrectionRequest, "correction_id">, Overrides {
  /** Null for an entry that only shows an attempt which was made through the repository. */
  correction_id: string | null;
  undone_at: Date | null;
  /** Oldest first. */
  attempts: (CorrectionAttemptRecord & CorrectionAttempt)[];
}

export function parseMode(mode: unknown): CorrectionMode {
  const known = CORRECTION_MODES.find((name) => name === mode);
  if (known) return known;
  throw new ValueError(
    `${JSON.stringify(mode)} is not a correction mode (${CORRECTION_MODES.join(", ")}).`,
  );
}
