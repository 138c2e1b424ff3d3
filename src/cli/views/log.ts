import { outcomeLists, outcomeWords } from "../../domain/correction/outcome.js";
import { shownSummary } from "../../domain/plan/revisions.js";
import type { Revision, UndoResult } from "../../index.js";
import type { View } from "../output.js";
import { columns, fields, paragraphs, suggestions } from "../terminal/layout.js";
import { hanging, oneLine, visible } from "../terminal/text.js";
import { applySuggestion, filesLine } from "./plan.js";
import { timeWords } from "./words.js";

export function logView(revisions: readonly Revision[]): View {
  return {
    data: revisions,
    rows: () => ({
      head: ["revision", "created_at", "kind", "verify", "summary"],
      rows: revisions.map((r) => [r.revision, r.created_at, r.kind, r.verify, r.summary]),
    }),
    rich: (screen) =>
      columns(
        screen,
        ["REV", "WHEN", "KIND", "WHAT"],
        revisions.map((r) => [
          String(r.revision),
          screen.paint("dim", timeWords(r.created_at)),
          screen.paint(["correction", "undo", "redo"].includes(r.kind) ? "yellow" : "dim", r.kind),
          oneLine(shownSummary(r)),
        ]),
      ),
  };
}

/** What an undo or a redo came to. `named` makes a suggested command mean this plan. */
export function rewoundView(plan: UndoResult, made: Revision, named: string): View {
  const { kind, correction_id, revision } = made;
  // A bare undo takes back one correction, which is not what each redo has brought back.
  const undo = correction_id === null ? `undo --to ${revision - 1}` : "undo";
  const [done, reverse] = kind === "undo" ? ["Undone: ", "redo"] : ["Redone: ", undo];
  return {
    data: plan,
    rich: (screen) =>
      paragraphs(
        [
          ...hanging(screen.paint("green", done), visible(shownSummary(made).trim()), screen.width),
          `${outcomeWords(plan.outcome)}.`,
        ],
        fields(screen, outcomeLists(plan.outcome, 12)),
        [filesLine(plan, named)],
        suggestions(screen, [
          applySuggestion(plan, named, "merge it into your files"),
          plan.open_decisions > 0 &&
            !plan.capture && [`agents plan resume${named}`, "run the open decisions"],
          [`agents plan ${reverse}${named}`, "take this back"],
        ]),
      ),
  };
}
