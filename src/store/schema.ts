import type { Kysely, Transaction } from "kysely";
import type { CorrectionAttemptState } from "../domain/correction/attempt.js";
import type { CorrectionStatus } from "../domain/correction/correction.js";
import type { CorrectionMode } from "../domain/correction/modes.js";
import type { DecisionKind, DecisionStatus } from "../domain/decision/decision.js";
import type { PlanOrigin, RevisionKind, VerifyStatus } from "../domain/plan/plan.js";
import type { StepKind } from "../domain/step/protocol.js";

/** Runs queries, inside a transaction or not. */
export type Reader = Kysely<Schema>;

/** Every write is inside a transaction. */
export type Writer = Transaction<Schema>;

export interface UsageColumns {
  input_tokens: number | null;
  output_tokens: number | null;
  usd: number | null;
}

/** The tables as the newest migration leaves them. The migrations say what each is for. */
export interface Schema {
  store: { id: string; last_decision: number };
  plans: {
    id: string;
    root_id: string;
    parent_id: string | null;
    goal: string;
    created_at: string;
  };
  roots: {
    id: string;
    origin: PlanOrigin;
    worktree: string;
    branch: string | null;
    base_commit: string | null;
    base_tree: string;
    applied_tree: string;
    applying: string | null;
    settings: string;
    last_look: string | null;
    last_actor: string | null;
    archived_at: string | null;
    received_at: string | null;
    diverged_from: string | null;
  };
  shared_ids: { root_id: string; id: string; shared_id: string };
  pulled: { commit_id: string; root_id: string };
  decisions: UsageColumns & {
    id: string;
    root_id: string;
    kind: DecisionKind;
    task: string;
    choice: string | null;
    rationale: string | null;
    alternatives: string;
    reads: string;
    introduced: string;
    supersedes: string | null;
    appended_by: string | null;
    source_commit: string | null;
    turn: string | null;
    created_at: string;
  };
  revisions: {
    root_id: string;
    number: number;
    kind: RevisionKind;
    decision_id: string | null;
    correction_id: string | null;
    restores: number | null;
    tree: string;
    verify: VerifyStatus;
    created_at: string;
  };
  placements: {
    root_id: string;
    decision_id: string;
    since: number;
    until: number | null;
    introduced: string | null;
    status: DecisionStatus;
    plan_id: string;
    parent_id: string | null;
    position: number | null;
    seen: number;
    links: string;
    changes: string;
    replaced_by: string | null;
  };
  corrections: {
    id: string;
    root_id: string;
    plan_id: string;
    target_decision_id: string;
    mode: CorrectionMode;
    guidance: string;
    overrides: string;
    status: CorrectionStatus;
    revision: number | null;
    created_at: string;
    undone_at: string | null;
  };
  correction_attempts: {
    id: string;
    plan_id: string;
    original_decision_id: string;
    new_decision_id: string | null;
    guidance: string;
    mode: CorrectionMode;
    state: CorrectionAttemptState;
    created_at: string;
    completed_at: string | null;
    correction_id: string | null;
    details: string | null;
    before_tree: string | null;
    after_tree: string | null;
  };
  recorders: { worktree: string; state: string };
  steps: UsageColumns & {
    root_id: string;
    plan_id: string;
    decision_id: string;
    attempt_id: string | null;
    kind: StepKind;
    outcome: "finished" | "reused" | "conflicted" | "failed";
    saved: string | null;
    ended_at: string;
  };
}
