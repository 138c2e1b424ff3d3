import { pathsOf } from "../domain/change.js";
import { RegraftError, ValueError } from "../domain/errors.js";
import type { ApplyResult } from "../domain/plan.js";
import { counted, listed } from "../domain/text.js";
import { mergeIntoFolder } from "../files/apply-merge.js";
import { findFinishedWrites, writeToFolder } from "../files/apply-write.js";
import { currentBranch } from "../files/location.js";
import { getRoot, type Root, updateRoot } from "../store/plans.js";
import { newestRevision } from "../store/revisions.js";
import type { Engine } from "./engine.js";
import { changesForFolder } from "./folder-changes.js";
import { findPlan } from "./lookup.js";
import type { ApplyOptions } from "./options.js";
import { assertChangeable, asWriter, holdingFolder } from "./plan-lock.js";
import { describePlan } from "./plan-views.js";
import { countSnapshots } from "./recording/queue.js";

/** Merges what has changed in a plan since it was last applied into the working folder. */
export async function applyPlan(
  engine: Engine,
  ref: string | undefined,
  options: ApplyOptions,
): Promise<ApplyResult> {
  const plan_id = (await findPlan(engine, ref)).root.id;
  return asWriter(engine, plan_id, "an apply", async (root) => {
    assertChangeable(engine, root);
    if (!options.force) await assertOnBranch(engine, root);
    return holdingFolder(engine, `an apply of plan ${plan_id}`, async () => {
      // A snapshot from before these writes could not be told from their reversal afterwards.
      if (countSnapshots(engine) > 0)
        await (await import("./recording/drain.js")).drain(engine, plan_id);
      return applyRoot(engine, await getRoot(engine.store.db, plan_id), options);
    });
  });
}

async function applyRoot(engine: Engine, root: Root, options: ApplyOptions): Promise<ApplyResult> {
  const { store, files, location } = engine;
  const { objects, trees } = files;
  const { applied, warnings } = await finishedSoFar(engine, root);
  const { tree } = await newestRevision(store.db, root.id);
  const changes = await trees.diff(applied, tree);
  const wanted = await changesForFolder(engine, root, { from: applied, to: tree }, changes);
  const { writes, conflicts } = await mergeIntoFolder(location.root, wanted.changes, files);

  const conflicted = conflicts.map(({ path }) => path).sort();
  if (conflicts.length > 0 && !options.markers) {
    throw new RegraftError(
      "conflict",
      [
        `The plan conflicts with your own changes in ${listed(conflicted, 10)}, so nothing was written.`,
        ...warnings,
      ].join(" "),
      { plan_id: root.id, conflicts: conflicted },
    );
  }
  // A missing object must show now, and not halfway through.
  for (const { after } of writes) if (after) await objects.read(after.oid);

  const unsettled = new Set(conflicts.filter(({ settled }) => !settled).map(({ path }) => path));
  const settled = changes.filter(({ path }) => !unsettled.has(path));
  const reached = unsettled.size === 0 ? tree : await trees.patch(applied, settled);
  const record = (fields: Partial<Root>) => store.write((tx) => updateRoot(tx, root.id, fields));
  await objects.flush();
  await record({ applied_tree: applied, applying: { tree: reached, writes } });
  warnings.push(...(await writeToFolder(location.root, writes, objects)));
  await record({ applied_tree: reached, applying: null });

  const { open_decisions } = await describePlan(engine, root.id);
  return {
    plan_id: root.id,
    files: pathsOf(writes).sort(),
    conflicts: conflicted,
    warnings: [
      ...warnings,
      ...wanted.warnings,
      ...conflicts.map(({ path, outcome }) => `${path} conflicts: ${outcome}.`),
      ...(open_decisions > 0 && root.origin !== "recorded"
        ? [`The plan is not finished: it has ${counted(open_decisions, "open decision")}.`]
        : []),
    ],
  };
}

/** What counts as applied. After a killed apply, that includes each write whose bytes are there. */
async function finishedSoFar(
  { files, location }: Engine,
  root: Root,
): Promise<{ applied: string; warnings: string[] }> {
  const { applied_tree, applying } = root;
  if (!applying) return { applied: applied_tree, warnings: [] };
  const { finished, warnings } = await findFinishedWrites(
    location.root,
    applying.writes,
    files.objects,
  );
  const meant = await files.trees.diff(applied_tree, applying.tree);
  const made = meant.filter(({ path }) => finished.has(path));
  return { applied: await files.trees.patch(applied_tree, made), warnings };
}

export async function assertOnBranch(
  { location, env }: Engine,
  { id, branch }: Root,
  hint?: string,
): Promise<void> {
  if (branch === null || location.gitDir === null) return;
  const current = await currentBranch(location, env);
  if (current === branch) return;
  throw new ValueError(
    `The plan was made on the branch ${branch}, and the folder is on ${current ?? "a detached HEAD"}.`,
    { code: "wrong_branch", plan_id: id, hint },
  );
}
