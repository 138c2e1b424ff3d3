// Decisions as the library and the commands show them, and how each view is made from a record.

import { pathsOf } from "../change.js";
import { compareDecisionIds } from "../ids.js";
import { promptOf, shownChoice, shownTask } from "../labels/labels.js";
import type { PathTest } from "../paths.js";
import type { Turn } from "../recording.js";
import { costOf } from "../step/budget.js";
import {
  byPosition,
  type DecisionKind,
  type DecisionRecord,
  type DecisionStatus,
} from "./decision.js";
import { linksInto } from "./dependencies.js";
import type { DecisionGraph } from "./graph.js";
import { type ImpactReason, type Link, type LinkKind, linkTargets } from "./links.js";

/** One task, and the choice that was made for it. */
export interface Decision {
  decision_id: string;
  plan_id: string;
  parent_id: string | null;
  kind: DecisionKind;
  status: DecisionStatus;
  /** That of a turn is its prompt, unless the prompt only accepts a proposal or holds a pasted log. */
  task: string;
  /** A turn's prompt, whole, and null for other decisions. A tree has it only if asked for `prompts`. */
  prompt?: string | null;
  /** Null until its step has run. */
  choice: string | null;
  rationale: string | null;
  alternatives: string[];
  /** The decisions that its actor said it builds on. */
  depends_on: string[];
  /** The paths that it changed. */
  files: string[];
  /** The paths that it is known to have read. */
  reads: string[];
  supersedes: string | null;
  superseded_by: string | null;
  source_commit: string | null;
  /** Where a coding agent made it. */
  turn: Turn | null;
  /** In credits; null when its actor reported no usage. */
  cost: number | null;
  cost_usd: number | null;
}

/** A link between two decisions, seen from one of them. */
export interface DecisionLink {
  link: LinkKind;
  /** The decision at the other end. */
  decision_id: string;
  task: string;
  detail: string | null;
}

export interface ExplainedDecision extends Decision {
  prompt: string | null;
  /** The ID that it was first given, if it was renumbered when its plan arrived. */
  original_id?: string;
  /** What it depends on. */
  links: DecisionLink[];
  /** What depends on it. */
  dependents: DecisionLink[];
  /** All others that its removal would take, whether they depend on it or on one another. */
  removed_with: ImpactReason[];
  /** True if the search for conflicts was cut short, so that these two lists may lack some. */
  partial?: boolean;
  /** The decisions that it replaced, newest first. */
  earlier_versions: Decision[];
}

export interface DecisionTree {
  plan_id: string;
  /** Flat, parents first, child plans included. */
  decisions: TreeDecision[];
}

export interface TreeDecision extends Decision {
  /** Its work has left the folder, as by a switch of branches, a stash or a rewind. */
  taken_back: boolean;
}

export function decisionOf(graph: DecisionGraph, decision: DecisionRecord): Decision {
  return {
    decision_id: decision.id,
    plan_id: decision.plan_id,
    parent_id: decision.parent_id,
    kind: decision.kind,
    status: decision.status,
    task: shownTask(graph, decision),
    choice: shownChoice(graph, decision),
    rationale: decision.rationale,
    alternatives: [...decision.alternatives],
    depends_on: linkTargets(decision.links, "declared"),
    files: pathsOf(decision.changes),
    reads: [...decision.reads],
    supersedes: decision.supersedes,
    superseded_by: decision.replaced_by,
    source_commit: decision.source_commit,
    turn: decision.turn,
    ...costOf(decision.usage),
  };
}

/** `removed_with` comes from a trial removal, in which alone conflict links show. */
export function explainDecision(
  graph: DecisionGraph,
  decision: DecisionRecord,
  isGenerated: PathTest,
  removed_with: ImpactReason[],
): ExplainedDecision {
  const seen = (link: Link, other: DecisionRecord): DecisionLink => ({
    link: link.link,
    decision_id: other.id,
    task: shownTask(graph, other),
    detail: link.detail ?? null,
  });
  const linksToIt = linksInto([decision], isGenerated);
  const conflicts = new Map<string, Link>();
  for (const { decision_id, link, via: to, detail } of removed_with) {
    if (link === "conflict" && to === decision.id)
      conflicts.set(decision_id, { link, to, detail: detail ?? undefined });
  }
  const dependents = graph.current().flatMap((other) =>
    linksToIt(other)
      .concat(conflicts.get(other.id) ?? [])
      .map((link) => seen(link, other)),
  );
  return {
    ...decisionOf(graph, decision),
    prompt: promptOf(graph, decision),
    links: linksInto(
      graph.all(),
      isGenerated,
    )(decision).map((link) => seen(link, graph.get(link.to))),
    dependents,
    removed_with,
    earlier_versions: earlierVersions(graph, decision).map((old) => decisionOf(graph, old)),
  };
}

function earlierVersions(graph: DecisionGraph, decision: DecisionRecord): DecisionRecord[] {
  const versions: DecisionRecord[] = [];
  for (let id = decision.supersedes; id !== null; id = graph.get(id).supersedes) {
    versions.push(graph.get(id));
  }
  return versions;
}

/** Those that a decision's removal takes only because it takes another. */
export function indirectDependents({
  decision_id,
  removed_with,
}: ExplainedDecision): ImpactReason[] {
  return removed_with.filter(({ via }) => via !== decision_id);
}

/** Depth first. A replacement stands among its siblings where the decision it replaced stood. */
export function inTreeOrder(
  graph: DecisionGraph,
  decisions: readonly DecisionRecord[],
): DecisionRecord[] {
  const ids = new Set<string | null>(decisions.map(({ id }) => id));
  const ranked = decisions.map((decision) => ({
    decision,
    first: graph.firstOf(decision),
  }));
  // Turns that were imported get their IDs later than the decisions that they come before.
  const isByPosition = decisions.some(({ turn }) => turn?.imported);
  ranked.sort(
    (a, b) =>
      (isByPosition ? byPosition(b.first, a.first) : 0) ||
      compareDecisionIds(b.first.id, a.first.id) ||
      compareDecisionIds(b.decision.id, a.decision.id),
  );

  // Each list is in reverse, ready to go on a stack.
  const children = new Map<string | null, DecisionRecord[]>();
  for (const { decision } of ranked) {
    const parent = ids.has(decision.parent_id) ? decision.parent_id : null;
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)?.push(decision);
  }
  const ordered: DecisionRecord[] = [];
  const stack = children.get(null) ?? [];
  for (let decision = stack.pop(); decision; decision = stack.pop()) {
    ordered.push(decision);
    for (const child of children.get(decision.id) ?? []) stack.push(child);
  }
  return ordered;
}
