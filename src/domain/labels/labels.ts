// How a recorded turn reads. The store holds its prompt and its reply whole, and the labels are
// worked out from those whenever they are shown, so that they lose nothing and need no migration.

import type { DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { INTERRUPTED } from "../recording.js";
import { choiceOf } from "./choice.js";
import { ownWords } from "./prompt.js";
import { acceptanceOf, proposalIn } from "./proposal.js";
import { asLabel, plain, weightOf } from "./sentences.js";

/** The task of a turn's last part is this, and then the prompt. */
export const REST_OF_TURN = "Finish what is left of this: ";

/** The prompt of a turn or of its last part, whole. Null for any other decision. */
export function promptOf(graph: DecisionGraph, decision: DecisionRecord): string | null {
  const { turn, task, parent_id } = decision;
  if (!turn || decision.kind !== "recorded") return null;
  if (task.startsWith(REST_OF_TURN)) return task.slice(REST_OF_TURN.length);
  return graph.find(parent_id ?? "")?.turn ? null : task;
}

/** A decision's task as people are shown it. */
export function shownTask(graph: DecisionGraph, decision: DecisionRecord): string {
  return reworded(graph, decision, ({ label }) => label);
}

/** A line that says what a decision did to someone who has not read the chat, as a commit's must. */
export function subjectOf(graph: DecisionGraph, decision: DecisionRecord): string {
  const prompt = promptOf(graph, decision);
  if (prompt === null) return decision.task;
  const { label, subject } = askedIn(graph, decision, prompt);
  const standsAlone = subject === undefined && !acceptanceOf(label) && weightOf(label) > 0;
  const line = standsAlone ? asLabel(label) : (deedOf(graph, decision) ?? label);
  return line.replace(/(?<!\.)\.$/, "");
}

/** A decision's choice for a commit's message, whose author is not the "I" of an agent's reply. */
export function deedOf(graph: DecisionGraph, decision: DecisionRecord): string | null {
  const choice = shownChoice(graph, decision);
  if (choice === null || promptOf(graph, decision) === null) return choice;
  return choice.replace(/^I(?:['’]ve| have)? (?:also |just )?([a-z])/, (_, first: string) =>
    first.toUpperCase(),
  );
}

/** A decision's task as an actor is given it: the whole prompt, and all that it answered. */
export function wholeTask(graph: DecisionGraph, decision: DecisionRecord): string {
  return reworded(graph, decision, ({ whole }) => whole);
}

/**
 * A decision's choice as people are shown it. The first release stored a whole line of the reply,
 * which stays if it starts with the sentence that would be chosen today.
 */
export function shownChoice(graph: DecisionGraph, decision: DecisionRecord): string | null {
  const { choice, rationale, changes, supersedes } = decision;
  if (choice === null || supersedes !== null || promptOf(graph, decision) === null) return choice;
  const reply = rationale || (graph.find(decision.parent_id ?? "")?.rationale ?? "");
  const isLine = (line: string) => {
    const text = line.trim().replace(/^[\s#>*-]+/, "");
    return choice.endsWith("…") ? text.startsWith(choice.slice(0, -1)) : text === choice;
  };
  if (choice !== "Done" && !reply.split("\n").some(isLine)) return choice;
  const parts = changes.length > 0 ? [] : turnsOf(graph).parts.get(decision.id);
  const better = choiceOf(reply, [...changes, ...(parts ?? []).flatMap((part) => part.changes)]);
  return plain(choice).startsWith(better) && !/:$|\*\*/.test(choice) ? choice : better;
}

interface Asked {
  label: string;
  whole: string;
  /** The earlier request that the label quotes, if it does. */
  subject?: string;
}

function reworded(graph: DecisionGraph, decision: DecisionRecord, take: (asked: Asked) => string) {
  const prompt = promptOf(graph, decision);
  if (prompt === null) return decision.task;
  const prefix = decision.task.startsWith(REST_OF_TURN) ? REST_OF_TURN : "";
  return prefix + take(askedIn(graph, decision, prompt));
}

/** How many turns in a row may say "continue" and still be traced to what they continue. */
const MOST_CONTINUED = 20;

function askedIn(graph: DecisionGraph, decision: DecisionRecord, prompt: string, depth = 0): Asked {
  const words = ownWords(prompt);
  const acceptance = depth < MOST_CONTINUED ? acceptanceOf(words) : null;
  const before = acceptance && turnBefore(graph, decision);
  if (!acceptance || !before) return { label: words, whole: prompt };

  const reply = before.rationale ?? "";
  const answered =
    weightOf(reply) > 0 ? `\n\nThe user said that in answer to this reply:\n\n${reply}` : "";
  const proposal = proposalIn(reply, acceptance);
  if (proposal)
    return { label: proposal, whole: `${proposal}\n\nIn the user's words: ${prompt}${answered}` };

  const goesOn = acceptance.goesOn || before.choice === INTERRUPTED;
  const isBare = acceptance.picks.length === 0 && !acceptance.rider;
  if (!isBare || (!goesOn && weightOf(reply) === 0))
    return { label: words, whole: prompt + answered };

  // With no proposal to be found, the request that led to the reply is the nearest true thing.
  const earlier = askedIn(graph, before, before.task, depth + 1);
  const subject = earlier.subject ?? earlier.label;
  return {
    label: goesOn ? `Continue: ${subject}` : `${words} (after: ${subject})`,
    whole: `${prompt}${answered}\n\nThe request before that was:\n\n${earlier.whole}`,
    subject,
  };
}

/** The turn before, as it was recorded: the user answered that, whatever has replaced it since. */
function turnBefore(graph: DecisionGraph, { turn }: DecisionRecord): DecisionRecord | undefined {
  if (!turn) return undefined;
  return turnsOf(graph).byNumber.get(`${turn.agent} ${turn.conversation} ${turn.number - 1}`);
}

interface TurnIndex {
  size: number;
  byNumber: Map<string, DecisionRecord>;
  parts: Map<string | null, DecisionRecord[]>;
}

const indexes = new WeakMap<DecisionGraph, TurnIndex>();

/** A draft's graph grows, so the index is made again when it has. */
function turnsOf(graph: DecisionGraph): TurnIndex {
  const known = indexes.get(graph);
  if (known?.size === graph.size) return known;
  const index: TurnIndex = { size: graph.size, byNumber: new Map(), parts: new Map() };
  for (const decision of graph.all()) {
    const { turn, parent_id, supersedes } = decision;
    if (!turn || supersedes !== null) continue;
    const key = `${turn.agent} ${turn.conversation} ${turn.number}`;
    // A turn is stored before its parts.
    if (!index.byNumber.has(key)) index.byNumber.set(key, decision);
    else index.parts.set(parent_id, [...(index.parts.get(parent_id) ?? []), decision]);
  }
  indexes.set(graph, index);
  return index;
}
