// What follows the last step: generated files are rebuilt, the check runs, and failures are repaired.

import { type Change, pathsOf } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import { listed } from "../../domain/text.js";
import { missingSetupError, runCheck, setupAdvice } from "../checks/check.js";
import { passes } from "../checks/known.js";
import { failureText, runProjectCommand, withCheckout } from "./commands.js";
import { runSteps } from "./runner.js";
import type { CommandFailure, Session } from "./session.js";
import { assign, type Work } from "./work.js";

export const MOST_REPAIRS = 2;
const SHOWN_TO_ACTOR = 32_000;
const SHOWN_TO_USER = 3_000;

/** Checks the draft, and lets the actor repair it under `parent`. Gives the failure that is left. */
export async function verifyAndRepair(work: Work, parent: string): Promise<CommandFailure | null> {
  const { session, draft, findings } = work;
  if (session.commands.verify === null) return null;
  for (let repairs = 0; ; repairs++) {
    const failure = await runCheck(session, draft.tree);
    findings.verify = failure ? "failed" : "passed";
    if (!failure || failure.lacks || !session.actor || repairs === MOST_REPAIRS) return failure;

    const repair = await draft.addChild(parent, {
      kind: "repair",
      task: `Make \`${failure.command}\` pass`,
    });
    const before = draft.tree;
    assign(work, repair.id, { kind: "repair", failure: failureForActor(failure) });
    await runSteps(work);
    if (draft.tree !== before) await regenerate(work, parent);
  }
}

/** The error for a correction that fails its check. It says whether the files `before` failed too. */
export async function correctionFailedCheck(
  session: Session,
  failure: CommandFailure,
  before: string,
  hint?: string,
): Promise<RegraftError> {
  const missingSetup = missingSetupError(failure);
  if (missingSetup) return missingSetup;
  const isKnownToPass = passes(session, before).isKnown();
  if (!isKnownToPass && !session.checked.has(before))
    session.emit({ type: "note", text: "Did the check pass before the correction?" });
  if (!isKnownToPass && (await runCheck(session, before))) {
    if (failure.likelySetup) {
      const aside = " It failed before the correction as well.";
      return verifyFailed(failure, aside, setupAdvice(failure.likelySetup));
    }
    const advice = hint === undefined ? ", so --no-verify may be what you want" : "";
    return verifyFailed(failure, ` It failed before the correction as well${advice}.`, hint);
  }
  const usual = session.actor
    ? "Correct again, with guidance that deals with this."
    : "Take what broke out too with --include, correct with --mode redo to have it mended, or pass --no-verify.";
  return verifyFailed(failure, " It passed before the correction.", hint ?? usual);
}

/** A check that failed, as an actor is shown it. */
export function failureForActor(failure: CommandFailure): string {
  return failureText(failure, SHOWN_TO_ACTOR);
}

/** `aside` is one more sentence, with its leading space, to stand before the command's output. */
export function verifyFailed(failure: CommandFailure, aside: string, hint?: string): RegraftError {
  const message = `The result does not pass its check.${aside}\n${failureText(failure, SHOWN_TO_USER)}`;
  return new RegraftError("verify_failed", message, { hint });
}

/** Rebuilds the generated files. What that changes is a decision under `parent`, whose ID it gives. */
export async function regenerate(work: Work, parent: string): Promise<string | null> {
  const { session, draft } = work;
  const { commands } = session;
  if (commands.regenerate === null) {
    if (draft.unmergedGenerated.size === 0) return null;
    session.warn(
      `${listed([...draft.unmergedGenerated])} did not merge, and may be out of date. Have it rebuilt with \`agents config set regenerate COMMAND\`.`,
    );
    return null;
  }

  const changes = await regeneratedFiles(session, draft.tree);
  if (changes.length === 0) return null;

  const child = { kind: "regenerated", task: "Rebuild the generated files" } as const;
  return draft.addWithoutStep(parent, child, commands.regenerate, changes);
}

/** What the regenerate command, if there is one, changes in a tree's generated files. */
export async function regeneratedFiles(session: Session, tree: string): Promise<Change[]> {
  const { signal, commands, isGenerated } = session;
  if (commands.regenerate === null) return [];
  // It runs where no actor has been, since npm writes what it finds installed into the lockfile.
  // A setup that fails is no reason to stop: it may be the outdated lockfile that it fails on.
  const { changes } = await withCheckout(
    session,
    tree,
    signal,
    async ({ folder, capture }) => {
      const failure = await runProjectCommand(session, "regenerate", folder, signal);
      if (!failure) return capture();
      const output = failureText(failure, SHOWN_TO_USER);
      throw new RegraftError(
        "regenerate_failed",
        `The generated files could not be rebuilt.\n${output}`,
      );
    },
    { purpose: "check" },
  );
  const others = pathsOf(changes).filter((path) => !isGenerated(path));
  if (others.length > 0) {
    session.warn(
      `The regenerate command changed files that are not set as generated, which is not kept: ${listed(others)}.`,
    );
  }
  return changes.filter(({ path }) => isGenerated(path));
}
