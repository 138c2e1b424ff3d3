import type { Change } from "../change.js";
import type { Turn } from "../recording.js";
import type { Usage } from "../step/protocol.js";
import { comesAfter, type Link } from "./links.js";

export type DecisionStatus = "open" | "live" | "superseded";

/** Where a decision came from. Later versions may add kinds. */
export type DecisionKind =
  /** The goal, or a subtask that an actor opened. */
  | "task"
  /** The guidance of an `append`. */
  | "appended"
  /** Work in the user's own folder: a coding agent's turn, a part of one, or a `record`. */
  | "recorded"
  /** Changes that no agent made, such as hand edits or a pull. */
  | "outside"
  /** Outside changes, brought over onto the files that a correction made. */
  | "merge"
  /** A commit. */
  | "imported"
  /** It stands where a `rollback` took a decision out, and changes nothing. */
  | "placeholder"
  /** A step that was asked to make the verify command pass. */
  | "repair"
  /** What the regenerate command wrote. */
  | "regenerated"
  /** The part of an in-place correction that lies on top of the user's own edits. */
  | "edit"
  /** It takes back its parent's changes, after a correction that used them was undone. */
  | "reversal";

/** What a decision is. It is completed when its step ends, and never changes after that. */
export interface Content {
  readonly id: string;
  readonly kind: DecisionKind;
  readonly task: string;
  readonly choice: string | null;
  readonly rationale: string | null;
  readonly alternatives: readonly string[];
  readonly reads: readonly string[];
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
  /** The names that it brings into the project, in the form in which mentions look them up. */
  readonly introduced: readonly string[];
  readonly replaced_by: string | null;
}

/** A decision as the engine works with it. Users see a `Decision`, which is a view of this. */
export interface DecisionRecord extends Content, Placement {}

export type NewDecision = Pick<DecisionRecord, "id" | "plan_id" | "parent_id" | "task"> &
  Partial<DecisionRecord>;

export function newDecision(fields: NewDecision): DecisionRecord {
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
    ...fields,
  };
}

/** An actor would not think of this task again by itself, so a revert must reopen it. */
export function wasAskedFor(decision: DecisionRecord): boolean {
  return (
    decision.kind === "appended" || decision.kind === "imported" || decision.kind === "recorded"
  );
}

/** The user's own changes, which are never removed, reviewed or redone. */
export function isOutside({ kind }: Pick<DecisionRecord, "kind">): boolean {
  return kind === "outside" || kind === "merge";
}

/** The task of an outside decision that holds what a pull, a switch, a stash or the like did. */
export const FROM_GIT = "Changes that git brought in or took away";

export function isFromGit({ kind, task }: Pick<DecisionRecord, "kind" | "task">): boolean {
  return kind === "outside" && task === FROM_GIT;
}

/** The order in which changes are made, with open decisions last. */
export function byPosition(a: DecisionRecord, b: DecisionRecord): number {
  return (a.position ?? Number.MAX_SAFE_INTEGER) - (b.position ?? Number.MAX_SAFE_INTEGER);
}

/** Whether there is work in it that an actor could judge, and do again. */
export function canBeReviewed(decision: DecisionRecord): boolean {
  return (
    !["placeholder", "regenerated", "reversal"].includes(decision.kind) && !isOutside(decision)
  );
}

/** An open decision that replaces `old`: the same task, in the same place. */
export function replacementOf(
  old: DecisionRecord,
  id: string,
  fields: Partial<DecisionRecord> = {},
): DecisionRecord {
  const { kind, task, appended_by, turn, plan_id, parent_id } = old;
  const links = comesAfter(old.links).map((to): Link => ({ link: "after", to }));
  return newDecision({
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

export function placementOf(decision: DecisionRecord): Placement {
  const { status, plan_id, parent_id, position, seen, links, changes, introduced, replaced_by } =
    decision;
  return { status, plan_id, parent_id, position, seen, links, changes, introduced, replaced_by };
}
