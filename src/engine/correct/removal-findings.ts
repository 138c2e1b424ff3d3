// What a removal leaves in the files: lines of its target, prose that tells of it, and imports of files that are gone.

import type { Change, FileState } from "../../domain/change.js";
import { type Removal, unmergedPaths } from "../../domain/correction/removal.js";
import { type BrokenImport, leftProseWarning } from "../../domain/correction/warnings.js";
import { type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import type { LeftProse } from "../../domain/rebase/prose.js";
import type { Trees } from "../../files/git/trees.js";
import { firstChanges } from "../../store/decisions.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";

/** Looks a file up in a tree, with `pending` put in. */
function filesWith(trees: Trees, tree: string, pending: ReadonlyMap<string, FileState | null>) {
  return async (path: string): Promise<FileState | null> =>
    pending.has(path) ? (pending.get(path) ?? null) : trees.fileAt(tree, path);
}

/** Prose, generated files and edits of the user's that are in the way have warnings of their own. */
export async function checkOutcome(
  { store, files }: Engine,
  { graph, root, tree, isGenerated }: Draft,
  target: DecisionRecord,
  removal: Removal,
): Promise<string[]> {
  const named = new Set([...removal.leftProse.map(({ path }) => path), ...unmergedPaths(removal)]);
  const work: Change[] = [];
  for (const id of graph.withDescendants([target.id]))
    if (!isOutside(graph.get(id))) work.push(...(await firstChanges(store.db, root.id, id)));
  const outcome = {
    target: target.id,
    work: work.filter(({ path }) => !named.has(path) && !isGenerated(path)),
    staying: graph.live().filter(({ id }) => !removal.removed.has(id)),
    fileAfter: filesWith(files.trees, tree, removal.files),
    changesFiles: removal.files.size + named.size > 0,
  };
  return (await import("../../domain/ownership/outcome.js")).outcomeWarnings(
    outcome,
    files.merger.texts,
  );
}

/** Names the lines as they stand in the draft, with `pending` put in. */
export async function proseWarnings(
  { files: { trees, merger } }: Engine,
  draft: Draft,
  left: readonly LeftProse[],
  pending: ReadonlyMap<string, FileState | null> = new Map(),
): Promise<string[]> {
  if (left.length === 0) return [];
  const { linesLeft, renamedTo } = await import("../../domain/rebase/prose.js");
  const fileAt = filesWith(trees, draft.tree, pending);
  const found = new Map<string, number[]>();
  for (const prose of left) {
    let { path } = prose;
    // A later decision may have renamed the file.
    for (const { changes } of draft.graph.live()) {
      const gone = changes.find((change) => change.path === path && !change.after);
      if (gone && !(await fileAt(path)))
        path = (await renamedTo(merger.texts, gone, changes))?.path ?? path;
    }
    const file = await fileAt(path);
    const lines = file ? await linesLeft(merger.texts, prose, file) : [];
    if (lines.length > 0) found.set(path, [...(found.get(path) ?? []), ...lines]);
  }
  return Array.from(found, ([path, lines]) => leftProseWarning(path, lines));
}

/** Only the files of decisions with a `mention` link into a removed file are read, and renamed ones. */
export async function brokenImports(
  { files }: Engine,
  { graph, tree }: Draft,
  removal: Removal,
): Promise<BrokenImport[]> {
  const isGone = (path?: string) => path !== undefined && removal.files.get(path) === null;
  const staying = graph.live().filter(({ id }) => !removal.removed.has(id));
  const users = staying.filter(({ links }) => links.some(({ path }) => isGone(path)));
  if (users.length === 0) return [];
  const movers = staying.filter(({ changes }) => changes.some(({ after }) => !after));
  const paths = [...users, ...movers].flatMap(({ id, changes }) =>
    (removal.remerged.get(id) ?? changes).map(({ path }) => path),
  );

  const importsOf = await (await import("../mentions.js")).importReader(files, tree);
  const fileAt = filesWith(files.trees, tree, removal.files);
  const broken: BrokenImport[] = [];
  for (const path of new Set(paths)) {
    const file = await fileAt(path);
    const imported = file ? (await importsOf(path, file)).filter(isGone) : [];
    if (imported.length > 0) broken.push({ path, imported });
  }
  return broken;
}
