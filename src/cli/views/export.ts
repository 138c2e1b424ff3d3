import { MODE_WORDS } from "../../domain/correction/modes.js";
import { shownSummary } from "../../domain/plan/revisions.js";
import type { CorrectionEntry, Decision, PlanExport } from "../../index.js";
import type { View } from "../output.js";
import { paragraphs } from "../terminal/layout.js";
import { code, facts, grid, inline, quotation } from "../terminal/markdown.js";
import { costWords } from "./words.js";

/** The rich and plain forms are the same Markdown, since either is meant for a file. */
export function exportView(exported: PlanExport): View {
  const markdown = documentOf(exported);
  return {
    data: exported,
    rich: () => markdown,
    plain: `${markdown.join("\n")}\n`,
    rows: () => ({
      head: ["decision_id", "status", "task", "choice"],
      rows: exported.decisions.map((d) => [d.decision_id, d.status, d.task, d.choice]),
    }),
  };
}

function documentOf({ plan, decisions, corrections, revisions }: PlanExport): string[] {
  return paragraphs(
    [`# ${inline(plan.goal)}`],
    facts([
      ["Plan", `${plan.plan_id} (${plan.origin}, ${plan.status}, revision ${plan.revision})`],
      ["Child of", plan.parent_plan_id],
      ["Started", plan.created_at.toISOString()],
      ["Spent", plan.cost !== null && costWords(plan.cost, plan.cost_usd)],
      ["Verify", plan.verify.replace("_", " ")],
    ]),
    ["## Decisions"],
    ...decisions.map((decision) => decisionSection(decision, plan.plan_id)),
    ["## Corrections"],
    ...(corrections.length > 0 ? corrections.map(correctionSection) : [["None."]]),
    ["## Revisions"],
    grid(
      ["Revision", "When", "Kind", "What"],
      revisions.map((r) => [
        String(r.revision),
        r.created_at.toISOString(),
        r.kind,
        inline(shownSummary(r)),
      ]),
    ),
  );
}

function decisionSection(decision: Decision, plan_id: string): string[] {
  const { status, superseded_by, choice, task, cost } = decision;
  return paragraphs(
    [`### ${decision.decision_id}: ${inline(task)}`],
    facts([
      ["Status", status + (superseded_by ? ` by ${superseded_by}` : "")],
      ["Kind", decision.kind !== "task" && decision.kind],
      ["Choice", choice !== task && choice && inline(choice)],
      ["Alternatives", decision.alternatives.map(inline).join("; ")],
      ["Part of", decision.parent_id],
      ["Child plan", decision.plan_id !== plan_id && decision.plan_id],
      ["Builds on", decision.depends_on.join(", ")],
      ["Replaces", decision.supersedes],
      ["Commit", decision.source_commit],
      ["Changed", decision.files.map(code).join(", ")],
      ["Cost", cost !== null && costWords(cost, decision.cost_usd)],
    ]),
    quotation(decision.rationale),
  );
}

function correctionSection(entry: CorrectionEntry): string[] {
  return paragraphs(
    [`### ${MODE_WORDS[entry.mode]} (${entry.mode}) ${entry.target_decision_id}`],
    facts([
      ["Correction", entry.correction_id],
      ["Status", entry.status],
      ["Asked", entry.created_at.toISOString()],
      ["Undone", entry.undone_at?.toISOString() ?? null],
    ]),
    quotation(entry.guidance),
    grid(
      ["Attempt", "State", "Started", "Ended", "Outcome"],
      entry.attempts.map((attempt) => [
        attempt.attempt_id,
        attempt.state,
        attempt.started_at.toISOString(),
        attempt.completed_at?.toISOString() ?? "",
        attempt.new_decision_id ?? inline(String(attempt.details.error_message ?? "")),
      ]),
    ),
  );
}
