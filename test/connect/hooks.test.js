import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { AGENTS } from "../support/cli.js";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { HOOKS_FILES, LAUNCHER, run, SILENT, user } from "./user.js";

const LONG_AGO = "2025-01-01T00:00:00.000Z";

async function connected(agent, options) {
  const me = user({ folder: makeRepository({ "README.md": "# Todo\n" }), ...options });
  await me.json("connect", agent);
  const fire = me.chat(agent);
  return {
    ...me,
    fire,
    /** Fires an event that must pass in silence. */
    tell: async (...args) => expect(await fire(...args)).toEqual(SILENT),
    write: (files) => writeFiles(me.folder, files),
    /** Adds lines to the agent's transcript. */
    log(...lines) {
      const timestamp = new Date().toISOString();
      for (const line of lines) {
        appendFileSync(me.transcript, `${JSON.stringify({ timestamp, ...line })}\n`);
      }
    },
    outline: async () =>
      (await me.decisions()).map(({ parent_id, task, files }) => [parent_id, task, ...files]),
  };
}

test("Claude Code: a turn has its prompt, reply, files, reads and tokens", async () => {
  const me = await connected("claude");
  const reply = (id, output_tokens) => ({
    type: "assistant",
    message: {
      id,
      usage: {
        input_tokens: 100,
        cache_creation_input_tokens: 200,
        cache_read_input_tokens: 700,
        output_tokens,
      },
    },
  });
  me.log({ ...reply("msg_0", 9000), timestamp: LONG_AGO });
  await me.tell("UserPromptSubmit", { prompt: "Add the app" });
  await me.tell("PostToolUse", {
    tool_name: "Read",
    tool_input: { file_path: join(me.folder, "README.md") },
  });
  me.write({ "app.py": "app\n" });
  await me.tell("PostToolUse", {
    tool_name: "Write",
    tool_input: { file_path: join(me.folder, "app.py"), content: "app\n" },
  });
  // A reply has a line for each of its blocks, and the last line may be half written.
  me.log(reply("msg_1", 1), reply("msg_1", 300), reply("msg_2", 200));
  appendFileSync(me.transcript, '{"type":"assistant","message":{"usage":');
  await me.tell("Stop", {
    stop_hook_active: false,
    last_assistant_message: "Added it.\n\nIt runs.",
  });

  expect(await me.decisions()).toMatchObject([
    {
      task: "Add the app",
      rationale: "Added it.\n\nIt runs.",
      files: ["app.py"],
      reads: ["README.md"],
      cost: 2.5,
      turn: { agent: "claude", number: 1 },
    },
  ]);
  expect(await me.failures()).toEqual([]);
});

test("Claude Code: each finished todo and task is a part of the turn", async () => {
  const me = await connected("claude");
  const list = (...statuses) =>
    statuses.map((status, at) => ({ content: `Todo ${at + 1}`, activeForm: "Doing it", status }));
  const todoWrite = (oldTodos, newTodos) =>
    me.tell("PostToolUse", {
      tool_name: "TodoWrite",
      tool_input: { todos: newTodos },
      tool_response: { oldTodos, newTodos },
    });

  await me.tell("UserPromptSubmit", { prompt: "Build it" });
  await todoWrite([], list("in_progress", "pending"));
  me.write({ a: "a" });
  await todoWrite(list("in_progress", "pending"), list("completed", "in_progress"));
  me.write({ b: "b" });
  await todoWrite(list("completed", "in_progress"), list("completed", "completed"));
  me.write({ c: "c" });
  await me.tell("TaskCompleted", {
    task_id: "1",
    task_subject: "A task",
    task_description: "In full",
  });
  await me.tell("StopFailure", { error: "rate_limit" });

  expect(await me.outline()).toEqual([
    ["DEC-001", "Build it"],
    ["DEC-002", "Todo 1", "a"],
    ["DEC-002", "Todo 2", "b"],
    ["DEC-002", "A task", "c"],
  ]);
});

test("Claude Code: a turn that has wandered into another repository is still this project's", async () => {
  const me = await connected("claude");
  const cwd = makeRepository();
  await me.tell("UserPromptSubmit", { prompt: "Look around" });
  await me.tell("Stop", { cwd }, { cwd, env: { CLAUDE_PROJECT_DIR: me.folder } });
  expect(await me.decisions()).toMatchObject([{ task: "Look around", cost: null }]);
  expect(existsSync(join(cwd, ".git/regraft"))).toBe(false);
});

test("Gemini CLI: reads, todos and tokens are recorded, and a failed tool is not", async () => {
  const me = await connected("gemini");
  const tool = (tool_name, tool_input, tool_response = { llmContent: "", returnDisplay: "" }) =>
    me.tell("AfterTool", { tool_name, tool_input, tool_response });
  const todos = (...statuses) =>
    tool("write_todos", {
      todos: statuses.map((status, at) => ({ description: `Todo ${at + 1}`, status })),
    });

  await me.tell("BeforeAgent", {
    prompt:
      "<hook_context>Be brief</hook_context>\n\nBuild it\n--- Content from referenced files ---\n# Todo",
  });
  await tool("read_file", { file_path: "README.md" });
  await tool("read_file", { file_path: "gone.md" }, { error: { message: "File not found" } });
  me.write({ a: "a" });
  await tool("write_file", { file_path: "a", content: "a" });
  await todos("completed", "in_progress", "pending", "cancelled");
  await tool(
    "read_many_files",
    { include: ["*"] },
    { llmContent: [`--- ${me.folder}/a ---\n\na\n\n`, "\n--- End of content ---"] },
  );
  me.write({ b: "b" });
  await todos("completed", "completed", "completed", "cancelled");
  const tokens = { input: 900, output: 60, cached: 500, thoughts: 40, tool: 0, total: 1000 };
  me.log({ id: "m1", type: "gemini", tokens }, { id: "m1", type: "gemini", tokens, toolCalls: [] });
  await me.tell("AfterAgent", {
    prompt: "Build it",
    prompt_response: "Built.",
    stop_hook_active: false,
  });

  const decisions = await me.decisions();
  expect(decisions).toMatchObject([
    { task: "Build it", rationale: "Built." },
    { task: "Todo 1", files: ["a"], reads: ["README.md"] },
    { task: "Todo 2; Todo 3", files: ["b"], reads: ["a"] },
  ]);
  expect((await me.json("plan", "status")).cost).toBe(1);
});

test("Codex: with trusted hooks a turn is recorded once, though notify tells of it too", async () => {
  const me = await connected("codex");
  const count = (total_tokens, input_tokens, output_tokens) => ({
    type: "event_msg",
    payload: {
      type: "token_count",
      info: {
        total_token_usage: { total_tokens },
        last_token_usage: { input_tokens, output_tokens },
      },
    },
  });
  me.log({ ...count(5000, 4000, 1000), timestamp: LONG_AGO });
  await me.tell("UserPromptSubmit", { turn_id: "t1", prompt: "Build it" });
  me.write({ a: "a\n" });
  await me.tell("PostToolUse", {
    tool_name: "update_plan",
    tool_input: { plan: [{ step: "Step 1", status: "completed" }] },
  });
  me.log(count(5000, 4000, 1000), count(7000, 1500, 500), count(7000, 1500, 500));
  await me.tell("Stop", { turn_id: "t1", last_assistant_message: null });
  expect(await me.notify({ "turn-id": "t1", "input-messages": ["Build it"] })).toEqual(SILENT);

  expect(await me.outline()).toEqual([
    ["DEC-001", "Build it"],
    ["DEC-002", "Step 1", "a"],
  ]);
  expect((await me.json("plan", "status")).cost).toBe(2);
});

test("the writes that two agents report keep their turns apart", async () => {
  const me = await connected("codex");
  await me.json("connect", "claude");
  const claude = me.chat("claude");
  await me.tell("UserPromptSubmit", { turn_id: "t1", prompt: "Codex's" });
  await claude("UserPromptSubmit", { prompt: "Claude's" });
  me.write({ a: "a\n", b: "b\n", "README.md": null, "docs.md": "# Todo\n" });
  const command =
    "*** Begin Patch\n*** Add File: a\n+a\n*** Update File: README.md\n*** Move to: docs.md\n*** End Patch";
  await me.tell("PostToolUse", { tool_name: "apply_patch", tool_input: { command } });
  await claude("PostToolUse", {
    tool_name: "Edit",
    tool_input: { file_path: join(me.folder, "b") },
  });
  await me.tell("Stop", { turn_id: "t1" });
  await claude("Stop");

  expect(await me.outline()).toEqual([
    ["DEC-001", "Codex's", "README.md", "a", "docs.md"],
    ["DEC-001", "Claude's", "b"],
  ]);
});

test("Codex: notify alone records connected folders only, and always runs the user's own", async () => {
  const heard = join(makeFolder(), "heard");
  const own = ["/bin/sh", "-c", `echo "$@" >> ${heard}`, "sh", "--version", "--", "-h"];
  const home = makeFolder({ ".codex/config.toml": `notify = ${JSON.stringify(own)}\n` });
  const me = await connected("codex", { home });
  const [other, inner] = [makeRepository(), join(me.folder, "inner")];

  me.write({ "src/a": "a" });
  const turn = {
    "turn-id": "t2",
    "input-messages": ["Earlier", "Add a"],
    "last-assistant-message": "Added.",
  };
  expect(await me.notify({ ...turn, cwd: join(me.folder, "src") })).toEqual(SILENT);
  git(me.folder, "init", "inner");
  for (const cwd of [other, inner]) {
    expect(await me.notify({ ...turn, cwd })).toEqual(SILENT);
    expect(existsSync(join(cwd, ".git/regraft"))).toBe(false);
  }

  expect(await me.decisions()).toMatchObject([
    { task: "Add a", choice: "Added src/a", files: ["src/a"] },
  ]);
  await vi.waitFor(
    () => expect(readFileSync(heard, "utf8").match(/^--version -- -h \{"type":/gm)).toHaveLength(3),
    { timeout: 30_000 },
  );
});

test("Codex: a notify program that is gone is noted, and the turn is recorded", async () => {
  const home = makeFolder({ ".codex/config.toml": 'notify = ["no-such-program"]\n' });
  const me = await connected("codex", { home });
  expect(await me.notify({ "input-messages": ["Hello"] })).toEqual(SILENT);
  expect(await me.decisions()).toHaveLength(1);
  expect(await me.failures()).toEqual([expect.stringContaining("no-such-program")]);
});

test.each([
  ["claude", "UserPromptSubmit", "Stop"],
  ["gemini", "BeforeAgent", "AfterAgent"],
  ["codex", "UserPromptSubmit", "Stop"],
])("%s hears of a correction once, at the start of its next turn", async (agent, start, end) => {
  const me = await connected(agent);
  await me.tell(start, { prompt: "Add a" });
  me.write({ a: "a" });
  await me.tell(end, { prompt: "Add a" });
  await me.json("plan", "correct", "DEC-002", "-m", "rollback", "-g", "We need no a", "-y");

  expect(JSON.parse((await me.fire(start, { prompt: "Go on" })).stdout)).toEqual({
    hookSpecificOutput: {
      hookEventName: start,
      additionalContext: expect.stringContaining("We need no a"),
    },
  });
  await me.tell(start, { prompt: "And on" });
});

test("a hook needs neither `agents` nor `node` on the PATH", async () => {
  const me = await connected("claude");
  const PATH = makeFolder();
  symlinkSync(
    execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(),
    join(PATH, "git"),
  );
  await me.tell("Stop", { last_assistant_message: "Hello" }, { env: { PATH } });
  expect(await me.decisions()).toMatchObject([{ choice: "Hello" }]);
});

test("in one of our own steps, a hook does nothing", async () => {
  const me = await connected("claude");
  await me.tell("Stop", {}, { env: { REGRAFT_STEP: "1" } });
  expect(await me.decisions()).toEqual([]);
});

test("a failure never reaches the agent, and status shows it", async () => {
  const me = await connected("claude");
  await me.tell("Stop", {}, { input: "my password, which is not JSON" });
  await me.tell("UserPromptSubmit", { prompt: 7 });
  await me.tell("UserPromptSubmit", { prompt: "Hello" });
  mkdirSync(me.transcript);
  await me.tell("Stop");

  expect(await me.failures()).toEqual([
    "A hook of Claude Code failed: Its payload is not JSON.",
    'A hook of Claude Code failed: Its payload has no text in "prompt".',
    expect.stringContaining("tokens could not be read"),
  ]);
  expect(await me.decisions()).toMatchObject([{ task: "Hello" }]);
});

test("a failure that cannot be noted is shown to the user, and the exit is still 0", async () => {
  const me = await connected("claude");
  me.write({ ".git/regraft/store.db": "This is no database, though it is long enough to be one." });
  const answers = [await me.fire("Stop")];
  for (const words of [[], ["vim", "--what"], ["codex-notify"]]) {
    answers.push(await run([process.execPath, AGENTS, "hook", ...words], { cwd: me.folder }));
  }
  for (const { status, stdout } of answers) {
    expect([status, JSON.parse(stdout)]).toEqual([
      0,
      { systemMessage: expect.stringContaining("Regraft") },
    ]);
  }
});

test("Codex: the side chat that names a conversation is no turn", async () => {
  const me = await connected("codex");
  const side = me.chat("codex", "side");
  await me.tell("UserPromptSubmit", { prompt: "Add a" });
  await side("UserPromptSubmit", {
    prompt: "Your task is to generate a very short title for a conversation based on this: Add a",
  });
  me.write({ a: "a" });
  await side("Stop", { last_assistant_message: "Adding a" });
  await me.tell("Stop");
  expect(await me.outline()).toEqual([["DEC-001", "Add a", "a"]]);
});

test("Copilot CLI: a turn waits for its transcript, and for a subagent that has yet to report", async () => {
  const me = await connected("copilot");
  const now = () => ({ timestamp: new Date().toISOString() });
  const said = (content, more) => ({ type: "assistant.message", data: { content }, ...more });
  const log = (...lines) => {
    for (const line of lines)
      appendFileSync(me.transcript, `${JSON.stringify({ ...line, ...now() })}\n`);
  };
  await me.tell("UserPromptSubmit", { prompt: "Hand it off" });
  log(said("One moment."));
  await sleep(5);
  const stop = me.tell("Stop", now());
  await sleep(600);
  log(
    { type: "subagent.started", agentId: "child" },
    said("Asked."),
    said("Hm.", { agentId: "child" }),
  );
  await stop;

  const child = { agent_id: "child", parent_agent_id: "5f1c0c1e-7d52-4b0e-9a51-1c2b6f0d8e11" };
  const inner = { agent_id: "inner", parent_agent_id: "child", session_id: "inner" };
  for (const who of [child, inner]) await me.tell("SubagentStart", { ...who, agentName: "task" });
  await me.tell("SessionEnd", { reason: "complete" });
  me.write({ a: "a", mine: "mine" });
  const tool_input = "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch";
  await me.tell("PostToolUse", { ...inner, tool_name: "Edit", tool_input });
  await me.tell("SessionEnd", { reason: "user_exit" });

  expect((await me.decisions()).filter(({ turn }) => turn)).toMatchObject([
    { task: "Hand it off", rationale: "Asked.", files: ["a"], turn: { agent: "copilot" } },
  ]);
  expect(await me.failures()).toEqual([]);
});

/** Loads the installed plugin as OpenCode would. */
async function openCodeIn({ folder }) {
  const source = readFileSync(join(folder, HOOKS_FILES.opencode), "utf8");
  const { Regraft } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const toasts = [];
  const client = {
    session: { get: async () => ({ data: {} }) },
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
  };
  const hooks = await Regraft({ client, directory: folder });
  const sessionID = "ses_1";
  return {
    toasts,
    hooks,
    say: (text) =>
      hooks["chat.message"]({ sessionID }, { message: { id: text }, parts: [{ text }] }),
    emit: (type, more) => hooks.event({ event: { type, properties: { sessionID, ...more } } }),
    async call(tool, args) {
      for (const name of ["before", "after"])
        await hooks[`tool.execute.${name}`]({ tool, sessionID, callID: "1", args }, { output: "" });
    },
  };
}

test("OpenCode: more prompts join a running turn, todos split it, and quitting interrupts it", async () => {
  const me = await connected("opencode");
  const { say, emit, call, hooks, toasts } = await openCodeIn(me);
  await say("Build it");
  await emit("session.status", { status: { type: "busy" } });
  me.write({ a: "a" });
  await call("apply_patch", { patchText: "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch" });
  await call("todowrite", { todos: [{ content: "Add a", status: "completed" }] });
  await say("Quickly");
  const tokens = { input: 100, output: 300, reasoning: 200, cache: { read: 900, write: 0 } };
  await emit("message.part.updated", { part: { type: "step-finish", tokens } });
  await Promise.all([emit("session.idle"), emit("session.idle")]);
  await say("Add tests");
  await hooks.dispose();

  expect(await me.decisions()).toMatchObject([
    { task: "Build it\n\nQuickly", cost: 1.5 },
    { task: "Add a", files: ["a"] },
    { task: "Add tests", choice: "Interrupted" },
  ]);
  expect([toasts, await me.failures()]).toEqual([[], []]);
});

test("OpenCode: the plugin keeps the user's options, and only warns when Regraft is gone", async () => {
  const me = await connected("opencode");
  const { say, hooks, toasts } = await openCodeIn(me);
  const config = { mcp: { db: { type: "local" }, regraft: { enabled: false } } };
  await hooks.config(config);
  expect(config.mcp).toEqual({
    db: { type: "local" },
    regraft: { type: "local", command: [join(me.home, LAUNCHER), "mcp"], enabled: false },
  });

  rmSync(join(me.home, LAUNCHER));
  await say("Hello");
  expect(toasts).toEqual([expect.stringContaining("Regraft could not record this")]);
});
