import {
  type AttemptUpdate,
  type CorrectionAttemptRecord,
  type CorrectionAttemptState,
  checkNewAttempt,
  type NewCorrectionAttempt,
  validateCorrectionStateTransition,
} from "../domain/correction/attempt.js";
import { ValueError } from "../domain/errors.js";
import { findAttempt, insertAttempt, listAttempts, moveAttempt } from "./attempts.js";
import type { Store } from "./store.js";

/** The rows of `correction_attempts`. It is `project.attempts`. */
export class CorrectionAttemptRepository {
  readonly #project: { readonly store: Store };

  /** @internal */
  constructor(project: { readonly store: Store }) {
    this.#project = project;
  }

  /** Stores a new attempt. A bad field, or an unknown plan or decision, is a `ValueError`. */
  async create(attempt: NewCorrectionAttempt): Promise<CorrectionAttemptRecord> {
    const record = checkNewAttempt(attempt, new Date());
    await this.#project.store.write(async (tx) => {
      if (await findAttempt(tx, record.id)) {
        throw new ValueError(`There is already an attempt with the id ${record.id}.`);
      }
      await insertAttempt(tx, record);
    });
    return record;
  }

  /** By its UUID or its ULID. Null when there is none. */
  async get(id: string): Promise<CorrectionAttemptRecord | null> {
    return (await findAttempt(this.#project.store.db, id))?.record ?? null;
  }

  /** Oldest first. */
  async listByPlan(plan_id: string): Promise<CorrectionAttemptRecord[]> {
    return (await listAttempts(this.#project.store.db, { plan_id })).map(({ record }) => record);
  }

  /**
   * Moves an attempt to its next state, or throws `InvalidCorrectionStateTransitionError`.
   * `complete` needs a `new_decision_id`, and no other state takes one. `completed_at` is for the
   * two terminal states, and defaults to now. An attempt of a correction is moved only by that correction.
   */
  updateState(
    id: string,
    state: CorrectionAttemptState,
    update: AttemptUpdate = {},
  ): Promise<CorrectionAttemptRecord> {
    return this.#project.store.write(async (tx) => {
      const stored = await findAttempt(tx, id);
      const correction_id = stored?.attempt.correction_id;
      if (correction_id) {
        validateCorrectionStateTransition(stored.record.state, state);
        throw new ValueError(
          `Attempt ${id} belongs to correction ${correction_id}, which sets its state.`,
          {
            code: "wrong_status",
            correction_id,
            hint: "To stop the correction, abort the signal that it was given.",
          },
        );
      }
      return moveAttempt(tx, id, state, update);
    });
  }
}
