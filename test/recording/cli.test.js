import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentsIn, steady, TODO_ACTOR } from "../support/cli.js";
import { makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";

/** A recorded plan in which DEC-002 has picked Flask. */
async function started(folder = makeRepository()) {
  const agents = agentsIn(folder);
  const plan = (
    await agents("plan", "new", "A very private goal", "--actor", TODO_ACTOR, "-f", "json")
  ).json;
  expect(plan).toMatchObject({ origin: "recorded", live_decisions: 1, open_decisions: 0 });
  const record = (files, ...args) => {
    writeFiles(folder, files);
    return agents("plan", "record", "-f", "json", ...args);
  };
  await record({ "app.py": "import flask\n" }, "--task", "Pick the framework", "--choice", "Flask");
  return { folder, agents, record, plan_id: plan.plan_id };
}

test("record takes a parent and dependencies, also without git; correct, undo and redo apply at once", async () => {
  const { folder, agents, record } = await started(makeFolder());
  expect((await record({ "b.txt": "b" }, "--task", "Other")).json).toMatchObject({
    decision_id: "DEC-003",
    parent_id: "DEC-001",
    choice: "Other",
    files: ["b.txt"],
  });
  expect(
    (await record({}, "--task", "Part", "--parent", "dec-3", "--depends-on", "DEC-2")).json,
  ).toMatchObject({ parent_id: "DEC-003", depends_on: ["DEC-002"] });

  const app = async (...args) => {
    expect((await agents("plan", ...args)).status).toBe(0);
    return readFiles(folder)["app.py"];
  };
  expect(await app("correct", "-g", "Use FastAPI", "-y", "DEC-002")).toBe("import fastapi\n");
  expect(await app("undo")).toBe("import flask\n");
  expect(await app("redo", "--no-apply")).toBe("import flask\n");
  expect(await app("apply")).toBe("import fastapi\n");
});

test("a record that conflicts with an unapplied correction exits 3, and points to apply --markers", async () => {
  const { agents, record } = await started();
  await agents("plan", "correct", "-g", "Use FastAPI", "-y", "--no-apply", "DEC-002");
  expect((await record({ "free.txt": "f" }, "--task", "Free")).status).toBe(0);
  const refused = await record({ "app.py": "import bottle\n" }, "--task", "Clash");
  expect([refused.status, refused.json.error.hint]).toEqual([
    3,
    expect.stringContaining("apply --markers"),
  ]);
  expect((await agents("plan", "tree", "-f", "json")).json.decisions).toHaveLength(3);
});

test("bad input to record exits 2, and records nothing", async () => {
  const { agents, record } = await started();
  const codeOf = async (...args) => {
    const { status, json } = await record({ "b.txt": "b" }, ...args);
    return `${status} ${json.error.code}`;
  };
  expect(await codeOf("--task", " ")).toBe("2 invalid_value");
  expect(await codeOf("--task", "t", "--parent", "DEC-9")).toBe("2 unknown_decision");
  expect(await codeOf("--task", "t", "--outside", "--depends-on", "DEC-2")).toBe("2 usage");
  expect((await agents("plan", "log", "-f", "json")).json).toHaveLength(2);
});

test("delete erases an archived plan, once confirmed, and leaves none of its text", async () => {
  const { folder, agents, plan_id } = await started();
  await agents("plan", "correct", "-g", "Use Privately", "-y", "DEC-002");
  const other = (await agents("plan", "new", "Another", "-f", "json")).json.plan_id;
  expect(await agents("plan", "delete", "-y", plan_id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("archive"),
  });
  await agents("plan", "archive", plan_id);
  expect(await agents("plan", "delete", plan_id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--yes"),
  });
  expect((await agents("plan", "delete", "-y", plan_id)).status).toBe(0);

  expect((await agents("plan", "list", "-f", "json")).json).toMatchObject([{ plan_id: other }]);
  expect(JSON.stringify(readFiles(join(folder, ".git/regraft")))).not.toMatch(
    /very private|Privately/,
  );
  expect(existsSync(join(folder, "app.py"))).toBe(true);
});

test("tree shows agent, conversation and turn, and status the last capture and any that failed", async () => {
  const work = await recording();
  await work.turn("Add the model", { "model.py": "m" });
  work.edit({ "notes.txt": "n" });
  await work.start("Add the rest");
  await work.write({ "api.py": "a" });
  await work.tell("task_finished", { task: "Add the API" });
  await work.end("Both are in.");
  await work.project.turns.noteFailure("The hook's input is not JSON.");
  const agents = agentsIn(work.folder);
  const shown = [(await agents("plan", "tree")).stdout, (await agents("plan", "status")).stdout];
  await expect(steady(shown.join("\n"))).toMatchFileSnapshot("expected/tree-and-status.txt");
});
