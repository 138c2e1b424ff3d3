import type { DecisionGraph } from "./graph.js";
import { linkTargets } from "./links.js";

interface Entry {
  /** The decision whose step opened this one. */
  opener: Entry | undefined;
  waits: readonly string[];
  /** Its own step, plus each decision that it opened and whose subtree is not done. */
  unfinished: number;
}

/** Says which open decision may run next. One that waits for another waits for all that it opens. */
export class Schedule {
  readonly #entries = new Map<string, Entry>();
  readonly #queued = new Set<string>();

  /** All open decisions of a plan, but for a coding agent's turns that are under way. */
  static ofOpen(graph: DecisionGraph): Schedule {
    const schedule = new Schedule();
    const open = graph.all().filter(({ status, turn }) => status === "open" && turn === null);
    const above = new Set(open.flatMap(({ id }) => graph.ancestors(id)));
    for (const { id, parent_id } of above) schedule.add(id, [], parent_id);
    for (const { id, parent_id, links } of open) {
      schedule.add(id, linkTargets(links, "after"), parent_id);
    }
    for (const { id } of above) schedule.finish(id);
    return schedule;
  }

  /** How many decisions are yet to start. */
  get size(): number {
    return this.#queued.size;
  }

  /** A decision also waits for whatever its opener was started without. */
  add(id: string, waits: readonly string[], openedBy: string | null = null): void {
    const opener = openedBy === null ? undefined : this.#entries.get(openedBy);
    if (opener) opener.unfinished++;
    const inherited = opener?.waits.filter((other) => !this.#isDone(other)) ?? [];
    this.#entries.set(id, { opener, waits: [...waits, ...inherited], unfinished: 1 });
    this.#queued.add(id);
  }

  /**
   * The decisions that may start, oldest first. Reopened subtrees can wait for each other, when
   * each held something that the other built on. With no step running, the oldest then goes first.
   */
  *ready(idle: boolean): Generator<string> {
    let found = false;
    for (const id of this.#queued) {
      if (!this.#entries.get(id)?.waits.every((other) => this.#isDone(other))) continue;
      found = true;
      yield id;
    }
    const [oldest] = this.#queued;
    if (!found && idle && oldest !== undefined) yield oldest;
  }

  start(id: string): void {
    this.#queued.delete(id);
  }

  /** Its own step is done. Add what it opened first. */
  finish(id: string): void {
    this.#queued.delete(id);
    let entry = this.#entries.get(id);
    while (entry && --entry.unfinished === 0) entry = entry.opener;
  }

  #isDone(id: string): boolean {
    return (this.#entries.get(id)?.unfinished ?? 0) === 0;
  }
}
