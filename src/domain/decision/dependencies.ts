// Finds the links between decisions, except for mentions and conflicts, which need the files.

import type { PathTest } from "../paths.js";
import type { Turn } from "../recording.js";
import { badAnswer } from "../step/checked-answer.js";
import { canBeReviewed, type DecisionRecord } from "./decision.js";
import type { DecisionGraph } from "./graph.js";
import { comesAfter, type Link } from "./links.js";

/**
 * Makes a function that gives the links from any decision to these ones: all kinds but `conflict`.
 * Read links are worked out here and never stored, or a file that every step reads and edits
 * would need a link for each pair of steps.
 */
export function linksInto(
  decisions: readonly DecisionRecord[],
  isGenerated: PathTest,
): (from: DecisionRecord) => Link[] {
  const ids = new Set<string | null>(decisions.map(({ id }) => id));
  const writers = writersByPath(decisions.filter(({ status }) => status === "live"));
  return (from) => {
    const links = from.links.filter(({ to, path }) => ids.has(to) && !(path && isGenerated(path)));
    if (from.parent_id !== null && ids.has(from.parent_id)) {
      links.unshift({ link: "child", to: from.parent_id });
    }
    for (const path of from.reads) {
      for (const { id, position } of writers.get(path) ?? []) {
        if (id === from.id || Number(position) > from.seen || isGenerated(path)) continue;
        links.push({ link: "read", to: id, detail: path, path });
      }
    }
    return links;
  };
}

/**
 * The same, less the links that call for no review: a turn that changed no file reaches only the
 * next one that did. A plan may hold such links from all later turns.
 */
export function linksToReview(
  graph: DecisionGraph,
  decisions: readonly DecisionRecord[],
  isGenerated: PathTest,
): (from: DecisionRecord) => Link[] {
  const linksOf = linksInto(decisions, isGenerated);
  const nextWork = new Map<string, number>();
  for (const { id, turn, changes } of decisions) {
    if (!turn || changes.length > 0) continue;
    const later = turnsWithChanges(graph, turn).filter((number) => number > turn.number);
    nextWork.set(id, later[0] ?? Infinity);
  }
  if (nextWork.size === 0) return linksOf;
  return (from) =>
    linksOf(from).filter(
      ({ to, shown }) => !shown || (from.turn?.number ?? 0) <= (nextWork.get(to) ?? Infinity),
    );
}

/** The numbers of the turns of a conversation that changed a file, in order. */
function turnsWithChanges(graph: DecisionGraph, { conversation }: Turn): number[] {
  return graph
    .live()
    .flatMap(({ turn, changes }) =>
      turn?.conversation === conversation && changes.length > 0 ? turn.number : [],
    )
    .sort((a, b) => a - b);
}

/** For each path, the decisions that changed it. They are added to `writers`, if that is given. */
export function writersByPath(
  decisions: readonly DecisionRecord[],
  writers = new Map<string, DecisionRecord[]>(),
): Map<string, DecisionRecord[]> {
  for (const decision of decisions) {
    for (const { path } of decision.changes) {
      if (!writers.has(path)) writers.set(path, []);
      writers.get(path)?.push(decision);
    }
  }
  return writers;
}

/** The links for what an answer says that it builds on. It refuses what no step can build on. */
export function declaredLinks(
  graph: DecisionGraph,
  id: string,
  dependsOn: readonly string[],
): Link[] {
  for (const other of dependsOn) {
    const problem = (what: string) => badAnswer(`depends_on names ${other}, which ${what}`);
    if (other === id) throw problem("is this decision itself");
    const status = graph.find(other)?.status;
    if (status === undefined) throw problem("is not a decision of this plan");
    if (status === "open") throw problem("has not been made yet");
  }
  // A decision that is redone may be shown its own children, which can only depend on it.
  return graph
    .redirect(
      id,
      dependsOn.map((to) => ({ link: "declared", to })),
    )
    .filter(({ to }) => !graph.isUnder(to, id));
}

/**
 * A choice that changed no files and opened no subtasks leaves no trace for other links to find.
 * So each step that was shown one may have built on it. In a conversation, only the turns since
 * the last one that changed a file count, or each turn would have a link to half of all others.
 */
export function shownLinks(graph: DecisionGraph, id: string, shown: readonly string[]): Link[] {
  const { turn } = graph.get(id);
  const lastWork = turn && turnsWithChanges(graph, turn).findLast((number) => number < turn.number);
  const silent = shown
    .map((other) => graph.get(other))
    .filter((decision) => (decision.turn?.number ?? Infinity) > (lastWork ?? 0))
    .filter(
      (decision) =>
        decision.changes.length === 0 && decision.status === "live" && canBeReviewed(decision),
    );
  if (silent.length === 0) return [];
  const parents = new Set(graph.current().map(({ parent_id }) => parent_id));
  const named = comesAfter(graph.get(id).links);
  return silent
    .filter((decision) => !parents.has(decision.id) && !named.includes(decision.id))
    .map((decision) => ({ link: "after", to: decision.id, shown: true }));
}

/**
 * A decision's `after` and `declared` links lead only to the top of a subtree that has grown anew,
 * and the choice that it relied on may now lie further down. These links follow it there.
 */
export function followedLinks(graph: DecisionGraph, id: string, broken: readonly Link[]): Link[] {
  return broken.flatMap(({ link, to }): Link | [] => {
    const now = link === "after" || link === "declared" ? graph.counterpart(to) : null;
    if (!now || now.id === graph.successor(to)?.id || graph.isUnder(id, now.id)) return [];
    return { link: "after", to: now.id, shown: true };
  });
}
