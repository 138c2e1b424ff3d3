import { type Change, filesBefore, sameFile } from "../../domain/change.js";
import { ValueError } from "../../domain/errors.js";
import type { PlanDiff } from "../../domain/plan/plan.js";
import type { ReadableFile } from "../../domain/plan/readable-diff.js";
import { resolving } from "../../domain/rebase/conflict.js";
import { replay } from "../../domain/rebase/replay.js";
import { describeChanges } from "../../files/merge/patch.js";
import { newestRevision } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { findAttemptOrLatest, findPlan, newestGraph } from "../lookup.js";
import type { DiffOptions } from "../options.js";
import { locateDecision } from "../references.js";

/** A plan against its base, or what one attempt or one decision changed. */
export async function diffPlan(
  engine: Engine,
  ref: string | undefined,
  options: DiffOptions,
): Promise<PlanDiff> {
  return describeChanges(engine.files.objects, await changesAskedFor(engine, ref, options));
}

/** The same, for people to read. */
export async function readableDiffOfPlan(
  engine: Engine,
  ref: string | undefined,
  options: DiffOptions,
): Promise<ReadableFile[]> {
  const { readableDiff } = await import("../../files/merge/readable-diff.js");
  return readableDiff(engine.files.objects, await changesAskedFor(engine, ref, options));
}

async function changesAskedFor(engine: Engine, ref: string | undefined, options: DiffOptions) {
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
  return changes.filter(({ before, after }) => !sameFile(before, after));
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
  const own = (await newestGraph(engine, root.id))
    .live()
    .flatMap(({ plan_id, changes }) => (family.has(plan_id) ? changes : []));
  const start = new Map(
    [...filesBefore(own)].flatMap(([path, file]) => (file ? [[path, file] as const] : [])),
  );
  return (
    await replay(
      start,
      own,
      resolving(files.merger.merge, ({ after }) => after),
    )
  ).made;
}
