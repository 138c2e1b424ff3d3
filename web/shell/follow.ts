// Moves the view along when the plan changes under it.
import { useEffect, useEffectEvent } from "react";
import { isLost } from "../data/job.js";
import type { Scene } from "../data/scene.js";
import { useView } from "../data/view.js";

export function useFollowJob({ job, draft }: Scene): void {
  const { view, update } = useView();
  const follow = useEffectEvent(() => {
    if (job?.outcome) update({ selected: null, diff: null });
    // The draft that a job runs is the one that waits out of sight.
    if (!job?.result || !view.draft || draft) return;
    const { status, correction_id, new_decisions } = job.result;
    if (status === "applied") update({ draft: null, selected: new_decisions[0] ?? null });
    if (status === "failed") update({ draft: { ...view.draft, retryOf: correction_id } });
  });
  const ended = job?.state === "ended" && !isLost(job) ? job.id : null;
  useEffect(() => {
    if (ended !== null) follow();
  }, [ended]);
}

/** A child plan ends with its first decision, and the view goes to the plan of the replacement. */
export function useFollowScope(scene: Scene): void {
  const { update } = useView();
  const { scope } = scene;
  const plan_id = scope.status === "superseded" ? successorOf(scene) : scope.plan_id;
  useEffect(() => {
    if (plan_id !== scope.plan_id) update({ plan_id });
  }, [plan_id, scope.plan_id, update]);
}

/** Until the decisions of the newest revision have come, this is the scope itself. */
function successorOf({ plan, scope, decisions, byId }: Scene): string {
  let decision = decisions.find(({ plan_id }) => plan_id === scope.plan_id);
  if (!decision) return scope.plan_id;
  while (decision?.status === "superseded") decision = byId.get(decision.superseded_by ?? "");
  return (decision ?? plan).plan_id;
}
