// The public results of sharing a plan.

import type { ErrorCode } from "../errors.js";
import type { Plan } from "../plan/plan.js";
import type { Revision } from "../plan/revisions.js";

/** What a user has typed: a goal, a prompt, or a correction's guidance. */
export interface SharedPrompt {
  /** For guidance, the decision that it corrected. */
  decision_id: string;
  kind: "goal" | "prompt" | "guidance";
  text: string;
}

export interface BundleResult {
  plan_id: string;
  file: string;
  bytes: number;
  prompts: SharedPrompt[];
}

/** What a push would take off this machine, and the remote does not have yet. */
export interface PushPreview {
  plan_id: string;
  remote: string;
  ref: string;
  prompts: SharedPrompt[];
  /** The paths of which the plan holds some version that is in no commit on the remote. */
  uncommitted_files: string[];
}

export interface PushResult extends PushPreview {
  /**
   * With `unchanged` nothing was sent, and with `behind` the remote has even more. With `diverged`,
   * each side has revisions that the other lacks, so the plan was put beside the remote's.
   */
  outcome: "new" | "updated" | "unchanged" | "behind" | "diverged";
  warnings: string[];
}

export interface ReceivedPlan extends Plan {
  /** With `diverged`, this is a new plan, and the one in `diverged_from` is as it was. */
  outcome: "new" | "updated" | "unchanged" | "diverged";
  /** The revisions that were not here before. */
  arrived: Revision[];
  /** With `diverged`: the revisions that only the plan in `diverged_from` has. */
  only_here: Revision[];
  /** The decisions that have just arrived under another ID than the one that they were first given. */
  renumbered: { original_id: string; decision_id: string }[];
}

export interface PullResult {
  remote: string;
  /** How many plans the remote has, counting each of several versions. */
  found: number;
  /** Those that have brought something. */
  plans: ReceivedPlan[];
  /** Nothing of these was stored. */
  refused: { ref: string; code: ErrorCode; message: string }[];
}
