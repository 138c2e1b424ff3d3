import { pathsOf } from "./change.js";
import type { CorrectionRequest } from "./correction.js";
import type { DecisionGraph } from "./graph.js";
import { comesAfter, linkTargets } from "./links.js";
import { byPosition, type Node } from "./node.js";
import type { Brief, Guidance, StepRequest } from "./protocol.js";

/** About 6,000 tokens. It keeps a step's prompt from growing with the plan. */
const OTHERS_BUDGET_CHARS = 24_000;
/** In a deeper chain, a step is shown the top of it and the part that it is in. */
const ANCESTORS_AT_EACH_END = 32;
const SHORT_TEXT_CHARS = 240;
const SHORT_FILE_COUNT = 8;

/** As much of a correction as its guidance needs. */
export type Steering = Pick<
  CorrectionRequest,
  "correction_id" | "target_decision_id" | "mode" | "guidance"
>;

export function briefOf(node: Node): Brief {
  return {
    decision_id: node.id,
    task: node.task,
    choice: node.choice ?? "",
    rationale: node.rationale ?? "",
    files: pathsOf(node.changes),
  };
}

/** The guidance that reaches a decision. That of an `append` reaches only the branch it began. */
export function guidanceFor(
  graph: DecisionGraph,
  node: Node,
  inForce: readonly Steering[],
): Guidance[] {
  const branches = new Set([...graph.ancestors(node.id), node].map((n) => n.appended_by));
  return inForce
    .filter(({ mode, correction_id }) => mode !== "append" || branches.has(correction_id))
    .map(({ guidance, mode, target_decision_id }) => {
      const { task, choice } = graph.get(target_decision_id);
      return { text: guidance, mode, task, rejected: mode === "append" ? null : choice };
    });
}

/** The live decisions that a step is shown: all of them, or those before a position. */
export function surroundingsOf(
  graph: DecisionGraph,
  node: Node,
  before = Number.POSITIVE_INFINITY,
): Pick<StepRequest, "ancestors" | "dependencies" | "others"> {
  const ancestors = graph.ancestors(node.id);
  const isInFiles = (other: Node) => other.status === "live" && Number(other.position) < before;
  const formerLinks = node.status === "open" ? (graph.formerOf(node)?.links ?? []) : [];
  const links = graph.redirect(node.id, [...node.links, ...formerLinks]);
  const dependencies = [...new Set([...comesAfter(links), ...linkTargets(links, "declared")])]
    .map((id) => graph.get(id))
    .filter((other) => isInFiles(other) && !ancestors.includes(other))
    .sort(byPosition);

  // A recorded turn's prompt leans on what was said before it, and not on later work.
  const { turn } = node;
  const isContext = (other: Node) =>
    !turn || (other.turn?.conversation === turn.conversation && other.turn.number <= turn.number);
  const shown = new Set([node, ...ancestors, ...dependencies]);
  const rest = graph
    .live()
    .filter((other) => isInFiles(other) && !shown.has(other) && isContext(other));
  return {
    ancestors: ancestors
      .toSpliced(ANCESTORS_AT_EACH_END, ancestors.length - 2 * ANCESTORS_AT_EACH_END)
      .map(briefOf),
    dependencies: dependencies.map(briefOf),
    others: withinBudget(rest, shown),
  };
}

/** What a step is told has changed under it. */
export function changesOf(graph: DecisionGraph, lost: readonly string[]): StepRequest["changes"] {
  return lost.map((id) => {
    const now = graph.counterpart(id);
    return { was: briefOf(graph.behind(graph.get(id))), now: now && briefOf(now) };
  });
}

/**
 * Where not all fit, it takes turns among three kinds: the earliest, which hold the choices that
 * cut across the plan, the children of those that are shown in full, and the newest.
 */
function withinBudget(nodes: readonly Node[], shown: ReadonlySet<Node>): Brief[] {
  const shownIds = new Set<string | null>([...shown].map(({ id }) => id));
  const near = nodes.filter(({ parent_id }) => shownIds.has(parent_id)).reverse();
  const chosen = new Map<Node, Brief>();
  let room = OTHERS_BUDGET_CHARS;
  for (let turn = 0; room > 0 && chosen.size < nodes.length; turn++) {
    for (const node of [nodes[turn], near[turn], nodes.at(-1 - turn)]) {
      if (!node || chosen.has(node)) continue;
      const brief = shortBriefOf(node);
      room -= JSON.stringify(brief).length;
      chosen.set(node, brief);
    }
  }
  return [...chosen].sort(([a], [b]) => byPosition(a, b)).map(([, brief]) => brief);
}

function shortBriefOf(node: Node): Brief {
  const { decision_id, task, choice, rationale, files } = briefOf(node);
  const short = (text: string) =>
    text.length > SHORT_TEXT_CHARS
      ? `${Array.from(text).slice(0, SHORT_TEXT_CHARS).join("")}…`
      : text;
  return {
    decision_id,
    task: short(task),
    choice: short(choice),
    rationale: short(rationale),
    files: files.slice(0, SHORT_FILE_COUNT),
  };
}
