import { sql } from "kysely";
import type { Change } from "../domain/change.js";
import { listRoots } from "./plans.js";
import { loadRecorder, type RecorderState, saveRecorder } from "./recorders.js";
import type { Reader } from "./schema.js";
import type { Store } from "./store.js";

/** Gives free pages back, and with them whatever deleted rows had left in the files. */
export async function compact(db: Reader): Promise<void> {
  await sql`VACUUM`.execute(db);
  await sql`PRAGMA wal_checkpoint(TRUNCATE)`.execute(db);
}

/** What SQLite finds wrong with the database. */
export async function findDamage(db: Reader): Promise<string[]> {
  const pages = await sql<{ integrity_check: string }>`PRAGMA integrity_check(5)`.execute(db);
  const keys = await sql<{ table: string; parent: string }>`PRAGMA foreign_key_check`.execute(db);
  return [
    ...pages.rows.map((row) => row.integrity_check).filter((text) => text !== "ok"),
    ...new Set(
      keys.rows.map(({ table, parent }) => `${table} refers to a missing row of ${parent}`),
    ),
  ];
}

/** All that the database points at in the object store. */
export interface References {
  trees: Set<string>;
  /** Those that imported decisions were made from. */
  commits: Set<string>;
  changes: Change[];
}

/** A column that names an object must be read here, or a gc would delete that object. */
export async function listReferences(db: Reader): Promise<References> {
  const column = async (name: string, table: string) => {
    const query = sql<{
      value: string;
    }>`SELECT ${sql.ref(name)} AS value FROM ${sql.table(table)} WHERE value IS NOT NULL`;
    return (await query.execute(db)).rows.map(({ value }) => value);
  };
  const roots = await listRoots(db);
  const saved = (await column("saved", "steps")).map(
    (json): { start_tree?: string; changes?: Change[] } => JSON.parse(json),
  );
  const trees = [
    ...(await column("tree", "revisions")),
    ...(await column("before_tree", "correction_attempts")),
    ...(await column("after_tree", "correction_attempts")),
    ...roots.flatMap((root) => [
      root.base_tree,
      root.applied_tree,
      root.applying?.tree,
      root.last_snapshot?.tree,
      root.last_snapshot?.recorded,
    ]),
    ...saved.map(({ start_tree }) => start_tree),
  ];
  const imports = await db
    .selectFrom("revisions")
    .select("root_id")
    .where("number", "=", 1)
    .where("kind", "=", "import")
    .execute();
  const importBases = roots.flatMap(
    ({ id, base_commit }) => (imports.some(({ root_id }) => root_id === id) && base_commit) || [],
  );
  return {
    trees: new Set(trees.filter((tree) => tree !== undefined)),
    commits: new Set([...importBases, ...(await column("source_commit", "decisions"))]),
    changes: [
      ...(await column("changes", "placements")).flatMap((json): Change[] => JSON.parse(json)),
      ...roots.flatMap(({ applying }) => applying?.writes ?? []),
      ...saved.flatMap(({ changes = [] }) => changes),
      ...(await column("state", "recorders")).flatMap(
        (json) => (JSON.parse(json) as RecorderState).correction?.earlier ?? [],
      ),
    ],
  };
}

/** Deletes all rows of a root plan, and leaves none of their text in the database's files. */
export async function eraseRoot(store: Store, id: string, worktree: string): Promise<void> {
  await store.write(async (tx) => {
    const plans = tx.selectFrom("plans").select("id").where("root_id", "=", id);
    await tx.deleteFrom("steps").where("root_id", "=", id).execute();
    await tx.deleteFrom("correction_attempts").where("plan_id", "in", plans).execute();
    for (const table of ["revisions", "corrections", "placements"] as const) {
      await tx.deleteFrom(table).where("root_id", "=", id).execute();
    }
    // A decision that has joined another plan is that plan's from now on.
    await sql`
      UPDATE decisions SET root_id = p.root_id FROM placements AS p
      WHERE decisions.root_id = ${id} AND p.decision_id = decisions.id
    `.execute(tx);
    await tx.deleteFrom("decisions").where("root_id", "=", id).execute();
    await tx.deleteFrom("roots").where("id", "=", id).execute();
    await tx.deleteFrom("plans").where("root_id", "=", id).execute();

    // A turn that is still open holds its prompt.
    const state = await loadRecorder(tx, worktree);
    if (state.plan_id !== id) return;
    const conversations = state.conversations
      .filter(({ is_background }) => !is_background)
      .map((other) => ({ ...other, open: null, last: undefined, started: undefined }));
    await saveRecorder(tx, worktree, { ...state, plan_id: null, conversations, claims: [] });
  });
  await compact(store.db);
}
