// A recorded repository with a remote, a colleague who pushes to it, and the moves of a working day.
import { join } from "node:path";
import { commit } from "../history/repository.js";
import { git, makeFolder, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { idsByTask, open } from "../support/project.js";
import { chatIn, recording } from "../support/recording.js";

export const f = (replaced) => ({ f: numberedLines(20, replaced) });

/** Runs git, and tells whether it succeeded. */
export function tryGit(folder, ...args) {
  try {
    git(folder, "-c", "core.editor=true", ...args);
    return true;
  } catch {
    return false;
  }
}

/** Gives a repository a remote, and gives the colleague's clone of that. */
export function addRemote(folder) {
  const remote = makeFolder();
  git(remote, "init", "--bare", "--initial-branch=main");
  git(folder, "remote", "add", "origin", remote);
  git(folder, "push", "--set-upstream", "origin", "main");
  const clone = makeFolder();
  git(clone, "clone", remote, ".");
  const push = (written) => {
    git(clone, "pull", "--rebase");
    commit(clone, "The colleague's work", written);
    git(clone, "push");
  };
  return { clone, push };
}

export async function team(files = f(), script = {}) {
  const work = await recording(files, script);
  const { folder, project } = work;
  const { clone, push } = addRemote(folder);
  return {
    ...work,
    ...{ clone, push },
    git: (...args) => git(folder, ...args),
    tryGit: (...args) => tryGit(folder, ...args),
    commit: (message = "Work") => commit(folder, message),
    /** A turn in which the agent does this through its shell. */
    async doing(prompt, act) {
      await work.start(prompt);
      act();
      await work.end();
    },
    remove: (task, options) => work.correct(task, "Take it out", { mode: "rollback" }, options),
    takenBack: async () =>
      (await project.plans.tree()).decisions.flatMap((it) => (it.taken_back ? it.task : [])),
    /** The task of the decision that wrote a line, or else where the line is from. */
    async blame(path, line) {
      const { lines, decisions } = await project.plans.blame(path, { line });
      const [decision] = decisions;
      return decision?.kind === "outside" ? "outside" : (decision?.task ?? lines[0].origin);
    },
    /** Makes a worktree on a new branch, in which one turn writes these files and commits them. */
    async inWorktree(name, prompt, written) {
      const place = join(makeFolder(), name);
      git(folder, "worktree", "add", "-b", name, place);
      const side = await open(place);
      const chat = chatIn(place, side, name);
      await chat.start(prompt);
      writeFiles(place, typeof written === "function" ? written(readFiles(place)) : written);
      commit(place, prompt);
      await chat.end();
      return { place, project: side, id: (await idsByTask(side))[prompt] };
    },
  };
}
