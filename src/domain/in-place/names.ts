// Finds the names that a correction's target brought into the project, and where they stand now.
// It is a search for words in every text file, so it sees SQL, templates and docs as well as code.

import { byPath, type FileSet } from "../change.js";
import { isProse, type PathTest } from "../paths.js";
import { readEach, type Texts } from "./history.js";
/** A line that holds one of the names. */
export interface Occurrence {
  path: string;
  /** Counted from 1. */
  line: number;
  text: string;
  name: string;
}

/** The files to search. Only those that are `isSearched` count. */
export interface Searched {
  files: FileSet;
  texts: Texts;
  isSearched: PathTest;
}

/** A long flag, an identifier, or a number such as a port. Bytes above ASCII count as letters. */
const WORD = /(?<![\w-])--[a-z][\w-]*|[a-z_\x80-\xff][\w\x80-\xff]{2,}|\d{3,}/gi;
/** A word that is spelled as only a name is. */
const SPELLED_AS_NAME = /^--|_|[a-z][A-Z0-9]|^[A-Z]{2,}[a-z]/;
const COMMENT = /^\s*(\/\/|#(?!include|define|\[)|\/?\*|--\s|<!--|"""|''')/;
/** A string, or a comment at the end of a line. With a space in it, it is taken for a sentence. */
const SENTENCE = /"[^"]*"|'[^']*'|\s(\/\/|#)\s.*/g;

const MOST_USES_OF_PLAIN_WORD = 8;
const MOST_NAMES_OF_ONE_CHOICE = 25;

/** The first file in a language introduces its keywords, and they say nothing of a choice. */
const KEYWORDS = new Set(
  `add all and any args assert async await bool boolean break case catch char class const continue
  create data def default del delete dict elif else end enum err error except export exports extends
  false final finally float for from func function get impl import index insert instanceof int integer
  interface into item key lambda len length let list main map match mod module mut name new nil none
  not null number object package pass path print private pub public raise range require result return
  select self set static str string struct super switch table test text the then this throw true try
  type typeof undefined update use value values var void when where while with yield`.split(/\s+/),
);

/** The words of a text, in lower case. */
export function wordsIn(text: string): string[] {
  return (
    text.match(WORD)?.map((word) => word.replace(/[A-Z]+/g, (upper) => upper.toLowerCase())) ?? []
  );
}

/** The ways in which people cite code, each with the pattern that finds what they cite. */
const CITATIONS: [cited: RegExp, found: (word: string) => string][] = [
  [/(?<![\w-])(--[a-z][\w-]*)/gi, (flag) => `${flag}(?![\\w-])`],
  [/["']([\w-]{3,})["']/g, (word) => `["']${word}["']`],
  [/(\w{3,})\(/g, (name) => `\\b${name}\\(`],
  [/`(\w{3,})`|\b([a-z]\w*_\w+)/gi, (name) => `\\b${name}\\b`],
];

/** A pattern for the flags, quoted words, calls and names that a text cites, if it cites any. */
export function citedCode(text: string): RegExp | null {
  const patterns = CITATIONS.flatMap(([cited, found]) =>
    Array.from(text.matchAll(cited), ([, first, second]) => found(first ?? second ?? "")),
  );
  return patterns.length > 0 ? new RegExp([...new Set(patterns)].join("|")) : null;
}

export function isCode(path: string, line: string): boolean {
  return !isProse(path) && !COMMENT.test(line);
}

/** The words of a line that are spelled as names, or that the user has `said`. */
function distinctNamesIn(line: string, said: ReadonlySet<string>): string[] {
  return (line.match(WORD) ?? []).flatMap((spelled) =>
    wordsIn(spelled).filter((word) => said.has(word) || SPELLED_AS_NAME.test(spelled)),
  );
}

/** The words of a line that may be names. In prose, comments and messages, only distinct ones count. */
export function namesIn(path: string, line: string, said: ReadonlySet<string>): string[] {
  const code = isCode(path, line)
    ? line.replace(SENTENCE, (part) => (/\s/.test(part) ? " " : part))
    : "";
  return [...wordsIn(code), ...distinctNamesIn(line, said)].filter((word) => !KEYWORDS.has(word));
}

/**
 * Leaves out the uses that say little. An early decision introduces much of a project's vocabulary,
 * such as "todo" or "store". So a plain word counts only if the user has `said` it, or else in code
 * and while it is rare. Of a decision that brought in many names, only those that were said count.
 */
export function tellingUses(
  uses: readonly Occurrence[],
  names: ReadonlySet<string>,
  said: ReadonlySet<string>,
): Occurrence[] {
  const counts = new Map<string, number>();
  for (const { text } of uses) {
    for (const word of new Set(wordsIn(text))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return uses.flatMap((use) => {
    const own = (words: string[]) => words.filter((word) => names.has(word));
    const distinct = own(distinctNamesIn(use.text, said));
    const rare = own(namesIn(use.path, use.text, said)).filter(
      (word) => Number(counts.get(word)) <= MOST_USES_OF_PLAIN_WORD,
    );
    const name =
      distinct.find((word) => said.has(word)) ??
      (names.size > MOST_NAMES_OF_ONE_CHOICE ? undefined : (distinct[0] ?? rare[0]));
    return name === undefined ? [] : { ...use, name };
  });
}

/** The name by which other files refer to a file. */
export function stemOf(path: string): string[] {
  return namesIn("", path.replace(/^.*\/|\.[^./]*$/g, ""), new Set());
}

/** Those of some words that stand in none of the files, and in none of their paths. */
export async function absentFrom(
  words: Iterable<string>,
  { files, texts, isSearched }: Searched,
): Promise<Set<string>> {
  const absent = new Set(words);
  for (const path of files.keys()) for (const word of wordsIn(path)) absent.delete(word);
  const searched = absent.size > 0 ? [...files].filter(([path]) => isSearched(path)) : [];
  for await (const [, text] of readEach(searched, ([, file]) => file, texts)) {
    for (const word of wordsIn(text ?? "")) absent.delete(word);
    if (absent.size === 0) break;
  }
  return absent;
}

/** Each line that holds one of the names, with the first that it holds, sorted by path. */
export async function findNames(
  names: ReadonlySet<string>,
  { files, texts, isSearched }: Searched,
): Promise<Occurrence[]> {
  const found: Occurrence[] = [];
  const searched = names.size > 0 ? [...files].filter(([path]) => isSearched(path)) : [];
  for await (const [[path], whole] of readEach(searched, ([, file]) => file, texts)) {
    for (const [at, text] of (whole ?? "").split("\n").entries()) {
      const name = wordsIn(text).find((word) => names.has(word));
      if (name !== undefined)
        found.push({ path, line: at + 1, text: structuredClone(text.trim()), name });
    }
  }
  return found.sort(byPath);
}
