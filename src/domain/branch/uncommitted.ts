// Divides the work that no commit holds yet among the steps that did it.

import { type FileState, pathsOf, sameFile } from "../change.js";
import type { CorrectedWork, Files, Standing } from "./corrected-work.js";
import type { LateChange } from "./late-changes.js";
import { COMMITTED, type Step, UNCOMMITTED } from "./versions.js";

export interface Uncommitted<S extends Step> {
  /** The last commit, and its corrected files. */
  head: Standing;
  files: Files;
  /** What the branch must end with, at the paths that it takes from the plan. */
  wanted: Files;
  /** In order, without what git did and without work that has left the folder. */
  steps: readonly S[];
  late: readonly LateChange[];
}

/** The files after each step. A path has its wanted file once its last step has been. */
export async function* replayUncommitted<S extends Step>(
  work: CorrectedWork,
  { head, files: start, wanted, steps, late }: Uncommitted<S>,
): AsyncGenerator<{ step: S; files: Files }> {
  const files = new Map(start);
  const lastSteps = new Map(steps.flatMap((step) => step.changes.map(({ path }) => [path, step])));
  const standsAt = (path: string) => head.versions.get(path)?.position ?? COMMITTED;
  const planned = (path: string, position: number, dueBy = position) =>
    work.fileAt(
      path,
      Math.max(position, standsAt(path)),
      ({ belongsAt, isEdit }) => work.holds(head, belongsAt) || (isEdit && belongsAt <= dueBy),
    );

  let done = COMMITTED;
  for (const step of steps) {
    const { position, changes } = step;
    const due = late.filter((it) => it.isEdit && it.belongsAt > done && it.belongsAt <= position);
    for (const path of new Set(changes.length > 0 ? pathsOf([...changes, ...due]) : [])) {
      const [file = null, goal] = [files.get(path), wanted.get(path)];
      if (goal === undefined) continue;
      let next: FileState | null = goal;
      const own = changes.find((it) => it.path === path);
      if (own && position <= standsAt(path)) {
        // The commit is past this step, and may still lack some of it, as after `git add -p`.
        if (sameFile(file, goal)) continue;
        if (lastSteps.get(path) !== step) {
          if (!(await work.has(goal, own))) continue;
          next = await work.merged(own, file);
        }
      } else if (lastSteps.get(path) !== step) {
        const before = await planned(path, position - 1, done);
        next = (await work.fit({ path, before, after: await planned(path, position) }, file)).file;
      }
      files.set(path, next);
    }
    if (changes.length > 0 && position > UNCOMMITTED) done = position;
    yield { step, files: new Map(files) };
  }
}
