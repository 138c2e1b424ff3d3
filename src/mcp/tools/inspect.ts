import { relative, resolve } from "node:path";
import * as z from "zod";
import { reasonWords } from "../../domain/link-words.js";
import { counted, listed } from "../../domain/text.js";
import type { Decision } from "../../index.js";
import { patchOf } from "../patch.js";
import { decisionId, planId, READS, tool } from "../tool.js";
import { bounded, clipped, decisionLine, MAX_ANSWER, section } from "../words.js";

const MOST_FILES = 40;
const MOST_INDENTS = 10;
const MOST_LINKS = 20;

export const showTree = tool({
  name: "show_tree",
  title: "Show the decisions",
  description:
    "Lists the decisions, oldest first and each under its parent: ID, turn, task → choice, and files. Of a long list it shows the end.",
  input: z.strictObject({
    search: z
      .string()
      .optional()
      .describe(
        'Only those with this text in a task, choice or path, or of a turn, such as "turn 3"',
      ),
    skip: z.int().min(0).optional().describe("Leave out this many at the end, to see earlier ones"),
    all: z.boolean().optional().describe("Also those that corrections have removed"),
    plan_id: planId,
  }),
  annotations: READS,
  async run({ search = "", skip = 0, all, plan_id }, { project }) {
    const tree = await project.plans.tree(plan_id, { all });
    const depths = new Map<string | null, number>();
    for (const { decision_id, parent_id } of tree.decisions) {
      depths.set(decision_id, (depths.get(parent_id) ?? -1) + 1);
    }
    const matches = ({ decision_id, turn, task, choice, files }: Decision) =>
      [
        decision_id,
        turn ? `${turn.agent} turn ${turn.number}` : "",
        task,
        choice ?? "",
        ...files,
      ].some((text) => text.toLowerCase().includes(search.toLowerCase()));
    const found = tree.decisions.filter(matches);

    const lines: string[] = [];
    let room = MAX_ANSWER - 700;
    for (const decision of found.toReversed().slice(skip)) {
      const line =
        "  ".repeat(Math.min(depths.get(decision.decision_id) ?? 0, MOST_INDENTS)) +
        decisionLine(decision);
      room -= line.length + 1;
      if (room < 0 && lines.length > 0) break;
      lines.unshift(line);
    }
    const others = (await project.plans.list())
      .filter(
        (plan) => plan.status === "active" && !plan.parent_plan_id && plan.plan_id !== tree.plan_id,
      )
      .slice(-3)
      .map((plan) => `${plan.plan_id} (${plan.origin}: ${clipped(plan.goal, 40)})`);
    const seen = skip + lines.length;
    const cut = `[Cut: ${found.length - seen} earlier ones. See them with skip ${seen}, or use search.]`;
    return [
      `Plan ${tree.plan_id}: ${counted(found.length, "decision")}${search && " found"}.`,
      ...(others.length > 0 ? [`Other plans here: ${others.join(", ")}.`] : []),
      ...(found.length > seen ? [cut] : []),
      ...lines,
    ];
  },
});

export const explainDecision = tool({
  name: "explain_decision",
  title: "Explain a decision",
  description:
    "One decision, also a removed one: its task, choice, reasons and files, what it depends on, and what depends on it.",
  input: z.strictObject({ decision_id: decisionId }),
  annotations: READS,
  async run({ decision_id }, { project }) {
    const it = await project.plans.explain(decision_id);
    const fields = {
      Task: bounded(it.task, 4000),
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
    ];
  },
});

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
