import { categoryOf } from "../domain/errors.js";
import type { FollowingApply, Project, StepOptions } from "../index.js";
import { withActor } from "./choose-actor.js";
import { type Cli, EXIT, type ExitStatus } from "./context.js";
import { tellError } from "./failure.js";
import { hintFor } from "./hints.js";
import { interruptible } from "./interruption.js";
import { Progress } from "./terminal/progress.js";
import { warn } from "./with-project.js";

/** The flags of every command that runs steps. */
export type StepFlags = Omit<StepOptions, "signal" | "onProgress">;

/** Runs an operation with live progress, Ctrl-C, and an offer of actors where none is set. */
export function runningSteps<T>(
  cli: Cli,
  project: Project,
  { actor, setup, verify, jobs, budget, shell, apply }: StepFlags,
  operation: (options: StepOptions) => Promise<T>,
): Promise<T> {
  const progress = new Progress(cli.err);
  return withActor(cli, project, () =>
    interruptible((signal) =>
      operation({
        actor,
        setup,
        verify,
        jobs,
        budget,
        shell,
        apply,
        signal,
        onProgress: progress.report,
      }),
    ),
  ).finally(() => progress.stop());
}

/** Tells how the apply after some work went, and gives the exit status. The work stands either way. */
export function reportApply(cli: Cli, apply: FollowingApply | undefined): ExitStatus {
  if (!apply) return EXIT.done;
  const { warnings, error, plan_id } = apply;
  warn(cli, warnings);
  if (!error) return EXIT.done;
  // The command that was typed has done its work, and only the apply is to be run again.
  const hint = hintFor({ ...error, details: { plan_id } }).replace(
    /(?<=run )the command again/i,
    `\`agents plan apply ${plan_id}\``,
  );
  tellError(cli, error.message, hint);
  // Status 2 would claim that nothing has changed.
  const category = categoryOf(error.code);
  return category === "input" ? EXIT.conflict : EXIT[category];
}
