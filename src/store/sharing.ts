// All rows of one root plan, read in order to share it and written when it arrives.

import { sql } from "kysely";
import { compareDecisionIds, formatDecisionId } from "../domain/ids.js";
import type { FORMAT, PlanRecords } from "../domain/sharing/records.js";
import { inBatches, writeTime } from "./columns.js";
import { type CorrectionOptions, listCorrections } from "./corrections.js";
import { FILLED_BY_STEP, fromExcluded } from "./decisions.js";
import { insertRootRow, type Root } from "./plans.js";
import { listRevisions } from "./revisions.js";
import type { Reader, Schema, Writer } from "./schema.js";

/** With this store's IDs, and with fields that must not travel. No correction may be under way. */
export async function readPlanRecords(
  db: Reader,
  { id, origin, base_commit, base_tree }: Root,
  format: typeof FORMAT,
): Promise<PlanRecords> {
  const rowsOf = async <T extends "plans" | "placements" | "steps">(table: T) => {
    const query = sql<
      Schema[T]
    >`SELECT * FROM ${sql.table(table)} WHERE root_id = ${id} ORDER BY rowid`;
    return (await query.execute(db)).rows;
  };
  const plans = await rowsOf("plans");
  const decisions = await db
    .selectFrom("decisions")
    .selectAll()
    .where("id", "in", db.selectFrom("placements").select("decision_id").where("root_id", "=", id))
    .execute();
  const attempts = await db
    .selectFrom("correction_attempts")
    .selectAll()
    .where("plan_id", "in", db.selectFrom("plans").select("id").where("root_id", "=", id))
    .orderBy(sql`rowid`)
    .execute();
  const held = new Set([...plans, ...decisions].map((row) => row.id));
  return {
    format,
    root: { id, origin, base_commit, base_tree },
    plans,
    decisions: decisions
      .sort((a, b) => compareDecisionIds(a.id, b.id))
      .map((row) => ({
        ...row,
        alternatives: JSON.parse(row.alternatives),
        reads: JSON.parse(row.reads),
        introduced: JSON.parse(row.introduced),
        turn: JSON.parse(row.turn ?? "null"),
      })),
    placements: (await rowsOf("placements")).map((row) => ({
      ...row,
      links: JSON.parse(row.links),
      changes: JSON.parse(row.changes),
      introduced: JSON.parse(row.introduced ?? "null"),
    })),
    revisions: await listRevisions(db, id),
    corrections: (await listCorrections(db, { root_id: id })).map((it) => ({
      ...it,
      id: it.correction_id,
      status: it.status === "applied" || it.status === "failed" ? it.status : "cancelled",
      created_at: writeTime(it.created_at),
      undone_at: it.undone_at && writeTime(it.undone_at),
    })),
    // Through the repository, an attempt can be given the decisions of another plan.
    attempts: attempts
      .filter((row) => held.has(row.original_decision_id))
      .filter((row) => row.new_decision_id === null || held.has(row.new_decision_id))
      .map((row) => ({ ...row, details: JSON.parse(row.details ?? "{}") })),
    steps: (await rowsOf("steps")).map((row) => ({
      ...row,
      plan_id: held.has(row.plan_id) ? row.plan_id : id,
      decision_id: held.has(row.decision_id) ? row.decision_id : null,
    })),
  };
}

/** Where the records go. A plan that is here has `had`, from which its records go on. */
interface Destination {
  root: Omit<Root, "goal">;
  had: PlanRecords | null;
  made_on: CorrectionOptions["made_on"];
}

/** Stores what is new in some records, whose IDs must be this plan's own or unused. */
export async function writePlanRecords(
  tx: Writer,
  records: PlanRecords,
  { root, had, made_on }: Destination,
): Promise<void> {
  const root_id = root.id;
  const known = had?.revisions.length ?? 0;
  const json = (value: unknown) => (value === null ? null : JSON.stringify(value));

  const plans = records.plans.slice(had?.plans.length).map((it) => ({ ...it, root_id }));
  for (const batch of inBatches(plans.sort((a, b) => +(b.id === root_id) - +(a.id === root_id))))
    await tx.insertInto("plans").values(batch).execute();
  if (!had) await insertRootRow(tx, root);

  for (const batch of inBatches(records.decisions)) {
    const rows = batch.map((it) => ({
      ...it,
      root_id,
      alternatives: JSON.stringify(it.alternatives),
      reads: JSON.stringify(it.reads),
      introduced: JSON.stringify(it.introduced),
      turn: json(it.turn),
    }));
    await tx
      .insertInto("decisions")
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .column("id")
          .doUpdateSet(fromExcluded(FILLED_BY_STEP))
          .where("decisions.choice", "is", null)
          .where("decisions.root_id", "=", root_id),
      )
      .execute();
  }
  for (const batch of inBatches(records.corrections)) {
    const rows = batch.map(({ include, keep, use, strategy, asked, choice, ...row }) => ({
      ...row,
      root_id,
      overrides: JSON.stringify({ include, keep, use, strategy, asked, choice, made_on }),
    }));
    await tx
      .insertInto("corrections")
      .values(rows)
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet(fromExcluded(["status", "revision", "undone_at"])),
      )
      .execute();
  }
  for (const batch of inBatches(records.revisions.slice(known))) {
    const rows = batch.map((it) => ({ ...it, root_id }));
    await tx.insertInto("revisions").values(rows).execute();
  }
  for (const batch of inBatches(records.placements.filter(({ since }) => since > known))) {
    const rows = batch.map((it) => ({
      ...it,
      root_id,
      links: JSON.stringify(it.links),
      changes: JSON.stringify(it.changes),
      introduced: json(it.introduced),
    }));
    await tx.insertInto("placements").values(rows).execute();
  }
  await sql`
    UPDATE placements AS p SET until = (
      SELECT min(since) FROM placements
      WHERE decision_id = p.decision_id AND root_id = p.root_id AND since > p.since
    ) WHERE root_id = ${root_id} AND until IS NULL
  `.execute(tx);
  for (const batch of inBatches(records.attempts)) {
    await tx
      .insertInto("correction_attempts")
      .values(batch.map((it) => ({ ...it, details: json(it.details) })))
      .onConflict((conflict) =>
        conflict
          .column("id")
          .doUpdateSet(fromExcluded(["state", "new_decision_id", "completed_at"]))
          .where("correction_attempts.completed_at", "is", null),
      )
      .execute();
  }
  for (const batch of inBatches(records.steps.slice(had?.steps.length))) {
    const rows = batch.map((it) => ({ ...it, root_id, decision_id: it.decision_id ?? "" }));
    await tx.insertInto("steps").values(rows).execute();
  }
}

/** An ID from elsewhere could otherwise use up all that this store has left. */
const HIGHEST_KEPT = 1_000_000;

/** Gives decisions the numbers that they ask for where those are free, and keeps them in order. */
export async function claimDecisionIds(tx: Writer, wanted: readonly number[]): Promise<string[]> {
  const row = await tx.selectFrom("store").select("last_decision").executeTakeFirstOrThrow();
  let last = row.last_decision;
  const ids = wanted.map((number) => {
    last = number > last && number <= HIGHEST_KEPT ? number : last + 1;
    return formatDecisionId(last);
  });
  await tx.updateTable("store").set({ last_decision: last }).execute();
  return ids;
}

/** The IDs of all plans, corrections and attempts, in capitals. */
export async function idsInUse(db: Reader): Promise<Set<string>> {
  const { rows } = await sql<{ id: string }>`
    SELECT id FROM plans UNION SELECT id FROM corrections
    UNION SELECT upper(id) FROM correction_attempts
  `.execute(db);
  return new Set(rows.map(({ id }) => id));
}
