import { asRegraftError, interrupted, ValueError } from "../../domain/errors.js";
import { leftOutWarnings } from "../../domain/left-out.js";
import type { RunResult } from "../../domain/plan/plan.js";
import { withoutKeys } from "../../domain/secrets.js";
import { Schedule } from "../../domain/step/schedule.js";
import { checkGoal } from "../../domain/text.js";
import { currentBranch } from "../../files/location.js";
import { headCommit } from "../../files/repository/repository.js";
import { correctionsInForce } from "../../store/corrections.js";
import { type Root, updateRoot } from "../../store/plans.js";
import { newestRevision } from "../../store/revisions.js";
import { insertStep } from "../../store/steps.js";
import { findMissingSetup, missingSetupError } from "../checks/check.js";
import { passes } from "../checks/known.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { assertChangeable, withPlanLock, writingObjects } from "../locks.js";
import { findPlan } from "../lookup.js";
import type { RunOptions } from "../options.js";
import { runSteps } from "../steps/runner.js";
import { chosenActor, openSession, type Session } from "../steps/session.js";
import { regenerate, verifyAndRepair, verifyFailed } from "../steps/verify.js";
import { newWork, type Work } from "../steps/work.js";
import { draftNewPlan, rememberedOf, rootDecision } from "./create.js";
import { describePlan } from "./status.js";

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
  if (goal !== text.trim())
    session.warn("A key in the goal is masked, and the actor will not see it.");
  return withPlanLock(engine, id, "a run", (root) => runOpen(engine, root, session, options));
}

/** Runs the open decisions, and then a check that has yet to pass. The plan remembers new flags. */
export async function resumePlan(
  engine: Engine,
  ref: string | undefined,
  options: RunOptions,
): Promise<RunResult> {
  checkStepLimit(options);
  const { plan } = await findPlan(engine, ref);
  return withPlanLock(engine, plan.root_id, "a run", async (root) => {
    assertChangeable(engine, root);
    const before = await describePlan(engine, root.id);
    const hasPassed = before.verify === "passed";
    if (before.open_decisions === 0) {
      const idle = await openSession(engine, options, { root, needsActor: false });
      // The plan may have passed another check than the one that is asked for now.
      const { tree } = await newestRevision(engine.store.db, root.id);
      if (idle.commands.verify === null || (hasPassed && passes(idle, tree).isKnown()))
        return { ...before, warnings: [] };
    }
    const needsActor =
      before.open_decisions > 0 || !hasPassed || chosenActor(engine, options, root) !== null;
    const session = await openSession(engine, options, { root, needsActor });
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
  const { files, location, env } = engine;
  const [{ tree, left_out, unreadable }, branch] = await Promise.all([
    files.snapshot(),
    currentBranch(location, env),
  ]);
  const base_commit = await headCommit(location, env);
  if (session.signal.aborted) throw interrupted();
  for (const warning of leftOutWarnings({ left_out, unreadable })) session.warn(warning);
  const draft = draftNewPlan(engine, {
    ...{ goal, branch, base_commit, origin: "run", base_tree: tree },
    last_snapshot: { tree, head: base_commit, left_out, unreadable },
    ...remembered(session, options),
  });
  draft.add(rootDecision(draft, await draft.newId()));
  await draft.publish({ kind: "start" });
  return draft.root.id;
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
    inForce: await correctionsInForce(engine.store.db, root.id),
    save: (step) =>
      draft.publish({ kind: "step", decision_id: step.decision_id }, (tx) => insertStep(tx, step)),
  });
  try {
    const missingSetup = options.steps !== 0 && (await findMissingSetup(session, draft.tree));
    if (missingSetup) throw missingSetup;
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
  const parent = draft.graph.root().id;
  const regenerated = await regenerate(work, parent);
  if (regenerated) await draft.publish({ kind: "step", decision_id: regenerated });
  if (session.commands.verify === null) return;

  const failure = await verifyAndRepair(work, parent);
  await draft.publish({ kind: "verify", verify: work.findings.verify });
  if (failure) {
    const steer = `Steer it with \`agents plan correct -p ${draft.root.id}\`, or let it try more repairs.`;
    throw missingSetupError(failure) ?? verifyFailed(failure, "", steer);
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
