import { join } from "node:path";
import { expect } from "vitest";
import { imported } from "../history/repository.js";
import { decisionsAt, liveOf } from "../invariants/observe.js";
import { dump, openDatabase } from "../support/database.js";
import { git, readFiles } from "../support/folder.js";
import { idsByTask } from "../support/project.js";

/**
 * Imports these commits and rolls back the one named `target`. Gives the tasks that go and the files
 * that are left, once it has seen that the decisions add up to those and that an undo is exact.
 */
export async function removing(base, commits) {
  const { folder, project } = await imported(base, commits);
  const ids = await idsByTask(project);
  const input = { target_decision_id: ids.target, mode: "rollback", guidance: "Leave it out" };
  const before = readFiles(folder);
  const preview = await project.corrections.generateDryRunReport(input);
  const result = await project.corrections.correct(input);
  expect(result.error_message).toBe(null);
  await project.plans.apply();
  const files = readFiles(folder);
  expectChangesToAddUp(folder);

  await project.plans.undo();
  await project.plans.apply();
  expect(readFiles(folder)).toEqual(before);
  const gone = Object.keys(ids).filter((task) => result.reverted_decisions.includes(ids[task]));
  return { ids, preview, result, files, gone };
}

/** Each change must lead from the file as those before it left it, and all must give the plan's files. */
export function expectChangesToAddUp(folder) {
  const { placements, decisions, revisions, roots } = dump(openDatabase(folder));
  const filesOf = (tree) => {
    const listing = git(join(folder, ".git/regraft/objects.git"), "ls-tree", "-r", tree);
    return new Map(Array.from(listing.matchAll(/(\w+)\t(.*)/g), ([, oid, path]) => [path, oid]));
  };
  const files = filesOf(roots[0].base_tree);
  const live = liveOf(decisionsAt({ placements, decisions }, revisions.length));
  for (const { path, before, after } of live.flatMap(({ changes }) => changes)) {
    expect([path, before?.oid]).toEqual([path, files.get(path)]);
    if (after) files.set(path, after.oid);
    else files.delete(path);
  }
  expect(files).toEqual(filesOf(revisions.at(-1).tree));
}
