// Writes a step's request as the prompt that a model or a coding agent starts from.
import type { ModelMessage } from "ai";
import type { Brief, Guidance, StepKind, StepRequest } from "../../domain/step/protocol.js";
import { listed } from "../../domain/text.js";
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
import tree from "../prompts/tree.md";
import work from "../prompts/work.md";
import type { Checkout } from "../tools/checkout.js";
import { listFiles } from "../tools/find.js";
import { editSections } from "./edit-prompt.js";
import { failureSection, hanging, paragraphs, section, taskSection } from "./sections.js";

const INSTRUCTIONS: Record<Exclude<StepKind, "edit">, string[]> = {
  decide: [tree, work, decide],
  amend: [tree, work, amend],
  redo: [tree, work, redo],
  merge: [tree, work, merge],
  repair: [tree, work, repair],
  review: [tree, review],
};

/** With this many ancestors, a step is told to split no further. */
const MAX_DEPTH = 3;
const MAX_FILES_LISTED = 100;
const MAX_FILES_PER_BRIEF = 12;
const MAX_DIFF = 40_000;

/**
 * Every kind of step has the same system text. What the steps of one kind share comes next, and in
 * a part of its own, so that vendors' prompt caches hit.
 */
export function openingMessages(
  request: StepRequest,
  checkout: Checkout,
): { system: string; messages: ModelMessage[] } {
  const { shared, own } = sectionsOf(request, checkout);
  const texts = [...(shared.length > 0 ? [`${paragraphs(shared)}\n\n`] : []), paragraphs(own)];
  return {
    system: system.trim(),
    messages: [{ role: "user", content: texts.map((text) => ({ type: "text", text })) }],
  };
}

/** The same as one text, for an agent that has a system prompt and tools of its own. */
export function openingText(request: StepRequest, checkout: Checkout, aboutTools: string): string {
  const { shared, own } = sectionsOf(request, checkout);
  return paragraphs([system, aboutTools, ...shared, ...own]);
}

function sectionsOf(request: StepRequest, checkout: Checkout): { shared: string[]; own: string[] } {
  const { kind, previous } = request;
  if (kind === "edit") return { shared: [], own: editSections(request, checkout) };
  const shared = [
    ...INSTRUCTIONS[kind],
    section("goal", request.goal),
    section("guidance", request.guidance.map(renderGuidance).join("\n")),
    request.verify ? `The finished work must pass \`${request.verify}\`.` : "",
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
    section("changed_diff", withoutMiddle(request.changed_diff ?? "", MAX_DIFF)),
    section("why_redone", request.reason ?? null),
    failureSection(request),
    taskSection(request),
    ...(kind === "decide" ? notesOnDeciding(request) : []),
  ];
  return { shared, own };
}

function notesOnDeciding({ ancestors, previous, changes }: StepRequest): string[] {
  return [
    ancestors.length === 0 ? root : "",
    ancestors.length >= MAX_DEPTH ? deep : "",
    previous !== null || changes.length > 0 ? again : "",
  ];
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
  return listed(paths, MAX_FILES_PER_BRIEF);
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
