import { present } from "./errors.js";
import { distinctLinks, type Link } from "./links.js";
import { byPosition, type Node } from "./node.js";

/** The decisions of a root plan in one revision, superseded ones included. */
export class DecisionGraph {
  readonly #nodes = new Map<string, Node>();
  readonly #touched = new Set<string>();
  #lastPosition = 0;
  #live: readonly Node[] | undefined;

  /** `nodes` come oldest first. */
  constructor(nodes: Iterable<Node> = []) {
    for (const node of nodes) this.#set(node);
  }

  find(id: string): Node | undefined {
    return this.#nodes.get(id);
  }

  get(id: string): Node {
    return present(this.#nodes.get(id), `decision ${id}`);
  }

  /** Oldest first. */
  all(): Node[] {
    return [...this.#nodes.values()];
  }

  /** The live and open decisions, oldest first. */
  standing(): Node[] {
    return this.all().filter(({ status }) => status !== "superseded");
  }

  /** In the order in which their changes are made. */
  live(): readonly Node[] {
    this.#live ??= this.all()
      .filter(({ status }) => status === "live")
      .sort(byPosition);
    return this.#live;
  }

  /** From the root down to the parent. */
  ancestors(id: string): Node[] {
    const ancestors: Node[] = [];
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
  withAncestors(ids: Iterable<string>): Set<Node> {
    const nodes = new Set(Array.from(ids, (id) => this.get(id)));
    for (const { parent_id } of nodes) if (parent_id !== null) nodes.add(this.get(parent_id));
    return nodes;
  }

  isUnder(id: string, ancestor: string): boolean {
    return this.ancestors(id).some((node) => node.id === ancestor);
  }

  /** Whether this is the first decision of a child plan. */
  opensPlan(node: Node): boolean {
    return node.parent_id !== null && this.get(node.parent_id).plan_id !== node.plan_id;
  }

  /**
   * What stands for a decision today: itself, its replacement, or else the replacement of its
   * nearest ancestor. Null when it was removed and nothing took its place.
   */
  standIn(id: string): Node | null {
    let node = this.get(id);
    while (node.status === "superseded") {
      const next = node.replaced_by ?? node.parent_id;
      if (next === null) return null;
      if (node.replaced_by === null && this.get(next).status !== "superseded") return null;
      node = this.get(next);
    }
    return node;
  }

  /**
   * The live decision that does a superseded one's task now: its replacement, or one with the same
   * task in the subtree that has grown in place of its own.
   */
  counterpart(id: string): Node | null {
    const { task, replaced_by } = this.get(id);
    const standIn = this.standIn(id);
    if (standIn?.status !== "live" || standIn.kind === "placeholder") return null;
    if (replaced_by !== null && standIn.task === task) return standIn;
    const isTwin = (node: Node) => node.status === "live" && node.task === task;
    return this.all().find((node) => isTwin(node) && this.isUnder(node.id, standIn.id)) ?? null;
  }

  /** The decision itself or, for a placeholder, the one that it stands in for. */
  behind(node: Node): Node {
    let behind = node;
    while (behind.kind === "placeholder" && behind.supersedes) behind = this.get(behind.supersedes);
    return behind;
  }

  /** The decision that a step does again, if any. */
  formerOf({ supersedes }: Node): Node | null {
    return supersedes === null ? null : this.behind(this.get(supersedes));
  }

  /** Leads each link and each parent that is superseded on to what stands for it now. */
  relink(): void {
    const isGone = (id: string | null) => id !== null && this.get(id).status === "superseded";
    for (const { id, parent_id } of this.standing()) {
      if (parent_id === null || !isGone(parent_id)) continue;
      this.update(id, { parent_id: present(this.standIn(parent_id), `a parent for ${id}`).id });
    }
    for (const { id, links } of this.standing()) {
      if (links.some(({ to }) => isGone(to))) this.update(id, { links: this.redirect(id, links) });
    }
  }

  /** A decision's links, each led to its stand-in, less those that would then lead to its own line. */
  redirect(id: string, links: readonly Link[]): Link[] {
    const ownLine = new Set([id, ...this.ancestors(id).map((ancestor) => ancestor.id)]);
    return distinctLinks(
      links.flatMap((link) => {
        const to = this.standIn(link.to)?.id;
        if (to === link.to) return link;
        return to === undefined || ownLine.has(to) ? [] : { ...link, to };
      }),
    );
  }

  /** Positions are never used twice, not even those of decisions that were taken out. */
  get lastPosition(): number {
    return this.#lastPosition;
  }

  put(node: Node): void {
    this.#set(node);
    this.#touched.add(node.id);
  }

  update(id: string, fields: Partial<Node>): void {
    this.put({ ...this.get(id), ...fields });
  }

  /** The decisions that were put or updated since the last call: what a new revision must store. */
  takeTouched(): Node[] {
    const touched = [...this.#touched].map((id) => this.get(id));
    this.#touched.clear();
    return touched;
  }

  #set(node: Node): void {
    this.#nodes.set(node.id, node);
    this.#live = undefined;
    this.#lastPosition = Math.max(this.#lastPosition, node.position ?? 0);
  }
}
