import { present } from "../errors.js";
import { byPosition, type DecisionRecord } from "./decision.js";
import { distinctLinks, type Link } from "./links.js";

/** The decisions of a root plan in one revision, superseded ones included. It can only be read. */
export class DecisionGraph {
  readonly #decisions = new Map<string, DecisionRecord>();
  #lastPosition = 0;
  #live: readonly DecisionRecord[] | undefined;

  /** `decisions` come oldest first. */
  constructor(decisions: Iterable<DecisionRecord> = []) {
    for (const decision of decisions) this.set(decision);
  }

  get size(): number {
    return this.#decisions.size;
  }

  find(id: string): DecisionRecord | undefined {
    return this.#decisions.get(id);
  }

  get(id: string): DecisionRecord {
    return present(this.#decisions.get(id), `decision ${id}`);
  }

  root(): DecisionRecord {
    return present(
      this.current().find(({ parent_id }) => parent_id === null),
      "the root",
    );
  }

  /** Oldest first. */
  all(): DecisionRecord[] {
    return [...this.#decisions.values()];
  }

  /** The live and open decisions, oldest first. */
  current(): DecisionRecord[] {
    return this.all().filter(({ status }) => status !== "superseded");
  }

  /** In the order in which their changes are made. */
  live(): readonly DecisionRecord[] {
    this.#live ??= this.all()
      .filter(({ status }) => status === "live")
      .sort(byPosition);
    return this.#live;
  }

  /** From the root down to the parent. */
  ancestors(id: string): DecisionRecord[] {
    const ancestors: DecisionRecord[] = [];
    for (
      let parent = this.get(id).parent_id;
      parent !== null;
      parent = this.get(parent).parent_id
    ) {
      ancestors.push(this.get(parent));
    }
    return ancestors.reverse();
  }

  /** These decisions, and all that are above one of them. */
  withAncestors(ids: Iterable<string>): Set<DecisionRecord> {
    const decisions = new Set(Array.from(ids, (id) => this.get(id)));
    for (const { parent_id } of decisions)
      if (parent_id !== null) decisions.add(this.get(parent_id));
    return decisions;
  }

  /** These decisions, and all live or open ones that are below one of them. */
  withDescendants(ids: Iterable<string>): Set<string> {
    const children = new Map<string | null, string[]>();
    for (const { id, parent_id } of this.current()) {
      if (!children.has(parent_id)) children.set(parent_id, []);
      children.get(parent_id)?.push(id);
    }
    const found = new Set(ids);
    for (const id of found) for (const child of children.get(id) ?? []) found.add(child);
    return found;
  }

  isUnder(id: string, ancestor: string): boolean {
    return this.ancestors(id).some((decision) => decision.id === ancestor);
  }

  /** Whether this is the first decision of a child plan. */
  opensPlan(decision: DecisionRecord): boolean {
    return decision.parent_id !== null && this.get(decision.parent_id).plan_id !== decision.plan_id;
  }

  /**
   * What stands for a decision now: itself, its replacement, or else the replacement of its
   * nearest ancestor. Null when it was removed and nothing took its place.
   */
  successor(id: string): DecisionRecord | null {
    let decision = this.get(id);
    while (decision.status === "superseded") {
      const next = decision.replaced_by ?? decision.parent_id;
      if (next === null) return null;
      if (decision.replaced_by === null && this.get(next).status !== "superseded") return null;
      decision = this.get(next);
    }
    return decision;
  }

  /**
   * The live decision that does a superseded one's task now: its replacement, or one with the same
   * task in the subtree that has grown in place of its own.
   */
  counterpart(id: string): DecisionRecord | null {
    const { task, replaced_by } = this.get(id);
    const successor = this.successor(id);
    if (successor?.status !== "live" || successor.kind === "placeholder") return null;
    if (replaced_by !== null && successor.task === task) return successor;
    const isTwin = (decision: DecisionRecord) =>
      decision.status === "live" && decision.task === task;
    return (
      this.all().find((decision) => isTwin(decision) && this.isUnder(decision.id, successor.id)) ??
      null
    );
  }

  /** The version of a decision that replaced no other. */
  firstOf(decision: DecisionRecord): DecisionRecord {
    let first = decision;
    while (first.supersedes !== null) first = this.get(first.supersedes);
    return first;
  }

  /** The newest version of a decision. That of one which was removed is superseded. */
  newestOf(id: string): DecisionRecord {
    let decision = this.get(id);
    while (decision.status === "superseded") {
      const next = this.find(decision.replaced_by ?? "");
      if (next?.supersedes !== decision.id) break;
      decision = next;
    }
    return this.behindPlaceholder(decision);
  }

  /** The decision itself or, for a placeholder, the one that it stands in for. */
  behindPlaceholder(decision: DecisionRecord): DecisionRecord {
    let behind = decision;
    while (behind.kind === "placeholder" && behind.supersedes) behind = this.get(behind.supersedes);
    return behind;
  }

  /** The decision that a step does again, if any. */
  formerOf({ supersedes }: DecisionRecord): DecisionRecord | null {
    return supersedes === null ? null : this.behindPlaceholder(this.get(supersedes));
  }

  /** A decision's links, each led to its successor, less those that would lead to its own ancestors. */
  redirect(id: string, links: readonly Link[]): Link[] {
    const ownLine = new Set([id, ...this.ancestors(id).map((ancestor) => ancestor.id)]);
    return distinctLinks(
      links.flatMap((link) => {
        const to = this.successor(link.to)?.id;
        if (to === link.to) return link;
        return to === undefined || ownLine.has(to) ? [] : { ...link, to };
      }),
    );
  }

  /** Positions are never used twice, not even those of decisions that were taken out. */
  get lastPosition(): number {
    return this.#lastPosition;
  }

  protected set(decision: DecisionRecord): void {
    this.#decisions.set(decision.id, decision);
    this.#live = undefined;
    this.#lastPosition = Math.max(this.#lastPosition, decision.position ?? 0);
  }
}

/** The graph inside a draft. Nothing but the draft holds one, so nothing else changes a plan. */
export class EditableGraph extends DecisionGraph {
  readonly #changed = new Set<string>();
  readonly #withdrawn = new Set<string>();

  put(decision: DecisionRecord): void {
    this.set(decision);
    if (!this.#withdrawn.has(decision.id)) this.#changed.add(decision.id);
  }

  update(id: string, fields: Partial<DecisionRecord>): void {
    this.put({ ...this.get(id), ...fields });
  }

  /**
   * Takes back an open decision that has never been stored, and leads all that points at it to
   * another. It stays in memory as superseded, since copies of other records may still name it.
   */
  withdraw(id: string, instead: string): void {
    this.set({ ...this.get(id), status: "superseded", replaced_by: instead });
    this.#changed.delete(id);
    this.#withdrawn.add(id);
    for (const other of this.all()) {
      if (other.parent_id === id) this.update(other.id, { parent_id: instead });
      if (!other.links.some(({ to }) => to === id)) continue;
      const links = other.links.map((link) => (link.to === id ? { ...link, to: instead } : link));
      this.update(other.id, { links: distinctLinks(links) });
    }
  }

  /** The decisions that were put or updated since the last call: what a new revision must store. */
  takeChanged(): DecisionRecord[] {
    const changed = [...this.#changed].map((id) => this.get(id));
    this.#changed.clear();
    return changed;
  }

  /** Leads each link and each parent that is superseded on to what stands for it now. */
  relink(): void {
    const isGone = (id: string | null) => id !== null && this.get(id).status === "superseded";
    for (const { id, parent_id } of this.current()) {
      if (parent_id === null || !isGone(parent_id)) continue;
      this.update(id, { parent_id: present(this.successor(parent_id), `a parent for ${id}`).id });
    }
    for (const { id, links } of this.current()) {
      if (links.some(({ to }) => isGone(to))) this.update(id, { links: this.redirect(id, links) });
    }
  }
}
