// Runs the steps of a schedule side by side, and lands each result in the draft.

import { setMaxListeners } from "node:events";
import { pathsOf } from "../../domain/change.js";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import { declaredLinks } from "../../domain/decision/dependencies.js";
import { asRegraftError, interrupted, RegraftError } from "../../domain/errors.js";
import { costOf, type StepUsage } from "../../domain/step/budget.js";
import { guidanceFor } from "../../domain/step/context.js";
import { assertRoomForSubtasks } from "../../domain/step/limits.js";
import type { StepKind, Usage } from "../../domain/step/protocol.js";
import { insertStep, type StepRecord } from "../../store/steps.js";
import type { StepResult } from "../draft.js";
import { executeStep } from "./step.js";
import { questionOf, type SavedDecision } from "./step-cache.js";
import { assignmentOf, requestFor, type Work } from "./work.js";

type Ended = { decision: DecisionRecord; usage: Usage | null } & (
  | { result: StepResult }
  | { error: unknown }
);

/**
 * Runs the scheduled steps, and those that they open, side by side; at most `limit` of them.
 * After a failure no further step starts, but those that are running finish and are saved.
 */
export async function runSteps(work: Work, limit = Number.POSITIVE_INFINITY): Promise<void> {
  const { session, schedule, draft } = work;
  await reuseSteps(work);
  const running = new Map<string, Promise<Ended>>();
  /** Steps that did not merge. Each runs once more with nothing beside it, and so must merge. */
  const alone: string[] = [];
  const crashed = new AbortController();
  const signal = AbortSignal.any([session.signal, crashed.signal]);
  setMaxListeners(0, signal);
  let failure: RegraftError | null = null;
  let started = 0;

  const start = (id: string): boolean => {
    failure ??= signal.aborted ? interrupted() : session.budget.overrun();
    if (failure) return false;
    schedule.start(id);
    running.set(id, launch(work, draft.graph.get(id), signal));
    return true;
  };
  const startWhatMay = async (): Promise<void> => {
    const [next] = alone;
    if (next !== undefined) {
      if (running.size === 0) start(next);
      return;
    }
    for (const id of schedule.ready()) {
      if (failure || running.size >= session.jobs || started >= limit) return;
      if (await work.assignments.get(id)?.avoid?.()) {
        schedule.finish(id);
        await reuseSteps(work);
        return startWhatMay();
      }
      if (!start(id)) return;
      started++;
    }
  };

  try {
    for (await startWhatMay(); running.size > 0; await startWhatMay()) {
      const ended = withinLimits(work, await Promise.race(running.values()));
      const { decision, usage } = ended;
      const { kind } = assignmentOf(work, decision);
      running.delete(decision.id);
      if (alone[0] === decision.id) alone.shift();

      if ("error" in ended) {
        const error = await stepFailed(
          work,
          decision,
          kind,
          usage,
          signal.aborted ? interrupted() : ended.error,
        );
        failure ??= error;
        continue;
      }
      const conflicts = await landStep(work, decision, ended.result, "finished");
      if (conflicts.length > 0) {
        alone.push(decision.id);
        session.emit({ type: "step_conflicted", decision_id: decision.id, paths: conflicts });
        await logStep(work, recordOf(work, decision, kind, "conflicted", usage));
      }
    }
  } finally {
    crashed.abort();
    await Promise.all(running.values());
  }
  if (failure) throw failure;
  if (schedule.size > 0 && started < limit) {
    throw new RegraftError("internal", "The steps that are left wait for each other.");
  }
}

async function reuseSteps(work: Work): Promise<void> {
  const { cache, draft, schedule } = work;
  const ready = () =>
    Array.from(schedule.ready(), (id) => {
      const decision = draft.graph.get(id);
      const { start_tree } = assignmentOf(work, decision);
      return { decision, start_tree, question: questionFor(work, decision) };
    });
  await cache?.reuse(
    draft,
    ready,
    async (decision, result) => (await landStep(work, decision, result, "reused")).length === 0,
  );
}

function questionFor(work: Work, decision: DecisionRecord): string {
  const guidance = guidanceFor(work.draft.graph, decision, work.inForce);
  return questionOf(assignmentOf(work, decision).kind, decision.task, guidance);
}

function launch(work: Work, decision: DecisionRecord, signal: AbortSignal): Promise<Ended> {
  const { session, schedule } = work;
  const { id: decision_id, task } = decision;
  session.emit({
    type: "step_started",
    decision_id,
    kind: assignmentOf(work, decision).kind,
    task,
    waiting: schedule.size,
  });
  const spent = session.budget.trackStep();
  return startStep(work, decision, spent, signal).then(
    (result) => ({ decision, usage: spent.usage, result }),
    (error) => ({ decision, usage: spent.usage, error }),
  );
}

/** Starts an open decision's step, on the draft's files as they are now. */
async function startStep(
  work: Work,
  decision: DecisionRecord,
  spent: StepUsage,
  signal: AbortSignal,
): Promise<StepResult> {
  const { session, draft } = work;
  const assignment = assignmentOf(work, decision);
  return executeStep(session, {
    start_tree: assignment.start_tree ?? draft.tree,
    seen: draft.graph.lastPosition,
    request: await requestFor(work, decision, assignment),
    spent,
    signal,
    checkAnswer(answer) {
      declaredLinks(draft.graph, decision.id, answer.depends_on);
      assertRoomForSubtasks(draft.graph, decision.id, answer, session.limits);
    },
    checkChanges: assignment.check,
  });
}

/** Steps that ran side by side may each have counted on the same room in the plan. */
function withinLimits({ draft, session }: Work, ended: Ended): Ended {
  if ("error" in ended) return ended;
  const { decision, usage, result } = ended;
  try {
    assertRoomForSubtasks(draft.graph, decision.id, result.answer, session.limits);
    return ended;
  } catch (error) {
    return { decision, usage, error };
  }
}

/** Puts a step's result into the draft and saves it. Gives the paths that kept it out, if any. */
async function landStep(
  work: Work,
  decision: DecisionRecord,
  result: StepResult,
  outcome: "finished" | "reused",
): Promise<string[]> {
  const { draft, schedule } = work;
  const { kind, land } = assignmentOf(work, decision);
  if (land) await land(result);
  else {
    const landed = await draft.land(decision.id, result);
    if ("conflicts" in landed) return landed.conflicts;
    for (const subtask of landed.opened) schedule.addSubtask(subtask);
  }
  schedule.finish(decision.id);

  const reused = outcome === "reused";
  // A repair answers one output of the check, and the next try may give another.
  const { id: decision_id, parent_id, supersedes } = decision;
  const saved: SavedDecision | undefined =
    work.attempt_id && kind !== "repair"
      ? { ...result, decision_id, parent_id, supersedes, question: questionFor(work, decision) }
      : undefined;
  await work.save({
    ...recordOf(work, decision, kind, outcome, reused ? null : result.usage),
    saved,
  });

  reportStep(work, decision, result, reused);
  return [];
}

export function reportStep(
  { session, schedule }: Work,
  decision: DecisionRecord,
  result: StepResult,
  reused: boolean,
): void {
  if (result.usage === null && session.budget.credits !== null) {
    session.warn("The actor reports no token usage, so the budget cannot limit it.");
  }
  session.emit({
    type: "step_finished",
    decision_id: decision.id,
    task: decision.task,
    choice: result.answer.choice,
    files: pathsOf(result.changes),
    cost: costOf(result.usage).cost,
    reused,
    waiting: schedule.size,
  });
}

export function recordOf(
  { draft, attempt_id }: Work,
  { id, plan_id }: DecisionRecord,
  kind: StepKind,
  outcome: StepRecord["outcome"],
  usage: Usage | null,
): StepRecord {
  return {
    root_id: draft.root.id,
    plan_id,
    decision_id: id,
    attempt_id: attempt_id ?? null,
    kind,
    outcome,
    usage,
  };
}

export function logStep({ engine }: Work, record: StepRecord): Promise<void> {
  return engine.store.write((tx) => insertStep(tx, record));
}

/** Notes a step that failed, which was paid for all the same, and gives the error to stop with. */
export async function stepFailed(
  work: Work,
  decision: DecisionRecord,
  kind: StepKind,
  usage: Usage | null,
  thrown: unknown,
): Promise<RegraftError> {
  const error = asRegraftError(thrown);
  const { code, message, hint, details } = error;
  work.session.emit({ type: "step_failed", decision_id: decision.id, message });
  await logStep(work, recordOf(work, decision, kind, "failed", usage));
  if (code === "interrupted" || code === "budget_exceeded") return error;
  const step = kind === "review" ? `The review of ${decision.id}` : decision.id;
  return new RegraftError(code, `${step} failed: ${message}`, {
    ...details,
    decision_id: decision.id,
    hint,
    cause: error,
  });
}
