import { CornerDownRight, LoaderCircle } from "lucide-react";
import type { Plan } from "../../src/domain/plan/plan.js";
import { type Scene, useScene } from "../data/scene.js";
import { FRESH_VIEW, useView } from "../data/view.js";
import { Capped } from "../parts/capped.js";
import { Section } from "../parts/section.js";
import { costWords, figure, timeWords } from "../parts/words.js";
import { History } from "./history.js";
import { Logo } from "./logo.js";

export function Sidebar() {
  const { view, update } = useView();
  const { overview } = useScene();
  const families: Plan[][] = [];
  for (const plan of overview.plans) {
    if (plan.parent_plan_id === null) families.unshift([plan]);
    else if (plan.status !== "superseded") families[0]?.push(plan);
  }
  const isActive = ([root]: Plan[]) => Number(root?.status === "active");
  const plans = families.sort((a, b) => isActive(b) - isActive(a)).flat();

  return (
    <>
      {view.isDrawerOpen && (
        <button
          type="button"
          className="scrim"
          aria-label="Close the plans and history"
          onClick={() => update({ isDrawerOpen: false })}
        />
      )}
      <nav className="sidebar" aria-label="Plans and history" data-open={view.isDrawerOpen}>
        <div className="brand">
          <Logo />
          <b>Regraft</b>
          <span>{overview.folder}</span>
        </div>
        <Section title="Plans">
          <Capped items={plans} most={8}>
            {(plan) => <PlanItem plan={plan} />}
          </Capped>
        </Section>
        <History />
      </nav>
    </>
  );
}

/** The start of a plan's ID is its time in milliseconds, and commands take it for the whole. */
const ID_START = 10;

/** What tells a root plan from others with its goal. */
function originWords(plan: Plan, { overview, inFolder }: Scene): string {
  const { plan_id, goal, branch, created_at, received_at, diverged_from } = plan;
  const files = inFolder(plan);
  const hasTwin = overview.plans.some((other) => other !== plan && other.goal === goal);
  const facts = [
    received_at ? `received ${timeWords(received_at)}` : timeWords(created_at),
    diverged_from && "another version",
    branch && `on ${branch}`,
    files && (files.applied ? "applied" : "not applied"),
    hasTwin && plan_id.slice(0, ID_START),
  ];
  return facts.filter(Boolean).join(" · ");
}

function PlanItem({ plan }: { plan: Plan }) {
  const { update } = useView();
  const scene = useScene();
  const { scope, control } = scene;
  const { plan_id, goal, status, cost, parent_plan_id } = plan;
  const count = plan.live_decisions + plan.open_decisions;
  const facts = [
    status !== "active" && status,
    `${figure(count)} ${count === 1 ? "decision" : "decisions"}`,
    cost !== null && costWords(cost),
  ];
  return (
    <button
      type="button"
      className="item"
      aria-current={plan_id === scope.plan_id}
      onClick={() =>
        update(plan_id === scope.plan_id ? { isDrawerOpen: false } : { ...FRESH_VIEW, plan_id })
      }
    >
      {parent_plan_id && <CornerDownRight role="img" aria-label="Child plan" />}
      <span>
        <span className="title">{goal}</span>
        <small>{facts.filter(Boolean).join(" · ")}</small>
        {!parent_plan_id && <small className="whole">{originWords(plan, scene)}</small>}
      </span>
      {control.isBusy && control.job?.plan_id === plan_id && (
        <LoaderCircle className="spin" role="img" aria-label="At work" />
      )}
    </button>
  );
}
