import { createContext, use, useEffect, useMemo } from "react";
import { isUnderWay } from "../../src/domain/correction/standing.js";
import { present } from "../../src/domain/errors.js";
import type { Plan } from "../../src/domain/plan/plan.js";
import type { Overview } from "../../src/server/api.js";
import { useSettled } from "../parts/settled.js";
import { isRunBy, usableFor } from "./draft.js";
import { isLost, isOvertaken, type JobControl } from "./job.js";
import { useContents, useCorrections, useExplained, useInFolder, usePreview } from "./queries.js";
import { failureIn } from "./request.js";
import { useView } from "./view.js";

const NOTHING: never[] = [];

/** All that is known of the plan on the screen. `plan` is a root; `scope` is it or a child plan. */
export function useLoadedScene(overview: Overview, plan: Plan, scope: Plan, control: JobControl) {
  const { view, amend } = useView();
  const contents = useContents(plan);
  const corrections = useCorrections(plan);
  // The server answers one request at a time, and the tree comes first.
  const inFolder = useInFolder(overview, !contents.isPending);
  const decisions = contents.data?.decisions ?? NOTHING;
  const byId = useMemo(() => new Map(decisions.map((d) => [d.decision_id, d])), [decisions]);

  const revisions = contents.data?.revisions ?? NOTHING;
  const own = control.job?.plan_id === plan.plan_id ? control.job : null;
  const job = own && isOvertaken(own, revisions) ? null : own;
  // One process at a time holds a plan, and an entry without an ID is only a program's own record.
  const isOwn = job !== null && (job.state !== "ended" || isLost(job));
  const underWay = corrections.data?.findLast((it) => it.correction_id && isUnderWay(it));
  // A draft waits behind its job, to come back if that does not succeed.
  const draft = isRunBy(view.draft, job) ? null : view.draft;
  const preview = usePreview(overview, plan, draft);
  const usable = useMemo(() => usableFor(draft?.target, decisions), [draft?.target, decisions]);
  const settled = useSettled(view.selected, { leading: true });
  const explained = useExplained(plan, byId.has(settled ?? "") ? settled : null);

  const refused = preview.error && failureIn(preview.error);
  useEffect(() => {
    const id = refused?.code === "cannot_keep" ? refused.decision_id : undefined;
    if (!id || !draft?.keep.includes(id)) return;
    const keep = draft.keep.filter((other) => other !== id);
    amend({ keep, refusal: refused?.message });
  }, [refused, draft, amend]);

  return {
    ...{ overview, plan, scope, control, job, decisions, byId, draft, preview, usable },
    isLoading: contents.isPending,
    error: contents.error ?? corrections.error ?? inFolder.error ?? explained.error,
    revisions,
    /** What the user's files have of a plan. Undefined until they have been read. */
    inFolder: ({ plan_id }: Plan) => inFolder.data?.[plan_id],
    /** The correction that another process is running. */
    elsewhere: isOwn || corrections.error ? undefined : underWay,
    corrections: corrections.data ?? NOTHING,
    selected: byId.get(view.selected ?? ""),
    /** Undefined until the links of the selected decision have come. */
    explained: explained.data?.decision_id === view.selected ? explained.data : undefined,
    /** The impact that is drawn on the tree: of the draft, or of the correction that is running. */
    report: job && job.state !== "ended" ? job.report : draft ? preview.data : undefined,
  };
}

export type Scene = ReturnType<typeof useLoadedScene>;

export const SceneContext = createContext<Scene | null>(null);

export function useScene(): Scene {
  return present(use(SceneContext), "the scene");
}
