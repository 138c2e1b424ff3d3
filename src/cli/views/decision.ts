import { isOutside } from "../../domain/decision/decision.js";
import { reasonWords } from "../../domain/decision/links.js";
import { indirectDependents } from "../../domain/decision/views.js";
import type { DecisionLink, ExplainedDecision } from "../../index.js";
import type { View } from "../output.js";
import { fields, paragraphs, suggestions } from "../terminal/layout.js";
import { fit, oneLine, visible } from "../terminal/text.js";
import { costWords, turnWords } from "./words.js";

/** The width of the column of labels. */
const LABELS = 14;

/** `isActive` tells whether its plan can still be corrected. */
export function decisionView(decision: ExplainedDecision, isActive: boolean): View {
  const { decision_id: id, status, superseded_by, files, prompt } = decision;
  return {
    data: decision,
    rich(screen) {
      const each = (items: readonly string[]) => items.map(oneLine).join("\n");
      const cut = (items: readonly string[]) =>
        items.map((item) => fit(oneLine(item), screen.width - LABELS)).join("\n");
      const links = (all: readonly DecisionLink[]) =>
        cut(
          all.map(
            (l) => `${l.decision_id} (${l.link}${l.detail ? `: ${l.detail}` : ""}) ${l.task}`,
          ),
        );
      return paragraphs(
        fields(screen, [
          [
            "Decision",
            `${screen.paint("bold", id)} (${status}${superseded_by ? ` by ${superseded_by}` : ""}${decision.kind === "task" ? "" : `, ${decision.kind}`})`,
          ],
          ["Originally", decision.original_id ?? null],
          ["Task", visible(decision.task)],
          ["Prompt", prompt !== null && prompt !== decision.task && visible(prompt)],
          ["Choice", decision.choice && screen.paint("cyan", visible(decision.choice))],
          ["Why", decision.rationale && visible(decision.rationale)],
          ["Alternatives", each(decision.alternatives)],
          ["Changed", each(files)],
          ["Read", each(decision.reads)],
          ["Made by", decision.turn && turnWords(decision.turn)],
          ["Commit", decision.source_commit],
          ["Depends on", links(decision.links)],
          ["Dependents", links(decision.dependents)],
          [
            "Indirectly",
            cut(indirectDependents(decision).map((it) => `${it.decision_id} ${reasonWords(it)}`)),
          ],
          [
            "Note",
            decision.partial === true &&
              "More may depend on it. The search for conflicts was cut short.",
          ],
          [
            "Earlier",
            cut(decision.earlier_versions.map((old) => `${old.decision_id} ${old.choice ?? ""}`)),
          ],
          ["Cost", decision.cost !== null && costWords(decision.cost, decision.cost_usd)],
          ["Plan", decision.plan_id],
        ]),
        suggestions(screen, [
          files.length > 0 && [`agents plan diff --decision ${id}`, "see its changes"],
          isActive &&
            decision.partial === true && [
              `agents plan correct -m remove -g "…" --dry-run ${id}`,
              "list all that its removal takes",
            ],
          isActive &&
            status === "live" &&
            !isOutside(decision) && [
              `agents plan correct -g "…" --dry-run ${id}`,
              "preview a correction",
            ],
        ]),
      );
    },
  };
}
