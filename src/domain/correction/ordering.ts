// Decides what a correction does next: which steps may run, and which reviews may be asked.
// Each waits for whatever could still change its inputs, so that it is paid for only once.
//
//   A is the target. B read a file of A's. C edited lines of A's and of B's, so it was removed too.
//   round 1   A's step runs          B waits for A's step, and C's step waits for B
//   round 2   B is reviewed          its redo would make C's step run twice
//   round 3   C's step runs
//   round 4   all that is only weakly stale is reviewed together

import { canBeReviewed, type DecisionRecord } from "../decision/decision.js";
import { writersByPath } from "../decision/dependencies.js";
import type { DecisionGraph } from "../decision/graph.js";
import { comesAfter, type Link } from "../decision/links.js";
import type { PathTest } from "../paths.js";
import type { ScheduledStep, Wait } from "../step/schedule.js";
import type { Overlaps } from "./overlaps.js";
import type { Rerun } from "./reruns.js";
import type { StaleDecision } from "./staleness.js";
/** A step that does removed work again, and has not been scheduled yet. */
export interface PendingStep extends Pick<Rerun, "lost" | "covers"> {
  id: string;
}

export interface OrderingInput {
  graph: DecisionGraph;
  pending: readonly PendingStep[];
  stale: readonly StaleDecision[];
  isGenerated: PathTest;
  overlaps: Overlaps;
}

export type Round =
  /** Steps to run, parents first. */
  | { steps: ScheduledStep[] }
  /** `unchanged` are kept with no call. With no reviews, the correction is done. */
  | { reviews: StaleDecision[]; unchanged: StaleDecision[] };

export async function nextRound(input: OrderingInput): Promise<Round> {
  const { graph, pending, stale } = input;
  const urgent = stale.filter((it) => it.needsReview && !isWeaklyStale(it));
  const stepIds = new Set(pending.map(({ id }) => id));
  const toDo = [...stepIds, ...urgent.map(({ decision }) => decision.id)];

  // The strongest waits go in first, so that a cycle loses its weakest.
  const waits = new WaitGraph();
  await stepsWaitForSteps(waits, input);
  const undecided = decisionsWaitForInputs(waits, input, toDo);
  await stepsWaitForDecisions(waits, input, undecided);

  const unfinished = waits.withWaiters(toDo);
  const deferred = waits.withWaiters([...undecided].filter((id) => unfinished.has(id)));
  const waitsOf = (waiter: string): Wait[] =>
    [...stepIds].flatMap((id) =>
      waits.has(waiter, id) ? { id, subtree: waits.has(waiter, subtasksOf(id)) } : [],
    );
  const steps = [...stepIds]
    .filter((id) => !deferred.has(id))
    .map((id) => ({ id, depth: graph.ancestors(id).filter((it) => stepIds.has(it.id)).length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ id }) => ({ id, waits: waitsOf(id), subtaskWaits: waitsOf(subtasksOf(id)) }));
  if (steps.length > 0) return { steps };

  const ready = urgent.filter(
    ({ decision }) => !waits.of(decision.id).some((id) => unfinished.has(id)),
  );
  if (ready.length > 0) return { reviews: ready, unchanged: [] };
  return {
    reviews: stale.filter(({ needsReview }) => needsReview),
    unchanged: stale.filter(({ needsReview }) => !needsReview),
  };
}

/** Who waits for whom. It has the one rule for cycles: a wait that would close one is left out. */
class WaitGraph {
  readonly #waits = new Map<string, Set<string>>();
  readonly #waiters = new Map<string, Set<string>>();

  add(id: string, others: readonly string[]): void {
    if (others.length === 0) return;
    const behind = this.withWaiters([id]);
    for (const other of others.filter((it) => !behind.has(it))) {
      this.#waits.set(id, (this.#waits.get(id) ?? new Set<string>()).add(other));
      this.#waiters.set(other, (this.#waiters.get(other) ?? new Set<string>()).add(id));
    }
  }

  has(id: string, other: string): boolean {
    return this.#waits.get(id)?.has(other) ?? false;
  }

  of(id: string): string[] {
    return [...(this.#waits.get(id) ?? [])];
  }

  /** These, and all that wait for one of them, directly or not. */
  withWaiters(ids: readonly string[]): Set<string> {
    const reached = new Set(ids);
    for (const id of reached) for (const waiter of this.#waiters.get(id) ?? []) reached.add(waiter);
    return reached;
  }
}

/** Waits are added in this order, so that in a cycle the step whose old work came first goes first. */
function latestFirst(pending: readonly PendingStep[]): PendingStep[] {
  const began = ({ covers }: PendingStep) => covers[0]?.position ?? 0;
  return pending.toSorted((a, b) => began(b) - began(a));
}

/** In the wait graph, this stands for all that a step will open. */
const subtasksOf = (id: string) => `the subtasks of ${id}`;

/** A step waits for the steps that do again what its old work rested on, and for their subtasks. */
async function stepsWaitForSteps(waits: WaitGraph, { graph, pending, overlaps }: OrderingInput) {
  const lines = new Map(pending.map(({ id }) => [id, [...graph.ancestors(id), graph.get(id)]]));
  const lineOf = (id: string) => lines.get(id) ?? [];
  const writers = writersByPath(pending.flatMap(({ covers }) => covers));
  const steps = latestFirst(pending);
  const stepsOf = (ids: readonly string[]) =>
    successorsOf(graph, ids).filter((id) => lines.has(id));
  const waitFor = (waiter: string, ids: readonly string[]) =>
    waits.add(
      waiter,
      stepsOf(ids).flatMap((id) => [id, subtasksOf(id)]),
    );

  for (const { id } of steps)
    waitFor(
      id,
      graph.ancestors(id).map((above) => above.id),
    );

  // Subtrees can have built on each other: C on B, and B's subtask on C. The subtasks' waits go in
  // first, so that the cycle then still gives the order B, C, B's subtasks.
  for (const { id, lost } of steps) waits.add(subtasksOf(id), stepsOf(lost));
  for (const { id, lost } of steps)
    for (const waiter of [id, subtasksOf(id)]) waitFor(waiter, lost);

  // A subtask that came `after` another came after that one's whole subtree.
  for (const { id } of steps.filter(({ covers }) => covers.length > 0)) {
    const after = new Set(lineOf(id).flatMap(({ links }) => comesAfter(links)));
    waitFor(
      id,
      [...lines.keys()].filter((other) => lineOf(other).some((it) => after.has(it.id))),
    );
  }
  for (const { id, covers } of steps) {
    waitFor(
      id,
      covers.flatMap(({ links }) => links.flatMap(({ to, shown }) => (shown ? [] : to))),
    );
  }
  for (const { id, covers } of steps) waitFor(id, await overlaps.among(covers, writers));
}

/**
 * A live decision is not reviewed while something that it strongly depends on is still to do, or
 * is itself waiting. Gives the live decisions whose fate is not decided yet, for either cause.
 */
function decisionsWaitForInputs(
  waits: WaitGraph,
  { graph, stale, isGenerated }: OrderingInput,
  toDo: readonly string[],
): Set<string> {
  const broken = new Map(stale.map(({ decision, links }) => [decision.id, links]));
  const open = new Set(toDo);
  const undecided = new Set<string>();
  const writers = new Map<string, DecisionRecord[]>();
  const forLater = new Map<string, string[]>();
  for (const decision of graph.live().filter(canBeReviewed)) {
    const { id, reads } = decision;
    const links = [...decision.links, ...(broken.get(id) ?? [])].filter(
      (link) => !isWeak(decision, link),
    );
    const inputs = [
      ...linkedFrom(graph, decision, links).filter((other) => open.has(other)),
      ...reads
        .filter((path) => !edits(decision, path) && !isGenerated(path))
        .flatMap((path) => writers.get(path)?.map((writer) => writer.id) ?? []),
    ];
    if (inputs.length === 0 && !open.has(id)) continue;
    waits.add(
      id,
      inputs.filter((other) => undecided.has(other)),
    );
    forLater.set(
      id,
      inputs.filter((other) => !undecided.has(other)),
    );
    open.add(id);
    undecided.add(id);
    writersByPath([decision], writers);
  }
  for (const [id, later] of [...forLater].reverse()) waits.add(id, later);
  return undecided;
}

/**
 * A step waits while its old work rests on a live decision that may yet be redone: an undecided
 * one, or one that such a redo would take along by a conflict.
 */
async function stepsWaitForDecisions(
  waits: WaitGraph,
  { graph, pending, overlaps }: OrderingInput,
  undecided: ReadonlySet<string>,
) {
  if (pending.length === 0 || undecided.size === 0) return;
  const redoOf = (id: string) => `the redo of ${id}`;
  const atRisk = new Set<string>();
  const writers = new Map<string, DecisionRecord[]>();
  const risksUnder = async (decisions: readonly DecisionRecord[]) => {
    const linked = decisions.flatMap((it) =>
      linkedFrom(
        graph,
        it,
        it.links.filter(({ shown }) => !shown),
      ),
    );
    const overlapping = await overlaps.among(decisions, writers);
    return [...linked.filter((id) => atRisk.has(id)), ...overlapping].map(redoOf);
  };
  for (const decision of graph.live().filter(canBeReviewed)) {
    const { id } = decision;
    const causes = undecided.has(id) ? [id] : await risksUnder([decision]);
    if (causes.length === 0) continue;
    waits.add(redoOf(id), causes);
    atRisk.add(id);
    writersByPath([decision], writers);
  }
  for (const { id, covers, lost } of latestFirst(pending)) {
    // What it lost can be at risk only if that has come back.
    const returned = lost.filter((other) => atRisk.has(other)).map(redoOf);
    waits.add(id, [...(await risksUnder(covers)), ...returned]);
  }
}

function successorsOf(graph: DecisionGraph, ids: readonly (string | null)[]): string[] {
  return ids.flatMap((id) => (id !== null && graph.successor(id)?.id) || []);
}

/** What a decision's parent and these links of its lead to now. */
function linkedFrom(
  graph: DecisionGraph,
  { id, parent_id }: DecisionRecord,
  links: readonly Link[],
) {
  return successorsOf(graph, [parent_id, ...links.map(({ to }) => to)]).filter((it) => it !== id);
}

const edits = ({ changes }: DecisionRecord, path?: string) =>
  changes.some((change) => change.path === path);

/** A step reads each file that it edits, and is shown choices that it has no use for. */
function isWeak(decision: DecisionRecord, { link, path, shown }: Link): boolean {
  return shown || (link === "read" && edits(decision, path));
}

/** Such a review rarely finds a problem, so nothing waits for it. */
function isWeaklyStale({ decision, links, changed }: StaleDecision): boolean {
  return (
    links.every((link) => isWeak(decision, link)) &&
    changed.every(({ path }) => edits(decision, path))
  );
}
