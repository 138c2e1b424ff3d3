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
