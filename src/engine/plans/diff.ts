import { byPath, type Change, sameFile } from "../domain/change.js";
import { CONFLICT } from "../domain/divergence.js";
import { ValueError } from "../domain/errors.js";
import type { PlanDiff } from "../domain/plan.js";
import { describeChanges } from "../files/patch.js";
import { newestRevision } from "../store/revisions.js";
import type { Engine } from "./engine.js";
import { findAttemptOrLatest, findPlan, locateDecision, newestGraph } from "./lookup.js";
import type { DiffOptions } from "./options.js";

/** A plan against its base, or what one attempt or one decision changed. */
export async function diffPlan(
  engine: Engine,
  ref: string | undefined,
  options: DiffOptions,
): Promise<PlanDiff> {
  const { correction, decision } = options;
  if (correction !== undefined && decision !== undefined) {
    throw new ValueError("A diff is of a correction or of a decision, not of both.", {
      code: "usage",
    });
  }
  const changes =
    correction !== undefined
      ? await changesOfAttempt(engine, correction, ref)
      : decision !== undefined
        ? await changesOfDecision(engine, decision, ref)
        : await changesOfPlan(engine, ref);
  const effective = changes.filter(({ before, after }) => !sameFile(before, after));
  return describeChanges(engine.files.objects, effective);
}

/** An attempt that did not complete changed nothing. */
async function changesOfAttempt(engine: Engine, ref: string, planRef?: string): Promise<Change[]> {
  const given = planRef === undefined ? undefined : await findPlan(engine, planRef);
  const { record, attempt, before_tree, after_tree } = await findAttemptOrLatest(engine, ref);
  if (given && !given.family.has(record.plan_id)) {
    throw new ValueError(
      `Attempt ${attempt.attempt_id} is not in plan ${given.plan.id}, but in plan ${record.plan_id}.`,
      { code: "unknown_attempt", plan_id: record.plan_id },
    );
  }
  return before_tree && after_tree ? engine.files.trees.diff(before_tree, after_tree) : [];
}

async function changesOfDecision(engine: Engine, ref: string, planRef?: string) {
  const { root, within } = await locateDecision(engine, ref, planRef);
  return within(await newestGraph(engine, root.id)).changes;
}

async function changesOfPlan(engine: Engine, ref?: string): Promise<Change[]> {
  const { store, files } = engine;
  const { plan, root, family } = await findPlan(engine, ref);
  if (plan.parent_id === null) {
    return files.trees.diff(root.base_tree, (await newestRevision(store.db, root.id)).tree);
  }
  // A child plan's changes lie between those of others, which are left out wherever they can be.
  const net = new Map<string, Change>();
  for (const node of (await newestGraph(engine, root.id)).live()) {
    for (const change of family.has(node.plan_id) ? node.changes : []) {
      const { path, before, after } = net.get(change.path) ?? { ...change, after: change.before };
      const merged = await files.merger.merge(change, after);
      net.set(path, { path, before, after: merged === CONFLICT ? change.after : merged });
    }
  }
  return [...net.values()].sort(byPath);
}
