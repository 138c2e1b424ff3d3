import { checkNewAttempt } from "../domain/attempt.js";
import type { CorrectionRequest, CorrectionResult } from "../domain/correction.js";
import { asRegraftError, interrupted, type RegraftError } from "../domain/errors.js";
import { uuidToUlid } from "../domain/ids.js";
import { Schedule } from "../domain/schedule.js";
import { costOf } from "../domain/usage.js";
import { insertAttempt, moveAttempt } from "../store/attempts.js";
import { correctionsInForce, moveCorrection } from "../store/corrections.js";
import type { Writer } from "../store/schema.js";
import { forgetSavedSteps } from "../store/steps.js";
import type { Analysis, Prepared } from "./analysis.js";
import type { Engine } from "./engine.js";
import { newUuid } from "./new-ids.js";
import { recompute } from "./recompute.js";
import type { SavedSteps } from "./saved-steps.js";
import type { Session } from "./session.js";
import { logStep } from "./step-log.js";
import { type Findings, newWork } from "./work.js";

/** One try of a correction that is executing. */
export interface Attempt {
  id: string;
  engine: Engine;
  session: Session;
  request: CorrectionRequest;
  markers?: boolean;
}

/** Moves a correction to `executing` with a new attempt. Null if it was cancelled meanwhile. */
export async function beginAttempt(
  tx: Writer,
  { request, draft }: Prepared,
): Promise<string | null> {
  const { correction_id, plan_id, target_decision_id, guidance, mode } = request;
  if (!(await moveCorrection(tx, correction_id, "executing"))) return null;
  const id = newUuid();
  const fields = { id, plan_id, original_decision_id: target_decision_id, guidance, mode };
  await insertAttempt(tx, checkNewAttempt(fields, new Date()), {
    correction_id,
    before_tree: draft.tree,
  });
  await moveAttempt(tx, id, "executing");
  return id;
}

/** Does the work and publishes it. On any failure the plan stays exactly as it was. */
export async function execute(
  attempt: Attempt,
  analysis: Analysis,
  saved?: SavedSteps,
): Promise<CorrectionResult> {
  const { id, engine, session, request } = attempt;
  const { draft, report } = analysis;
  const { correction_id } = request;
  const { graph } = draft;
  const work = newWork({
    ...{ engine, session, draft, saved },
    schedule: new Schedule(),
    steering: [...(await correctionsInForce(engine.store.db, draft.root.id)), request],
    attempt_id: id,
    markers: attempt.markers,
    async save(step) {
      await engine.files.objects.flush();
      await logStep(work, step);
    },
  });
  try {
    const before = new Set(graph.standing().map((node) => node.id));
    const first = await recompute(work, analysis);
    if (session.signal.aborted) throw interrupted();

    const gone = [...before].filter((other) => graph.get(other).status === "superseded");
    const result = resultOf(attempt, {
      ...work.findings,
      status: "applied",
      new_decisions: graph.standing().flatMap((node) => (before.has(node.id) ? [] : node.id)),
      reverted_decisions: [...new Set([...report.impact.affected_decisions, ...gone])],
    });
    await draft.publish(
      { kind: "correction", correction_id, decision_id: first, verify: result.verify },
      async (tx, revision) => {
        const update = { new_decision_id: first, completed_at: result.completed_at };
        await moveAttempt(tx, id, "complete", update, {
          details: detailsOf(result),
          after_tree: draft.tree,
        });
        await moveCorrection(tx, correction_id, "applied", { revision });
        await forgetSavedSteps(tx, correction_id);
      },
    );
    return result;
  } catch (error) {
    return fail(attempt, asRegraftError(error), work.findings);
  }
}

export async function fail(
  attempt: Attempt,
  error: RegraftError,
  findings?: Findings,
): Promise<CorrectionResult> {
  const result = resultOf(attempt, {
    ...findings,
    status: "failed",
    error_message: error.message,
    error_code: error.code,
    error_hint: error.hint ?? null,
  });
  const { completed_at, correction_id } = result;
  await attempt.engine.store.write(async (tx) => {
    await moveAttempt(
      tx,
      attempt.id,
      "failed",
      { completed_at },
      { details: detailsOf(result), after_tree: null },
    );
    await moveCorrection(tx, correction_id, "failed");
  });
  return result;
}

/** The result of a correction that never executed. */
export function cancelledResult({ correction_id, plan_id }: CorrectionRequest): CorrectionResult {
  return {
    correction_id,
    plan_id,
    status: "cancelled",
    new_decisions: [],
    reverted_decisions: [],
    reviews: [],
    error_message: null,
    error_code: null,
    error_hint: null,
    completed_at: new Date(),
    attempt_id: null,
    cost: null,
    cost_usd: null,
    verify: "not_run",
    warnings: [],
  };
}

function resultOf(
  { id, session, request }: Attempt,
  fields: Partial<CorrectionResult>,
): CorrectionResult {
  return {
    ...cancelledResult(request),
    attempt_id: uuidToUlid(id),
    ...costOf(session.meter.total),
    warnings: [...session.warnings],
    ...fields,
  };
}

/** What the audit trail keeps of a result, beyond the attempt's own columns. */
function detailsOf(result: CorrectionResult): Record<string, unknown> {
  const { new_decisions, reverted_decisions, reviews, error_code, error_message } = result;
  const { cost, verify, warnings } = result;
  return {
    new_decisions,
    reverted_decisions,
    reviews,
    error_code,
    error_message,
    cost,
    verify,
    warnings,
  };
}
