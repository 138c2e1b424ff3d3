import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../../index.js";
import { readFileUpTo } from "../../system/bounded-read.js";
import { unlessMissing } from "../../system/errno.js";
import { replaceFile } from "../../system/replace-file.js";
import { AGENT_TITLES, type AgentName, HOOKS_FILES, MAX_AGENT_SETTINGS_MB } from "../agents.js";
import { digest } from "./notes.js";

/** What to tell the user, once, of hooks that version 0.1.0 installed. */
export function takeReconnectAdvice({ folder, turns }: Project, agent: AgentName): string | null {
  const told = join(turns.notesFolder, `${agent}-outdated-${digest(folder)}`);
  const old = OLD_HOOKS[agent];
  if (!old || existsSync(told)) return null;
  const text =
    unlessMissing(() =>
      readFileUpTo(join(folder, HOOKS_FILES[agent]), MAX_AGENT_SETTINGS_MB).toString(),
    ) ?? "";
  // A parser would be loaded for each turn. That version installed fewer hooks, so a count will do.
  const count = text.split(` hook ${agent}"`).length - 1;
  if (count === 0 || count > old) return null;
  replaceFile(told, "");
  return `Regraft can now tell more of what ${AGENT_TITLES[agent]} does, such as when a session ends. Run \`agents connect ${agent}\` again to install the new hooks. Recording goes on either way.`;
}

const OLD_HOOKS: Partial<Record<AgentName, number>> = { claude: 5, codex: 3, gemini: 3 };
