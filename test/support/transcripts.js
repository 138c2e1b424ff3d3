// Plays sessions of Claude Code and Codex: each edit is made in the folder, and written down in a
// transcript as that agent would write it.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { structuredPatch } from "diff";
import { writeFiles } from "./folder.js";

/** Each record has a later time than the one before, and than all that has happened so far. */
function now() {
  const since = Date.now();
  let clock;
  do clock = Date.now();
  while (clock <= since);
  return new Date(clock).toISOString();
}

function writer(file) {
  mkdirSync(dirname(file), { recursive: true });
  return (record) => appendFileSync(file, `${JSON.stringify({ timestamp: now(), ...record })}\n`);
}

const textAt = (file) => (existsSync(file) ? readFileSync(file, "utf8") : null);

/** With `originals: false`, results lack the file's earlier text, as they do in newer versions. */
export function claudeSession(home, cwd, options = {}) {
  const { id = randomUUID(), originals = false, agentId } = options;
  const folder = join(home, "projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"));
  const file = join(folder, agentId ? `${id}/subagents/agent-${agentId}.jsonl` : `${id}.jsonl`);
  const write = writer(file);
  const add = (type, content, fields) =>
    write({
      ...{ type, uuid: randomUUID(), sessionId: id, cwd, isSidechain: Boolean(agentId), agentId },
      message: {
        ...{ role: type, content },
        ...(type === "assistant" && {
          id: randomUUID(),
          usage: { input_tokens: 100, output_tokens: 10 },
        }),
      },
      ...fields,
    });
  const tool = (name, input, toolUseResult, result = {}) => {
    const call = `toolu_${randomUUID()}`;
    add("assistant", [{ type: "tool_use", id: call, name, input }]);
    add("user", [{ type: "tool_result", tool_use_id: call, content: "", ...result }], {
      toolUseResult,
    });
    return self;
  };
  const change = (path, after) => {
    const before = textAt(resolve(cwd, path));
    writeFiles(cwd, { [path]: after });
    const shown = (text) =>
      text.replaceAll("\r\n", "\n").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
    const { hunks } = structuredPatch("", "", shown(before ?? ""), shown(after), "", "", {
      context: 3,
    });
    return {
      ...(before === null && { type: "create" }),
      originalFile: originals ? (before?.replaceAll("\r\n", "\n") ?? null) : null,
      structuredPatch: before === null ? [] : hunks,
    };
  };
  const self = {
    ...{ id, file, tool },
    record: (record) => write({ sessionId: id, cwd, ...record }) ?? self,
    ask: (prompt, fields) => add("user", prompt, fields) ?? self,
    say: (text = "Done.") => add("assistant", [{ type: "text", text }]) ?? self,
    interrupt: () => self.ask([{ type: "text", text: "[Request interrupted by user]" }]),
    read(path) {
      const content = textAt(resolve(cwd, path));
      const file = { content, numLines: 1, totalLines: 1 };
      return tool("Read", { file_path: resolve(cwd, path) }, { type: "text", file });
    },
    write: (path, content, result) =>
      tool(
        "Write",
        { file_path: resolve(cwd, path), content },
        { type: "update", content, ...change(path, content), ...result },
      ),
    edit(path, old_string, new_string) {
      const file_path = resolve(cwd, path);
      const after = textAt(file_path).replace(old_string, () => new_string);
      return tool("Edit", { file_path, old_string, new_string }, change(path, after));
    },
    shell(command, written = {}, stdout = "") {
      writeFiles(cwd, written);
      return tool("Bash", { command }, { stdout });
    },
    subagent: (name) => claudeSession(home, cwd, { ...options, id, agentId: name }),
  };
  return self;
}

/** With `items`, it tells of prompts and patches as newer versions do. */
export function codexSession(home, cwd, { id = randomUUID(), source = "cli", items } = {}) {
  const file = join(home, "sessions/2026/01/02", `rollout-${id}.jsonl`);
  const write = writer(file);
  const add = (type, payload) => write({ type, payload }) ?? self;
  const event = (type, fields) => add("event_msg", { type, ...fields });
  const self = {
    ...{ id, file },
    ask(message) {
      event("task_started", { turn_id: randomUUID() });
      const item = { type: "UserMessage", content: [{ type: "text", text: message }] };
      return items ? event("item_completed", { item }) : event("user_message", { message });
    },
    say: (last_agent_message = "Done.") => event("task_complete", { last_agent_message }),
    interrupt: () => event("turn_aborted"),
    /** `written` is what the patch does, or null if it fails. `changes` is Codex's account of that. */
    patch(body, written, changes) {
      const call_id = randomUUID();
      const input = `*** Begin Patch\n${body}\n*** End Patch\n`;
      add("response_item", { type: "custom_tool_call", name: "apply_patch", call_id, input });
      writeFiles(cwd, written ?? {});
      const item = { type: "FileChange", id: call_id, status: "completed", changes };
      if (changes && items) event("item_completed", { item });
      else if (changes) event("patch_apply_end", { call_id, success: true, changes });
      const output = written
        ? JSON.stringify({ output: "Success. Updated the following files:" })
        : "apply_patch verification failed";
      return add("response_item", { type: "custom_tool_call_output", call_id, output });
    },
    shell(cmd, output = "") {
      const call = { call_id: randomUUID(), name: "exec_command" };
      add("response_item", { type: "function_call", ...call, arguments: JSON.stringify({ cmd }) });
      return add("response_item", {
        ...{ type: "function_call_output", call_id: call.call_id },
        output: `Wall time: 0 seconds\nOutput:\n${output}`,
      });
    },
    subagent: () =>
      codexSession(home, cwd, { source: { subagent: { thread_spawn: { parent_thread_id: id } } } }),
  };
  return add("session_meta", { id, cwd, source });
}
