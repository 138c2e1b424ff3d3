// The lifecycle of a correction: pending, analyzing, executing, and then applied or failed.

import type { CorrectionResult } from "../../domain/correction/correction.js";
import { asRegraftError, present, RegraftError, ValueError } from "../../domain/errors.js";
import {
  insertCorrection,
  moveCorrection,
  type StoredCorrection,
  setCorrectionFlags,
} from "../../store/corrections.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { withPlanLock } from "../locks.js";
import { findCorrection } from "../lookup.js";
import type { CorrectOptions, RetryOptions } from "../options.js";
import { openSession } from "../steps/session.js";
import { StepCache } from "../steps/step-cache.js";
import { type Analysis, analyze } from "./analyze.js";
import { beginAttempt, cancelledResult, execute, fail } from "./attempt.js";
import { checkInput, type FullInput } from "./prepare.js";

/** Takes a new correction through its lifecycle. Bad input throws, before anything is stored. */
export async function correct(
  engine: Engine,
  input: FullInput,
  options: CorrectOptions,
): Promise<CorrectionResult> {
  const { store } = engine;
  const { root: found, prepare, upToDate } = await checkInput(engine, input, options);
  return withPlanLock(engine, found.id, "a correction", async (root) => {
    const checked = prepare(await Draft.of(engine, root));
    const { correction } = checked;
    const session = await openSession(engine, options, {
      root,
      needsActor: correction.rules.callsActor,
    });
    // A decision that cannot be kept is bad input, and only the analysis can tell.
    if (correction.keep.size > 0 && checked.options.use.length === 0)
      await analyze(engine, checked, { compare: false });
    const prepared = await upToDate(checked);
    const { request } = prepared;
    await store.write(async (tx) => {
      await insertCorrection(tx, root.id, request, prepared.options);
      await moveCorrection(tx, request.correction_id, "analyzing");
    });

    const analysis = await analyze(engine, prepared, { compare: Boolean(options.confirm) }).catch(
      asRegraftError,
    );
    let confirmed = false;
    try {
      confirmed = analysis instanceof RegraftError || (await isConfirmed(analysis, options));
    } finally {
      if (!confirmed)
        await store.write((tx) => moveCorrection(tx, request.correction_id, "cancelled"));
    }
    const id = await store.write((tx) => beginAttempt(tx, prepared));
    if (id === null) return cancelledResult({ ...request, strategy: correction.strategy });

    const attempt = { id, engine, session, request, strategy: correction.strategy };
    return analysis instanceof RegraftError ? fail(attempt, analysis) : execute(attempt, analysis);
  });
}

/**
 * Takes a failed correction through again, on the plan as it is now, with a new attempt.
 * It keeps the flags of the last try, so it also gives the one that says whether to apply.
 */
export async function retry(
  engine: Engine,
  ref: string,
  given: RetryOptions,
): Promise<{ result: CorrectionResult; apply?: boolean }> {
  const { correction_id, root_id } = await findCorrection(engine, ref);
  return withPlanLock(engine, root_id, "a correction", async (root) => {
    const stored = await findCorrection(engine, correction_id);
    if (stored.status !== "failed") throw wrongStatus(stored, "only a failed one can be retried");
    // Without its check, a retry would publish the very edit that had failed it.
    const isGiven = ([, value]: [string, unknown]) => value !== undefined;
    const options: RetryOptions = {
      ...stored.flags,
      ...Object.fromEntries(Object.entries(given).filter(isGiven)),
    };
    const { prepare, upToDate } = await checkInput(
      engine,
      { ...stored, strategy: given.strategy ?? stored.asked },
      options,
    );
    const checked = prepare(await Draft.of(engine, root), { again: true });
    const session = await openSession(engine, options, {
      root,
      needsActor: checked.correction.rules.callsActor,
    });
    const fresh = await upToDate(checked, { again: true });
    const request = { ...fresh.request, correction_id, created_at: stored.created_at };
    const analysis = await analyze(
      engine,
      { ...fresh, request },
      { compare: Boolean(options.confirm) },
    );
    // It has attempts, so it cannot become `cancelled`: it stays failed, and can still be retried.
    if (!(await isConfirmed(analysis, options))) {
      throw new RegraftError("declined", "The retry was declined.", { correction_id });
    }

    const cache = options.fresh ? undefined : await StepCache.of(engine, correction_id);
    const id = await engine.store.write(async (tx) => {
      await setCorrectionFlags(tx, correction_id, { ...stored.flags, ...fresh.options.flags });
      await moveCorrection(tx, correction_id, "pending");
      await moveCorrection(tx, correction_id, "analyzing");
      return present(await beginAttempt(tx, analysis), "a new attempt");
    });
    const attempt = { id, engine, session, request, strategy: fresh.correction.strategy };
    const result = await execute(attempt, analysis, cache);
    return { result, apply: options.apply };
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
