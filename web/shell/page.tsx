import { useEffect } from "react";
import type { Plan } from "../../src/domain/plan/plan.js";
import { useJob } from "../data/job.js";
import { useOverview } from "../data/queries.js";
import { failureIn } from "../data/request.js";
import { FRESH_VIEW, useView } from "../data/view.js";
import { FailureNote } from "../parts/note.js";
import { Welcome } from "./welcome.js";
import { Workspace } from "./workspace.js";

export function Page() {
  const { view, update } = useView();
  const { data: overview, error } = useOverview();
  const control = useJob();

  const plans = overview?.plans ?? [];
  const find = (id?: string | null) => plans.find(({ plan_id }) => plan_id === id);
  const rootOf = (plan: Plan): Plan => {
    const parent = find(plan.parent_plan_id);
    return parent ? rootOf(parent) : plan;
  };
  const roots = plans.filter(({ parent_plan_id }) => parent_plan_id === null);
  const latest = roots.findLast(({ status }) => status === "active") ?? roots.at(-1);
  const scope = control.isPending
    ? undefined
    : (find(view.plan_id) ?? find(control.job?.plan_id) ?? latest);

  // The choice is kept, so that a plan which starts elsewhere does not pull this one away.
  const chosen = scope?.plan_id;
  useEffect(() => {
    if (chosen && chosen !== view.plan_id) update({ ...FRESH_VIEW, plan_id: chosen });
  }, [chosen, view.plan_id, update]);
  useEffect(() => {
    document.title = overview ? `${overview.folder} · Regraft` : "Regraft";
  }, [overview]);

  const trouble = error ?? control.error;
  const root = scope && rootOf(scope);
  return (
    <>
      {trouble && <FailureNote failure={failureIn(trouble)} />}
      {overview && plans.length === 0 && <Welcome folder={overview.folder} />}
      {overview && root && scope.plan_id === view.plan_id && (
        <Workspace key={root.plan_id} plan={root} {...{ overview, scope, control }} />
      )}
    </>
  );
}
