import type { EditableGraph } from "../domain/decision/graph.js";
import { writeTime } from "./columns.js";
import { placeDecisions } from "./decisions.js";
import { insertPlan } from "./plans.js";
import type { Reader, Schema, Writer } from "./schema.js";

export type RevisionRow = Schema["revisions"];

export type NewRevision = Pick<RevisionRow, "root_id" | "number" | "kind" | "tree"> &
  Partial<Pick<RevisionRow, "decision_id" | "correction_id" | "restores" | "verify">>;

export function newestRevision(db: Reader, rootId: string): Promise<RevisionRow> {
  return db
    .selectFrom("revisions")
    .selectAll()
    .where("root_id", "=", rootId)
    .orderBy("number", "desc")
    .limit(1)
    .executeTakeFirstOrThrow();
}

export function findRevision(
  db: Reader,
  rootId: string,
  number: number,
): Promise<RevisionRow | undefined> {
  return db
    .selectFrom("revisions")
    .selectAll()
    .where("root_id", "=", rootId)
    .where("number", "=", number)
    .executeTakeFirst();
}

/** Oldest first. */
export function listRevisions(db: Reader, rootId: string): Promise<RevisionRow[]> {
  return db
    .selectFrom("revisions")
    .selectAll()
    .where("root_id", "=", rootId)
    .orderBy("number")
    .execute();
}

/** Stores what has changed in a graph as a revision. Its key refuses a second writer. */
export async function addRevision(
  tx: Writer,
  revision: NewRevision,
  graph: EditableGraph,
): Promise<void> {
  const { root_id, number } = revision;
  const changed = graph.takeChanged();
  for (const decision of changed) {
    if (decision.parent_id === null || !graph.opensPlan(decision)) continue;
    const parent_id = graph.get(decision.parent_id).plan_id;
    await insertPlan(tx, { id: decision.plan_id, root_id, parent_id, goal: decision.task });
  }
  await placeDecisions(tx, root_id, number, changed);
  await tx
    .insertInto("revisions")
    .values({ verify: "not_run", ...revision, created_at: writeTime() })
    .execute();
}
