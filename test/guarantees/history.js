// A store with a bit of everything in it, and all that can be read from one.
import { git, numberedLines, writeFiles } from "../support/folder.js";
import { chooses, setsLine } from "../support/planned.js";
import { idsByTask, scriptedActor, split } from "../support/project.js";

const usage = { input_tokens: 900, output_tokens: 100, usd: 0.01 };

/** The task "docs" fails when it is told to, and `mended` is false. */
export const actorOf = ({ mended = false } = {}) =>
  scriptedActor({
    goal: {
      subtasks: [
        { key: "db", task: "db" },
        { task: "top" },
        { task: "bottom" },
        { task: "docs", after: ["db"], child_plan: true },
      ],
    },
    db: chooses("db.txt", { usage, alternatives: ["none"], rationale: "It is small." }),
    top: setsLine(1),
    bottom: setsLine(9),
    docs: ({ idOf, read }) => {
      if (read("db.txt") === "fail" && !mended) throw new Error("no docs today");
      return {
        ...split("logo"),
        depends_on: [idOf("db")],
        reads: ["db.txt"],
        write: { "docs.md": read("db.txt") },
      };
    },
    logo: { write: { "logo.png": Buffer.of(0x89, 0, 0xff) }, usage },
  });

export const FILES = { f: numberedLines(9) };

/** Gives the IDs of its three plans. The one that is run ends with a correction that failed halfway. */
export async function makeHistory(project) {
  const { folder, plans, corrections, turns } = project;
  for (const name of ["a", "b"]) {
    writeFiles(folder, { [`${name}.txt`]: name });
    git(folder, "add", ".");
    git(folder, "commit", "-m", `Add ${name}`);
  }
  const options = { actor: actorOf(), jobs: 1 };
  const correct = async (task, mode, guidance) =>
    corrections.correct(
      { target_decision_id: (await idsByTask(project))[task], mode, guidance },
      options,
    );

  const { plan_id: imported } = await plans.import("HEAD~2..HEAD");
  await correct("Add a", "rollback", "No a");

  const { plan_id: recorded } = await turns.plan();
  const speaker = { agent: "claude", conversation: "first" };
  writeFiles(folder, { "mine.txt": "by hand" });
  await turns.capture({ ...speaker, type: "turn_started", prompt: "Add c" });
  writeFiles(folder, { "c.txt": "c" });
  await turns.capture({ ...speaker, type: "turn_ended", reply: "Added c.", usage });

  writeFiles(folder, { "c.txt": "c, corrected" });
  await corrections.correct({ target_decision_id: "last", guidance: "Another c", use: "edits" });

  const { plan_id: run } = await plans.run("goal", options);
  await correct("db", "revert", "Postgres");
  await correct("top", "replace", "new top");
  await correct("bottom", "append", "extra");
  await correct("top", "rollback", "No top");
  await plans.undo();
  await correct("db", "revert", "fail");
  return { imported, recorded, run };
}

/** Each root plan's export, with the patch of the plan and of each decision and attempt. */
export async function readAll({ plans }) {
  const all = [];
  for (const { plan_id, parent_plan_id } of await plans.list()) {
    if (parent_plan_id) continue;
    const exported = await plans.export(plan_id);
    // It is the time of a file, which a copy does not keep.
    delete exported.plan.capture;
    const patches = { [plan_id]: (await plans.diff(plan_id)).patch };
    for (const { decision_id: decision } of exported.decisions) {
      patches[decision] = (await plans.diff(plan_id, { decision })).patch;
    }
    for (const { id } of exported.corrections.flatMap(({ attempts }) => attempts)) {
      patches[id] = (await plans.diff(plan_id, { correction: id })).patch;
    }
    all.push({ ...exported, patches });
  }
  return JSON.parse(JSON.stringify(all));
}
