// What coding agents need from us: their MCP settings, progress, and that an answer counts.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { answer as acpAnswer, act } from "../acp/script.js";
import { readJson, readToml, user } from "../connect/user.js";
import { makeFolder, readFiles, writeFiles } from "../support/folder.js";
import { API_KEY, answer, startModelServer, write } from "../support/model-server.js";

const [CODEX, GEMINI] = [".codex/config.toml", ".gemini/settings.json"];
const DAY = 86_400;

/** Our server's entry, with the variables that each agent would hand it. */
const LAUNCHES = {
  codex(folder, env) {
    const { command, args, env_vars } = readToml(folder, CODEX).mcp_servers.regraft;
    const passed = Object.entries(env).filter(([name]) =>
      ["PATH", "HOME", ...env_vars].includes(name),
    );
    return { command, args, env: Object.fromEntries(passed) };
  },
  gemini(folder, env) {
    const { command, args, env: named } = readJson(folder, GEMINI).mcpServers.regraft;
    const kept = Object.entries(env).filter(([name]) => !/KEY|TOKEN/.test(name));
    const expanded = Object.entries(named).map(([name, it]) => [name, env[it.slice(1)] ?? ""]);
    return { command, args, env: Object.fromEntries([...kept, ...expanded]) };
  },
};

/** A recorded turn, and a function that has a model redo it through the agent's MCP server. */
async function connected(agent, { beforeReply, verify } = {}) {
  const model = await startModelServer(async () => {
    await beforeReply;
    return [write("store.txt", "SQLite\n"), answer({ choice: "SQLite" })];
  });
  const env = { ...model.env, REGRAFT_MAX_OUTPUT_TOKENS: "9000" };
  const me = user({ env });
  await me.json("connect", agent);
  await me.json("config", "set", "actor", "anthropic:claude-sonnet-4-5");
  if (verify) await me.json("config", "set", "verify", verify);

  const client = new Client({ name: agent, version: "1" });
  const launch = LAUNCHES[agent](me.folder, { ...process.env, HOME: me.home, ...env });
  await client.connect(new StdioClientTransport({ ...launch, cwd: me.folder }));
  onTestFinished(() => client.close());
  const call = async (name, input, options) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, options);
    expect(isError, content[0].text).toBeFalsy();
  };
  writeFiles(me.folder, { "store.txt": "Flat\n" });
  await call("record_decision", { task: "Pick the store", choice: "Flat" });
  const { decision_id } = (await me.decisions()).at(-1);
  const correct = (options) =>
    call("correct_with_actor", { decision_id, guidance: "Use SQLite" }, options);
  return { me, model, correct };
}

test.each(["codex", "gemini"])(
  "under %s, the server gets a key that no file holds",
  async (agent) => {
    const verify = "! env | grep -e ^https_proxy= -e ^SSL_CERT_FILE=";
    const { me, model, correct } = await connected(agent, { verify });
    await correct();
    const [{ headers, body }] = model.requests;
    expect([headers["x-api-key"], body.max_tokens]).toEqual([API_KEY, 9000]);
    const files = { ...readFiles(me.folder), ...readFiles(me.home) };
    expect(files["store.txt"]).toBe("SQLite\n");
    expect(JSON.stringify(files)).not.toContain(API_KEY);
    expect(JSON.stringify(files)).not.toContain(model.url);
  },
);

test("progress is repeated while a model is silent, and while a check is", async () => {
  let release;
  const beforeReply = new Promise((resolve) => (release = resolve));
  const gate = join(makeFolder(), "open");
  const verify = `! grep -q SQLite store.txt || until test -e ${gate}; do sleep 0.1; done`;
  const { correct } = await connected("codex", { beforeReply, verify });

  // Neither goes on until the client has heard the same message twice.
  const heard = [];
  await correct({
    onprogress({ progress, message }) {
      const isRepeat = heard.at(-1)?.message === message;
      heard.push({ progress, message });
      if (isRepeat && message.startsWith("DEC-")) release();
      if (isRepeat && message.startsWith("verify: ")) writeFileSync(gate, "");
    },
  });
  expect(heard.map(({ progress }) => progress)).toEqual(heard.map((_, at) => at + 1));
});

describe("connecting again", () => {
  const NEEDED = ["ANTHROPIC_AUTH_TOKEN", "OPENAI_BASE_URL", "HTTPS_PROXY", "no_proxy"];
  async function upgraded(agent, file, text) {
    const me = user();
    writeFiles(me.folder, { [file]: text });
    await me.json("connect", agent);
    const after = readFiles(me.folder)[file];
    await me.json("connect", agent);
    expect(readFiles(me.folder)[file]).toBe(after);
    return { folder: me.folder, after };
  }

  test.each([
    ["as 0.1.0 wrote it", 'env_vars = ["REGRAFT_STEP"]\ntool_timeout_sec = 3600\n', DAY, []],
    ["with no options", "", DAY, []],
    [
      "with the user's own",
      'env_vars = [\n  "MINE", # Keep [this]\n]\ntool_timeout_sec = 90\n',
      90,
      ["MINE"],
    ],
  ])("upgrades Codex's entry %s", async (_, options, timeout, own) => {
    const entry = `[mcp_servers.regraft]\ncommand = "node"\nargs = ["agents.js", "mcp"]\n${options}`;
    const other = '\n[mcp_servers.db]\ncommand = "db"\nenv_vars = ["DB"]\n';
    const { folder, after } = await upgraded("codex", CODEX, entry + other);
    expect(readToml(folder, CODEX).mcp_servers.regraft).toMatchObject({
      env_vars: expect.arrayContaining(["REGRAFT_STEP", ...NEEDED, ...own]),
      tool_timeout_sec: timeout,
    });
    expect(after).toContain(other);
    expect(after.includes("# Keep [this]")).toBe(own.length > 0);
  });

  test.each([
    ["as 0.1.0 wrote it", {}],
    ["with the user's own", { timeout: 9000, env: { OPENAI_API_KEY: "$WORK_KEY", MINE: "1" } }],
  ])("upgrades Gemini CLI's entry %s", async (_, own) => {
    const regraft = { command: "node", args: ["agents.js", "mcp"], ...own };
    const { folder } = await upgraded(
      "gemini",
      GEMINI,
      JSON.stringify({ mcpServers: { regraft } }),
    );
    expect(readJson(folder, GEMINI).mcpServers.regraft).toMatchObject({
      timeout: own.timeout ?? DAY * 1000,
      env: { ...Object.fromEntries(NEEDED.map((name) => [name, `$${name}`])), ...own.env },
    });
  });
});

describe("an accepted ACP answer counts", () => {
  test.each(["max_tokens", "max_turn_requests", "refusal", "cancelled"])(
    "when the turn stops with %s",
    async (stopReason) => {
      const inspected = [];
      const context = { inspect: async () => void inspected.push(stopReason) };
      const step = await act([acpAnswer(), { end: { stopReason } }], { context });
      expect([step.error, step.answer?.choice]).toEqual([undefined, "Done"]);
      expect([step.logged("prompt").length, inspected.length]).toEqual([1, 1]);
    },
  );

  test("when the agent then hits a limit, with a warning", async () => {
    const step = await act([acpAnswer(), { fail: [-32603, "429 Too Many Requests"] }]);
    expect(step.answer.choice).toBe("Done");
    expect(step.warnings).toEqual([expect.stringContaining("has hit a usage limit")]);
  });

  test("but not once it was sent back and the next turn fails", async () => {
    const turns = [[acpAnswer()], [{ fail: [-32603, "429 Too Many Requests"] }]];
    const step = await act({ turns }, { context: { inspect: async () => "The check fails." } });
    expect(step.error.code).toBe("rate_limited");
  });
});
