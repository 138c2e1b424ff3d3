import type { DecisionGraph } from "../domain/graph.js";
import type { Revision } from "../domain/revision.js";
import { readTime } from "../store/columns.js";
import { listCorrections, type StoredCorrection } from "../store/corrections.js";
import { listRevisions, type RevisionRow } from "../store/revisions.js";
import type { Engine } from "./engine.js";
import { findPlan, newestGraph } from "./lookup.js";

/** The revisions of a plan's root plan, oldest first. */
export async function listLog(engine: Engine, ref?: string): Promise<Revision[]> {
  const { db } = engine.store;
  const { root } = await findPlan(engine, ref);
  const rows = await listRevisions(db, root.id);
  const graph = await newestGraph(engine, root.id);
  const corrections = await listCorrections(db, { root_id: root.id });

  return rows.map((row) => {
    const { number, kind, decision_id, correction_id, restores, verify, created_at } = row;
    const correction = corrections.find((other) => other.correction_id === correction_id);
    const summary =
      kind === "start" || kind === "import" ? root.goal : summaryOf(row, graph, correction);
    return {
      revision: number,
      kind,
      summary,
      decision_id,
      correction_id,
      restores,
      verify,
      created_at: readTime(created_at),
    };
  });
}

function summaryOf(
  { decision_id, restores, verify }: RevisionRow,
  graph: DecisionGraph,
  correction?: StoredCorrection,
): string {
  if (correction)
    return `${correction.mode} ${correction.target_decision_id}: ${correction.guidance}`;
  if (restores !== null) return `back to revision ${restores}`;
  return decision_id === null
    ? `the check ${verify}`
    : `${decision_id} ${graph.get(decision_id).task}`;
}
