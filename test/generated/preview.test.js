// A preview is honest: it calls nothing kept that is then redone, and its cost is near what is spent.
import { expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { makeRepository } from "../support/folder.js";
import { idsByTask } from "../support/project.js";
import { actorFor, generatePlan, shuffled } from "./generator.js";

const JOBS = 4;
const TARGETS = 5;

async function run(onTestFinished, plan) {
  const project = await openProject(makeRepository(plan.base));
  onTestFinished(() => project.close());
  await project.plans.run(plan.goal, { actor: actorFor(plan), jobs: JOBS });
  return project;
}

/** The preview and the result of correcting some of a plan's decisions, each of which is then undone. */
async function* trials(project, seed, mode, actor) {
  const [, ...ids] = Object.values(await idsByTask(project));
  for (const target_decision_id of shuffled(ids, seed).slice(0, TARGETS)) {
    const input = { target_decision_id, mode, guidance: "Another way" };
    const { impact } = await project.corrections.generateDryRunReport(input, { actor });
    const result = await project.corrections.correct(input, { actor, jobs: JOBS });
    expect(result.error_message).toBeNull();
    yield { impact, result };
    await project.plans.undo();
  }
}

/** Its reviews say `redo` the first time that they are asked about a task in a correction. */
function strictActorFor(plan) {
  const actor = actorFor(plan);
  const asked = new Set();
  return {
    forget: () => asked.clear(),
    async step(request, context) {
      if (request.kind !== "review") return actor.step(request, context);
      const verdict = asked.has(request.task) ? "keep" : "redo";
      asked.add(request.task);
      return { verdict };
    },
  };
}

test.concurrent.for([
  [4, "revert"],
  [5, "replace"],
])(
  "in seed %i, a %s redoes nothing that it called kept",
  async ([seed, mode], { onTestFinished }) => {
    const plan = generatePlan(seed, 20, 0.3);
    const actor = strictActorFor(plan);
    const totals = { kept: 0, redoneAtRisk: 0 };
    for await (const { impact, result } of trials(
      await run(onTestFinished, plan),
      seed,
      mode,
      actor,
    )) {
      const { excluded_decisions, review_decisions, at_risk_decisions } = impact;
      const open = [...review_decisions, ...at_risk_decisions];
      const kept = excluded_decisions.filter((id) => !open.includes(id));
      expect(kept.length + open.length).toBe(excluded_decisions.length);
      const reached = [...result.reverted_decisions, ...result.reviews.map((it) => it.decision_id)];
      expect(kept.filter((id) => reached.includes(id))).toEqual([]);
      totals.kept += kept.length;
      totals.redoneAtRisk += at_risk_decisions.filter((id) =>
        result.reverted_decisions.includes(id),
      ).length;
      actor.forget();
    }
    expect(totals.redoneAtRisk).toBeGreaterThan(0);
    expect(totals.kept).toBeGreaterThan(TARGETS);
  },
);

test.concurrent.for([1, 3])(
  "in seed %i, a revert costs within 1.5 times its forecast",
  async (seed, { onTestFinished }) => {
    const plan = generatePlan(seed);
    for await (const { impact, result } of trials(
      await run(onTestFinished, plan),
      seed,
      "revert",
      actorFor(plan),
    )) {
      expect(result.cost / impact.estimated_cost).toBeLessThanOrEqual(1.5);
      expect(impact.estimated_cost / result.cost).toBeLessThanOrEqual(1.5);
    }
  },
);
