import type { Change } from "./change.js";
import type { DecisionKind, DecisionStatus } from "./decision.js";
import { comesAfter, type Link } from "./links.js";
import type { Usage } from "./protocol.js";
import type { Turn } from "./turn.js";

/** What a decision is. It is completed when its step ends, and never changes after that. */
export interface Content {
  readonly id: string;
  readonly kind: DecisionKind;
  readonly task: string;
  readonly choice: string | null;
  readonly rationale: string | null;
  readonly alternatives: readonly string[];
  readonly reads: readonly string[];
  /** The names that it brought into the project, in the form in which mentions look them up. */
  readonly introduced: readonly string[];
  readonly usage: Usage | null;
  readonly supersedes: string | null;
  /** The `append` correction whose guidance is its task. */
  readonly appended_by: string | null;
  readonly source_commit: string | null;
  readonly turn: Turn | null;
}

/** Where a decision stands in one revision. */
export interface Placement {
  readonly status: DecisionStatus;
  /** The root plan or child plan that holds it. */
  readonly plan_id: string;
  readonly parent_id: string | null;
  /** Its place in the order in which changes are made; null while it is open. */
  readonly position: number | null;
  /** The last position whose changes were in the files when it ran or was last reviewed. */
  readonly seen: number;
  readonly links: readonly Link[];
  /** Each leads from the file as the decisions before it left it. */
  readonly changes: readonly Change[];
  readonly replaced_by: string | null;
}

/** A decision, as the engine works with it. */
export interface Node extends Content, Placement {}

export type Opening = Pick<Node, "id" | "plan_id" | "parent_id" | "task"> & Partial<Node>;

export function openNode(opening: Opening): Node {
  return {
    kind: "task",
    choice: null,
    rationale: null,
    alternatives: [],
    reads: [],
    introduced: [],
    usage: null,
    supersedes: null,
    appended_by: null,
    source_commit: null,
    turn: null,
    status: "open",
    position: null,
    seen: 0,
    links: [],
    changes: [],
    replaced_by: null,
    ...opening,
  };
}

/** An actor would not think of this task again by itself, so a revert must reopen it. */
export function wasAskedFor(node: Node): boolean {
  return node.kind === "appended" || node.kind === "imported" || node.kind === "recorded";
}

/** The user's own changes, which are never removed, reviewed or redone. */
export function isOutside({ kind }: Pick<Node, "kind">): boolean {
  return kind === "outside" || kind === "merge";
}

/** The order in which changes are made, with open decisions last. */
export function byPosition(a: Node, b: Node): number {
  return (a.position ?? Number.MAX_SAFE_INTEGER) - (b.position ?? Number.MAX_SAFE_INTEGER);
}

/** Whether there is work in it that an actor could judge, and do again. */
export function canBeReviewed(node: Node): boolean {
  return node.kind !== "placeholder" && node.kind !== "regenerated" && !isOutside(node);
}

/** An open decision for the same task, in the same place. */
export function successorOf(old: Node, id: string, fields: Partial<Node> = {}): Node {
  const { kind, task, appended_by, turn, plan_id, parent_id } = old;
  const links = comesAfter(old.links).map((to): Link => ({ link: "after", to }));
  return openNode({
    id,
    kind,
    task,
    appended_by,
    turn,
    plan_id,
    parent_id,
    links,
    supersedes: old.id,
    ...fields,
  });
}

export function placementOf(node: Node): Placement {
  const { status, plan_id, parent_id, position, seen, links, changes, replaced_by } = node;
  return { status, plan_id, parent_id, position, seen, links, changes, replaced_by };
}
