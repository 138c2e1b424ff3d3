// The user's own commands (`setup`, `verify` and `regenerate`), and the checkouts that they run in.

import { delimiter } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { withoutMiddle } from "../../actors/excerpt.js";
import { VENDORS } from "../../actors/vendors.js";
import { missingPrograms, wordsOf } from "../../domain/checks/missing-package.js";
import { present, RegraftError } from "../../domain/errors.js";
import { isMakefile, isManifest } from "../../domain/paths.js";
import type { ProjectCommand } from "../../domain/step/protocol.js";
import type { PreparedCheckout, Use } from "../../files/checkout/pool.js";
import { type Environment, withoutGitVariables } from "../../system/environment.js";
import { isInside } from "../../system/paths.js";
import { supervise } from "../../system/supervise.js";
import type { Engine } from "../engine.js";
import { beforeDeadline, type CommandFailure, type Session } from "./session.js";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs one of the user's own commands in a scratch checkout. Gives null if it passes. */
export async function runProjectCommand(
  session: Session,
  name: ProjectCommand,
  folder: string,
  stop: AbortSignal,
): Promise<CommandFailure | null> {
  const { engine } = session;
  const command = present(session.commands[name], `the ${name} command`);
  session.emit({ type: "command_started", name, command });
  const {
    code,
    signal: killer,
    stdout,
    exceeded,
  } = await beforeDeadline(`The ${name} command`, session.limits, stop, (signal) =>
    supervise(["/bin/sh", "-c", `exec 2>&1\n${command}`], {
      cwd: folder,
      env: environmentFor(engine),
      signal,
      maxOutputBytes: MAX_OUTPUT_BYTES,
    }),
  );
  session.emit({ type: "command_finished", name, command, passed: code === 0 });
  if (code === 0) return null;
  const ending = exceeded
    ? "printed too much, and was stopped"
    : killer
      ? `was killed by ${killer}`
      : `exited with ${code}`;
  // A repair works in another checkout, and the user in their own folder.
  return {
    name,
    command,
    ending,
    output: engine.keys
      .hide(stripVTControlCharacters(stdout.toString()))
      .replaceAll(`${folder}/`, ""),
  };
}

export function failureText(
  { name, command, ending, output }: CommandFailure,
  length: number,
): string {
  const printed = withoutMiddle(output.trim(), length);
  return `The ${name} command \`${command}\` ${ending}${printed ? `:\n${printed}` : "."}`;
}

/**
 * These commands run code that a model wrote, so they get no model's key. Nor do they get the
 * working folder's own tools: through its active `.venv`, `pip install` would change that folder.
 */
function environmentFor({ env, location: { root } }: Engine): Environment {
  const variables = withoutGitVariables(env);
  for (const { keyVariables } of Object.values(VENDORS)) {
    for (const name of keyVariables) delete variables[name];
  }
  const isUsers = (path: string) => path.startsWith("/") && isInside(root, path);
  if (isUsers(variables.VIRTUAL_ENV ?? "")) delete variables.VIRTUAL_ENV;
  const PATH = variables.PATH?.split(delimiter)
    .filter((folder) => !isUsers(folder))
    .join(delimiter);
  return { ...variables, PATH, REGRAFT_PROJECT_DIR: root };
}

const SHOWN_IN_WARNING = 400;

/** Does a job in a scratch checkout that has the carried files, and in which the setup has run. */
export function withCheckout<T>(
  session: Session,
  tree: string,
  signal: AbortSignal,
  job: (checkout: PreparedCheckout, setupFailure: CommandFailure | null) => Promise<T>,
  use: Use = { purpose: "step" },
): Promise<T> {
  const { engine, isGenerated } = session;
  const command = session.commands.setup;
  const named = new Set(wordsOf(command ?? "").map((word) => word.replace(/^\.\//, "")));
  let failure: CommandFailure | null = null;

  const setup = command && {
    command,
    reads: (path: string) =>
      isManifest(path) ||
      named.has(path) ||
      isGenerated(path) ||
      (named.has("make") && isMakefile(path)),
    async run(folder: string) {
      failure = await runProjectCommand(session, "setup", folder, signal);
      return failure === null;
    },
  };
  const extras = { from: engine.location.root, carry: session.carry, setup: setup || null };
  return engine.files.checkouts.use(tree, (checkout) => job(checkout, failure), extras, use);
}

/**
 * A step goes ahead after a setup that failed, since it may be what adds or mends the manifest.
 * No step can install a program on this machine, so without one the check could never pass.
 */
export function goOnWithoutSetup(session: Session, failure: CommandFailure): void {
  const text = failureText(failure, SHOWN_IN_WARNING);
  const program = missingPrograms(failure.output).find(
    (name) => !name.includes("/") && wordsOf(failure.command).includes(name),
  );
  if (program && failure.ending === "exited with 127" && session.commands.verify !== null) {
    throw new RegraftError(
      "verify_failed",
      `The setup needs ${program}, which is not installed.\n${text}`,
      {
        hint: `Install ${program}, or give another command with --setup.`,
      },
    );
  }
  session.warn(`A step ran without its setup. ${text}`);
}
