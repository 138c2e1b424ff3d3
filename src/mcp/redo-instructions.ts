import { counted, listed } from "../domain/text.js";
import type {
  CorrectionDryRunReport,
  CorrectionResult,
  Decision,
  PlanDiff,
  Project,
} from "../index.js";
import { patchOf } from "./patch.js";
import {
  bounded,
  clipped,
  decisionLine,
  filesLines,
  section,
  uncheckedLines,
  whyReached,
} from "./words.js";

const MOST_TASKS = 30;
const MOST_CHECKS = 15;
const MOST_EDITS = 10;
/** In characters: for the wording of all the tasks, and for the user's edits. */
const TASKS_ROOM = 4000;
const EDITS_ROOM = 3000;

/** What must be read before a rollback, which changes it. */
export interface BeforeRollback {
  report: CorrectionDryRunReport;
  decisions: Decision[];
  /** What the user has since changed in the files that are affected, oldest first. */
  edits: PlanDiff[];
}

export async function readBeforeRollback(
  { plans }: Project,
  report: CorrectionDryRunReport,
): Promise<BeforeRollback> {
  const { affected_decisions, affected_files } = report.impact;
  const decisions = await decisionsAround(plans, report.plan_id);
  const first = decisions.findIndex(({ decision_id }) => affected_decisions.includes(decision_id));
  const inTheWay = decisions
    .slice(first)
    .filter(({ kind }) => kind === "outside" || kind === "merge")
    .filter(({ files }) => files.some((path) => affected_files.includes(path)));
  const edits: PlanDiff[] = [];
  for (const { decision_id } of inTheWay.slice(-MOST_EDITS)) {
    edits.push(await plans.diff(undefined, { decision: decision_id }));
  }
  return { report, decisions, edits };
}

/** The decisions of a plan's root plan, since a correction can reach beyond a child plan. */
export async function decisionsAround(
  plans: Project["plans"],
  plan_id: string,
): Promise<Decision[]> {
  return (await plans.tree((await plans.rootStored(plan_id)).plan_id)).decisions;
}

/** Tells the calling agent what to redo, once a rollback has taken the affected work out. */
export async function redoInstructions(
  { plans }: Project,
  { report, decisions, edits }: BeforeRollback,
  result: CorrectionResult,
): Promise<string[]> {
  const { impact, guidance, target_decision_id } = report;
  const among = (ids: readonly string[]) =>
    ids.flatMap((id) => decisions.find(({ decision_id }) => decision_id === id) ?? []);
  const tasks = among(impact.affected_decisions);
  const checks = among(impact.review_decisions);
  const room = Math.floor(TASKS_ROOM / Math.min(tasks.length, MOST_TASKS));
  const taskLine = ({ decision_id: id, task, choice }: Decision, at: number) => {
    const label = id === target_decision_id ? "Rejected choice" : "Old choice";
    const old = choice && choice !== task ? ` ${label}: "${clipped(choice, room / 3)}".` : "";
    return `${at + 1}. ${id} "${clipped(task, (room * 2) / 3)}".${old}${whyReached(impact, id)}`;
  };

  const { origin, plan_id } = await plans.rootStored(result.plan_id);
  const merges = (await plans.tree(plan_id)).decisions.filter(
    ({ kind, decision_id }) => kind === "merge" && result.new_decisions.includes(decision_id),
  );
  const carried = merges.flatMap(({ files }) => files);
  const patches = edits.map((diff) => patchOf(diff, (path) => carried.includes(path)));

  const verify = await plans.verifyCommand(plan_id);
  const where = origin === "run" ? ` with plan_id ${plan_id}` : "";

  return [
    `Removed ${counted(tasks.length, "decision")}. All other work is kept.`,
    ...filesLines(result.apply),
    "",
    `Guidance: ${clipped(guidance, 1500)}`,
    "",
    `Now redo these tasks in order, following the guidance, and call record_decision${where} after each. Leave out one that the guidance makes pointless. A task with parts is done when its parts are. explain_decision and show_diff still show the old work in full.`,
    ...firstOf(tasks, MOST_TASKS, taskLine),
    ...(verify === null
      ? await uncheckedLines({ plans }, plan_id)
      : [`The check has not been run. When all is redone, run \`${verify}\`.`]),
    ...section(
      "Then check these, which were kept. If one no longer fits, mend it and record that:",
      firstOf(
        checks,
        MOST_CHECKS,
        (kept) => `- ${decisionLine(kept, 60)}.${whyReached(impact, kept.decision_id)}`,
      ),
    ),
    ...(carried.length > 0
      ? [
          "",
          `The user's own edits of ${listed(carried, 20)} lay on top of the removed work. ${merges.map(({ choice }) => `${choice}.`).join(" ")} Settle those files as you redo, and keep these edits:`,
          bounded(patches.filter(Boolean).join("\n"), EDITS_ROOM, "The files have the rest."),
        ]
      : []),
  ];
}

/** A line for each of the first few, and the IDs of the rest. */
function firstOf(
  decisions: readonly Decision[],
  most: number,
  line: (decision: Decision, at: number) => string,
): string[] {
  const rest = decisions.slice(most).map(({ decision_id }) => decision_id);
  const more = `[Cut: see explain_decision for ${listed(rest, 150)}.]`;
  return [...decisions.slice(0, most).map(line), ...(rest.length > 0 ? [more] : [])];
}
