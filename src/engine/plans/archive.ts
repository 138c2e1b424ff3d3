import { ValueError } from "../../domain/errors.js";
import type { Plan } from "../../domain/plan/plan.js";
import { eraseRoot } from "../../store/maintenance.js";
import { updateRoot } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import { withPlanLock } from "../locks.js";
import { findPlan } from "../lookup.js";
import { forgetIndex } from "../search/place.js";
import { describePlan } from "./status.js";

/** Ends a plan. It can still be read, and its files stay in the folder. */
export async function archivePlan(engine: Engine, ref?: string): Promise<Plan> {
  const { plan } = await findPlan(engine, ref);
  if (plan.parent_id !== null) {
    throw new ValueError(`Plan ${plan.id} is a child plan, and ends with its root plan.`, {
      plan_id: plan.id,
      hint: `To end them both, run \`agents plan archive ${plan.root_id}\`.`,
    });
  }
  await withPlanLock(engine, plan.id, "being archived", async ({ id, archived_at }) => {
    await engine.store.write((tx) =>
      updateRoot(tx, id, { archived_at: archived_at ?? new Date() }),
    );
  });
  return describePlan(engine, plan.id);
}

/** Erases an archived plan, and gives it as it was. */
export async function deletePlan(engine: Engine, ref: string): Promise<Plan> {
  const { plan, root } = await findPlan(engine, String(ref));
  if (plan.id !== root.id) {
    throw new ValueError(`Plan ${plan.id} is a child plan, and goes with its root plan.`, {
      plan_id: plan.id,
      hint: `To erase them both, archive and delete ${root.id}.`,
    });
  }
  return withPlanLock(engine, root.id, "being deleted", async ({ id, archived_at, worktree }) => {
    if (archived_at === null) {
      throw new ValueError(`Plan ${id} is active, and only an archived one can be deleted.`, {
        code: "wrong_status",
        plan_id: id,
        hint: `Run \`agents plan archive ${id}\` first.`,
      });
    }
    const described = await describePlan(engine, id);
    // Before, so that a crash leaves no text of a plan that is gone. After, for a search meanwhile.
    forgetIndex(engine, id);
    await eraseRoot(engine.store, id, worktree);
    forgetIndex(engine, id);
    return described;
  });
}
