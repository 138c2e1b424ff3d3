import type { PlanOptions } from "../../index.js";
import { confirmOrDecline } from "../confirm.js";
import type { Cli, ExitStatus } from "../context.js";
import { decisionFrom } from "../naming.js";
import { fit, oneLine } from "../terminal/text.js";
import { deletedView, newPlanView, recordedView } from "../views/record.js";
import { show, warned } from "../with-project.js";

export interface RecordFlags {
  task: string;
  choice?: string;
  rationale?: string;
  parent?: string;
  dependsOn?: string[];
  outside?: boolean;
  plan?: string;
}

export function newPlan(
  cli: Cli,
  { actor, setup, verify }: PlanOptions,
  goal: string,
): Promise<ExitStatus> {
  return show(cli, async ({ plans }) =>
    newPlanView(warned(cli, await plans.new(goal, { actor, setup, verify }))),
  );
}

export function record(cli: Cli, flags: RecordFlags): Promise<ExitStatus> {
  const { task, choice, rationale, outside, plan: plan_id } = flags;
  const parent_id = flags.parent && decisionFrom(cli, flags.parent);
  const depends_on = flags.dependsOn?.map((name) => decisionFrom(cli, name));
  return show(cli, async ({ plans }) =>
    recordedView(
      warned(
        cli,
        await plans.record({ task, choice, rationale, outside, parent_id, depends_on, plan_id }),
      ),
    ),
  );
}

export function erase(cli: Cli, { yes }: { yes?: boolean }, ref: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) => {
    const { plan_id, goal, status, parent_plan_id } = await plans.statusStored(ref);
    // Any other plan is refused below, with the reason, so there is nothing to ask.
    if (!yes && status !== "active" && parent_plan_id === null) {
      await confirmOrDecline(
        cli,
        `Erase "${fit(oneLine(goal), 30)}" and its audit trail for good?`,
      );
    }
    return deletedView(await plans.delete(plan_id));
  });
}
