import { shellWord } from "../../domain/text.js";
import type { ApplyOptions } from "../../index.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { interruptible } from "../interruption.js";
import { print } from "../output.js";
import { Progress } from "../terminal/progress.js";
import { oneLine } from "../terminal/text.js";
import { applyView, branchView } from "../views/apply.js";
import { warned, withProject } from "../with-project.js";

export async function apply(cli: Cli, flags: ApplyOptions, plan?: string): Promise<ExitStatus> {
  const { markers, force, again, branch, base, all, check, verify, setup } = flags;
  const options = { markers, force, again, branch, base, all, check, verify, setup };
  const progress = new Progress(cli.err);
  const result = await withProject(cli, ({ plans }) =>
    // A first Ctrl-C stops only a check. Writing to the folder is better finished than stopped.
    interruptible((signal) =>
      plans.apply(plan, { ...options, signal, onProgress: progress.report }),
    ).finally(() => progress.stop()),
  );
  warned(cli, result);
  const command = [
    "agents plan apply",
    plan !== undefined && result.plan_id,
    base !== undefined && `--base ${oneLine(shellWord(base))}`,
    all && "--all",
    "--branch",
  ].filter(Boolean);
  await print(
    cli,
    branch === undefined ? applyView(result) : branchView(result, command.join(" ")),
  );
  return result.check?.status === "failed" ? EXIT.failure : EXIT.done;
}
