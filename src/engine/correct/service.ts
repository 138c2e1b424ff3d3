import type {
  CorrectionDryRunReport,
  CorrectionEntry,
  CorrectionResult,
} from "../domain/correction.js";
import { thenApply } from "./apply-after.js";
import { auditTrail } from "./audit-trail.js";
import type { Engine } from "./engine.js";
import type { CorrectionInput, CorrectOptions, RetryOptions } from "./options.js";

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

  /** What a correction would do. It calls no actor and stores nothing. */
  async generateDryRunReport(input: CorrectionInput): Promise<CorrectionDryRunReport> {
    return (await import("./analysis.js")).dryRun(this.#engine, input);
  }

  /** Corrects one decision and redoes what depended on it, all or nothing. */
  async correct(input: CorrectionInput, options: CorrectOptions = {}): Promise<CorrectionResult> {
    const { correct } = await import("./correct.js");
    return this.#thenApply(await correct(this.#engine, input, options), options);
  }

  /** Tries a failed correction again, using the steps that it had finished. */
  async retry(correction_id: string, options: RetryOptions = {}): Promise<CorrectionResult> {
    const { retry } = await import("./correct.js");
    return this.#thenApply(await retry(this.#engine, correction_id, options), options);
  }

  /** Cancels a correction that has not begun to execute. */
  async cancel(correction_id: string): Promise<CorrectionResult> {
    return (await import("./correct.js")).cancel(this.#engine, correction_id);
  }

  /** The audit trail of a plan, oldest first. */
  list(plan_id?: string): Promise<CorrectionEntry[]> {
    return auditTrail(this.#engine, plan_id);
  }

  async #thenApply(result: CorrectionResult, { apply }: CorrectOptions): Promise<CorrectionResult> {
    return result.status === "applied" ? thenApply(this.#engine, result, apply) : result;
  }
}
