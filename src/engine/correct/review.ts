import type { CheckedReview } from "../domain/checked-answer.js";
import type { Doubt } from "../domain/doubts.js";
import { interrupted } from "../domain/errors.js";
import type { Aim } from "../domain/scope.js";
import { costOf } from "../domain/usage.js";
import { ask } from "./ask.js";
import { requestFor } from "./request.js";
import { reviewQuestionOf, type SavedReview } from "./saved-step.js";
import { recordOf, stepFailed } from "./step-log.js";
import type { Work } from "./work.js";
import { inWorkshop } from "./workshop.js";

/** Asks for a verdict on each, side by side. After a failure, those under way finish and are saved. */
export async function askForReviews(
  work: Work,
  doubts: readonly Doubt[],
  aim: Aim,
): Promise<[Doubt, CheckedReview][]> {
  const waiting = [...doubts];
  const verdicts = new Map<Doubt, CheckedReview>();
  const failures: unknown[] = [];
  const reviewer = async () => {
    for (let doubt = waiting.shift(); doubt && failures.length === 0; doubt = waiting.shift()) {
      try {
        verdicts.set(doubt, await askForReview(work, doubt, aim, waiting.length));
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(work.session.jobs, doubts.length) }, reviewer));

  const answered = doubts.flatMap((doubt): [Doubt, CheckedReview][] => {
    const review = verdicts.get(doubt);
    return review ? [[doubt, review]] : [];
  });
  for (const [{ node }, { verdict, reason }] of answered) {
    work.findings.reviews.push({ decision_id: node.id, verdict, reason });
  }
  if (failures.length > 0) throw failures[0];
  return answered;
}

async function askForReview(
  work: Work,
  { node, links, changedFiles }: Doubt,
  aim: Aim,
  waiting: number,
) {
  const { session, draft } = work;
  const { signal } = session;
  const { id: decision_id, task } = node;
  const lost = new Set([
    ...(aim.mode === "append" ? [] : [aim.target.id]),
    ...links.map(({ to }) => to),
  ]);
  const request = await requestFor(work, node, {
    kind: "review",
    lost: [...lost],
    changed_files: changedFiles,
  });
  const question = reviewQuestionOf(request, draft.tree);
  const tab = session.meter.openTab();

  let review = work.saved?.takeReview(decision_id, question);
  const outcome = review ? "reused" : "finished";
  if (!review) {
    const refusal = signal.aborted ? interrupted() : session.meter.overrun();
    if (refusal) throw refusal;
    session.emit({ type: "step_started", decision_id, kind: "review", task, waiting });
    const { parseReview } = await import("../domain/answer.js");
    try {
      // Whatever the actor edits here goes with the checkout.
      review = await inWorkshop(work, draft.tree, signal, ({ folder }) =>
        ask(session, { request, folder, tab, signal, accept: parseReview }),
      );
    } catch (error) {
      throw await stepFailed(
        work,
        node,
        "review",
        tab.usage,
        signal.aborted ? interrupted() : error,
      );
    }
  }
  const saved: SavedReview = { decision_id, question, review };
  await work.save({ ...recordOf(work, node, "review", outcome, tab.usage), saved });
  const { verdict, reason } = review;
  session.emit({
    type: "review_finished",
    decision_id,
    verdict,
    reason,
    cost: costOf(tab.usage).cost,
  });
  return review;
}
