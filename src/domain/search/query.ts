// Reads what a user has typed into a search. Nothing in it is syntax.

import { ValueError } from "../errors.js";
import { parseDecisionId } from "../ids.js";
import { stemOf, wordsIn } from "./words.js";

const MAX_LENGTH = 1000;

/** What stands between two spaces, such as `storage` or `src/app.py`. A decision must match each. */
export interface Clause {
  /** They must follow each other. The last may be only the start of a word. */
  terms: string[];
  /** The terms as one, by which `body-html` finds `bodyHtml`. */
  joined: string;
  stem: string | null;
  /** Whether it is spelled like a name in code, a decision's ID or a turn, or the start of a commit's ID. */
  shape: "word" | "name" | "id" | "commit";
}

/** It gives no clause for punctuation, so a text may have none. */
export function parseQuery(text: string): Clause[] {
  if (text.length > MAX_LENGTH) {
    throw new ValueError(`The search has over ${MAX_LENGTH} characters.`, {
      hint: "Search for a few words of it.",
    });
  }
  const chunks = text
    .normalize("NFC")
    .replace(/\bturn[\s:]*(\d+)\b/gi, "turn:$1")
    .split(/\s+/);
  return [...new Set(chunks)].flatMap((chunk) => {
    const words = [...wordsIn(parseDecisionId(chunk) ?? chunk)];
    if (words.length === 0) return [];
    const terms = words.map(({ term }) => term);
    const joined = terms.join("");
    const isName = words.some(({ tails }) => tails.length > 0);
    const shape = shapeOf(chunk, isName);
    return { terms, joined, shape, stem: words.length === 1 && !isName ? stemOf(joined) : null };
  });
}

function shapeOf(chunk: string, isName: boolean): Clause["shape"] {
  if (parseDecisionId(chunk) || /^turn:\d+$/.test(chunk)) return "id";
  // Git takes no fewer than four digits either.
  if (/^([0-9a-f]{4,40}|[0-9A-F]{4,40})$/.test(chunk)) return "commit";
  return isName ? "name" : "word";
}
