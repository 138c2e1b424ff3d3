// Hooks with Claude Code's names for events get its names for tools too, but Copilot's arguments.
import { join } from "node:path";
import type { Fields } from "../../system/fields.js";
import { copilotHome } from "../../system/user-folders.js";
import { type CommandDialect, patchedPaths, type Report } from "./dialect.js";
import { listedSearchReads, shellReads } from "./reads.js";
import { linesWith, untilWritten } from "./transcript.js";

export const COPILOT: CommandDialect = {
  events: {
    UserPromptSubmit: null,
    PostToolUse: "Read|Grep|Bash|Write|Edit",
    Stop: null,
    SubagentStart: null,
    SubagentStop: null,
    SessionEnd: null,
  },
  folderVariable: "COPILOT_PROJECT_DIR",
  parentField: "parent_agent_id",
  shellTool: "Bash",
  // `ErrorOccurred` does not say whether the turn goes on, so a failed turn counts as interrupted.
  interruptMark: /^\{"type":"(?:abort|session\.error)"(?!.*"agentId":)/,
  transcriptOf: (conversation, env) =>
    join(copilotHome(env), "session-state", conversation, "events.jsonl"),
  answer: (additionalContext) => ({ additionalContext }),

  read(payload) {
    const isSubagent = payload.has("agent_id");
    // The payload of this one event does not name it.
    switch (payload.has("agentName") ? "SubagentStart" : payload.text("hook_event_name")) {
      case "UserPromptSubmit":
        return isSubagent ? null : readPrompt(payload.text("prompt"));
      case "PostToolUse":
        return readTool(payload);
      case "Stop":
        return isSubagent ? null : readStop(payload);
      case "SubagentStart":
        return { type: "subagent_started" };
      case "SubagentStop":
        return {
          type: "subagent_ended",
          reply: payload.optional("last_assistant_message"),
          resumes: true,
        };
      case "SessionEnd":
        // Outside its own terminal interface, this follows each prompt, even while subagents work.
        return /^(?:complete|error)$/.test(payload.optional("reason") ?? "")
          ? { type: "agent_idle" }
          : { type: "conversation_ended" };
      default:
        return null;
    }
  },

  usageMark: '"session.usage_record"',
  modelCall(line) {
    const id = line.optional("id");
    // A subagent's lines are in its parent's transcript.
    if (line.optional("type") !== "session.usage_record" || !id || line.has("agentId")) return null;
    const usage = line.at("data").at("usage");
    return { id, input_tokens: usage.sum("inputTokens"), output_tokens: usage.sum("outputTokens") };
  },
};

/** News of a background task comes as a prompt that the user did not type. */
function readPrompt(prompt: string): Report {
  return prompt.startsWith("<system_notification>")
    ? { type: "turn_resumed", tasks: [] }
    : { type: "turn_started", prompt };
}

const ENDING_MARK =
  /^\{"type":"(?:(?:user|assistant)\.message|subagent\.(?:started|completed|failed)|session\.resume)"/;

/** Only the transcript has the reply, and the subagents whose own hooks have yet to run. */
async function readStop(payload: Fields): Promise<Report> {
  const transcript = payload.optional("transcript_path");
  if (!transcript) return { type: "turn_ended" };
  await untilWritten(transcript, Date.parse(payload.text("timestamp")));
  let reply: string | undefined;
  const subagents = new Set<string>();
  for await (const line of linesWith(ENDING_MARK, transcript)) {
    const [type, subagent] = [line.text("type"), line.optional("agentId")];
    if (subagent) {
      if (type === "subagent.started") subagents.add(subagent);
      else if (type.startsWith("subagent.")) subagents.delete(subagent);
    } else if (type === "session.resume") subagents.clear();
    else if (type === "user.message") reply = undefined;
    else reply = line.at("data").optional("content") ?? reply;
  }
  return { type: "turn_ended", reply, subagents: [...subagents] };
}

function readTool(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  switch (payload.text("tool_name")) {
    case "Read":
      return { type: "files_touched", reads: [input.text("path")] };
    case "Grep":
      return listedSearchReads(payload);
    case "Bash":
      return shellReads(payload);
    case "Write":
    case "Edit": {
      // `apply_patch` goes by this name too, and its input is the patch.
      const patch = payload.optional("tool_input") ?? input.optional("input");
      return { type: "files_touched", writes: patch ? patchedPaths(patch) : [input.text("path")] };
    }
    default:
      return null;
  }
}
