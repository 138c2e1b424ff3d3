import { sql } from "kysely";
import type { DecisionRecord } from "../domain/decision/decision.js";
import { DecisionGraph } from "../domain/decision/graph.js";
import { compareDecisionIds } from "../domain/ids.js";
import { readUsage } from "./columns.js";
import type { Reader } from "./schema.js";

/** One decision, as the query below spells it. */
type Row = [
  DecisionRecord["id"],
  DecisionRecord["kind"],
  DecisionRecord["task"],
  DecisionRecord["choice"],
  DecisionRecord["rationale"],
  DecisionRecord["supersedes"],
  DecisionRecord["appended_by"],
  DecisionRecord["source_commit"],
  DecisionRecord["status"],
  DecisionRecord["plan_id"],
  DecisionRecord["parent_id"],
  DecisionRecord["position"],
  DecisionRecord["seen"],
  DecisionRecord["replaced_by"],
  number | null,
  number | null,
  number | null,
  DecisionRecord["alternatives"],
  DecisionRecord["reads"],
  DecisionRecord["introduced"],
  DecisionRecord["links"],
  DecisionRecord["changes"],
  DecisionRecord["turn"],
];

/** A revision never changes, and most commands ask for the same one twice. */
const lastLoaded = new WeakMap<Reader, { key: string; decisions: DecisionRecord[] }>();

/** For the one write that does change revisions: it puts earlier decisions into all of them. */
export function forgetLoaded(db: Reader): void {
  lastLoaded.delete(db);
}

/** The decisions of a root plan as they stood in a revision, whatever is being written now. */
export async function loadDecisions(
  db: Reader,
  rootId: string,
  revision: number,
): Promise<readonly DecisionRecord[]> {
  const key = `${rootId} ${revision}`;
  let loaded = lastLoaded.get(db);
  if (loaded?.key !== key) loaded = { key, decisions: await readDecisions(db, rootId, revision) };
  lastLoaded.set(db, loaded);
  return loaded.decisions;
}

export async function loadGraph(
  db: Reader,
  rootId: string,
  revision: number,
): Promise<DecisionGraph> {
  return new DecisionGraph(await loadDecisions(db, rootId, revision));
}

/** SQLite joins the rows into JSON, since one value crosses to JavaScript far faster than many. */
async function readDecisions(
  db: Reader,
  rootId: string,
  revision: number,
): Promise<DecisionRecord[]> {
  const { rows } = await sql<{ json: string }>`
    SELECT '[' || group_concat(format('%s,%s,%s,%s,%s,%s,%s]',
      rtrim(json_array(
        id, kind, task, choice, rationale, supersedes, appended_by, source_commit,
        status, plan_id, parent_id, position, seen, replaced_by, input_tokens, output_tokens, usd
      ), ']'),
      alternatives, reads, ifnull(p.introduced, decisions.introduced), links, changes, ifnull(turn, 'null')
    )) || ']' AS json
    FROM placements AS p JOIN decisions ON id = decision_id
    WHERE p.root_id = ${rootId} AND since <= ${revision} AND (until IS NULL OR until > ${revision})
  `.execute(db);
  const decisions = (JSON.parse(rows[0]?.json ?? "[]") as Row[]).map(decisionOfRow);
  return decisions.sort((a, b) => compareDecisionIds(a.id, b.id));
}

function decisionOfRow(row: Row): DecisionRecord {
  return {
    id: row[0],
    kind: row[1],
    task: row[2],
    choice: row[3],
    rationale: row[4],
    supersedes: row[5],
    appended_by: row[6],
    source_commit: row[7],
    status: row[8],
    plan_id: row[9],
    parent_id: row[10],
    position: row[11],
    seen: row[12],
    replaced_by: row[13],
    usage: readUsage({ input_tokens: row[14], output_tokens: row[15], usd: row[16] }),
    alternatives: row[17],
    reads: row[18],
    introduced: row[19],
    links: row[20],
    changes: row[21],
    turn: row[22],
  };
}
