// The full-text index of one root plan, in SQLite's FTS5. It is a cache in a file of its own, so it
// is no part of the store's format, and nothing that writes a plan has to know of it.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Decision } from "../domain/decision/views.js";
import type { SearchField } from "../domain/search/found.js";
import { labelsOf, passagesOf, type Searchable } from "../domain/search/passages.js";
import type { Clause } from "../domain/search/query.js";
import { stemsOf, wordsIn } from "../domain/search/words.js";
import { openSqlite, type Sqlite } from "../system/sqlite.js";
import { BUSY_TIMEOUT_MS, beginWrite, whenFree } from "./dialect.js";

/** A change to the tables, or to the terms that a text gives, needs a new name. */
const FILE = "1.db";

/** Each `id` and rowid is the number in a decision's ID. */
const TABLES = `
CREATE TABLE IF NOT EXISTS revision (number INTEGER NOT NULL, stamp TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS places (
  id INTEGER PRIMARY KEY, plan_id TEXT NOT NULL, is_superseded INTEGER NOT NULL, position INTEGER
);
CREATE TABLE IF NOT EXISTS texts (
  id INTEGER PRIMARY KEY, digest TEXT NOT NULL, decision TEXT NOT NULL, prompt TEXT, added TEXT NOT NULL
);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
  labels, title, prose, paths, lines,
  content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'"
);`;

const TEXT_COLUMNS = ["title", "prose", "paths", "lines"] as const;
type TextColumn = (typeof TEXT_COLUMNS)[number];

const COLUMN_OF: Partial<Record<SearchField, TextColumn>> = {
  task: "title",
  choice: "title",
  path: "paths",
  line: "lines",
};

const holding = (query: string) => `id IN (SELECT rowid FROM terms WHERE terms MATCH ${query})`;
const WANTED = "(:all OR NOT is_superseded) AND plan_id IN (SELECT value FROM json_each(:plans))";

/**
 * BM25 weighs a match against the length of the whole row, so by itself it would put a word in the
 * task of a large change below the same word in the code of a small one. It only breaks ties.
 */
const RANKED = `
WITH first (id) AS MATERIALIZED (
  SELECT id FROM places WHERE ${holding(":written")} AND ${WANTED}
  ORDER BY is_superseded, position LIMIT 1
)
SELECT id, :has_name AND id IN first AS is_introducer
FROM terms CROSS JOIN places ON id = terms.rowid
WHERE terms MATCH :anywhere AND ${WANTED}
ORDER BY
  is_superseded,
  iif(${holding(":labelled")}, id, NULL) NULLS LAST,
  is_introducer DESC,
  ${holding(":title_as_typed")} DESC,
  ${holding(":title")} DESC,
  ${holding(":described")} DESC,
  id IN first DESC,
  bm25(terms, 1, 8, 3, 3, 1),
  id DESC
LIMIT :limit`;

export interface IndexedRevision {
  number: number;
  /** Tells it from another revision of that number, as in a database that was restored. */
  stamp: string;
}

export interface Scope {
  plans: readonly string[];
  /** With the superseded decisions. */
  all: boolean;
  limit: number;
}

/** It queries synchronously, since the picker must answer each key at once. */
export class SearchIndex {
  readonly #database: Sqlite;
  readonly #statements = new Map<string, ReturnType<Sqlite["prepare"]>>();

  private constructor(database: Sqlite) {
    this.#database = database;
  }

  /** With null, it lives in memory. */
  static async open(folder: string | null): Promise<SearchIndex> {
    if (folder) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const database = openSqlite(folder ? join(folder, FILE) : ":memory:", BUSY_TIMEOUT_MS);
    try {
      await whenFree(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      await whenFree(database, TABLES);
      return new SearchIndex(database);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** The revision whose decisions it holds. */
  get revision(): IndexedRevision | undefined {
    return this.#prepared("SELECT number, stamp FROM revision").get();
  }

  /** All or nothing, as its only writer. `work` gives the revision that it has brought it to. */
  async update(work: () => Promise<IndexedRevision>): Promise<void> {
    await beginWrite(this.#database);
    try {
      const { number, stamp } = await work();
      this.#database.exec("DELETE FROM revision");
      this.#prepared("INSERT INTO revision VALUES (?, ?)").run(number, stamp);
      this.#database.exec("COMMIT");
    } finally {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
    }
  }

  clear(): void {
    this.#database.exec(
      "DELETE FROM places; DELETE FROM texts; INSERT INTO terms (terms) VALUES ('delete-all')",
    );
  }

  /** What `put` was last given for a decision. */
  digestOf(decision_id: string): string | undefined {
    return this.#prepared("SELECT digest FROM texts WHERE id = ?").get(rowOf(decision_id))?.digest;
  }

  put(searchable: Searchable, digest: string): void {
    const { decision, prompt, added } = searchable;
    const id = rowOf(decision.decision_id);
    const texts = [JSON.stringify(decision), prompt, JSON.stringify(added)];
    this.#prepared("REPLACE INTO texts VALUES (?, ?, ?, ?, ?)").run(id, digest, ...texts);
    this.#prepared(
      `REPLACE INTO terms (rowid, labels, ${TEXT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)`,
    ).run(id, ...termsOf(searchable));
  }

  /** Stores where a decision stands, which can change while its text stays the same. */
  place(decision: Decision, position: number | null): void {
    const { decision_id, plan_id, status } = decision;
    const id = rowOf(decision_id);
    const place = [plan_id, Number(status === "superseded"), position];
    this.#prepared("REPLACE INTO places VALUES (?, ?, ?, ?)").run(id, ...place);
    this.#prepared("UPDATE texts SET decision = ?1 WHERE id = ?2 AND decision != ?1").run(
      JSON.stringify(decision),
      id,
    );
  }

  /** The decisions that match all clauses, best first. An introducer first wrote the query's names. */
  find(clauses: readonly Clause[], { plans, all, limit }: Scope) {
    if (clauses.length === 0) return [];
    const names = clauses.filter(({ shape }) => shape === "name");
    const ids = clauses.filter(({ shape }) => shape === "id" || shape === "commit");
    const each = (some: readonly Clause[], query: (clause: Clause) => string) =>
      some.map((clause) => `(${query(clause)})`).join(" AND ") || '""';
    const rows: { id: number; is_introducer: number }[] = this.#prepared(RANKED).all({
      anywhere: each(clauses, (it) => `${inLabels(it)} OR ${inText(it, TEXT_COLUMNS)}`),
      labelled: each(ids, inLabels),
      written: each(names.length > 0 ? names : clauses, (it) => `lines: ${phraseOf(it)}`),
      title_as_typed: each(clauses, (it) => inText({ ...it, stem: null }, ["title"])),
      title: each(clauses, (it) => inText(it, ["title"])),
      described: each(clauses, (it) => inText(it, ["title", "prose", "paths"])),
      ...{ has_name: Number(names.length > 0), all: Number(all) },
      ...{ plans: JSON.stringify(plans), limit: BigInt(limit) },
    });
    return rows.map(({ id, is_introducer }) => {
      const { decision, prompt, added } = this.#prepared("SELECT * FROM texts WHERE id = ?").get(
        id,
      );
      const searchable: Searchable = {
        decision: JSON.parse(decision),
        prompt,
        added: JSON.parse(added),
      };
      return { searchable, isIntroducer: Boolean(is_introducer) };
    });
  }

  close(): void {
    this.#database.close();
  }

  #prepared(sql: string) {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

const rowOf = (decision_id: string) => BigInt(decision_id.replace(/\D/g, ""));

// No term holds an underscore, so one marks the other kinds: `html_` is a tail, `_stor` is a stem,
// and `_` alone keeps a phrase from running on into the next line.

/** For each column, the terms in their order, and then the tails and the stems. */
function termsOf(searchable: Searchable): string[] {
  const column = () => ({ terms: [] as string[], others: new Set<string>() });
  const columns = { title: column(), prose: column(), paths: column(), lines: column() };
  for (const { field, text } of passagesOf(searchable)) {
    const { terms, others } = columns[COLUMN_OF[field] ?? "prose"];
    for (const word of wordsIn(text)) {
      terms.push(word.term);
      for (const tail of word.tails) others.add(`${tail}_`);
      if (field !== "line") for (const stem of stemsOf(word)) others.add(`_${stem}`);
    }
    terms.push("_");
  }
  return [
    labelsOf(searchable.decision).flatMap(({ terms }) => terms),
    ...TEXT_COLUMNS.map((name) => [...columns[name].terms, ...columns[name].others]),
  ].map((terms) => terms.join(" "));
}

/** A term holds only letters and digits, so in quotes it is never FTS5's syntax. */
const phraseOf = ({ terms }: Clause) => `"${terms.join(" ")}"`;

function inLabels({ joined, shape }: Clause): string {
  return `labels: "${joined}"${shape === "commit" ? "*" : ""}`;
}

/** A whole word matches more of these than its start or its stem does, and so scores higher. */
function inText(clause: Clause, columns: readonly TextColumn[]): string {
  const forms = new Set([phraseOf(clause), `${phraseOf(clause)}*`, `"${clause.joined}"*`]);
  if (clause.stem) forms.add(`"_${clause.stem}"`);
  return `{${columns.join(" ")}}: (${[...forms].join(" OR ")})`;
}
