// Which recorded plan a folder records in, and which others may hold the history of its files.

import { currentBranch } from "../../files/location.js";
import { listRoots, type Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";

const MOST_OTHERS = 20;

/** A plan that was recorded elsewhere takes in nothing of this folder, whose other files it never had. */
export const isRecording = ({ origin, archived_at, received_at }: Root) =>
  origin === "recorded" && !archived_at && !received_at;

/** In store format 1 each branch had a plan, until one of them took this folder's next snapshot. */
function isOfOneBranch({ origin, last_snapshot }: Root): boolean {
  return origin === "recorded" && last_snapshot?.repositories === undefined;
}

/** The plan that all conversations in this folder share, whichever branch it is on. */
export async function recordedPlan({ store, location, env }: Engine): Promise<Root | undefined> {
  const roots = (await listRoots(store.db)).filter(
    (root) => isRecording(root) && root.worktree === location.worktree,
  );
  const shared = roots.findLast((root) => !isOfOneBranch(root));
  if (shared || roots.length < 2) return shared ?? roots[0];
  const branch = await currentBranch(location, env);
  return roots.findLast((root) => root.branch === branch) ?? roots.at(-1);
}

/** Of each other worktree, and each other branch that a plan began on, the newest plan. */
export async function otherPlans({ store }: Engine, own: Root): Promise<Root[]> {
  if (!isRecording(own)) return [];
  const placeOf = ({ worktree, branch }: Root) => JSON.stringify([worktree, branch]);
  const roots = (await listRoots(store.db)).filter(isRecording);
  const newest = new Map(roots.map((root) => [placeOf(root), root]));
  newest.delete(placeOf(own));
  // `plan new` starts afresh, so the earlier plans of its folder stay out of it.
  const mayJoin = (root: Root) => root.worktree !== own.worktree || isOfOneBranch(root);
  return [...newest.values()].filter(mayJoin).slice(-MOST_OTHERS);
}
