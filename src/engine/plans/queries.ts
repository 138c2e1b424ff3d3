// What can be read of a plan: its tree, decisions, log and export.

import type { DecisionGraph } from "../../domain/decision/graph.js";
import { type DecisionTree, decisionOf, inTreeOrder } from "../../domain/decision/views.js";
import { RegraftError } from "../../domain/errors.js";
import { promptOf, shownTask } from "../../domain/labels/labels.js";
import type { PlanExport } from "../../domain/plan/reports.js";
import type { Revision } from "../../domain/plan/revisions.js";
import { readTime } from "../../store/columns.js";
import { listCorrections, type StoredCorrection } from "../../store/corrections.js";
import { listRevisions, type RevisionRow } from "../../store/revisions.js";
import { auditTrail } from "../correct/audit-trail.js";
import type { Engine } from "../engine.js";
import { findPlan, newestGraph } from "../lookup.js";
import type { TreeOptions } from "../options.js";
import { followWork, takenBackIn } from "../recording/follow.js";
import { decisionIdOf } from "../references.js";
import { describePlan } from "./status.js";

export async function describeTree(
  engine: Engine,
  ref: string | undefined,
  { all, only, prompts }: TreeOptions,
): Promise<DecisionTree> {
  await followWork(engine);
  const { plan, root, family } = await findPlan(engine, ref);
  const graph = await newestGraph(engine, plan.root_id);
  const taken = await takenBackIn(engine, root, graph);
  const named = only && (await idsAmong(engine, only, plan.id)).filter((id) => graph.find(id));
  const decisions = (named ? [...graph.withAncestors(named)] : graph.all()).filter(
    ({ plan_id, status }) => family.has(plan_id) && (all || status !== "superseded"),
  );
  return {
    plan_id: plan.id,
    decisions: inTreeOrder(graph, decisions).map((decision) => ({
      ...decisionOf(graph, decision),
      ...(prompts && { prompt: promptOf(graph, decision) }),
      taken_back: taken.has(decision.id),
    })),
  };
}

/** A name that stands for no decision is left out. */
async function idsAmong(engine: Engine, refs: readonly string[], plan_id: string) {
  const ids: string[] = [];
  for (const ref of refs) {
    try {
      ids.push(await decisionIdOf(engine, ref, plan_id));
    } catch (error) {
      if (!(error instanceof RegraftError && error.code === "unknown_decision")) throw error;
    }
  }
  return ids;
}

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
    : `${decision_id} ${shownTask(graph, graph.get(decision_id))}`;
}

export async function exportPlan(engine: Engine, ref?: string): Promise<PlanExport> {
  const plan = await describePlan(engine, ref);
  return {
    plan,
    decisions: (await describeTree(engine, plan.plan_id, { all: true, prompts: true })).decisions,
    corrections: await auditTrail(engine, plan.plan_id),
    revisions: await listLog(engine, plan.plan_id),
  };
}
