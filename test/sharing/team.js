// Clones of one bare repository, which checks what is pushed to it as strictly as any server.
import { join } from "node:path";
import { git, makeFolder, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { idsByTask, open } from "../support/project.js";
import { recording } from "../support/recording.js";

export function addOrigin(folder) {
  const origin = makeFolder();
  git(origin, "init", "--bare", "--initial-branch=main");
  git(origin, "config", "receive.fsckObjects", "true");
  git(folder, "remote", "add", "origin", origin);
  git(folder, "push", "origin", "main");
  return origin;
}

export function cloneOf(origin, ...flags) {
  const folder = makeFolder();
  git(folder, "clone", ...flags, `file://${origin}`, ".");
  return folder;
}

export async function teammate(origin, ...flags) {
  const folder = cloneOf(origin, ...flags);
  const project = await open(folder);
  return {
    ...{ folder, project, plans: project.plans },
    files: () => readFiles(folder),
    edit: (files) => writeFiles(folder, files),
    async remove(task, plan) {
      const target_decision_id = (await idsByTask(project, plan))[task];
      const input = { target_decision_id, mode: "rollback", guidance: `Without ${task}` };
      return project.corrections.correct(input);
    },
  };
}

export const app = (lines) => numberedLines(20, lines);

/** A recorded plan of three turns, whose work is on the remote's main. */
export async function pushedWork() {
  const home = await recording({ "app.txt": app() });
  const origin = addOrigin(home.folder);
  git(home.folder, "push", "origin", "main:before");
  await home.turn("cache", { "app.txt": app({ 2: "cache" }), "cache.txt": "cache\n" });
  await home.turn("log", { "app.txt": app({ 2: "cache", 10: "log" }) });
  await home.turn("docs", { "docs.txt": "docs\n" });
  const publish = () => {
    git(home.folder, "add", "--all");
    git(home.folder, "commit", "-m", "Work");
    git(home.folder, "push", "origin", "main");
  };
  publish();
  const remove = (task) => home.correct(task, `Without ${task}`, { mode: "rollback" });
  return { home: { ...home, plans: home.project.plans, publish, remove }, origin };
}

export const bundleFile = () => join(makeFolder(), "plan.bundle");

/** All that can be read of a plan, less what is said of the folder and of this store. */
export async function readPlan({ plans }, plan_id) {
  const { plan, decisions, corrections, revisions } = await plans.export(plan_id);
  const { goal, origin, revision, live_decisions, open_decisions, cost, verify } = plan;
  return {
    plan: { goal, origin, revision, live_decisions, open_decisions, cost, verify },
    decisions: decisions.map(({ taken_back, ...decision }) => decision),
    corrections: corrections.map(({ made_on, ...correction }) => correction),
    revisions,
    patch: (await plans.diff(plan_id)).patch,
  };
}
