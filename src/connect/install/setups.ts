import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { codexHome, copilotHome, homeFolder } from "../../system/user-folders.js";
import { type AgentName, HOOKS_FILES } from "../agents.js";
import { connectedToCodex, projectListFile } from "../codex-home.js";
import { CLAUDE } from "../hooks/claude.js";
import { CODEX } from "../hooks/codex.js";
import { COPILOT } from "../hooks/copilot.js";
import { GEMINI } from "../hooks/gemini.js";
import { SECRET_LIKE_VARIABLES } from "../server-variables.js";
import { allOf, type Edit, type Launch, linesEntry } from "./edit.js";
import { hooksEntry, serverEntry, serverOptions } from "./json-entries.js";
import { connectedFolders } from "./launcher.js";
import { pluginEntry } from "./opencode-plugin.js";
import type { Site } from "./site.js";
import { notifyEntry, tomlServerEntry } from "./toml-entries.js";

/** Where an agent keeps its settings, and what goes into them. */
export interface Setup {
  /** The files in the working folder, by their paths from its top. The first has the hooks. */
  local(launch: Launch): [Edit, ...Edit[]];
  /** The files in the user's own folders. `hasSiblings`: another worktree is connected too. */
  personal(launch: Launch, site: Site, hasSiblings: boolean): Edit[];
  /** What is left for the user to do. */
  next: string;
}

const STRICT = { comments: false };
const COMMENTED = { comments: true };

const hasOther = (folders: readonly string[], folder: string) =>
  folders.some((other) => other !== folder && existsSync(other));

export const SETUPS: Record<AgentName, Setup> = {
  claude: {
    local: (launch) => [
      {
        file: HOOKS_FILES.claude,
        holds: "hooks",
        entry: hooksEntry("claude", CLAUDE.events, launch, STRICT),
      },
    ],
    // No settings file can name a server, and `.mcp.json` is the team's. This is the "local"
    // scope of `claude mcp add`, which all worktrees share under the path of the main one.
    personal: (launch, { folder, env, repository }, hasSiblings) => [
      {
        file: resolve(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json"),
        holds: "MCP server, for this project only",
        entry: serverEntry(["projects", repository?.worktrees[0] ?? folder], launch, STRICT),
        isShared: hasSiblings,
      },
    ],
    next: "Start Claude Code in this folder, or restart it.",
  },

  gemini: {
    local: (launch) => [
      {
        file: HOOKS_FILES.gemini,
        holds: "hooks and MCP server",
        entry: allOf(
          hooksEntry("gemini", GEMINI.events, launch, COMMENTED),
          serverEntry([], launch, COMMENTED),
          serverOptions(SECRET_LIKE_VARIABLES, COMMENTED),
        ),
      },
    ],
    personal: () => [],
    next: "Start Gemini CLI in this folder, or restart it, and trust the folder: otherwise it ignores these settings.",
  },

  codex: {
    local: (launch) => [
      {
        file: HOOKS_FILES.codex,
        holds: "hooks",
        entry: hooksEntry("codex", CODEX.events, launch, STRICT),
      },
      { file: ".codex/config.toml", holds: "MCP server", entry: tomlServerEntry(launch) },
    ],
    // Hooks run only once the user has trusted them. `notify` needs no trust, but Codex ignores
    // it in a project's own settings.
    personal: (launch, { folder, env }) => [
      {
        file: join(codexHome(env), "config.toml"),
        holds: "notify",
        entry: notifyEntry(launch),
        isShared: hasOther(connectedToCodex(env), folder),
      },
      { file: projectListFile(env), holds: "the folders to record", entry: linesEntry(folder) },
    ],
    next: "Start Codex in this folder, or restart it. Trust the folder, and then the hooks with /hooks: until then only the end of each turn is seen, so your own edits count as the agent's.",
  },

  copilot: {
    // VS Code would also run hooks that were in `.github/hooks`.
    local: (launch) => [
      {
        file: HOOKS_FILES.copilot,
        holds: "hooks",
        entry: hooksEntry("copilot", COPILOT.events, launch, COMMENTED),
      },
    ],
    // A project has one file of servers, which is the team's. So all projects share this entry.
    personal: (launch, { folder, env }) => [
      {
        file: join(copilotHome(env), "mcp-config.json"),
        holds: "MCP server, with tools in connected projects only",
        entry: allOf(
          serverEntry([], launch, COMMENTED, ["--if-connected", "copilot"]),
          serverOptions([], COMMENTED),
        ),
        isShared: hasOther(connectedFolders("copilot", env), folder),
      },
    ],
    next: "Start Copilot CLI in this folder, or restart it, and trust the folder: otherwise it ignores these settings.",
  },

  opencode: {
    local: (launch) => [
      { file: HOOKS_FILES.opencode, holds: "hooks and MCP server", entry: pluginEntry(launch) },
    ],
    personal: () => [],
    next: "Start OpenCode in this folder, or restart it.",
  },
};
