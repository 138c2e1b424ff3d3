// The revisions of a plan, and what an undo changes. An undo is one more revision:
//
//   1 start   2 correction   3 record   4 undo, which restores 1 and rebases the work of 3 onto it

import { CORRECTION_MODES, MODE_WORDS } from "../correction/modes.js";
import { type DecisionRecord, type Placement, placementOf } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { type ImpactReason, linkTargets } from "../decision/links.js";
import type { RevisionKind, VerifyStatus } from "./plan.js";

/** One state of a plan. */
export interface Revision {
  revision: number;
  kind: RevisionKind;
  /** What happened, in a few words for people. */
  summary: string;
  /** The decision that a step made, or a correction's new one. */
  decision_id: string | null;
  /** The correction that was applied, undone or redone; null where there were several. */
  correction_id: string | null;
  /** For an undo or redo: the revision that it went back to. */
  restores: number | null;
  verify: VerifyStatus;
  created_at: Date;
}

interface Entry extends Pick<Revision, "kind" | "correction_id" | "restores"> {
  number: number;
}

/** What follows from a plan's revisions. Undo and redo are entries like any other. */
export class History {
  readonly #inForce = new Map<number, readonly string[]>();
  readonly #redoable: number[] = [];

  /** `entries` come oldest first. */
  constructor(entries: readonly Entry[]) {
    let inForce: readonly string[] = [];
    for (const { number, kind, correction_id, restores } of entries) {
      if (restores !== null) inForce = this.inForceAt(restores);
      if (kind === "undo") this.#redoable.push(number);
      if (kind === "redo") this.#redoable.pop();
      if (kind === "correction" && correction_id !== null) {
        inForce = [...inForce, correction_id];
        this.#redoable.length = 0;
      }
      this.#inForce.set(number, inForce);
    }
  }

  /** The IDs of the corrections in force, oldest first. */
  inForceAt(revision: number): readonly string[] {
    return this.#inForce.get(revision) ?? [];
  }

  /** The undo that a redo would take back. A new correction leaves none. */
  get lastUndo(): number | undefined {
    return this.#redoable.at(-1);
  }
}

/** The summary of a correction begins with its mode, which people are shown by its other name. */
export function shownSummary({ summary, correction_id }: Revision): string {
  const mode = correction_id && CORRECTION_MODES.find((name) => summary.startsWith(`${name} `));
  return mode ? MODE_WORDS[mode] + summary.slice(mode.length) : summary;
}

/** What it takes to turn one revision back into an earlier one, underneath the work done since. */
export interface UndoPlan {
  /** The placements to put back. */
  restored: Map<string, Placement>;
  /** The decisions that stand now, and then will not. */
  retired: DecisionRecord[];
  /** The live decisions that were made since, in order. Their changes go on top. */
  later: DecisionRecord[];
  /** Those of them that cannot do without what is retired. */
  blockers: ImpactReason[];
}

const stands = (decision: DecisionRecord | undefined) =>
  decision !== undefined && decision.status !== "superseded";

/** `from` is the revision to take back, `to` the one to return to, and `now` the newest. */
export function planUndo(now: DecisionGraph, from: DecisionGraph, to: DecisionGraph): UndoPlan {
  const restored: UndoPlan["restored"] = new Map();
  for (const decision of from.all()) {
    const wanted = to.find(decision.id);
    // One that has run or gone since is no longer the undo's to move.
    if (now.get(decision.id).status !== decision.status) continue;
    if (wanted && !isSamePlace(wanted, decision)) {
      // One that had not run then is about to be superseded, and history keeps what it did.
      const { position, seen, changes, introduced } =
        wanted.position === null ? now.get(decision.id) : wanted;
      restored.set(decision.id, { ...placementOf(wanted), position, seen, changes, introduced });
    } else if (!wanted && stands(decision)) {
      const replaced_by = formerThatStands(now, decision, to);
      restored.set(decision.id, { ...placementOf(decision), status: "superseded", replaced_by });
    }
  }

  const isRetired = (id: string) => stands(from.find(id)) && !stands(to.find(id));
  const isNeeded = (id: string) => isRetired(id) && now.get(id).parent_id !== null;
  const later = now.live().filter(({ id }) => from.find(id)?.status !== "live");
  const blockers = later.flatMap(({ id: decision_id, parent_id, links }): ImpactReason | [] => {
    if (parent_id !== null && (isNeeded(parent_id) || isRetired(decision_id))) {
      return { decision_id, link: "child", via: parent_id, detail: null };
    }
    const via = isRetired(decision_id)
      ? decision_id
      : linkTargets(links, "declared").find(isNeeded);
    return via ? { decision_id, link: "declared", via, detail: null } : [];
  });
  return { restored, retired: now.current().filter(({ id }) => isRetired(id)), later, blockers };
}

function isSamePlace(a: DecisionRecord, b: DecisionRecord): boolean {
  return JSON.stringify(placementOf(a)) === JSON.stringify(placementOf(b));
}

/** The decision that this one had replaced, and that takes its place again. */
function formerThatStands(
  graph: DecisionGraph,
  decision: DecisionRecord,
  to: DecisionGraph,
): string | null {
  let id = decision.supersedes;
  while (id !== null && !stands(to.find(id))) id = graph.get(id).supersedes;
  return id;
}
