import type { DecisionStatus } from "../../domain/decision/decision.js";
import { present } from "../../domain/errors.js";
import type { Plan } from "../../domain/plan/plan.js";
import { costOf, sumUsage } from "../../domain/step/budget.js";
import { countDecisions } from "../../store/decisions.js";
import { listPlans, listRoots, type PlanRow, type Root } from "../../store/plans.js";
import { newestRevision } from "../../store/revisions.js";
import { usageByPlan } from "../../store/steps.js";
import type { Engine } from "../engine.js";
import { familyOf, findPlan } from "../lookup.js";
import { captureStatus } from "../recording/capture-log.js";
import { isRecording } from "../recording/plans.js";
import { lastApplied, lookUpApplied } from "./in-folder.js";

/** Unless it `readsFolder`, which can be slow, `applied` is only what the last apply left. */
export async function describePlan(
  engine: Engine,
  ref?: string,
  { readsFolder = true } = {},
): Promise<Plan> {
  const { plan, root } = await findPlan(engine, ref);
  const plans = await listPlans(engine.store.db);
  const [described] = await describePlans(engine, root, [plan], plans, readsFolder);
  return present(described, `plan ${plan.id}`);
}

/** The plans of this working folder, oldest first, each followed by its child plans. */
export async function describeAllPlans(
  engine: Engine,
  { readsFolder = true } = {},
): Promise<Plan[]> {
  const { db } = engine.store;
  const plans = await listPlans(db);
  const described: Plan[] = [];
  for (const root of await listRoots(db)) {
    if (root.worktree !== engine.location.worktree) continue;
    const own = plans.filter(({ root_id }) => root_id === root.id);
    described.push(...(await describePlans(engine, root, own, own, readsFolder)));
  }
  return described;
}

async function describePlans(
  engine: Engine,
  root: Root,
  wanted: readonly PlanRow[],
  plans: readonly PlanRow[],
  readsFolder: boolean,
): Promise<Plan[]> {
  const { store } = engine;
  const revision = await newestRevision(store.db, root.id);
  const counts = await countDecisions(store.db, root.id);
  const spent = await usageByPlan(store.db, root.id);
  const inFolder = readsFolder
    ? await lookUpApplied(engine, root, revision.tree)
    : lastApplied(root, revision.tree);

  return wanted.map((plan) => {
    const family = familyOf(plan, plans);
    // Steps of an attempt that failed may name a child plan that never came to be.
    const holds = ({ plan_id }: { plan_id: string }) => plan.id === root.id || family.has(plan_id);
    const count = (status: DecisionStatus) =>
      counts
        .filter((row) => row.status === status && holds(row))
        .reduce((sum, row) => sum + row.count, 0);
    const [open, live] = [count("open"), count("live")];
    return {
      plan_id: plan.id,
      goal: plan.goal,
      status: open + live === 0 ? "superseded" : root.archived_at ? "archived" : "active",
      origin: root.origin,
      parent_plan_id: plan.parent_id,
      revision: revision.number,
      open_decisions: open,
      live_decisions: live,
      ...costOf(sumUsage(spent.filter(holds).map(({ usage }) => usage))),
      verify: revision.verify,
      actor: root.settings.actor ?? root.last_actor,
      ...inFolder,
      left_out: root.last_snapshot?.left_out ?? [],
      ...(root.last_snapshot?.unreadable && { unreadable: root.last_snapshot.unreadable }),
      created_at: plan.created_at,
      branch: root.branch,
      ...(root.received_at && { received_at: root.received_at }),
      ...(root.diverged_from && { diverged_from: root.diverged_from }),
      ...(isRecording(root) && { capture: captureStatus(engine) }),
    };
  });
}
