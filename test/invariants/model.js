// What the specification says must be so, worked out from the operations alone.

export class Model {
  /** `{id, guidance, span}` for each correction in force, oldest first. */
  inForce = [];
  /** The spans of the undos that a redo may take back. A span is `{from, to}`, two revisions. */
  redoable = [];
  /** `{id, input, guidance}` for each correction whose last attempt failed. */
  failed = [];
  /** The plan's files as they were last applied. */
  applied;
  /** The lines that a correction in place added, deleted or moved. Any decision may hold them since. */
  filedLines = new Set();
  /** The decisions that a correction in place, or its undo, made with no step of their own. */
  withoutStep = new Set();
  #inForceAt = [];

  constructor(base) {
    this.applied = base;
  }

  /** Notes what is in force in each revision that is new, up to this one. */
  reach(revision) {
    while (this.#inForceAt.length <= revision) this.#inForceAt.push(this.inForce);
  }

  corrected(correction) {
    this.inForce = [...this.inForce, correction];
    this.redoable = [];
  }

  wentBackTo(revision) {
    this.inForce = this.#inForceAt[revision];
  }

  /** What a step must see, given the guidance of the correction that it is part of, if any. */
  guidanceFor({ task, ancestors }, current) {
    const branch = [task, ...ancestors.map((ancestor) => ancestor.task)];
    return [...this.inForce.map(({ guidance }) => guidance), ...(current ? [current] : [])].filter(
      ({ mode, text }) => mode !== "append" || branch.includes(text),
    );
  }
}

/** These decisions, and all that `child` and `declared` links lead from them. */
export function hardClosure(standing, seeds, kept = []) {
  const reached = new Set(seeds);
  for (const id of reached) {
    for (const other of standing) {
      const declares = other.links.some(({ link, to }) => link === "declared" && to === id);
      if (other.parent_id === id || (declares && !kept.includes(other.id))) reached.add(other.id);
    }
  }
  return reached;
}

/** The decisions whose work a correction uses: those that it names, and all below them. */
export function usedBy({ live }, { use = [] }) {
  const all = live.map(({ id }) => id);
  const used = hardClosure(live, use, all);
  return live.filter(({ id }) => used.has(id));
}
