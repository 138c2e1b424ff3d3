// A diff for people. What lines would hide, or would show as thousands of changes, is said in words.

import type { FileStatus } from "./plan.js";

export interface ReadableFile {
  path: string;
  status: FileStatus | "renamed";
  /** Differs from `path` only for a rename. */
  old_path: string;
  /** Sentences on what the hunks do not show. */
  notes: string[];
  /** Each line starts with its sign, as in a patch. */
  hunks: { oldStart: number; newStart: number; lines: string[] }[];
}

/** A file on one side of a diff. */
export type Side =
  | { kind: "symlink"; target: string }
  | { kind: "submodule"; commit: string }
  | { kind: "binary"; size: number; permissions: number }
  | { kind: "text"; text: string; isUtf8: boolean; permissions: number };

type Text = Extract<Side, { kind: "text" }>;

const BYTE_ORDER_MARK = "\ufeff";

/** The notes on a changed file, and the two texts whose lines are left to compare. */
export function compareSides(before: Side | null, after: Side | null) {
  const [was, now] = [before, after].map((side) => (side?.kind === "text" ? side : undefined));
  const [oldEnds, newEnds] = [was, now].map((side) => lineEndsOf(side?.text ?? ""));
  const isMixed = oldEnds === "mixed" || newEnds === "mixed";
  const shown = ({ text = "" }: Partial<Text> = {}) =>
    (isMixed ? text : text.replaceAll("\r\n", "\n")).replace(/^\ufeff/, "").replaceAll("\r", "^M");
  const notes = [
    kindNote(before, after),
    permissionsNote(before, after),
    encodingNote(was, now),
    was && now && byteOrderNote(was, now),
    isMixed
      ? "Its line ends are mixed. A carriage return is shown as ^M."
      : oldEnds !== newEnds &&
        oldEnds &&
        newEnds &&
        `Its line ends changed from ${oldEnds} to ${newEnds}.`,
  ];
  return {
    notes: notes.filter((note) => typeof note === "string"),
    before: shown(was),
    after: shown(now),
  };
}

function lineEndsOf(text: string): "LF" | "CRLF" | "mixed" | null {
  const hasLf = /(?<!\r)\n/.test(text);
  if (text.includes("\r\n")) return hasLf ? "mixed" : "CRLF";
  return hasLf ? "LF" : null;
}

function kindNote(before: Side | null, after: Side | null): string | null {
  const sides = [before, after].filter((side) => side !== null);
  if (sides.every((side) => side.kind === "text" && side.text !== "")) return null;
  const [was, now] = [before && kindWords(before), after && kindWords(after)];
  if (was && now && was !== now) return `It was ${was}, and is now ${now}.`;
  return now ? `It is ${now}.` : `It was ${was}.`;
}

function kindWords(side: Side): string {
  switch (side.kind) {
    case "symlink":
      return `a symbolic link to “${side.target}”`;
    case "submodule":
      return `a submodule at commit ${side.commit.slice(0, 8)}`;
    case "binary":
      return `a binary file of ${side.size.toLocaleString("en-US")} byte${side.size === 1 ? "" : "s"}`;
    case "text":
      return side.text === "" ? "an empty file" : "a text file";
  }
}

function permissionsNote(before: Side | null, after: Side | null): string | null {
  const [was, now] = [before, after].map((side) =>
    side && "permissions" in side ? side.permissions : undefined,
  );
  if (now === undefined || now === was) return null;
  const isExecutable = (permissions = 0) => (permissions & 0o100) !== 0;
  if (was === undefined) return isExecutable(now) ? "It is executable." : null;
  const change = `Its permissions changed from ${was.toString(8)} to ${now.toString(8)}`;
  if (isExecutable(was) === isExecutable(now)) return `${change}.`;
  return `${change}, so it is ${isExecutable(now) ? "now" : "no longer"} executable.`;
}

function encodingNote(was?: Text, now?: Text): string | null {
  if (was?.isUtf8 !== false && now?.isUtf8 !== false) return null;
  const subject = now?.isUtf8 ? "Its old text" : was?.isUtf8 ? "Its new text" : "Its text";
  return `${subject} is not UTF-8, and is shown as Latin-1.`;
}

function byteOrderNote(was: Text, now: Text): string | null {
  const [had, has] = [was, now].map(({ text }) => text.startsWith(BYTE_ORDER_MARK));
  return had === has ? null : `A byte order mark was ${has ? "added" : "removed"}.`;
}
