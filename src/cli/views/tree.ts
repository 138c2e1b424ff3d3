import { folded, foldWords } from "../../domain/labels/folding.js";
import { INTERRUPTED } from "../../domain/recording.js";
import { counted, listed } from "../../domain/text.js";
import type { Decision, DecisionTree, TreeDecision } from "../../index.js";
import type { View } from "../output.js";
import { paragraphs } from "../terminal/layout.js";
import { type OutlineRow, outline } from "../terminal/outline.js";
import type { Screen } from "../terminal/screen.js";
import { fit, oneLine, widthOf } from "../terminal/text.js";
import { turnWords } from "./words.js";

export function treeView(tree: DecisionTree, unfold = false): View {
  const { plan_id, decisions } = tree;
  return {
    data: tree,
    rows: () => ({
      head: ["decision_id", "parent_id", "status", "task", "choice"],
      rows: decisions.map((d) => [d.decision_id, d.parent_id, d.status, d.task, d.choice]),
    }),
    rich(screen) {
      const planOf = new Map(decisions.map((d) => [d.decision_id, d.plan_id]));
      const inTurns = new Set(decisions.flatMap((d) => (d.turn ? d.decision_id : [])));
      const opensPlan = (d: Decision) => d.plan_id !== (planOf.get(d.parent_id ?? "") ?? d.plan_id);
      const rows = unfold ? decisions : folded(decisions);
      const hint = rows.some((row) => "folded" in row) ? " · --unfold shows each" : "";
      return paragraphs(
        outline(rows).flatMap(({ item, branch, trunk }) =>
          "folded" in item
            ? screen.paint(
                "dim",
                branch + fit(oneLine(foldWords(item)), screen.width - widthOf(branch)),
              )
            : decisionLines(
                screen,
                { item, branch, trunk },
                {
                  opensPlan: opensPlan(item),
                  isPartOfTurn: inTurns.has(item.parent_id ?? ""),
                },
              ),
        ),
        [screen.paint("dim", `Plan ${plan_id} · ${counted(decisions.length, "decision")}${hint}`)],
      );
    },
  };
}

function decisionLines(
  screen: Screen,
  { item, branch, trunk }: OutlineRow<TreeDecision>,
  { opensPlan, isPartOfTurn }: { opensPlan: boolean; isPartOfTurn: boolean },
): string[] {
  const { decision_id: id, status, choice, files, depends_on, superseded_by } = item;
  const isGone = status === "superseded";
  const dim = (text: string) => screen.paint("dim", text);

  const state =
    status === "live"
      ? (item.kind === "outside" && "outside") || (item.taken_back && "taken back")
      : `${status}${superseded_by ? ` by ${superseded_by}` : ""}`;
  const tag = state ? ` (${state})` : "";
  const task = fit(oneLine(item.task), screen.width - widthOf(`${branch}${id} ${tag}`));
  const lines = [
    dim(branch) +
      (isGone ? dim(`${id} ${task}`) : `${screen.paint("bold", id)} ${task}`) +
      screen.paint("yellow", tag),
  ];
  if (opensPlan) lines.push(dim(`${trunk}child plan ${item.plan_id}`));
  if (item.turn && !isPartOfTurn)
    lines.push(dim(trunk + fit(turnWords(item.turn), screen.width - widthOf(trunk))));
  if (choice === null) return lines;

  const builtOn =
    depends_on.length > 2 ? counted(depends_on.length, "decision") : depends_on.join(", ");
  const facts = [
    // With no reply, only the files tell what a turn did.
    files.length > 0 &&
      (choice === INTERRUPTED ? oneLine(listed(files, 1)) : counted(files.length, "file")),
    builtOn && `builds on ${builtOn}`,
  ]
    .filter(Boolean)
    .join(" · ");
  const room = screen.width - widthOf(trunk) - 2;
  const answer = fit(oneLine(choice), room);
  const chosen = dim(`${trunk}→ `) + screen.paint(isGone ? "dim" : "cyan", answer);
  if (facts === "") return [...lines, chosen];
  if (widthOf(`${answer} · ${facts}`) <= room) return [...lines, chosen + dim(` · ${facts}`)];
  // Without its links a decision would look independent, so those get a line of their own.
  return [...lines, chosen, ...(builtOn ? [dim(`${trunk}  ${fit(facts, room)}`)] : [])];
}
