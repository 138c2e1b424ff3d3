// What actors are asked and what they answer, and the progress that a command reports meanwhile.

import type { CorrectionMode } from "../correction/modes.js";

export const PROTOCOL_VERSION = 1;

/** What a step is asked to do. Later versions may add kinds. */
export type StepKind = "decide" | "amend" | "redo" | "merge" | "repair" | "review" | "edit";

/** A decision, as an actor is shown it. */
export interface Brief {
  decision_id: string;
  task: string;
  choice: string;
  rationale: string;
  /** The paths that it changed. */
  files: string[];
}

/** The guidance of one correction in force. */
export interface Guidance {
  text: string;
  mode: CorrectionMode;
  /** The task of the decision that was corrected. */
  task: string;
  /** The choice that the user turned down; null for `append` and `replace`. */
  rejected: string | null;
}

/** Lines of the newest files that a correction is likely to concern. */
export interface Place {
  path: string;
  /** Counted from 1, both included. */
  start: number;
  end: number;
  /** "written" by the target, "rewritten" by later work, "deleted" here by the target, or "uses NAME". */
  why: string;
  /** The decision that wrote these lines. */
  decision_id: string;
}

export interface StepRequest {
  protocol: typeof PROTOCOL_VERSION;
  kind: StepKind;
  decision_id: string;
  goal: string;
  task: string;
  /** Oldest first. Where two disagree, the later wins. */
  guidance: Guidance[];
  /** From the root down to the parent. */
  ancestors: Brief[];
  /** The decisions that it comes after or depended on, as they are now. */
  dependencies: Brief[];
  /** The other live decisions, shortened, and as many as fit a token budget. For `edit`, the target's dependents. */
  others: Brief[];
  /** The decision that is being run again, amended or reviewed. */
  previous: (Brief & { diff: string }) | null;
  /** What changed under it. `now` is null where nothing took the old decision's place. */
  changes: { was: Brief; now: Brief | null }[];
  /** For `repair`: the output of the verify command. For `edit`: why it is sent back. */
  failure: string | null;
  /** For `review`: the files that it relied on and whose bytes now differ. */
  changed_files?: string[];
  /** For a `redo` that a review asked for: the reason that the review gave. */
  reason?: string;
  /** For `review`: a patch of what the correction has changed in those files. */
  changed_diff?: string;
  /** For `edit`: the correction's mode, and where in the files to start. */
  mode?: CorrectionMode;
  places?: Place[];
  /** The command that the result must pass, or null. Every kind but `review` has it. */
  verify?: string | null;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  /** The price of these tokens in US dollars, where it is known. */
  usd?: number;
}

export interface Subtask {
  /** A name by which its siblings' `after` can refer to it. */
  key?: string;
  task: string;
  /** Keys of siblings. It waits for them and for their subtrees. */
  after?: string[];
  /** Gives the subtask a plan ID of its own. */
  child_plan?: boolean;
}

/** The answer to every kind of step but `review`. */
export interface DecisionAnswer {
  choice: string;
  rationale?: string;
  alternatives?: string[];
  /** IDs of the decisions that this one builds on. Correcting one of them redoes this one. */
  depends_on?: string[];
  /** Paths that it read, relative to the checkout. */
  reads?: string[];
  /** For `decide` only. */
  subtasks?: Subtask[];
  /** For `edit` only: new choices for other decisions, whose old ones the edit has made untrue. */
  updates?: { decision_id: string; choice: string }[];
  usage?: Usage;
}

export interface ReviewAnswer {
  verdict: "keep" | "redo";
  reason?: string;
  usage?: Usage;
}

export type StepAnswer = DecisionAnswer | ReviewAnswer;

/** What an actor may tell the engine while it works. */
export type ActorEvent =
  /** One short line for the live progress, such as "edit app.py". */
  | { type: "activity"; text: string }
  /** Goes into the warnings of the result. */
  | { type: "warning"; text: string }
  /** Tokens spent since the last such event. They count even if the step then fails. */
  | { type: "usage"; usage: Usage };

export interface StepContext {
  /** The scratch checkout. Whatever differs here when the step ends is the decision's change. */
  folder: string;
  /** Aborted when the step must stop at once. */
  signal: AbortSignal;
  report(event: ActorEvent): void;
  /** Why the engine would refuse this answer, or null. It lets an actor try again. */
  check(answer: unknown): string | null;
  /** Throws once the command's budget is spent. Call it before each paid request. */
  assertBudget(): void;
  /**
   * @internal For `edit`: looks for leftovers in the files as they are now, and runs the check. It
   * gives what to tell the same conversation, or null when the step may end. An actor that does
   * not call this is started again instead, with that text as `failure`.
   */
  inspect?(): Promise<string | null>;
}

/** What makes decisions: a model, a coding agent, or any program. */
export interface Actor {
  /** An answer's `usage` is the step's total, and stands in place of its usage events. */
  step(request: StepRequest, context: StepContext): Promise<StepAnswer>;
}

/** The user's own commands, by the names of their settings. */
export type ProjectCommand = "setup" | "verify" | "regenerate";

/** What happens while steps run. Later versions may add types. */
export type ProgressEvent =
  | { type: "plan_started"; plan_id: string }
  /** `waiting` counts the open decisions that are yet to start. */
  | { type: "step_started"; decision_id: string; kind: StepKind; task: string; waiting: number }
  | { type: "step_activity"; decision_id: string; text: string }
  | {
      type: "step_finished";
      decision_id: string;
      task: string;
      choice: string;
      files: string[];
      cost: number | null;
      /** It was saved by an earlier attempt, and cost nothing now. */
      reused: boolean;
      waiting: number;
    }
  /** Its changes did not merge with those of a step that ran beside it, so it runs again alone. */
  | { type: "step_conflicted"; decision_id: string; paths: string[] }
  | {
      type: "review_finished";
      decision_id: string;
      verdict: "keep" | "redo";
      reason: string;
      cost: number | null;
    }
  | { type: "command_started"; name: ProjectCommand; command: string }
  | { type: "command_finished"; name: ProjectCommand; command: string; passed: boolean }
  | { type: "step_failed"; decision_id: string; message: string }
  | { type: "note"; text: string }
  | { type: "warning"; text: string };

export const SHELL_MODES = ["confined", "network", "free", "off"] as const;

/** How far a model's shell commands may reach. */
export type ShellMode = (typeof SHELL_MODES)[number];
