// Finds the plan, correction or attempt that a user has named. `references.ts` does so for decisions.

import type { DecisionRecord } from "../domain/decision/decision.js";
import type { DecisionGraph } from "../domain/decision/graph.js";
import { type ErrorCode, ValueError } from "../domain/errors.js";
import { listed } from "../domain/text.js";
import { listAttempts, type StoredAttempt } from "../store/attempts.js";
import { readTime } from "../store/columns.js";
import { listCorrections, type StoredCorrection } from "../store/corrections.js";
import { loadGraph } from "../store/graph.js";
import { getRoot, listPlans, listRoots, type PlanRow, type Root } from "../store/plans.js";
import { newestRevision } from "../store/revisions.js";
import type { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import { recordedPlan } from "./recording/plans.js";

export interface FoundPlan {
  plan: PlanRow;
  root: Root;
  /** The plan itself, and its child plans at any depth. */
  family: Set<string>;
}

/** The plan with this ID or prefix; with none, the latest active root plan of this folder. */
export async function findPlan(engine: Engine, ref?: string): Promise<FoundPlan> {
  const plans = await listPlans(engine.store.db);
  const id = ref ?? (await defaultPlanId(engine));
  if (id === undefined) {
    throw new ValueError("There is no active plan in this folder.", { code: "no_active_plan" });
  }
  const plan = pick(id, plans, (row) => [row.id], "plan", "unknown_plan");
  return {
    plan,
    root: await getRoot(engine.store.db, plan.root_id),
    family: familyOf(plan, plans),
  };
}

/** A plan that has arrived is the default until one that was made here changes. */
export async function defaultPlanId(engine: Engine): Promise<string | undefined> {
  const active = await activeRoots(engine);
  const own = await ownAmong(engine, active);
  const received = receivedAmong(active);
  // Another version of a plan does not take that plan's place.
  const latest = received.findLast(({ diverged_from }) => !diverged_from);
  if (!latest || !own) return own ?? (latest ?? received.at(-1))?.id;
  const { created_at } = await newestRevision(engine.store.db, own);
  return Number(latest.received_at) >= Number(readTime(created_at)) ? latest.id : own;
}

/**
 * Where to look for what the folder holds, if no plan is named and the default one does not know it:
 * in the user's own plan, and in those that have arrived, the latest first.
 */
export async function plansBeside(engine: Engine, { root }: FoundPlan): Promise<FoundPlan[]> {
  const active = await activeRoots(engine);
  const received = receivedAmong(active)
    .map(({ id }) => id)
    .reverse();
  const ids = received.length > 0 ? [await ownAmong(engine, active), ...received] : [];
  return Promise.all(ids.flatMap((id) => (id && id !== root.id ? findPlan(engine, id) : [])));
}

/** In the order in which they arrived. */
function receivedAmong(active: readonly Root[]): Root[] {
  return active
    .filter(({ received_at }) => received_at)
    .sort((a, b) => Number(a.received_at) - Number(b.received_at));
}

async function activeRoots({ store, location }: Engine): Promise<Root[]> {
  return (await listRoots(store.db)).filter(
    ({ archived_at, worktree }) => archived_at === null && worktree === location.worktree,
  );
}

/** The latest active plan that was made in this folder. */
export async function ownPlanId(engine: Engine): Promise<string | undefined> {
  return ownAmong(engine, await activeRoots(engine));
}

async function ownAmong(engine: Engine, active: readonly Root[]): Promise<string | undefined> {
  const roots = active.filter(({ received_at }) => !received_at);
  const recorded = roots.at(-1)?.origin === "recorded" ? await recordedPlan(engine) : undefined;
  return roots.findLast(({ id, origin }) => origin !== "recorded" || id === recorded?.id)?.id;
}

export function familyOf(plan: PlanRow, plans: readonly PlanRow[]): Set<string> {
  const children = new Map<string | null, string[]>();
  for (const { id, parent_id } of plans) {
    if (!children.has(parent_id)) children.set(parent_id, []);
    children.get(parent_id)?.push(id);
  }
  const family = new Set([plan.id]);
  for (const id of family) for (const child of children.get(id) ?? []) family.add(child);
  return family;
}

export async function newestGraph({ store }: Engine, rootId: string): Promise<DecisionGraph> {
  return loadGraph(store.db, rootId, (await newestRevision(store.db, rootId)).number);
}

export async function findCorrection({ store }: Engine, ref: string): Promise<StoredCorrection> {
  const corrections = await listCorrections(store.db);
  return pick(ref, corrections, (row) => [row.correction_id], "correction", "unknown_correction");
}

/** An attempt by either spelling of its ID, or the latest attempt of a correction. */
export async function findAttemptOrLatest({ store }: Engine, ref: string): Promise<StoredAttempt> {
  const attempts = await listAttempts(store.db);
  const corrections = await listCorrections(store.db);
  const latest = new Map(attempts.map((stored) => [stored.attempt.correction_id, stored]));
  const idsOf = (candidate: StoredAttempt | StoredCorrection) => {
    if (!("record" in candidate)) return [candidate.correction_id];
    const { attempt_id, correction_id } = candidate.attempt;
    const standsForCorrection = correction_id !== null && latest.get(correction_id) === candidate;
    return [attempt_id, candidate.record.id, ...(standsForCorrection ? [correction_id] : [])];
  };
  const untried = corrections.filter(({ correction_id }) => !latest.has(correction_id));
  const found = pick(
    ref,
    [...attempts, ...untried],
    idsOf,
    "attempt or correction",
    "unknown_attempt",
  );
  if ("record" in found) return found;
  throw new ValueError(
    `Correction ${found.correction_id} is ${found.status}, and has no attempt.`,
    {
      code: "unknown_attempt",
      plan_id: found.plan_id,
    },
  );
}

/** Matches an ID, or a prefix that only one candidate has, in any letter case. */
function pick<T>(
  ref: string,
  candidates: readonly T[],
  idsOf: (candidate: T) => string[],
  noun: string,
  code: ErrorCode,
): T {
  const prefix = String(ref).trim().toUpperCase();
  const matches = candidates.filter(
    (candidate) =>
      prefix !== "" && idsOf(candidate).some((id) => id.toUpperCase().startsWith(prefix)),
  );
  const [only] = matches;
  if (only === undefined) throw new ValueError(`There is no ${noun} "${ref}".`, { code });
  if (matches.length === 1) return only;
  const ids = listed(
    matches.flatMap((match) => idsOf(match).slice(0, 1)),
    3,
  );
  throw new ValueError(`"${ref}" fits more than one ${noun}: ${ids}.`, { code: "ambiguous_id" });
}

/** The decision of a draft that has this ID. */
export function namedIn({ graph, root }: Draft, id: string): DecisionRecord {
  const decision = graph.find(id);
  if (decision) return decision;
  throw new ValueError(`Plan ${root.id} has no decision "${id}".`, {
    code: "unknown_decision",
    plan_id: root.id,
  });
}

export function liveNamedIn(draft: Draft, id: string): DecisionRecord {
  const decision = namedIn(draft, id);
  assertLive(draft.graph, decision);
  return decision;
}

export function assertLive(
  graph: DecisionGraph,
  { id, status, plan_id, turn }: DecisionRecord,
): void {
  if (status === "live") return;
  const details = { code: "decision_not_live", plan_id, decision_id: id } as const;
  if (status === "open") {
    throw new ValueError(
      `${id} ${turn ? "is a turn that is still under way" : "has not run yet"}, so it has no choice.`,
      {
        ...details,
        hint: turn
          ? "Wait for it to end, or name one of its parts."
          : `Run \`agents plan resume ${plan_id}\` first, or name its parent.`,
      },
    );
  }
  const { id: replacement_id, kind } = graph.successor(id) ?? {};
  if (kind === "placeholder") {
    throw new ValueError(`${id} was removed.`, {
      ...{ ...details, replacement_id },
      hint: `If that was the last correction, \`agents plan undo ${plan_id}\` brings it back. To have the task done anew, correct its placeholder, ${replacement_id}.`,
    });
  }
  const successor = replacement_id ? `; ${replacement_id} stands in its place` : "";
  throw new ValueError(`${id} is superseded${successor}.`, { ...details, replacement_id });
}
