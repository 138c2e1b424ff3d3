import { asRegraftError, categoryOf } from "../../domain/errors.js";
import type { Project, RunOptions, RunResult } from "../../index.js";
import type { Cli, ExitStatus } from "../context.js";
import { reportFailure } from "../failure.js";
import { namingOf } from "../naming.js";
import { offerCheck, suggestCheck } from "../offer-check.js";
import { print } from "../output.js";
import { reportApply, runningSteps, type StepFlags } from "../running.js";
import { runView } from "../views/plan.js";
import { withProject } from "../with-project.js";

export interface RunFlags extends StepFlags {
  steps?: number;
}

export function run(cli: Cli, flags: RunFlags, goal: string): Promise<ExitStatus> {
  return runAndReport(cli, flags, (project, options) => project.plans.run(goal, options));
}

export function resume(cli: Cli, flags: RunFlags, plan?: string): Promise<ExitStatus> {
  return runAndReport(cli, flags, (project, options) => project.plans.resume(plan, options), {
    plan_id: plan,
  });
}

function runAndReport(
  cli: Cli,
  flags: RunFlags,
  operation: (project: Project, options: RunOptions) => Promise<RunResult>,
  subject?: { plan_id?: string },
): Promise<ExitStatus> {
  return withProject(cli, async (project) => {
    await offerCheck(cli, project, flags, subject);
    let plan: RunResult;
    try {
      plan = await runningSteps(cli, project, flags, (options) =>
        operation(project, { ...options, steps: flags.steps }),
      );
    } catch (thrown) {
      const { code, details } = asRegraftError(thrown);
      const hadBegun = ["failure", "interrupt"].includes(categoryOf(code));
      if (!hadBegun || details.plan_id === undefined) throw thrown;
      return reportFailure(
        cli,
        thrown,
        `agents plan resume${await namingOf(project, details.plan_id)}`,
      );
    }
    const status = reportApply(cli, plan.apply);
    await print(cli, runView(plan, await namingOf(project, plan.plan_id)));
    if (plan.verify === "not_run")
      await suggestCheck(cli, project, flags, { plan_id: plan.plan_id });
    return status;
  });
}
