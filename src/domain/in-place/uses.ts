// Links later decisions to the marked ones by a search for words, in files that no parser reads.
//
//   A   schema.sql   due_date TEXT                      no file had this word before A
//   B   data.sql     INSERT INTO todos (due_date) …     so B uses due_date from A

import type { Link } from "../decision/links.js";
import type { PathTest } from "../paths.js";
import type { FileHistory } from "./history.js";
import { absentFrom, findNames, namesIn, type Searched, stemOf, wordsIn } from "./names.js";

export interface WordSearch {
  /** The user's words, which count as names even in prose. */
  said: string;
  /** Whether a file can introduce names. */
  holdsNames: PathTest;
  /** Whether a name that one file introduced is looked for in another. */
  reaches(from: string, to: string): boolean;
  /** All files from before the first marked decision, and the newest files in which to look for uses. */
  before: Searched;
  now: Searched;
}

/** A marked decision's writing of a word. `at` is its index in the history. */
interface Source {
  at: number;
  path: string;
}

/** For each decision that uses such a name, one link to each marked decision whose names it uses. */
export async function linksByWords(
  history: FileHistory,
  search: WordSearch,
): Promise<Map<string, Link[]>> {
  const said = new Set(wordsIn(Buffer.from(search.said).toString("latin1")));
  const sources = await sourcesOf(history, said, search.holdsNames);
  // The later files are few, so they rule most words out before all files are read for the rest.
  const unused = await absentFrom(sources.keys(), search.now);
  const used = [...sources.keys()].filter((word) => !unused.has(word));
  const names = await absentFrom(used, search.before);

  const links = new Map<string, Link[]>();
  for (const path of new Set((await findNames(names, search.now)).map((it) => it.path))) {
    for (const { text, added } of (await history.weave(path))?.lines ?? []) {
      if (added < 0 || history.isMarked(added)) continue;
      for (const name of namesIn(path, text, said).filter((word) => names.has(word))) {
        const source = sources
          .get(name)
          ?.find((it) => it.at < added && search.reaches(it.path, path));
        if (!source) continue;
        const [{ id }, { id: to }] = [history.decisionAt(added), history.decisionAt(source.at)];
        const known = links.get(id) ?? [];
        const detail = Buffer.from(name, "latin1").toString();
        if (!known.some((link) => link.to === to))
          links.set(id, [...known, { link: "mention", to, detail }]);
      }
    }
  }
  return links;
}

/** For each word that the marked decisions wrote, or gave a file as its name, where they did. */
async function sourcesOf(
  history: FileHistory,
  said: ReadonlySet<string>,
  holdsNames: PathTest,
): Promise<Map<string, Source[]>> {
  const sources = new Map<string, Source[]>();
  for (const path of [...(await history.markedPaths())].filter(holdsNames)) {
    const note = (at: number, words: readonly string[]) => {
      for (const word of words) {
        const known = sources.get(word) ?? [];
        if (!known.some((it) => it.at === at && it.path === path))
          sources.set(word, [...known, { at, path }]);
      }
    };
    for (const { at, before } of history.versions.get(path) ?? [])
      if (!before && history.isMarked(at)) note(at, stemOf(path));
    for (const { text, added } of (await history.weave(path))?.all() ?? [])
      if (history.isMarked(added)) note(added, namesIn(path, text, said));
  }
  return sources;
}
