import type { DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { comesAfter } from "../decision/links.js";
/** A step, or with `subtree` also all the steps that it opens, at any depth. */
export interface Wait {
  id: string;
  subtree: boolean;
}

export interface ScheduledStep {
  id: string;
  waits?: readonly Wait[];
  /** What the subtasks that it opens must wait for. */
  subtaskWaits?: readonly Wait[];
}

interface Entry extends ScheduledStep {
  /** The decision whose step opened this one. */
  opener: Entry | undefined;
  hasRun: boolean;
  /** Its own step, plus each decision that it opened and whose subtree is not done. */
  unfinished: number;
}

/**
 * Says which open decision may run next. The waits have no cycle: an answer with one is refused,
 * and `correction/ordering.ts` leaves none.
 */
export class Schedule {
  readonly #entries = new Map<string | null, Entry>();
  readonly #queued = new Set<string>();

  /** All open decisions of a plan, but for a coding agent's turns that are under way. */
  static ofOpen(graph: DecisionGraph): Schedule {
    const schedule = new Schedule();
    const open = graph.all().filter(({ status, turn }) => status === "open" && turn === null);
    const above = new Set(open.flatMap(({ id }) => graph.ancestors(id)));
    for (const { id, parent_id } of above) schedule.add({ id }, parent_id);
    for (const decision of open) schedule.addSubtask(decision);
    for (const { id } of above) schedule.finish(id);
    return schedule;
  }

  /** How many decisions are yet to start. */
  get size(): number {
    return this.#queued.size;
  }

  add(step: ScheduledStep, openedBy: string | null = null): void {
    const opener = this.#entries.get(openedBy);
    if (opener) opener.unfinished++;
    const waits = [...(step.waits ?? []), ...(opener?.subtaskWaits ?? [])];
    this.#entries.set(step.id, { ...step, waits, opener, hasRun: false, unfinished: 1 });
    this.#queued.add(step.id);
  }

  /** It waits for the siblings that it named in `after`, and for their subtrees. */
  addSubtask({ id, parent_id, links }: DecisionRecord): void {
    this.add({ id, waits: comesAfter(links).map((id) => ({ id, subtree: true })) }, parent_id);
  }

  /** The decisions that may start, oldest first. */
  *ready(): Generator<string> {
    for (const id of this.#queued) {
      if (this.#entries.get(id)?.waits?.every((wait) => this.#isOver(wait))) yield id;
    }
  }

  start(id: string): void {
    this.#queued.delete(id);
  }

  /**
   * Takes out the steps that wait for this one, directly or not, so that they can be added later.
   * It takes none if a subtask needs one of them, since a subtask cannot be added again.
   */
  postponeWaiters(id: string): void {
    const reached = new Set([id]);
    const queued = [...this.#queued].flatMap((other) => this.#entries.get(other) ?? []);
    for (const awaited of reached) {
      for (const { id: waiter, waits, opener } of queued)
        if (!opener && waits?.some((wait) => wait.id === awaited)) reached.add(waiter);
    }
    reached.delete(id);
    const needsOne = (entry: Entry) =>
      !reached.has(entry.id) &&
      entry.unfinished > 0 &&
      entry.subtaskWaits?.some((wait) => reached.has(wait.id));
    if ([...this.#entries.values()].some(needsOne)) return;
    for (const waiter of reached) {
      this.#queued.delete(waiter);
      this.#entries.delete(waiter);
    }
  }

  /** Its own step is done. Add what it opened first. */
  finish(id: string): void {
    this.#queued.delete(id);
    let entry = this.#entries.get(id);
    if (entry) entry.hasRun = true;
    while (entry && --entry.unfinished === 0) entry = entry.opener;
  }

  #isOver({ id, subtree }: Wait): boolean {
    const entry = this.#entries.get(id);
    return !entry || (subtree ? entry.unfinished === 0 : entry.hasRun);
  }
}
