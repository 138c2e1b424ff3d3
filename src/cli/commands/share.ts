import { resolve } from "node:path";
import { categoryOf } from "../../domain/errors.js";
import type { Project, PushPreview, ReceivedPlan } from "../../index.js";
import { confirmOrDecline } from "../confirm.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { tellError } from "../failure.js";
import { hintFor } from "../hints.js";
import { interruptible } from "../interruption.js";
import { defaultPlan, namingOf } from "../naming.js";
import { print } from "../output.js";
import { fit, oneLine } from "../terminal/text.js";
import {
  bundleView,
  type Named,
  pullView,
  pushPreviewLines,
  pushView,
  receivedView,
} from "../views/sharing.js";
import { show, warn, warned, withProject } from "../with-project.js";

export function exportBundle(cli: Cli, file: string, plan?: string): Promise<ExitStatus> {
  return show(cli, async ({ plans }) =>
    bundleView(await plans.exportBundle(resolve(cli.cwd, file), plan), file),
  );
}

export function importBundle(cli: Cli, file: string): Promise<ExitStatus> {
  return show(cli, async (project) => {
    const importing = () => project.plans.importBundle(resolve(cli.cwd, file));
    return receivedView(await named(project, await receiving(cli, project, importing)));
  });
}

export function push(
  cli: Cli,
  { yes, plan }: { yes?: boolean; plan?: string },
  remote?: string,
): Promise<ExitStatus> {
  const confirm = async (preview: PushPreview) => {
    cli.err.writeLines(pushPreviewLines(cli.err, preview));
    if (!yes) await confirmOrDecline(cli, `Push it to ${fit(oneLine(preview.remote), 50)}?`);
    return true;
  };
  return show(cli, async ({ plans }) => {
    const result = await interruptible((signal) =>
      plans.push({ remote, plan_id: plan, confirm, signal }),
    );
    return pushView(warned(cli, result));
  });
}

export function pull(cli: Cli, _flags: object, remote?: string): Promise<ExitStatus> {
  return withProject(cli, async (project): Promise<ExitStatus> => {
    const result = await receiving(cli, project, () =>
      interruptible((signal) => project.plans.pull({ remote, signal })),
    );
    const plans: Named[] = [];
    for (const plan of result.plans) plans.push(await named(project, plan));
    await print(cli, pullView(result, plans));
    for (const { code, message } of result.refused) tellError(cli, message, hintFor({ code }));
    const [refused] = result.refused;
    if (!refused) return EXIT.done;
    // Status 2 would claim that nothing has changed.
    return plans.length > 0 ? EXIT.failure : EXIT[categoryOf(refused.code)];
  });
}

/** Warns if what arrives takes the place of the user's own plan, which `undo` would then not mean. */
async function receiving<T>(cli: Cli, project: Project, receive: () => Promise<T>): Promise<T> {
  const own = await defaultPlan(project);
  const result = await receive();
  const now = await defaultPlan(project);
  const hasWork = own && !own.received_at && own.live_decisions > 1;
  if (hasWork && now && now.plan_id !== own.plan_id) {
    warn(cli, [
      `Commands now act on the plan that arrived, ${now.plan_id}, until yours changes. To mean yours, name it, as in \`agents plan tree ${own.plan_id}\`.`,
    ]);
  }
  return result;
}

async function named(project: Project, plan: ReceivedPlan): Promise<Named> {
  return [plan, await namingOf(project, plan.plan_id)];
}
