// A decision that only a conflict took out stays, if its changes merge again after the redo.
import { expect, test } from "vitest";
import { numberedLines } from "../support/folder.js";
import { buildsOn, chooses, planned, setsLine } from "../support/planned.js";
import { split } from "../support/project.js";

const files = { f: numberedLines(20) };

/** It always writes the same on its line of "f", and what it was told on line 20. */
const keepsLine =
  (line) =>
  ({ read, task, told = "old" }) => {
    const lines = read("f").split("\n");
    const f = lines.with(line - 1, task).with(19, told);
    return { choice: told, write: { f: f.join("\n") } };
  };

const script = {
  goal: split("a", "b", "c"),
  a: keepsLine(5),
  b: setsLine(6),
  c: setsLine(7),
};

test("a chain of conflicts keeps its IDs, and costs a review each", async () => {
  const { correct, impactOf, actor, applied, project } = await planned(script, { files });
  expect((await impactOf("a")).affected_decisions).toEqual(["DEC-002", "DEC-003", "DEC-004"]);
  expect(await correct("a", "new")).toMatchObject({
    reverted_decisions: ["DEC-002"],
    new_decisions: ["DEC-005"],
  });
  expect(actor.ran()).toEqual(["a", "review b", "review c"]);
  expect(actor.requests.at(-1)).toMatchObject({
    decision_id: "DEC-004",
    changes: [{ was: { choice: "old" }, now: { choice: "new" } }],
    changed_diff: expect.stringContaining("-old\n+new\n"),
  });
  expect((await applied()).f).toBe(numberedLines(20, { 5: "a", 6: "b", 7: "c", 20: "new" }));
  const { decisions } = await project.plans.tree(undefined, { all: true });
  expect(decisions.map((it) => `${it.decision_id} ${it.status}`).sort()).toEqual([
    "DEC-001 live",
    "DEC-002 superseded",
    "DEC-003 live",
    "DEC-004 live",
    "DEC-005 live",
  ]);
});

test("it can be corrected again, and each undo is exact", async () => {
  const { correct, actor, project } = await planned(script, { files });
  const look = () =>
    Promise.all([project.plans.tree(), project.plans.diff()]).then(([t, d]) => [
      t.decisions,
      d.patch,
    ]);
  const states = [await look()];
  await correct("a", "second");
  states.push(await look());
  actor.ran();
  await correct("a", "third");
  expect(actor.ran()).toEqual(["a", "review b", "review c"]);
  for (const state of states.reverse()) {
    await project.plans.undo();
    expect(await look()).toEqual(state);
  }
});

test("what does not merge again runs, and what follows it may still stay", async () => {
  const { correct, actor } = await planned({ ...script, a: setsLine(5) }, { files });
  await correct("a", "new");
  expect(actor.ran()).toEqual(["a", "b", "review c"]);
});

test("what builds on it waits for its review, and so runs only once", async () => {
  const b = (step) => setsLine(6)({ ...step, told: step.kind });
  const { correct, actor } = await planned({ ...script, b, "review b": "redo" }, { files });
  await correct("a", "new", {}, { jobs: 4 });
  expect(actor.ran()).toEqual(["a", "review b", "redo b", "c"]);
});

test("its subtasks and declared dependents stay with it, and keep their links", async () => {
  const { correct, actor, explain } = await planned(
    {
      ...script,
      goal: split("a", "b<a", "declares<b"),
      b: setsLine(6, { subtasks: [{ task: "b1", child_plan: true }] }),
      b1: chooses("b1.txt"),
      declares: buildsOn("b1"),
    },
    { files },
  );
  const before = await Promise.all(["b1", "declares"].map(explain));
  expect((await correct("a", "new")).reverted_decisions).toEqual(["DEC-002"]);
  expect(actor.ran()).toEqual(["a", "review b", "review b1", "review declares"]);
  expect(await Promise.all(["b1", "declares"].map(explain))).toEqual(before);
});

test.each([
  ["declared the target", { b: (step) => ({ ...setsLine(6)(step), ...buildsOn("a")(step) }) }, {}],
  ["was included", {}, { include: ["DEC-003"] }],
])("one that also %s runs again", async (_, more, input) => {
  const { correct, actor } = await planned({ ...script, ...more }, { files });
  await correct("a", "new", input);
  expect(actor.ran()).toEqual(["a", "b", "review c"]);
});

test("after a redo that a review asked for, too", async () => {
  const { correct, actor } = await planned(
    {
      goal: split("w", "a", "b"),
      w: chooses("w.txt"),
      a: (step) => ({ ...keepsLine(5)({ ...step, told: step.read("w.txt") }), reads: ["w.txt"] }),
      b: setsLine(6),
      "review a": "redo",
    },
    { files },
  );
  expect((await correct("w", "new")).reverted_decisions).toEqual(["DEC-002", "DEC-003"]);
  expect(actor.ran()).toEqual(["w", "review a", "redo a", "review b"]);
});

test("a retry pays for nothing twice", async () => {
  let broken = true;
  const { correct, actor, project } = await planned(
    {
      ...script,
      goal: split("a", "b", "c", "d"),
      d: buildsOn("a"),
      "review c": () => (broken ? "perhaps" : "keep"),
    },
    { files },
  );
  const { correction_id } = await correct("a", "new");
  expect(actor.ran()).toEqual(["a", "d", "review b", "review c"]);
  broken = false;
  expect(await project.corrections.retry(correction_id, { actor })).toMatchObject({
    status: "applied",
  });
  expect(actor.ran()).toEqual(["review c"]);
});
