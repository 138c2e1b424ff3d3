import type { CorrectionDryRunReport } from "../domain/correction/correction.js";
import type { ModeName, Strategy } from "../domain/correction/modes.js";
import type { PushPreview } from "../domain/sharing/results.js";
import type { Actor, ProgressEvent, ShellMode } from "../domain/step/protocol.js";

/** What a plan remembers from the call that makes it. */
export interface PlanOptions {
  /** A spec, such as `anthropic:MODEL`, or an actor of your own, which cannot be remembered. */
  actor?: string | Actor;
  /** A shell command that readies a scratch checkout, such as `npm ci`. */
  setup?: string;
  /** A shell command that a result must pass, such as `npm test`. */
  verify?: string;
}

export interface ImportOptions extends PlanOptions {
  goal?: string;
}

export interface SessionImportOptions extends ImportOptions {
  /** The only file to read, besides its subagents'. A relative path starts at the folder's top. */
  transcript?: string;
}

export interface ThenApply {
  /**
   * Whether to apply the plan afterwards. Unless given, a recorded plan is applied after a
   * correction, undo or redo, and no other. The result's `apply` tells how it went.
   */
  apply?: boolean;
}

/** For every operation that runs steps. What is left out comes from the plan or the settings. */
export interface StepOptions extends Omit<PlanOptions, "verify">, ThenApply {
  /** As for a plan; false runs no check. */
  verify?: string | false;
  jobs?: number;
  /** In credits. Once they are spent, no further step or model request starts. */
  budget?: number;
  shell?: ShellMode;
  /** Stops the running steps. Finished ones are kept. */
  signal?: AbortSignal;
  onProgress?: (event: ProgressEvent) => void;
}

export interface RunOptions extends StepOptions {
  /** Pauses after this many steps. */
  steps?: number;
}

export interface CorrectionInput {
  target_decision_id: string;
  guidance: string;
  /** `redo` unless given. */
  mode?: ModeName;
  /** When given, the target must be in this plan or in one of its child plans. */
  plan_id?: string;
  /** Decisions to treat as affected. */
  include?: readonly string[];
  /** Decisions whose declared and soft links are ignored. Refused for a child or a conflict. */
  keep?: readonly string[];
  /** The setting, unless given. */
  strategy?: Strategy | "auto";
  /**
   * Work that is done already, and that is filed as the correction with no actor call: "edits" for
   * the folder's unrecorded edits, or the ID of a later decision.
   */
  use?: string | readonly string[];
  /** With `use`: the choice as it now stands. It is the used decision's, or the guidance, unless given. */
  choice?: string;
}

export interface CorrectOptions extends StepOptions {
  /** For a removal: writes conflict markers where your own edits do not merge. */
  markers?: boolean;
  /** Is shown the impact before anything runs. On false, nothing does. */
  confirm?: (report: CorrectionDryRunReport) => boolean | Promise<boolean>;
}

export interface RetryOptions extends CorrectOptions {
  /** Uses none of the steps that the failed attempt saved. */
  fresh?: boolean;
  /** @internal The one that the user was shown, in place of choosing again. */
  strategy?: Strategy;
}

export interface DiffOptions {
  /** An attempt's ID, or a correction's for its latest attempt. */
  correction?: string;
  decision?: string;
}

export interface ApplyOptions extends BranchOptions {
  /** Writes conflict markers instead of refusing. */
  markers?: boolean;
  /** Applies on another git branch than the plan's. */
  force?: boolean;
  /** Also writes the changes that were applied before and have left the folder since. */
  again?: boolean;
  /** Leaves the folder alone, and makes this new git branch of your commits, corrected. */
  branch?: string;
}

/** These need `branch`. */
interface BranchOptions extends Pick<StepOptions, "setup" | "signal" | "onProgress"> {
  /** The commits that this one contains stay as they are, and any other may be made again. */
  base?: string;
  /** Also commits your uncommitted changes that are no part of the plan's work. */
  all?: boolean;
  /** Runs the check on each commit, and folds one that fails into the next. */
  check?: boolean;
  /** The command for that check, in place of the plan's or the setting. It implies `check`. */
  verify?: string;
}

export interface PullOptions {
  /** A git remote's name, or a URL; `origin` unless given. */
  remote?: string;
  signal?: AbortSignal;
}

export interface PushOptions extends PullOptions {
  plan_id?: string;
  /** Is shown what would leave the machine. On false nothing does, and the error is `declined`. */
  confirm?: (preview: PushPreview) => boolean | Promise<boolean>;
}

export interface BlameOptions {
  plan_id?: string;
  /** Only this line, counted from 1. */
  line?: number;
  /** The folder that a relative path starts from; the top of the working folder unless given. */
  cwd?: string;
}

export interface SearchOptions {
  plan_id?: string;
  /** Adds the superseded decisions, after the others. */
  all?: boolean;
  /** The most decisions to give; 20 unless given. */
  limit?: number;
}

export interface UndoOptions extends ThenApply {
  /** Goes back to this revision exactly, and discards all later work. */
  to?: number;
}

export interface RecordInput {
  task: string;
  /** The task itself, unless given. */
  choice?: string;
  rationale?: string;
  alternatives?: readonly string[];
  /** Unless given, the coding agent's turn that is under way, or else the root. */
  parent_id?: string;
  depends_on?: readonly string[];
  reads?: readonly string[];
  /** No agent made these changes, so they are never removed, reviewed or redone. */
  outside?: boolean;
  plan_id?: string;
}

export interface TreeOptions {
  /** Gives each decision its `prompt`. */
  prompts?: boolean;
  /** Adds the superseded decisions. */
  all?: boolean;
  /** Narrows the tree to those of these decisions that are in it, and their ancestors. */
  only?: readonly string[];
}

/** @internal When the trial removal behind `explain` gives up. */
export interface TrialLimits {
  mostGitMerges?: number;
  signal?: AbortSignal;
}
