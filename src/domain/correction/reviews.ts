// Which decisions a correction never reviews, which it is expected to, and which it may reach beyond those.

import { foldersAbove, pathsOf } from "../change.js";
import { canBeReviewed, type DecisionRecord, isOutside } from "../decision/decision.js";
import { linksToReview, writersByPath } from "../decision/dependencies.js";
import type { DecisionGraph } from "../decision/graph.js";
import type { ImpactReason, Link, LinkKind } from "../decision/links.js";
import type { PathTest } from "../paths.js";
import type { PlanOrigin } from "../plan/plan.js";
import type { Removal } from "./removal.js";

/** For each decision, the links that it has beyond its stored ones. */
export type Uses = ReadonlyMap<string, readonly Link[]>;

interface Sparing {
  origin: PlanOrigin;
  target: DecisionRecord;
  keep: ReadonlySet<string>;
  takenBack: ReadonlySet<string>;
}

/**
 * Tells the decisions that are never reviewed: those that are kept or taken back, and the ancestors of
 * `first`, which is the target or what has taken its place. A recorded or imported plan is a
 * history, so it also spares what came before the target, and each turn that changed no file.
 */
export function sparedBy(
  graph: DecisionGraph,
  { origin, target, keep, takenBack }: Sparing,
  affected: readonly DecisionRecord[],
  first: string,
): (decision: DecisionRecord) => boolean {
  const named = new Set([...keep, ...takenBack, ...graph.ancestors(first).map(({ id }) => id)]);
  if (origin !== "recorded" && origin !== "imported") return ({ id }) => named.has(id);
  const start = firstPosition(graph, [target, ...affected]);
  // The one way to rest on later work is to use a name that only later work has supplied.
  const leadsOnward = ({ link, to }: Link) =>
    link === "mention" && (graph.get(to).position ?? Infinity) >= start;
  return ({ id, kind, turn, position, links, changes }) =>
    named.has(id) ||
    (Number(position) < start && !links.some(leadsOnward)) ||
    (changes.length === 0 && (turn !== null || kind === "imported"));
}

/** A redo goes last in the order, so the place of a task in history is that of its first version. */
function firstPosition(graph: DecisionGraph, decisions: readonly DecisionRecord[]): number {
  const versions = new Set(decisions);
  let first = Infinity;
  for (const { position, supersedes } of versions) {
    first = Math.min(first, position ?? Infinity);
    if (supersedes !== null) versions.add(graph.get(supersedes));
  }
  return first;
}

/** Where a decision has several links, the first of these makes the best reason. */
const MOST_TELLING: LinkKind[] = ["child", "declared", "mention", "read", "after"];

export interface ForecastOptions {
  isSpared(decision: DecisionRecord): boolean;
  isGenerated: PathTest;
  /** Whether tasks run again. They may then change a file that an earlier decision had read. */
  recomputes: boolean;
  uses?: Uses;
}

/** The decisions that stay and may rest on the affected ones, in order, each with a reason. */
export function forecastReviews(
  graph: DecisionGraph,
  affected: readonly DecisionRecord[],
  { isSpared, isGenerated, recomputes, uses }: ForecastOptions,
): ImpactReason[] {
  if (affected.length === 0) return [];
  const going = new Set(affected);
  const linksOf = linksToReview(graph, affected, isGenerated);
  const writers = writersByPath(recomputes ? affected : []);

  const reasons: ImpactReason[] = [];
  for (const decision of graph.live()) {
    if (going.has(decision) || isSpared(decision) || !canBeReviewed(decision)) continue;
    const decision_id = decision.id;
    const link = mostTelling(linksOf(decision).concat(uses?.get(decision_id) ?? []));
    if (link) {
      reasons.push({ decision_id, link: link.link, via: link.to, detail: link.detail ?? null });
      continue;
    }
    const path = decision.reads.find((read) => writers.has(read) && !isGenerated(read));
    const writer = path && writers.get(path)?.[0];
    if (writer) reasons.push({ decision_id, link: "read", via: writer.id, detail: path });
  }
  return reasons;
}

function mostTelling(links: Link[]): Link | undefined {
  if (links.length < 2) return links[0];
  return links.sort((a, b) => MOST_TELLING.indexOf(a.link) - MOST_TELLING.indexOf(b.link))[0];
}

interface Reach {
  affected: readonly DecisionRecord[];
  reviews: readonly ImpactReason[];
  removal: Removal | null;
}

/**
 * The other decisions that are redone if all goes as badly as it can: each review says `redo`, and
 * each new version of a file conflicts with all later edits of it. It takes for granted only that
 * a step writes to no file that its old version left alone.
 *
 *   A is the target     B read A's file        B is up for review
 *   C edited B's file   D declared C           B's redo could take C along, and so send D to review
 */
export function forecastAtRisk(
  graph: DecisionGraph,
  { affected, reviews, removal }: Reach,
  { isSpared, isGenerated }: ForecastOptions,
): DecisionRecord[] {
  const reviewed = reviews.map(({ decision_id }) => graph.get(decision_id));
  // A removal has found its conflicts already. A later rename may have moved its changes, though.
  const written = new Set(affected.flatMap(({ changes }) => pathsOf(changes)));
  const moved = [...(removal?.files.keys() ?? [])].filter((path) => !written.has(path));
  const reached = new Set([...(removal ? [] : affected), ...reviewed]);
  if (reached.size + moved.length === 0) return [];

  const going = new Set(affected);
  const staying = graph.live().filter((it) => !going.has(it) && !isOutside(it));
  const [dependents, readers, writers] = [new Index(), new Index(), new Index()];
  for (const decision of staying) {
    for (const place of placesOf(decision, isGenerated)) writers.add(place, decision);
    if (isSpared(decision) || !canBeReviewed(decision)) continue;
    for (const path of decision.reads) if (!isGenerated(path)) readers.add(path, decision);
    for (const { to } of decision.links) dependents.add(to, decision);
    if (decision.parent_id !== null) dependents.add(decision.parent_id, decision);
  }

  for (const reader of moved.flatMap((path) => readers.take(path))) reached.add(reader);
  for (const decision of reached) {
    const after = Number(decision.position);
    const next = [
      ...(going.has(decision) ? [] : dependents.take(decision.id)),
      ...pathsOf(decision.changes).flatMap((path) => readers.take(path)),
      ...clashesOf(decision).flatMap((place) => writers.take(place, after)),
    ];
    for (const other of next) reached.add(other);
  }
  for (const decision of reviewed) reached.delete(decision);
  return staying.filter((decision) => reached.has(decision));
}

/** The paths that a decision changed and, with a closing slash, the folders above those that it added. */
function placesOf({ changes }: DecisionRecord, isGenerated: PathTest): string[] {
  return changes.flatMap(({ path, before }) =>
    isGenerated(path) ? [] : [path, ...(before ? [] : foldersAbove(path).map((it) => `${it}/`))],
  );
}

/** The places at which later work may need a decision's: a file can also stand where a folder did. */
function clashesOf({ changes }: DecisionRecord): string[] {
  // Git takes a file that is added to a renamed folder for a conflict.
  const mayRename = changes.some(({ after }) => !after);
  return changes.flatMap(({ path, before }) => {
    const folders = foldersAbove(path);
    const renamed = mayRename && !before ? folders.map((it) => `${it}/`) : [];
    return [path, `${path}/`, ...folders, ...renamed];
  });
}

/** Decisions by a key, added in order. Each is given out once, so that a whole search takes linear time. */
class Index {
  readonly #decisions = new Map<string, DecisionRecord[]>();

  add(key: string, decision: DecisionRecord): void {
    if (!this.#decisions.has(key)) this.#decisions.set(key, []);
    this.#decisions.get(key)?.push(decision);
  }

  /** Those that stand after a position. */
  take(key: string, after = -1): DecisionRecord[] {
    const all = this.#decisions.get(key) ?? [];
    return all.splice(all.findLastIndex(({ position }) => Number(position) <= after) + 1);
  }
}
