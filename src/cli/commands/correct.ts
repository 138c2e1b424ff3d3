import {
  MODE_RULES,
  type ModeName,
  parseMode,
  type Strategy,
} from "../../domain/correction/modes.js";
import { categoryOf, ValueError } from "../../domain/errors.js";
import { shellWord } from "../../domain/text.js";
import type {
  CorrectionDryRunReport,
  CorrectionResult,
  CorrectOptions,
  Project,
} from "../../index.js";
import { askYesNo, needsConfirmation } from "../confirm.js";
import { type Cli, EXIT, type ExitStatus } from "../context.js";
import { tellError } from "../failure.js";
import { type GuidanceFlags, readGuidance } from "../guidance.js";
import { hintFor, retryCommand } from "../hints.js";
import { decisionFrom, namingOf } from "../naming.js";
import { offerCheck, suggestCheck } from "../offer-check.js";
import { print } from "../output.js";
import { reportApply, runningSteps, type StepFlags } from "../running.js";
import { resultView } from "../views/correction.js";
import { dryRunView, impactLines, partShown } from "../views/impact.js";
import { show, warn, withProject } from "../with-project.js";

interface ConfirmFlags extends StepFlags {
  yes?: boolean;
  markers?: boolean;
}

export interface CorrectFlags extends ConfirmFlags, GuidanceFlags {
  mode?: ModeName;
  dryRun?: boolean;
  plan?: string;
  include?: string[];
  keep?: string[];
  strategy?: Strategy | "auto";
  use?: string[];
  choice?: string;
}

export interface RetryFlags extends ConfirmFlags {
  fresh?: boolean;
}

export async function correct(
  cli: Cli,
  flags: CorrectFlags,
  decision?: string,
): Promise<ExitStatus> {
  const { plan: plan_id, strategy, choice, actor, markers } = flags;
  const [include, keep, use] = [flags.include, flags.keep, flags.use].map((names) =>
    names?.map((name) => decisionFrom(cli, name)),
  );
  const input = {
    ...(await aimOf(cli, flags, decision)),
    plan_id,
    include,
    keep,
    strategy,
    use,
    choice,
  };
  if (flags.dryRun) {
    return show(cli, async (project) => {
      const report = await project.corrections.generateDryRunReport(input, { actor, markers });
      warn(cli, report.warnings);
      return dryRunView(report, cli.format === "rich" ? await treeFor(project, report) : []);
    });
  }
  return withProject(cli, async (project) => {
    if (!flags.yes && !cli.isInteractive) {
      // Bad input is the more useful thing to hear of.
      await project.corrections.generateDryRunReport(input, { actor });
      throw needsConfirmation();
    }
    await offerCheck(cli, project, flags, { plan_id, decision_id: input.target_decision_id });
    return confirmAndRun(cli, project, flags, (options) =>
      project.corrections.correct(input, options),
    );
  });
}

/** What is to be corrected, and how. Where no decision is named, it asks for all that is missing. */
async function aimOf(cli: Cli, flags: CorrectFlags, decision?: string) {
  const guidance = await readGuidance(cli, flags);
  if (decision !== undefined && guidance !== undefined) {
    return {
      target_decision_id: decisionFrom(cli, decision),
      mode: flags.mode,
      guidance,
    };
  }
  if (decision !== undefined) {
    throw new ValueError("A correction needs --guidance.", {
      code: "usage",
      hint: 'Say what should be different: -g "Use FastAPI instead of Flask".',
    });
  }
  if (!cli.isInteractive || flags.guidance === "-") {
    throw new ValueError("No decision is named, and there is no terminal to pick one on.", {
      code: "usage",
      hint: `Name one, such as DEC-002. \`agents plan tree${flags.plan ? ` ${shellWord(flags.plan)}` : ""}\` lists them.`,
    });
  }
  const { askGuidance, pickDecision, pickMode } = await import("../picker.js");
  const target = await withProject(cli, ({ plans }) => pickDecision(cli, plans, flags.plan));
  const mode = flags.mode ? parseMode(flags.mode) : await pickMode(cli);
  return {
    target_decision_id: target.decision_id,
    mode,
    guidance: guidance ?? (await askGuidance(cli, mode, target)),
  };
}

export function retry(cli: Cli, flags: RetryFlags, correction: string): Promise<ExitStatus> {
  if (!flags.yes && !cli.isInteractive) throw needsConfirmation("Go ahead with --yes.");
  return withProject(cli, (project) =>
    confirmAndRun(cli, project, flags, (options) =>
      project.corrections.retry(correction, { ...options, fresh: flags.fresh }),
    ),
  );
}

async function confirmAndRun(
  cli: Cli,
  project: Project,
  flags: ConfirmFlags,
  operation: (options: CorrectOptions) => Promise<CorrectionResult>,
): Promise<ExitStatus> {
  let wasInterrupted = false;
  const result = await runningSteps(cli, project, flags, async (options) => {
    const confirm = async (report: CorrectionDryRunReport) => {
      cli.err.writeLines(impactLines(cli.err, report, await treeFor(project, report)));
      for (const text of report.warnings) options.onProgress?.({ type: "warning", text });
      const answer = await askYesNo(cli, "Go ahead?", options.signal);
      wasInterrupted = answer === null;
      return answer === true;
    };
    const ended = await operation({
      ...options,
      markers: flags.markers,
      confirm: flags.yes ? undefined : confirm,
    });
    wasInterrupted ||= options.signal?.aborted ?? false;
    return ended;
  });

  const {
    status,
    error_code: code,
    error_message,
    error_hint: hint,
    correction_id,
    plan_id,
  } = result;
  if (status === "applied") {
    const root = await project.plans.rootStored(plan_id);
    const exit = reportApply(cli, result.apply);
    await print(cli, resultView(result, await namingOf(project, root.plan_id)));
    if (result.verify === "not_run") await suggestCheck(cli, project, flags, { plan_id });
    return exit;
  }
  if (code)
    tellError(
      cli,
      error_message ?? code,
      hintFor(
        { code, hint, details: { plan_id } },
        (await runsSteps(project, result)) ? retryCommand(cli, correction_id) : undefined,
      ),
    );
  await print(cli, resultView(result));
  if (wasInterrupted) return EXIT.interrupt;
  return code && categoryOf(code) === "conflict" ? EXIT.conflict : EXIT.failure;
}

/** A plain removal runs none, and nor does work that is done already. A retry of those has nothing to go on from. */
async function runsSteps({ corrections }: Project, result: CorrectionResult): Promise<boolean> {
  const entry = (await corrections.list(result.plan_id)).find(
    ({ correction_id }) => correction_id === result.correction_id,
  );
  if (!entry || entry.use.length > 0) return false;
  return MODE_RULES[entry.mode].callsActor || result.strategy === "in-place";
}

/** A correction in a child plan can reach any part of its root plan. */
async function treeFor(project: Project, report: CorrectionDryRunReport) {
  const root = await project.plans.rootStored(report.plan_id);
  return (await project.plans.tree(root.plan_id, partShown(report))).decisions;
}

export function cancel(cli: Cli, _flags: object, correction: string): Promise<ExitStatus> {
  return show(cli, async ({ corrections }) => resultView(await corrections.cancel(correction)));
}
