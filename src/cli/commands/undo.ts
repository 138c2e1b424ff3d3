import { present } from "../../domain/errors.js";
import type { Project, UndoOptions, UndoResult } from "../../index.js";
import type { Cli, ExitStatus } from "../context.js";
import { interruptible } from "../interruption.js";
import { namingOf } from "../naming.js";
import { print } from "../output.js";
import { reportApply } from "../running.js";
import { rewoundView } from "../views/log.js";
import { warn, withProject } from "../with-project.js";

export function undo(cli: Cli, { to, apply }: UndoOptions, plan?: string): Promise<ExitStatus> {
  return rewindAndReport(cli, ({ plans }) => plans.undo(plan, { to, apply }));
}

export function redo(cli: Cli, { apply }: UndoOptions, plan?: string): Promise<ExitStatus> {
  return rewindAndReport(cli, ({ plans }) => plans.redo(plan, { apply }));
}

function rewindAndReport(cli: Cli, operation: (project: Project) => Promise<UndoResult>) {
  return withProject(cli, async (project): Promise<ExitStatus> => {
    const plan = await interruptible(() => operation(project));
    warn(cli, plan.warnings);
    const revision = present(
      (await project.plans.log(plan.plan_id))[plan.revision - 1],
      "the new revision",
    );
    const status = reportApply(cli, plan.apply);
    await print(cli, rewoundView(plan, revision, await namingOf(project, plan.plan_id)));
    return status;
  });
}
