// What a store remembers of sharing: the IDs under which a plan's parts travel, and the commits
// of it that have been taken in.

import { inBatches } from "./columns.js";
import type { Reader, Writer } from "./schema.js";

/** By the ID that each has here. Those that were made here are not among them. */
export async function sharedIds(db: Reader, root_id: string): Promise<Map<string, string>> {
  const rows = await db
    .selectFrom("shared_ids")
    .selectAll()
    .where("root_id", "=", root_id)
    .execute();
  return new Map(rows.map(({ id, shared_id }) => [id, shared_id]));
}

export async function addSharedIds(
  tx: Writer,
  root_id: string,
  ids: Iterable<readonly [shared_id: string, id: string]>,
): Promise<void> {
  const rows = Array.from(ids, ([shared_id, id]) => ({ root_id, id, shared_id }));
  for (const batch of inBatches(rows)) await tx.insertInto("shared_ids").values(batch).execute();
}

/** The ID that a decision was first given, if that was in another store or plan. */
export async function originalIdOf(
  db: Reader,
  root_id: string,
  id: string,
): Promise<string | null> {
  const row = await db
    .selectFrom("shared_ids")
    .select("shared_id")
    .where((eb) => eb.and({ root_id, id }))
    .executeTakeFirst();
  return row?.shared_id.replace(/@.*/, "") ?? null;
}

/** The root plans that travel under an ID, oldest first. They have diverged from each other. */
export async function copiesOf(db: Reader, shared_id: string): Promise<string[]> {
  const rows = await db
    .selectFrom("roots")
    .leftJoin("shared_ids", (join) =>
      join.onRef("root_id", "=", "roots.id").onRef("shared_ids.id", "=", "roots.id"),
    )
    .select("roots.id")
    .where((eb) => eb(eb.fn.coalesce("shared_id", "roots.id"), "=", shared_id))
    .orderBy("roots.id")
    .execute();
  return rows.map(({ id }) => id);
}

export async function pulledCommits(db: Reader): Promise<Set<string>> {
  const rows = await db.selectFrom("pulled").select("commit_id").execute();
  return new Set(rows.map(({ commit_id }) => commit_id));
}

export async function addPulled(tx: Writer, root_id: string, commit_id: string): Promise<void> {
  await tx.replaceInto("pulled").values({ root_id, commit_id }).execute();
}
