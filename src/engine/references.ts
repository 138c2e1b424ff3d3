// Finds the decision that a user has named: by its ID, or as `last`, `turn:N`, `FILE:LINE` or a commit.

import { canBeReviewed, type DecisionRecord } from "../domain/decision/decision.js";
import type { DecisionGraph } from "../domain/decision/graph.js";
import { ValueError } from "../domain/errors.js";
import { parseDecisionId } from "../domain/ids.js";
import { shownTask } from "../domain/labels/labels.js";
import { counted, shellWord } from "../domain/text.js";
import { rootsOfDecision } from "../store/decisions.js";
import { getRoot } from "../store/plans.js";
import type { Engine } from "./engine.js";
import { type FoundPlan, findPlan, newestGraph, plansBeside } from "./lookup.js";
import { recordedPlan } from "./recording/plans.js";

/** The ID of a decision as the store spells it, and its root plan. */
export async function locateDecision(engine: Engine, ref: string, planRef?: string) {
  const given = planRef === undefined ? undefined : await findPlan(engine, planRef);
  const id = await decisionIdOf(engine, ref, planRef);
  const holders = await rootsOfDecision(engine.store.db, id);
  const wanted = holders.length > 1 ? (given?.root ?? (await recordedPlan(engine))) : undefined;
  const rootId = holders.find((holder) => holder === wanted?.id) ?? holders[0];
  if (rootId === undefined)
    throw unknown(given ?? (await findPlan(engine)), `There is no decision ${id}.`);
  return {
    id,
    root: await getRoot(engine.store.db, rootId),
    /** Takes the decision from its graph, if the plan that was given holds it. */
    within(graph: DecisionGraph): DecisionRecord {
      const decision = graph.get(id);
      if (!given || given.family.has(decision.plan_id)) return decision;
      throw new ValueError(
        `${id} is not in plan ${given.plan.id}, but in plan ${decision.plan_id}.`,
        {
          code: "decision_not_in_plan",
          plan_id: decision.plan_id,
          decision_id: id,
        },
      );
    },
  };
}

/** An ID is only spelled out, and may be of no decision. Any other name is looked up in the plan. */
export async function decisionIdOf(engine: Engine, ref: string, planRef?: string): Promise<string> {
  const name = String(ref).trim();
  const id = parseDecisionId(name);
  if (id !== null) return id;
  const found = await findPlan(engine, planRef);
  const turn = /^turn[:\s]\s*(\d+)$/i.exec(name)?.[1];
  const [, path, line] = (!turn && /^(.+):(\d+)$/s.exec(name)) || [];
  if (path) return writerOfLine(engine, found, planRef, path, Number(line));
  if (name.toLowerCase() === "last")
    return lastToChangeFiles(await newestGraph(engine, found.root.id), found);
  if (turn) return turnNumbered(await newestGraph(engine, found.root.id), found, Number(turn));
  return ofCommit(
    engine,
    found,
    planRef === undefined ? await plansBeside(engine, found) : [],
    name,
  );
}

export async function decisionIdsOf(
  engine: Engine,
  refs: readonly string[] | undefined,
  planRef: string,
): Promise<string[]> {
  const ids: string[] = [];
  for (const ref of refs ?? []) ids.push(await decisionIdOf(engine, ref, planRef));
  return ids;
}

/** The newest decision of an agent's that changed a file. Of turns it is a whole one, that has ended. */
function lastToChangeFiles(graph: DecisionGraph, found: FoundPlan): string {
  for (const decision of graph.live().toReversed()) {
    const { changes, plan_id, parent_id } = decision;
    if (changes.length === 0 || !canBeReviewed(decision) || !found.family.has(plan_id)) continue;
    const parent = graph.find(parent_id ?? "");
    if (!decision.turn || !parent?.turn) return decision.id;
    if (parent.status === "live") return parent.id;
  }
  throw unknown(found, "No decision has changed a file yet.");
}

function turnNumbered(graph: DecisionGraph, found: FoundPlan, number: number): string {
  const byConversation = new Map<string, DecisionRecord>();
  let highest = 0;
  for (const { id, turn, plan_id } of graph.all()) {
    if (!turn || !found.family.has(plan_id)) continue;
    highest = Math.max(highest, turn.number);
    const key = `${turn.agent} ${turn.conversation}`;
    // A turn is stored before its parts and its replacements.
    if (turn.number === number && !byConversation.has(key))
      byConversation.set(key, graph.newestOf(id));
  }
  if (byConversation.size > 0)
    return onlyOne(graph, `turn:${number}`, [...byConversation.values()]);
  throw unknown(
    found,
    highest === 0
      ? "The plan has no turn of a coding agent."
      : `The plan has no turn ${number}. Its highest is turn ${highest}.`,
  );
}

async function writerOfLine(
  engine: Engine,
  found: FoundPlan,
  planRef: string | undefined,
  given: string,
  line: number,
) {
  const { wholeBlame } = await import("./history/blame.js");
  const plan_id = found.plan.id;
  const hint = (path: string) =>
    `See who wrote each line with \`agents plan blame -p ${plan_id} -- ${shellWord(path)}\`.`;
  const { path, lines } = await wholeBlame(engine, given, { plan_id: planRef, line });
  const blamed = lines[line - 1];
  if (blamed?.decision_id) return blamed.decision_id;
  const problem = !blamed
    ? `${path} has ${counted(lines.length, "line")}, and no line ${line}.`
    : blamed.origin === "base"
      ? `Line ${line} of ${path} was there when the plan started, so no decision wrote it.`
      : `Line ${line} of ${path} is an edit in your folder, which no decision holds.`;
  throw unknown(found, problem, hint(given));
}

async function ofCommit(engine: Engine, found: FoundPlan, others: FoundPlan[], name: string) {
  let commit: string | undefined;
  for (const { root } of [found, ...others]) {
    const graph = await newestGraph(engine, root.id);
    const held = await heldBy(engine, graph, name);
    if (held?.decisions.length) return onlyOne(graph, name, [...new Set(held.decisions)]);
    commit ??= held?.commit;
  }
  if (commit) {
    const short = commit.slice(0, 7);
    throw unknown(found, `Commit ${short} holds no line that an agent wrote in this plan.`);
  }
  throw unknown(
    found,
    `"${name}" is not a decision ID such as DEC-002, nor last, turn:N, FILE:LINE or a commit.`,
    name === ""
      ? undefined
      : `Search for it with \`agents plan search -- ${shellWord(name)} ${found.plan.id}\`.`,
  );
}

/** The decisions of a graph that a commit holds. Null if the name is of no commit. */
async function heldBy(engine: Engine, graph: DecisionGraph, name: string) {
  const importedFrom = (prefix: string) =>
    graph
      .all()
      .filter(({ source_commit }) => source_commit?.startsWith(prefix))
      .map(({ id }) => graph.newestOf(id));
  // The plan knows its own commits, even those that this repository has never had.
  const known = /^[0-9a-f]{4,40}$/i.test(name) ? importedFrom(name.toLowerCase()) : [];
  if (known.length > 0) return { commit: name, decisions: known };
  const { committedIn } = await import("./history/committed.js");
  const committed = name === "" ? null : await committedIn(engine, graph, name);
  if (!committed) return null;
  const imported = importedFrom(committed.commit);
  const decisions = imported.length > 0 ? imported : asWholeTurn(graph, committed.decisions);
  return { commit: committed.commit, decisions };
}

/** Several parts that are all of a turn's work stand for that turn. */
function asWholeTurn(graph: DecisionGraph, decisions: DecisionRecord[]): DecisionRecord[] {
  const parent = graph.find(decisions[0]?.parent_id ?? "");
  if (decisions.length < 2 || !parent?.turn) return decisions;
  const parts = graph.live().filter((it) => it.parent_id === parent.id && it.changes.length > 0);
  const isAll = parts.length === decisions.length && parts.every((it) => decisions.includes(it));
  return isAll ? [parent] : decisions;
}

const MOST_LISTED = 10;
const MAX_TASK = 60;

function onlyOne(graph: DecisionGraph, name: string, decisions: readonly DecisionRecord[]): string {
  const [only, ...others] = decisions;
  if (only && others.length === 0) return only.id;
  const lines = decisions.slice(-MOST_LISTED).map((decision) => {
    const { id, turn } = decision;
    const task = Array.from(shownTask(graph, decision).replace(/\s+/g, " "));
    const made = turn ? ` (${turn.agent} turn ${turn.number})` : "";
    return `${id} ${task.slice(0, MAX_TASK).join("")}${task.length > MAX_TASK ? "…" : ""}${made}`;
  });
  const which = decisions.length > MOST_LISTED ? `, of which these are the last` : "";
  throw new ValueError(
    [`"${name}" fits ${decisions.length} decisions${which}:`, ...lines].join("\n"),
    {
      code: "ambiguous_id",
      candidates: decisions.map(({ id }) => id),
      hint: "Name one of them by its ID.",
    },
  );
}

function unknown({ plan }: FoundPlan, problem: string, hint?: string): ValueError {
  return new ValueError(problem, { code: "unknown_decision", plan_id: plan.id, hint });
}
