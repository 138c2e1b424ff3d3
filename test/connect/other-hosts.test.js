// Copilot CLI, VS Code and Cursor all run the hooks in Claude Code's settings.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS } from "../support/cli.js";
import { writeFiles } from "../support/folder.js";
import { run, SILENT, user } from "./user.js";

const timestamp = "2026-02-09T10:30:00.000Z";

const turnOf = (base, key, events) =>
  Object.entries(events).map(([name, fields]) => ({ ...base, [key]: name, ...fields }));
const vsCode = (base, key) =>
  turnOf({ timestamp, ...base }, key, {
    UserPromptSubmit: { prompt: "Add it" },
    PostToolUse: { tool_name: "editFiles", tool_input: { files: ["a"] }, tool_response: "Edited" },
    SubagentStop: { agent_id: "a", agent_type: "Plan", stop_hook_active: false },
    Stop: { stop_hook_active: false },
  });

/** Model-written, after each program's reference. */
const TURNS = {
  "Copilot CLI": turnOf({ timestamp, session_id: "s" }, "hook_event_name", {
    UserPromptSubmit: { prompt: "Add it" },
    PostToolUse: { tool_name: "Write", tool_input: { path: "a", file_text: "a" }, tool_result: {} },
    Stop: { stop_reason: "end_turn" },
  }),
  "VS Code": vsCode({ session_id: "s" }, "hook_event_name"),
  "VS Code with camelCase fields": vsCode({ sessionId: "s" }, "hookEventName"),
  Cursor: turnOf(
    { cursor_version: "2.4.0", conversation_id: "c", generation_id: "g", transcript_path: null },
    "hook_event_name",
    {
      beforeSubmitPrompt: { prompt: "Add it", attachments: [] },
      postToolUse: { tool_name: "Shell", tool_input: { command: "ls" }, tool_output: "{}" },
      stop: { status: "completed", loop_count: 0 },
      sessionEnd: { session_id: "c", reason: "user_close" },
    },
  ),
};

test.each(Object.keys(TURNS))("Claude Code's hooks do nothing when %s runs them", async (host) => {
  const { folder, home } = user();
  // This is also the command that version 0.1.0 installed.
  const hook = [process.execPath, AGENTS, "hook", "claude"];
  const env = { ...process.env, HOME: home, CLAUDE_PROJECT_DIR: folder };
  for (const payload of TURNS[host]) {
    const input = JSON.stringify({ cwd: folder, ...payload });
    expect(await run(hook, { cwd: folder, env, input })).toEqual(SILENT);
  }
  expect(existsSync(join(folder, ".git/regraft"))).toBe(false);
});

test("Claude Code is recorded in those programs' terminals, and with a timestamp of its own", async () => {
  const me = user({ env: { CURSOR_VERSION: "2.4.0", COPILOT_CLI: "1", TERM_PROGRAM: "vscode" } });
  await me.json("connect", "claude");
  writeFiles(me.folder, { a: "a" });
  expect(await me.chat("claude")("Stop", { prompt_id: "p", timestamp })).toEqual(SILENT);
  expect(await me.decisions()).toMatchObject([{ files: ["a"], turn: { agent: "claude" } }]);
});
