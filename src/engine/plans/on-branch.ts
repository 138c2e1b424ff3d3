// Keeps a plan's changes from being written into a branch that they were not made for.

import { ValueError } from "../../domain/errors.js";
import { shellWord } from "../../domain/text.js";
import { Git } from "../../files/git/git.js";
import { currentBranch } from "../../files/location.js";
import { findCommit, headContains } from "../../files/repository/repository.js";
import { type CorrectionOptions, listCorrections } from "../../store/corrections.js";
import type { Root } from "../../store/plans.js";
import { listRevisions } from "../../store/revisions.js";
import type { Engine } from "../engine.js";

/** Where in git a recorded plan's folder was at its last snapshot. */
export function placeOf({ origin, last_snapshot }: Root): CorrectionOptions["made_on"] {
  const top = origin === "recorded" ? last_snapshot?.repositories?.[""] : undefined;
  return top && { branch: top.branch, head: top.head };
}

/**
 * A recorded plan is of all branches, so for it only a correction that waits to be applied counts.
 * `otherwise` ends the hint's sentence with what the user can do instead of switching back.
 */
export async function assertOnBranch(engine: Engine, root: Root, otherwise: string): Promise<void> {
  if (root.origin !== "recorded") return assertAt(engine, root, "The plan", undefined, otherwise);
  const revisions = await listRevisions(engine.store.db, root.id);
  if (root.applied_tree === revisions.at(-1)?.tree) return;
  const last = revisions.findLast(({ correction_id }) => correction_id !== null)?.correction_id;
  if (last) await assertOnBranchOf(engine, root, last, otherwise);
}

/** A branch that has grown from where a correction was made counts too, as does a new name. */
export async function assertOnBranchOf(
  engine: Engine,
  root: Root,
  id: string,
  otherwise: string,
): Promise<void> {
  const [correction] = await listCorrections(engine.store.db, { id });
  await assertAt(
    engine,
    root,
    `The correction of ${correction?.target_decision_id}`,
    correction?.made_on,
    otherwise,
  );
}

async function assertAt(
  { location, env }: Engine,
  root: Root,
  what: string,
  place: CorrectionOptions["made_on"],
  otherwise: string,
): Promise<void> {
  const { branch, head } = place ?? { branch: root.branch, head: null };
  if ((branch === null && head === null) || location.gitDir === null) return;
  const current = await currentBranch(location, env);
  if (current !== null && current === branch) return;
  const git = Git.ofUser(location.root, env);
  if (head && (await findCommit(git, head)) && (await headContains(git, head))) return;
  const back =
    branch && (await findCommit(git, `refs/heads/${branch}`))
      ? shellWord(branch)
      : head && (await findCommit(git, head)) && `--detach ${head}`;
  const hint = back
    ? `Switch back with \`git switch ${back}\`, or ${otherwise}.`
    : `That branch is gone, but you can ${otherwise}.`;
  throw new ValueError(
    `${what} was made on ${branch ? `the branch ${branch}` : "a detached HEAD"}, and the folder is on ${current ?? "a detached HEAD"}.`,
    { code: "wrong_branch", plan_id: root.id, hint },
  );
}
