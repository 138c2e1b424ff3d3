import { git, makeRepository, readFiles, writeFiles } from "./folder.js";
import { idsByTask, open, scriptedActor } from "./project.js";

/** One conversation, as its hooks would tell of it. */
export function chatIn(folder, project, conversation) {
  const tell = (type, fields) =>
    project.turns.capture({ agent: "claude", conversation, type, ...fields });
  const self = {
    tell,
    start: (prompt) => tell("turn_started", { prompt }),
    end: (reply = "Done.") => tell("turn_ended", { reply }),
    /** Writes files through a tool that reports them. */
    async write(written) {
      writeFiles(folder, written);
      await tell("files_touched", { writes: Object.keys(written) });
    },
    /** A whole turn, whose writes are not reported, as those of a shell command are not. */
    async turn(prompt, written = {}) {
      const started = await self.start(prompt);
      writeFiles(folder, written);
      await self.end();
      return started;
    },
  };
  return self;
}

/** Each decision but the root, as "task: files", with "outside" for the task of such a one. */
export async function outlineOf(project, plan) {
  const [, ...decisions] = (await project.plans.tree(plan)).decisions;
  return decisions.map(({ kind, task, files }) =>
    `${kind === "outside" ? kind : task}: ${files.join(" ")}`.trim(),
  );
}

/** A repository with a recorded plan, in which the test plays the coding agent and the user. */
export async function recording(files, script = {}) {
  const folder = makeRepository(files);
  const project = await open(folder);
  const actor = scriptedActor(script);
  const { plan_id } = await project.turns.plan();

  const chat = (conversation) => chatIn(folder, project, conversation);
  const inputFor = async (task, guidance, more) => ({
    target_decision_id: (await idsByTask(project))[task],
    guidance,
    ...more,
  });
  return {
    ...chat("first"),
    ...{ folder, project, plan_id, actor, chat },
    files: () => readFiles(folder),
    edit: (written) => writeFiles(folder, written),
    correct: async (task, guidance, input, options) =>
      project.corrections.correct(await inputFor(task, guidance, input), { actor, ...options }),
    dryRun: async (task, input) =>
      project.corrections.generateDryRunReport(await inputFor(task, "x", input)),
    outline: (plan) => outlineOf(project, plan),
    /** Commits files in a clone, and gives a function that pulls them. */
    upstream(written) {
      const clone = makeRepository();
      git(clone, "fetch", folder, "main");
      git(clone, "reset", "--hard", "FETCH_HEAD");
      writeFiles(clone, written);
      git(clone, "add", "--all");
      git(clone, "commit", "-m", "Upstream work");
      return () => git(folder, "pull", "--no-rebase", "--no-edit", clone, "main");
    },
  };
}
