import type { CommandSpan } from "../../domain/recording.js";
import type { Usage } from "../../domain/step/protocol.js";
import type { Environment } from "../../system/environment.js";
import type { Fields } from "../../system/fields.js";
import type { ModelCall } from "../../transcripts/model-calls.js";

/** What one call of a hook says, whichever agent made it. */
export type Report =
  | { type: "turn_started"; prompt: string }
  | { type: "files_touched"; reads?: string[]; writes?: string[]; command?: CommandSpan }
  | { type: "task_finished"; task: string; rationale?: string }
  /** All the todos that are done and, if the agent tells, those that were done before. */
  | { type: "todos_written"; done: string[]; doneBefore?: string[] }
  | {
      type: "turn_ended";
      prompt?: string;
      reply?: string;
      usage?: Usage;
      subagents?: string[];
      background?: string[];
    }
  | { type: "turn_resumed"; tasks: string[] }
  | { type: "subagent_ended"; reply?: string; resumes?: boolean }
  | { type: "subagent_started" }
  | { type: "turn_interrupted" }
  /** The agent waits for a prompt, so a turn that has not ended was interrupted. */
  | { type: "agent_idle" }
  | { type: "conversation_ended" }
  /** The agent has opened this conversation for its own purposes, and none of it is recorded. */
  | { type: "side_chat_started" }
  /** A tool has taken the agent to another folder, and done nothing there. */
  | { type: "folder_changed" };

/** The events to hear of. Those of tools have a pattern for the tools' names. */
export type Events = Readonly<Record<string, string | null>>;

/** How one agent's hooks speak. */
export interface Dialect {
  /** The variable that names the folder the agent was started in. Its `cwd` may wander off. */
  folderVariable?: string;
  /** The field that holds the agent's ID for the turn. */
  turnField?: string;
  /** The field that names who started a subagent, where its `session_id` is its own. */
  parentField?: string;
  /** The name of the tool that runs shell commands. */
  shellTool: string;
  /** Text in the line that a transcript gets when the user interrupts a turn. */
  interruptMark?: string | RegExp;
  /** Where the transcript is, for an agent that does not say so in each payload. */
  transcriptOf?(conversation: string, env: Environment): string;
  /** The answer that hands news to the agent, where it is not Claude Code's. */
  answer?(news: string): object;
  /** Whether another program has sent the payload, since it loads this agent's settings too. */
  isForeign?(payload: Fields): boolean;
  /** Null for a payload with nothing to record. */
  read(payload: Fields): Report | null | Promise<Report>;
  /** Text that each line of a transcript has if it counts tokens. Other lines are not parsed. */
  usageMark?: string;
  modelCall?(line: Fields): ModelCall | null;
}

/** The dialect of an agent whose settings name a command for each event. */
export interface CommandDialect extends Dialect {
  events: Events;
}

const PATCHED_PATH = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** The files that a call of `apply_patch` writes. All agents give OpenAI's models that tool. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(PATCHED_PATH)].flatMap(([, path]) => path ?? []);
}

/** The wording of each item of a todo list that is done. */
export function completed(todos: readonly Fields[], wording: string): string[] {
  return todos
    .filter((todo) => todo.optional("status") === "completed")
    .map((todo) => todo.text(wording));
}
