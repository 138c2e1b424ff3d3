// What a search gives, and what each front end needs to show it.

import type { Decision } from "../decision/views.js";
import { escapeRegExp } from "../text.js";

/** Later versions may add fields. A `reply` is the rationale of a coding agent's turn. */
export type SearchField =
  | "id"
  | "turn"
  | "commit"
  | "task"
  | "choice"
  | "prompt"
  | "reply"
  | "rationale"
  | "alternative"
  | "path"
  | "line";

/** A place in a decision that holds some of the searched words. */
export interface SearchMatch {
  field: SearchField;
  /** The file of an added `line`, and otherwise null. */
  path: string | null;
  /** One line, cut to the part around the words. */
  text: string;
  /** The parts of `text` that matched, as they are spelled there. */
  words: string[];
}

export interface FoundDecision extends Decision {
  /** Best first, and as few as cover all searched words. */
  matches: SearchMatch[];
}

/** How many decisions the picker and the page show, which search as the user types. */
export const MOST_FOUND = 100;

/** Such as "reply" or "added to app.py". */
export function placeWords({ field, path }: SearchMatch): string {
  return path === null ? field : `added to ${path}`;
}

/** The best match outside the ID, the task and the choice, which a row shows anyway. */
export function matchElsewhere(matches: readonly SearchMatch[]): SearchMatch | undefined {
  return matches.find(({ field }) => !["id", "task", "choice"].includes(field));
}

/** Splits text so that each piece at an odd index is one of these words. */
export function splitAtWords(text: string, words: readonly string[]): string[] {
  if (words.length === 0) return [text];
  const patterns = words.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  return text.split(new RegExp(`(${patterns.join("|")})`));
}
