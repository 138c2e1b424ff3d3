// A correction in place: one step edits the newest files, and its edit is filed back into the decisions.
//
//   edit      the actor gets the guidance and the places, and edits
//   inspect   leftovers and a failed check go back to that same conversation
//   file      the target is replaced, and later decisions take the parts of the edit that are theirs
//
// With `use`, the edit is made already, so there is only the check and the filing.

import { isOutside, replacementOf } from "../../domain/decision/decision.js";
import { present } from "../../domain/errors.js";
import { leftoverWarnings } from "../../domain/in-place/words.js";
import { answerOf } from "../../domain/step/checked-answer.js";
import { runCheck } from "../checks/check.js";
import type { Analysis } from "../correct/analyze.js";
import type { StepResult } from "../draft.js";
import type { CommandFailure } from "../steps/session.js";
import { correctionFailedCheck } from "../steps/verify.js";
import type { Work } from "../steps/work.js";
import { runEditStep } from "./edit-step.js";
import type { InPlacePreview } from "./preview.js";
/** Leaves the draft ready to publish. Gives the target's replacement, and the names that are now gone. */
export async function correctInPlace(
  work: Work,
  { correction, request, choice }: Pick<Analysis, "correction" | "request" | "choice">,
  preview: InPlacePreview,
): Promise<{ first: string; removed_names: string[] }> {
  const { session, draft, findings } = work;
  const { target, used } = correction;
  const before = draft.tree;
  const id = await draft.newId();
  const { links, reads } = target;
  const replacement = replacementOf(draft.graph.behindPlaceholder(target), id, {
    ...{
      supersedes: target.id,
      parent_id: target.parent_id,
      plan_id: target.plan_id,
      links,
      reads,
    },
  });
  draft.add(replacement);

  let { filed } = preview;
  let step: Pick<StepResult, "answer" | "usage">;
  let failure: CommandFailure | null;
  if (filed) {
    // The choice of a coding agent's turn is only one sentence of its reply.
    const said = used.findLast((it) => !isOutside(it) && !it.turn)?.choice;
    step = { answer: answerOf(choice ?? said ?? request.guidance.trim()), usage: null };
    failure = session.commands.verify === null ? null : await runCheck(session, filed.tree);
  } else {
    const edited = await runEditStep(work, replacement, request.mode, preview);
    [step, failure] = [edited, edited.failure];
    if (!failure) filed = await preview.target.file(edited.changes);
  }
  if (session.commands.verify !== null) findings.verify = failure ? "failed" : "passed";
  if (failure) {
    const hint = session.actor
      ? undefined
      : "Mend the files and correct again, or pass --no-verify.";
    throw await correctionFailedCheck(session, failure, before, hint);
  }

  const { removed_names, leftovers, ...filing } = present(filed, "the filed edit");
  findings.adapted_decisions = await draft.landEdit(id, step, filing);
  findings.leftovers = session.keys.hideIn(leftovers);
  for (const warning of leftoverWarnings(leftovers)) session.warn(warning);
  return { first: id, removed_names };
}
