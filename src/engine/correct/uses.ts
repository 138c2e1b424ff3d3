// Decides whether a search for words could find a link that the mention parsers miss, and only then loads it.

import { filesBefore, pathsOf } from "../../domain/change.js";
import type { Uses } from "../../domain/correction/reviews.js";
import { canBeReviewed, type DecisionRecord } from "../../domain/decision/decision.js";
import { dialectOf } from "../../domain/mentions/languages/endings.js";
import { isLockfile, isManifest, isProse } from "../../domain/paths.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { textsOf } from "../texts.js";

/** Notes and data: a text file, or one with no ending that is not named like a Makefile. */
const PLAIN = /\.txt$|(^|\/)[^./]+(?<!file)$/i;

/** The later decisions that use a name which only the affected ones introduced. `said` is what the user wrote. */
export async function findUses(
  { files }: Engine,
  { graph, tree, isGenerated }: Draft,
  affected: readonly DecisionRecord[],
  said: string,
): Promise<Uses> {
  const isSearched = (path: string) => !isGenerated(path) && !isLockfile(path);
  const holdsNames = (path: string) => (!PLAIN.test(path) || isManifest(path)) && isSearched(path);
  const written = affected.flatMap(({ changes }) => pathsOf(changes)).filter(holdsNames);
  if (written.length === 0) return new Map();
  // A column or a setting can be used from code too, but code's own names are for the parsers.
  const reachesCode = (path: string) => !dialectOf(path) && !isProse(path);
  const searchesCode = written.some(reachesCode);

  const marked = new Set(affected.map(({ id }) => id));
  const live = graph.live();
  const onward = live.slice(live.findIndex(({ id }) => marked.has(id)));
  const later = onward.filter((it) => !marked.has(it.id) && canBeReviewed(it));
  const edited = new Set(later.flatMap(({ changes }) => pathsOf(changes)));
  const paths = new Set(
    [...edited].filter((path) => (searchesCode || !dialectOf(path)) && holdsNames(path)),
  );
  if (paths.size === 0) return new Map();

  const [{ linksByWords }, { FileHistory }] = await Promise.all([
    import("../../domain/in-place/uses.js"),
    import("../../domain/in-place/history.js"),
  ]);
  const { trees } = files;
  const texts = textsOf(files);
  const before = await trees.update(tree, filesBefore(onward.flatMap(({ changes }) => changes)));
  return linksByWords(new FileHistory(onward, marked, texts), {
    said,
    holdsNames,
    reaches: (from, to) => !dialectOf(to) || reachesCode(from),
    before: { files: await trees.list(before), texts, isSearched },
    now: { files: await trees.list(tree), texts, isSearched: (path) => paths.has(path) },
  });
}
