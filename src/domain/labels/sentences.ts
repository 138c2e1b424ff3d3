// Splits the Markdown of an agent's reply into sentences, and tells those that say something.

const MAX_LABEL = 160;
/** No label comes from further into a line, so a very long line costs no more than this. */
const MAX_LINE = 2000;

export const FENCE = /^\s*(```|~~~)/;
const BULLET = /^(?:[-*+•]|\d+[.)])\s+/;
/** A heading, a line in bold that serves as one, a table's row, a quotation or a rule. */
const NOT_PROSE = /^(?:#{1,6}\s|\*\*[^*]*[^*.!?]\*\*:?$|[|>]|[-=*_─]{3,}$)|\s\|\s.*\s\|\s/;
/** Code is matched only so that a full stop in it ends nothing. */
const SENTENCE_END = /`[^`]*`|(?<!\b(?:e\.g|i\.e|vs|etc|cf)|^#?\d+)([.!?]["”)]?\s+|[。！？])/g;

/** The sentences of a reply's paragraphs and lists, in order and without emphasis or links. */
export function* sentencesOf(reply: string): Generator<string> {
  for (const line of linesOutsideCode(reply)) {
    if (!NOT_PROSE.test(line)) yield* split(plain(line.replace(BULLET, "")));
  }
}

export function* linesOutsideCode(reply: string): Generator<string> {
  let isCode = false;
  for (const line of reply.split("\n")) {
    if (FENCE.test(line)) isCode = !isCode;
    else if (!isCode && line.trim()) yield line.trim().slice(0, MAX_LINE);
  }
}

export function split(line: string): string[] {
  const ends = [...line.matchAll(SENTENCE_END)].flatMap(({ 1: end, index }) =>
    end ? index + end.length : [],
  );
  return [0, ...ends].map((start, at) => line.slice(start, ends[at]).trim()).filter(Boolean);
}

export function plain(markdown: string): string {
  return markdown
    .replace(/(`[^`]*`)|\*\*(?![/.])|(?<![/.])\*\*/g, "$1")
    .replace(/\[([^[\]]+)\]\([^()]*\)/g, "$1")
    .replace(/^(?:[\p{Extended_Pictographic}✓\s]|\ufe0f)+/u, "");
}

export function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Words that could be said of any turn at all: that it is over, and that its checks pass. */
const GENERAL = setOf(`
  a an the this that thats these those it its them they i ive im ill id me my we weve you youre your
  is are was were be been has have had do does did will would can could should s and or but so also
  then now next still again already just too very to of in on at as for with from by up out through
  here heres there what whats how why which all both each every everything any no not nothing one two
  three four five six seven eight nine ten first last few some more either yes yeah yep ok okay sure
  great perfect excellent good nice right alright absolutely certainly exactly course thanks sorry
  got understood catch point call question idea sense makes agreed correct valid fair problem better
  done complete completed finished ready set success successful successfully succeeded went expected
  work works worked working look looks looking made make apply applied fix fixed fixes implement
  implemented implementation add added update updated change changed changes edit edits create created
  address addressed resolved found verified confirmed requested asked want like let lets know go ahead
  summary overview result results status state final full quick short brief following follows below
  step steps item items thing things issue issues finding findings file files new place root cause
  pass passes passed passing green clean cleanly fail ran run committed pushed pre directly
  landed top earlier current follow net lines total eleven twelve insertions deletions
`);
/** Words that are as general, but for where they name the thing that is changed. */
const ROUTINE = setOf(`
  test tests suite check checks lint linter linting typecheck types type vet build builds compiles
  failures errors warnings commit commits hook hooks tree worktree verification cleanup
  branch pr list response review task tasks
`);
const CHANGES = /^(?:I(?:['’]ve| have)? )?(?:add|creat|fix|updat|chang|implement)(?:ed?)? /i;

/** How many of a text's words are about its own subject. A count or a commit's ID is not. */
export function weightOf(text: string): number {
  const namesChange = CHANGES.test(text);
  return wordsOf(text).filter((word, at, words) => {
    if (/^(?=.*\d)[\da-f]+$/.test(word)) return namesChange && words[at - 1] === "to";
    return !GENERAL.has(word) && (namesChange || !ROUTINE.has(word));
  }).length;
}

/** One line that starts with a capital and is short enough for a label. */
export function asLabel(text: string): string {
  const line = text.replace(/^\p{Ll}(?=\p{Ll}*[ ,])/u, (first) => first.toUpperCase());
  const letters = Array.from(line);
  return letters.length > MAX_LABEL ? `${letters.slice(0, MAX_LABEL - 1).join("")}…` : line;
}
