// A user at work with a real agent, in their own folder. Regraft is there only through its hooks.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";
import { launchOfAgent } from "../../src/actors/acp/launch.js";
import { startTree } from "../../src/system/process-tree.js";
import { supervise } from "../../src/system/supervise.js";

/**
 * Gives a function that says one thing in the chat, and waits for the end of the turn. Under ACP,
 * its `interrupt` does what Esc does.
 */
export function openChat(name, cwd, env) {
  return name === "gemini" ? headlessGemini(cwd, env) : asAnEditor(name, cwd, env);
}

/** Under ACP, Gemini CLI does not run the hooks of its tools. */
function headlessGemini(cwd, env) {
  let resume = [];
  return async (prompt) => {
    const { code, stderr } = await supervise(["gemini", "--yolo", ...resume, "-p", prompt], {
      cwd,
      env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    });
    if (code !== 0) throw new Error(`Gemini CLI exited with ${code}: ${stderr}`);
    resume = ["--resume", "latest"];
  };
}

/** Copilot CLI is no actor, and OpenCode as an actor has permissions under which subagents hang. */
const AS_INSTALLED = {
  copilot: { argv: ["copilot", "--acp"] },
  opencode: { argv: ["opencode", "acp"] },
};

async function asAnEditor(name, cwd, env) {
  const { argv, environment, mode } = AS_INSTALLED[name] ?? launchOfAgent(name, env);
  const tree = await startTree(argv, { cwd, env: { ...env, ...environment?.({}) } });
  onTestFinished(tree.kill);
  tree.stderr.resume();
  const { agent } = client({ name: "editor" })
    .onNotification("session/update", () => {})
    .onRequest("session/request_permission", ({ params }) => {
      const { optionId } = params.options.find(({ kind }) => kind === "allow_once");
      return { outcome: { outcome: "selected", optionId } };
    })
    .connect(ndJsonStream(Writable.toWeb(tree.stdin), Readable.toWeb(tree.stdout)));
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await agent.request("session/new", { cwd, mcpServers: [] });
  // By default, Claude Code has its model rule on each call.
  if (mode) await agent.request("session/set_mode", { sessionId, modeId: mode });
  const say = (text) =>
    agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  return Object.assign(say, { interrupt: () => agent.notify("session/cancel", { sessionId }) });
}

/** Does what a user does by trusting the folder in Codex, and then the hooks with /hooks. */
export async function trustCodexHooks(cwd, env) {
  const set = (table, key, setting) =>
    appendFileSync(
      join(env.HOME, ".codex/config.toml"),
      `\n[${table}.${JSON.stringify(key)}]\n${setting}\n`,
    );
  set("projects", cwd, 'trust_level = "trusted"');
  const tree = await startTree(["codex", "app-server"], { cwd, env });
  tree.stderr.resume();
  const send = (message) => tree.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface({ input: tree.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [cwd] } });
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks)
      set("hooks.state", key, `trusted_hash = "${currentHash}"`);
    break;
  }
  await tree.kill();
}
