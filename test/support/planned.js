import { makeRepository, readFiles } from "./folder.js";
import { idsByTask, open, scriptedActor } from "./project.js";

/**
 * A repository in which a script has been run, one step at a time, from the task "goal".
 * Its helpers name decisions by their tasks.
 */
export async function planned(script, { files, ...options } = {}) {
  const folder = makeRepository(files);
  const project = await open(folder);
  const actor = scriptedActor(script);
  await project.plans.run("goal", { actor, jobs: 1, ...options });
  actor.ran();

  const idOf = async (task) => (await idsByTask(project))[task];
  const inputFor = async (task, guidance, more) => ({
    target_decision_id: await idOf(task),
    guidance,
    ...more,
  });
  return {
    folder,
    project,
    actor,
    idOf,
    correct: async (task, guidance, input, run) =>
      project.corrections.correct(await inputFor(task, guidance, input), {
        actor,
        jobs: 1,
        ...run,
      }),
    impactOf: async (task, input) =>
      (await project.corrections.generateDryRunReport(await inputFor(task, "x", input), { actor }))
        .impact,
    explain: async (task) => project.plans.explain(await idOf(task)),
    /** Applies the plan, and gives the files of the folder. */
    async applied() {
      await project.plans.apply();
      return readFiles(folder);
    },
  };
}

/** A step that writes what it was told, or else "old", to a file, and takes that as its choice. */
export function chooses(path, more) {
  return ({ told = "old" }) => ({ choice: told, write: { [path]: told }, ...more });
}

/** A step that declares a dependency on some tasks. */
export function buildsOn(...tasks) {
  return ({ idOf }) => ({ depends_on: tasks.map(idOf) });
}

/** A step that puts what it was told, or else its task, on one line of the file "f". */
export function setsLine(line, more) {
  return ({ read, task, told = task }) => ({
    choice: told,
    write: {
      f: read("f")
        .split("\n")
        .with(line - 1, told)
        .join("\n"),
    },
    ...more,
  });
}
