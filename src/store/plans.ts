import type { Change } from "../domain/change.js";
import type { LeftOut } from "../domain/left-out.js";
import type { RepositoryState } from "../domain/ownership/from-git.js";
import type { PlanOrigin } from "../domain/plan/plan.js";
import { readOptionalTime, readTime, writeTime } from "./columns.js";
import type { Reader, Schema, Writer } from "./schema.js";

/** A root plan or a child plan. */
export interface PlanRow {
  id: string;
  root_id: string;
  parent_id: string | null;
  goal: string;
  created_at: Date;
}

/** Written before an apply touches the folder, and cleared when it has ended. */
export interface ApplyJournal {
  /** The tree that is being applied. */
  tree: string;
  writes: Change[];
}

/** A root plan, with what only it has. */
export interface Root {
  id: string;
  goal: string;
  origin: PlanOrigin;
  worktree: string;
  /** The branch that it began on. */
  branch: string | null;
  /** The commit that it started from. Its base may hold uncommitted work as well. */
  base_commit: string | null;
  base_tree: string;
  applied_tree: string;
  applying: ApplyJournal | null;
  /** The last snapshot of the folder that was recorded in it. */
  last_snapshot: {
    tree: string;
    head: string | null;
    left_out: string[];
    unreadable?: LeftOut["unreadable"];
    /** By folder, with "" for the top one. Store format 1 has neither this nor the next. */
    repositories?: Record<string, RepositoryState>;
    /** The same files, less the changes of turns that were still under way. */
    recorded?: string;
  } | null;
  /** The flags that it remembers. */
  settings: { actor?: string; setup?: string; verify?: string };
  /** The actor that last ran it, wherever that was set. */
  last_actor: string | null;
  archived_at: Date | null;
  /** When it last brought something, if it came from elsewhere. */
  received_at: Date | null;
  /** The plan here of which it is another version. */
  diverged_from: string | null;
}

type RootFields = Omit<Root, "id" | "goal">;

/** Oldest first. */
export async function listPlans(db: Reader): Promise<PlanRow[]> {
  const rows = await db
    .selectFrom("plans")
    .selectAll()
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map((row) => ({ ...row, created_at: readTime(row.created_at) }));
}

/** Oldest first. */
export async function listRoots(db: Reader): Promise<Root[]> {
  return (await roots(db).orderBy("created_at").orderBy("roots.id").execute()).map(readRoot);
}

export async function getRoot(db: Reader, id: string): Promise<Root> {
  return readRoot(await roots(db).where("roots.id", "=", id).executeTakeFirstOrThrow());
}

export async function insertPlan(tx: Writer, plan: Omit<PlanRow, "created_at">): Promise<void> {
  await tx
    .insertInto("plans")
    .values({ ...plan, created_at: writeTime() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function insertRoot(tx: Writer, { goal, ...root }: Root): Promise<void> {
  await insertPlan(tx, { id: root.id, root_id: root.id, parent_id: null, goal });
  await insertRootRow(tx, root);
}

/** Its row in `plans` must be there. */
export async function insertRootRow(
  tx: Writer,
  { id, ...fields }: Omit<Root, "goal">,
): Promise<void> {
  await tx
    .insertInto("roots")
    .values({ id, ...writeRoot(fields) })
    .execute();
}

export async function updateRoot(
  tx: Writer,
  id: string,
  change: Partial<RootFields>,
): Promise<void> {
  const { id: _id, goal: _goal, ...fields } = await getRoot(tx, id);
  await tx
    .updateTable("roots")
    .set(writeRoot({ ...fields, ...change }))
    .where("id", "=", id)
    .execute();
}

function roots(db: Reader) {
  return db
    .selectFrom("roots")
    .innerJoin("plans", "plans.id", "roots.id")
    .selectAll("roots")
    .select("goal");
}

function readRoot({ last_look, ...row }: Schema["roots"] & { goal: string }): Root {
  return {
    ...row,
    applying: row.applying === null ? null : JSON.parse(row.applying),
    last_snapshot: last_look === null ? null : JSON.parse(last_look),
    settings: JSON.parse(row.settings),
    archived_at: readOptionalTime(row.archived_at),
    received_at: readOptionalTime(row.received_at),
  };
}

function writeRoot({ last_snapshot, ...fields }: RootFields): Omit<Schema["roots"], "id"> {
  return {
    ...fields,
    applying: fields.applying && JSON.stringify(fields.applying),
    last_look: last_snapshot && JSON.stringify(last_snapshot),
    settings: JSON.stringify(fields.settings),
    archived_at: fields.archived_at && writeTime(fields.archived_at),
    received_at: fields.received_at && writeTime(fields.received_at),
  };
}
