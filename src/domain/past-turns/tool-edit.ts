// What a transcript tells of one edit of one file, and how that is made on a text, or unmade.

import { linesOf } from "../rebase/histogram.js";
import { applyHunks, type Hunk, keyOf, restoreHunk, reversedHunk, type Spelling } from "./hunks.js";

/** With one character for each byte. Null stands for no file. */
export type Text = string | null;

export interface Replacement {
  old: string;
  now: string;
  isEverywhere: boolean;
}

/** A transcript may have any of these. */
export interface ToolEdit {
  before?: Text;
  after?: Text;
  hunks?: Hunk[];
  replacements?: Replacement[];
  /** The hunks show each leading tab as two spaces. */
  hidesTabs?: boolean;
  /** It most likely made a new file, though it would have overwritten one. */
  adds?: boolean;
}

export interface Versions {
  before: Text;
  after: Text;
  /** They differ by only some of the edit's hunks. */
  isPartial?: boolean;
}

/** A shorter text, found without the lines that stood around it, could be anyone's. */
const DISTINCT_LENGTH = 20;

/** The text with the edit made. With `exactly`, only if it fits at the lines that it names. */
export function made(edit: ToolEdit, text: Text, exactly = false): string | undefined {
  const { hunks, replacements } = edit;
  if (hunks) {
    const lines = linesOf(text ?? "");
    const patched = applyHunks(hunks, lines, spellingOf(edit, lines), exactly);
    if (patched !== undefined || exactly) return patched;
  }
  const result = replacements?.reduce<string | undefined>(replaced, text ?? "");
  const isSure = result === undefined || text === edit.before;
  return isSure || addsOnlyOwn(edit, text ?? "", result) ? result : undefined;
}

/** The text as it was before the edit. Undefined if it does not show the edit. */
export function unmade(edit: ToolEdit, text: Text): string | undefined {
  const { hunks } = edit;
  if (text === null) return undefined;
  if (!hunks) return unreplaced(edit, text);
  // What stood around a deletion may be found though the deleted lines are there too.
  if (!addsLines(edit) && made(edit, text) !== undefined) return undefined;
  const lines = linesOf(text);
  return applyHunks(hunks.map(reversedHunk), lines, spellingOf(edit, lines), false);
}

/** Whether a text has the edit in it. */
export function shows(text: Text, edit: ToolEdit): boolean {
  if (text === edit.after) return true;
  return edit.before === null || edit.adds ? text !== null : unmade(edit, text) !== undefined;
}

/** The same, though later changes may have left only some of the lines that it added. */
export function showsPartly(text: Text, edit: ToolEdit): boolean {
  return shows(text, edit) || (addsLines(edit) && restored(edit, text) !== undefined);
}

/** The versions around those of an edit's hunks that a text still shows, if only in part. */
export function restored(edit: ToolEdit, text: Text): Versions | undefined {
  const found = restoredHunks(edit, edit.hunks ?? [], text, true);
  if (found) return found;
  // All that stood around the new text may have changed.
  const isDistinct = edit.replacements?.every(({ now }) => now.trim().length >= DISTINCT_LENGTH);
  if (text === null || !isDistinct) return undefined;
  const before = unreplaced(edit, text);
  return before !== undefined && addsOnlyOwn(edit, before, text)
    ? { before, after: text }
    : undefined;
}

/** The versions around an edit of a text that lacks some of the changes that came before it. */
export function forced(edit: ToolEdit, text: Text): Versions | undefined {
  const found = restoredHunks(edit, edit.hunks?.map(reversedHunk) ?? [], text, false);
  return found && !found.isPartial ? { before: found.after, after: found.before } : undefined;
}

function restoredHunks(edit: ToolEdit, hunks: readonly Hunk[], text: Text, needsAdded: boolean) {
  const lines = linesOf(text ?? "");
  const spell = spellingOf(edit, lines);
  let [before, after, at, isPartial] = ["", "", 0, false];
  for (const hunk of hunks) {
    const found = restoreHunk(hunk, lines.slice(at), spell, needsAdded);
    isPartial ||= !found;
    if (!found) continue;
    const above = lines.slice(at, at + found.start).join("");
    before += above + found.old.join("");
    after += above + found.now.join("");
    at += found.end;
  }
  const rest = lines.slice(at).join("");
  return before === after ? undefined : { before: before + rest, after: after + rest, isPartial };
}

/** The same edit, with all its texts passed through a function. */
export function withTexts(edit: ToolEdit, convert: (text: string) => string): ToolEdit {
  const { before, after, hunks, replacements } = edit;
  return {
    ...edit,
    before: before && convert(before),
    after: after && convert(after),
    hunks: hunks?.map((hunk) => ({ ...hunk, lines: hunk.lines.map(convert) })),
    replacements: replacements?.map((it) => ({
      ...it,
      old: convert(it.old),
      now: convert(it.now),
    })),
  };
}

const addsLines = ({ hunks = [] }: ToolEdit) =>
  hunks.some(({ lines }) => lines.some((line) => line[0] === "+"));

/** A replacement of part of a line may land in a line that someone else has changed. */
function addsOnlyOwn({ hunks }: ToolEdit, before: string, after: string): boolean {
  if (!hunks) return true;
  const own = hunks.flatMap(({ lines }) => lines.map((line) => line.slice(1)));
  const known = new Set([...linesOf(before), ...own].map(keyOf));
  return linesOf(after).every((line) => known.has(keyOf(line)));
}

/** The new text must stand once, since other places that have it may have had it before. */
function unreplaced({ replacements }: ToolEdit, text: string): string | undefined {
  return replacements?.reduceRight<string | undefined>(
    (rest, { old, now }) =>
      now === "" ? undefined : replaced(rest, { old: now, now: old, isEverywhere: false }),
    text,
  );
}

function replaced(text: string | undefined, { old, now, isEverywhere }: Replacement) {
  if (old === "") return text === "" ? now : undefined;
  const parts = text?.split(old) ?? [];
  return parts.length === 2 || (isEverywhere && parts.length > 2) ? parts.join(now) : undefined;
}

/** A line has tabs if the edit's own texts or the file have it so, or else if most lines do. */
function spellingOf(edit: ToolEdit, lines: readonly string[]): Spelling {
  if (!edit.hidesTabs) return (line) => line;
  const texts = (edit.replacements ?? []).flatMap(({ old, now }) => [old, now]);
  const known = [...lines, ...[edit.after ?? "", ...texts].flatMap(linesOf)];
  const tabbed = known.filter((line) => line.startsWith("\t")).length;
  if (tabbed === 0) return (line) => line;
  const usesTabs = tabbed >= known.filter((line) => line.startsWith("  ")).length;
  const shown = (line: string) =>
    line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)).replace(/\r?\n$/, "");
  const tabsOf = new Map(known.map((line) => [shown(line), line.search(/[^\t]|$/)]));
  return (line) => {
    const tabs = tabsOf.get(shown(line)) ?? (usesTabs ? Number.POSITIVE_INFINITY : 0);
    return line.replace(/^(?: {2})+/, (spaces) => {
      const count = Math.min(tabs, spaces.length / 2);
      return "\t".repeat(count) + spaces.slice(2 * count);
    });
  };
}
