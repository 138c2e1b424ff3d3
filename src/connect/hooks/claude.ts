import type { Fields } from "../../system/fields.js";
import { claudeModelCall } from "../../transcripts/model-calls.js";
import { type CommandDialect, completed, type Report } from "./dialect.js";
import { grepReads, shellReads } from "./reads.js";

export const CLAUDE: CommandDialect = {
  events: {
    UserPromptSubmit: null,
    PostToolUse:
      "Read|Grep|Bash|Write|Edit|MultiEdit|NotebookEdit|TodoWrite|EnterWorktree|ExitWorktree",
    // A command that fails may still have changed files.
    PostToolUseFailure: "Bash",
    TaskCompleted: null,
    Stop: null,
    // It comes in place of Stop when an error of the API ends the turn.
    StopFailure: null,
    Interrupt: null,
    SubagentStart: null,
    SubagentStop: null,
    SessionEnd: null,
  },
  folderVariable: "CLAUDE_PROJECT_DIR",
  turnField: "prompt_id",
  shellTool: "Bash",
  interruptMark: '"text":"[Request interrupted by user',

  // Copilot CLI and VS Code send a `timestamp`. Variables would not tell: Claude Code inherits
  // those of the program in whose terminal it runs.
  isForeign: (payload) =>
    !payload.has("prompt_id") && (payload.has("timestamp") || payload.has("cursor_version")),

  read(payload) {
    switch (payload.text("hook_event_name")) {
      case "UserPromptSubmit":
        return readPrompt(payload.text("prompt"));
      case "PostToolUse":
        return readTool(payload);
      case "TaskCompleted":
        return {
          type: "task_finished",
          task: payload.text("task_subject"),
          rationale: payload.optional("task_description"),
        };
      case "Stop":
      case "StopFailure":
        return readStop(payload);
      case "Interrupt":
        return { type: "turn_interrupted" };
      case "SubagentStart":
        return { type: "subagent_started" };
      case "SubagentStop":
        return {
          type: "subagent_ended",
          reply: payload.optional("last_assistant_message"),
          resumes: true,
        };
      case "SessionEnd":
        return { type: "conversation_ended" };
      default:
        return null;
    }
  },

  usageMark: '"usage"',
  modelCall: claudeModelCall,
};

/** News of a background task comes as a prompt that the user did not type. */
function readPrompt(prompt: string): Report {
  if (!prompt.trimStart().startsWith("<task-notification>"))
    return { type: "turn_started", prompt };
  const ids = prompt.matchAll(/<task-id>(.*?)<\/task-id>/g);
  return { type: "turn_resumed", tasks: [...ids].flatMap(([, id]) => id ?? []) };
}

function readStop(payload: Fields): Report {
  const subagents: string[] = [];
  const background: string[] = [];
  for (const task of payload.records("background_tasks")) {
    const id = task.optional("id");
    const isSubagent = /agent|workflow/.test(task.optional("type") ?? "subagent");
    if (id) (isSubagent ? subagents : background).push(id);
  }
  return {
    type: "turn_ended",
    reply: payload.optional("last_assistant_message"),
    subagents,
    background,
  };
}

function readTool(payload: Fields): Report | null {
  const input = payload.at("tool_input");
  switch (payload.text("tool_name")) {
    case "Read":
      return { type: "files_touched", reads: [input.text("file_path")] };
    case "Grep":
      return grepReads(payload);
    case "Bash":
      return shellReads(payload);
    case "Write":
    case "Edit":
    case "MultiEdit":
      return { type: "files_touched", writes: [input.text("file_path")] };
    case "NotebookEdit":
      return { type: "files_touched", writes: [input.text("notebook_path")] };
    case "EnterWorktree":
    case "ExitWorktree":
      return { type: "folder_changed" };
    case "TodoWrite": {
      const response = payload.at("tool_response");
      const old = response.has("oldTodos") ? response.records("oldTodos") : undefined;
      return {
        type: "todos_written",
        done: completed(input.records("todos"), "content"),
        doneBefore: old && completed(old, "content"),
      };
    }
    default:
      return null;
  }
}
