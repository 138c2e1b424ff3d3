import { describe, expect, test } from "vitest";
import { numberedLines } from "../support/folder.js";
import { buildsOn, chooses, planned, setsLine } from "../support/planned.js";
import { split } from "../support/project.js";

const costing = (credits, more) => ({
  usage: { input_tokens: credits * 1000, output_tokens: 0, usd: credits / 100 },
  ...more,
});

describe("hard links", () => {
  test("each affected decision has its reason, and a distant edit is no link", async () => {
    const { impactOf } = await planned(
      {
        goal: split("a", "declares<a", "adjacent<a", "distant<a", "onward<adjacent"),
        a: (step) => ({ ...setsLine(5)(step), ...split("child") }),
        declares: buildsOn("child"),
        adjacent: setsLine(6),
        distant: setsLine(15),
        onward: buildsOn("adjacent"),
      },
      { files: { f: numberedLines(20) } },
    );
    expect(await impactOf("a")).toMatchObject({
      affected_decisions: ["DEC-002", "DEC-007", "DEC-003", "DEC-004", "DEC-006"],
      excluded_decisions: ["DEC-001", "DEC-005"],
      affected_files: ["f"],
      reasons: expect.arrayContaining([
        { decision_id: "DEC-007", link: "child", via: "DEC-002", detail: null },
        { decision_id: "DEC-003", link: "declared", via: "DEC-007", detail: null },
        { decision_id: "DEC-004", link: "conflict", via: "DEC-002", detail: "f" },
        { decision_id: "DEC-006", link: "declared", via: "DEC-004", detail: null },
      ]),
    });
  });

  test("a file that needs the place of a deleted folder conflicts", async () => {
    const script = {
      goal: split("a", "b"),
      a: { write: { docs: null } },
      b: { write: { docs: "a file" } },
    };
    const { impactOf } = await planned(script, { files: { "docs/x": "x" } });
    expect((await impactOf("a")).reasons).toEqual([
      { decision_id: "DEC-003", link: "conflict", via: "DEC-002", detail: "docs" },
    ]);
  });
});

describe("cost", () => {
  const script = {
    goal: costing(1, split("a", "b")),
    a: costing(2, split("a1")),
    a1: costing(4),
    b: costing(9),
  };

  test("of a revert is what the affected decisions cost, beside that of starting over", async () => {
    const { impactOf } = await planned(script);
    expect(await impactOf("a")).toMatchObject({
      estimated_cost: 6,
      estimated_cost_usd: 0.06,
      start_over_cost: 16,
      start_over_cost_usd: 0.16,
    });
  });

  test("counts each review as a small step, and later as what reviews have cost", async () => {
    const reader = (credits) => costing(credits, { reads: ["w.txt"] });
    const plan = await planned({
      goal: costing(7, split("w", "r1", "r2", "r3")),
      w: chooses("w.txt", costing(20)),
      ...{ r1: reader(8), r2: reader(15), r3: reader(30) },
    });
    const step = async (request, context) =>
      request.kind === "review"
        ? costing(6, { verdict: "keep" })
        : plan.actor.step(request, context);

    expect(await plan.impactOf("w")).toMatchObject({
      estimated_cost: 44,
      estimated_cost_usd: 0.44,
    });
    expect((await plan.correct("w", "new", {}, { actor: { step } })).cost).toBe(38);
    expect(await plan.impactOf("w")).toMatchObject({
      estimated_cost: 38,
      estimated_cost_usd: 0.38,
    });
  });

  test("of an append is the mean, and it affects nothing", async () => {
    const { impactOf } = await planned(script);
    expect(await impactOf("goal", { mode: "append" })).toMatchObject({
      estimated_cost: 4,
      affected_decisions: [],
      affected_files: [],
      risk_level: "low",
    });
  });

  test("is null when no usage is known", async () => {
    const { impactOf } = await planned({});
    expect(await impactOf("goal")).toMatchObject({ estimated_cost: null, start_over_cost: null });
  });
});

describe("at risk", () => {
  const script = {
    goal: split("earlier", "w", "reader", "same file", "declares", "free"),
    earlier: setsLine(1),
    w: chooses("w.txt"),
    reader: setsLine(5, { reads: ["w.txt"] }),
    "same file": setsLine(6),
    declares: (step) => ({ ...buildsOn("same file")(step), write: { d: "d" } }),
    free: chooses("free.txt"),
  };

  test.each([
    ["what a reviewed one's redo could reach", "w", {}, ["DEC-005", "DEC-006"]],
    [
      "not one that is kept, unless by a conflict",
      "w",
      { keep: ["DEC-005", "DEC-006"] },
      ["DEC-005"],
    ],
    ["what a replace could conflict with", "reader", { mode: "replace" }, ["DEC-005", "DEC-006"]],
    ["nothing whose conflicts a revert has ruled out", "earlier", {}, []],
    ["nothing in a rollback", "w", { mode: "rollback" }, []],
  ])("is %s", async (_, task, input, expected) => {
    const { impactOf } = await planned(script, { files: { f: numberedLines(10) } });
    expect((await impactOf(task, input)).at_risk_decisions).toEqual(expected);
  });
});

describe("risk", () => {
  test.each([
    [3, "low"],
    [4, "medium"],
    [10, "medium"],
    [11, "high"],
  ])("a subtree of %i is %s", async (size, risk) => {
    const children = Array.from({ length: size - 1 }, (_, at) => `c${at}`);
    const { impactOf } = await planned({ goal: split("a"), a: split(...children) });
    expect(await impactOf("a")).toMatchObject({ risk_level: risk, rollback_tier_depth: 1 });
  });

  test("the root is high, and one decision outside the subtree is medium", async () => {
    const { impactOf } = await planned({ goal: split("a", "b"), b: buildsOn("a") });
    expect(await impactOf("goal")).toMatchObject({ risk_level: "high", rollback_tier_depth: 0 });
    expect(await impactOf("a")).toMatchObject({ risk_level: "medium" });
    expect(await impactOf("a", { include: ["DEC-001"] })).toMatchObject({ risk_level: "high" });
  });
});
