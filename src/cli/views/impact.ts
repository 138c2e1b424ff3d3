import type { Forecast } from "../../domain/correction/correction.js";
import { chosenForecast, spendingWords } from "../../domain/correction/forecast.js";
import { MODE_WORDS } from "../../domain/correction/modes.js";
import { reasonWords } from "../../domain/decision/links.js";
import { placeLines } from "../../domain/in-place/words.js";
import { counted, listed } from "../../domain/text.js";
import type {
  CorrectionDryRunReport,
  CorrectionMode,
  Decision,
  RiskLevel,
  TreeOptions,
} from "../../index.js";
import type { View } from "../output.js";
import { fields, paragraphs } from "../terminal/layout.js";
import { outline } from "../terminal/outline.js";
import type { Screen, Style } from "../terminal/screen.js";
import { fit, hanging, oneLine, pad, visible, widthOf } from "../terminal/text.js";
import { costWords } from "./words.js";

/** In a tree with more decisions than this, the untouched branches are only counted. */
const SHOWN_WHOLE_UP_TO = 40;
const MARK_WIDTH = 8;
const RISK_STYLES: Record<RiskLevel, Style> = { low: "green", medium: "yellow", high: "red" };

const REVIEWED = { reviewMark: "review", reviewFate: "to review" };
const MODES: Record<CorrectionMode, { fate: string; reviewMark: string; reviewFate: string }> = {
  revert: { fate: "redone", ...REVIEWED },
  replace: { fate: "fixed", ...REVIEWED },
  append: { fate: "added", ...REVIEWED },
  rollback: { fate: "removed", reviewMark: "check", reviewFate: "to check by hand" },
};

/** A line of the marked tree. */
interface Marked extends Pick<Decision, "decision_id" | "parent_id" | "task"> {
  mark: string;
  /** Null for a decision that the correction leaves alone. */
  style: Style | null;
  why: string[];
}

/** The part of the tree that the views below are to be given. */
export function partShown({ target_decision_id, impact }: CorrectionDryRunReport): TreeOptions {
  const { affected_decisions, review_decisions, excluded_decisions } = impact;
  if (affected_decisions.length + excluded_decisions.length <= SHOWN_WHOLE_UP_TO) return {};
  return { only: [target_decision_id, ...affected_decisions, ...review_decisions] };
}

export function dryRunView(report: CorrectionDryRunReport, tree: readonly Decision[]): View {
  return {
    data: report,
    rich: (screen) =>
      paragraphs(impactLines(screen, report, tree), ["This was a dry run: nothing has changed."]),
  };
}

/** The tree, marked with what goes, what stays and why, and then what that would cost. */
export function impactLines(
  screen: Screen,
  report: CorrectionDryRunReport,
  tree: readonly Decision[],
): string[] {
  const { mode, target_decision_id, guidance, impact } = report;
  const title = screen.paint("bold", `${MODE_WORDS[mode]} ${target_decision_id}: `);
  const marked = mark(report, tree);
  const shown = new Set(tree.map(({ decision_id }) => decision_id));
  const hidden = impact.excluded_decisions.filter((id) => !shown.has(id));
  const atRisk = new Set(impact.at_risk_decisions);
  const hiddenAtRisk = hidden.filter((id) => atRisk.has(id)).length;
  const more = (word: string, count: number) =>
    count > 0 ? [screen.paint("dim", `${pad(word, MARK_WIDTH)}… and ${count} more`)] : [];

  const words = wordsFor(report);
  // A placeholder goes with its parent, and has no task to run again.
  const dropped = mode === "rollback" ? 0 : marked.filter(({ mark }) => mark === "remove").length;
  const affected = impact.affected_decisions.length - dropped;
  const reviews = impact.review_decisions.length;
  const fates = [
    `${mode === "append" ? 1 : affected} ${words.fate}`,
    dropped > 0 && `${dropped} removed`,
    reviews > 0 && `${reviews} ${words.reviewFate}`,
    atRisk.size > 0 && `${atRisk.size} redone if need be`,
    `${impact.excluded_decisions.length - reviews - atRisk.size} kept`,
  ];
  const places = report.used_files.length > 0 ? [] : placeLines(report.places);
  return paragraphs(
    hanging(title, visible(guidance.trim()), screen.width),
    [
      ...treeLines(screen, marked),
      ...more("maybe", hiddenAtRisk),
      ...more("keep", hidden.length - hiddenAtRisk),
    ],
    fields(screen, [
      ["Decisions", fates.filter(Boolean).join(", ")],
      [
        "Files",
        places.length + report.used_files.length === 0 &&
          visible(listed(impact.affected_files, 12)),
      ],
      ...places.map((line, at): [string, string] => [at === 0 ? "Places" : "", visible(line)]),
      ["Edits to file", visible(listed(report.used_files, 12))],
      [
        "Child plans",
        impact.affected_child_plans.length > 0 &&
          counted(impact.affected_child_plans.length, "plan"),
      ],
      ...costFields(report),
      ["Risk", screen.paint(RISK_STYLES[impact.risk_level], impact.risk_level)],
    ]),
  );
}

function wordsFor({ mode, strategy, used_files }: CorrectionDryRunReport) {
  if (strategy !== "in-place") return MODES[mode];
  const fate = mode === "rollback" ? "removed" : "corrected";
  return {
    fate,
    reviewMark: "adapt",
    reviewFate: used_files.length > 0 ? "adapted" : "adapted if need be",
  };
}

/** The strategy with its forecast, and then the other one's. */
function costFields(report: CorrectionDryRunReport): [string, string | false][] {
  const { strategy, strategy_reason, forecasts } = report;
  const own = chosenForecast(report);
  const other = strategy === "in-place" ? "rebuild" : "in-place";
  const alternative = forecasts[other];
  return [
    [
      "Strategy",
      strategy !== null &&
        (strategy === "in-place" || own.steps > 0) &&
        `${strategy}, since ${strategy_reason}`,
    ],
    ["Cost", forecastWords(own)],
    ["Or", alternative !== undefined && `--strategy ${other}: ${forecastWords(alternative)}`],
  ];
}

function forecastWords(forecast: Forecast): string {
  return forecast.steps === 0 ? "none: no actor runs" : spendingWords(forecast, costWords);
}

function mark(report: CorrectionDryRunReport, tree: readonly Decision[]): Marked[] {
  const { mode, strategy, target_decision_id, guidance, impact } = report;
  const atRisk = new Set(impact.at_risk_decisions);
  const affected = new Set(impact.affected_decisions);
  const reasons = new Map(impact.reasons.map((reason) => [reason.decision_id, reason]));
  const marked = tree.map(({ decision_id, parent_id, task, choice, status, kind }): Marked => {
    const line = { decision_id, parent_id, task };
    if (decision_id === target_decision_id && affected.has(decision_id)) {
      return {
        ...line,
        mark: MODE_WORDS[mode],
        style: "red",
        why: [choice === task ? "the target" : `the target, which chose: ${choice}`],
      };
    }
    const reason = reasons.get(decision_id);
    if (atRisk.has(decision_id)) return { ...line, mark: "maybe", style: null, why: [] };
    if (!reason)
      return { ...line, mark: status === "open" ? "open" : "keep", style: null, why: [] };
    const why = [reasonWords(reason)];
    if (!affected.has(decision_id))
      return { ...line, mark: wordsFor(report).reviewMark, style: "cyan", why };
    return {
      ...line,
      mark:
        strategy === "in-place"
          ? reason.link === "used"
            ? "use"
            : "adapt"
          : mode === "rollback" || kind === "placeholder"
            ? "remove"
            : "redo",
      style: "yellow",
      why,
    };
  });
  if (mode !== "append") return marked;

  const below = new Set<string | null>([target_decision_id]);
  for (const { decision_id, parent_id } of tree) if (below.has(parent_id)) below.add(decision_id);
  const added: Marked = {
    decision_id: "(new)",
    parent_id: target_decision_id,
    task: guidance,
    mark: "add",
    style: "green",
    why: [],
  };
  return marked.toSpliced(
    marked.findLastIndex(({ decision_id }) => below.has(decision_id)) + 1,
    0,
    added,
  );
}

function treeLines(screen: Screen, marked: readonly Marked[]): string[] {
  const dim = (text: string) => screen.paint("dim", text);
  return outline(marked).flatMap(
    ({ item: { decision_id, task, mark, style, why }, branch, trunk }) => {
      const room = screen.width - MARK_WIDTH;
      const text = fit(`${decision_id} ${oneLine(task)}`, room - widthOf(branch));
      return [
        pad(screen.paint(style ?? "dim", mark), MARK_WIDTH) +
          dim(branch) +
          (style ? text : dim(text)),
        // A reason ends in the ID of its cause, so it is wrapped and never cut.
        ...why
          .flatMap((reason) => hanging("", oneLine(reason), room - widthOf(trunk)))
          .map((line) => pad("", MARK_WIDTH) + dim(trunk) + screen.paint(style ?? "dim", line)),
      ];
    },
  );
}
