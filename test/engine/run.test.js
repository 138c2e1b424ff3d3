import { describe, expect, test } from "vitest";
import { git, makeRepository, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { idsByTask, open, scriptedActor, split } from "../support/project.js";

const CREDIT = { input_tokens: 600, output_tokens: 400 };

/** Lets each caller go on only when this many are waiting, which proves that they run at once. */
function meeting(size) {
  let arrived = 0;
  let release;
  const all = new Promise((resolve) => {
    release = resolve;
  });
  return () => {
    if (++arrived === size) release();
    return all;
  };
}

describe("a first run", () => {
  test("starts from uncommitted work, and leaves the user's files alone", async () => {
    const folder = makeRepository({ "a.txt": "committed" });
    writeFiles(folder, { "a.txt": "edited", "new.txt": "untracked" });
    const project = await open(folder);
    const status = git(folder, "status", "--porcelain");
    const actor = scriptedActor({
      goal: ({ read }) => ({ write: { "a.txt": `${read("a.txt")} ${read("new.txt")}` } }),
    });

    const plan = await project.plans.run("goal", { actor });
    expect(plan).toMatchObject({
      status: "active",
      open_decisions: 0,
      cost: null,
      applied: false,
      verify: "not_run",
    });
    expect(git(folder, "status", "--porcelain")).toBe(status);
    expect(readFiles(folder)["a.txt"]).toBe("edited");
    await project.plans.apply();
    expect(readFiles(folder)["a.txt"]).toBe("edited untracked");
  });

  test("shows a step its goal, ancestors, dependencies and the other decisions", async () => {
    const project = await open(makeRepository());
    const actor = scriptedActor({
      goal: split("a", "b", "c<a"),
      a: { ...split("a1"), rationale: "because", write: { "a.txt": "a" } },
    });
    await project.plans.run("goal", { actor, jobs: 1 });

    expect(actor.ran()).toEqual(["goal", "a", "b", "a1", "c"]);
    expect(actor.requests.at(-1)).toEqual({
      protocol: 1,
      kind: "decide",
      decision_id: "DEC-004",
      goal: "goal",
      task: "c",
      verify: null,
      guidance: [],
      ancestors: [
        { decision_id: "DEC-001", task: "goal", choice: "did goal", rationale: "", files: [] },
      ],
      dependencies: [
        {
          decision_id: "DEC-002",
          task: "a",
          choice: "did a",
          rationale: "because",
          files: ["a.txt"],
        },
      ],
      others: [expect.objectContaining({ task: "b" }), expect.objectContaining({ task: "a1" })],
      previous: null,
      changes: [],
      failure: null,
    });
  });

  test("keeps the other decisions within a budget, with the earliest and the newest", async () => {
    const project = await open(makeRepository());
    const tasks = Array.from({ length: 70 }, (_, at) => `t${at}`);
    const long = { choice: "c".repeat(500), rationale: "r".repeat(500) };
    const actor = scriptedActor({
      goal: split(...tasks),
      ...Object.fromEntries(tasks.map((task) => [task, long])),
    });
    await project.plans.run("goal", { actor, jobs: 1 });

    const { others } = actor.requests.at(-1);
    expect(JSON.stringify(others).length).toBeLessThan(27_000);
    expect([others[0].task, others.at(-1).task]).toEqual(["t0", "t68"]);
  });

  test("never gives one ID to two decisions of a store", async () => {
    const project = await open(makeRepository());
    const actor = scriptedActor({ goal: split("a") });
    await project.plans.run("goal", { actor });
    await project.plans.run("goal", { actor });
    expect(await idsByTask(project)).toEqual({ goal: "DEC-003", a: "DEC-004" });
  });

  test("warns of files that are ignored, and passes over what tools leave behind", async () => {
    const project = await open(makeRepository({ ".gitignore": "secret\n" }));
    const actor = scriptedActor({
      goal: { write: { secret: "s", "pkg/__pycache__/m.pyc": "", kept: "k" } },
    });
    const { warnings } = await project.plans.run("goal", { actor });
    expect(warnings).toEqual([
      "DEC-001 wrote files that git ignores, so they are not kept: secret.",
    ]);
    expect((await project.plans.explain("DEC-001")).files).toEqual(["kept"]);
  });
});

describe("steps side by side", () => {
  test.each([
    [undefined, 4],
    [2, 2],
  ])("with jobs %s, %i run at once, each in its own checkout", async (jobs, most) => {
    const project = await open(makeRepository());
    const meet = meeting(most);
    const busy = new Set();
    let peak = 0;
    const step = async ({ folder }) => {
      peak = Math.max(peak, busy.add(folder).size);
      await meet();
      busy.delete(folder);
    };
    const tasks = ["a", "b", "c", "d", "e", "f"];
    const actor = scriptedActor({
      goal: split(...tasks),
      ...Object.fromEntries(tasks.map((task) => [task, step])),
    });
    await project.plans.run("goal", { actor, jobs });
    expect(peak).toBe(most);
  });

  test("their edits of one file are merged", async () => {
    const folder = makeRepository({ f: numberedLines(20) });
    const project = await open(folder);
    const meet = meeting(2);
    const edit = (line) => async () => {
      await meet();
      return { write: { f: numberedLines(20, { [line]: "new" }) } };
    };
    const actor = scriptedActor({ goal: split("a", "b"), a: edit(2), b: edit(18) });
    await project.plans.run("goal", { actor });
    await project.plans.apply();
    expect(actor.ran()).toHaveLength(3);
    expect(readFiles(folder).f).toBe(numberedLines(20, { 2: "new", 18: "new" }));
  });

  test("one that does not merge runs once more, alone, and both runs are paid for", async () => {
    const folder = makeRepository({ log: "" });
    const project = await open(folder);
    const meet = meeting(3);
    const append = async ({ read, task }) => {
      await meet();
      return { write: { log: `${read("log")}${task}\n` }, usage: CREDIT };
    };
    const actor = scriptedActor({ goal: split("a", "b", "c"), a: append, b: append, c: append });
    const plan = await project.plans.run("goal", { actor });
    await project.plans.apply();
    expect(readFiles(folder).log.split("\n").sort()).toEqual(["", "a", "b", "c"]);
    expect(plan.cost).toBe(5);
  });

  test("a file that two wrote alike outlives the removal of either", async () => {
    const folder = makeRepository();
    const project = await open(folder);
    const meet = meeting(2);
    const step = () => meet().then(() => ({ write: { "pkg/__init__.py": "" } }));
    const actor = scriptedActor({ goal: split("a", "b"), a: step, b: step });
    await project.plans.run("goal", { actor });
    const first = (await project.plans.diff(undefined, { decision: "DEC-002" })).files.length
      ? "DEC-002"
      : "DEC-003";
    await project.corrections.correct(
      { target_decision_id: first, guidance: "x" },
      { actor: scriptedActor({}) },
    );
    await project.plans.apply();
    expect(readFiles(folder)).toEqual({ "pkg/__init__.py": "" });
  });
});

describe("stopping and going on", () => {
  const chain = () => ({
    goal: { ...split("a", "b<a", "c<b"), usage: CREDIT },
    a: { usage: CREDIT },
    b: { usage: CREDIT },
    c: { usage: CREDIT },
  });

  test("steps pauses, and resume runs only what is open", async () => {
    const project = await open(makeRepository());
    const actor = scriptedActor(chain());
    expect(await project.plans.run("goal", { actor, steps: 2 })).toMatchObject({
      open_decisions: 2,
    });
    expect(actor.ran()).toEqual(["goal", "a"]);
    expect(await project.plans.resume(undefined, { actor })).toMatchObject({
      open_decisions: 0,
      cost: 4,
    });
    expect(actor.ran()).toEqual(["b", "c"]);
    expect(await project.plans.resume()).toMatchObject({ open_decisions: 0 });
  });

  test("after a pause, a step still waits for the whole subtree that it comes after", async () => {
    const project = await open(makeRepository());
    const actor = scriptedActor({ goal: split("a", "b<a"), a: split("a1"), a1: split("a2") });
    await project.plans.run("goal", { actor, steps: 2 });
    await project.plans.resume(undefined, { actor });
    expect(actor.ran()).toEqual(["goal", "a", "a1", "a2", "b"]);
  });

  test("a spent budget starts no further step, and one that just suffices is no error", async () => {
    const project = await open(makeRepository());
    const actor = scriptedActor(chain());
    const error = await project.plans.run("goal", { actor, budget: 2 }).catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: "budget_exceeded",
      details: { plan_id: (await project.plans.status()).plan_id },
    });
    expect(actor.ran()).toEqual(["goal", "a"]);
    expect(await project.plans.resume(undefined, { actor, budget: 2 })).toMatchObject({
      open_decisions: 0,
    });
  });

  test("a budget that cannot be kept is warned of", async () => {
    const project = await open(makeRepository());
    const { warnings } = await project.plans.run("goal", { actor: scriptedActor({}), budget: 1 });
    expect(warnings).toEqual([expect.stringContaining("no token usage")]);
  });

  test("a failure keeps the steps beside it and what the failed one had spent", async () => {
    const project = await open(makeRepository());
    const meet = meeting(2);
    const script = {
      goal: split("a", "b", "c<a"),
      a: async ({ report }) => {
        report({ type: "usage", usage: CREDIT });
        await meet();
        throw new Error("no luck");
      },
      b: () => meet(),
    };
    await expect(project.plans.run("goal", { actor: scriptedActor(script) })).rejects.toMatchObject(
      {
        code: "actor_failed",
        message: "DEC-002 failed: no luck",
      },
    );
    expect(await project.plans.status()).toMatchObject({ live_decisions: 2, cost: 1 });
    const actor = scriptedActor({});
    await project.plans.resume(undefined, { actor });
    expect(actor.ran()).toEqual(["a", "c"]);
  });

  test("a second writer is told who holds the plan, while readers and other plans go on", async () => {
    const folder = makeRepository();
    const [project, other] = [await open(folder), await open(folder)];
    const seen = [];
    const meddle = async () => {
      const { plan_id } = await other.plans.status();
      seen.push(await other.plans.apply().catch((error) => error));
      seen.push(
        await other.plans.tree(plan_id),
        await other.plans.run("other", { actor: scriptedActor({}) }),
      );
    };
    await project.plans.run("goal", { actor: scriptedActor({ goal: meddle }) });
    expect(seen).toMatchObject([
      { code: "plan_busy", message: expect.stringContaining(`a run (process ${process.pid})`) },
      { decisions: [{ status: "open" }] },
      { open_decisions: 0 },
    ]);
  });
});

describe("an answer that is not valid fails its step with the cause", () => {
  test.each([
    [{ choice: " " }, "choice: must not be blank"],
    [{ choice: undefined }, "choice: is missing"],
    [{ depends_on: ["Flask"] }, '"Flask" is not a decision ID'],
    [{ depends_on: ["DEC-099"] }, "DEC-099, which is not a decision of this plan"],
    [{ depends_on: ["DEC-002"] }, "this decision itself"],
    [{ depends_on: ["dec-3"] }, "DEC-003, which has not been made yet"],
    [split("x<y"), '"after" names "y"'],
    [split("x<y", "y<x"), 'a cycle among "x", "y"'],
    [split("x", "x"), 'two subtasks have the key "x"'],
    [{ usage: { input_tokens: -1 } }, "usage.input_tokens"],
  ])("%j", async (answer, cause) => {
    const project = await open(makeRepository());
    const actor = scriptedActor({ goal: split("a", "b<a"), a: { ...answer, write: { f: "x" } } });
    await expect(project.plans.run("goal", { actor })).rejects.toMatchObject({
      code: "bad_answer",
      message: expect.stringContaining(cause),
    });
    expect((await project.plans.diff()).files).toEqual([]);
  });
});
