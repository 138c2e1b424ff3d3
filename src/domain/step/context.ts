// What a step is told about the plan: the guidance in force, and the other decisions in brief.

import { pathsOf } from "../change.js";
import type { CorrectionRequest } from "../correction/correction.js";
import { type CorrectionMode, MODE_RULES } from "../correction/modes.js";
import { byPosition, type DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { comesAfter, linkTargets } from "../decision/links.js";
import { shownTask, wholeTask } from "../labels/labels.js";
import { counted } from "../text.js";
import type { Brief, Guidance, StepRequest } from "./protocol.js";

/** About 6,000 tokens. It keeps a step's prompt from growing with the plan. */
const OTHERS_BUDGET_CHARS = 24_000;
/** In a deeper chain, a step is shown the top of it and the part that it is in. */
const ANCESTORS_AT_EACH_END = 32;
const SHORT_TEXT_CHARS = 240;
const SHORT_FILE_COUNT = 8;
/** Guidance is whole up to the first size, counted from the newest, and shortened up to the second. */
const WHOLE_GUIDANCE_CHARS = 12_000;
const GUIDANCE_BUDGET_CHARS = 24_000;
/** About 2,000 tokens. A reviewer that needs more can read the files. */
const DIFF_BUDGET_CHARS = 8_000;
export const MOST_FILES_IN_DIFF = 16;
const CUT = "[The rest of this file's diff is left out.]\n";

/** As much of a correction as its guidance needs. */
export type GuidanceSource = Pick<
  CorrectionRequest,
  "correction_id" | "target_decision_id" | "mode" | "guidance"
>;

export function briefOf(decision: DecisionRecord): Brief {
  return {
    decision_id: decision.id,
    task: decision.task,
    choice: decision.choice ?? "",
    rationale: decision.rationale ?? "",
    files: pathsOf(decision.changes),
  };
}

/** The guidance that reaches a decision. That of an `append` reaches only the branch it began. */
export function guidanceFor(
  graph: DecisionGraph,
  decision: DecisionRecord,
  inForce: readonly GuidanceSource[],
): Guidance[] {
  const branches = new Set([...graph.ancestors(decision.id), decision].map((n) => n.appended_by));
  const onlyAdds = (mode: CorrectionMode) => MODE_RULES[mode].affects === "nothing";
  const all = inForce
    .filter(({ mode, correction_id }) => !onlyAdds(mode) || branches.has(correction_id))
    .map(({ guidance, mode, target_decision_id }) => {
      const target = graph.get(target_decision_id);
      const { choice } = target;
      // The task of a recorded turn is a whole prompt, and a choice can be a whole reply.
      const rejected = MODE_RULES[mode].rejects && choice !== null ? short(choice) : null;
      return { text: guidance, mode, task: short(shownTask(graph, target)), rejected };
    });

  const shown: Guidance[] = [];
  let size = 0;
  for (const whole of all.reverse()) {
    const fits = shown.length === 0 || size + JSON.stringify(whole).length <= WHOLE_GUIDANCE_CHARS;
    const guidance = fits ? whole : { ...whole, text: short(whole.text) };
    size += JSON.stringify(guidance).length;
    if (!fits && size > GUIDANCE_BUDGET_CHARS) break;
    shown.push(guidance);
  }
  return shown.reverse();
}

/** The user must hear of guidance that no longer reaches every step whole. */
export function guidanceWarnings(
  shown: readonly Guidance[],
  inForce: readonly GuidanceSource[],
): string[] {
  const texts = new Set(shown.map(({ text }) => text));
  const cut = inForce.filter(
    ({ mode, guidance }) => MODE_RULES[mode].affects !== "nothing" && !texts.has(guidance),
  );
  if (cut.length === 0) return [];
  return [
    `There is too much guidance to show, so that of ${counted(cut.length, "older correction")} is shortened or left out. Put what must last into the project's AGENTS.md.`,
  ];
}

/** Cuts a patch down to its budget. The files share that, so a large one crowds no other out. */
export function boundedDiff(patch: string): string {
  const files = patch
    .split(/(?<=\n)(?=diff --git )/)
    .map((text) => ({ text: text.replace(/\nGIT binary patch\n.*/s, "\nBinary files differ\n") }));
  let room = DIFF_BUDGET_CHARS;
  for (const [done, file] of files.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.floor(room / (files.length - done));
    if (file.text.length > share) {
      const end = file.text.lastIndexOf("\n", share - CUT.length - 1) + 1;
      file.text = file.text.slice(0, end) + CUT;
    }
    room -= file.text.length;
  }
  return files.map(({ text }) => text).join("");
}

/** The live decisions that a step is shown: all of them, or those before a position. */
export function contextOf(
  graph: DecisionGraph,
  decision: DecisionRecord,
  before = Number.POSITIVE_INFINITY,
): Pick<StepRequest, "ancestors" | "dependencies" | "others"> {
  const ancestors = graph.ancestors(decision.id);
  const isInFiles = (other: DecisionRecord) =>
    other.status === "live" && Number(other.position) < before;
  const formerLinks = decision.status === "open" ? (graph.formerOf(decision)?.links ?? []) : [];
  const links = graph.redirect(decision.id, [...decision.links, ...formerLinks]);
  const dependencies = [...new Set([...comesAfter(links), ...linkTargets(links, "declared")])]
    .map((id) => graph.get(id))
    .filter((other) => isInFiles(other) && !ancestors.includes(other))
    .sort(byPosition);

  // A recorded turn's prompt leans on what was said before it, and not on later work.
  const { turn } = decision;
  const isContext = (other: DecisionRecord) =>
    !turn || (other.turn?.conversation === turn.conversation && other.turn.number <= turn.number);
  const shown = new Set([decision, ...ancestors, ...dependencies]);
  const rest = graph
    .live()
    .filter((other) => isInFiles(other) && !shown.has(other) && isContext(other));
  return {
    ancestors: ancestors
      .toSpliced(ANCESTORS_AT_EACH_END, ancestors.length - 2 * ANCESTORS_AT_EACH_END)
      .map((above) => ({ ...briefOf(above), task: wholeTask(graph, above) })),
    dependencies: dependencies.map(briefOf),
    others: withinBudget(rest, shown),
  };
}

/** What a step is told has changed under it. A decision that has come back has not. */
export function changesOf(graph: DecisionGraph, lost: readonly string[]): StepRequest["changes"] {
  return lost.flatMap((id) => {
    if (graph.get(id).status === "live") return [];
    const now = graph.counterpart(id);
    return { was: briefOf(graph.behindPlaceholder(graph.get(id))), now: now && briefOf(now) };
  });
}

/**
 * Where not all fit, it takes turns among three kinds: the earliest, which hold the choices that
 * cut across the plan, the children of those that are shown in full, and the newest.
 */
function withinBudget(
  decisions: readonly DecisionRecord[],
  shown: ReadonlySet<DecisionRecord>,
): Brief[] {
  const shownIds = new Set<string | null>([...shown].map(({ id }) => id));
  const near = decisions.filter(({ parent_id }) => shownIds.has(parent_id)).reverse();
  const chosen = new Map<DecisionRecord, Brief>();
  let room = OTHERS_BUDGET_CHARS;
  for (let turn = 0; room > 0 && chosen.size < decisions.length; turn++) {
    for (const decision of [decisions[turn], near[turn], decisions.at(-1 - turn)]) {
      if (!decision || chosen.has(decision)) continue;
      const brief = shortBriefOf(decision);
      room -= JSON.stringify(brief).length;
      chosen.set(decision, brief);
    }
  }
  return [...chosen].sort(([a], [b]) => byPosition(a, b)).map(([, brief]) => brief);
}

export function shortBriefOf(decision: DecisionRecord): Brief {
  const { decision_id, task, choice, rationale, files } = briefOf(decision);
  return {
    decision_id,
    task: short(task),
    choice: short(choice),
    rationale: short(rationale),
    files: files.slice(0, SHORT_FILE_COUNT),
  };
}

function short(text: string): string {
  return text.length > SHORT_TEXT_CHARS
    ? `${Array.from(text).slice(0, SHORT_TEXT_CHARS).join("")}…`
    : text;
}
