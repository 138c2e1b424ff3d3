// Stores a plan that has arrived and been checked. It continues the copy that is here, if there is
// one from which it goes on. Otherwise it becomes a plan of its own, and no other plan changes.

import { present } from "../../domain/errors.js";
import { isUuid } from "../../domain/ids.js";
import { checkRecords } from "../../domain/sharing/consistency.js";
import { type PlanRecords, referencesOf } from "../../domain/sharing/records.js";
import { renamed } from "../../domain/sharing/rename.js";
import type { ReceivedPlan } from "../../domain/sharing/results.js";
import { combined, commonRevisions, isSame } from "../../domain/sharing/versions.js";
import { findReachable } from "../../files/git/gc.js";
import { describeObjects } from "../../files/git/objects.js";
import { copyObjects } from "../../files/repository/range.js";
import type { Staging } from "../../files/sharing/staging.js";
import { type Root, updateRoot } from "../../store/plans.js";
import type { Writer } from "../../store/schema.js";
import { addSharedIds, copiesOf } from "../../store/shared-ids.js";
import { claimDecisionIds, idsInUse, writePlanRecords } from "../../store/sharing.js";
import { type Engine, newUlid, newUuid } from "../engine.js";
import { withPlanLock, withReceivingLock } from "../locks.js";
import { placeOf } from "../plans/on-branch.js";
import { listLog } from "../plans/queries.js";
import { describePlan } from "../plans/status.js";
import { type Outgoing, outgoingOf } from "./outgoing.js";

/** What has been done, and how many of the revisions were here before. */
interface Stored extends Pick<ReceivedPlan, "plan_id" | "outcome" | "renumbered"> {
  common: number;
}

export async function receive(
  engine: Engine,
  staging: Staging,
  records: PlanRecords,
): Promise<ReceivedPlan> {
  await engine.createStore();
  const { common, ...stored } = await withReceivingLock(engine, () =>
    store(engine, staging, records),
  );
  const plan = await describePlan(engine, stored.plan_id);
  const logOf = async (id?: string) => (id ? (await listLog(engine, id)).slice(common) : []);
  return {
    ...plan,
    ...stored,
    arrived: await logOf(plan.plan_id),
    only_here: await logOf(stored.outcome === "diverged" ? plan.diverged_from : undefined),
  };
}

async function store(engine: Engine, staging: Staging, theirs: PlanRecords): Promise<Stored> {
  let nearest: { id: string; common: number } | undefined;
  for (const id of await copiesOf(engine.store.db, theirs.root.id)) {
    const stored = await withPlanLock(engine, id, "a pull", async (root) => {
      const ours = await outgoingOf(engine, root);
      const both = combined(ours.records, theirs);
      if (both) return continueCopy(engine, staging, root, ours, both);
      const common = commonRevisions(ours.records, theirs);
      if (common > (nearest?.common ?? -1)) nearest = { id, common };
      return null;
    });
    if (stored) return stored;
  }

  await takeObjects(engine, staging, theirs);
  return engine.store.write(async (tx) => {
    const ids = await newIds(tx, theirs, new Map());
    const records = renamed(theirs, ids);
    const root = {
      ...records.root,
      ...{ worktree: engine.location.worktree, branch: null, applied_tree: records.root.base_tree },
      ...{ applying: null, last_snapshot: null, settings: {}, last_actor: null, archived_at: null },
      received_at: new Date(),
      diverged_from: nearest?.id ?? null,
    };
    await writePlanRecords(tx, records, { root, had: null, made_on: undefined });
    await addSharedIds(tx, root.id, ids);
    return {
      plan_id: root.id,
      outcome: nearest ? "diverged" : "new",
      common: nearest?.common ?? 0,
      renumbered: renumberedIn(ids),
    };
  });
}

async function continueCopy(
  engine: Engine,
  staging: Staging,
  root: Root,
  { records: had, localIds }: Outgoing,
  both: PlanRecords,
): Promise<Stored> {
  const stored = { plan_id: root.id, common: had.revisions.length };
  if (isSame(had, both)) return { ...stored, outcome: "unchanged", renumbered: [] };
  checkRecords(both);
  await takeObjects(engine, staging, both);
  return engine.store.write(async (tx) => {
    const ids = await newIds(tx, both, localIds);
    // Its corrections lie on top of what was last recorded here, so they are of that branch.
    const destination = { root, had, made_on: placeOf(root) };
    await writePlanRecords(tx, renamed(both, new Map([...localIds, ...ids])), destination);
    await addSharedIds(tx, root.id, ids);
    if (root.received_at)
      await updateRoot(tx, root.id, { received_at: new Date(), origin: both.root.origin });
    return { ...stored, outcome: "updated", renumbered: renumberedIn(ids) };
  });
}

/** An ID for each part that has none here yet. It keeps its own, unless that is in use. */
async function newIds(
  tx: Writer,
  { plans, corrections, attempts, decisions }: PlanRecords,
  known: ReadonlyMap<string, string>,
): Promise<Map<string, string>> {
  const newAmong = (parts: readonly { id: string }[]) =>
    parts.map(({ id }) => id).filter((id) => !known.has(id));
  const inUse = await idsInUse(tx);
  const unused = (id: string) =>
    inUse.has(id.toUpperCase()) ? (isUuid(id) ? newUuid() : newUlid()) : id;
  const arriving = newAmong(decisions);
  const numbers = arriving.map((id) => Number.parseInt(id.slice("DEC-".length), 10));
  const claimed = await claimDecisionIds(tx, numbers);
  return new Map([
    ...newAmong([...plans, ...corrections, ...attempts]).map((id) => [id, unused(id)] as const),
    ...arriving.map((id, at) => [id, present(claimed[at], "a new ID")] as const),
  ]);
}

function renumberedIn(ids: ReadonlyMap<string, string>): ReceivedPlan["renumbered"] {
  return Array.from(ids).flatMap(([shared, decision_id]) => {
    const [original_id = "", store] = shared.split("@");
    return store && original_id !== decision_id ? { original_id, decision_id } : [];
  });
}

/** Copies the objects that the records need, and that the store lacks. */
async function takeObjects({ files }: Engine, staging: Staging, records: PlanRecords) {
  const needed = [...(await findReachable(staging, referencesOf(records))).keys()];
  const found = await describeObjects(files.objects.git, needed);
  const list = needed.flatMap((oid, at) => (found[at] ? [] : `${oid}\n`)).join("");
  if (list !== "") await copyObjects(staging.objects.git, Buffer.from(list), files.objects);
}
