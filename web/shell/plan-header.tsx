import { FileDiff, FolderDown, PanelLeft, Play, Redo2, Undo2 } from "lucide-react";
import {
  newestInForce,
  whyNoActor,
  whyNotApply,
  whyNotChange,
  whyNotRestore,
  whyNotUndo,
} from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Button } from "../parts/button.js";
import { CHECK_WORDS, costWords, figure, modeWord } from "../parts/words.js";

export function PlanHeader() {
  const { view, update } = useView();
  const scene = useScene();
  const { plan, scope, control } = scene;
  const { plan_id, revision, open_decisions } = plan;
  const inFolder = scene.inFolder(plan);
  const last = newestInForce(scene);
  const facts = [
    scope === plan ? plan.origin !== "run" && plan.origin : "child plan",
    scope.status !== "active" && scope.status,
    `revision ${figure(revision)}`,
    scope.cost !== null && `${costWords(scope.cost, scope.cost_usd)} spent`,
    CHECK_WORDS[plan.verify],
  ];

  return (
    <header className="plan-header">
      <span className="drawer-button">
        <Button
          look="quiet"
          icon={PanelLeft}
          aria-label="Plans and history"
          aria-expanded={view.isDrawerOpen}
          onClick={() => {
            update({ isDrawerOpen: true });
            requestAnimationFrame(() => document.querySelector<HTMLElement>("nav .item")?.focus());
          }}
        />
      </span>
      <div className="plan-title">
        <h1 title={scope.goal}>{scope.goal}</h1>
        <p>
          {inFolder && (
            <span className={inFolder.applied ? "tag" : "tag pending"}>
              {inFolder.applied ? "in your files" : "not applied"}
            </span>
          )}
          {facts.filter(Boolean).join(" · ")}
        </p>
      </div>
      <div className="actions">
        {open_decisions > 0 && plan.origin !== "recorded" && (
          <Button
            icon={Play}
            whyNot={whyNotChange(scene) ?? whyNoActor(scene)}
            onClick={() => control.start({ kind: "resume", plan_id })}
          >
            Run {open_decisions} open
          </Button>
        )}
        <Button
          icon={Undo2}
          whyNot={whyNotUndo(scene)}
          tip={last && `Takes back: ${modeWord(last.mode)} ${last.target_decision_id}`}
          onClick={() => control.start({ kind: "undo", plan_id, revision })}
        >
          Undo
        </Button>
        <Button
          icon={Redo2}
          whyNot={whyNotRestore(scene)}
          tip="Puts what was undone in force again."
          onClick={() => control.start({ kind: "redo", plan_id, revision })}
        >
          Restore
        </Button>
        <Button
          icon={FileDiff}
          onClick={() => update({ diff: { title: "The plan's changes", plan_id: scope.plan_id } })}
        >
          Plan diff
        </Button>
        <Button
          icon={FolderDown}
          look={scene.draft ? "plain" : "primary"}
          whyNot={whyNotApply(scene)}
          tip="Merges the whole plan into your files. Your own edits stay."
          onClick={() => control.start({ kind: "apply", plan_id })}
        >
          Apply
        </Button>
      </div>
    </header>
  );
}
