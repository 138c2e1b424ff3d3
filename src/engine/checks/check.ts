// Runs the project's check on a set of files, in a checkout in which no actor has been.

import { RegraftError } from "../../domain/errors.js";
import { isManifest } from "../../domain/paths.js";
import { settingCommand } from "../../domain/text.js";
import { filesOfTree, installedIn } from "../../files/project-files.js";
import { failureText, runProjectCommand, withCheckout } from "../steps/commands.js";
import type { CommandFailure, Session } from "../steps/session.js";
import { lacksNothing, passes } from "./known.js";

const SHOWN_OF_MISSING = 1_000;

/** Runs the setup and the verify command on a tree. Gives the one that failed, if either did. */
export async function runCheck(session: Session, tree: string): Promise<CommandFailure | null> {
  const { checked } = session;
  const known = checked.get(tree);
  if (known !== undefined) return known;

  // After one failure the next is likely, and a setup from clean spares the tests a second run.
  let { failure, keptSetup } = await runOnce(session, tree, [...checked.values()].some(Boolean));
  if (failure && keptSetup) {
    session.emit({ type: "note", text: "Does the check pass after a setup from clean?" });
    ({ failure } = await runOnce(session, tree, true));
  }
  if (!failure) passes(session, tree).remember();
  else if (session.commands.setup === null)
    Object.assign(failure, await whatItLacks(session, tree, failure));
  if (session.commands.setup === null && !failure?.lacks)
    (await lacksNothing(session, tree)).remember();
  checked.set(tree, failure);
  return failure;
}

function runOnce(session: Session, tree: string, fromClean: boolean) {
  const { signal } = session;
  return withCheckout(
    session,
    tree,
    signal,
    async ({ folder, keptSetup }, setupFailure) => ({
      failure: setupFailure ?? (await runProjectCommand(session, "verify", folder, signal)),
      keptSetup,
    }),
    { purpose: "check", fromClean },
  );
}

async function whatItLacks(
  { engine }: Session,
  tree: string,
  { command, output }: CommandFailure,
): Promise<Pick<CommandFailure, "lacks" | "likelySetup">> {
  const { missingPackage } = await import("../../domain/checks/missing-package.js");
  const { likelyCommands } = await import("../../domain/checks/likely-commands.js");
  const files = await filesOfTree(engine.files, tree);
  const installed = installedIn(engine.location.root);
  const lacks = missingPackage({ command, output, files, installed });
  return { lacks, likelySetup: likelyCommands(files).setup };
}

/**
 * The error for a check that fails on these files for want of a setup, to be had before an actor is
 * paid. The check is tried only where there is something to install and no setup, and only once for
 * the same commands and manifests. Tests that fail in any other way are the actor's to mend.
 */
export async function findMissingSetup(
  session: Session,
  tree: string,
): Promise<RegraftError | null> {
  const { engine, commands } = session;
  if (commands.verify === null || commands.setup !== null) return null;
  const hasManifest = [...(await engine.files.trees.list(tree)).keys()].some(isManifest);
  if (!hasManifest && installedIn(engine.location.root).size === 0) return null;
  if ((await lacksNothing(session, tree)).isKnown()) return null;

  session.emit({ type: "note", text: "No setup is set. Does the check run without one?" });
  const failure = await runCheck(session, tree);
  if (failure?.likelySetup && !failure.lacks)
    session.warn(`The check fails already, before any step. ${setupAdvice(failure.likelySetup)}`);
  return failure && missingSetupError(failure);
}

/** Null for a failure that has another cause. */
export function missingSetupError(failure: CommandFailure): RegraftError | null {
  const { lacks, likelySetup } = failure;
  if (!lacks) return null;
  return new RegraftError(
    "verify_failed",
    `The check cannot find ${lacks}, because it runs in a checkout where nothing is installed, and no setup is set.\n${failureText(failure, SHOWN_OF_MISSING)}`,
    {
      hint: `Set the command that installs the project's packages: \`${settingCommand("setup", likelySetup ?? "COMMAND")}\`.`,
    },
  );
}

/** For a check with no setup whose output does not show why it fails. */
export function setupAdvice(likelySetup: string): string {
  return `No setup is set. If the check needs installed packages, run \`${settingCommand("setup", likelySetup)}\`.`;
}
