import { asRegraftError } from "../domain/errors.js";
import type { FollowingApply } from "../domain/plan.js";
import type { Engine } from "./engine.js";
import { findPlan } from "./lookup.js";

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
  try {
    const applied = await (await import("./apply.js")).applyPlan(engine, root.id, {});
    return {
      ...result,
      ...("applied" in result && { applied: true }),
      apply: { ...applied, error: null },
    };
  } catch (thrown) {
    const { code, message, hint = null, details } = asRegraftError(thrown);
    const conflicts = details.conflicts ?? [];
    return {
      ...result,
      apply: {
        plan_id: root.id,
        files: [],
        conflicts,
        warnings: [],
        error: { code, message, hint },
      },
    };
  }
}
