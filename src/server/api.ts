// What the server and the page send each other. It is private: the two always ship together.
import type { CorrectionDryRunReport, CorrectionResult } from "../domain/correction/correction.js";
import type { Outcome } from "../domain/correction/outcome.js";
import type { Decision } from "../domain/decision/views.js";
import type { ErrorCode } from "../domain/errors.js";
import type { ApplyResult, InFolder, Plan } from "../domain/plan/plan.js";
import type { Notice } from "../domain/plan/reports.js";
import type { Revision } from "../domain/plan/revisions.js";

export interface Failure {
  /** The page makes the last itself, when no answer comes. */
  code: ErrorCode | "unreachable";
  message: string;
  hint: string;
  /** What an apply had changed before it stopped. */
  files?: string[];
  decision_id?: string;
  /** Paths that do not merge. */
  conflicts: string[];
}

export interface Overview {
  /** The working folder's own name. */
  folder: string;
  /** From the store alone. What the user is told of their files comes from `PlansInFolder`. */
  plans: Plan[];
  notices: readonly Notice[];
  /** The files that still hold a conflict which an apply left. */
  unsettled: string[];
  /** From `--actor` and from the settings. What a plan remembers ranks between the two. */
  actor: { flag: string | null; setting: string | null };
  /** From `--apply` or `--no-apply`. */
  apply: boolean | null;
}

/** By plan ID. It reads every file that a plan has changed, so it is asked for seldom. */
export type PlansInFolder = Record<string, InFolder>;

export interface PlanContents {
  /** Superseded ones too. */
  decisions: Decision[];
  revisions: Revision[];
}

export interface Preview extends CorrectionDryRunReport {
  /** The command that the result has to pass, if there is one. */
  check: string | null;
}

/** One line of a job's progress: a step, a review, or one of the user's own commands. */
export interface JobStep {
  /** A decision's ID, or the name of a command. */
  id: string;
  state: "running" | "done" | "again" | "failed" | "stopped";
  title: string;
  /** Of a decision's step. */
  task?: string;
  /** What it is doing, or how it ended. */
  detail: string;
  cost: number | null;
}

/** How far some work is, whether this server runs it or another process. */
export interface Progress {
  state: "running" | "stopping" | "ended";
  steps: JobStep[];
  /** How many steps are yet to start. */
  waiting: number;
  warnings: string[];
}

export type JobKind = "correct" | "retry" | "resume" | "undo" | "redo" | "apply";

/** Work that changes a plan or the user's files. It belongs to the server, and outlives a page. */
export interface Job extends Progress {
  id: number;
  kind: JobKind;
  /** The root plan. */
  plan_id: string;
  /** The revision at which it left the plan. */
  revision?: number;
  /** The correction that an undo took back or a redo restored, and what that came to. */
  correction_id?: string | null;
  outcome?: Outcome;
  /** For an apply: whether the user chose another branch, or to write lost changes again. */
  choices?: { force?: boolean; again?: boolean };
  /** What a correction set out to do. */
  report?: CorrectionDryRunReport;
  result?: CorrectionResult;
  /** Why the work itself did not succeed. */
  failure?: Failure;
  /** What was written to the user's files. */
  applied?: ApplyResult;
  /** Why nothing was written, though the work before the apply stands. */
  apply_failure?: Failure;
}
