// The one pipeline of all four modes: remove, run the open steps, review, verify.
//
//   The user reverts A, "use Flask". B declared A, C read A's app.py, and D has no link to A.
//   remove   A and B leave the draft, and open decisions take their places
//   steps    A's task runs again with the guidance, and then B's
//   review   app.py has changed, so the actor is asked whether C still holds
//   verify   the project's check runs on the result. D has cost nothing

import { nextRound } from "../../domain/correction/ordering.js";
import { Overlaps } from "../../domain/correction/overlaps.js";
import { RedoLimit } from "../../domain/correction/staleness.js";
import { present } from "../../domain/errors.js";
import { runSteps } from "../steps/runner.js";
import { correctionFailedCheck, regenerate, verifyAndRepair } from "../steps/verify.js";
import { findStale, review } from "./review.js";
import { type CorrectionWork, openRedos, startCorrection } from "./start.js";
import { mergeUserEdits } from "./user-edits.js";

/** Leaves the draft ready to publish, and gives the correction's new decision. */
export async function recompute(work: CorrectionWork): Promise<string> {
  const { draft, session, analysis } = work;
  const before = draft.tree;

  const opened = await startCorrection(work);
  await runRounds(work, opened);
  for (const id of analysis.correction.keep) {
    if (draft.graph.get(id).status === "live") continue;
    session.warn(`${id} could not be kept: it no longer merged, and was redone.`);
  }
  const first = present(draft.graph.successor(opened), "the correction's decision").id;

  if (draft.tree !== before) await regenerate(work, first);
  const failure = await verifyAndRepair(work, first);
  if (failure) throw await correctionFailedCheck(session, failure, before);
  return first;
}

/** Runs steps and reviews in rounds, until nothing is open or stale. */
async function runRounds(work: CorrectionWork, first: string): Promise<void> {
  const { draft, pending, schedule, session } = work;
  const { graph, isGenerated } = draft;
  const limit = new RedoLimit(graph);
  const overlaps = new Overlaps(work.engine.files.merger.merge);

  // The amendment of a `replace` is in the schedule already, and what it includes is redone on top.
  await runSteps(work);
  const included = work.analysis.correction.include.filter((id) => graph.get(id).status === "live");
  if (included.length > 0) await openRedos(work, new Map(included.map((id) => [id, undefined])));

  for (;;) {
    if (pending.size === 0) await mergeUserEdits(work);
    if (!session.actor) return;
    const stale = await findStale(work, first);
    const round = await nextRound({
      graph,
      pending: [...pending.values()],
      stale,
      isGenerated,
      overlaps,
    });
    if ("steps" in round) {
      for (const step of round.steps) schedule.add(step);
      await runSteps(work);
      for (const id of pending.keys()) if (graph.get(id).status !== "open") pending.delete(id);
      continue;
    }
    for (const unchanged of round.unchanged) await draft.keep(unchanged);
    if (round.reviews.length === 0) return;
    await review(work, round.reviews, limit);
  }
}
