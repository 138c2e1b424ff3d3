// Claude Code's transcripts, which it keeps in a folder for each folder that it was started in.

import { basename, join } from "node:path";
import { ownWords } from "../domain/labels/prompt.js";
import type { Kept } from "../domain/past-turns/past-turn.js";
import type { ToolEdit } from "../domain/past-turns/tool-edit.js";
import type { Fields } from "../system/fields.js";
import { namedIn } from "../system/shell-reads.js";
import { claudeHome } from "../system/user-folders.js";
import { type Context, type Format, hunkOf, type Reader, textOf, Work } from "./format.js";
import { entriesOf, transcriptsIn } from "./listing.js";
import { claudeModelCall } from "./model-calls.js";

export const CLAUDE: Format = {
  title: "Claude Code",
  home: (env) => join(claudeHome(env), "projects"),
  candidates(home, root) {
    // Other paths give the same name, and a symlink gives any.
    const own = root.replace(/[^a-zA-Z0-9]/g, "-");
    return entriesOf(home).flatMap(({ name }) => {
      const files = transcriptsIn(join(home, name));
      return name.startsWith(own) ? files.map((file) => [file]) : [files];
    });
  },
  subagentFiles: (file) =>
    transcriptsIn(join(file.replace(/\.jsonl$/, ""), "subagents"), { recursive: true }),
  cwdOf: (record) => (isMessage(record) ? record.optional("cwd") : undefined),
  reader: (file, context) => new ClaudeReader(basename(file, ".jsonl"), context),
};

const NO_PROMPT = /^\s*<(?:local-command|bash-)/;
const EDITING = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

const isMessage = (record: Fields) =>
  ["user", "assistant"].includes(record.optional("type") ?? "") && record.has("message");

/** A call of a tool that waits for its result. */
interface Call {
  id: string;
  name: string;
  input: Fields;
  at: number;
  cwd: string;
  work: Work;
}

class ClaudeReader implements Reader {
  readonly #name: string;
  readonly #context: Context;
  readonly #all: Work[] = [];
  /** What the agent, under "", and each of its subagents is at work on. */
  readonly #current = new Map<string, Work>();
  /** The work that started each background task. */
  readonly #starters = new Map<string, Work>();
  /** Commands such as /clear, which are no turns unless the model answers. */
  readonly #unanswered = new Set<Work>();
  readonly #calls = new Map<string, Call>();
  /** The files that were read whole, and not edited since. A write is refused if one has changed. */
  readonly #read = new Map<string, Kept<string>>();
  #hasSkipped = false;

  constructor(name: string, context: Context) {
    this.#name = name;
    this.#context = context;
  }

  read(record: Fields, at: number): void {
    const attachment = record.at("attachment");
    const ofSubagent = record.at("data").at("message");
    const isUser = isMessage(record) && record.optional("type") === "user";
    // Where the agent had answered and now goes on, the line that was skipped was a prompt.
    const isAfterAnswer = this.#hasSkipped && this.#current.get(speakerOf(record))?.reply;
    if (isAfterAnswer && isMessage(record) && !isUser) this.#open(record, at).addPrompt("");
    if (isMessage(record)) this.#hasSkipped = false;

    if (attachment.optional("commandMode") === "prompt") {
      this.#current.get("")?.addPrompt(textOf(attachment, "prompt"));
    } else if (isMessage(ofSubagent)) {
      this.#readTools(ofSubagent, this.#workOf(record, at), record.optional("cwd") ?? "", at);
    } else if (isUser && blocksOf(record, "tool_result").length === 0) {
      this.#readPrompt(record, at);
    } else if (isMessage(record)) {
      const work = this.#workOf(record, at);
      if (!isUser) this.#readReply(record, work);
      this.#readTools(record, work, record.optional("cwd") ?? work.cwd, at);
    }
  }

  skip(): void {
    this.#hasSkipped = true;
  }

  finish(): Work[] {
    for (const call of this.#calls.values()) this.#addEdit(call);
    return this.#all.filter((work) => !this.#unanswered.has(work));
  }

  #open(record: Fields, at: number): Work {
    // A hook's line with a later time may stand before it in one file, and not in another.
    const began_at = Date.parse(record.optional("timestamp") ?? "") || at;
    const work = new Work(this.#context, {
      id: `${record.optional("uuid") ?? `${this.#name} ${this.#all.length}`} ${began_at}`,
      conversation: record.optional("sessionId") ?? this.#name,
      cwd: record.optional("cwd") ?? "",
      began_at,
    });
    this.#all.push(work);
    this.#current.set(speakerOf(record), work);
    return work;
  }

  #workOf(record: Fields, at: number): Work {
    return this.#current.get(speakerOf(record)) ?? this.#open(record, at);
  }

  #readPrompt(record: Fields, at: number): void {
    const text = textOf(record.at("message"), "content");
    if (record.isTrue("isMeta") || record.isTrue("isCompactSummary") || NO_PROMPT.test(text))
      return;
    if (text.startsWith("[Request interrupted")) {
      this.#workOf(record, at).reply = undefined;
    } else if (speakerOf(record) !== "") {
      this.#open(record, at);
    } else if (text.trimStart().startsWith("<task-notification>")) {
      const starter = this.#starters.get(/<task-id>(.*?)</.exec(text)?.[1] ?? "");
      if (starter) this.#current.set("", starter);
    } else {
      const work = this.#open(record, at);
      const isCommand = text.startsWith("<command-");
      work.addPrompt(isCommand ? ownWords(text) : text);
      if (isCommand) this.#unanswered.add(work);
      const branch = record.optional("gitBranch");
      if (branch !== "HEAD") work.branch = branch;
    }
  }

  #readReply(record: Fields, work: Work): void {
    const message = record.at("message");
    if (message.optional("model") === "<synthetic>") return;
    this.#unanswered.delete(work);
    if (speakerOf(record) !== "") return;
    work.addModelCall(claudeModelCall(record));
    const goesOn = blocksOf(record, "tool_use").length > 0;
    work.reply = goesOn ? undefined : textOf(message, "content") || work.reply;
  }

  #readTools(record: Fields, work: Work, cwd: string, at: number): void {
    for (const block of blocksOf(record, "tool_use")) {
      const [id = "", name = ""] = [block.optional("id"), block.optional("name")];
      this.#calls.set(id, { id, name, input: block.at("input"), at, cwd, work });
    }
    for (const block of blocksOf(record, "tool_result")) {
      const call = this.#calls.get(block.optional("tool_use_id") ?? "");
      if (!call) continue;
      this.#calls.delete(call.id);
      // A command that fails may still have changed files.
      if (block.isTrue("is_error") && call.name !== "Bash") continue;
      this.#readResult({ ...call, at }, record.at("toolUseResult"), textOf(block, "content"));
    }
  }

  #readResult(call: Call, result: Fields, output: string): void {
    const { name, input, cwd, work } = call;
    const task = ["agentId", "backgroundTaskId", "taskId"].find((key) => result.optional(key));
    if (task) this.#starters.set(result.text(task), work);
    const path = input.optional("file_path");
    if (name === "Read" && path) {
      work.addRead(cwd, path);
      const file = result.at("file");
      const content = file.optional("content");
      if (content && file.sum("numLines") === file.sum("totalLines"))
        this.#read.set(path, this.#context.keep(content));
    } else if (name === "Grep") {
      const content = result.optional("content") ?? output;
      const only = (content && input.optional("path")) || [];
      work.addShown(cwd, [result.texts("filenames"), namedIn(content), only].flat());
    } else if (name === "Bash") {
      work.addCommand(cwd, input.optional("command") ?? "", result.optional("stdout") ?? output);
    } else this.#addEdit(call, { result, output });
  }

  #addEdit({ id, name, input, at, cwd, work }: Call, answer?: { result: Fields; output: string }) {
    const path = input.optional("file_path") ?? input.optional("notebook_path");
    if (!EDITING.includes(name) || !path) return;
    const edit = editOf(input, answer?.result ?? input.at(""));
    if (name === "Write" && edit.before === undefined && !edit.hunks) {
      const isNew = answer?.output.startsWith("File created");
      edit.before = isNew ? null : this.#read.get(path)?.();
      edit.adds = !answer;
    }
    this.#read.delete(path);
    const call = `${id} ${input.optional("content") ?? input.optional("new_string")}`;
    work.addEdit(cwd, { call, path, at, edit, isUnconfirmed: !answer });
  }
}

const speakerOf = (record: Fields) =>
  record.isTrue("isSidechain") ? (record.optional("agentId") ?? "subagent") : "";

function blocksOf(record: Fields, type: string): Fields[] {
  const blocks = record.at("message").records("content");
  return blocks.filter((block) => block.optional("type") === type);
}

/** The result comes first, since the user may have changed the edit before they accepted it. */
function editOf(input: Fields, result: Fields): ToolEdit {
  const hunks = result
    .records("structuredPatch")
    .map((hunk) => hunkOf([hunk.sum("oldStart"), hunk.sum("newStart")], hunk.texts("lines")));
  const replacements = (input.has("edits") ? input.records("edits") : [input]).flatMap((one) => {
    const old = result.ifText("oldString") ?? one.ifText("old_string");
    const now = result.ifText("newString") ?? one.ifText("new_string");
    const isEverywhere = one.isTrue("replace_all");
    return old === undefined || now === undefined ? [] : { old, now, isEverywhere };
  });
  const original =
    result.ifText("originalFile") ??
    result.ifText("originalFileContents") ??
    result.ifText("original_file");
  const isNew = result.optional("type") === "create" || (replacements[0]?.old === "" && !original);
  return {
    before: isNew ? null : original,
    after: result.ifText("updated_file") ?? result.ifText("content") ?? input.ifText("content"),
    ...(hunks.length > 0 && { hunks, hidesTabs: true }),
    ...(replacements.length > 0 && { replacements }),
  };
}
