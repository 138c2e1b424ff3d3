import { setMaxListeners } from "node:events";
import { interrupted, type RegraftError } from "../domain/errors.js";
import { assertRoomForSubtasks } from "../domain/limits.js";
import type { Node } from "../domain/node.js";
import type { Usage } from "../domain/protocol.js";
import type { StepResult } from "./draft.js";
import { landStep } from "./landing.js";
import { performStep } from "./step.js";
import { logStep, recordOf, stepFailed } from "./step-log.js";
import { assignmentOf, type Work } from "./work.js";

type Ended = { node: Node; usage: Usage | null } & ({ result: StepResult } | { error: unknown });

/**
 * Runs the scheduled steps, and those that they open, side by side; at most `limit` of them.
 * After a failure no further step starts, but those that are running finish and are saved.
 */
export async function runSteps(work: Work, limit = Number.POSITIVE_INFINITY): Promise<void> {
  const { session, schedule, draft } = work;
  await work.saved?.reuse(work);
  const running = new Map<string, Promise<Ended>>();
  /** Steps that did not merge. Each runs once more with nothing beside it, and so must merge. */
  const alone: string[] = [];
  const crashed = new AbortController();
  const signal = AbortSignal.any([session.signal, crashed.signal]);
  setMaxListeners(0, signal);
  let failure: RegraftError | null = null;
  let started = 0;

  const start = (id: string): boolean => {
    failure ??= signal.aborted ? interrupted() : session.meter.overrun();
    if (failure) return false;
    schedule.start(id);
    running.set(id, launch(work, draft.graph.get(id), signal));
    return true;
  };
  const startWhatMay = () => {
    const [next] = alone;
    if (next !== undefined) {
      if (running.size === 0) start(next);
      return;
    }
    for (const id of schedule.ready(running.size === 0)) {
      if (running.size >= session.jobs || started >= limit || !start(id)) return;
      started++;
    }
  };

  try {
    for (startWhatMay(); running.size > 0; startWhatMay()) {
      const ended = withinLimits(work, await Promise.race(running.values()));
      const { node, usage } = ended;
      const { kind } = assignmentOf(work, node);
      running.delete(node.id);
      if (alone[0] === node.id) alone.shift();

      if ("error" in ended) {
        const error = await stepFailed(
          work,
          node,
          kind,
          usage,
          signal.aborted ? interrupted() : ended.error,
        );
        failure ??= error;
        continue;
      }
      const conflicts = await landStep(work, node, ended.result, "finished");
      if (conflicts.length > 0) {
        alone.push(node.id);
        session.emit({ type: "step_conflicted", decision_id: node.id, paths: conflicts });
        await logStep(work, recordOf(work, node, kind, "conflicted", usage));
      }
    }
  } finally {
    crashed.abort();
    await Promise.all(running.values());
  }
  if (failure) throw failure;
}

function launch(work: Work, node: Node, signal: AbortSignal): Promise<Ended> {
  const { session, schedule } = work;
  const { id: decision_id, task } = node;
  session.emit({
    type: "step_started",
    decision_id,
    kind: assignmentOf(work, node).kind,
    task,
    waiting: schedule.size,
  });
  const tab = session.meter.openTab();
  return performStep(work, node, tab, signal).then(
    (result) => ({ node, usage: tab.usage, result }),
    (error) => ({ node, usage: tab.usage, error }),
  );
}

/** Steps that ran side by side may each have counted on the same room in the plan. */
function withinLimits({ draft, session }: Work, ended: Ended): Ended {
  if ("error" in ended) return ended;
  const { node, usage, result } = ended;
  try {
    assertRoomForSubtasks(draft.graph, node.id, result.answer, session.limits);
    return ended;
  } catch (error) {
    return { node, usage, error };
  }
}
