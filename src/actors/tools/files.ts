// The tools that read, write, edit and delete one file.

import { isUtf8 } from "node:buffer";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { escapeRegExp } from "../../domain/text.js";
import { unlessMissing } from "../../system/errno.js";
import { head } from "../excerpt.js";
import { ToolError } from "./checkout.js";
import { defineTool, linesThatFit } from "./tool.js";

const MAX_MIB = 16;
const CARRIAGE_RETURN = 13;

/** The bytes of a text file, or why it is not one, as the end of a sentence. */
export function inspectFile(location: string): { bytes: Buffer } | { problem: string } {
  const stats = unlessMissing(() => statSync(location));
  if (stats === null) return { problem: "does not exist" };
  if (stats.isDirectory()) return { problem: "is a folder" };
  if (!stats.isFile()) return { problem: "is not a regular file" };
  if (stats.size > MAX_MIB * 2 ** 20) return { problem: `is larger than ${MAX_MIB} MiB` };

  const bytes = readFileSync(location);
  if (bytes.subarray(0, 8000).includes(0)) return { problem: "is a binary file" };
  return { bytes };
}

function readBytes(location: string, path: string): Buffer {
  const file = inspectFile(location);
  if ("problem" in file) throw new ToolError(`${path} ${file.problem}.`);
  return file.bytes;
}

/** The lines as a model is shown them: as UTF-8, with no byte order mark and no line endings. */
export function splitLines(bytes: Buffer): string[] {
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Gives new text the ending of the line in `original` that holds `index`, or of the one before. */
function withLineEndingOf(original: Buffer, index: number, text: string): string {
  const next = original.indexOf("\n", index);
  const end = next === -1 ? original.lastIndexOf("\n") : next;
  return original[end - 1] === CARRIAGE_RETURN ? text.replace(/\r?\n/g, "\r\n") : text;
}

const MAX_LINES = 2000;
const MAX_LINE = 4000;

export const readTool = defineTool({
  name: "read_file",
  description: "Read a text file, or only some of its lines.",
  input: z.object({
    path: z.string(),
    start_line: z.int().min(1).optional(),
    line_count: z.int().min(1).optional(),
  }),
  activity: ({ path }) => `read ${path}`,
  run({ path, start_line: start = 1, line_count: count = Infinity }, { checkout }) {
    const location = checkout.locate(path);
    const lines = splitLines(readBytes(location, path));
    checkout.noteRead(location);
    if (lines.length === 0) return "[The file is empty.]";
    if (start > lines.length) throw new ToolError(`${path} ends at line ${lines.length}.`);

    const shown = linesThatFit(lines.slice(start - 1).map(fitLine), Math.min(count, MAX_LINES));
    const end = start + shown.length - 1;
    if (shown.length === lines.length) return shown.join("\n");
    const isCut = end < lines.length && shown.length < count;
    const more = isCut ? ` Go on with start_line ${end + 1}.` : "";
    return `${shown.join("\n")}\n[Lines ${start} to ${end} of ${lines.length}.${more}]`;
  },
});

function fitLine(line: string): string {
  return line.length > MAX_LINE ? `${head(line, MAX_LINE)}[The rest of this line is cut.]` : line;
}

export const writeTool = defineTool({
  name: "write_file",
  description: "Create a file, with its folders, or replace all of one.",
  input: z.object({ path: z.string(), content: z.string() }),
  activity: ({ path }) => `write ${path}`,
  run({ path, content }, { checkout }) {
    const location = checkout.locate(path);
    const stats = unlessMissing(() => statSync(location));
    if (stats !== null && !stats.isFile()) throw new ToolError(`${path} is not a regular file.`);

    const old = inspectFile(location);
    const text = "bytes" in old ? withLineEndingOf(old.bytes, 0, content) : content;
    if ("bytes" in old && old.bytes.equals(Buffer.from(text))) {
      return `${path} holds that already, so nothing changed.`;
    }
    checkout.edits.watch(location);
    mkdirSync(dirname(location), { recursive: true });
    writeFileSync(location, text);
    return `${stats === null ? "Created" : "Replaced"} ${path}.`;
  },
});

export const editTool = defineTool({
  name: "edit_file",
  description:
    "Replace exact text in a file. Keep old_text short, but unique unless replace_all is set.",
  input: z.object({
    path: z.string(),
    old_text: z.string().min(1),
    new_text: z.string(),
    replace_all: z.boolean().optional(),
  }),
  activity: ({ path }) => `edit ${path}`,
  run({ path, old_text, new_text, replace_all }, { checkout }) {
    const location = checkout.locate(path);
    if (!existsSync(location))
      throw new ToolError(`${path} does not exist. Create it with write_file.`);
    const bytes = readBytes(location, path);
    const failure = (why: string) => {
      checkout.edits.noteFailure(location);
      return new ToolError(why);
    };
    if (!isUtf8(bytes) && /\P{ASCII}/u.test(old_text + new_text)) {
      throw failure(`${path} is not UTF-8, so old_text and new_text must keep to ASCII.`);
    }

    let count = 0;
    const before = byteString(bytes);
    const edited = before.replace(withAnyLineEndings(byteString(old_text)), (_, index: number) => {
      count += 1;
      return withLineEndingOf(bytes, index, byteString(new_text));
    });
    if (count === 0) {
      throw failure(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
    }
    if (count > 1 && !replace_all) {
      throw failure(`old_text is in ${path} ${count} times. Give more, or set replace_all.`);
    }
    if (edited === before)
      throw new ToolError("new_text is the same as old_text, so nothing changed.");
    checkout.edits.watch(location);
    writeFileSync(location, edited, "binary");
    return count === 1 ? `Edited ${path}.` : `Edited ${path} in ${count} places.`;
  },
});

/** One character for each byte, so that a replacement leaves all other bytes as they were. */
function byteString(content: Buffer | string): string {
  return Buffer.from(content).toString("binary");
}

/** A model never sees a carriage return, so it cannot be asked to quote one. */
function withAnyLineEndings(text: string): RegExp {
  return new RegExp(escapeRegExp(text).replace(/\r?\n/g, "\\r?\\n"), "g");
}

export const deleteTool = defineTool({
  name: "delete_file",
  description: "Delete a file, or with recursive a folder.",
  input: z.object({
    path: z.string(),
    recursive: z.boolean().optional(),
  }),
  activity: ({ path }) => `delete ${path}`,
  run({ path, recursive }, { checkout }) {
    const location = checkout.locateEntry(path);
    if (location === checkout.root) throw new ToolError("The project itself cannot be deleted.");
    const stats = unlessMissing(() => lstatSync(location));
    if (stats === null) throw new ToolError(`${path} does not exist.`);

    checkout.edits.watch(location);
    if (!stats.isDirectory()) unlinkSync(location);
    else if (recursive) rmSync(location, { recursive });
    else throw new ToolError(`${path} is a folder. Set recursive to delete all of it.`);
    return `Deleted ${path}.`;
  },
});
