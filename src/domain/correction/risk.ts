import type { DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import type { RiskLevel } from "./correction.js";

const HIGH_RISK_ABOVE = 10;
const MEDIUM_RISK_ABOVE = 3;

/** A removal that leaves the user something to mend is never of low risk, however little it takes along. */
export function withDamage(risk: RiskLevel): RiskLevel {
  return risk === "low" ? "medium" : risk;
}

export function riskOf(
  graph: DecisionGraph,
  target: DecisionRecord,
  affected: readonly DecisionRecord[],
  childPlans: number,
): RiskLevel {
  const takesRoot = affected.some(({ parent_id }) => parent_id === null);
  if (takesRoot || affected.length > HIGH_RISK_ABOVE || childPlans > 0) return "high";
  if (affected.length > MEDIUM_RISK_ABOVE) return "medium";
  return affected.every((decision) => decision === target || graph.isUnder(decision.id, target.id))
    ? "low"
    : "medium";
}
