// The public results of `blame`, `export`, `gc` and `doctor`, and of recovery after a crash.

import type { CorrectionEntry } from "../correction/correction.js";
import type { Decision } from "../decision/views.js";
import type { Plan } from "./plan.js";
import type { Revision } from "./revisions.js";

/** Who wrote a line: a decision, whoever made the files that the plan started from, or the user since. */
export type LineOrigin = "decision" | "base" | "user";

export interface BlamedLine {
  /** Counted from 1. */
  line: number;
  /** Without its line end. */
  text: string;
  origin: LineOrigin;
  decision_id: string | null;
}

export interface Blame {
  plan_id: string;
  /** From the top of the working folder. */
  path: string;
  /** Whose lines these are. They are the plan's while it has unapplied changes to the file. */
  source: "folder" | "plan";
  lines: BlamedLine[];
  /** The decisions that the lines name, in the order in which they first appear. */
  decisions: Decision[];
}

/** All that is known of a plan and its child plans, but for the contents of files. */
export interface PlanExport {
  plan: Plan;
  /** Flat, parents first, superseded ones included. */
  decisions: Decision[];
  /** The audit trail, oldest first. */
  corrections: CorrectionEntry[];
  /** Those of the root plan, oldest first. */
  revisions: Revision[];
}

/** What a process that died has left behind. */
export type Notice =
  /** It was executing. It is now marked as failed, and can be retried. */
  | { kind: "correction_abandoned"; plan_id: string; correction_id: string }
  /** It had not begun to execute, and is now cancelled. */
  | { kind: "correction_cancelled"; plan_id: string; correction_id: string }
  /** Only some of the plan's files were written. The next `apply` finishes the job. */
  | { kind: "apply_unfinished"; plan_id: string };

/** What a gc came to. Sizes are bytes on disk. */
export interface GcResult {
  /** How many scratch checkouts it removed. */
  checkouts: number;
  freed_bytes: number;
  /** The size of the store afterwards. */
  store_bytes: number;
}

/** One finding of `doctor`. */
export interface Check {
  name: string;
  /** A `warning` limits what Regraft can do. A `failed` check stops some of it. */
  status: "ok" | "warning" | "failed";
  message: string;
  /** How to mend it. */
  hint: string | null;
}
