import type { CheckedReview } from "../domain/checked-answer.js";
import { listAttempts } from "../store/attempts.js";
import { savedOwnStep, savedSteps } from "../store/steps.js";
import type { Engine } from "./engine.js";
import { landStep } from "./landing.js";
import { questionOf, type SavedStep } from "./saved-step.js";
import { assignmentOf, type Work } from "./work.js";

/** What an earlier attempt had finished. A step is reused if its task, guidance and files are equal. */
export class SavedSteps {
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
  static async of({ store }: Engine, correction_id: string): Promise<SavedSteps> {
    for (const { record } of (await listAttempts(store.db, { correction_id })).reverse()) {
      if (!(await savedOwnStep(store.db, record.id))) continue;
      return new SavedSteps(await savedSteps<SavedStep>(store.db, record.id));
    }
    return new SavedSteps();
  }

  /**
   * Lands those that answer steps which are scheduled now. They go in the order in which they
   * first finished, so the draft passes through the same files as it did then, and steps that ran
   * side by side find theirs again.
   */
  async reuse(work: Work): Promise<void> {
    const { draft, schedule } = work;
    const { graph } = draft;
    const passedThrough = new Map([[draft.tree, graph.lastPosition]]);

    for (const step of this.#unused) {
      if ("review" in step) continue;
      const node = [...schedule.ready(true)]
        .map((id) => graph.get(id))
        .filter(({ parent_id }) => parent_id === this.#renewed(step.parent_id))
        .filter(({ supersedes }) => supersedes === this.#renewed(step.supersedes))
        .find((open) => questionOf(work, open) === step.question);
      if (!node) continue;
      const isOwnStart = assignmentOf(work, node).start_tree === step.start_tree;
      const seen = isOwnStart ? step.seen : passedThrough.get(step.start_tree);
      const depends_on = step.answer.depends_on.map((id) => this.#renewed(id));
      const hasRun = (id: string) => Boolean(graph.find(id)?.choice);
      if (seen === undefined || !depends_on.every(hasRun)) continue;

      const shown = step.shown.map((id) => this.#renewed(id)).filter(hasRun);
      const result = { ...step, seen, shown, answer: { ...step.answer, depends_on } };
      if ((await landStep(work, node, result, "reused")).length > 0) continue;
      this.#unused.delete(step);
      this.#newIds.set(step.decision_id, node.id);
      passedThrough.set(draft.tree, graph.lastPosition);
    }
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
