import { sql } from "kysely";
import {
  type AttemptUpdate,
  advanceAttempt,
  type CorrectionAttempt,
  type CorrectionAttemptRecord,
  type CorrectionAttemptState,
} from "../domain/correction/attempt.js";
import { ValueError } from "../domain/errors.js";
import { uuidToUlid } from "../domain/ids.js";
import { readOptionalTime, readTime, writeTime } from "./columns.js";
import type { Reader, Schema, Writer } from "./schema.js";

type Row = Schema["correction_attempts"];

/** The files before an attempt and, as far as it got, after it. */
export type AttemptTrees = Pick<Row, "before_tree" | "after_tree">;

/** One row, in each of its views. */
export interface StoredAttempt extends AttemptTrees {
  record: CorrectionAttemptRecord;
  attempt: CorrectionAttempt;
}

/** Oldest first. */
export async function listAttempts(
  db: Reader,
  filter: Partial<Pick<Row, "id" | "plan_id" | "correction_id">> = {},
): Promise<StoredAttempt[]> {
  const rows = await db
    .selectFrom("correction_attempts")
    .selectAll()
    .where((eb) => eb.and(filter))
    .orderBy("created_at")
    .orderBy(sql`rowid`)
    .execute();
  return rows.map(readAttempt);
}

/** Finds an attempt by its whole ID: the UUID or the ULID, in any letter case. */
export async function findAttempt(db: Reader, id: string): Promise<StoredAttempt | undefined> {
  const [exact] = await listAttempts(db, { id });
  const spelled = id.toUpperCase();
  const matches = ({ record, attempt }: StoredAttempt) =>
    record.id.toUpperCase() === spelled || attempt.attempt_id === spelled;
  return exact ?? (await listAttempts(db)).find(matches);
}

export async function insertAttempt(
  tx: Writer,
  record: CorrectionAttemptRecord,
  owner: Partial<Pick<Row, "correction_id" | "before_tree">> = {},
): Promise<void> {
  await assertExists(tx, "plans", "plan_id", record.plan_id);
  await assertExists(tx, "decisions", "original_decision_id", record.original_decision_id);
  await assertExists(tx, "decisions", "new_decision_id", record.new_decision_id);
  await tx
    .insertInto("correction_attempts")
    .values({ ...writeRecord(record), ...owner })
    .execute();
}

/** Moves an attempt along one edge of its lifecycle. */
export async function moveAttempt(
  tx: Writer,
  id: string,
  state: CorrectionAttemptState,
  update: AttemptUpdate = {},
  outcome?: { details: Record<string, unknown>; after_tree: string | null },
): Promise<CorrectionAttemptRecord> {
  const stored = await findAttempt(tx, id);
  if (!stored) throw new ValueError(`There is no attempt ${id}.`, { code: "unknown_attempt" });
  const record = advanceAttempt(stored.record, state, update, new Date());
  await assertExists(tx, "decisions", "new_decision_id", record.new_decision_id);
  await tx
    .updateTable("correction_attempts")
    .set(writeRecord(record))
    .set(outcome ? { ...outcome, details: JSON.stringify(outcome.details) } : {})
    .where("id", "=", record.id)
    .execute();
  return record;
}

/** The keys would refuse the row too, but SQLite does not say which of them failed. */
async function assertExists(
  tx: Writer,
  table: "plans" | "decisions",
  field: string,
  id: string | null,
) {
  if (id === null) return;
  if (await tx.selectFrom(table).select("id").where("id", "=", id).executeTakeFirst()) return;
  throw new ValueError(
    `${field} "${id}" violates a foreign key: the store has no such ${table.slice(0, -1)}.`,
    { code: table === "plans" ? "unknown_plan" : "unknown_decision" },
  );
}

function writeRecord(record: CorrectionAttemptRecord) {
  const { created_at, completed_at } = record;
  return {
    ...record,
    created_at: writeTime(created_at),
    completed_at: completed_at && writeTime(completed_at),
  };
}

function readAttempt(row: Row): StoredAttempt {
  const { correction_id, details, before_tree, after_tree, ...columns } = row;
  const created_at = readTime(row.created_at);
  const completed_at = readOptionalTime(row.completed_at);
  return {
    record: { ...columns, created_at, completed_at },
    attempt: {
      attempt_id: uuidToUlid(row.id),
      correction_id,
      started_at: created_at,
      completed_at,
      success: row.state === "complete",
      details: JSON.parse(details ?? "{}"),
    },
    before_tree,
    after_tree,
  };
}
