import { type Notice, openProject, type Project } from "../index.js";
import { type Cli, EXIT, type ExitStatus } from "./context.js";
import { retryCommand } from "./hints.js";
import { print, type View } from "./output.js";
import { warningLines } from "./terminal/progress.js";

export function warn({ err }: Cli, warnings: readonly string[]): void {
  err.writeLines(warnings.flatMap((text) => warningLines(err, text)));
}

/** Tells the warnings of a result, and passes it on. */
export function warned<T extends { warnings: readonly string[] }>(cli: Cli, result: T): T {
  warn(cli, result.warnings);
  return result;
}

/** A command that only reads, or that is refused, leaves a folder without a store as it is. */
export async function withProject<T>(cli: Cli, work: (project: Project) => Promise<T>): Promise<T> {
  const project = await openProject(cli.cwd, { env: cli.env, create: false });
  try {
    warn(
      cli,
      project.notices.map((notice) => describeNotice(cli, notice)),
    );
    warn(
      cli,
      project.turns.takeUntoldFailures().map((cause) => `Recording had a problem. ${cause}`),
    );
    return await work(project);
  } finally {
    await project.close();
  }
}

/** All that most commands do: ask the project, and print the answer. */
export async function show(
  cli: Cli,
  ask: (project: Project) => Promise<View>,
): Promise<ExitStatus> {
  await print(cli, await withProject(cli, ask));
  return EXIT.done;
}

function describeNotice(cli: Cli, notice: Notice): string {
  switch (notice.kind) {
    case "correction_abandoned":
      return `A correction's process died, and the plan is as it was. Try again with \`${retryCommand(cli, notice.correction_id)}\`.`;
    case "correction_cancelled":
      return "A correction's process died before it began, so it is cancelled and the plan is as it was. Run `agents plan correct` again.";
    case "apply_unfinished":
      return `An apply stopped halfway. \`agents plan apply ${notice.plan_id}\` finishes it.`;
  }
}
