import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { Brief, Guidance, StepKind, StepRequest } from "../../domain/protocol.js";
import { withoutMiddle } from "../excerpt.js";
import again from "../prompts/again.md";
import amend from "../prompts/amend.md";
import decide from "../prompts/decide.md";
import deep from "../prompts/deep.md";
import merge from "../prompts/merge.md";
import redo from "../prompts/redo.md";
import repair from "../prompts/repair.md";
import review from "../prompts/review.md";
import root from "../prompts/root.md";
import system from "../prompts/system.md";
import work from "../prompts/work.md";
import type { Checkout } from "../tools/checkout.js";
import { listFiles } from "../tools/list.js";

const INSTRUCTIONS: Record<StepKind, string[]> = {
  decide: [system, work, decide],
  amend: [system, work, amend],
  redo: [system, work, redo],
  merge: [system, work, merge],
  repair: [system, work, repair],
  review: [system, review],
};

/** With this many ancestors, a step is told to split no further. */
export const DEEP = 3;
const MAX_FILES_LISTED = 100;
const MAX_FILES_PER_BRIEF = 12;
const MAX_DIFF = 40_000;
const MAX_FAILURE = 16_000;

/** What steps share comes first, and in a part of its own, so that vendors' prompt caches hit. */
export function openingMessages(request: StepRequest, checkout: Checkout): LanguageModelV3Prompt {
  const { shared, own } = briefing(request, checkout);
  return [
    { role: "system", content: paragraphs(INSTRUCTIONS[request.kind]) },
    {
      role: "user",
      content: [
        { type: "text", text: `${paragraphs(shared)}\n\n` },
        { type: "text", text: paragraphs(own) },
      ],
    },
  ];
}

/** The same as one text, for an agent that has a system prompt and tools of its own. */
export function openingText(request: StepRequest, checkout: Checkout, aboutTools: string): string {
  const { shared, own } = briefing(request, checkout);
  return paragraphs([...INSTRUCTIONS[request.kind], aboutTools, ...shared, ...own]);
}

function briefing(request: StepRequest, checkout: Checkout): { shared: string[]; own: string[] } {
  const { kind, decision_id, previous, failure } = request;
  const shared = [
    section("goal", request.goal),
    section("guidance", request.guidance.map(renderGuidance).join("\n")),
  ];
  const own = [
    section("ancestors", renderBriefs(request.ancestors)),
    section("dependencies", renderBriefs(request.dependencies)),
    section("other_decisions", renderBriefs(request.others)),
    section("files", listFiles(checkout, MAX_FILES_LISTED)),
    section("previous", previous && renderBriefs([previous])),
    section("previous_diff", previous && withoutMiddle(previous.diff, MAX_DIFF)),
    section("changes", request.changes.map(renderChange).join("\n")),
    section("changed_files", renderPaths(request.changed_files ?? [])),
    section("why_redone", request.reason ?? null),
    section("failure", failure && withoutMiddle(failure, MAX_FAILURE)),
    `<task id="${decision_id}" kind="${kind}">\n${request.task}\n</task>`,
    ...(kind === "decide" ? notesOnDeciding(request) : []),
  ];
  return { shared, own };
}

function notesOnDeciding({ ancestors, previous, changes }: StepRequest): string[] {
  return [
    ancestors.length === 0 ? root : "",
    ancestors.length >= DEEP ? deep : "",
    previous !== null || changes.length > 0 ? again : "",
  ];
}

function paragraphs(texts: string[]): string {
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .join("\n\n");
}

function section(name: string, body: string | null): string {
  return body ? `<${name}>\n${body.trimEnd()}\n</${name}>` : "";
}

/** Keeps the later lines of a text inside its list item. */
function hanging(text: string): string {
  return text.replaceAll("\n", "\n    ");
}

function renderGuidance({ text, task, rejected }: Guidance, index: number): string {
  const lines = [`${index + 1}. ${text}`, `   Given on: ${task}`];
  if (rejected !== null) lines.push(`   Rejected: ${rejected}`);
  return lines.map(hanging).join("\n");
}

function renderBriefs(briefs: Brief[]): string {
  return briefs
    .flatMap(({ decision_id, task, choice, rationale, files }) => [
      `${decision_id}: ${task}`,
      choice && `  Chose: ${choice}`,
      rationale && `  Why: ${rationale}`,
      files.length > 0 ? `  Files: ${renderPaths(files)}` : "",
    ])
    .filter(Boolean)
    .map(hanging)
    .join("\n");
}

function renderPaths(paths: string[]): string {
  const more = paths.length - MAX_FILES_PER_BRIEF;
  return paths.slice(0, MAX_FILES_PER_BRIEF).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function renderChange({ was, now }: StepRequest["changes"][number]): string {
  const lines = [
    `- ${was.task}`,
    `  Was (${was.decision_id}, gone): ${was.choice}`,
    now === null ? "  Now: nothing took its place" : `  Now (${now.decision_id}): ${now.choice}`,
  ];
  if (now !== null && now.files.length > 0) lines.push(`  Files: ${renderPaths(now.files)}`);
  return lines.map(hanging).join("\n");
}
