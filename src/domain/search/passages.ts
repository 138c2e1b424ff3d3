// The text by which a decision is found, and where in it a query matches.

import type { Decision } from "../decision/views.js";
import type { SearchField, SearchMatch } from "./found.js";
import type { Clause } from "./query.js";
import { stemsOf, type Word, wordsIn } from "./words.js";

/** A decision with the text that its view leaves out. */
export interface Searchable {
  decision: Decision;
  prompt: string | null;
  added: { path: string; lines: string[] }[];
}

/** One line of a decision's text, in NFC. */
export interface Passage {
  field: SearchField;
  path: string | null;
  text: string;
}

/** In the order in which they say most about the decision. */
export function* passagesOf({ decision, prompt, added }: Searchable): Generator<Passage> {
  const { task, choice, rationale, alternatives, files, turn } = decision;
  const texts: [SearchField, readonly (string | null)[], string?][] = [
    ["task", [task]],
    ["choice", [choice === task ? null : choice]],
    ["prompt", [prompt === task ? null : prompt]],
    [turn && prompt !== null ? "reply" : "rationale", [rationale]],
    ["alternative", alternatives],
    ["path", files],
    ...added.map(({ path, lines }): [SearchField, string[], string] => ["line", lines, path]),
  ];
  for (const [field, each, path = null] of texts) {
    for (const line of each.flatMap((text) => text?.split("\n") ?? []))
      yield { field, path, text: line.trim().normalize("NFC") };
  }
}

/** What a decision is called, each with the terms that name it. Only a commit's may be cut short. */
export function labelsOf({ decision_id, turn, source_commit }: Decision) {
  const label = (field: SearchField, text: string, names: string[]) => ({
    field,
    text,
    terms: names.map((name) => Array.from(wordsIn(name), ({ term }) => term).join("")),
  });
  const labels = [label("id", decision_id, [decision_id])];
  if (source_commit) labels.push(label("commit", source_commit, [source_commit]));
  if (turn) {
    const { agent, number, conversation } = turn;
    const names = [`turn ${number}`, agent, conversation.slice(-8)];
    labels.push(label("turn", `${agent} turn ${number}`, names));
  }
  return labels;
}

/** How well a word fits, where 0 is not at all. */
const FIT = { stem: 1, start: 2, whole: 3 };

interface Hit {
  clause: Clause;
  fit: number;
  from: number;
  to: number;
}

/** The fewest lines that show why a decision was found. `fromCode` puts an added line first. */
export function matchesIn(
  searchable: Searchable,
  clauses: readonly Clause[],
  fromCode: boolean,
): SearchMatch[] {
  let candidates: { passage: Passage; hits: Hit[] }[] = [];
  const addLabels = (some: readonly Clause[]) => {
    for (const { field, text, terms } of labelsOf(searchable.decision)) {
      const names = ({ joined, shape }: Clause) =>
        field === "commit" ? shape === "commit" && text.startsWith(joined) : terms.includes(joined);
      const whole = { fit: FIT.whole, from: 0, to: text.length };
      const hits = some.filter(names).map((clause) => ({ clause, ...whole }));
      candidates.push({ passage: { field, path: null, text }, hits });
    }
  };
  addLabels(clauses.filter(({ shape }) => shape === "id" || shape === "commit"));
  for (const passage of passagesOf(searchable)) {
    const hits = hitsIn(passage, clauses);
    if (hits.length > 0) candidates.push({ passage, hits });
    if (passage.field === "line" && scoreOf(hits, clauses) === clauses.length * FIT.whole) break;
  }
  addLabels(clauses);
  if (fromCode) {
    const isLine = ({ passage }: { passage: Passage }) => Number(passage.field === "line");
    candidates = candidates.toSorted((a, b) => isLine(b) - isLine(a));
  }

  const matches: SearchMatch[] = [];
  for (let left = clauses; left.length > 0; ) {
    const best = candidates.reduce((a, b) =>
      scoreOf(b.hits, left) > scoreOf(a.hits, left) ? b : a,
    );
    if (scoreOf(best.hits, left) === 0) break;
    matches.push(excerptOf(best.passage, best.hits));
    left = left.filter((clause) => !best.hits.some((hit) => hit.clause === clause));
  }
  return matches;
}

function scoreOf(hits: readonly Hit[], clauses: readonly Clause[]): number {
  const bestFit = (clause: Clause) =>
    hits.reduce((best, hit) => (hit.clause === clause ? Math.max(best, hit.fit) : best), 0);
  return clauses.reduce((sum, clause) => sum + bestFit(clause), 0);
}

/** It accepts just what the index does. Code has no stems there. */
function hitsIn({ field, text }: Passage, clauses: readonly Clause[]): Hit[] {
  const words = [...wordsIn(text)];
  const hits: Hit[] = [];
  for (const [at, word] of words.entries()) {
    for (const clause of clauses) {
      const { terms, joined, stem } = clause;
      const last = terms.length > 1 ? endOfPhrase(words, at, terms) : undefined;
      const hit = (fit: number, { to } = word) => hits.push({ clause, fit, from: word.from, to });
      if (last) hit(last.term === terms.at(-1) ? FIT.whole : FIT.start, last);
      else if (word.term === joined) hit(FIT.whole);
      else if (word.term.startsWith(joined) || word.tails.some((it) => it.startsWith(joined)))
        hit(FIT.start);
      else if (stem && field !== "line" && stemsOf(word).includes(stem)) hit(FIT.stem);
    }
  }
  return hits;
}

function endOfPhrase(words: readonly Word[], start: number, terms: readonly string[]) {
  const fits = (term: string, at: number) => {
    const found = words[start + at]?.term;
    return at < terms.length - 1 ? found === term : found?.startsWith(term);
  };
  return terms.every(fits) ? words[start + terms.length - 1] : undefined;
}

/** In characters. Little comes before the match, so that a narrow screen still shows it. */
const EXCERPT = { before: 30, length: 160 };

function excerptOf({ field, path, text }: Passage, hits: readonly Hit[]): SearchMatch {
  const first = hits.reduce((a, b) => (b.fit > a.fit ? b : a));
  const earliest = first.from - EXCERPT.before;
  const space = text.indexOf(" ", earliest) + 1;
  const isNear = first.from <= EXCERPT.before * 1.5 || field === "path";
  const start = isNear ? 0 : space > 0 && space <= first.from ? space : earliest;
  const end = Math.max(start + EXCERPT.length, Math.min(first.to, first.from + EXCERPT.length));
  const part = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  const shown = hits.filter(({ from, to }) => from >= start && to <= end);
  return {
    field,
    path,
    text: `${start > 0 ? "…" : ""}${part}${end < text.length ? "…" : ""}`,
    words: [...new Set(shown.map(({ from, to }) => text.slice(from, to)))],
  };
}
