import type { Cli, ExitStatus } from "../context.js";
import { namingOf } from "../naming.js";
import { auditTrailView } from "../views/correction.js";
import { decisionView } from "../views/decision.js";
import { diffView } from "../views/diff.js";
import { logView } from "../views/log.js";
import { planListView, planView } from "../views/plan.js";
import { treeView } from "../views/tree.js";
import { show } from "../with-project.js";

export function list(cli: Cli): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => planListView(await plans.list()));
}

export function status(cli: Cli, _flags: object, ref?: string): Promise<ExitStatus> {
  return show(cli, async (project) => {
    const plan = await project.plans.status(ref);
    return planView(plan, ref === undefined ? "" : await namingOf(project, plan.plan_id));
  });
}

export function tree(cli: Cli, { all }: { all?: boolean }, plan?: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => treeView(await plans.tree(plan, { all })));
}

export function explain(cli: Cli, _flags: object, decision: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => decisionView(await plans.explain(decision)));
}

export function log(cli: Cli, _flags: object, plan?: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => logView(await plans.log(plan)));
}

export function corrections(cli: Cli, _flags: object, plan?: string): Promise<ExitStatus> {
  return show(cli, async (project) => auditTrailView(await project.corrections.list(plan)));
}

export function diff(
  cli: Cli,
  {
    stat = false,
    correction,
    decision,
  }: { stat?: boolean; correction?: string; decision?: string },
  plan?: string,
): Promise<ExitStatus> {
  return show(cli, async ({ plans }) =>
    diffView(await plans.diff(plan, { correction, decision }), stat),
  );
}
