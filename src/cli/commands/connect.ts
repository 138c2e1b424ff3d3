import { AGENT_TITLES, type AgentName, parseAgent } from "../../connect/agents.js";
import * as connection from "../../connect/connection.js";
import { interrupted } from "../../domain/errors.js";
import type { Project } from "../../index.js";
import { askYesNo } from "../confirm.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { thisInstallation } from "../installation.js";
import { offerCheck, suggestCheck } from "../offer-check.js";
import { print } from "../output.js";
import { connectionView } from "../views/connection.js";
import { sessionImportView } from "../views/import.js";
import { warn, warned, withProject } from "../with-project.js";

export function connect(cli: Cli, flags: { remove?: boolean }, name: string): Promise<ExitStatus> {
  const agent = parseAgent(name);
  const installation = thisInstallation();
  const change = flags.remove ? connection.disconnect : connection.connect;
  return withProject(cli, async (project) => {
    const result = await change(project, { agent, installation, cwd: cli.cwd, env: cli.env });
    warn(cli, result.warnings);
    await print(cli, connectionView(result, project.folder));
    if (result.plan_id === null) return EXIT.done;
    await offerImport(cli, project, agent, result.plan_id);
    await (cli.isInteractive ? offerCheck : suggestCheck)(cli, project, {});
    return EXIT.done;
  });
}

/** After the first hook, it is too late for turns that were made since the plan last changed. */
async function offerImport(cli: Cli, { plans }: Project, agent: AgentName, plan_id: string) {
  const { err } = cli;
  if ((await plans.countSessions(agent, plan_id)) === 0) return;
  const isEmpty = (await plans.statusStored(plan_id)).live_decisions === 1;
  const when = isEmpty ? "before" : "since the plan last changed";
  const found = `${AGENT_TITLES[agent]} has worked in this folder ${when}.`;
  const agreed = cli.isInteractive && (await askYesNo(cli, `${found} Import those sessions?`));
  if (agreed === null) throw interrupted();
  if (agreed) {
    const view = sessionImportView(warned(cli, await plans.importSessions(agent)));
    return err.writeLines([...view.rich(err), ""]);
  }
  err.writeLines([
    cli.isInteractive ? "To import them later, run:" : `${found} To import those sessions, run:`,
    `  ${err.paint("cyan", `agents plan import --from ${agent}`)}`,
  ]);
}
