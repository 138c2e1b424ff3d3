import { asRegraftError, interrupted, present, ValueError } from "../domain/errors.js";
import { DecisionGraph } from "../domain/graph.js";
import { leftOutWarnings } from "../domain/limits.js";
import { openNode } from "../domain/node.js";
import type { RunResult } from "../domain/plan.js";
import { Schedule } from "../domain/schedule.js";
import { withoutKeys } from "../domain/secrets.js";
import { checkGoal } from "../domain/text.js";
import { currentBranch } from "../files/location.js";
import { headCommit } from "../files/repository.js";
import { correctionsInForce } from "../store/corrections.js";
import { takeDecisionIds } from "../store/decisions.js";
import { insertRoot, type Root, updateRoot } from "../store/plans.js";
import { addRevision } from "../store/revisions.js";
import { insertStep } from "../store/steps.js";
import { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import { findPlan } from "./lookup.js";
import { newUlid } from "./new-ids.js";
import type { RunOptions } from "./options.js";
import { assertChangeable, asWriter } from "./plan-lock.js";
import { describePlan } from "./plan-views.js";
import { regenerate } from "./regenerate.js";
import { rememberedOf } from "./remembered.js";
import { runSteps } from "./run-steps.js";
import { openSession, type Session } from "./session.js";
import { writingObjects } from "./store-lock.js";
import { verifyAndRepair, verifyFailed } from "./verify.js";
import { newWork, type Work } from "./work.js";

/** Makes a plan from the working files as they are, and runs it. */
export async function runPlan(
  engine: Engine,
  text: string,
  options: RunOptions,
): Promise<RunResult> {
  const goal = withoutKeys(engine.keys.hide(checkGoal(text)));
  checkStepLimit(options);
  const session = await openSession(engine, options);
  await engine.createStore();
  const id = await writingObjects(engine, () => createPlan(engine, goal, session, options));
  session.emit({ type: "plan_started", plan_id: id });
  return asWriter(engine, id, "a run", (root) => runOpen(engine, root, session, options));
}

/** Runs the open decisions, and then a check that has yet to pass. The plan remembers new flags. */
export async function resumePlan(
  engine: Engine,
  ref: string | undefined,
  options: RunOptions,
): Promise<RunResult> {
  checkStepLimit(options);
  const { plan } = await findPlan(engine, ref);
  return asWriter(engine, plan.root_id, "a run", async (root) => {
    assertChangeable(engine, root);
    const before = await describePlan(engine, root.id);
    if (before.open_decisions === 0) {
      const { commands } = await openSession(engine, options, { root, needsActor: false });
      if (commands.verify === null || before.verify === "passed")
        return { ...before, warnings: [] };
    }
    const session = await openSession(engine, options, { root });
    await engine.store.write((tx) => updateRoot(tx, root.id, remembered(session, options, root)));
    return runOpen(engine, root, session, options);
  });
}

async function createPlan(
  engine: Engine,
  goal: string,
  session: Session,
  options: RunOptions,
): Promise<string> {
  const { store, files, location, env } = engine;
  const [{ tree, left_out }, branch] = await Promise.all([
    files.snapshot(),
    currentBranch(location, env),
  ]);
  const base_commit = await headCommit(location, env);
  if (session.signal.aborted) throw interrupted();
  for (const warning of leftOutWarnings(left_out)) session.warn(warning);
  const id = newUlid();
  await store.write(async (tx) => {
    await insertRoot(tx, {
      ...{ id, goal, branch, base_commit, origin: "run", worktree: location.worktree },
      ...{
        base_tree: tree,
        applied_tree: tree,
        applying: null,
        last_look: { tree, head: base_commit, left_out },
        archived_at: null,
      },
      ...remembered(session, options),
    });
    const graph = new DecisionGraph();
    for (const decision of await takeDecisionIds(tx, 1)) {
      graph.put(openNode({ id: decision, plan_id: id, parent_id: null, task: goal }));
    }
    await addRevision(tx, { root_id: id, number: 1, kind: "start", tree }, graph);
  });
  return id;
}

/** Each step is published as it finishes, as a revision of its own. */
async function runOpen(
  engine: Engine,
  root: Root,
  session: Session,
  options: RunOptions,
): Promise<RunResult> {
  const draft = await Draft.of(engine, root);
  const work = newWork({
    engine,
    session,
    draft,
    schedule: Schedule.ofOpen(draft.graph),
    steering: await correctionsInForce(engine.store.db, root.id),
    save: (step) =>
      draft.publish({ kind: "step", decision_id: step.decision_id }, (tx) => insertStep(tx, step)),
  });
  try {
    await runSteps(work, options.steps);
    if (work.schedule.size === 0) await finishRun(work);
  } catch (thrown) {
    const error = asRegraftError(thrown);
    error.details.plan_id = root.id;
    throw error;
  }
  return { ...(await describePlan(engine, root.id)), warnings: [...session.warnings] };
}

/** A run's steps are published already, so a check that fails is noted and takes nothing back. */
async function finishRun(work: Work): Promise<void> {
  const { draft, session } = work;
  const { id: parent } = present(
    draft.graph.standing().find(({ parent_id }) => parent_id === null),
    "the root",
  );
  const regenerated = await regenerate(work, parent);
  if (regenerated) await draft.publish({ kind: "step", decision_id: regenerated });
  if (session.commands.verify === null) return;

  const failure = await verifyAndRepair(work, parent);
  await draft.publish({ kind: "verify", verify: work.findings.verify });
  if (failure) {
    throw verifyFailed(
      failure,
      "",
      "Steer it with `agents plan correct`, or let it try more repairs.",
    );
  }
}

function remembered(
  { spec, keys }: Session,
  options: RunOptions,
  root?: Root,
): Pick<Root, "settings" | "last_actor"> {
  return {
    settings: { ...root?.settings, ...rememberedOf({ keys }, options) },
    last_actor: spec ?? root?.last_actor ?? null,
  };
}

function checkStepLimit({ steps }: RunOptions): void {
  if (steps !== undefined && !(Number.isInteger(steps) && steps >= 0)) {
    throw new ValueError(`steps must be a whole number from 0 up, not ${steps}.`);
  }
}
