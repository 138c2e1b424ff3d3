import { autocomplete, isCancel, type Option, select, text } from "@clack/prompts";
import { type CorrectionMode, MODE_WORDS } from "../domain/correction/modes.js";
import { isOutside } from "../domain/decision/decision.js";
import { interrupted, ValueError } from "../domain/errors.js";
import { MOST_FOUND, matchElsewhere, placeWords } from "../domain/search/found.js";
import { MAX_GUIDANCE_LENGTH } from "../domain/text.js";
import type { Decision, FoundDecision, PlanService } from "../index.js";
import type { Cli } from "./context.js";
import { outline } from "./terminal/outline.js";
import { fit, oneLine, widthOf } from "./terminal/text.js";

/** The columns that a prompt's own rails and marks take. */
const MARGIN = 8;
const MOST_SHOWN = 14;
/** More than that is a paste, and more than a search takes. */
const MAX_TYPED = 200;

const MODES: Record<CorrectionMode, { does: string; asks: string }> = {
  revert: {
    does: "reject the choice, and have it made again",
    asks: "What should it do instead?",
  },
  replace: { does: "keep the choice, and amend it", asks: "What should be fixed?" },
  append: { does: "take nothing out, and add a task under it", asks: "What should be added?" },
  rollback: { does: "take it out, with all that depended on it", asks: "Why should it go?" },
};

function answered<T>(answer: T): Exclude<T, symbol> {
  if (isCancel(answer)) throw interrupted();
  return answer as Exclude<T, symbol>;
}

/** Asks which decision is wrong. It shows the tree, and what a search finds once something is typed. */
export async function pickDecision(
  { err }: Cli,
  plans: PlanService,
  plan?: string,
): Promise<Decision> {
  const { plan_id, decisions } = await plans.tree(plan);
  const canBePicked = (decision: Decision) => decision.status === "live" && !isOutside(decision);
  const rows = outline(decisions.filter(canBePicked));
  if (rows.length === 0) {
    throw new ValueError("The plan has made no decision yet.", {
      plan_id,
      hint: `Run \`agents plan resume ${plan_id}\` first.`,
    });
  }
  const room = err.width - MARGIN;
  const tree = rows.map(
    ({ item, branch }): Option<Decision> => ({
      value: item,
      label: labelOf(branch, item, choiceWords(item, room), room),
    }),
  );
  return plans.whileSearching({ plan_id, limit: MOST_FOUND }, async (search) => {
    let shown = { typed: "", found: new Set(tree), options: tree };
    /** The prompt keeps its place on a value that it knows. Those found are new, so it starts at the best. */
    const optionsFor = (typed: string) => {
      if (typed === shown.typed) return shown.options;
      const found =
        typed.trim() === ""
          ? tree
          : search(typed.slice(0, MAX_TYPED))
              .filter(canBePicked)
              .map((it) => ({ value: it, label: labelOf("", it, matchWords(it, room), room) }));
      // It counts the matches only if it is given options to filter out.
      shown = { typed, found: new Set(found), options: [...found, ...tree.slice(found.length)] };
      return shown.options;
    };
    return answered(
      await autocomplete<Decision>({
        output: err.stream,
        message: "Which decision is wrong?",
        placeholder: "a word, a name in the code, a file or a turn",
        maxItems: MOST_SHOWN,
        options() {
          return optionsFor(this.userInput);
        },
        filter: (typed, option) => typed === shown.typed && shown.found.has(option),
        validate: (value) => (value ? undefined : "No decision matches that."),
      }),
    );
  });
}

function labelOf(branch: string, { decision_id, task }: Decision, tail: string, room: number) {
  const head = `${branch}${decision_id} `;
  return head + fit(oneLine(task), room - widthOf(head + tail)) + tail;
}

function choiceWords({ task, choice }: Decision, room: number): string {
  return choice === task ? "" : fit(` → ${oneLine(choice ?? "")}`, Math.floor(room / 3));
}

function matchWords(found: FoundDecision, room: number): string {
  const match = matchElsewhere(found.matches);
  if (!match) return choiceWords(found, room);
  return fit(` · ${oneLine(`${placeWords(match)}: ${match.text}`)}`, Math.floor(room * 0.6));
}

export async function pickMode({ err }: Cli): Promise<CorrectionMode> {
  const options = (Object.keys(MODES) as CorrectionMode[]).map((mode) => ({
    value: mode,
    label: `${MODE_WORDS[mode].padEnd(7)} ${MODES[mode].does}`,
    hint: mode,
  }));
  return answered(
    await select({ output: err.stream, message: "What should happen to it?", options }),
  );
}

/** The alternatives that the decision turned down are offered first. */
export async function askGuidance(
  { err }: Cli,
  mode: CorrectionMode,
  { choice, alternatives }: Decision,
): Promise<string> {
  const prompt = { output: err.stream, message: MODES[mode].asks };
  const offers =
    mode === "revert" || mode === "replace"
      ? alternatives.map((other) => `Use ${oneLine(other)} instead of ${oneLine(choice ?? "")}`)
      : [];
  const options = [
    { value: "", label: "Let me type it" },
    ...offers.map((value) => ({ value, label: fit(value, err.width - MARGIN) })),
  ];
  const offered = offers.length > 0 ? answered(await select({ ...prompt, options })) : "";
  if (offered !== "") return offered;
  const validate = (value = "") => {
    if (value.trim() === "") return "Say it in a sentence or two.";
    return Array.from(value).length > MAX_GUIDANCE_LENGTH ? "That is too long." : undefined;
  };
  const message = offers.length > 0 ? "In your own words:" : prompt.message;
  return answered(await text({ ...prompt, message, validate })).trim();
}
