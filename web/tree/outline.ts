import { useMemo } from "react";
import type { Decision } from "../../src/domain/decision/views.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { marksOf, withAdded } from "./fates.js";
import { isFold, withFolds } from "./folds.js";
import { progressOf } from "./progress.js";
import { rowsOf, withAncestors } from "./rows.js";
import { useSearch } from "./search.js";

/** In a larger plan, a preview starts by showing only what it reaches. */
const SHOWN_WHOLE_UP_TO = 40;

export type Outline = ReturnType<typeof useOutline>;

/** The rows that the search, the toggles and a preview leave to be seen. */
export function useOutline() {
  const { view } = useView();
  const { overview, plan, scope, decisions, byId, report, draft, job } = useScene();
  const { showSuperseded, collapsed, unfolded, selected } = view;
  const kept = view.draft?.keep;
  const marks = useMemo(() => report && marksOf(report, byId, kept ?? []), [report, byId, kept]);
  const hideKept = view.hideKept ?? plan.live_decisions > SHOWN_WHOLE_UP_TO;
  const search = useSearch();
  const found = search.result?.matches;
  const added = report?.mode === "append" && ((draft ?? report).guidance.trim() || "Your task");
  const target = byId.get(report?.target_decision_id ?? "");

  const { rows, folds } = useMemo(() => {
    const family = new Set([scope.plan_id]);
    for (const { plan_id, parent_plan_id } of overview.plans) {
      if (parent_plan_id && family.has(parent_plan_id)) family.add(plan_id);
    }
    const isReached = (id: string) => (marks?.get(id)?.fate ?? "keep") !== "keep";
    const isWanted = (decision: Decision) => {
      const { decision_id: id, status, plan_id } = decision;
      if (found) return found.has(id);
      const isThere = showSuperseded || status !== "superseded" || id === selected;
      // A correction in a child plan can reach any part of its root plan.
      if (id === selected || isReached(id) || (marks && kept?.includes(id))) return true;
      return isThere && (scope === plan || family.has(plan_id)) && !(marks && hideKept);
    };
    const all = added && target ? withAdded(decisions, target, added) : decisions;
    const shown = withAncestors(all, isWanted);
    if (found)
      return { rows: rowsOf(shown, { isWanted, isReached, isCollapsed: () => false }), folds: [] };

    const stays = (id: string) =>
      marks !== undefined &&
      (hideKept || isReached(id) || id === target?.decision_id || kept?.includes(id) === true);
    const tree = withFolds(shown, stays);
    const holder = tree.find(({ decision_id }) => decision_id === selected)?.parent_id;
    const [closed, open] = [new Set(collapsed), new Set([...unfolded, holder])];
    const isCollapsed = (id: string) => (isFold(id) ? !open.has(id) : closed.has(id));
    return {
      rows: rowsOf(tree, { isWanted, isReached, isCollapsed }),
      folds: tree.map(({ decision_id }) => decision_id).filter(isFold),
    };
  }, [
    overview,
    plan,
    scope,
    decisions,
    marks,
    kept,
    hideKept,
    found,
    showSuperseded,
    collapsed,
    unfolded,
    selected,
    added,
    target,
  ]);

  const indexOf = useMemo(
    () => new Map(rows.map(({ decision }, at) => [decision.decision_id, at])),
    [rows],
  );
  const progress = useMemo(
    () => job?.report && report && progressOf(job.steps, report.impact.affected_decisions, byId),
    [job, report, byId],
  );
  return { rows, folds, indexOf, marks, progress, hideKept, search };
}
