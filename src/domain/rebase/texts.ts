import type { FileState } from "../change.js";
import { linesOf } from "./histogram.js";

/** Reads and stores text, with one character for each byte. */
export interface Texts {
  /** Null for what is no ordinary text file of a modest size. */
  read(file: FileState): Promise<string | null>;
  /** Gives the ID of the bytes. */
  put(text: string): string;
}

/** None for a file that is missing, or is not text. */
export async function readLines(
  texts: Pick<Texts, "read">,
  file: FileState | null,
): Promise<string[]> {
  return linesOf((file && (await texts.read(file))) ?? "");
}

export interface Three<T> {
  base: T;
  ours: T;
  theirs: T;
}

/**
 * Has `merge` merge three files as lines that all end in LF. Their line ends, their last newline and
 * their modes are merged apart from that. A missing file counts as empty. Null where it fails.
 */
export async function mergeAsLines(
  texts: Texts,
  files: Three<FileState | null> & { theirs: FileState },
  merge: (lines: Three<string[]>) => string | null | Promise<string | null>,
): Promise<FileState | null> {
  const [base, ours, theirs] = await Promise.all(
    [files.base, files.ours, files.theirs].map((file) => (file ? texts.read(file) : "")),
  );
  if (typeof base !== "string" || typeof ours !== "string" || typeof theirs !== "string")
    return null;
  const all = [base, ours, theirs];
  const chosen = (has: (text: string) => boolean) =>
    has(ours !== "" && has(theirs) === has(base) ? ours : theirs);
  const hasCrlf = (text: string) => text.includes("\r\n");
  const isMixed = all.some((text) => hasCrlf(text) && /(?<!\r)\n/.test(text));
  const isOpen = (text: string) => text !== "" && !text.endsWith("\n");
  const split = (text: string) =>
    linesOf((isMixed ? text : text.replaceAll("\r\n", "\n")) + (isOpen(text) ? "\n" : ""));

  let text = await merge({ base: split(base), ours: split(ours), theirs: split(theirs) });
  if (text === null) return null;
  if (chosen(isOpen)) text = text.replace(/\r?\n$/, "");
  if (!isMixed && chosen(hasCrlf)) text = text.replaceAll("\n", "\r\n");
  const { mode } =
    files.theirs.mode === files.base?.mode ? (files.ours ?? files.theirs) : files.theirs;
  return { oid: texts.put(text), mode };
}
