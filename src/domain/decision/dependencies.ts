import { badAnswer } from "./checked-answer.js";
import type { DecisionGraph } from "./graph.js";
import { comesAfter, type Link } from "./links.js";
import { canBeReviewed } from "./node.js";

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
 * So each step that was shown one may have built on it.
 */
export function shownLinks(graph: DecisionGraph, id: string, shown: readonly string[]): Link[] {
  const traceless = shown
    .map((other) => graph.get(other))
    .filter((node) => node.changes.length === 0 && node.status === "live" && canBeReviewed(node));
  if (traceless.length === 0) return [];
  const parents = new Set(graph.standing().map(({ parent_id }) => parent_id));
  const named = comesAfter(graph.get(id).links);
  return traceless
    .filter((node) => !parents.has(node.id) && !named.includes(node.id))
    .map((node) => ({ link: "after", to: node.id, shown: true }));
}
