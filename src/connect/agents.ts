import { ValueError } from "../domain/errors.js";

/** The coding agents that can be connected, each with the name that its makers give it. */
export const AGENT_TITLES = {
  claude: "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
} as const;

export type AgentName = keyof typeof AGENT_TITLES;

export const AGENT_NAMES = Object.keys(AGENT_TITLES) as readonly AgentName[];

/** The file that holds each agent's hooks, by its path from the top of the working folder. */
export const HOOKS_FILES: Record<AgentName, string> = {
  claude: ".claude/settings.local.json",
  codex: ".codex/hooks.json",
  copilot: ".github/copilot/settings.local.json",
  gemini: ".gemini/settings.json",
  opencode: ".opencode/plugins/regraft.js",
};

/** What `agents hook` is given in place of an agent's name when Codex's `notify` calls it. */
export const CODEX_NOTIFY = "codex-notify";

export function parseAgent(given: string): AgentName {
  const known = AGENT_NAMES.find((name) => name === given.toLowerCase());
  if (known) return known;
  throw new ValueError(
    `${JSON.stringify(given)} is not an agent that can be connected (${AGENT_NAMES.join(", ")}).`,
    { hint: "Any other agent that speaks MCP can be given the server `agents mcp`." },
  );
}

/** The most that is read of a file in which a coding agent keeps its settings. */
export const MAX_AGENT_SETTINGS_MB = 8;
