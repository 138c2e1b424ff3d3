// Chooses the commits from which a branch is made: those up to HEAD, or those of the plan's own time.

import { ValueError } from "../../../domain/errors.js";
import { listed } from "../../../domain/text.js";
import { currentBranch } from "../../../files/location.js";
import type { Exchange } from "../../../files/repository/exchange.js";
import { findCommit, headContains } from "../../../files/repository/repository.js";
import type { Engine } from "../../engine.js";
import type { ApplyOptions } from "../../options.js";
import { type Ending, mergedEnding, recordedEnding } from "./ending.js";
import { findOwnCommits, type Limits, type OwnCommits } from "./own-commits.js";
import type { PlanWork } from "./plan-work.js";
import { type Remade, remakeCommits } from "./remake.js";

/** What one call works with. */
export interface Job {
  engine: Engine;
  exchange: Exchange;
  plan: PlanWork;
  limits: Limits;
  options: ApplyOptions;
  warnings: string[];
}

interface Chosen {
  own: OwnCommits;
  remade: Remade;
  ending: Ending;
}

export async function chooseCommits(job: Job): Promise<Chosen> {
  const { exchange, plan, limits, warnings } = job;
  const head = await findCommit(exchange.git, "HEAD");
  if (plan.followsFolder) return upTo(job, head);

  const imported = [...plan.sources.keys()].at(-1);
  const ownTip = imported && (await findCommit(exchange.git, imported)) ? imported : limits.start;
  if (head === null || head === ownTip) return upTo(job, ownTip);
  const today = await upTo(job, head);
  const hasOwnTip = ownTip !== null || !plan.lacksStart;
  if (hasOwnTip && !(await belongsOnHead(job, today.own))) return upTo(job, ownTip);
  const { conflicts } = today.ending;
  if (conflicts.length === 0) return today;
  if (!hasOwnTip) {
    throw new ValueError(
      `The plan conflicts with HEAD in ${listed(conflicts, 10)}, and this repository lacks the commit that it started from.`,
      {
        hint: `Switch to a branch that has the plan's work, or merge it into your files with \`agents plan apply --markers ${plan.root.id}\`.`,
      },
    );
  }
  warnings.push(
    `The plan conflicts with later commits in ${listed(conflicts, 10)}, so the branch lacks those commits. Rebase it to settle that.`,
  );
  return upTo(job, ownTip);
}

async function upTo(
  { engine, exchange, plan, limits, options }: Job,
  tip: string | null,
): Promise<Chosen> {
  const own = await findOwnCommits(plan, exchange, tip, limits);
  const remade = await remakeCommits(plan, exchange, own);
  // Before the first commit, the whole project is uncommitted.
  const ending = plan.followsFolder
    ? await recordedEnding(engine, plan, remade.head, options.all || tip === null)
    : await mergedEnding(plan, remade.head);
  return { own, remade, ending };
}

async function belongsOnHead(
  { engine, exchange, plan, limits }: Job,
  { commits, baseStanding }: OwnCommits,
): Promise<boolean> {
  const { origin, branch, received_at } = plan.root;
  const isInBase = await plan.work.isIn(baseStanding.files);
  // The point of an import is to change its commits, and not to add a correction on top of them.
  if (origin === "imported") return commits.length > 0 && (!isInBase || limits.given !== null);
  if (commits.length > 0 || isInBase) return true;
  if (limits.start !== null && !(await headContains(exchange.git, limits.start))) return false;
  return received_at !== null || (await currentBranch(engine.location, engine.env)) === branch;
}
