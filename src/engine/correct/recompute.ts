import { present } from "../domain/errors.js";
import type { Analysis } from "./analysis.js";
import { openCorrection } from "./openings.js";
import { regenerate } from "./regenerate.js";
import { settle } from "./settle.js";
import { runCheck, verifyAndRepair, verifyFailed } from "./verify.js";
import type { Work } from "./work.js";

/**
 * The one pipeline of all four modes: remove, run the open steps, review, verify. It leaves the
 * draft ready to publish, and gives the correction's new decision.
 */
export async function recompute(work: Work, analysis: Analysis): Promise<string> {
  const { draft, session } = work;
  const before = draft.tree;
  for (const warning of analysis.report.warnings) session.warn(warning);

  const opened = await openCorrection(work, analysis);
  await settle(work, analysis.aim, opened);
  for (const id of analysis.aim.keep) {
    if (draft.graph.get(id).status === "live") continue;
    session.warn(`${id} could not be kept: it no longer merged, and was redone.`);
  }
  const first = present(draft.graph.standIn(opened), "the correction's decision").id;

  if (draft.tree !== before) await regenerate(work, first);
  const failure = await verifyAndRepair(work, first);
  if (!failure) return first;
  session.emit({ type: "note", text: "Did the check pass before the correction?" });
  if (await runCheck(work, before)) {
    throw verifyFailed(
      failure,
      " It failed before the correction as well, so --no-verify may be what you want.",
    );
  }
  throw verifyFailed(
    failure,
    " It passed before the correction.",
    session.actor
      ? "Correct again, with guidance that deals with this."
      : "Take what broke out too with --include, have it mended with --mode revert, or pass --no-verify.",
  );
}
