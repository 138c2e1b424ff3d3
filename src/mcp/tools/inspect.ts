import { relative, resolve } from "node:path";
import * as z from "zod";
import { reasonWords } from "../../domain/decision/links.js";
import { indirectDependents } from "../../domain/decision/views.js";
import { ValueError } from "../../domain/errors.js";
import { folded, foldWords } from "../../domain/labels/folding.js";
import { placeWords } from "../../domain/search/found.js";
import { counted, listed } from "../../domain/text.js";
import type { BlamedLine, FoundDecision } from "../../index.js";
import { patchOf } from "../patch.js";
import { decisionId, planId, READS, tool } from "../tool.js";
import { bounded, clipped, decisionLine, MAX_ANSWER, section } from "../words.js";

const MOST_FILES = 40;
const MOST_INDENTS = 10;
const MOST_LINKS = 20;
const MOST_FOUND = 15;
const MAX_PROMPT = 4000;

export const showTree = tool({
  name: "show_tree",
  title: "Show the decisions",
  description:
    "Lists the decisions, oldest first and each under its parent: ID, turn, task → choice, and files. Of a long list it shows the end. With search, it gives the best matches first.",
  input: z.strictObject({
    search: z
      .string()
      .optional()
      .describe(
        'A few words that must all be in its task, choice, reply, paths or added lines. Also a commit, or "turn 3"',
      ),
    skip: z
      .int()
      .min(0)
      .optional()
      .describe("Leave out this many, to see earlier ones or further matches"),
    unfold: z.boolean().optional().describe("List each turn that changed nothing"),
    all: z.boolean().optional().describe("Also those that corrections have removed"),
    plan_id: planId,
  }),
  annotations: READS,
  async run({ search = "", skip = 0, unfold, all, plan_id }, { project }) {
    if (search.trim() !== "") {
      const limit = skip + MOST_FOUND + 1;
      return foundLines(
        await project.plans.search(search, { plan_id, all: true, limit }),
        skip,
        all,
      );
    }
    const tree = await project.plans.tree(plan_id, { all });
    const depths = new Map<string | null, number>();
    for (const { decision_id, parent_id } of tree.decisions) {
      depths.set(decision_id, (depths.get(parent_id) ?? -1) + 1);
    }
    const rows = unfold || all ? tree.decisions : folded(tree.decisions);

    const lines: string[] = [];
    let room = MAX_ANSWER - 700;
    for (const row of rows.toReversed().slice(skip)) {
      const line =
        "  ".repeat(Math.min(depths.get(row.decision_id) ?? 0, MOST_INDENTS)) +
        ("folded" in row ? `[${clipped(foldWords(row), 300)}]` : decisionLine(row));
      room -= line.length + 1;
      if (room < 0 && lines.length > 0) break;
      lines.unshift(line);
    }
    const others = (await project.plans.listStored())
      .filter(
        (plan) => plan.status === "active" && !plan.parent_plan_id && plan.plan_id !== tree.plan_id,
      )
      .slice(-3)
      .map((plan) => `${plan.plan_id} (${plan.origin}: ${clipped(plan.goal, 40)})`);
    const seen = skip + lines.length;
    const cut = `[Cut: ${rows.length - seen} earlier ones. See them with skip ${seen}, or use search.]`;
    return [
      `Plan ${tree.plan_id}: ${counted(tree.decisions.length, "decision")}.`,
      ...(others.length > 0 ? [`Other plans here: ${others.join(", ")}.`] : []),
      ...(rows.length > seen ? [cut] : []),
      ...lines,
    ];
  },
});

/** `every` ends with the superseded decisions, which are shown only with `all`. */
function foundLines(every: readonly FoundDecision[], skip: number, all = false): string[] {
  const found = every.filter(({ status }) => all || status !== "superseded");
  if (every.length === 0) return ["No decision holds all of those words. Try fewer, or others."];
  if (found.length === 0)
    return ["Only decisions that corrections have removed match. Pass all to see them."];
  const seen = skip + MOST_FOUND;
  const shown = found.slice(skip, seen);
  return [
    `${counted(shown.length, "decision")} found, best first.`,
    ...(found.length > seen ? [`[Cut: there are more. See them with skip ${seen}.]`] : []),
    ...shown.flatMap((decision) => [
      clipped(decisionLine(decision), 350),
      ...decision.matches
        .slice(0, 2)
        .map((it) => `  ${clipped(`${placeWords(it)}: ${it.text}`, 200)}`),
    ]),
  ];
}

export const explainDecision = tool({
  name: "explain_decision",
  title: "Explain a decision",
  description:
    "One decision, also a removed one: its task, choice, reasons and files, what it depends on, and what depends on it.",
  input: z.strictObject({
    decision_id: decisionId,
    prompt_from: z.int().min(0).optional().describe("Only the prompt, from this character on"),
  }),
  annotations: READS,
  async run({ decision_id, prompt_from }, { project }) {
    const it = await project.plans.explain(decision_id);
    const prompt = it.prompt ?? it.task;
    if (prompt_from !== undefined) return [promptPart(prompt, prompt_from, MAX_ANSWER - 100)];
    const fields = {
      Task: prompt === it.task ? promptPart(prompt, 0, MAX_PROMPT) : bounded(it.task, 4000),
      Prompt: prompt !== it.task && promptPart(prompt, 0, MAX_PROMPT),
      Choice: it.choice && bounded(it.choice, 1000),
      Why: it.rationale && bounded(it.rationale, 2000),
      Alternatives: clipped(it.alternatives.join("; "), 600),
      Changed: listed(it.files, 20),
      Read: listed(it.reads, 20),
      Replaces: it.earlier_versions.map((old) => decisionLine(old, 60))[0],
      "Replaced by": it.superseded_by,
    };
    const few = (lines: string[]) =>
      lines.length > MOST_LINKS
        ? [...lines.slice(0, MOST_LINKS), `[Cut: ${lines.length - MOST_LINKS} more.]`]
        : lines;
    return [
      `${it.decision_id}: ${it.kind}, ${it.status}${it.turn ? `, ${it.turn.agent} turn ${it.turn.number}` : ""}`,
      ...Object.entries(fields).flatMap(([label, text]) => (text ? `${label}: ${text}` : [])),
      ...section(
        "Depends on:",
        few(it.links.map((link) => `- It ${reasonWords({ ...link, via: link.decision_id })}.`)),
      ),
      ...section(
        "Depended on by:",
        few(
          it.dependents.map(
            (link) => `- ${link.decision_id} ${reasonWords({ ...link, via: it.decision_id })}.`,
          ),
        ),
      ),
      ...section(
        "Its removal would also take:",
        few(indirectDependents(it).map((other) => `- ${other.decision_id} ${reasonWords(other)}.`)),
      ),
      ...(it.partial ? ["[Cut: more may depend on it. A preview of its removal lists all.]"] : []),
    ];
  },
});

function promptPart(prompt: string, from: number, most: number): string {
  const part = prompt.slice(from, from + most).replace(/[\ud800-\udbff]$/, "");
  const next = from + part.length;
  return next < prompt.length ? `${part}\n[Cut: see the rest with prompt_from ${next}.]` : part;
}

export const showDiff = tool({
  name: "show_diff",
  title: "Show changes",
  description:
    "The patch of one decision, also a removed one, or of one correction, or with neither of the whole plan.",
  input: z.strictObject({
    decision_id: decisionId.optional(),
    correction_id: z.string().optional(),
    path: z.string().optional().describe("Only this file or folder, from the top of the project"),
    plan_id: planId,
  }),
  annotations: READS,
  async run({ decision_id, correction_id, path, plan_id }, { project }) {
    const diff = await project.plans.diff(plan_id, {
      decision: decision_id,
      correction: correction_id,
    });
    const under = `${relative(project.folder, resolve(project.folder, path ?? ""))}/`;
    const isWanted = (file: string) => under === "/" || `${file}/`.startsWith(under);
    const files = diff.files.filter((file) => isWanted(file.path));
    if (files.length === 0) return [path ? `No changes in ${path}.` : "No changes."];
    const names = files.map(({ path, status }) => `${path} (${status})`);
    const head = `${counted(files.length, "file")}: ${clipped(listed(names, MOST_FILES), 3000)}`;
    const advice = "Give a path to see one file.";
    return [head, bounded(patchOf(diff, isWanted), MAX_ANSWER - head.length - 1, advice)];
  },
});

const NOT_A_DECISION = { base: "there before the plan", user: "not recorded yet" };

export const blameFile = tool({
  name: "blame_file",
  title: "Show who wrote each line",
  description:
    "Which decision wrote each run of lines in a file, with that decision's task and choice.",
  input: z.strictObject({
    path: z.string().describe("From the top of the project"),
    line: z.int().min(1).optional().describe("Only this line, counted from 1"),
    end_line: z.int().min(1).optional().describe("Only the lines from `line` up to this one"),
    plan_id: planId,
  }),
  annotations: READS,
  async run({ path, line, end_line = line, plan_id }, { project }) {
    const blame = await project.plans.blame(path, { plan_id });
    const lines = blame.lines.slice((line ?? 1) - 1, end_line);
    if (lines.length === 0 && blame.lines.length + (line ?? 0) > 0) {
      throw new ValueError(
        `${blame.path} has ${counted(blame.lines.length, "line")}, and none from ${line ?? 1} to ${end_line}.`,
      );
    }
    const writerOf = ({ origin, decision_id }: BlamedLine) =>
      origin === "decision" ? decision_id : NOT_A_DECISION[origin];
    const runs: { first: BlamedLine; last: number }[] = [];
    for (const blamed of lines) {
      const run = runs.at(-1);
      if (run && writerOf(run.first) === writerOf(blamed)) run.last = blamed.line;
      else runs.push({ first: blamed, last: blamed.line });
    }
    const listing = runs.map(
      ({ first, last }) =>
        `${first.line}${last > first.line ? `-${last}` : ""} ${writerOf(first)}: ${clipped(first.text, 60)}`,
    );
    const writers = new Set(lines.map(({ decision_id }) => decision_id));
    return [
      `${blame.path}${blame.source === "plan" ? ", as the plan has it, which is not what is on disk" : ""}: ${counted(lines.length, "line")}.`,
      bounded(listing.join("\n"), (MAX_ANSWER * 2) / 3, "Give line and end_line to see a part."),
      ...section(
        "The decisions:",
        blame.decisions
          .filter((it) => writers.has(it.decision_id))
          .map((it) => decisionLine(it, 80)),
      ),
    ];
  },
});
