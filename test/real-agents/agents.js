// The real agents: how to aim each at a server on loopback, and what it calls its tools.
import { mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { writeFiles } from "../support/folder.js";

const CACHE = process.env.VITEST_AGENT_CACHE;
if (!CACHE || Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("Real agents run only without a network. Use `npm run test:agents`.");
}

const KEY = "dummy-key";
const allOn = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));

export const REAL_AGENTS = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      ENABLE_TOOL_SEARCH: "false",
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
      CLAUDE_CODE_MAX_RETRIES: "0",
      ...allOn(
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
      ),
    }),
    tools: {
      read: (file_path) => ["Read", { file_path }],
      write: (file_path, content) => ["Write", { file_path, content }],
      shell: (command) => ["Bash", { command }],
    },
  },
  gemini: {
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: KEY,
      GEMINI_MODEL: "gemini-2.5-flash",
    }),
    home: () => ({
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    }),
    tools: {
      read: (file_path) => ["read_file", { file_path }],
      write: (file_path, content) => ["write_file", { file_path, content }],
      shell: (command) => ["run_shell_command", { command }],
    },
  },
  codex: {
    env: () => ({ SCRIPTED_KEY: KEY }),
    home: (url) => ({
      ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, remote_plugin = false, api_key_model_discovery = false }

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
    }),
    tools: {
      read: (path) => ["exec_command", { cmd: `cat ${path}` }],
      write: (path, content) => ["exec_command", { cmd: `printf %s '${content}' > ${path}` }],
      shell: (cmd) => [
        "exec_command",
        { cmd, sandbox_permissions: "require_escalated", justification: "The script says so." },
      ],
    },
  },
  copilot: {
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "scripted",
      COPILOT_ALLOW_ALL: "1",
      // It unpacks itself on its first start.
      COPILOT_CACHE_HOME: join(CACHE, "copilot-unpacked"),
    }),
    home: () => ({ ".copilot/config.json": JSON.stringify({ trustedFolders: [tmpdir()] }) }),
    tools: {
      read: (path) => ["view", { path }],
      write: (path, file_text) => ["create", { path, file_text }],
      edit: (path, old_str, new_str) => ["edit", { path, old_str, new_str }],
      search: (pattern) => ["grep", { pattern }],
      shell: (command) => ["bash", { command, description: "Run it" }],
      delegate: (prompt, mode = "sync") => [
        "task",
        { name: "helper", description: "Help", prompt, agent_type: "general-purpose", mode },
      ],
    },
  },
  opencode: {
    env: (url) => ({
      npm_config_offline: "true",
      ...allOn(
        ...["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map(
          (name) => `OPENCODE_DISABLE_${name}`,
        ),
      ),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "scripted/model",
        share: "disabled",
        enabled_providers: ["scripted"],
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { model: {} },
          },
        },
      }),
    }),
    tools: {
      read: (filePath) => ["read", { filePath }],
      write: (filePath, content) => ["write", { filePath, content }],
      edit: (filePath, oldString, newString) => ["edit", { filePath, oldString, newString }],
      search: (pattern) => ["grep", { pattern }],
      shell: (command) => ["bash", { command, description: "Run it" }],
      delegate: (prompt, mode) => [
        "task",
        {
          description: "Help",
          prompt,
          subagent_type: "general",
          ...(mode && { background: true }),
        },
      ],
    },
  },
};

/** The environment of a new user who has this agent, and its adapter in Regraft's cache. */
export function userOf(name, url) {
  const HOME = mkdtempSync(join(tmpdir(), "home-"));
  writeFiles(HOME, REAL_AGENTS[name].home?.(url) ?? {});
  mkdirSync(join(HOME, ".cache/regraft"), { recursive: true });
  symlinkSync(CACHE, join(HOME, ".cache/regraft/adapters"));
  const { PATH, TMPDIR } = process.env;
  return { PATH, TMPDIR, HOME, ...REAL_AGENTS[name].env(url) };
}
