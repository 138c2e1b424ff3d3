// A user with a home folder and a project, and coding agents that call what `connect` has set up.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { agentsIn } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folder.js";

export const HOOKS_FILES = {
  claude: ".claude/settings.local.json",
  codex: ".codex/hooks.json",
  copilot: ".github/copilot/settings.local.json",
  gemini: ".gemini/settings.json",
  opencode: ".opencode/plugins/regraft.js",
};

/** By its path from the home folder. */
export const LAUNCHER = ".local/share/regraft/agents";

export const readJson = (...path) => parseJson(readFileSync(join(...path), "utf8"));
export const readToml = (...path) => parseToml(readFileSync(join(...path), "utf8"));

/** A prefix for `run`. Root may read and write everything, so it acts as an ordinary user. */
export const AS_USER =
  process.getuid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : [];

/** What `run` gives for a program that succeeds and prints nothing. */
export const SILENT = { status: 0, stdout: "", stderr: "" };

export async function run([program, ...args], { input, ...options }) {
  const child = spawn(program, args, options);
  child.stdin.end(input);
  const ended = [once(child, "close"), text(child.stdout), text(child.stderr)];
  const [[status], stdout, stderr] = await Promise.all(ended);
  return { status, stdout, stderr };
}

export function user({ folder = makeRepository(), home = makeFolder(), env: more } = {}) {
  const env = { HOME: home, ...more };
  const agents = agentsIn(folder, env);
  const json = async (...args) => {
    const result = await agents(...args, "-f", "json");
    if (result.status !== 0) throw new Error(result.stderr);
    return result.json;
  };
  const transcript = join(makeFolder(), "transcript.jsonl");

  return {
    ...{ folder, home, agents, json, transcript },
    /** All but the root. */
    decisions: async () => (await json("plan", "tree")).decisions.slice(1),
    failures: async () => (await json("plan", "status")).capture.failures.map((it) => it.message),

    /** Gives a function that fires an event as the agent would: by its settings, through a shell. */
    chat(agent, session_id = "5f1c0c1e-7d52-4b0e-9a51-1c2b6f0d8e11") {
      return (hook_event_name, fields = {}, options = {}) => {
        const groups = readJson(folder, HOOKS_FILES[agent]).hooks[hook_event_name];
        const group = groups.find(({ matcher = "" }) => new RegExp(matcher).test(fields.tool_name));
        const base = { session_id, transcript_path: transcript, cwd: folder, hook_event_name };
        return run(["/bin/sh", "-c", group.hooks[0].command], {
          cwd: folder,
          input: JSON.stringify({ ...base, ...fields }),
          ...options,
          env: { ...process.env, ...env, ...options.env },
        });
      };
    },

    /** Calls Codex's `notify`, with the payload as its last argument. */
    notify(fields) {
      const payload = {
        type: "agent-turn-complete",
        "thread-id": "5f1c0c1e-7d52-4b0e-9a51-1c2b6f0d8e11",
        cwd: folder,
        ...fields,
      };
      const words = [...readToml(home, ".codex/config.toml").notify, JSON.stringify(payload)];
      return run(words, { cwd: payload.cwd, env: { ...process.env, ...env } });
    },
  };
}
