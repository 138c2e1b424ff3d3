// Recording goes on in a plan of imported commits, once the folder has all of that plan.

import { stateAt } from "../../domain/ownership/from-git.js";
import { Git } from "../../files/git/git.js";
import { findCommit, headContains } from "../../files/repository/repository.js";
import { listRoots, type Root, updateRoot } from "../../store/plans.js";
import { newestRevision } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { ifUnlocked } from "../locks.js";
import { newestGraph } from "../lookup.js";
import { recordedPlan } from "./plans.js";

/** The folder's recorded plan. A newer import takes its place, unless it has recorded anything. */
export async function planToRecordIn(engine: Engine): Promise<Root | undefined> {
  const { store, location } = engine;
  const recorded = await recordedPlan(engine);
  const newest = (await listRoots(store.db)).findLast(
    ({ archived_at, received_at, worktree }) =>
      !archived_at && !received_at && worktree === location.worktree,
  );
  if (newest?.origin !== "imported") return recorded;
  if (recorded && (await newestRevision(store.db, recorded.id)).number > 1) return recorded;
  const root = await ifUnlocked(engine, newest.id, () => continueImport(engine, newest));
  return root?.origin === "recorded" ? root : recorded;
}

/**
 * Makes a recorded plan of an import, as if its last snapshot had been of its last commit. Any
 * other plan stays as it is. The caller holds the plan's lock.
 */
export async function continueImport(engine: Engine, root: Root): Promise<Root> {
  const { store, location, env } = engine;
  const { id, origin, applied_tree: tree, applying, archived_at, received_at, worktree } = root;
  if (
    origin !== "imported" ||
    applying ||
    archived_at ||
    received_at ||
    worktree !== location.worktree
  )
    return root;
  if ((await newestRevision(store.db, id)).tree !== tree) return root;
  const commits = (await newestGraph(engine, id)).all().filter((it) => it.kind === "imported");
  const head = commits.findLast(({ source_commit }) => source_commit)?.source_commit;
  const git = Git.ofUser(location.root, env);
  if (!head || !(await findCommit(git, head)) || !(await headContains(git, head))) return root;

  const repositories = { "": stateAt(head, root.branch) };
  const recording = {
    origin: "recorded" as const,
    last_snapshot: { tree, head, left_out: [], repositories },
  };
  await store.write((tx) => updateRoot(tx, id, recording));
  return { ...root, ...recording };
}
