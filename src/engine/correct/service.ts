import type {
  CorrectionDryRunReport,
  CorrectionEntry,
  CorrectionResult,
  Leftover,
} from "../../domain/correction/correction.js";
import type { ProgressEvent } from "../../domain/step/protocol.js";
import type { Engine } from "../engine.js";
import type { Started } from "../in-place/chat.js";
import { findCorrection, findPlan } from "../lookup.js";
import type { CorrectionInput, CorrectOptions, RetryOptions } from "../options.js";
import { thenApply } from "../plans/auto-apply.js";
import { describePlan } from "../plans/status.js";
import { auditTrail } from "./audit-trail.js";
import { readProgress } from "./progress-log.js";

/**
 * `project.corrections`. Bad input throws, and changes nothing. A correction that was stored and
 * then failed or was cancelled does not throw: its result says so.
 */
export class CorrectionService {
  readonly #engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** What a correction would do. It calls no actor and stores nothing. The actor bears on the strategy. */
  async generateDryRunReport(
    input: CorrectionInput,
    { actor, markers }: Pick<CorrectOptions, "actor" | "markers"> = {},
  ): Promise<CorrectionDryRunReport> {
    return (await import("./analyze.js")).dryRun(this.#engine, input, { actor, markers });
  }

  /** Corrects one decision and redoes what depended on it, all or nothing. */
  async correct(input: CorrectionInput, options: CorrectOptions = {}): Promise<CorrectionResult> {
    const { correct } = await import("./correct.js");
    const result = await correct(this.#engine, input, options);
    // Work that was used is in the folder already, so with nothing else to write the result says so.
    const isInFolder =
      input.use?.length &&
      (await describePlan(this.#engine, result.plan_id, { readsFolder: false })).applied;
    return this.#thenApply(result, { apply: options.apply ?? (isInFolder ? true : undefined) });
  }

  /** Tries a failed correction again, using the steps that it had finished. */
  async retry(correction_id: string, options: RetryOptions = {}): Promise<CorrectionResult> {
    const { retry } = await import("./correct.js");
    const { result, apply } = await retry(this.#engine, correction_id, options);
    return this.#thenApply(result, { apply });
  }

  /** @internal The command that would check a new correction of a plan, or the retry of this one. */
  async checkFor(
    plan_id: string,
    { verify }: CorrectOptions,
    retried?: string,
  ): Promise<string | null> {
    const engine = this.#engine;
    const { chosenCheck } = await import("../steps/session.js");
    const kept = retried ? (await findCorrection(engine, retried)).flags?.verify : undefined;
    const { root } = await findPlan(engine, plan_id);
    return engine.keys.hideIn(chosenCheck(engine, { verify: verify ?? kept }, root));
  }

  /** @internal Starts a correction that the calling agent makes itself, in the user's folder. */
  async start(
    input: Pick<CorrectionInput, "target_decision_id" | "mode" | "guidance">,
    options: CorrectOptions = {},
  ): Promise<Started> {
    return (await import("../in-place/chat.js")).startInChat(this.#engine, input, options);
  }

  /** @internal Checks and files what that agent has edited since. */
  async finish(
    choice: string,
    options: CorrectOptions,
  ): Promise<CorrectionResult | { leftovers: Leftover[] }> {
    return (await import("../in-place/chat.js")).finishInChat(this.#engine, choice, options);
  }

  /** Cancels a correction that has not begun to execute. */
  async cancel(correction_id: string): Promise<CorrectionResult> {
    return (await import("./correct.js")).cancel(this.#engine, correction_id);
  }

  /** The audit trail of a plan, oldest first. */
  list(plan_id?: string): Promise<CorrectionEntry[]> {
    return auditTrail(this.#engine, plan_id);
  }

  /** @internal The events so far of the correction that any process is executing on a plan. */
  async progress(plan_id: string): Promise<ProgressEvent[]> {
    return readProgress(this.#engine, (await findPlan(this.#engine, plan_id)).root.id);
  }

  async #thenApply(result: CorrectionResult, { apply }: CorrectOptions): Promise<CorrectionResult> {
    return result.status === "applied" ? thenApply(this.#engine, result, apply) : result;
  }
}
