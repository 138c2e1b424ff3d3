// Makes the user's commits again, each with the corrected form of its work.

import type { Files, Standing } from "../../../domain/branch/corrected-work.js";
import { sameFile } from "../../../domain/change.js";
import { isUnrecorded } from "../../../domain/recording.js";
import { EMPTY_TREE } from "../../../files/git/trees.js";
import type { Exchange } from "../../../files/repository/exchange.js";
import { contains } from "../../../files/repository/repository.js";
import type { OwnCommit, OwnCommits, Source } from "./own-commits.js";
import type { PlanWork } from "./plan-work.js";
import type { Planned } from "./planned.js";

export interface Dropped extends Source {
  reason: "removed" | "fixup";
}

export interface Remade {
  /** The base's tree, corrected. It differs where the base holds work that was corrected. */
  baseTree: string;
  planned: Planned[];
  dropped: Dropped[];
  /** The last commit, with its corrected files and their tree. */
  head: { standing: Standing; files: Files; tree: string; clashes: string[] };
  /** The commits whose own lines stand where a correction changed others. */
  clashing: (Source & { paths: string[] })[];
}

export async function remakeCommits(
  plan: PlanWork,
  exchange: Exchange,
  { base, baseStanding, commits, isShared }: OwnCommits,
): Promise<Remade> {
  const { work } = plan;
  const correct = async (standing: Standing, tree: string) => {
    const { files, clashes } = await work.correct(standing);
    const changed = [...files].filter(
      ([path, it]) => !sameFile(it, standing.files.get(path) ?? null),
    );
    return { standing, files, clashes, tree: await exchange.write(tree, new Map(changed)) };
  };
  let was = base?.commit.tree ?? EMPTY_TREE;
  let head = await correct(baseStanding, was);
  const remade: Omit<Remade, "head"> = {
    baseTree: head.tree,
    planned: [],
    dropped: [],
    clashing: [],
  };
  let firstChanged: string | undefined;

  /** A merge stays one, unless its other side would bring the uncorrected work back into history. */
  const parentsOf = async ({ id, commit, follows }: OwnCommit, bringsCorrected: boolean) => {
    const parents: Planned["parents"] = follows === null ? [null] : [];
    for (const parent of commit.parents) {
      const isClean = async () =>
        !bringsCorrected && !(firstChanged && (await contains(exchange.git, parent, firstChanged)));
      if (parent === follows) parents.push(null);
      else if ((isShared(parent) && !plan.sources.has(id)) || (await isClean()))
        parents.push(parent);
    }
    return parents;
  };

  for (const own of commits) {
    const { id, commit, standing } = own;
    const before = head;
    head = await correct(standing, commit.tree);
    const isNew = (position: number) =>
      work.holds(standing, position) && !work.holds(before.standing, position);
    const parents = await parentsOf(own, commit.tree !== was && plan.corrected.some(isNew));
    const wasEmpty = commit.tree === was && commit.parents.length < 2;
    if (head.tree === before.tree && parents.length < 2 && !wasEmpty) {
      const isFixup = [...standing.files].every(
        ([path, file]) =>
          sameFile(file, before.standing.files.get(path) ?? null) ||
          sameFile(file, head.files.get(path) ?? null),
      );
      remade.dropped.push({ id, commit, reason: isFixup ? "fixup" : "removed" });
    } else {
      const decision_id = firstDecision(plan, isNew);
      remade.planned.push({ tree: head.tree, wording: commit, parents, source: own, decision_id });
      const paths = head.clashes.filter((path) => !before.clashes.includes(path));
      if (paths.length > 0) remade.clashing.push({ id, commit, paths });
    }
    if (head.tree !== commit.tree) firstChanged ??= id;
    was = commit.tree;
  }
  return { ...remade, head };
}

function firstDecision({ steps, late }: PlanWork, isNew: (position: number) => boolean) {
  const moved = late.flatMap((it) => (!it.isEdit && isNew(it.belongsAt) ? it.position : []));
  const held = steps.filter(
    ({ position, changes, decision }) =>
      (changes.length > 0 || decision?.source_commit) &&
      (isNew(position) || moved.includes(position)),
  );
  const step =
    held.find(({ maker }) => maker === "agent") ?? held.find(({ maker }) => maker === "user");
  const id = step?.decision?.id;
  return id === undefined || isUnrecorded(id) ? null : id;
}
