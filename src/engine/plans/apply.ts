import { type Change, pathsOf, reversed } from "../../domain/change.js";
import { asRegraftError, RegraftError, ValueError } from "../../domain/errors.js";
import { isManifest, isProse } from "../../domain/paths.js";
import type { ApplyResult } from "../../domain/plan/plan.js";
import { counted, listed } from "../../domain/text.js";
import { mergeIntoFolder } from "../../files/apply/merge.js";
import { findFinishedWrites, type WriteProgress, writeToFolder } from "../../files/apply/write.js";
import { Git } from "../../files/git/git.js";
import { GITLINK, withoutSubmodules } from "../../files/modes.js";
import { asCheckedOut } from "../../files/repository/filters.js";
import { getRoot, type Root, updateRoot } from "../../store/plans.js";
import { newestRevision } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { assertChangeable, withFolderLock, withPlanLock } from "../locks.js";
import { findPlan, newestGraph } from "../lookup.js";
import type { ApplyOptions } from "../options.js";
import { countSnapshots } from "../recording/queue.js";
import { findMissing } from "./in-folder.js";
import { assertOnBranch } from "./on-branch.js";
import { appliedTree } from "./received.js";
import { describePlan } from "./status.js";
import { noteUnsettled } from "./unsettled.js";

/** Merges what has changed in a plan since it was last applied, or since the tree `from`, into the working folder. */
export async function applyPlan(
  engine: Engine,
  ref: string | undefined,
  options: ApplyOptions,
  from?: string,
): Promise<ApplyResult> {
  const misplaced = (["base", "all", "check", "verify", "setup"] as const).find(
    (it) => options[it],
  );
  if (misplaced) {
    throw new ValueError(`The option ${misplaced} is only for making a branch.`, {
      code: "usage",
      hint: `Add --branch NAME, or leave --${misplaced} out.`,
    });
  }
  const plan_id = (await findPlan(engine, ref)).root.id;
  return withPlanLock(engine, plan_id, "an apply", async (root) => {
    assertChangeable(engine, root);
    if (!options.force) {
      const forced = applyCommand(plan_id, { ...options, force: true });
      await assertOnBranch(engine, root, `apply here with ${forced}`);
    }
    return withFolderLock(engine, `an apply of plan ${plan_id}`, async () => {
      // A snapshot from before these writes could not be told from their reversal afterwards.
      if (countSnapshots(engine) > 0)
        await (await import("../recording/drain.js")).drain(engine, plan_id);
      const now = await getRoot(engine.store.db, plan_id);
      const applied_tree = from ?? (await appliedTree(engine, now));
      return applyRoot(engine, { ...now, applied_tree }, options);
    });
  });
}

async function applyRoot(engine: Engine, root: Root, options: ApplyOptions): Promise<ApplyResult> {
  const { store, files, location } = engine;
  const { objects, trees } = files;
  const { applied: remembered, warnings } = await finishedSoFar(engine, root);
  const { tree } = await newestRevision(store.db, root.id);
  const findLost = () => findMissing(engine, { ...root, applied_tree: remembered }, tree);
  // The user may have taken that work away on purpose, so it is written back only on request.
  const applied = options.again
    ? await trees.patch(remembered, reversed(await findLost()))
    : remembered;
  const changes = await trees.diff(applied, tree);
  const wanted = await changesForFolder(engine, root, { from: applied, to: tree }, changes);
  const { writes, conflicts, excluded } = await mergeIntoFolder(
    location.root,
    wanted.changes,
    tree,
    files,
  );

  const conflicted = conflicts.map(({ path }) => path).sort();
  if (conflicts.length > 0 && !options.markers) {
    const lost = options.again ? [] : pathsOf(await findLost());
    const hint = conflicted.every((path) => lost.includes(path))
      ? missingWords(root.id, options, lost)
      : `Run ${applyCommand(root.id, { ...options, markers: true })} and settle the conflicts by hand.`;
    throw new RegraftError(
      "conflict",
      [
        `The plan conflicts with your own changes in ${listed(conflicted, 10)}, so nothing was written.`,
        ...warnings,
      ].join(" "),
      { plan_id: root.id, conflicts: conflicted, hint },
    );
  }
  // This reads every object, so one that is missing shows now, and not halfway through.
  await noteUnsettled(engine, writes, conflicted);

  const unsettled = new Set(conflicts.filter(({ settled }) => !settled).map(({ path }) => path));
  const settled = changes.filter(({ path }) => !unsettled.has(path));
  const reached = unsettled.size === 0 ? tree : await trees.patch(applied, settled);
  const record = (fields: Partial<Root>) => store.write((tx) => updateRoot(tx, root.id, fields));
  await objects.flush();
  await record({ applied_tree: applied, applying: { tree: reached, writes } });
  const progress: WriteProgress = { written: [], warnings };
  try {
    await writeToFolder(location, writes, objects, progress);
    await record({ applied_tree: reached, applying: null });
  } catch (thrown) {
    throw stoppedError(root.id, options, asRegraftError(thrown), progress);
  }

  // An apply that stopped halfway has said nothing of the files that it did write.
  const manifests = [...new Set(pathsOf([...(root.applying?.writes ?? []), ...writes]))]
    .filter((path) => isManifest(path) && !isProse(path))
    .sort();
  if (manifests.length > 0) {
    const { installWarning } = await import("../checks/suggest.js");
    warnings.push(await installWarning(engine, root, manifests));
  }

  const { open_decisions, missing } = await describePlan(engine, root.id);
  return {
    plan_id: root.id,
    files: pathsOf(writes).sort(),
    conflicts: conflicted,
    ...(missing && { missing }),
    warnings: [
      ...warnings,
      ...(missing ? [missingWords(root.id, options, missing)] : []),
      ...(changes.length === 0 ? await takenBackWarnings(engine, root) : []),
      ...wanted.warnings,
      ...(excluded.length > 0
        ? [
            `These belong to another worktree or to a version control system, so they are left as they are: ${listed(excluded)}.`,
          ]
        : []),
      ...conflicts.map(({ path, outcome }) => `${path} conflicts: ${outcome}.`),
      ...(open_decisions > 0 && root.origin !== "recorded"
        ? [`The plan is not finished: it has ${counted(open_decisions, "open decision")}.`]
        : []),
    ],
  };
}

/** The command for an apply with these options, in backticks. */
function applyCommand(plan_id: string, options: ApplyOptions): string {
  const flags = (["markers", "again", "force"] as const).filter((flag) => options[flag]);
  return `\`agents plan apply ${[...flags.map((flag) => `--${flag}`), plan_id].join(" ")}\``;
}

function missingWords(plan_id: string, options: ApplyOptions, paths: readonly string[]): string {
  return `Your files no longer have the plan's changes to ${listed(paths, 10)}. ${applyCommand(plan_id, { ...options, again: true })} writes them again.`;
}

/** Once a recorded plan has stored that work has left, that is a part of the plan, which no apply reverses. */
async function takenBackWarnings(engine: Engine, root: Root): Promise<string[]> {
  if (root.origin !== "recorded") return [];
  const { takenBackIn } = await import("../recording/follow.js");
  const gone = [...(await takenBackIn(engine, root, await newestGraph(engine, root.id))).keys()];
  if (gone.length === 0) return [];
  return [
    `The work of ${listed(gone)} has left your files. That is recorded as an outside change, so no apply writes it back. \`agents plan diff --decision ${gone[0]} -f plain\` gives such work as a patch.`,
  ];
}

/** The error of an apply that stopped among its writes, which tells how it has left the folder. */
function stoppedError(
  plan_id: string,
  options: ApplyOptions,
  error: RegraftError,
  { written, warnings }: WriteProgress,
): RegraftError {
  const files = written.toSorted();
  const done =
    files.length > 0
      ? `It had already changed ${counted(files.length, "file")}: ${listed(files, 10)}.`
      : "It had changed no file.";
  const first =
    error.code === "conflict"
      ? "Your edit is untouched."
      : (error.hint?.replace(/, and run the command again\.$/, ".") ??
        "Check the permissions of that path and the free space.");
  return new RegraftError(error.code, [error.message, done, ...warnings].join(" "), {
    ...error.details,
    ...{ plan_id, files, cause: error },
    hint: `${first} Then run ${applyCommand(plan_id, options)} to finish.`,
  });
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

/** What the changes between two of a plan's trees mean for the folder, if they came from commits. */
export async function changesForFolder(
  { location, env, files }: Engine,
  root: Root,
  trees: { from: string; to: string },
  changes: readonly Change[],
): Promise<{ changes: readonly Change[]; warnings: string[] }> {
  if (root.origin !== "imported") return { changes, warnings: [] };
  const git = Git.ofUser(location.root, env);
  const checking = { git, root: location.root, objects: files.objects };
  const submodules = pathsOf(
    changes.filter(({ before, after }) => before?.mode === GITLINK || after?.mode === GITLINK),
  );
  const warning = `Submodules are left as they are: ${listed(submodules)}. \`agents plan apply --branch NAME ${root.id}\` commits their changes too.`;
  return {
    changes: await asCheckedOut(checking, trees, withoutSubmodules(changes)),
    warnings: submodules.length > 0 ? [warning] : [],
  };
}
