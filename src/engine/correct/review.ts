// Asks the actor whether stale decisions still hold, and opens a redo for those that do not.

import { sparedBy } from "../../domain/correction/reviews.js";
import type { RedoLimit, StaleDecision } from "../../domain/correction/staleness.js";
import { interrupted } from "../../domain/errors.js";
import { costOf } from "../../domain/step/budget.js";
import type { CheckedReview } from "../../domain/step/checked-answer.js";
import { withCheckout } from "../steps/commands.js";
import { recordOf, stepFailed } from "../steps/runner.js";
import { ask } from "../steps/step.js";
import { reviewQuestionOf, type SavedReview } from "../steps/step-cache.js";
import { requestFor } from "../steps/work.js";
import { type CorrectionWork, openRedos } from "./start.js";

/** The decisions that are stale now, but for those that this correction never reviews. */
export function findStale(
  { draft, engine, analysis: { correction, scope } }: CorrectionWork,
  first: string,
): Promise<StaleDecision[]> {
  const { graph } = draft;
  const now = graph.successor(first)?.id ?? first;
  return draft.staleness.findStale(
    (tree) => engine.files.trees.diff(tree, draft.tree),
    sparedBy(graph, correction, scope.affected, now),
  );
}

/** Has each reviewed, and opens a redo for those that no longer hold. */
export async function review(
  work: CorrectionWork,
  all: readonly StaleDecision[],
  limit: RedoLimit,
): Promise<void> {
  const toRedo = new Map<string, string>();
  for (const [stale, { verdict, reason }] of await askForReviews(work, all)) {
    if (verdict === "keep") await work.draft.keep(stale);
    else {
      limit.count(stale.decision);
      toRedo.set(stale.decision.id, reason);
    }
  }
  if (toRedo.size > 0) await openRedos(work, toRedo);
}

/** Asks for a verdict on each, side by side. After a failure, those under way finish and are saved. */
async function askForReviews(
  work: CorrectionWork,
  all: readonly StaleDecision[],
): Promise<[StaleDecision, CheckedReview][]> {
  const waiting = [...all];
  const verdicts = new Map<StaleDecision, CheckedReview>();
  const failures: unknown[] = [];
  const reviewer = async () => {
    for (let stale = waiting.shift(); stale && failures.length === 0; stale = waiting.shift()) {
      try {
        verdicts.set(stale, await askForReview(work, stale, waiting.length));
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(work.session.jobs, all.length) }, reviewer));

  const answered = all.flatMap((stale): [StaleDecision, CheckedReview][] => {
    const review = verdicts.get(stale);
    return review ? [[stale, review]] : [];
  });
  for (const [{ decision }, { verdict, reason }] of answered) {
    work.findings.reviews.push({ decision_id: decision.id, verdict, reason });
  }
  if (failures.length > 0) throw failures[0];
  return answered;
}

async function askForReview(
  work: CorrectionWork,
  { decision, links, changed }: StaleDecision,
  waiting: number,
) {
  const { session, draft } = work;
  const { signal } = session;
  const { rules, target } = work.analysis.correction;
  const { id: decision_id, task } = decision;
  const lost = new Set([
    ...(rules.affects === "nothing" ? [] : [target.id]),
    ...links.map(({ to }) => to),
  ]);
  const request = await requestFor(work, decision, {
    kind: "review",
    lost: [...lost],
    changed,
  });
  const question = reviewQuestionOf(request, draft.tree);
  const spent = session.budget.trackStep();

  let review = work.cache?.takeReview(decision_id, question);
  const outcome = review ? "reused" : "finished";
  if (!review) {
    const refusal = signal.aborted ? interrupted() : session.budget.overrun();
    if (refusal) throw refusal;
    session.emit({ type: "step_started", decision_id, kind: "review", task, waiting });
    const { parseReview } = await import("../../domain/step/answer.js");
    try {
      // Whatever the actor edits here goes with the checkout.
      review = await withCheckout(session, draft.tree, signal, ({ folder }) =>
        ask(session, { request, folder, spent, signal, accept: parseReview }),
      );
    } catch (error) {
      throw await stepFailed(
        work,
        decision,
        "review",
        spent.usage,
        signal.aborted ? interrupted() : error,
      );
    }
  }
  const saved: SavedReview = { decision_id, question, review };
  await work.save({ ...recordOf(work, decision, "review", outcome, spent.usage), saved });
  const { verdict, reason } = review;
  session.emit({
    type: "review_finished",
    decision_id,
    verdict,
    reason,
    cost: costOf(spent.usage).cost,
  });
  return review;
}
