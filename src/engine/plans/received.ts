// What the working folder has of a plan that came from elsewhere. Its work gets here through git,
// before or after the plan does, so this is looked up each time.

import { type Change, type FileState, pathsOf, sameFile } from "../../domain/change.js";
import { isOutside } from "../../domain/decision/decision.js";
import { type Presence, PresenceReader } from "../../files/apply/presence.js";
import { gitMode } from "../../files/modes.js";
import { loadGraph } from "../../store/graph.js";
import { getRoot, type Root, updateRoot } from "../../store/plans.js";
import { listRevisions, type RevisionRow } from "../../store/revisions.js";
import type { Engine } from "../engine.js";

type Version = FileState | null;

/** How many of a file's latest versions are compared with one that has other edits as well. */
const MOST_COMPARED = 16;

/** The plan's files, each in the version that the folder has. `only` narrows it to one path. */
export async function appliedTree(engine: Engine, root: Root, only?: string): Promise<string> {
  if (!root.received_at || root.applying) return root.applied_tree;
  const { trees } = engine.files;
  const revisions = await listRevisions(engine.store.db, root.id);
  const all = revisions.map(({ tree }) => tree);
  const steps = await Promise.all(
    all.map((tree, at) => trees.diff(all[at - 1] ?? root.base_tree, tree)),
  );
  const own = await changedInOwnVersion(engine, root, revisions);
  const histories = new Map<string, Version[]>();
  for (const [at, changes] of steps.entries()) {
    for (const { path, before, after } of changes) {
      if (only !== undefined && path !== only) continue;
      if (at < own.common && own.paths.has(path)) continue;
      if (!histories.has(path)) histories.set(path, [before]);
      histories.get(path)?.push(after);
    }
  }
  const folder = new PresenceReader(engine.location.root, engine.files);
  const found = new Map<string, Version>();
  for (const [path, versions] of histories)
    found.set(path, await versionIn(folder, path, versions));
  return trees.update(all.at(-1) ?? root.base_tree, found);
}

/**
 * Where a plan is another version of one here: how many revisions the two have in common, and the
 * paths that the one here has since changed in the folder. These lack nothing of those revisions,
 * even if they look so. Otherwise applying one version would undo the other's correction.
 */
async function changedInOwnVersion(
  engine: Engine,
  { diverged_from, worktree }: Root,
  theirs: readonly RevisionRow[],
): Promise<{ common: number; paths: Set<string> }> {
  const { store, files } = engine;
  const own = diverged_from === null ? null : await getRoot(store.db, diverged_from);
  const ours =
    own?.worktree === worktree && !own.archived_at ? await listRevisions(store.db, own.id) : [];
  const last = ours.findLast(({ tree, created_at }, at) => {
    return tree === theirs[at]?.tree && created_at === theirs[at].created_at;
  });
  if (!own || !last) return { common: 0, paths: new Set() };
  const newest = ours.at(-1)?.tree ?? last.tree;
  const paths = new Set(pathsOf(await files.trees.diff(last.tree, newest)));
  for (const { path } of await files.trees.diff(await appliedTree(engine, own), newest))
    paths.delete(path);
  return { common: last.number, paths };
}

/** For work that is about to edit the folder, and must then tell its own edits from the rest. */
export async function rememberApplied(engine: Engine, root: Root): Promise<void> {
  const applied_tree = await appliedTree(engine, root);
  await engine.files.objects.flush();
  await engine.store.write((tx) => updateRoot(tx, root.id, { applied_tree }));
}

/** The newest version that the folder's file is, or that it was made from. Failing that, the first. */
async function versionIn(
  folder: PresenceReader,
  path: string,
  all: readonly Version[],
): Promise<Version> {
  const [first = null, ...later] = all;
  const file = await folder.fileAt(path, all.at(-1) ?? null);
  // A clone has only git's two modes.
  const asInGit = (it: Version) => it && { ...it, mode: gitMode(it.mode) };
  const same = all.findLast((it) => file !== undefined && sameFile(asInGit(it), asInGit(file)));
  if (same !== undefined) return same;

  const versions = [first, ...later.slice(-MOST_COMPARED)];
  const presenceOf = async (before: Version, after: Version): Promise<Presence> => {
    if (sameFile(before, after)) return "unknown";
    for await (const [, presence] of folder.of([{ path, before, after }])) return presence;
    // No apply would write it, so nothing of it is lacking.
    return "present";
  };
  for (const [at, version] of [...versions.entries()].reverse()) {
    const ways: Presence[] = [];
    for (const earlier of versions.slice(0, at)) ways.push(await presenceOf(earlier, version));
    if (ways.includes("absent")) continue;
    const next = versions[at + 1];
    if (ways.includes("present")) return version;
    if (next !== undefined && (await presenceOf(version, next)) === "absent") return version;
  }
  return first;
}

/**
 * The files before the plan's newest revision, if the folder has any of the agents' work in them.
 * Only that revision is then applied unasked, since the rest may be work that never left its machine.
 */
export async function treeBeforeNewest(engine: Engine, root: Root): Promise<string | null> {
  const { store, files } = engine;
  const previous = (await listRevisions(store.db, root.id)).at(-2);
  if (!previous) return null;
  const graph = await loadGraph(store.db, root.id, previous.number);
  const work = graph.live().flatMap((it) => (isOutside(it) ? [] : it.changes));
  const applied = await appliedTree(engine, root);
  const isHere = async ({ path, after }: Change) => {
    const [here, base, then] = await Promise.all(
      [applied, root.base_tree, previous.tree].map((tree) => files.trees.fileAt(tree, path)),
    );
    return here?.oid !== base?.oid && (here?.oid === after?.oid || here?.oid === then?.oid);
  };
  for (const change of work) if (await isHere(change)) return previous.tree;
  return work.length === 0 ? previous.tree : null;
}
