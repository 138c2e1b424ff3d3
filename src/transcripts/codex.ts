// Codex's transcripts, which it keeps by date, whatever their folder.

import { join, resolve } from "node:path";
import { Fields } from "../system/fields.js";
import { codexHome } from "../system/user-folders.js";
import { editsOfChanges, editsOfPatch, type FileEdit } from "./codex-patch.js";
import { type Context, type Format, type Reader, textOf, Work } from "./format.js";
import { transcriptsIn } from "./listing.js";
import { codexModelCall } from "./model-calls.js";

export const CODEX: Format = {
  title: "Codex",
  home: codexHome,
  candidates: (home) =>
    ["sessions", "archived_sessions"]
      .flatMap((name) => transcriptsIn(join(home, name), { recursive: true }))
      .map((file) => [file]),
  cwdOf: (record) =>
    record.optional("type") === "session_meta" ? record.at("payload").optional("cwd") : undefined,
  reader: (_file, context) => new CodexReader(context),
};

/** A patch or a shell command that waits for its result. */
interface Call {
  text: string;
  cwd: string;
  at: number;
  work: Work;
}

const isPatch = ({ text }: Call) => /^(?:.*apply_?patch.*)?\s*\*\*\* Begin Patch/m.test(text);

class CodexReader implements Reader {
  readonly #context: Context;
  readonly #all: Work[] = [];
  readonly #calls = new Map<string, Call>();
  #session: { conversation: string; isSubagent: boolean; branch?: string } | undefined;
  #cwd = "";
  /** The ID of the turn that is under way, if Codex has told one. */
  #turn: string | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  read(record: Fields, at: number): void {
    const payload = record.at("payload");
    const call_id = payload.optional("call_id") ?? "";
    switch (payload.optional("type") ?? record.optional("type")) {
      case "session_meta":
        // A fork goes on to repeat the records of the session that it came from.
        this.#session ??= sessionOf(payload);
        this.#cwd ||= payload.optional("cwd") ?? "";
        return;
      case "turn_context":
        this.#cwd = payload.optional("cwd") ?? this.#cwd;
        return;
      case "task_started":
        this.#turn = payload.optional("turn_id");
        if (this.#turn) this.#open(at);
        return;
      case "user_message":
        this.#addPrompt(payload.optional("message") ?? "", at);
        return;
      case "item_completed":
        this.#addItem(payload.at("item"), at);
        return;
      case "agent_message":
        if (payload.optional("phase") !== "commentary")
          this.#work(at).reply = payload.optional("message");
        return;
      case "task_complete":
        this.#work(at).reply = payload.optional("last_agent_message") ?? this.#work(at).reply ?? "";
        this.#turn = undefined;
        return;
      case "turn_aborted":
        this.#work(at).reply = undefined;
        this.#turn = undefined;
        return;
      case "token_count":
        if (!this.#session?.isSubagent) this.#work(at).addModelCall(codexModelCall(record));
        return;
      case "custom_tool_call":
      case "function_call":
        this.#addCall(call_id, payload, at);
        return;
      case "patch_apply_end":
        this.#addChanges(call_id, payload.isTrue("success") && payload.at("changes"), at);
        return;
      case "custom_tool_call_output":
      case "function_call_output":
        this.#addOutput(call_id, payload, at);
    }
  }

  finish(): Work[] {
    for (const [id, call] of this.#calls)
      if (isPatch(call)) addEdits(id, call, editsOfPatch(call.text), true);
    // Work whose prompt is missing is still no part of the turn before it.
    for (const work of this.#session?.isSubagent ? [] : this.#all)
      if (work.edits.length > 0) work.prompt ??= "";
    return this.#all;
  }

  #open(began_at: number): Work {
    const { conversation = "", branch } = this.#session ?? {};
    const id = this.#turn ?? `${conversation} ${began_at} ${this.#all.length}`;
    const work = new Work(this.#context, { id, conversation, began_at, cwd: this.#cwd });
    work.branch = branch;
    this.#all.push(work);
    return work;
  }

  #work(at: number): Work {
    return this.#all.at(-1) ?? this.#open(at);
  }

  #addPrompt(text: string, at: number): void {
    const work = this.#turn ? this.#work(at) : this.#open(at);
    if (!this.#session?.isSubagent) work.addPrompt(text);
  }

  #addCall(id: string, payload: Fields, at: number): void {
    const input = Fields.ifJson(payload.optional("arguments") ?? "{}") ?? payload;
    const text =
      payload.optional("input") ??
      input.optional("input") ??
      input.optional("cmd") ??
      input.optional("command") ??
      // As in ["bash", "-lc", SCRIPT] and ["apply_patch", PATCH].
      input.texts("command").at(-1);
    const [work, cwd] = [this.#work(at), resolve(this.#cwd, input.optional("workdir") ?? "")];
    work.reply = undefined;
    if (text) this.#calls.set(id, { text, cwd, at, work });
  }

  /** Newer versions tell of prompts and patches in this way, instead of by an event for each. */
  #addItem(item: Fields, at: number): void {
    const type = item.optional("type");
    if (type === "UserMessage") {
      this.#addPrompt(textOf(item, "content"), at);
    } else if (type === "FileChange") {
      const isMade = item.optional("status") === "completed";
      this.#addChanges(item.optional("id") ?? "", isMade && item.at("changes"), at);
    }
  }

  /** `changes` is false for a patch that failed. */
  #addChanges(id: string, changes: Fields | false, at: number): void {
    if (changes && changes.keys().length === 0) return;
    if (changes)
      addEdits(id, { cwd: this.#cwd, at, work: this.#work(at) }, editsOfChanges(changes));
    this.#calls.delete(id);
  }

  #addOutput(id: string, payload: Fields, at: number): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#calls.delete(id);
    const text = textOf(payload, "output");
    const output = Fields.ifJson(text)?.optional("output") ?? text.replace(/^.*?^Output:\n/ms, "");
    if (!isPatch(call)) call.work.addCommand(call.cwd, call.text, output);
    else if (output.includes("Success.")) addEdits(id, { ...call, at }, editsOfPatch(call.text));
  }
}

function sessionOf(meta: Fields) {
  const source = meta.at("source");
  const parent =
    meta.optional("parent_thread_id") ??
    source.at("subagent").at("thread_spawn").optional("parent_thread_id");
  const isSubagent = source.has("subagent");
  return {
    conversation: (isSubagent ? parent : meta.optional("id")) ?? "",
    isSubagent,
    branch: meta.at("git").optional("branch"),
  };
}

function addEdits(
  id: string,
  { cwd, at, work }: Omit<Call, "text">,
  edits: readonly FileEdit[],
  isUnconfirmed = false,
): void {
  for (const told of edits)
    work.addEdit(cwd, { ...told, call: `${id} ${JSON.stringify(told.edit)}`, at, isUnconfirmed });
}
