// Where a target's work stands in the newest files, and what an edit has left of it. No model is asked.

import type { Change } from "../change.js";
import { isProse, type PathTest } from "../paths.js";
import { linesOf } from "../rebase/histogram.js";
import type { Place } from "../step/protocol.js";
import { type FileHistory, readEach } from "./history.js";
import { isCode, namesIn, type Occurrence, stemOf, wordsIn } from "./names.js";

/** More would cost the step more tokens than they save. */
const MOST_FILES = 12;
const MOST_PLACES_IN_A_FILE = 4;

/** Such a number stands for many things, so another use of it is seldom a leftover. */
const SMALL_NUMBER = /^\d{1,3}$/;

/** The words that the marked decisions wrote, with the names of the files that they added. */
export async function wordsWritten(
  history: FileHistory,
  said: ReadonlySet<string>,
  isSearched: PathTest,
): Promise<Set<string>> {
  const words = new Set<string>();
  const paths = [...(await history.markedPaths())].filter(isSearched);
  // Guidance and comments share ordinary English words, so those count only where there is no code.
  const saidInProse = paths.every(isProse) ? said : new Set<string>();
  for (const path of paths) {
    const isAdded = history.versions
      .get(path)
      ?.some(({ at, before }) => !before && history.isMarked(at));
    for (const word of isAdded ? stemOf(path) : []) words.add(word);
    for (const { text, added } of (await history.weave(path))?.all() ?? []) {
      if (history.isMarked(added))
        for (const word of namesIn(path, text, isCode(path, text) ? said : saidInProse))
          words.add(word);
    }
  }
  return words;
}

/**
 * Each line that the marked decisions wrote, that later work wrote over those, or that uses one of
 * their names. Where they only deleted lines, it is the line below.
 */
export async function findPlaces(
  history: FileHistory,
  uses: readonly Occurrence[],
  isSearched: PathTest,
): Promise<Place[]> {
  const usesByPath = new Map<string, Map<number, string>>();
  for (const { path, line, name } of uses)
    usesByPath.set(path, (usesByPath.get(path) ?? new Map()).set(line, name));

  const places: Place[] = [];
  for (const path of new Set([...(await history.markedPaths()), ...usesByPath.keys()])) {
    const weave = isSearched(path) ? await history.weave(path) : null;
    const add = (line: number, why: string, at: number) =>
      places.push({ path, start: line, end: line, why, decision_id: history.decisionAt(at).id });
    let [number, isBelowOwn, deleter] = [0, false, -1];
    for (const { added, deleted, isMarked } of weave?.all() ?? []) {
      if (deleted !== Infinity) {
        if (!isBelowOwn && history.isMarked(deleted)) deleter = deleted;
        continue;
      }
      number++;
      const name = usesByPath.get(path)?.get(number) ?? null;
      if (isMarked) add(number, history.isMarked(added) ? "written" : "rewritten", added);
      else if (name !== null && added >= 0) add(number, `uses ${name}`, added);
      else if (deleter >= 0) add(number, "deleted", deleter);
      [isBelowOwn, deleter] = [isMarked, -1];
    }
    if (deleter >= 0) add(Math.max(number, 1), "deleted", deleter);
  }
  return places;
}

/** Joins neighbouring places, the closest first, until each file has only a few. */
export function foldPlaces(places: readonly Place[]): Place[] {
  const byFile = new Map<string, Place[]>();
  for (const place of places) {
    if (!byFile.has(place.path)) byFile.set(place.path, []);
    byFile.get(place.path)?.push(place);
  }
  return [...byFile.values()].slice(0, MOST_FILES).flatMap((inFile) => {
    const gaps = inFile.slice(1).map(({ start }, at) => start - Number(inFile[at]?.end));
    const widestJoined = gaps.sort((a, b) => b - a)[MOST_PLACES_IN_A_FILE - 1] ?? 0;
    const folded: Place[] = [];
    for (const place of inFile) {
      const last = folded.at(-1);
      const isAlike = last?.decision_id === place.decision_id;
      if (last && place.start - last.end <= Math.max(widestJoined, isAlike ? 3 : 0))
        last.end = place.end;
      else folded.push({ ...place });
    }
    return folded;
  });
}

/**
 * Those of the target's `names` that an edit takes out of the target's lines. One that the edit itself
 * writes there or into a new file is in use on purpose. So is one that the target's other code still
 * has, unless the user has `said` it: then that is more likely a rename that is half done.
 */
export async function namesRemoved(
  history: FileHistory,
  edit: readonly Change[],
  names: ReadonlySet<string>,
  said: ReadonlySet<string>,
): Promise<Set<string>> {
  const [removed, written, untouched] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const note = (set: Set<string>, text: string) => {
    for (const word of wordsIn(text)) if (names.has(word)) set.add(word);
  };
  const edited = new Map(edit.map((change) => [change.path, change]));
  const added = edit.filter(({ before }) => !before);
  for await (const [{ path }, text] of readEach(added, ({ after }) => after, history.texts)) {
    for (const line of [...stemOf(path), ...linesOf(text ?? "")])
      if (isCode(path, line)) note(written, line);
  }
  for (const path of await history.markedPaths()) {
    const weave = await history.weave(path);
    if (!weave) continue;
    const { after } = edited.get(path) ?? {};
    if (after === null) note(removed, stemOf(path).join(" "));
    const replacements =
      after === undefined ? [] : weave.diff((after && (await history.texts.read(after))) ?? "");
    const gone = new Set(replacements.flatMap(({ start, end }) => weave.lines.slice(start, end)));
    for (const line of weave.lines) {
      if (line.isMarked && gone.has(line)) note(removed, line.text);
      else if (history.isMarked(line.added) && isCode(path, line.text)) note(untouched, line.text);
    }
    for (const { start, end, lines } of replacements) {
      for (const line of weave.touchesMarked(start, end) ? lines : [])
        if (isCode(path, line)) note(written, line);
    }
  }
  const isInUse = (name: string) => written.has(name) || (untouched.has(name) && !said.has(name));
  return new Set([...removed].filter((name) => !isInUse(name) && !SMALL_NUMBER.test(name)));
}
