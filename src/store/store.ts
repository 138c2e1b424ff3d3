import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { Kysely } from "kysely";
import { messageOf, RegraftError } from "../domain/errors.js";
import { hasErrno } from "../system/errno.js";
import { isDamage, openSqlite, type Sqlite, storeFailed } from "../system/sqlite.js";
import { databaseLost, describeDamage } from "./damage.js";
import { BUSY_TIMEOUT_MS, beginWrite, dialectFor, whenFree } from "./dialect.js";
import { initial } from "./migrations/001-initial.js";
import { inPlace } from "./migrations/002-in-place.js";
import type { Reader, Schema, Writer } from "./schema.js";

export const DATABASE_FILE = "store.db";

/** Migration N is at index N - 1. A released one never changes: a new format is a new entry. */
const MIGRATIONS: readonly string[] = [initial, inPlace];

/** The database. The other files of this folder hold its queries, as plain functions. */
export class Store {
  readonly db: Reader;
  /** Random, and the same for the store's whole life. */
  readonly id: string;
  readonly #database: Sqlite;

  private constructor(database: Sqlite, db: Reader, id: string) {
    this.#database = database;
    this.db = db;
    this.id = id;
  }

  /**
   * Creates the database if needed, unless one is known to have been there. With null, the store is
   * empty and lives in memory.
   */
  static async open(file: string | null, { mustExist = false } = {}): Promise<Store> {
    const lost = (how: string) =>
      databaseLost(String(file), `${how}, though the store has been in use`);
    if (file && mustExist) {
      // SQLite would make a new database there, and delete the old one's log.
      const size = statSync(file, { throwIfNoEntry: false })?.size;
      if (size === undefined) throw lost("is missing");
      if (size < 2) throw lost(size === 0 ? "is empty" : "is cut short");
    }
    let database: Sqlite | undefined;
    try {
      database = openSqlite(file === null ? ":memory:" : readable(file), BUSY_TIMEOUT_MS);
      database.exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL");
      if (mustExist && formatOf(database) === 0) throw lost("holds none of Regraft's tables");
      await migrate(database);
      const db = new Kysely<Schema>({ dialect: dialectFor(database) });
      const { id } = await db.selectFrom("store").select("id").executeTakeFirstOrThrow();
      return new Store(database, db, id);
    } catch (error) {
      database?.close();
      const cause = error instanceof RegraftError ? error.cause : error;
      if (file && isDamage(cause)) throw databaseLost(file, describeDamage(file, messageOf(cause)));
      throw storeFailed(error, file);
    }
  }

  /** How many decision IDs it has ever given out, which only grows. Null once it is closed. */
  get decisionCount(): number | null {
    if (!this.#database.isOpen) return null;
    return Number(this.#database.prepare("SELECT last_decision AS count FROM store").get().count);
  }

  /** All or nothing. `work` must query through its argument, and wait for nothing else. */
  write<T>(work: (tx: Writer) => Promise<T>): Promise<T> {
    return this.db.transaction().execute(work);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}

/**
 * To read a database, SQLite makes its log beside it. Where it cannot, and there is none, the file
 * is whole by itself, and is opened as one that does not change.
 */
function readable(file: string): string {
  if (!existsSync(file) || existsSync(`${file}-wal`) || isWritable(dirname(file))) return file;
  return `${pathToFileURL(file)}?immutable=1`;
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch (error) {
    if (hasErrno(error, "EACCES", "EPERM", "EROFS")) return false;
    throw error;
  }
}

function formatOf(database: Sqlite): number {
  const format = Number(database.prepare("PRAGMA user_version").get().user_version);
  if (format > MIGRATIONS.length) {
    throw new RegraftError(
      "store_too_new",
      `The store has format ${format}, and this version reads up to ${MIGRATIONS.length}.`,
    );
  }
  return format;
}

/** Brings a store to the newest format, in one transaction. A newer store is left untouched. */
async function migrate(database: Sqlite): Promise<void> {
  if (formatOf(database) === MIGRATIONS.length) return;
  await whenFree(database, "PRAGMA journal_mode = WAL");
  await beginWrite(database);
  // Another process may have done it while this one waited. A failure rolls back on closing.
  for (const migration of MIGRATIONS.slice(formatOf(database))) database.exec(migration);
  database.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
}
