// A correction that the coding agent makes in its own chat. test/mcp has the tools' words.
import { expect, test } from "vitest";
import { writeFiles } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { open, split } from "../support/project.js";
import { filesWith, rewrites, story, text } from "./story.js";

const HAS_NO_TRACE = "! grep -r memoryStore --include=*.js .";
const TURNS = [
  "store: store.js",
  "app: app.js",
  "logo: logo.txt",
  "port: app.js",
  "docs: README.md",
];

async function started({ verify, before } = {}) {
  const work = await story();
  if (verify) work.project.settings.set("verify", verify);
  await work.start("that was wrong");
  if (before) await work.write(before);
  const told = await work.project.corrections.start({
    target_decision_id: work.ids.store,
    guidance: "Use Redis",
  });
  // Each call opens the project afresh, as after a restart of the server.
  const finish = async () => (await open(work.folder)).corrections.finish("redis", {});
  return { ...work, told, finish };
}

test("starting changes no file; finishing checks and files the edits; the next turn can undo it", async () => {
  const work = await started({ verify: HAS_NO_TRACE });
  expect(work.told.report.places).toHaveLength(4);
  expect(work.files()).toEqual(filesWith("memory"));
  await work.write(rewrites().write);
  expect(await work.finish()).toMatchObject({
    status: "applied",
    verify: "passed",
    adapted_decisions: [work.ids.app, work.ids.docs],
  });
  await work.end();
  expect(await work.outline()).toEqual([...TURNS, "that was wrong:"]);

  expect(await work.start("undo that")).toEqual({ news: null });
  await work.project.plans.undo();
  await work.end();
  expect(work.files()).toEqual(filesWith("memory"));
  expect(await work.outline()).toEqual([...TURNS, "that was wrong:", "undo that:"]);
});

test("what the turn edits before the start and after the finish is its own", async () => {
  const work = await started({ before: { early: "x" } });
  await work.write(rewrites().write);
  await work.finish();
  await work.write({ late: "x" });
  await work.end();
  await work.project.plans.undo();
  expect(work.files()).toEqual({ ...filesWith("memory"), early: "x", late: "x" });
});

test("a part that is recorded in between belongs to the correction, and another agent's edit does not", async () => {
  const work = await started();
  const other = work.chat("second");
  await work.write(rewrites(["store.js"]).write);
  await work.tell("task_finished", { task: "half" });
  await other.start("elsewhere");
  await other.write({ theirs: "x" });
  await work.write(rewrites(["app.js", "README.md"]).write);
  await work.finish();
  await work.end();
  await other.end();
  expect(await work.outline()).toEqual([...TURNS, "that was wrong:", "elsewhere: theirs"]);
  await work.project.plans.undo();
  expect(work.files()).toEqual({ ...filesWith("memory"), theirs: "x" });
});

test("leftovers come back once, and a failed check until it passes", async () => {
  const work = await started({ verify: HAS_NO_TRACE });
  await work.write(rewrites(["store.js"]).write);
  expect((await work.finish()).leftovers).toHaveLength(3);
  expect(await work.finish()).toMatchObject({ error_code: "verify_failed" });
  await work.write(rewrites(["app.js"]).write);
  expect(await work.finish()).toMatchObject({
    status: "applied",
    leftovers: [{ path: "README.md" }],
  });
  await expect(work.finish()).rejects.toMatchObject({ code: "no_correction_started" });
});

test("the end of the turn finishes it, if the agent did not", async () => {
  const work = await started({ verify: HAS_NO_TRACE });
  await work.write(rewrites().write);
  await work.end("Switched to Redis.");
  expect(await work.outline()).toEqual(TURNS);
  expect(await work.project.corrections.list()).toMatchObject([
    { status: "applied", attempts: [{ details: { verify: "passed" } }] },
  ]);
  await work.project.plans.undo();
  expect(work.files()).toEqual(filesWith("memory"));
});

test("the end of the turn takes the guidance as the choice, and tells the agent of leftovers", async () => {
  const work = await started();
  await work.write(rewrites(["store.js", "app.js"]).write);
  await work.end();
  expect((await work.project.plans.tree()).decisions[1].choice).toBe("Use Redis");
  expect((await work.turn("next")).news).toContain("README.md:2");
});

test("on a plan that is not recorded, the user's earlier edits are no part of it, even in the same file", async () => {
  const lines = (first, last) => text(first, "", "", "", last);
  const work = await planned({
    goal: split("a"),
    a: { write: { a: lines("old", "end"), b: "old" } },
  });
  await work.applied();
  writeFiles(work.folder, { a: lines("old", "mine"), b: "old, mine" });
  const { corrections, plans } = work.project;
  await corrections.start({ target_decision_id: await work.idOf("a"), guidance: "x" });
  await work.project.gc();
  writeFiles(work.folder, { a: lines("new", "mine"), b: "new, mine" });
  expect((await corrections.finish("new", {})).warnings).toEqual([
    expect.stringContaining("edits of b lie on"),
  ]);
  await plans.undo();
  expect(await work.applied()).toMatchObject({ a: lines("old", "mine"), b: "new, mine" });
});

test("if the check then fails, the edits stay an ordinary turn, and both agent and user are told", async () => {
  const work = await started({ verify: HAS_NO_TRACE });
  await work.write(rewrites(["store.js"]).write);
  await work.end();
  expect(await work.outline()).toEqual([...TURNS, "that was wrong: store.js"]);
  const words = expect.stringContaining("recorded as an ordinary turn");
  expect((await work.project.plans.status()).capture.failures).toMatchObject([{ message: words }]);
  expect(await work.turn("next")).toEqual({ news: words });
  expect(await work.turn("again")).toEqual({ news: null });
});

test("a check that has failed is not run again on the same files", async () => {
  const work = await started({ verify: "false" });
  await work.write(rewrites().write);
  await work.finish();
  await work.end();
  expect(await work.project.corrections.list()).toHaveLength(1);
});

test.each([
  ["ends with no edit", (work) => work.end()],
  ["is interrupted", (work) => work.write({ half: "x" })],
])("a correction lasts no longer than a turn that %s", async (_, stop) => {
  const work = await started();
  await expect(work.finish()).rejects.toMatchObject({ code: "no_edits" });
  await stop(work);
  await work.turn("next", { other: "x" });
  expect(await work.project.corrections.list()).toEqual([]);
  expect((await work.outline()).at(-1)).toBe("next: other");
});

test("`last` is the newest turn that changed a file", async () => {
  const work = await story();
  await work.turn("talk");
  work.edit({ mine: "x" });
  await work.start("that was wrong");
  await work.write({ part: "x" });
  await work.tell("task_finished", { task: "a part of this turn" });
  const { target } = await work.project.corrections.start({
    target_decision_id: "Last",
    guidance: "x",
  });
  expect(target.decision_id).toBe(work.ids.docs);
});
