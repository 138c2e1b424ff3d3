import { ABANDONED } from "../../domain/correction/standing.js";
import type { Notice } from "../../domain/plan/reports.js";
import { listAttempts, moveAttempt } from "../../store/attempts.js";
import { listCorrections, moveCorrection, type StoredCorrection } from "../../store/corrections.js";
import { forgetProgress } from "../correct/progress-log.js";
import type { Engine } from "../engine.js";

/** The corrections that some process is working on, or was when it died. */
export async function correctionsUnderWay(
  { store }: Engine,
  filter: { root_id?: string } = {},
): Promise<StoredCorrection[]> {
  const found: StoredCorrection[] = [];
  for (const status of ["pending", "analyzing", "executing"] as const) {
    found.push(...(await listCorrections(store.db, { ...filter, status })));
  }
  return found;
}

/**
 * Ends the corrections of a plan that are still marked as under way: one that was executing fails,
 * and any other is cancelled. The caller holds the plan's lock, which is the proof that nothing is
 * running them.
 */
export async function endAbandoned(engine: Engine, root_id: string): Promise<Notice[]> {
  const notices: Notice[] = [];
  for (const { correction_id, status } of await correctionsUnderWay(engine, { root_id })) {
    const hadBegun = status === "executing";
    await engine.store.write(async (tx) => {
      for (const { record } of await listAttempts(tx, { correction_id })) {
        if (record.state !== "executing") continue;
        await moveAttempt(tx, record.id, "failed", {}, { details: ABANDONED, after_tree: null });
      }
      await moveCorrection(tx, correction_id, hadBegun ? "failed" : "cancelled");
    });
    forgetProgress(engine, root_id);
    const kind = hadBegun ? "correction_abandoned" : "correction_cancelled";
    notices.push({ kind, plan_id: root_id, correction_id });
  }
  return notices;
}
