import type { CorrectionRequest } from "../../src/domain/correction/correction.js";
import type { Decision } from "../../src/domain/decision/views.js";
import type { DiffSource } from "../data/view.js";
import { modeWord } from "../parts/words.js";

export function decisionDiff({ decision_id, plan_id, task }: Decision): DiffSource {
  return { title: `${decision_id}: ${task}`, plan_id, decision: decision_id };
}

export function attemptDiff(
  { plan_id, mode, target_decision_id, guidance }: Omit<CorrectionRequest, "correction_id">,
  attempt_id: string,
): DiffSource {
  const title = `${modeWord(mode)} ${target_decision_id}: ${guidance}`;
  return { title, plan_id, correction: attempt_id };
}
