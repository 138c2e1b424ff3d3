import { counted, listed } from "../../domain/text.js";
import type { Plan, SessionImport } from "../../index.js";
import type { View } from "../output.js";
import { paragraphs, type Suggestion, suggestions } from "../terminal/layout.js";
import { hanging, oneLine } from "../terminal/text.js";
import { applySuggestion } from "./plan.js";

export function importView(plan: Plan): View {
  return {
    data: plan,
    rich: (screen) =>
      paragraphs(
        [
          `${screen.paint("green", "Imported")}: ${counted(plan.live_decisions - 1, "commit")}, each as a decision.`,
          screen.paint("dim", `Plan ${plan.plan_id}`),
        ],
        suggestions(screen, [
          ["agents plan tree", "see the decisions"],
          ["agents plan blame FILE", "find the decision behind a line"],
          ['agents plan correct -m remove -g "…" ID', "take one out"],
          applySuggestion(plan, "", "merge them into your files"),
        ]),
      ),
  };
}

/** `unconnected` are the agents whose next turns would not be recorded. */
export function sessionImportView(plan: SessionImport, unconnected: readonly string[] = []): View {
  const { sessions, turns, known_turns, edits, lost_edits, outside_files } = plan.imported;
  const facts = [
    edits > 0 && `Rebuilt ${edits - lost_edits} of ${counted(edits, "edit")} made with tools.`,
    outside_files.length > 0 &&
      `Other changes, as by a shell command or by hand, count as outside: ${oneLine(listed(outside_files))}.`,
    known_turns > 0 && `The plan had ${counted(known_turns, "turn")} already.`,
  ].filter((fact) => fact !== false);
  return {
    data: plan,
    rich: (screen) =>
      paragraphs(
        [
          turns === 0
            ? "No turn was imported."
            : `${screen.paint("green", "Imported")}: ${counted(turns, "turn")} of ${counted(sessions, "session")}, each as a decision.`,
          ...facts.flatMap((fact) => hanging("", fact, screen.width)),
          screen.paint("dim", `Plan ${plan.plan_id}`),
        ],
        suggestions(screen, [
          ["agents plan tree", "see the turns"],
          ["agents plan blame FILE", "find the turn behind a line"],
          ['agents plan correct -m remove -g "…" ID', "take one out"],
          ...unconnected.map(
            (agent): Suggestion => [`agents connect ${agent}`, "record its next turns too"],
          ),
        ]),
      ),
  };
}
