import type { Decision } from "../../src/domain/decision/views.js";
import type { JobStep } from "../../src/server/api.js";

/**
 * How far the work on each decision is. A review bears the ID of its decision. A step that redoes
 * one has a new ID, and is known by its task, unless several affected decisions share that.
 */
export function progressOf(
  steps: readonly JobStep[],
  affected: readonly string[],
  byId: ReadonlyMap<string, Decision>,
): Map<string, JobStep["state"]> {
  const byTask = new Map<string | undefined, string | null>();
  for (const id of affected) {
    const task = byId.get(id)?.task;
    if (task) byTask.set(task, byTask.has(task) ? null : id);
  }
  const states = new Map<string, JobStep["state"]>();
  for (const { id, task, state } of steps) {
    const shown = byId.has(id) ? id : byTask.get(task);
    if (shown) states.set(shown, state);
  }
  return states;
}
