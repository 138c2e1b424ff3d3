// Turns text into the terms by which it is found. The index, the query and the excerpts all use this.
//
//   text               term              tails              stems
//   Stored             stored                               stor
//   render_body_html   renderbodyhtml    bodyhtml, html     rend, body, html
//   Café               cafe                                 caf
//   数据库              数据, 据库, 库
//
// A query matches the start of a term or a tail, so it finds any run of a name's parts.

import { lancasterStemmer } from "lancaster-stemmer";

export interface Forms {
  term: string;
  tails: string[];
}

export interface Word extends Forms {
  /** Where it stands in the text. */
  from: number;
  to: number;
}

const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;
/** These scripts put no space around a word, or join particles to it. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]`;
const RUN = new RegExp(`([${LETTER}&&${UNSPACED}]+)|[${LETTER}--${UNSPACED}]+`, "gv");
/** The same for ASCII. Most text needs no more, and the pattern above is slow to set up. */
const ASCII_RUN = /\w+/g;
const NOT_ASCII = /[^\0-\x7f]/;
const BETWEEN_PARTS = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

/** Past these, a word is data, such as base64. */
const MAX_WORD = 80;
const MOST_PARTS = 8;
/** A shorter stem is shared by words that have nothing to do with each other. */
const MIN_STEM = 3;

/** `text` must be in NFC. */
export function* wordsIn(text: string): Generator<Word> {
  for (const found of text.matchAll(NOT_ASCII.test(text) ? RUN : ASCII_RUN)) {
    const [run, unspaced] = found;
    if (unspaced) yield* pairsIn(unspaced, found.index);
    else {
      const { term, tails } = formsOf(run.slice(0, MAX_WORD));
      if (term !== "") yield { term, tails, from: found.index, to: found.index + run.length };
    }
  }
}

/** Each letter with the next, so that a word is found wherever it starts. */
function* pairsIn(run: string, start: number): Generator<Word> {
  const letters = Array.from(run);
  let from = start;
  for (const [at, letter] of letters.entries()) {
    const term = folded(letter + (letters[at + 1] ?? ""));
    if (term !== "") yield { term, tails: [], from, to: from + letter.length };
    from += letter.length;
  }
}

function formsOf(word: string): Forms {
  if (/^[A-Z]?[a-z\d]*$/.test(word)) return { term: word.toLowerCase(), tails: [] };
  const parts = partsOf(word);
  const tails = parts.length > MOST_PARTS ? [] : parts.map((_, at) => parts.slice(at).join(""));
  return { term: parts.join(""), tails: tails.slice(1) };
}

function partsOf(word: string): string[] {
  return word.split(BETWEEN_PARTS).map(folded).filter(Boolean);
}

/** Without letter case, accents or differences of width. */
function folded(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/[\u0300-\u036f]|[^\p{L}\p{M}\p{N}]/gu, "")
    .normalize("NFC");
}

const stems = new Map<string, string | null>();
const MOST_STEMS_KEPT = 50_000;

/** Of an English word. Porter's stemmer, which SQLite has, keeps "storage" apart from "stored". */
export function stemOf(term: string): string | null {
  let stem = stems.get(term);
  if (stem === undefined) {
    const whole = /^[a-z]+$/.test(term) ? lancasterStemmer(term) : "";
    stem = whole.length < MIN_STEM ? null : whole;
    if (stems.size >= MOST_STEMS_KEPT) stems.clear();
    stems.set(term, stem);
  }
  return stem;
}

/** Those of a word, or of each part of a name. */
export function stemsOf({ term, tails }: Forms): string[] {
  return [term, ...tails].flatMap(
    (tail, at) => stemOf(tail.slice(0, tail.length - (tails[at]?.length ?? 0))) ?? [],
  );
}
