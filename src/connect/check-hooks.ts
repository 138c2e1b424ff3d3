// Whether a project has an agent's hooks, and what `doctor` says of them.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { messageOf } from "../domain/errors.js";
import type { Check } from "../domain/plan/reports.js";
import { locate } from "../files/location.js";
import type { Environment } from "../system/environment.js";
import { supervise } from "../system/supervise.js";
import { AGENT_NAMES, type AgentName, HOOKS_FILES } from "./agents.js";
import { hookCommandsIn } from "./install/json-entries.js";
import { launcherFile } from "./install/launcher.js";
import { pluginCommandsIn } from "./install/opencode-plugin.js";
import { readSettings } from "./install/settings-files.js";

const START_MS = 20_000;

type Finding = Omit<Check, "name">;

/** One check for each agent that has hooks of ours, or whose settings cannot be read. */
export async function checkHooks(cwd: string, env: Environment): Promise<Check[]> {
  const { root } = await locate(cwd, env);
  const checks: Check[] = [];
  for (const agent of AGENT_NAMES) {
    const finding = await examine(join(root, HOOKS_FILES[agent]), agent, env);
    if (finding) checks.push({ name: agent, ...finding });
  }
  return checks;
}

export async function isConnected(
  agent: AgentName,
  cwd: string,
  env: Environment,
): Promise<boolean> {
  const { root } = await locate(cwd, env);
  return commandsIn(join(root, HOOKS_FILES[agent]), agent).length > 0;
}

function commandsIn(file: string, agent: AgentName): string[] {
  const text = readSettings(file) ?? "";
  return agent === "opencode" ? pluginCommandsIn(text) : hookCommandsIn(text, agent);
}

async function examine(file: string, agent: AgentName, env: Environment): Promise<Finding | null> {
  let commands: string[];
  try {
    commands = commandsIn(file, agent);
  } catch (error) {
    const message = `${file} cannot be read: ${messageOf(error)}.`;
    return { status: "warning", message, hint: "Mend that file." };
  }
  if (commands.length === 0) return null;

  const hint = `Run \`agents connect ${agent}\`${agent === "codex" ? ", and trust the hooks with /hooks if Codex asks" : ""}.`;
  const paths = commands.flatMap(wordsOf).filter((word) => isAbsolute(word));
  const gone = paths.find((path) => !existsSync(path));
  if (gone) return { status: "failed", message: `Its hooks call ${gone}, which is gone.`, hint };
  if (paths.some((path) => path.endsWith("/agents.js"))) {
    const message = "Its hooks name Node directly, so an upgrade of Node can stop them.";
    return { status: "warning", message, hint };
  }
  // The settings may have come with a clone, so no command of theirs is run but our own launcher.
  const launcher = launcherFile(env);
  if (!paths.includes(launcher))
    return { status: "ok", message: "its hooks are installed; they were not called", hint: null };
  const { code, stderr } = await supervise([launcher, "--version"], {
    cwd: "/",
    env,
    timeoutMs: START_MS,
  });
  if (code === 0) return { status: "ok", message: "its hooks can start Regraft", hint: null };
  return { status: "failed", message: `${launcher} failed: ${String(stderr).trim()}`, hint };
}

/** Undoes the quoting of `shellWord`. */
function wordsOf(command: string): string[] {
  const words = command.match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
}
