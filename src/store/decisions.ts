// Decisions and their placements. A placement holds what revisions can change, such as status and
// position, with the range of revisions for which it holds. So a revision saves only what differs.

import { sql } from "kysely";
import type { Change } from "../domain/change.js";
import type { DecisionRecord, DecisionStatus } from "../domain/decision/decision.js";
import { formatDecisionId } from "../domain/ids.js";
import { inBatches, writeTime, writeUsage } from "./columns.js";
import type { Reader, Writer } from "./schema.js";

/** From one counter for the whole store, so that an ID never means two things. */
export async function takeDecisionIds(tx: Writer, count: number): Promise<string[]> {
  const { last_decision } = await tx
    .updateTable("store")
    .set((eb) => ({ last_decision: eb("last_decision", "+", count) }))
    .returning("last_decision")
    .executeTakeFirstOrThrow();
  return Array.from({ length: count }, (_, at) => formatDecisionId(last_decision - count + at + 1));
}

/** The root plans that hold a decision. The one that it was made in comes first. */
export async function rootsOfDecision(db: Reader, id: string): Promise<string[]> {
  const rows = await db
    .selectFrom("placements")
    .innerJoin("decisions", "decisions.id", "decision_id")
    .select("placements.root_id")
    .where("decision_id", "=", id)
    .where("until", "is", null)
    .orderBy(sql`placements.root_id != decisions.root_id`)
    .execute();
  return rows.map(({ root_id }) => root_id);
}

/** The decisions that were added or changed after one revision, up to and in another. */
export async function placedAfter(
  db: Reader,
  rootId: string,
  after: number,
  upTo: number,
): Promise<string[]> {
  const rows = await db
    .selectFrom("placements")
    .select("decision_id")
    .where("root_id", "=", rootId)
    .where("since", ">", after)
    .where("since", "<=", upTo)
    .execute();
  return rows.map(({ decision_id }) => decision_id);
}

/** A decision's changes as they were first stored, before any merge moved them. */
export async function firstChanges(db: Reader, rootId: string, id: string): Promise<Change[]> {
  const row = await db
    .selectFrom("placements")
    .select("changes")
    .where("decision_id", "=", id)
    .where("root_id", "=", rootId)
    .where("status", "=", "live")
    .orderBy("since")
    .executeTakeFirst();
  return JSON.parse(row?.changes ?? "[]");
}

/** How many decisions each plan under a root holds itself, by status. */
export function countDecisions(
  db: Reader,
  rootId: string,
): Promise<{ plan_id: string; status: DecisionStatus; count: number }[]> {
  return db
    .selectFrom("placements")
    .select((eb) => ["plan_id", "status", eb.fn.countAll<number>().as("count")])
    .where("root_id", "=", rootId)
    .where("until", "is", null)
    .groupBy(["plan_id", "status"])
    .execute();
}

/** Stores where these decisions stand from a revision on, and their content unless it is complete. */
export async function placeDecisions(
  tx: Writer,
  rootId: string,
  revision: number,
  decisions: readonly DecisionRecord[],
): Promise<void> {
  for (const batch of inBatches(decisions)) {
    await tx
      .insertInto("decisions")
      .values(batch.map((decision) => contentRow(rootId, decision)))
      .onConflict((conflict) =>
        conflict
          .column("id")
          .doUpdateSet(fromExcluded(FILLED_BY_STEP))
          .where("decisions.choice", "is", null),
      )
      .execute();
    await tx
      .updateTable("placements")
      .set({ until: revision })
      .where("root_id", "=", rootId)
      .where(
        "decision_id",
        "in",
        batch.map(({ id }) => id),
      )
      .where("until", "is", null)
      .execute();
    await tx
      .insertInto("placements")
      .values(batch.map((decision) => placementRow(rootId, revision, decision)))
      .execute();
  }
}

/** Puts live decisions right after the root, in every revision. Later turns of their chats count on. */
export async function prependDecisions(
  tx: Writer,
  rootId: string,
  decisions: readonly DecisionRecord[],
): Promise<void> {
  const { length } = decisions;
  await tx
    .updateTable("placements")
    .set((eb) => ({ position: eb("position", "+", length), seen: eb("seen", "+", length) }))
    .where("root_id", "=", rootId)
    .where("parent_id", "is not", null)
    .execute();
  const lastNumbers = new Map(decisions.map(({ turn }) => [turn?.conversation, turn?.number]));
  for (const [conversation, count] of lastNumbers) {
    if (conversation === undefined) continue;
    await tx
      .updateTable("decisions")
      .set({ turn: sql`json_set(turn, '$.number', CAST(turn ->> 'number' + ${count} AS INTEGER))` })
      .where("root_id", "=", rootId)
      .where(sql`turn ->> 'conversation'`, "=", conversation)
      .where(sql`turn ->> 'imported'`, "is", null)
      .execute();
  }
  await placeDecisions(tx, rootId, 1, decisions);
}

export const FILLED_BY_STEP = [
  // A recorded turn learns of these two while it is open.
  "task",
  "turn",
  "choice",
  "rationale",
  "alternatives",
  "reads",
  "introduced",
  "input_tokens",
  "output_tokens",
  "usd",
] as const;

/** For an insert that meets an existing row: sets these columns to the new values. */
export function fromExcluded(columns: readonly string[]) {
  return Object.fromEntries(columns.map((name) => [name, sql.ref(`excluded.${name}`)]));
}

function contentRow(root_id: string, decision: DecisionRecord) {
  const { id, kind, task, choice, rationale, supersedes, appended_by, source_commit } = decision;
  return {
    ...{ id, root_id, kind, task, choice, rationale, supersedes, appended_by, source_commit },
    ...writeUsage(decision.usage),
    alternatives: JSON.stringify(decision.alternatives),
    reads: JSON.stringify(decision.reads),
    turn: decision.turn && JSON.stringify(decision.turn),
    introduced: JSON.stringify(decision.introduced),
    created_at: writeTime(),
  };
}

function placementRow(root_id: string, since: number, decision: DecisionRecord) {
  const { id: decision_id, status, plan_id, parent_id, position, seen, replaced_by } = decision;
  return {
    ...{ root_id, decision_id, since, status, plan_id, parent_id, position, seen, replaced_by },
    introduced: sql<
      string | null
    >`nullif(${JSON.stringify(decision.introduced)}, (SELECT introduced FROM decisions WHERE id = ${decision_id}))`,
    links: JSON.stringify(decision.links),
    changes: JSON.stringify(decision.changes),
  };
}
