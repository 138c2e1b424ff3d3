import { join } from "node:path";
import { readFileUpTo } from "../system/bounded-read.js";
import type { Environment } from "../system/environment.js";
import { unlessMissing } from "../system/errno.js";
import { codexHome } from "../system/user-folders.js";
import { MAX_AGENT_SETTINGS_MB } from "./agents.js";

/** Codex has one `notify` for all projects, so this file lists the connected ones, one a line. */
export function projectListFile(env: Environment): string {
  return join(codexHome(env), "regraft-projects.txt");
}

export function connectedToCodex(env: Environment): string[] {
  const text =
    unlessMissing(() => readFileUpTo(projectListFile(env), MAX_AGENT_SETTINGS_MB).toString()) ?? "";
  return text.split("\n").filter(Boolean);
}
