import { RegraftError } from "../domain/errors.js";
import { openNode } from "../domain/node.js";
import { type CommandFailure, failureText, runProjectCommand } from "./project-command.js";
import { regenerate } from "./regenerate.js";
import { runSteps } from "./run-steps.js";
import { assign, type Work } from "./work.js";
import { inWorkshop } from "./workshop.js";

const MOST_REPAIRS = 2;
const SHOWN_TO_ACTOR = 32_000;
const SHOWN_TO_USER = 3_000;

/** Runs the setup and the verify command on a tree. Gives the one that failed, if either did. */
export function runCheck(work: Work, tree: string): Promise<CommandFailure | null> {
  const { signal } = work.session;
  return inWorkshop(
    work,
    tree,
    signal,
    async ({ folder }, setupFailure) =>
      setupFailure ?? runProjectCommand(work, "verify", folder, signal),
  );
}

/** Checks the draft, and lets the actor repair it under `parent`. Gives the failure that is left. */
export async function verifyAndRepair(work: Work, parent: string): Promise<CommandFailure | null> {
  const { session, draft, findings } = work;
  if (session.commands.verify === null) return null;
  for (let repairs = 0; ; repairs++) {
    const failure = await runCheck(work, draft.tree);
    findings.verify = failure ? "failed" : "passed";
    if (!failure || !session.actor || repairs === MOST_REPAIRS) return failure;

    const repair = openNode({
      id: await draft.newId(),
      kind: "repair",
      task: `Make \`${failure.command}\` pass`,
      parent_id: parent,
      plan_id: draft.graph.get(parent).plan_id,
    });
    const before = draft.tree;
    assign(work, repair, { kind: "repair", failure: failureText(failure, SHOWN_TO_ACTOR) });
    await runSteps(work);
    if (draft.tree !== before) await regenerate(work, parent);
  }
}

/** `aside` is one more sentence, with its leading space, to stand before the command's output. */
export function verifyFailed(failure: CommandFailure, aside: string, hint?: string): RegraftError {
  const message = `The result does not pass its check.${aside}\n${failureText(failure, SHOWN_TO_USER)}`;
  return new RegraftError("verify_failed", message, { hint });
}
