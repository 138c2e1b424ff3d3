import { join } from "node:path";
import type { Plan } from "../../domain/plan/plan.js";
import type { Speaker, TurnEvent } from "../../domain/recording.js";
import type { Engine } from "../engine.js";
import { noteFailure, notingFailure, takeUntoldFailures } from "./capture-log.js";

/** `project.turns`: what the hooks of a connected coding agent call. */
export class TurnService {
  readonly #engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The recorded plan of this folder. If there is none, it starts one from the files. */
  async plan(): Promise<Plan> {
    return (await import("./capture.js")).ensureRecordedPlan(this.#engine);
  }

  /**
   * Saves a snapshot with an event, and records it now or, if the plan is busy, later. For the
   * start of a turn it gives what corrections have changed since that conversation's last one.
   */
  async capture(event: TurnEvent): Promise<{ news: string | null }> {
    return (await import("./capture.js")).capture(this.#engine, event);
  }

  /** @internal The agent at work has just made or undone this correction, so it is not told of it. */
  async noteAsOwn(correction_id: string): Promise<void> {
    return (await import("./briefing.js")).noteAsOwn(this.#engine, correction_id);
  }

  /** @internal Where the hooks keep their own notes. */
  get notesFolder(): string {
    return join(this.#engine.location.storeDir, "hook-notes");
  }

  /** @internal For a turn that goes on in another folder. */
  async promptOf(who: Speaker): Promise<string> {
    return (await import("./capture.js")).promptOf(this.#engine, who);
  }

  /** @internal Does work that a recording can do without, and notes its failure after `what`. */
  notingFailure<T>(what: string, work: () => T): T | undefined {
    return notingFailure(this.#engine, what, work);
  }

  /** @internal The failures that no command has shown yet. */
  takeUntoldFailures(): string[] {
    return takeUntoldFailures(this.#engine);
  }

  /** Keeps the cause of a capture that failed, for the next command and `status` to show. */
  async noteFailure(message: string): Promise<void> {
    noteFailure(this.#engine, message);
  }
}
