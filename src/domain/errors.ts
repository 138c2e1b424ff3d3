/** Each error code, with whose problem it is. The CLI's exit status follows from that. */
const CATEGORIES = {
  usage: "input",
  invalid_value: "input",
  invalid_guidance: "input",
  invalid_setting: "input",
  invalid_transition: "input",
  unknown_plan: "input",
  unknown_decision: "input",
  unknown_correction: "input",
  unknown_attempt: "input",
  ambiguous_id: "input",
  no_active_plan: "input",
  plan_not_active: "input",
  decision_not_in_plan: "input",
  decision_not_live: "input",
  wrong_status: "input",
  wrong_worktree: "input",
  wrong_branch: "input",
  no_actor: "input",
  missing_key: "input",
  agent_missing: "input",
  confirmation_required: "input",
  outside_decision: "input",
  cannot_keep: "input",
  no_edits: "input",
  no_correction_started: "input",
  nothing_to_undo: "input",
  nothing_to_redo: "input",
  unknown_revision: "input",
  unknown_file: "input",
  no_repository: "input",
  invalid_range: "input",
  invalid_transcript: "input",
  no_sessions: "input",
  branch_exists: "input",
  invalid_bundle: "input",
  bundle_too_large: "input",
  invalid_agent_settings: "input",
  tracked_agent_settings: "input",

  actor_failed: "failure",
  bad_answer: "failure",
  bad_key: "failure",
  unknown_model: "failure",
  model_unavailable: "failure",
  logged_out: "failure",
  rate_limited: "failure",
  reply_cut_off: "failure",
  endless_loop: "failure",
  budget_exceeded: "failure",
  limit_exceeded: "failure",
  review_cycle: "failure",
  verify_failed: "failure",
  regenerate_failed: "failure",
  declined: "failure",
  git_failed: "failure",
  remote_failed: "failure",
  missing_object: "failure",
  file_failed: "failure",
  store_failed: "failure",
  store_too_new: "failure",
  bundle_too_new: "failure",
  internal: "failure",

  conflict: "conflict",
  plan_busy: "conflict",

  interrupted: "interrupt",
} as const;

/** Later versions add codes, so a reader must accept ones that it does not know. */
export type ErrorCode = keyof typeof CATEGORIES;

export type ErrorCategory = (typeof CATEGORIES)[ErrorCode];

export const ERROR_CODES = Object.keys(CATEGORIES) as readonly ErrorCode[];

export function categoryOf(code: ErrorCode): ErrorCategory {
  return CATEGORIES[code];
}

/** Facts about an error that a program can act on. */
export interface ErrorDetails {
  plan_id?: string;
  decision_id?: string;
  correction_id?: string;
  /** The live decision that stands where a superseded one stood. */
  replacement_id?: string;
  /** The decisions that a name could mean. */
  candidates?: string[];
  /** Paths that do not merge. */
  conflicts?: string[];
  /** The paths that an apply had written or deleted before it stopped. */
  files?: string[];
}

export interface RegraftErrorOptions extends ErrorDetails {
  cause?: unknown;
  /** A next step that only the thrower can know. Otherwise each front end has its own. */
  hint?: string;
}

/** Every error that Regraft raises on purpose. The message is one sentence that names the cause. */
export class RegraftError extends Error {
  override name = "RegraftError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, options: RegraftErrorOptions = {}) {
    const { cause, hint, ...details } = options;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
    this.details = details;
  }
}

/** An argument has a value that the operation cannot take. */
export class ValueError extends RegraftError {
  override name = "ValueError";

  constructor(message: string, options: RegraftErrorOptions & { code?: ErrorCode } = {}) {
    const { code = "invalid_value", ...rest } = options;
    super(code, message, rest);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives any thrown value a code, keeping the original as the cause. */
export function asRegraftError(error: unknown, code: ErrorCode = "internal"): RegraftError {
  if (error instanceof RegraftError) return error;
  const fromSystem = error instanceof Error && "syscall" in error;
  return new RegraftError(
    code === "internal" && fromSystem ? "file_failed" : code,
    messageOf(error),
    {
      cause: error,
      hint: fromSystem ? adviceOnDisk(messageOf(error)) : undefined,
    },
  );
}

export function interrupted(): RegraftError {
  return new RegraftError("interrupted", "The work was interrupted.");
}

/** Unwraps a value that the program's own logic guarantees. */
export function present<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) {
    throw new RegraftError("internal", `Expected to find ${what}.`);
  }
  return value;
}

export const ASK_DOCTOR =
  "Your own files are untouched. `agents doctor` says how to mend the store.";

/** The next step for a failure that the disk caused, as the system, git or SQLite words it. */
export function adviceOnDisk(message: string): string | undefined {
  if (/no space left on device|disk is full|quota exceeded/i.test(message)) {
    return "Free some space, and run the command again.";
  }
  if (/read-only file system|readonly database/i.test(message)) {
    return "Make that folder writable, and run the command again.";
  }
  return undefined;
}
