import type { Plan } from "../../src/domain/plan/plan.js";
import type { Overview } from "../../src/server/api.js";
import type { JobControl } from "../data/job.js";
import { SceneContext, useLoadedScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { DiffPane } from "../diff/pane.js";
import { Panel } from "../panel/panel.js";
import { TreePane } from "../tree/pane.js";
import { useFollowJob, useFollowScope } from "./follow.js";
import { PlanHeader } from "./plan-header.js";
import { PlanNotices } from "./plan-notices.js";
import { useShortcuts } from "./shortcuts.js";
import { Sidebar } from "./sidebar.js";

interface Props {
  overview: Overview;
  plan: Plan;
  scope: Plan;
  control: JobControl;
}

/** The three panes: plans and history, the tree or a diff, and details and correction. */
export function Workspace({ overview, plan, scope, control }: Props) {
  const { view } = useView();
  const scene = useLoadedScene(overview, plan, scope, control);
  useShortcuts(scene);
  useFollowJob(scene);
  useFollowScope(scene);

  return (
    <SceneContext value={scene}>
      <div className="workspace">
        <Sidebar />
        <PlanHeader />
        <main className="centre">
          <PlanNotices />
          {view.diff ? <DiffPane source={view.diff} /> : <TreePane />}
        </main>
        <Panel />
      </div>
    </SceneContext>
  );
}
