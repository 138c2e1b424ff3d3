import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseAgent } from "../../connect/agents.js";
import { ValueError } from "../../domain/errors.js";
import type { SessionImportOptions } from "../../index.js";
import type { Cli, ExitStatus } from "../context.js";
import { blameView } from "../views/blame.js";
import { exportView } from "../views/export.js";
import { importView, sessionImportView } from "../views/import.js";
import { show, warned } from "../with-project.js";

interface ImportFlags extends SessionImportOptions {
  from?: string[];
  bundle?: string;
}

export async function importPlan(
  cli: Cli,
  flags: ImportFlags,
  range?: string,
): Promise<ExitStatus> {
  const { from, transcript, bundle, goal, actor, setup, verify } = flags;
  if (bundle !== undefined) {
    if ((range ?? from ?? transcript ?? goal ?? actor ?? setup ?? verify) === undefined)
      return (await import("./share.js")).importBundle(cli, bundle);
    throw new ValueError("A bundle holds a whole plan, so it takes no range or other flag.", {
      code: "usage",
    });
  }
  const options = { goal, actor, setup, verify };
  const refuse = (problem: string) =>
    new ValueError(problem, {
      code: "usage",
      hint: "Name a range of commits, such as main..HEAD, or an agent, as in --from claude.",
    });
  if (from && range !== undefined)
    throw refuse("Commits and sessions cannot be imported together.");
  if (from) {
    // Otherwise V8 lets the garbage of a long import grow to several times what is in use.
    (await import("node:v8")).setFlagsFromString("--heap-growing-percent=25");
    const file = transcript === undefined ? undefined : resolve(cli.cwd, transcript);
    return show(cli, async ({ plans }) => {
      const result = await plans.importSessions(from, { ...options, transcript: file });
      return sessionImportView(warned(cli, result), await unconnectedOf(cli, from));
    });
  }
  if (transcript !== undefined) throw refuse("--transcript needs --from, to say whose it is.");
  if (range === undefined) throw refuse("Nothing to import was named.");
  if (existsSync(resolve(cli.cwd, range))) {
    throw new ValueError(`${range} is a path, and not a range of commits.`, {
      code: "invalid_range",
      hint: "Put --bundle before a plan's bundle, or --from claude --transcript before a session's file.",
    });
  }
  return show(cli, async ({ plans }) => importView(await plans.import(range, options)));
}

async function unconnectedOf({ cwd, env }: Cli, names: readonly string[]): Promise<string[]> {
  const { checkHooks } = await import("../../connect/check-hooks.js");
  const connected = new Set((await checkHooks(cwd, env)).map(({ name }) => name));
  return names.map(parseAgent).filter((agent) => !connected.has(agent));
}

export function blame(cli: Cli, { plan }: { plan?: string }, file: string): Promise<ExitStatus> {
  // A file's own name may end in a colon and digits.
  const place = existsSync(resolve(cli.cwd, file)) ? null : /^(.+):(\d+)$/s.exec(file);
  const line = place ? Number(place[2]) : undefined;
  return show(cli, async ({ plans }) =>
    blameView(await plans.blame(place?.[1] ?? file, { plan_id: plan, line, cwd: cli.cwd })),
  );
}

export async function exportPlan(
  cli: Cli,
  { bundle }: { bundle?: string },
  plan?: string,
): Promise<ExitStatus> {
  if (bundle !== undefined) return (await import("./share.js")).exportBundle(cli, bundle, plan);
  return show(cli, async ({ plans }) => exportView(await plans.export(plan)));
}
