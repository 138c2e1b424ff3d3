import { type Outcome, outcomeLists, outcomeWords } from "../domain/correction/outcome.js";
import { reasonWords } from "../domain/decision/links.js";
import type { TreeDecision } from "../domain/decision/views.js";
import { counted, listed, settingCommand } from "../domain/text.js";
import type { ApplyResult, CorrectionImpact, Decision, Project, RunResult } from "../index.js";

/** In characters, which is about 3,000 tokens. */
export const MAX_ANSWER = 12_000;

/** Text on one line, with an ellipsis where it is cut. */
export function clipped(text: string, most: number): string {
  const letters = Array.from(text.replace(/\s+/g, " ").trim());
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/** Text within a limit. If it is cut, its last line says so, and then gives the advice. */
export function bounded(text: string, most: number, advice = ""): string {
  if (text.length <= most) return text;
  const room = most - advice.length - 60;
  const lineEnd = text.lastIndexOf("\n", room);
  const kept = text.slice(0, lineEnd > room / 2 ? lineEnd : room).replace(/[\ud800-\udbff]$/, "");
  return `${kept}\n[Cut: ${text.length - kept.length} more characters.${advice && ` ${advice}`}]`;
}

/** A decision on one line. `room` is for its task, and again for its choice. */
export function decisionLine(decision: Decision | TreeDecision, room = 100): string {
  const { decision_id, kind, status, task, choice, files, turn } = decision;
  const tags = [
    turn && `${turn.agent} turn ${turn.number}`,
    (kind === "outside" || kind === "merge") && "not an agent's",
    status !== "live" && status,
    "taken_back" in decision && decision.taken_back && "taken back",
  ].filter(Boolean);
  return [
    decision_id,
    tags.length > 0 && `[${tags.join(", ")}]`,
    clipped(task, room),
    choice && choice !== task && `→ ${clipped(choice, room)}`,
    files.length > 0 && `(${listed(files, 3)})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Why a correction reaches a decision, as a sentence after a space. Empty for the target. */
export function whyReached({ reasons }: CorrectionImpact, id: string): string {
  const reason = reasons.find(({ decision_id }) => decision_id === id);
  return reason ? ` It ${reasonWords(reason)}.` : "";
}

/** What went and what stayed, with the IDs. */
export function outcomeLine(outcome: Outcome): string {
  const lists = outcomeLists(outcome, 20).map(([label, ids]) => `${label}: ${ids}.`);
  return [`${outcomeWords(outcome)}.`, ...lists].join(" ");
}

/** A heading and its items after a blank line, or nothing if there are no items. */
export function section(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? ["", heading, ...items] : [];
}

export function warningLines(warnings: readonly string[]): string[] {
  return section(
    "Warnings:",
    warnings.map((warning) => `- ${warning}`),
  );
}

export function appliedLines({ files, conflicts, warnings }: ApplyResult): string[] {
  return [
    files.length > 0
      ? `${counted(files.length, "file")} changed on disk, so read again before you edit: ${listed(files, 20)}.`
      : "No file changed on disk.",
    ...(conflicts.length > 0 ? [`Settle the conflicts in ${listed(conflicts, 20)}.`] : []),
    ...warnings,
  ];
}

/** What became of the working files after a correction or an undo, which stands either way. */
export function filesLines(apply: RunResult["apply"]): string[] {
  if (!apply) return ["The files on disk are unchanged until you call apply_plan."];
  if (!apply.error) return appliedLines(apply);
  const next =
    apply.conflicts.length > 0
      ? "Call apply_plan with markers, and settle them, before you edit anything else."
      : "Call apply_plan once that is settled, before you edit anything else.";
  const state = apply.files.length > 0 ? "changed only IN PART" : "NOT changed yet";
  return [`The files on disk are ${state}: ${apply.error.message} ${next}`];
}

/** For a result of a plan that has no check. */
export async function uncheckedLines(
  { plans }: Pick<Project, "plans">,
  plan_id: string,
): Promise<string[]> {
  const offer = await plans.checkOffer({ plan_id });
  const commands = Object.entries(offer ?? {}).map(([key, value]) => settingCommand(key, value));
  return [
    "No check is set, so none was run, and this result is untested. Tell the user so.",
    ...(offer
      ? [`The user can set one with \`${commands.join(" && ")}\`. Leave that to them.`]
      : []),
  ];
}
