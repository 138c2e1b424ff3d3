// One try of a correction, and the states that it may go through.

import { RegraftError, ValueError } from "../errors.js";
import { isUuid } from "../ids.js";
import { checkGuidance } from "../text.js";
import { type CorrectionMode, type ModeName, parseMode } from "./modes.js";

export type CorrectionAttemptState = "pending" | "executing" | "complete" | "failed";

/** An attempt, as the `correction_attempts` table holds it. */
export interface CorrectionAttemptRecord {
  /** A UUID. */
  id: string;
  plan_id: string;
  original_decision_id: string;
  /** Set when the attempt is `complete`, and only then. */
  new_decision_id: string | null;
  guidance: string;
  mode: CorrectionMode;
  state: CorrectionAttemptState;
  created_at: Date;
  completed_at: Date | null;
}

/** The same row, seen as one try of a correction. */
export interface CorrectionAttempt {
  /** The 128 bits of the record's `id`, spelled as a ULID. */
  attempt_id: string;
  /** Null for an attempt that was made through the repository. */
  correction_id: string | null;
  started_at: Date;
  completed_at: Date | null;
  success: boolean;
  details: Record<string, unknown>;
}

/** What `create` takes: a record whose fields with defaults may be left out. */
export type NewCorrectionAttempt = Pick<
  CorrectionAttemptRecord,
  "id" | "plan_id" | "original_decision_id" | "guidance"
> & { mode: ModeName } & Partial<Omit<CorrectionAttemptRecord, "mode">>;

export interface AttemptUpdate {
  new_decision_id?: string | null;
  completed_at?: Date | null;
}

export const CORRECTION_ATTEMPT_VALID_TRANSITIONS: ReadonlyMap<
  CorrectionAttemptState,
  ReadonlySet<CorrectionAttemptState>
> = new Map<CorrectionAttemptState, Set<CorrectionAttemptState>>([
  ["pending", new Set(["executing"])],
  ["executing", new Set(["complete", "failed"])],
  ["complete", new Set()],
  ["failed", new Set()],
]);

export const CORRECTION_ATTEMPT_TERMINAL_STATES: ReadonlySet<CorrectionAttemptState> = new Set([
  "complete",
  "failed",
]);

export class InvalidCorrectionStateTransitionError extends RegraftError {
  override name = "InvalidCorrectionStateTransitionError";
  readonly from: CorrectionAttemptState;
  readonly to: CorrectionAttemptState;

  constructor(from: CorrectionAttemptState, to: CorrectionAttemptState) {
    const allowed = [...(CORRECTION_ATTEMPT_VALID_TRANSITIONS.get(from) ?? [])];
    const rule = allowed.length > 0 ? `only to ${allowed.join(" or ")}` : "nor anywhere else";
    super("invalid_transition", `An attempt cannot go from ${from} to ${to}, ${rule}.`);
    this.from = from;
    this.to = to;
  }
}

export function validateCorrectionStateTransition(
  current: CorrectionAttemptState,
  next: CorrectionAttemptState,
): void {
  if (!CORRECTION_ATTEMPT_VALID_TRANSITIONS.get(current)?.has(next)) {
    throw new InvalidCorrectionStateTransitionError(current, next);
  }
}

/** The record after one transition. */
export function advanceAttempt(
  record: CorrectionAttemptRecord,
  state: CorrectionAttemptState,
  update: AttemptUpdate,
  now: Date,
): CorrectionAttemptRecord {
  validateCorrectionStateTransition(record.state, state);
  return { ...record, ...fieldsOfState(state, update, now) };
}

/** The record with its defaults filled in, if all of its fields are valid. */
export function checkNewAttempt(attempt: NewCorrectionAttempt, now: Date): CorrectionAttemptRecord {
  const { id, plan_id, original_decision_id, state = "pending" } = attempt;
  if (!isUuid(id)) throw new ValueError(`id must be a UUID, and ${JSON.stringify(id)} is not.`);
  for (const [field, value] of Object.entries({ plan_id, original_decision_id })) {
    if (typeof value !== "string") throw new ValueError(`${field} is required.`);
  }
  if (!CORRECTION_ATTEMPT_VALID_TRANSITIONS.has(state)) {
    throw new ValueError(`${JSON.stringify(state)} is not a state of an attempt.`);
  }
  return {
    id,
    plan_id,
    original_decision_id,
    guidance: checkGuidance(attempt.guidance),
    mode: parseMode(attempt.mode),
    created_at: checkTime("created_at", attempt.created_at ?? now),
    ...fieldsOfState(state, attempt, now),
  };
}

/** The state decides which of the other two fields an attempt has. */
function fieldsOfState(state: CorrectionAttemptState, given: AttemptUpdate, now: Date) {
  const isTerminal = CORRECTION_ATTEMPT_TERMINAL_STATES.has(state);
  if (given.completed_at && !isTerminal) {
    throw new ValueError(`completed_at is only for a terminal state, and ${state} is not one.`);
  }
  const new_decision_id = given.new_decision_id?.trim() || null;
  if (state === "complete" && new_decision_id === null) {
    throw new ValueError("A complete attempt needs a new_decision_id.");
  }
  if (state !== "complete" && new_decision_id !== null) {
    throw new ValueError(
      `new_decision_id is only for a complete attempt, not one that is ${state}.`,
    );
  }
  const completed_at = isTerminal ? checkTime("completed_at", given.completed_at ?? now) : null;
  return { state, new_decision_id, completed_at };
}

function checkTime(field: string, time: unknown): Date {
  if (time instanceof Date && !Number.isNaN(time.getTime())) return time;
  throw new ValueError(`${field} must be a valid Date.`);
}
