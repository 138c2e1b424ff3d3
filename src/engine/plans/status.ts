import type { DecisionStatus, DecisionTree, ExplainedDecision } from "../domain/decision.js";
import { decisionOf, explainDecision, inTreeOrder } from "../domain/decision-views.js";
import { present } from "../domain/errors.js";
import { generatedMatcher } from "../domain/generated.js";
import { parseDecisionId } from "../domain/ids.js";
import type { Plan } from "../domain/plan.js";
import { costOf, sumUsage } from "../domain/usage.js";
import { countDecisions } from "../store/decisions.js";
import { listPlans, listRoots, type PlanRow, type Root } from "../store/plans.js";
import { newestRevision } from "../store/revisions.js";
import { usageByPlan } from "../store/steps.js";
import type { Engine } from "./engine.js";
import { familyOf, findPlan, locateDecision, newestGraph } from "./lookup.js";
import type { TreeOptions } from "./options.js";
import { captureStatus } from "./recording/capture-log.js";

export async function describePlan(engine: Engine, ref?: string): Promise<Plan> {
  const { plan, root } = await findPlan(engine, ref);
  const [described] = await describePlans(engine, root, [plan], await listPlans(engine.store.db));
  return present(described, `plan ${plan.id}`);
}

/** The plans of this working folder, oldest first, each followed by its child plans. */
export async function describeAllPlans(engine: Engine): Promise<Plan[]> {
  const { db } = engine.store;
  const plans = await listPlans(db);
  const described: Plan[] = [];
  for (const root of await listRoots(db)) {
    if (root.worktree !== engine.location.worktree) continue;
    const own = plans.filter(({ root_id }) => root_id === root.id);
    described.push(...(await describePlans(engine, root, own, own)));
  }
  return described;
}

async function describePlans(
  engine: Engine,
  root: Root,
  wanted: readonly PlanRow[],
  plans: readonly PlanRow[],
): Promise<Plan[]> {
  const { store } = engine;
  const revision = await newestRevision(store.db, root.id);
  const counts = await countDecisions(store.db, root.id);
  const spent = await usageByPlan(store.db, root.id);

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
      applied: root.applied_tree === revision.tree,
      left_out: root.last_look?.left_out ?? [],
      created_at: plan.created_at,
      ...(root.origin === "recorded" && !root.archived_at && { capture: captureStatus(engine) }),
    };
  });
}

export async function describeTree(
  engine: Engine,
  ref: string | undefined,
  { all, only }: TreeOptions,
): Promise<DecisionTree> {
  const { plan, family } = await findPlan(engine, ref);
  const graph = await newestGraph(engine, plan.root_id);
  const named = only?.flatMap((given) => graph.find(parseDecisionId(given) ?? given)?.id ?? []);
  const nodes = (named ? [...graph.withAncestors(named)] : graph.all()).filter(
    ({ plan_id, status }) => family.has(plan_id) && (all || status !== "superseded"),
  );
  return { plan_id: plan.id, decisions: inTreeOrder(graph, nodes).map(decisionOf) };
}

export async function describeDecision(engine: Engine, ref: string): Promise<ExplainedDecision> {
  const { root, within } = await locateDecision(engine, ref);
  const graph = await newestGraph(engine, root.id);
  return explainDecision(
    graph,
    within(graph),
    generatedMatcher(engine.settings.get("generated").value),
  );
}
