// Compares two copies of a plan. Revisions are only ever added, so either one copy continues the
// other, or the two have diverged after some revision.

import type { PlanRecords } from "./records.js";

/** Records that have been parsed have their fields in one order. */
export const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** How many revisions two copies have in common. */
export function commonRevisions(a: PlanRecords, b: PlanRecords): number {
  if (!isSame(a.root, { ...b.root, origin: a.root.origin })) return 0;
  const [left, right] = [placementsByRevision(a), placementsByRevision(b)];
  const placed = (all: typeof left, at: number) => all[at]?.map((it) => JSON.stringify(it)).sort();
  const first = a.revisions.findIndex(
    (revision, at) =>
      !isSame(revision, b.revisions[at]) || !isSame(placed(left, at), placed(right, at)),
  );
  return first === -1 ? a.revisions.length : first;
}

/** The first list is that of revision 1. */
export function placementsByRevision(records: PlanRecords): PlanRecords["placements"][] {
  const lists = records.revisions.map((): PlanRecords["placements"] => []);
  for (const placement of records.placements) lists[placement.since - 1]?.push(placement);
  return lists;
}

/**
 * `held` with all that `other` adds to it, or null if they have diverged. What is held never
 * changes, except that unfinished work is finished and corrections come into force or leave it.
 * A correction that failed made no revision, so even a copy that is behind can add one.
 */
export function combined(held: PlanRecords, other: PlanRecords): PlanRecords | null {
  const common = commonRevisions(held, other);
  if (common < Math.min(held.revisions.length, other.revisions.length)) return null;
  const isAhead = other.revisions.length > common;
  const byId = ({ id }: { id: string }) => id;
  // Recording can go on in a plan of commits.
  const isNowRecorded =
    isAhead && held.root.origin === "imported" && other.root.origin === "recorded";
  return {
    ...held,
    root: isNowRecorded ? other.root : held.root,
    plans: union(held.plans, other.plans, byId),
    decisions: union(held.decisions, other.decisions, byId, (old, it) =>
      isAhead && old.choice === null ? it : old,
    ),
    placements: [...held.placements, ...other.placements.filter(({ since }) => since > common)],
    revisions: [...held.revisions, ...other.revisions.slice(common)],
    corrections: union(held.corrections, other.corrections, byId, (old, it) =>
      isAhead ? { ...old, status: it.status, revision: it.revision, undone_at: it.undone_at } : old,
    ),
    attempts: union(held.attempts, other.attempts, byId, (old, it) =>
      old.completed_at === null && it.completed_at !== null ? it : old,
    ),
    steps: union(held.steps, other.steps, ({ plan_id: _plan, decision_id: _id, ...rest }) =>
      JSON.stringify(rest),
    ),
  };
}

/** The held items in their order, and then those that are new. */
function union<T>(
  held: readonly T[],
  other: readonly T[],
  keyOf: (item: T) => string,
  choose = (old: T, _other: T) => old,
): T[] {
  const others = new Map(other.map((item) => [keyOf(item), item]));
  const known = new Set(held.map(keyOf));
  return [
    ...held.map((item) => choose(item, others.get(keyOf(item)) ?? item)),
    ...other.filter((item) => !known.has(keyOf(item))),
  ];
}
