// Runs the project's check on the commits of a new branch, and folds each that fails into the next.

import { readMessage } from "../../../files/git/commit.js";
import type { Exchange } from "../../../files/repository/exchange.js";
import { missingSetupError, runCheck } from "../../checks/check.js";
import { passes } from "../../checks/known.js";
import type { CommandFailure, Session } from "../../steps/session.js";
import type { PlanWork } from "./plan-work.js";
import { fold, type Planned } from "./planned.js";

export interface Checked {
  planned: Planned[];
  /** How the branch's last files fail. */
  failure: CommandFailure | null;
}

/**
 * The first `unchanged` commits are the user's own, and are not checked. Failing commits at the end
 * stay apart, since no fold could make them pass. `last` is the tree that the branch ends with.
 */
export async function checkCommits(
  session: Session,
  { tree: like, isOfFolder }: PlanWork,
  exchange: Exchange,
  planned: readonly Planned[],
  { unchanged, last }: { unchanged: number; last: string },
): Promise<Checked> {
  const check = async (committed: string, text: string) => {
    const tree = await exchange.toStore(committed, like, isOfFolder);
    if (passes(session, tree).isKnown()) return null;
    if (!session.checked.has(tree)) session.emit({ type: "note", text });
    return runCheck(session, tree);
  };

  // A check that lacks its setup would fail every commit, so the last goes first.
  const failure = await check(last, "Checking the last commit");
  const missing = failure && missingSetupError(failure);
  if (missing) throw missing;

  // The last commit gets its verdict even if it is unchanged.
  const first = Math.min(unchanged, Math.max(planned.length - 1, 0));
  const checked = planned.slice(0, first);
  let failing: Planned[] = [];
  for (const commit of planned.slice(first)) {
    if (await check(commit.tree, `Checking "${readMessage(commit.wording).subject}"`)) {
      failing.push({ ...commit, verify: "failed" });
      continue;
    }
    checked.push(fold(failing, { ...commit, verify: "passed" }));
    failing = [];
  }
  return { planned: [...checked, ...failing], failure };
}
