// The commits of a new branch, before they are written.

import type { VerifyStatus } from "../../../domain/plan/plan.js";
import { joinWordings, readMessage, type Wording } from "../../../files/git/commit.js";
import type { Source } from "./own-commits.js";

export interface Planned {
  /** In the user's repository. */
  tree: string;
  wording: Wording;
  /** Null stands for the commit before it on the branch. A merge has others too. */
  parents: (string | null)[];
  source: Source | null;
  decision_id: string | null;
  folded?: string[];
  verify?: VerifyStatus;
}

/** How many commits at the start are the user's own, unchanged and `existing` in the repository. */
export function countUnchanged(
  planned: readonly Planned[],
  base: string | null,
  existing: ReadonlySet<string>,
): number {
  const at = planned.findIndex(({ tree, parents, source }, at) => {
    const before = at === 0 ? base : planned[at - 1]?.source?.id;
    const wanted = parents.flatMap((parent) => parent ?? before ?? []);
    return (
      source?.commit.tree !== tree ||
      !existing.has(source.id) ||
      source.commit.parents.join() !== wanted.join()
    );
  });
  return at === -1 ? planned.length : at;
}

/** One commit in the place of several. */
export function fold(earlier: readonly Planned[], last: Planned): Planned {
  const all = [...earlier, last];
  const [first = last, ...rest] = all;
  if (rest.length === 0) return last;
  return {
    ...last,
    wording: joinWordings(first.wording, ...rest.map(({ wording }) => wording)),
    parents: [...new Set(all.flatMap(({ parents }) => parents))],
    source: first.source,
    decision_id: all.find(({ decision_id }) => decision_id !== null)?.decision_id ?? null,
    folded: all.map(({ wording }) => readMessage(wording).subject),
  };
}
