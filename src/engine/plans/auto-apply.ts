import { asRegraftError } from "../../domain/errors.js";
import type { FollowingApply } from "../../domain/plan/plan.js";
import type { Engine } from "../engine.js";
import { findPlan } from "../lookup.js";
import { treeBeforeNewest } from "./received.js";
import { describePlan } from "./status.js";

/**
 * Applies a plan after other work, if asked to, or with `apply` left out if it is a recorded one.
 * That work stands either way, so a refusal is part of the result and is not thrown.
 */
export async function thenApply<T extends { plan_id: string }>(
  engine: Engine,
  result: T,
  apply: boolean | undefined,
): Promise<T & { apply?: FollowingApply }> {
  const { root } = await findPlan(engine, result.plan_id);
  if (!(apply ?? root.origin === "recorded")) return result;
  // Unasked, a plan from elsewhere writes only its newest revision, and only where its work is.
  const isUnasked = apply === undefined && root.received_at && !root.applying;
  const from = isUnasked ? await treeBeforeNewest(engine, root) : undefined;
  if (from === null) return result;
  const planNow = async () => {
    if (!("applied" in result)) return {};
    const { applied, missing } = await describePlan(engine, root.id);
    return { applied, ...((missing || "missing" in result) && { missing }) };
  };
  try {
    const applied = await (await import("./apply.js")).applyPlan(engine, root.id, {}, from);
    return { ...result, ...(await planNow()), apply: { ...applied, error: null } };
  } catch (thrown) {
    const { code, message, hint = null, details } = asRegraftError(thrown);
    const { files = [], conflicts = [] } = details;
    return {
      ...result,
      apply: {
        plan_id: root.id,
        files,
        conflicts,
        warnings: [],
        error: { code, message, hint },
      },
    };
  }
}
