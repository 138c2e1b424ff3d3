// The messages of the commits that the user has not made themselves.

import type { Change } from "../change.js";
import { type DecisionRecord, isOutside } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { deedOf, promptOf, subjectOf } from "../labels/labels.js";
import { listed } from "../text.js";

const MAX_SUBJECT = 72;

/** For a decision, or with none for the work that was uncommitted when the plan started. */
export function messageOf(
  graph: DecisionGraph,
  decision: DecisionRecord | null,
  changes: readonly Change[],
): string {
  if (!decision) return message("Add the uncommitted work that the plan started from");
  if (isOutside(decision)) {
    const verb = changes.every(({ before }) => !before) ? "Add" : "Edit";
    const paths = changes.map(({ path }) => path);
    return message(`${changes.every(({ after }) => !after) ? "Delete" : verb} ${listed(paths, 3)}`);
  }
  // A turn's rationale is the agent's whole reply, which was written for the chat.
  const reasons = promptOf(graph, decision) === null ? decision.rationale : null;
  const trailer = `Regraft-Decision: ${decision.id}`;
  return message(subjectOf(graph, decision), deedOf(graph, decision), reasons, trailer);
}

/** For corrections of work that is in the base. */
export function correctionMessage([first = "Bring in the plan's last changes", ...rest]: string[]) {
  return message(first, ...rest);
}

/** The title is the subject, and stands in the body as well if it had to be cut. */
function message(title: string, ...body: (string | null)[]): string {
  const first = Array.from(title.trim().split("\n", 1).join());
  const subject =
    first.length > MAX_SUBJECT ? `${first.slice(0, MAX_SUBJECT - 1).join("")}…` : first.join("");
  const parts = [subject, title, ...body].map((part) => part?.trim());
  return `${[...new Set(parts.filter((part) => part && part !== `${subject}.`))].join("\n\n")}\n`;
}
