import { setTimeout as sleep } from "node:timers/promises";
import { type Driver, type SqliteDatabase, SqliteDialect, SqliteDriver } from "kysely";
import { isBusy, type Sqlite, storeFailed } from "../system/sqlite.js";

export const BUSY_TIMEOUT_MS = 30_000;

/**
 * Runs a statement once no other writer is in its way. SQLite's own waiting would block the event
 * loop, and with it a writer in this same process.
 */
export async function whenFree(database: Sqlite, statement: string): Promise<void> {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; await sleep(2 + Math.random() * 10)) {
    database.exec("PRAGMA busy_timeout = 0");
    try {
      return database.exec(statement);
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw storeFailed(error, database.location());
    } finally {
      database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }
}

/** A plain `BEGIN` fails, without waiting, if another process writes before this one does. */
export function beginWrite(database: Sqlite): Promise<void> {
  return whenFree(database, "BEGIN IMMEDIATE");
}

/** Lets Kysely drive a database with the `node:sqlite` API. */
export function dialectFor(database: Sqlite): SqliteDialect {
  const config = { database: adapt(database) };
  class WriteFirstDriver extends SqliteDriver {
    override beginTransaction(): Promise<void> {
      return beginWrite(database);
    }
    /** After a full disk SQLite has rolled back already, and a second try would hide the cause. */
    override async rollbackTransaction(): Promise<void> {
      if (database.isTransaction) database.exec("ROLLBACK");
    }
  }
  return new (class extends SqliteDialect {
    override createDriver(): Driver {
      return new WriteFirstDriver(config);
    }
  })(config);
}

function adapt(database: Sqlite): SqliteDatabase {
  const guarded = <T>(operation: () => T): T => {
    try {
      return operation();
    } catch (error) {
      throw storeFailed(error, database.location());
    }
  };
  return {
    close: () => database.close(),
    prepare(sql) {
      const statement = guarded(() => database.prepare(sql));
      return {
        reader: statement.columns().length > 0,
        all: (parameters) => guarded(() => statement.all(...parameters)),
        run: (parameters) => guarded(() => statement.run(...parameters)),
        iterate: (parameters) => statement.iterate(...parameters),
      };
    },
  };
}
