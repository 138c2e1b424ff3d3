// The coding agents that `--actor` knows by name, and how each is started.
/** A package that makes an agent speak ACP. It brings its own copy of the agent. */
export interface Adapter {
  package: string;
  /** The one that is installed on request, and that `npm run test:agents` runs. */
  version: string;
  program: string;
}

export interface KnownAgent {
  title: string;
  /** The command by which its users know it. */
  program: string;
  /** An adapter, or the agent's own arguments for ACP and the package that installs it. */
  start: { adapter: Adapter } | { args: string[]; package: string };
  /** The command with which to log in. */
  login: string;
  /** A session mode in which it asks before it acts, whatever the user's default is. */
  mode?: string;
  environment?(step: { isReview: boolean }): Record<string, string>;
}

const KNOWN = {
  claude: {
    title: "Claude Code",
    program: "claude",
    start: {
      adapter: {
        package: "@agentclientprotocol/claude-agent-acp",
        version: "0.101.0",
        program: "claude-agent-acp",
      },
    },
    login: "claude auth login",
    mode: "default",
  },
  codex: {
    title: "Codex",
    program: "codex",
    start: {
      adapter: {
        package: "@agentclientprotocol/codex-acp",
        version: "2.13.0",
        program: "codex-acp",
      },
    },
    login: "codex login",
    environment: ({ isReview }) => ({
      NO_BROWSER: "1",
      INITIAL_AGENT_MODE: isReview ? "read-only" : "workspace-write",
    }),
  },
  gemini: {
    title: "Gemini CLI",
    program: "gemini",
    start: { args: ["--acp"], package: "@google/gemini-cli" },
    login: "gemini",
    mode: "default",
    // In a folder that it does not trust, it drops our MCP server without a word.
    environment: () => ({ GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  },
  opencode: {
    title: "OpenCode",
    program: "opencode",
    start: { args: ["acp"], package: "opencode-ai" },
    login: "opencode auth login",
    // By default it asks about none of these.
    environment: () => ({
      OPENCODE_PERMISSION: JSON.stringify({ edit: "ask", bash: "ask", webfetch: "ask" }),
    }),
  },
} satisfies Record<string, KnownAgent>;

export type AgentName = keyof typeof KNOWN;

export const AGENTS: Record<AgentName, KnownAgent> = KNOWN;

export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

export function isAgentName(name: string): name is AgentName {
  return Object.hasOwn(AGENTS, name);
}
