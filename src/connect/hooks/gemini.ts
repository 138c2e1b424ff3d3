import type { Fields } from "../../system/fields.js";
import { type CommandDialect, completed, type Report } from "./dialect.js";
import { headedSearchReads, shellReads } from "./reads.js";

export const GEMINI: CommandDialect = {
  events: {
    BeforeAgent: null,
    AfterTool:
      "^(read_file|read_many_files|grep_search|search_file_content|run_shell_command|write_file|replace|write_todos)$",
    AfterAgent: null,
    SessionEnd: null,
  },
  folderVariable: "GEMINI_PROJECT_DIR",
  shellTool: "run_shell_command",

  read(payload) {
    switch (payload.text("hook_event_name")) {
      case "BeforeAgent":
        return { type: "turn_started", prompt: withoutContext(payload.text("prompt")) };
      case "AfterTool":
        return payload.at("tool_response").has("error") ? null : readTool(payload);
      case "AfterAgent":
        return {
          type: "turn_ended",
          prompt: withoutContext(payload.text("prompt")),
          reply: payload.optional("prompt_response"),
        };
      case "SessionEnd":
        return { type: "conversation_ended" };
      default:
        return null;
    }
  },

  usageMark: '"tokens"',
  modelCall(line) {
    const id = line.optional("id");
    if (line.optional("type") !== "gemini" || !id) return null;
    const tokens = line.at("tokens");
    return {
      id,
      input_tokens: tokens.sum("input", "tool"),
      output_tokens: tokens.sum("output", "thoughts"),
    };
  },
};

function readTool(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  switch (payload.text("tool_name")) {
    case "read_file":
      return { type: "files_touched", reads: [input.text("file_path")] };
    case "read_many_files":
      // It is given patterns. Only its result names the files, each in a heading of its own.
      return {
        type: "files_touched",
        reads: payload
          .at("tool_response")
          .texts("llmContent")
          .flatMap((part) => /^--- (.+) ---\n/.exec(part)?.[1] ?? []),
      };
    case "grep_search":
    case "search_file_content":
      return headedSearchReads(payload);
    case "run_shell_command":
      return shellReads(payload);
    case "write_file":
    case "replace":
      return { type: "files_touched", writes: [input.text("file_path")] };
    case "write_todos":
      return { type: "todos_written", done: completed(input.records("todos"), "description") };
    default:
      return null;
  }
}

/** What hooks add to a prompt is not the user's, nor is the text of the files named with @. */
function withoutContext(prompt: string): string {
  return prompt
    .replace(/<hook_context>.*?<\/hook_context>/gs, "")
    .replace(/--- Content from referenced files ---.*/s, "")
    .trim();
}
