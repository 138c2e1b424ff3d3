import type { Fields } from "../../system/fields.js";
import { codexModelCall } from "../../transcripts/model-calls.js";
import { type CommandDialect, completed, patchedPaths, type Report } from "./dialect.js";
import { shellReads } from "./reads.js";

export const CODEX: CommandDialect = {
  events: {
    UserPromptSubmit: null,
    PostToolUse: "^(Bash|apply_patch|update_plan)$",
    Stop: null,
    Interrupt: null,
    SubagentStart: null,
    SubagentStop: null,
    SessionEnd: null,
  },
  turnField: "turn_id",
  shellTool: "Bash",

  read(payload) {
    switch (payload.text("hook_event_name")) {
      case "UserPromptSubmit":
        // A subagent's prompt is part of its parent's turn.
        if (payload.has("agent_id")) return null;
        if (payload.text("prompt").startsWith(TITLE_PROMPT)) return { type: "side_chat_started" };
        return { type: "turn_started", prompt: payload.text("prompt") };
      case "PostToolUse":
        return readTool(payload);
      case "Stop":
        return {
          type: "turn_ended",
          reply: payload.optional("last_assistant_message"),
        };
      case "Interrupt":
        return { type: "turn_interrupted" };
      case "SubagentStart":
        return { type: "subagent_started" };
      case "SubagentStop":
        return { type: "subagent_ended", reply: payload.optional("last_assistant_message") };
      case "SessionEnd":
        return { type: "conversation_ended" };
      default:
        return null;
    }
  },

  usageMark: '"token_count"',
  modelCall: codexModelCall,
};

function readTool(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  switch (payload.text("tool_name")) {
    case "apply_patch":
      return { type: "files_touched", writes: patchedPaths(input.text("command")) };
    case "Bash":
      return shellReads(payload);
    case "update_plan":
      return { type: "todos_written", done: completed(input.records("plan"), "step") };
    default:
      return null;
  }
}

/** Codex's ACP adapter names a chat in a side thread, which only this tells from the user's own. */
const TITLE_PROMPT = "Your task is to generate a very short title for a conversation";

/** What Codex hands to its `notify` program. */
export function readNotification(payload: Fields): Report | null {
  if (payload.text("type") !== "agent-turn-complete") return null;
  // The list can hold the prompts of earlier turns too.
  const prompt = payload.texts("input-messages").at(-1);
  if (prompt?.startsWith(TITLE_PROMPT)) return null;
  return {
    type: "turn_ended",
    prompt,
    reply: payload.optional("last-assistant-message"),
  };
}
