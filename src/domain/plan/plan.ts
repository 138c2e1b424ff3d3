import type { ErrorCode } from "./errors.js";
import type { CaptureStatus } from "./turn.js";

export type PlanStatus = "active" | "archived" | "superseded";

export type VerifyStatus = "passed" | "failed" | "not_run";

/** How a plan's decisions come about. */
export type PlanOrigin = "run" | "recorded" | "imported";

export interface Plan {
  /** A ULID. */
  plan_id: string;
  goal: string;
  status: PlanStatus;
  origin: PlanOrigin;
  parent_plan_id: string | null;
  /** The number of its newest revision. */
  revision: number;
  open_decisions: number;
  live_decisions: number;
  /** All the credits that were spent on it, corrections included; null when no usage is known. */
  cost: number | null;
  /** The same in US dollars; null when a price is unknown. */
  cost_usd: number | null;
  verify: VerifyStatus;
  /** The `--actor` that it remembers. */
  actor: string | null;
  /** Whether its files have been applied to the working folder as they now stand. */
  applied: boolean;
  /** The files of the folder that were too large for its last snapshot. */
  left_out: string[];
  created_at: Date;
  /** For a recorded plan. */
  capture?: CaptureStatus;
}

/** A plan, after a command that ran steps. */
export interface RunResult extends Plan {
  warnings: string[];
  apply?: FollowingApply;
}

/** An apply that came after other work, which stands even if this was refused. */
export interface FollowingApply extends ApplyResult {
  error: { code: ErrorCode; message: string; hint: string | null } | null;
}

export type FileStatus = "added" | "modified" | "deleted";

export interface PlanDiff {
  files: {
    path: string;
    status: FileStatus;
    /** Counts of lines; null for a binary file. */
    additions: number | null;
    deletions: number | null;
  }[];
  /** A patch that `git apply` takes, binary files included. */
  patch: string;
}

export interface ApplyResult {
  plan_id: string;
  /** The paths that were written or deleted. */
  files: string[];
  /** With `markers`: the paths that are left for the user to settle. */
  conflicts: string[];
  warnings: string[];
  /** With `branch`: its name, and the commits that it has on top of the plan's start, oldest first. */
  branch?: string;
  commits?: BranchCommit[];
}

export interface BranchCommit {
  commit: string;
  /** Null for the work that was uncommitted when the plan started. */
  decision_id: string | null;
  subject: string;
}

/** What added a revision. Later versions may add kinds. */
export type RevisionKind =
  "start" | "import" | "step" | "record" | "verify" | "correction" | "undo" | "redo";
