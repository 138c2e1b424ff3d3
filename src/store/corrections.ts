import { sql } from "kysely";
import {
  type CorrectionRequest,
  type CorrectionStatus,
  type Overrides,
  STATUSES_BEFORE,
} from "../domain/correction/correction.js";
import { MODE_RULES, type Strategy } from "../domain/correction/modes.js";
import type { RepositoryState } from "../domain/ownership/from-git.js";
import type { ShellMode } from "../domain/step/protocol.js";
import { readOptionalTime, readTime, writeTime } from "./columns.js";
import type { Reader, Schema, Writer } from "./schema.js";

/** All else that a retry needs. */
export interface CorrectionOptions extends Overrides {
  strategy: Strategy | null;
  /** A retry chooses the strategy again if that was left to `auto`, since its actor may differ. */
  asked: Strategy | "auto";
  choice?: string;
  /** Where in git the folder was, for a recorded plan. */
  made_on?: Pick<RepositoryState, "branch" | "head">;
  /** The flags that it was given, or that its latest retry was. */
  flags?: CorrectionFlags;
}

/** A budget is not among them, since it is granted to one command. */
export interface CorrectionFlags {
  actor?: string;
  setup?: string;
  verify?: string | false;
  jobs?: number;
  shell?: ShellMode;
  apply?: boolean;
  markers?: boolean;
}

export interface StoredCorrection extends CorrectionRequest, CorrectionOptions {
  root_id: string;
  /** The revision that it published. */
  revision: number | null;
  undone_at: Date | null;
}

/** Oldest first. */
export async function listCorrections(
  db: Reader,
  filter: Partial<Pick<Schema["corrections"], "id" | "root_id" | "status">> = {},
): Promise<StoredCorrection[]> {
  const rows = await db
    .selectFrom("corrections")
    .selectAll()
    .where((eb) => eb.and(filter))
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map(({ id, overrides, created_at, undone_at, ...row }) => ({
    correction_id: id,
    ...row,
    // Format 1 stored only `include` and `keep`.
    ...{
      use: [],
      strategy: MODE_RULES[row.mode].inPlace === "never" ? null : "rebuild",
      asked: "rebuild",
    },
    ...JSON.parse(overrides),
    dry_run: false,
    created_at: readTime(created_at),
    undone_at: readOptionalTime(undone_at),
  }));
}

/** In the order in which they took effect, which a retry can make differ from that of asking. */
export async function correctionsInForce(db: Reader, root_id: string): Promise<StoredCorrection[]> {
  return (await listCorrections(db, { root_id, status: "applied" }))
    .filter(({ undone_at }) => undone_at === null)
    .sort((a, b) => Number(a.revision) - Number(b.revision));
}

export async function setCorrectionFlags(
  tx: Writer,
  id: string,
  flags: CorrectionFlags,
): Promise<void> {
  const overrides = sql<string>`json_set(overrides, '$.flags', json(${JSON.stringify(flags)}))`;
  await tx.updateTable("corrections").set({ overrides }).where("id", "=", id).execute();
}

export async function insertCorrection(
  tx: Writer,
  root_id: string,
  request: CorrectionRequest,
  overrides: CorrectionOptions,
): Promise<void> {
  const { correction_id: id, dry_run: _, created_at, ...fields } = request;
  await tx
    .insertInto("corrections")
    .values({
      id,
      root_id,
      ...fields,
      overrides: JSON.stringify(overrides),
      created_at: writeTime(created_at),
    })
    .execute();
}

/** Moves a correction along one edge of its lifecycle. False when it does not stand before it. */
export async function moveCorrection(
  tx: Writer,
  id: string,
  status: CorrectionStatus,
  fields: { revision?: number } = {},
): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("corrections")
    .set({ status, ...fields })
    .where("id", "=", id)
    .where("status", "in", STATUSES_BEFORE[status])
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Marks the applied corrections of a plan as undone, except these, which are in force. */
export async function setInForce(
  tx: Writer,
  root_id: string,
  inForce: readonly string[],
): Promise<void> {
  for (const { correction_id, undone_at } of await listCorrections(tx, {
    root_id,
    status: "applied",
  })) {
    const isUndone = !inForce.includes(correction_id);
    if (isUndone === (undone_at !== null)) continue;
    await tx
      .updateTable("corrections")
      .set({ undone_at: isUndone ? writeTime() : null })
      .where("id", "=", correction_id)
      .execute();
  }
}
