import { checkNewAttempt } from "../../domain/correction/attempt.js";
import type { CorrectionRequest, CorrectionResult } from "../../domain/correction/correction.js";
import { leavesStandIn, type Strategy } from "../../domain/correction/modes.js";
import { outcomeOf, statusesOf } from "../../domain/correction/outcome.js";
import { asRegraftError, interrupted, type RegraftError } from "../../domain/errors.js";
import { uuidToUlid } from "../../domain/ids.js";
import { returnedWarnings } from "../../domain/in-place/words.js";
import { costOf } from "../../domain/step/budget.js";
import { Schedule } from "../../domain/step/schedule.js";
import { insertAttempt, moveAttempt } from "../../store/attempts.js";
import { correctionsInForce, moveCorrection } from "../../store/corrections.js";
import { updateRoot } from "../../store/plans.js";
import type { Writer } from "../../store/schema.js";
import { forgetSavedSteps } from "../../store/steps.js";
import { findMissingSetup } from "../checks/check.js";
import { type Engine, newUuid } from "../engine.js";
import { findReturned } from "../in-place/returned.js";
import { logStep } from "../steps/runner.js";
import type { Session } from "../steps/session.js";
import type { StepCache } from "../steps/step-cache.js";
import { type Findings, newWork, type Work } from "../steps/work.js";
import type { Analysis } from "./analyze.js";
import type { Prepared } from "./prepare.js";
import { withProgressLog } from "./progress-log.js";
import { recompute } from "./recompute.js";
import { proseWarnings } from "./removal-findings.js";

/** One try of a correction that is executing. */
export interface Attempt {
  id: string;
  engine: Engine;
  session: Session;
  request: CorrectionRequest;
  strategy: Strategy | null;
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
export function execute(
  attempt: Attempt,
  analysis: Analysis,
  cache?: StepCache,
): Promise<CorrectionResult> {
  return withProgressLog(attempt.session, analysis.draft.root.id, (session) =>
    carryOut({ ...attempt, session }, analysis, cache),
  );
}

async function carryOut(
  attempt: Attempt,
  analysis: Analysis,
  cache?: StepCache,
): Promise<CorrectionResult> {
  const { id, engine, session, request } = attempt;
  const { draft, report, inPlace, edits } = analysis;
  const { correction_id } = request;
  const { graph } = draft;
  const work = newWork({
    ...{ engine, session, draft, cache },
    schedule: new Schedule(),
    inForce: [...(await correctionsInForce(engine.store.db, draft.root.id)), request],
    attempt_id: id,
    async save(step) {
      await engine.files.objects.flush();
      await logStep(work, step);
    },
  });
  try {
    const before = new Set(graph.current().map((decision) => decision.id));
    const statuses = statusesOf(graph);
    for (const warning of report.warnings)
      if (!analysis.previewOnly.includes(warning)) session.warn(warning);
    const missingSetup = session.actor && (await findMissingSetup(session, draft.tree));
    if (missingSetup) throw missingSetup;
    const { first, removed_names } = inPlace
      ? await (await import("../in-place/correct.js")).correctInPlace(work, analysis, inPlace)
      : { first: await rebuild(work, analysis), removed_names: undefined };
    if (session.signal.aborted) throw interrupted();

    const gone = new Set(
      [...report.impact.affected_decisions, ...before].filter(
        (other) => graph.get(other).status === "superseded",
      ),
    );
    const result = resultOf(attempt, {
      ...work.findings,
      status: "applied",
      new_decisions: graph
        .current()
        .flatMap((decision) => (before.has(decision.id) ? [] : decision.id)),
      reverted_decisions: [...gone],
      outcome: outcomeOf(statuses, graph, {
        standIns: leavesStandIn(request.mode) ? [first] : [],
        adapted: work.findings.adapted_decisions,
      }),
    });
    // Edits that were taken from the folder are in it already.
    const applied_tree =
      edits && (await engine.files.trees.patch(draft.root.applied_tree, edits.inFolder));
    await draft.publish(
      { kind: "correction", correction_id, decision_id: first, verify: result.verify },
      async (tx, revision) => {
        const update = { new_decision_id: first, completed_at: result.completed_at };
        await moveAttempt(tx, id, "complete", update, {
          details: { ...detailsOf(result), removed_names },
          after_tree: draft.tree,
        });
        if (applied_tree) await updateRoot(tx, draft.root.id, { applied_tree });
        await moveCorrection(tx, correction_id, "applied", { revision });
        await forgetSavedSteps(tx, correction_id);
      },
    );
    return result;
  } catch (error) {
    return fail(attempt, asRegraftError(error), work.findings);
  }
}

async function rebuild(work: Work, analysis: Analysis): Promise<string> {
  const { engine, session, draft, findings } = work;
  const before = draft.tree;
  const first = await recompute({ ...work, analysis, pending: new Map() });
  const returned = await findReturned(engine, draft.root.id, () =>
    engine.files.trees.diff(before, draft.tree),
  );
  findings.leftovers = session.keys.hideIn(returned);
  for (const warning of returnedWarnings(returned)) session.warn(warning);
  for (const warning of await proseWarnings(engine, draft, draft.leftProse)) session.warn(warning);
  return first;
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
export function cancelledResult({
  correction_id,
  plan_id,
  strategy,
}: Pick<CorrectionResult, "correction_id" | "plan_id" | "strategy">): CorrectionResult {
  return {
    correction_id,
    plan_id,
    status: "cancelled",
    new_decisions: [],
    reverted_decisions: [],
    strategy,
    adapted_decisions: [],
    outcome: null,
    leftovers: [],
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
  { id, session, request, strategy }: Attempt,
  fields: Partial<CorrectionResult>,
): CorrectionResult {
  return {
    ...cancelledResult({ ...request, strategy }),
    attempt_id: uuidToUlid(id),
    ...costOf(session.budget.total),
    warnings: [...session.warnings],
    ...fields,
  };
}

/** What the audit trail keeps of a result, beyond the attempt's own columns. */
function detailsOf(result: CorrectionResult): Record<string, unknown> {
  const { new_decisions, reverted_decisions, reviews, error_code, error_message } = result;
  const { strategy, adapted_decisions, leftovers, cost, verify, warnings } = result;
  return {
    new_decisions,
    reverted_decisions,
    reviews,
    error_code,
    error_message,
    strategy,
    adapted_decisions,
    leftovers,
    cost,
    verify,
    warnings,
  };
}
