// Finds and installs the npm packages through which some coding agents speak ACP.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { RegraftError, ValueError } from "../../domain/errors.js";
import { shellWord } from "../../domain/text.js";
import type { Environment } from "../../system/environment.js";
import { supervise } from "../../system/supervise.js";
import { cacheHome } from "../../system/user-folders.js";
import { tail } from "../excerpt.js";
import { findProgram } from "../search-path.js";
import type { Adapter } from "./agents.js";

/** A caller that can ask the user may fix this with `installAdapter`. */
export class MissingAdapterError extends ValueError {
  readonly adapter: Adapter;

  constructor(title: string, adapter: Adapter, env: Environment) {
    super(`${title} needs the adapter ${adapter.package}, which is not installed.`, {
      code: "agent_missing",
      hint: `Install it with \`${asTyped(installCommand(adapter, env))}\`.`,
    });
    this.adapter = adapter;
  }
}

export function adapterFolder({ program, version }: Adapter, env: Environment): string {
  return join(cacheHome(env), "regraft", "adapters", `${program}-${version}`);
}

/** The command that starts the pinned copy, or else one that the user has put on PATH. */
export function findAdapter(adapter: Adapter, env: Environment): string[] | null {
  // npm makes this link only after it has unpacked everything.
  const pinned = join(adapterFolder(adapter, env), "node_modules", ".bin", adapter.program);
  if (existsSync(pinned)) return [process.execPath, pinned];
  const own = findProgram(adapter.program, env);
  return own === null ? null : [own];
}

export async function installAdapter(
  adapter: Adapter,
  env: Environment,
  signal: AbortSignal,
): Promise<void> {
  const command = installCommand(adapter, env);
  const { code, stderr } = await supervise(command, { cwd: "/", env, signal });
  if (code === 0) return;
  throw new RegraftError(
    "actor_failed",
    `npm could not install ${adapter.package}:\n${tail(stderr.toString().trim(), 1500)}`,
    { hint: `Try it yourself with \`${asTyped(command)}\`.` },
  );
}

/** An adapter may ask for a newer Node than ours, on which the pinned version is known to run. */
function installCommand(adapter: Adapter, env: Environment): string[] {
  const flags = ["--ignore-scripts", "--no-engine-strict", "--prefix", adapterFolder(adapter, env)];
  return ["npm", "install", ...flags, `${adapter.package}@${adapter.version}`];
}

function asTyped(command: string[]): string {
  return command.map(shellWord).join(" ");
}
