import { delimiter } from "node:path";
import { withoutMiddle } from "../actors/excerpt.js";
import { isInside } from "../actors/inside.js";
import { VENDORS } from "../actors/vendors.js";
import { present } from "../domain/errors.js";
import type { ProjectCommand } from "../domain/progress.js";
import { type Environment, withoutGitVariables } from "../system/environment.js";
import { supervise } from "../system/supervise.js";
import { beforeDeadline } from "./deadline.js";
import type { Engine } from "./engine.js";
import type { Work } from "./work.js";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface CommandFailure {
  name: ProjectCommand;
  command: string;
  /** How it ended, such as "exited with 1". */
  ending: string;
  /** Stdout and stderr, in the order in which they were written. */
  output: string;
}

/** Runs one of the user's own commands in a scratch checkout. Gives null if it passes. */
export async function runProjectCommand(
  { engine, session }: Work,
  name: ProjectCommand,
  folder: string,
  stop: AbortSignal,
): Promise<CommandFailure | null> {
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
    output: engine.keys.hide(stdout.toString()).replaceAll(`${folder}/`, ""),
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
