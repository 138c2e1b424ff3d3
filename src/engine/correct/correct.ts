import type { CorrectionResult } from "../domain/correction.js";
import { asRegraftError, present, RegraftError, ValueError } from "../domain/errors.js";
import { insertCorrection, moveCorrection, type StoredCorrection } from "../store/corrections.js";
import type { Root } from "../store/plans.js";
import { type Analysis, analyze, checkInput } from "./analysis.js";
import { beginAttempt, cancelledResult, execute, fail } from "./attempt.js";
import { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import { findCorrection } from "./lookup.js";
import type { CorrectionInput, CorrectOptions, RetryOptions } from "./options.js";
import { asWriter } from "./plan-lock.js";
import { SavedSteps } from "./saved-steps.js";
import { openSession } from "./session.js";

/** Takes a new correction through its lifecycle. Bad input throws, before anything is stored. */
export async function correct(
  engine: Engine,
  input: CorrectionInput,
  options: CorrectOptions,
): Promise<CorrectionResult> {
  const { store } = engine;
  const { root: found, prepare } = await checkInput(engine, input);
  return asWriter(engine, found.id, "a correction", async (root) => {
    const checked = prepare(await Draft.of(engine, root));
    const { aim } = checked;
    const session = await openSession(engine, options, {
      root,
      needsActor: aim.mode !== "rollback",
    });
    // A decision that cannot be kept is bad input, and only the analysis can tell.
    if (aim.keep.size > 0) await analyze(checked);
    const prepared = root.origin === "recorded" ? prepare(await upToDate(engine, root)) : checked;
    const { request } = prepared;
    await store.write(async (tx) => {
      await insertCorrection(tx, root.id, request, {
        include: [...aim.include],
        keep: [...aim.keep],
      });
      await moveCorrection(tx, request.correction_id, "analyzing");
    });

    const analysis = await analyze(prepared).catch(asRegraftError);
    let confirmed = false;
    try {
      confirmed = analysis instanceof RegraftError || (await isConfirmed(analysis, options));
    } finally {
      if (!confirmed)
        await store.write((tx) => moveCorrection(tx, request.correction_id, "cancelled"));
    }
    const id = await store.write((tx) => beginAttempt(tx, prepared));
    if (id === null) return cancelledResult(request);

    const attempt = { id, engine, session, request, markers: options.markers };
    return analysis instanceof RegraftError ? fail(attempt, analysis) : execute(attempt, analysis);
  });
}

/** Takes a failed correction through again, on the plan as it is now, with a new attempt. */
export async function retry(
  engine: Engine,
  ref: string,
  options: RetryOptions,
): Promise<CorrectionResult> {
  const { correction_id, root_id } = await findCorrection(engine, ref);
  return asWriter(engine, root_id, "a correction", async (root) => {
    const stored = await findCorrection(engine, correction_id);
    if (stored.status !== "failed") throw wrongStatus(stored, "only a failed one can be retried");
    const { prepare } = await checkInput(engine, stored);
    const checked = prepare(await Draft.of(engine, root), { again: true });
    const session = await openSession(engine, options, {
      root,
      needsActor: stored.mode !== "rollback",
    });
    const fresh =
      root.origin === "recorded" ? prepare(await upToDate(engine, root), { again: true }) : checked;
    const request = { ...fresh.request, correction_id, created_at: stored.created_at };
    const analysis = await analyze({ ...fresh, request });
    // It has attempts, so it cannot become `cancelled`: it stays failed, and can still be retried.
    if (!(await isConfirmed(analysis, options))) {
      throw new RegraftError("declined", "The retry was declined.", { correction_id });
    }

    const saved = options.fresh ? undefined : await SavedSteps.of(engine, correction_id);
    const id = await engine.store.write(async (tx) => {
      await moveCorrection(tx, correction_id, "pending");
      await moveCorrection(tx, correction_id, "analyzing");
      return present(await beginAttempt(tx, analysis), "a new attempt");
    });
    return execute({ id, engine, session, request, markers: options.markers }, analysis, saved);
  });
}

/** Stops a correction that has not begun to execute. It takes no lock, since that one holds it. */
export async function cancel(engine: Engine, ref: string): Promise<CorrectionResult> {
  const { correction_id } = await findCorrection(engine, ref);
  const moved = await engine.store.write((tx) => moveCorrection(tx, correction_id, "cancelled"));
  const stored = await findCorrection(engine, correction_id);
  if (!moved) throw wrongStatus(stored, "only one that has not begun to execute can be cancelled");
  return cancelledResult(stored);
}

async function upToDate(engine: Engine, root: Root): Promise<Draft> {
  const { storeUnrecorded } = await import("./recording/catch-up.js");
  return Draft.of(engine, await storeUnrecorded(engine, root));
}

async function isConfirmed(
  { report }: Analysis,
  { confirm, signal }: CorrectOptions,
): Promise<boolean> {
  return ((await confirm?.({ ...report, status: "analyzing" })) ?? true) && !signal?.aborted;
}

function wrongStatus(
  { correction_id, plan_id, status }: StoredCorrection,
  rule: string,
): ValueError {
  return new ValueError(`Correction ${correction_id} is ${status}, and ${rule}.`, {
    code: "wrong_status",
    plan_id,
    correction_id,
  });
}
