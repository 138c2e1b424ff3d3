// The settings with which an agent runs no hooks, wherever they are installed.

import { join } from "node:path";
import { parse as parseJson } from "jsonc-parser/lib/esm/main.js";
import { parse as parseToml, TomlError } from "smol-toml";
import { hasErrno } from "../../system/errno.js";
import { claudeHome, codexHome, copilotHome, homeFolder } from "../../system/user-folders.js";
import { AGENT_TITLES, type AgentName, HOOKS_FILES } from "../agents.js";
import { readSettings } from "./settings-files.js";
import type { Site } from "./site.js";

interface Switch {
  /** With a dot between the levels. */
  key: string;
  /** The value that stops the hooks. */
  off: boolean;
  /** The first of these that sets the key decides. */
  files: string[];
}

const IS_MAC = process.platform === "darwin";

function switchesOf(agent: AgentName, { folder, env }: Site): Switch[] {
  const local = join(folder, HOOKS_FILES[agent]);
  switch (agent) {
    case "claude": {
      const system = IS_MAC ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
      const managed = join(system, "managed-settings.json");
      const personal = join(claudeHome(env), "settings.json");
      const files = [managed, local, join(folder, ".claude/settings.json"), personal];
      return [
        { key: "disableAllHooks", off: true, files },
        { key: "allowManagedHooksOnly", off: true, files: [managed] },
      ];
    }
    case "copilot": {
      const personal = join(copilotHome(env), "settings.json");
      // It reads Claude Code's settings of the project too.
      const shared = [".github/copilot/settings.json", HOOKS_FILES.claude, ".claude/settings.json"];
      const files = [local, ...shared.map((file) => join(folder, file)), personal];
      return [{ key: "disableAllHooks", off: true, files }];
    }
    case "opencode":
      return [];
    case "gemini": {
      const personal = join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini/settings.json");
      return [{ key: "hooksConfig.enabled", off: false, files: [local, personal] }];
    }
    case "codex": {
      const files = [join(folder, ".codex/config.toml"), join(codexHome(env), "config.toml")];
      return [{ key: "features.hooks", off: false, files }];
    }
  }
}

/** A warning for each setting that keeps the agent from running our hooks, or that may. */
export function switchedOff(agent: AgentName, site: Site): string[] {
  return switchesOf(agent, site).flatMap(({ key, off, files }) => {
    for (const file of files) {
      try {
        const value = valueIn(file, key);
        if (value === undefined) continue;
        return value === off
          ? `${AGENT_TITLES[agent]} runs none of Regraft's hooks while ${file} sets ${key} to ${off}. Take that setting out.`
          : [];
      } catch (error) {
        if (
          !(error instanceof SyntaxError || error instanceof TomlError || hasErrno(error, "EACCES"))
        )
          throw error;
        return `${file} cannot be read. Make sure that it does not set ${key} to ${off}.`;
      }
    }
    return [];
  });
}

function valueIn(file: string, key: string): unknown {
  const text = readSettings(file) ?? "";
  const settings: unknown = file.endsWith(".toml") ? parseToml(text) : parseJson(text);
  return key.split(".").reduce((within, name) => Object(within)[name], settings);
}
