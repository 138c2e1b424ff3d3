// What the formats of all agents' transcripts are read into.

import { createHash } from "node:crypto";
import { resolve } from "node:path";
import type { Hunk } from "../domain/past-turns/hunks.js";
import type { Keep, PastEdit, PastTurn } from "../domain/past-turns/past-turn.js";
import { type ToolEdit, withTexts } from "../domain/past-turns/tool-edit.js";
import type { Usage } from "../domain/step/protocol.js";
import type { Environment } from "../system/environment.js";
import type { Fields } from "../system/fields.js";
import { readBy } from "../system/shell-reads.js";
import type { WorkingFolder } from "./folder.js";
import type { ModelCall } from "./model-calls.js";

export interface Format {
  title: string;
  /** The folder in which the agent keeps its transcripts. */
  home(env: Environment): string;
  /** The files that may be a working folder's, in groups of which either all are, or none. */
  candidates(home: string, root: string): string[][];
  /** The files of a transcript's subagents, where they lie in a place of their own. */
  subagentFiles?(file: string): string[];
  /** The folder in which the session began, if this record tells it. */
  cwdOf(record: Fields): string | undefined;
  reader(file: string, context: Context): Reader;
}

export interface Context {
  folder: WorkingFolder;
  keep: Keep;
}

/** Takes the records of one file in order. */
export interface Reader {
  read(record: Fields, at: number): void;
  /** A line could not be read. */
  skip?(): void;
  finish(): Work[];
}

/** An edit as a transcript has it. Its paths may be relative. */
export interface ToldEdit extends Pick<PastEdit, "at" | "isUnconfirmed" | "from" | "path"> {
  /** What tells the call from all others. */
  call: string;
  edit: ToolEdit;
}

/** A command that names more files than this is a script, or a file's contents. */
const MOST_NAMED = 100;

/** A turn or, with no prompt, work that belongs to the turn during which it began. */
export class Work implements Omit<PastTurn, "agent" | "number" | "prompt"> {
  readonly id: string;
  readonly conversation: string;
  readonly began_at: number;
  readonly cwd: string;
  readonly reads = new Set<string>();
  readonly named = new Set<string>();
  readonly edits: PastEdit[] = [];
  prompt?: string;
  reply?: string;
  branch?: string;
  usage?: Usage;
  readonly #context: Context;
  #lastCall: ModelCall | undefined;

  constructor(context: Context, start: Pick<Work, "id" | "conversation" | "began_at" | "cwd">) {
    this.#context = context;
    this.id = start.id;
    this.conversation = start.conversation;
    this.began_at = start.began_at;
    this.cwd = start.cwd;
  }

  /** What the user types during a turn is added to its prompt. */
  addPrompt(text: string): void {
    // Codex may tell of one prompt in two ways.
    if (this.prompt?.endsWith(text.trim())) return;
    this.prompt = [this.prompt, text.trim()].filter(Boolean).join("\n\n");
  }

  addModelCall(call: ModelCall | null): void {
    if (!call) return;
    const repeated = this.#lastCall?.id === call.id ? this.#lastCall : undefined;
    const total = (key: "input_tokens" | "output_tokens") =>
      (this.usage?.[key] ?? 0) + call[key] - (repeated?.[key] ?? 0);
    this.usage = { input_tokens: total("input_tokens"), output_tokens: total("output_tokens") };
    this.#lastCall = call;
  }

  addRead(cwd: string, file: string): void {
    const path = this.#context.folder.pathOf(resolve(cwd, file));
    if (path) this.reads.add(path);
  }

  /** Takes what may be the paths of files that a search showed. */
  addShown(cwd: string, files: readonly string[]): void {
    const paths = this.#context.folder.existing(files.map((file) => resolve(cwd, file)));
    for (const path of paths) this.reads.add(path);
  }

  addCommand(cwd: string, script: string, output: string): void {
    const read = readBy(script, cwd, output);
    this.addShown(cwd, read);
    const words = script.split(/[^\p{L}\p{N}_./@+-]+/u).filter((word) => /[./]\w/.test(word));
    const named = words.slice(0, MOST_NAMED).map((word) => resolve(cwd, word));
    for (const path of this.#context.folder.existing(named.filter((it) => !read.includes(it))))
      this.named.add(path);
  }

  addEdit(cwd: string, { call, edit, ...told }: ToldEdit): void {
    const { folder, keep } = this.#context;
    const path = folder.pathOf(resolve(cwd, told.path));
    if (!path) return;
    this.edits.push({
      ...told,
      id: createHash("sha1").update(`${path}\0${call}`).digest("base64"),
      path,
      from: (told.from && folder.pathOf(resolve(cwd, told.from))) || undefined,
      edit: keep(withTexts(edit, (text) => Buffer.from(text).toString("latin1"))),
    });
  }
}

/** Content is either text or a list of blocks. */
export function textOf(holder: Fields, key: string): string {
  const texts = holder.records(key).flatMap((block) => block.optional("text") ?? []);
  return holder.optional(key) ?? texts.join("\n");
}

/** A hunk of a unified diff, from the numbers of its first lines and its lines without their ends. */
export function hunkOf(starts: readonly [number, number], texts: readonly string[]): Hunk {
  const lines = texts.flatMap((text, at) =>
    text.startsWith("\\") ? [] : (text || " ") + (texts[at + 1]?.startsWith("\\") ? "" : "\n"),
  );
  return { starts: [Math.max(0, starts[0] - 1), Math.max(0, starts[1] - 1)], lines };
}
