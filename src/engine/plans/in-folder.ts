// What the working folder has of a plan. The store knows only what was applied, and `git reset` or
// the user may have taken that away since.

import { byPath, type Change, pathsOf } from "../../domain/change.js";
import { RegraftError } from "../../domain/errors.js";
import type { InFolder } from "../../domain/plan/plan.js";
import { PresenceReader } from "../../files/apply/presence.js";
import type { Root } from "../../store/plans.js";
import { listRevisions } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { appliedTree } from "./received.js";

/** How many earlier revisions of each sort the folder is compared with, besides the plan's start. */
const MOST_COMPARED = 8;

/** What the last apply left, with no look at the folder. */
export function lastApplied(root: Root, tree: string): InFolder {
  return { applied: root.applied_tree === tree };
}

/** Whether the folder has the plan's newest `tree`, and what it has lost of earlier applies. */
export async function lookUpApplied(engine: Engine, root: Root, tree: string): Promise<InFolder> {
  const remembered = lastApplied(root, tree);
  if (root.worktree !== engine.location.worktree) return remembered;
  try {
    if (root.received_at) return { applied: (await appliedTree(engine, root)) === tree };
    const folder = new PresenceReader(engine.location.root, engine.files);
    const missing = pathsOf(await findMissing(engine, root, tree, folder));
    if (missing.length > 0) return { applied: false, missing };
    for await (const [, presence] of folder.of(
      await engine.files.trees.diff(root.applied_tree, tree),
    ))
      if (presence !== "present") return { applied: false };
    return { applied: root.applying === null };
  } catch (error) {
    // A plan that has lost objects must still be listed, archived and deleted. `doctor` names the loss.
    if (error instanceof RegraftError && error.code === "missing_object") return remembered;
    throw error;
  }
}

/**
 * The applied changes that have left the folder. Each leads from an earlier version of its file
 * to the applied one. Lines that the user has rewritten are the user's edit, and are not missing.
 */
export async function findMissing(
  engine: Engine,
  root: Root,
  tree: string,
  folder = new PresenceReader(engine.location.root, engine.files),
): Promise<Change[]> {
  const { trees } = engine.files;
  const missing = new Map<string, Change>();
  const seen = new Set<string>();
  const isNew = ({ path, before }: Change) => {
    const key = `${before?.oid} ${before?.mode} ${path}`;
    return !missing.has(path) && !seen.has(key) && seen.add(key);
  };
  for (const earlier of await earlierTrees(engine, root)) {
    const changes = (await trees.diff(earlier, root.applied_tree)).filter(isNew);
    for await (const [change, presence] of folder.of(changes))
      if (presence === "absent") missing.set(change.path, change);
  }
  if (missing.size === 0) return [];
  // Nothing is lost where the plan has since taken the same work out.
  const pending = await trees.diff(root.applied_tree, tree);
  for await (const [{ path }, presence] of folder.of(pending.filter((it) => missing.has(it.path))))
    if (presence === "present") missing.delete(path);
  return [...missing.values()].sort(byPath);
}

/**
 * The states that the folder may have gone back to, oldest first: the plan's start, the latest
 * revisions before the applied one, and those that the latest corrections and undos began from.
 */
async function earlierTrees({ store }: Engine, root: Root): Promise<Set<string>> {
  const revisions = await listRevisions(store.db, root.id);
  const applied = revisions.findLastIndex(({ tree }) => tree === root.applied_tree);
  const before = revisions.slice(0, Math.max(applied, 0));
  const corrected = before
    .filter((_, at) => ["correction", "undo", "redo"].includes(revisions[at + 1]?.kind ?? ""))
    .slice(-MOST_COMPARED);
  const chosen = before.filter(
    (revision, at) => at >= before.length - MOST_COMPARED || corrected.includes(revision),
  );
  return new Set([root.base_tree, ...chosen.map(({ tree }) => tree)]);
}
