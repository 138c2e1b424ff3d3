import { ValueError } from "../domain/errors.js";
import type { Plan } from "../domain/plan.js";
import { updateRoot } from "../store/plans.js";
import type { Engine } from "./engine.js";
import { findPlan } from "./lookup.js";
import { asWriter } from "./plan-lock.js";
import { describePlan } from "./plan-views.js";

/** Ends a plan. It can still be read, and its files stay in the folder. */
export async function archivePlan(engine: Engine, ref?: string): Promise<Plan> {
  const { plan } = await findPlan(engine, ref);
  if (plan.parent_id !== null) {
    throw new ValueError(`Plan ${plan.id} is a child plan, and ends with its root plan.`, {
      plan_id: plan.id,
      hint: `To end them both, run \`agents plan archive ${plan.root_id}\`.`,
    });
  }
  await asWriter(engine, plan.id, "being archived", async ({ id, archived_at }) => {
    await engine.store.write((tx) =>
      updateRoot(tx, id, { archived_at: archived_at ?? new Date() }),
    );
  });
  return describePlan(engine, plan.id);
}
