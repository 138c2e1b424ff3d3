// Lets a retry use the steps and reviews that a failed attempt has paid for.

import { createHash } from "node:crypto";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import type { CheckedReview } from "../../domain/step/checked-answer.js";
import type { Guidance, StepKind, StepRequest } from "../../domain/step/protocol.js";
import { listAttempts } from "../../store/attempts.js";
import { savedOwnStep, savedSteps } from "../../store/steps.js";
import type { Draft, StepResult } from "../draft.js";
import type { Engine } from "../engine.js";

/** A finished step of an attempt, with what tells whether it would be asked the same again. */
export interface SavedDecision
  extends StepResult,
    Pick<DecisionRecord, "parent_id" | "supersedes"> {
  decision_id: string;
  question: string;
}

export interface SavedReview {
  decision_id: string;
  question: string;
  review: CheckedReview;
}

export type SavedStep = SavedDecision | SavedReview;

/** An open decision whose step could start now. */
export interface ReadyStep {
  decision: DecisionRecord;
  question: string;
  /** The files that it starts from, if not the newest. */
  start_tree?: string;
}

/** What an earlier attempt had finished. A step is reused if its task, guidance and files are equal. */
export class StepCache {
  readonly #unused: Set<SavedStep>;
  /** For each decision of that attempt that was reused, its ID in this one. */
  readonly #newIds = new Map<string | null, string>();

  constructor(steps: readonly SavedStep[] = []) {
    this.#unused = new Set(steps);
  }

  /**
   * Those of the latest attempt that finished a step of its own. An attempt saves again what it
   * reuses, but one that only reused may have been stopped before it had come to all of them.
   */
  static async of({ store }: Engine, correction_id: string): Promise<StepCache> {
    for (const { record } of (await listAttempts(store.db, { correction_id })).reverse()) {
      if (!(await savedOwnStep(store.db, record.id))) continue;
      return new StepCache(await savedSteps<SavedStep>(store.db, record.id));
    }
    return new StepCache();
  }

  /**
   * Lands those that answer steps which are scheduled now. They go in the order in which they
   * first finished, so the draft passes through the same files as it did then, and steps that ran
   * side by side find theirs again.
   */
  async reuse(
    draft: Draft,
    ready: () => ReadyStep[],
    land: (decision: DecisionRecord, result: StepResult) => Promise<boolean>,
  ): Promise<void> {
    const { graph } = draft;
    const passedThrough = new Map([[draft.tree, graph.lastPosition]]);

    for (const step of this.#unused) {
      if ("review" in step) continue;
      const match = ready().find(
        ({ decision, question }) =>
          question === step.question &&
          decision.parent_id === this.#renewed(step.parent_id) &&
          decision.supersedes === this.#renewed(step.supersedes),
      );
      if (!match) continue;
      const { decision } = match;
      const isOwnStart = match.start_tree === step.start_tree;
      const seen = isOwnStart ? step.seen : passedThrough.get(step.start_tree);
      const depends_on = step.answer.depends_on.map((id) => this.#renewed(id));
      const hasRun = (id: string) => Boolean(graph.find(id)?.choice);
      if (seen === undefined || !depends_on.every(hasRun)) continue;

      const shown = step.shown.map((id) => this.#renewed(id)).filter(hasRun);
      const result = { ...step, seen, shown, answer: { ...step.answer, depends_on } };
      if (!(await land(decision, result))) continue;
      this.#unused.delete(step);
      this.#newIds.set(step.decision_id, decision.id);
      passedThrough.set(draft.tree, graph.lastPosition);
    }
  }

  /** The `edit` step that answered this question on these files. */
  findEdit(question: string, tree: string): SavedDecision | undefined {
    return [...this.#unused].find(
      (step): step is SavedDecision =>
        "answer" in step && step.question === question && step.start_tree === tree,
    );
  }

  takeReview(id: string, question: string): CheckedReview | null {
    for (const step of this.#unused) {
      if (!("review" in step) || step.question !== question) continue;
      if (this.#renewed(step.decision_id) === id && this.#unused.delete(step)) return step.review;
    }
    return null;
  }

  #renewed<T extends string | null>(id: T): T | string {
    return this.#newIds.get(id) ?? id;
  }
}

/** What a step is asked, as a hash. It holds no ID, since each attempt has new ones. */
export function questionOf(kind: StepKind, task: string, guidance: readonly Guidance[]): string {
  return digest([kind, task, guidance]);
}

export function reviewQuestionOf({ guidance, changes }: StepRequest, tree: string): string {
  return digest([tree, guidance, changes.map(({ was, now }) => [was.choice, now?.choice])]);
}

function digest(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64");
}
