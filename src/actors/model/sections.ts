// The pieces that the prompts of all kinds of step are made of.
import type { StepRequest } from "../../domain/step/protocol.js";
import { withoutMiddle } from "../excerpt.js";

const MAX_FAILURE = 16_000;

export function paragraphs(texts: string[]): string {
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .join("\n\n");
}

export function section(name: string, body: string | null): string {
  return body ? `<${name}>\n${body.trimEnd()}\n</${name}>` : "";
}

export function taskSection({ decision_id, kind, task }: StepRequest): string {
  return `<task id="${decision_id}" kind="${kind}">\n${task}\n</task>`;
}

export function failureSection({ failure }: StepRequest): string {
  return section("failure", failure && withoutMiddle(failure, MAX_FAILURE));
}

/** Keeps the later lines of a text inside its list item. */
export function hanging(text: string): string {
  return text.replaceAll("\n", "\n    ");
}
