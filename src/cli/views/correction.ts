import { leavesStandIn, MODE_WORDS } from "../../domain/correction/modes.js";
import { outcomeLists, outcomeWords } from "../../domain/correction/outcome.js";
import {
  attemptStanding,
  correctionStanding,
  type Standing,
} from "../../domain/correction/standing.js";
import { listed } from "../../domain/text.js";
import type { CorrectionEntry, CorrectionResult } from "../../index.js";
import type { View } from "../output.js";
import { fields, paragraphs, suggestions } from "../terminal/layout.js";
import type { Screen, Style } from "../terminal/screen.js";
import { hanging, visible } from "../terminal/text.js";
import { applySuggestion, filesLine } from "./plan.js";
import { costWords, timeWords } from "./words.js";

const STATUS_STYLES: Partial<Record<Standing, Style>> = {
  applied: "green",
  failed: "red",
  cancelled: "dim",
  stopped: "dim",
};

/** `named` is what a suggested command needs in order to mean this plan. */
export function resultView(result: CorrectionResult, named = ""): View {
  return {
    data: result,
    rich(screen) {
      const { status, correction_id, attempt_id, outcome } = result;
      if (outcome === null) {
        const verb =
          status !== "failed"
            ? "is cancelled"
            : result.error_code === "interrupted"
              ? "was stopped"
              : "failed";
        return [`Correction ${correction_id} ${verb}. The plan is as it was.`];
      }
      return paragraphs(
        [
          `${screen.paint("green", "Corrected")}${result.strategy === "in-place" ? " in place" : ""}: ${outcomeWords(outcome)}.`,
        ],
        fields(screen, [
          ...outcomeLists(outcome, 12),
          ["Reviewed", reviewWords(result.reviews)],
          [
            "Check",
            result.verify === "not_run"
              ? screen.paint("yellow", "not run, so this result is untested")
              : result.verify,
          ],
          ["Spent", result.cost !== null && costWords(result.cost, result.cost_usd)],
          ["Correction", correction_id],
          ["Attempt", attempt_id],
        ]),
        [filesLine(result, named)],
        suggestions(screen, [
          [`agents plan diff --correction ${attempt_id}`, "see what changed"],
          applySuggestion(result, named, "merge it in"),
          [`agents plan undo${named}`, "take it back"],
        ]),
      );
    },
  };
}

function reviewWords(reviews: CorrectionResult["reviews"]): string {
  return listed(
    reviews.map(({ decision_id, verdict }) => `${decision_id} (${verdict})`),
    12,
  );
}

export function auditTrailView(entries: readonly CorrectionEntry[]): View {
  return {
    data: entries,
    rows: () => ({
      head: ["correction_id", "status", "mode", "target", "attempts", "guidance"],
      rows: entries.map((e) => [
        e.correction_id,
        e.status,
        e.mode,
        e.target_decision_id,
        e.attempts.map((a) => a.attempt_id),
        e.guidance,
      ]),
    }),
    rich: (screen) =>
      entries.length === 0
        ? ["This plan has no corrections."]
        : paragraphs(...entries.map((entry) => entryLines(screen, entry))),
  };
}

function entryLines(screen: Screen, entry: CorrectionEntry): string[] {
  const { correction_id, mode, target_decision_id, created_at, undone_at } = entry;
  const status = correctionStanding(entry);
  const dim = (text: string) => screen.paint("dim", text);
  const standing =
    screen.paint(STATUS_STYLES[status] ?? "yellow", status) +
    (undone_at ? `, undone ${timeWords(undone_at)}` : "");
  return [
    `${screen.paint("bold", `${MODE_WORDS[mode]} (${mode}) ${target_decision_id}`)}${entry.strategy === "in-place" ? " in place" : ""}: ${standing}`,
    ...hanging("  ", screen.paint("cyan", visible(entry.guidance.trim())), screen.width),
    dim(`  correction ${correction_id ?? "(none)"}  ${timeWords(created_at)}`),
    ...entry.attempts.flatMap((attempt) => attemptLines(screen, attempt)),
  ];
}

function attemptLines(screen: Screen, attempt: CorrectionEntry["attempts"][number]): string[] {
  const { attempt_id, mode, new_decision_id, details } = attempt;
  const state = attemptStanding(attempt);
  const cause = state !== "stopped" && details.error_message;
  return [
    `${screen.paint("dim", `  attempt    ${attempt_id}`)}  ${state}${new_decision_id && !leavesStandIn(mode) ? ` → ${new_decision_id}` : ""}`,
    ...(typeof cause === "string"
      ? hanging(" ".repeat(13), visible(cause.replace(/\n.*/s, "")), screen.width)
      : []),
  ];
}
