import { sql } from "kysely";
import type { Change } from "../domain/change.js";
import { listRoots } from "./plans.js";
import type { Reader } from "./schema.js";

/** All that the database points at in the object store. */
export interface Needs {
  trees: Set<string>;
  /** Those that imported decisions were made from. */
  commits: Set<string>;
  changes: Change[];
}

/** A column that names an object must be read here, or a gc would delete that object. */
export async function listNeeds(db: Reader): Promise<Needs> {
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
      root.last_look?.tree,
    ]),
    ...saved.map(({ start_tree }) => start_tree),
  ];
  const importBases = roots.flatMap(
    ({ origin, base_commit }) => (origin === "imported" && base_commit) || [],
  );
  return {
    trees: new Set(trees.filter((tree) => tree !== undefined)),
    commits: new Set([...importBases, ...(await column("source_commit", "decisions"))]),
    changes: [
      ...(await column("changes", "placements")).flatMap((json): Change[] => JSON.parse(json)),
      ...roots.flatMap(({ applying }) => applying?.writes ?? []),
      ...saved.flatMap(({ changes = [] }) => changes),
    ],
  };
}
