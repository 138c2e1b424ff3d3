// Reads and writes Jupyter notebooks of nbformat 4. Numbers, strings and the order of keys stay as
// they were written, which `JSON.parse` would not keep: it turns 1.0 into 1, and rounds large IDs.

import { isUtf8 } from "node:buffer";
import { type Node, type ParseError, parseTree } from "jsonc-parser/lib/esm/main.js";
import { linesOf } from "../../domain/rebase/histogram.js";

/** A string stands for the JSON text of a value that has no parts. */
export type Json = string | Json[] | Fields;
export type Fields = Map<string, Json>;

export interface Cell {
  id: string | undefined;
  type: string;
  source: string;
  fields: Fields;
}

export interface Notebook {
  cells: Cell[];
  minor: number;
  fields: Fields;
  layout: { indent: string; newline: string; ending: string };
}

const STRICT = { disallowComments: true };

/** Null for what is not such a notebook. */
export function parseNotebook(bytes: Buffer): Notebook | null {
  const text = bytes.toString();
  const errors: ParseError[] = [];
  const root = isUtf8(bytes) ? parseTree(text, errors, STRICT) : undefined;
  if (!root || errors.length > 0) return null;
  const fields = toJson(root, text);
  if (!(fields instanceof Map) || fields.get("nbformat") !== "4") return null;
  const [listed, minor] = [fields.get("cells"), Number(fields.get("nbformat_minor"))];
  if (!Array.isArray(listed) || !Number.isInteger(minor)) return null;
  const cells = listed.map(toCell);
  if (!cells.every((cell) => cell !== null)) return null;
  const [, newline = "", indent = ""] = /^\s*\{(\r?\n)([ \t]*)/.exec(text) ?? [];
  const layout = { indent, newline, ending: text.slice(root.offset + root.length) };
  return { cells, minor, fields, layout };
}

function toJson({ type, children = [], offset, length }: Node, text: string): Json {
  if (type === "array") return children.map((child) => toJson(child, text));
  if (type !== "object") return text.slice(offset, offset + length);
  const pairs = children.map((property) => property.children as [Node, Node]);
  return new Map(pairs.map(([key, value]) => [key.value, toJson(value, text)]));
}

function toCell(fields: Json): Cell | null {
  if (!(fields instanceof Map)) return null;
  const [type, source] = [stringOf(fields.get("cell_type")), textOf(fields.get("source"))];
  if (type === undefined || source === undefined) return null;
  return { id: stringOf(fields.get("id")), type, source, fields };
}

function stringOf(value: Json | undefined): string | undefined {
  return typeof value === "string" && value.startsWith('"') ? JSON.parse(value) : undefined;
}

/** The format allows text as one string, or as a list of strings to be joined. */
function textOf(value: Json | undefined): string | undefined {
  const parts = Array.isArray(value) ? value.map(stringOf) : [stringOf(value)];
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** A cell's source, as a list or a string after the example of `like`. */
export function sourceField(source: string, like: Json | undefined): Json {
  if (textOf(like) === source && like !== undefined) return like;
  return Array.isArray(like)
    ? linesOf(source).map((it) => JSON.stringify(it))
    : JSON.stringify(source);
}

/** The same for values that are equal, however they were written. */
export function canonical(value: Json | undefined): string {
  if (value === undefined) return "";
  if (typeof value === "string") return JSON.stringify(JSON.parse(value));
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const keys = [...value.keys()].sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value.get(key))}`)}}`;
}

export function formatNotebook(fields: Fields, { indent, newline, ending }: Notebook["layout"]) {
  const format = (value: Json, margin: string): string => {
    if (typeof value === "string") return value;
    const inner = margin + indent;
    const [open, close] = Array.isArray(value) ? "[]" : "{}";
    const items = Array.isArray(value)
      ? value.map((item) => format(item, inner))
      : Array.from(value, ([key, item]) => `${JSON.stringify(key)}: ${format(item, inner)}`);
    if (items.length === 0) return `${open}${close}`;
    return `${open}${inner}${items.join(`,${inner || " "}`)}${margin}${close}`;
  };
  return Buffer.from(format(fields, newline) + ending);
}
