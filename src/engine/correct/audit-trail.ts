import type { CorrectionAttemptState } from "../../domain/correction/attempt.js";
import type { CorrectionEntry, CorrectionStatus } from "../../domain/correction/correction.js";
import { listAttempts } from "../../store/attempts.js";
import { listCorrections } from "../../store/corrections.js";
import type { Engine } from "../engine.js";
import { findPlan } from "../lookup.js";

const STATUS_OF_STATE: Record<CorrectionAttemptState, CorrectionStatus> = {
  pending: "pending",
  executing: "executing",
  complete: "applied",
  failed: "failed",
};

/** The corrections of a plan and its child plans, oldest first, each with its attempts. */
export async function auditTrail(engine: Engine, ref?: string): Promise<CorrectionEntry[]> {
  const { db } = engine.store;
  const { root, family } = await findPlan(engine, ref);
  const attempts = (await listAttempts(db))
    .map(({ record, attempt }) => ({ ...record, ...attempt }))
    .filter(({ plan_id }) => family.has(plan_id));

  const asked = (await listCorrections(db, { root_id: root.id }))
    .filter(({ plan_id }) => family.has(plan_id))
    .map(
      ({
        root_id: _root,
        revision: _revision,
        asked: _asked,
        choice: _choice,
        flags: _flags,
        ...correction
      }) => ({
        ...correction,
        attempts: attempts.filter(
          ({ correction_id }) => correction_id === correction.correction_id,
        ),
      }),
    );
  const unowned = attempts
    .filter(({ correction_id }) => correction_id === null)
    .map((attempt) => ({
      correction_id: null,
      plan_id: attempt.plan_id,
      target_decision_id: attempt.original_decision_id,
      mode: attempt.mode,
      guidance: attempt.guidance,
      status: STATUS_OF_STATE[attempt.state],
      dry_run: false,
      created_at: attempt.created_at,
      undone_at: null,
      include: [],
      keep: [],
      use: [],
      strategy: null,
      attempts: [attempt],
    }));
  return [...asked, ...unowned].sort((a, b) => a.created_at.getTime() - b.created_at.getTime());
}
