import { checkHooks } from "../../connect/check-hooks.js";
import { examineProject } from "../../project.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { print } from "../output.js";
import { checksView, gcView } from "../views/maintenance.js";
import { show } from "../with-project.js";

export async function doctor(cli: Cli): Promise<ExitStatus> {
  const checks = await examineProject(cli.cwd, cli.env);
  // Without git, the project's folder cannot be found.
  if (checks[0]?.status !== "failed") checks.push(...(await checkHooks(cli.cwd, cli.env)));
  const ok = checks.every(({ status }) => status !== "failed");
  await print(cli, checksView({ ok, checks }));
  return ok ? EXIT.done : EXIT.failure;
}

export function gc(cli: Cli): Promise<ExitStatus> {
  return show(cli, async (project) => gcView(await project.gc()));
}
