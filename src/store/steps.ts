import { sql } from "kysely";
import type { Usage } from "../domain/step/protocol.js";
import { readUsage, writeTime, writeUsage } from "./columns.js";
import type { Reader, Schema, Writer } from "./schema.js";

export interface StepRecord
  extends Pick<
    Schema["steps"],
    "root_id" | "plan_id" | "decision_id" | "attempt_id" | "kind" | "outcome"
  > {
  usage: Usage | null;
  /** What a retry needs in order to use the step again. */
  saved?: unknown;
}

export async function insertStep(tx: Writer, { usage, saved, ...step }: StepRecord): Promise<void> {
  await tx
    .insertInto("steps")
    .values({
      ...step,
      ...writeUsage(usage),
      saved: saved === undefined ? null : JSON.stringify(saved),
      ended_at: writeTime(),
    })
    .execute();
}

/** What an attempt saved, in the order in which its steps finished. */
export async function savedSteps<T>(db: Reader, attemptId: string): Promise<T[]> {
  const rows = await db
    .selectFrom("steps")
    .select("saved")
    .where("attempt_id", "=", attemptId)
    .orderBy(sql`rowid`)
    .execute();
  return rows.flatMap(({ saved }) => (saved === null ? [] : [JSON.parse(saved)]));
}

/** Whether an attempt saved a step of its own, and not only ones that it took from another. */
export async function savedOwnStep(db: Reader, attemptId: string): Promise<boolean> {
  const row = await db
    .selectFrom("steps")
    .select("outcome")
    .where("attempt_id", "=", attemptId)
    .where("outcome", "=", "finished")
    .where("saved", "is not", null)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** Once a correction is applied, nothing can retry it. */
export async function forgetSavedSteps(tx: Writer, correctionId: string): Promise<void> {
  const attempts = tx
    .selectFrom("correction_attempts")
    .select("id")
    .where("correction_id", "=", correctionId);
  await tx.updateTable("steps").set({ saved: null }).where("attempt_id", "in", attempts).execute();
}

const REVIEWS_COUNTED = 20;

/** What each of a root plan's latest reviews has cost, where that is known. */
export async function reviewUsage(db: Reader, rootId: string): Promise<Usage[]> {
  const rows = await db
    .selectFrom("steps")
    .select(["input_tokens", "output_tokens", "usd"])
    .where("root_id", "=", rootId)
    .where("kind", "=", "review")
    .where("outcome", "=", "finished")
    .orderBy(sql`rowid`, "desc")
    .limit(REVIEWS_COUNTED)
    .execute();
  return rows.flatMap((row) => readUsage(row) ?? []);
}

/** All that was spent under a root plan, in parts, each of one plan and priced or not. */
export async function usageByPlan(
  db: Reader,
  rootId: string,
): Promise<{ plan_id: string; usage: Usage | null }[]> {
  const rows = await db
    .selectFrom("steps")
    .select(({ fn }) => [
      "plan_id",
      fn.sum<number | null>("input_tokens").as("input_tokens"),
      fn.sum<number | null>("output_tokens").as("output_tokens"),
      fn.sum<number | null>("usd").as("usd"),
    ])
    .where("root_id", "=", rootId)
    .groupBy(["plan_id", sql`usd IS NULL`])
    .execute();
  return rows.map((row) => ({ plan_id: row.plan_id, usage: readUsage(row) }));
}
