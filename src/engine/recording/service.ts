import type { Plan } from "../domain/plan.js";
import type { TurnEvent } from "../domain/turn.js";
import type { Engine } from "./engine.js";

/** `project.turns`: what the hooks of a connected coding agent call. */
export class TurnService {
  readonly #engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The recorded plan of this folder and branch. If there is none, it starts one from the files. */
  async plan(): Promise<Plan> {
    return (await import("./recording/capture.js")).ensureRecordedPlan(this.#engine);
  }

  /**
   * Saves a snapshot with an event, and records it now or, if the plan is busy, later. For the
   * start of a turn it gives what corrections have changed since that conversation's last one.
   */
  async capture(event: TurnEvent): Promise<{ news: string | null }> {
    return (await import("./recording/capture.js")).capture(this.#engine, event);
  }

  /** Keeps the cause of a capture that failed, for `status` to show. */
  async noteFailure(message: string): Promise<void> {
    (await import("./recording/capture-log.js")).noteFailure(this.#engine, message);
  }
}
