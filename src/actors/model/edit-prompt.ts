// The prompt of an `edit` step. It has to cost less than the calls that it saves a model which is
// only told the guidance, so it gives little of the plan. It quotes lines only where a few of them
// can save the model its first call, a search. Longer excerpts cost more than they save.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { CorrectionMode } from "../../domain/correction/modes.js";
import { citedCode } from "../../domain/in-place/names.js";
import { placeLines } from "../../domain/in-place/words.js";
import type { Brief, Guidance, Place, StepRequest } from "../../domain/step/protocol.js";
import { unlessMissing } from "../../system/errno.js";
import { oneLine } from "../excerpt.js";
import matched from "../prompts/edit/matched.md";
import method from "../prompts/edit/method.md";
import quoted from "../prompts/edit/quoted.md";
import replace from "../prompts/edit/replace.md";
import revert from "../prompts/edit/revert.md";
import rollback from "../prompts/edit/rollback.md";
import search from "../prompts/edit/search.md";
import type { Checkout } from "../tools/checkout.js";
import { inspectFile, splitLines } from "../tools/files.js";
import { listFiles, searchWithin } from "../tools/find.js";
import { failureSection, hanging, section, taskSection } from "./sections.js";

/** An `append` is never made in place. */
const JOBS: Record<CorrectionMode, string> = { revert, replace, rollback, append: "" };

/** In characters. A recorded task is a whole prompt, and its choice may be a whole reply. */
const MAX_TASK = 200;
const MAX_CHOICE = 160;
const MAX_ASIDE = 60;
const MAX_QUOTED = 1_600;
const QUOTED_CONTEXT = 1;
/** Past these, the model's own search is the quicker and narrower one. */
const SEARCH_LIMITS = { files: 2_000, characters: 6_000 };
const MOST_DEPENDENTS = 6;
export const MAX_FILES_LISTED = 30;

const CONVENTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const MAX_CONVENTION_BYTES = 600;

export function editSections(request: StepRequest, checkout: Checkout): string[] {
  const { mode = "revert", places = [], guidance, previous, others, verify } = request;
  const quotes = quotePlaces(places, checkout);
  const cited = quotes ? null : citedCode(guidance.at(-1)?.text ?? "");
  const matches = cited && searchWithin(checkout, cited, QUOTED_CONTEXT, SEARCH_LIMITS);
  const instructions = [
    matches ? matched : "",
    quotes || matches ? quoted : search,
    method,
    others.length > 0 ? "Put any dependent whose line becomes untrue in `updates`." : "",
    verify
      ? `Run no tests: \`${verify}\` runs on your answer.`
      : "Put any test command in that same reply.",
  ];
  return [
    taskSection({ ...request, task: oneLine(request.task, MAX_TASK) }),
    section(
      "choice",
      previous && previous.choice !== request.task ? oneLine(previous.choice, MAX_CHOICE) : null,
    ),
    JOBS[mode],
    section("guidance", guidance.map(renderGuidance).join("\n")),
    guidance.length > 1 ? "Carry out the last entry. The others still hold where it allows." : "",
    places.length > 0
      ? section("places", quotes ?? placeLines(places).join("\n"))
      : section("files", listFiles(checkout, MAX_FILES_LISTED)),
    section("matches", matches),
    section("dependents", others.slice(0, MOST_DEPENDENTS).map(renderDependent).join("\n")),
    conventionsIn(checkout),
    failureSection(request),
    instructions
      .map((text) => text.trim())
      .filter(Boolean)
      .join(" "),
  ];
}

/** The numbered lines of all places, or null if there are none or they are too long. */
function quotePlaces(places: readonly Place[], checkout: Checkout): string | null {
  let text = "";
  for (const path of new Set(places.map((place) => place.path))) {
    const file = inspectFile(checkout.locate(path));
    if ("problem" in file) return null;
    const own = places.filter((place) => place.path === path);
    const isShown = (line: number) =>
      own.some(({ start, end }) => line >= start - QUOTED_CONTEXT && line <= end + QUOTED_CONTEXT);
    const lines = splitLines(file.bytes).flatMap((line, at) =>
      isShown(at + 1) ? `${at + 1}: ${line}\n` : [],
    );
    text += `${path}\n${lines.join("")}`;
    if (text.length > MAX_QUOTED) return null;
  }
  return text || null;
}

/** The last entry is this correction's own, whose target is shown already. */
function renderGuidance({ text, task }: Guidance, index: number, all: Guidance[]): string {
  const entry = hanging(`${index + 1}. ${text}`);
  return index === all.length - 1 ? entry : `${entry}\n    Given on: ${oneLine(task, MAX_ASIDE)}`;
}

function renderDependent({ decision_id, task, choice }: Brief): string {
  return `${decision_id}: ${oneLine(choice || task, MAX_ASIDE)}`;
}

/** A symlink is passed over, since it may lead out of the project. */
export function conventionsIn({ root }: Checkout): string {
  const name = CONVENTION_FILES.find((it) =>
    unlessMissing(() => lstatSync(join(root, it)))?.isFile(),
  );
  if (name === undefined) return "";
  const file = inspectFile(join(root, name));
  return "bytes" in file && file.bytes.length <= MAX_CONVENTION_BYTES
    ? section("conventions", splitLines(file.bytes).join("\n"))
    : `The project's conventions are in ${name}.`;
}
