// What our plugin passes on from OpenCode. Its events have the names of the plugin's hooks.
import { sumUsage } from "../../domain/step/budget.js";
import type { Fields } from "../../system/fields.js";
import { completed, type Dialect, patchedPaths, type Report } from "./dialect.js";
import { listedSearchReads, shellReads } from "./reads.js";

/** The tools whose calls the plugin passes on. */
export const PLUGIN_TOOLS = ["read", "grep", "bash", "write", "edit", "apply_patch", "todowrite"];

export const OPENCODE: Dialect = {
  turnField: "turn_id",
  shellTool: "bash",

  read(payload) {
    const isSubagent = payload.has("agent_id");
    switch (payload.text("hook_event_name")) {
      case "chat.message":
        return isSubagent ? { type: "subagent_started" } : readMessage(payload.records("parts"));
      case "tool.execute.after":
        return readTool(payload);
      case "session.idle":
        if (payload.at("error").optional("name") === "MessageAbortedError")
          return { type: "turn_interrupted" };
        return isSubagent
          ? { type: "subagent_ended", reply: payload.optional("reply"), resumes: true }
          : readEnd(payload);
      case "dispose":
        return { type: "turn_interrupted" };
      default:
        return null;
    }
  },
};

/** OpenCode adds parts of its own, and sends the result of a background task as only such parts. */
function readMessage(parts: readonly Fields[]): Report {
  const textOf = (some: readonly Fields[]) => some.flatMap((part) => part.optional("text") ?? []);
  const typed = parts.filter((part) => !part.isTrue("synthetic"));
  if (typed.length > 0) return { type: "turn_started", prompt: textOf(typed).join("\n") };
  const tasks = textOf(parts).flatMap((text) => /^<task id="(.+?)"/.exec(text)?.[1] ?? []);
  return { type: "turn_resumed", tasks };
}

function readEnd(payload: Fields): Report {
  const calls = payload.records("steps").map((tokens) => ({
    input_tokens: tokens.sum("input") + tokens.at("cache").sum("read", "write"),
    output_tokens: tokens.sum("output", "reasoning"),
  }));
  return {
    type: "turn_ended",
    reply: payload.at("error").at("data").optional("message") ?? payload.optional("reply"),
    usage: sumUsage(calls) ?? undefined,
  };
}

function readTool(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  switch (payload.text("tool_name")) {
    case "read":
      return { type: "files_touched", reads: [input.text("filePath")] };
    case "grep":
      return listedSearchReads(payload);
    case "bash":
      return shellReads(payload);
    case "write":
    case "edit":
      return { type: "files_touched", writes: [input.text("filePath")] };
    case "apply_patch":
      return { type: "files_touched", writes: patchedPaths(input.text("patchText")) };
    case "todowrite":
      return { type: "todos_written", done: completed(input.records("todos"), "content") };
    default:
      return null;
  }
}
