import { describe, expect, test } from "vitest";
import { numberedLines, writeFiles } from "../support/folder.js";
import { buildsOn, chooses, planned, setsLine } from "../support/planned.js";
import { split } from "../support/project.js";

/** A step that copies one file to another, and says that it read it. */
const copies =
  (from, to) =>
  ({ read }) => ({ reads: [from], write: { [to]: read(from) } });

describe("an undeclared reader", () => {
  const script = {
    goal: split("w", "r", "free"),
    w: chooses("w.txt"),
    r: copies("w.txt", "r.txt"),
    free: chooses("free.txt"),
  };

  test("is forecast, and gets one review", async () => {
    const { correct, impactOf, actor, idOf } = await planned(script);
    expect(await impactOf("w")).toMatchObject({
      affected_decisions: ["DEC-002"],
      review_decisions: ["DEC-003"],
      excluded_decisions: ["DEC-001", "DEC-003", "DEC-004"],
      reasons: [{ decision_id: "DEC-003", link: "read", via: "DEC-002", detail: "w.txt" }],
    });
    expect(await correct("w", "new")).toMatchObject({
      reverted_decisions: ["DEC-002"],
      reviews: [{ decision_id: "DEC-003", verdict: "keep", reason: "so it seems" }],
    });
    expect(actor.ran()).toEqual(["w", "review r"]);
    expect(actor.requests.at(-1)).toMatchObject({
      decision_id: "DEC-003",
      previous: { decision_id: "DEC-003", diff: expect.stringContaining("+old") },
      changes: [{ was: { choice: "old" }, now: { choice: "new" } }],
      changed_files: ["w.txt"],
    });
    expect(await idOf("r")).toBe("DEC-003");
  });

  test("costs no call when the file comes back identical, and is still found the next time", async () => {
    const { correct, actor } = await planned(script);
    await correct("w", "old");
    expect(actor.ran()).toEqual(["w"]);
    await correct("w", "new");
    expect(actor.ran()).toEqual(["w", "review r"]);
  });

  test("costs no call when a subtask that grew anew writes the same file", async () => {
    const { correct, actor } = await planned({
      ...script,
      goal: split("top", "late"),
      top: chooses("top.txt", split("w")),
      late: chooses("late.txt", split("r")),
    });
    await correct("top", "new");
    expect(actor.ran()).toEqual(["top", "w"]);
  });

  test("cannot change the files in its review", async () => {
    const edits = ({ folder }) => {
      writeFiles(folder, { "r.txt": "edited" });
      return "keep";
    };
    const { correct, applied } = await planned({ ...script, "review r": edits });
    await correct("w", "new");
    expect((await applied())["r.txt"]).toBe("old");
  });

  test("is left alone with keep, and redone unasked with include", async () => {
    const { correct, impactOf, actor, project } = await planned(script);
    await correct("w", "second", { keep: ["dec-3"] });
    expect(actor.ran()).toEqual(["w"]);
    expect((await impactOf("w", { include: ["DEC-003"] })).reasons).toEqual([
      { decision_id: "DEC-003", link: "included", via: "DEC-005", detail: null },
    ]);
    await correct("w", "third", { include: ["DEC-003"] });
    expect(actor.ran()).toEqual(["w", "r"]);
    expect(await project.corrections.list()).toMatchObject([
      { keep: ["DEC-003"] },
      { include: ["DEC-003"] },
    ]);
  });
});

describe("who is reviewed", () => {
  test("one that read a path earlier, if the correction changes it, but not the target's ancestors", async () => {
    const reads = { reads: ["w.txt"] };
    const script = {
      goal: { ...split("r", "w"), ...reads },
      r: chooses("r.txt", reads),
      w: chooses("w.txt"),
    };
    const { correct, actor, impactOf } = await planned(script, { files: { "w.txt": "base" } });
    expect((await impactOf("w")).review_decisions).toEqual(["DEC-002"]);
    await correct("w", "new");
    expect(actor.ran()).toEqual(["w", "review r"]);
  });

  test("a reader of a path that only the new decision changes", async () => {
    const script = {
      goal: split("a", "r"),
      a: chooses("a.txt"),
      r: copies("base.txt", "r.txt"),
      more: chooses("base.txt"),
    };
    const { correct, actor } = await planned(script, { files: { "base.txt": "base" } });
    await correct("a", "more", { mode: "append" });
    expect(actor.ran()).toEqual(["more", "review r"]);
  });

  test("a new decision whose input a later step changed, unless that step is its own subtask", async () => {
    const { correct, actor } = await planned({
      goal: split("a", "b"),
      a: chooses("a.txt", { reads: ["a1.txt", "b.txt"], ...split("a1") }),
      a1: chooses("a1.txt"),
      b: (step) => ({ ...buildsOn("a")(step), write: { "b.txt": step.read("a.txt") } }),
    });
    await correct("a", "new");
    expect(actor.ran()).toEqual(["a", "a1", "b", "review a"]);
    expect(actor.requests.at(-1).changed_files).toEqual(["b.txt"]);
  });

  test("one that named the other in after", async () => {
    const { correct, actor } = await planned({
      goal: split("a", "b<a", "c"),
      a: chooses("a.txt"),
      b: chooses("b.txt"),
      c: chooses("c.txt"),
    });
    await correct("a", "new");
    expect(actor.ran()).toEqual(["a", "review b"]);
  });

  test("one that was shown a choice with no files, also after that choice has grown anew", async () => {
    const { correct, actor } = await planned({
      goal: split("top", "late"),
      top: chooses("top.txt", split("db")),
      db: ({ told = "SQLite" }) => ({ choice: told }),
      late: chooses("late.txt", split("user")),
      user: chooses("user.txt"),
    });
    await correct("top", "new");
    expect(actor.ran()).toEqual(["top", "db"]);
    await correct("db", "Postgres");
    expect(actor.ran()).toEqual(["db", "review user"]);
  });
});

describe("a redo", () => {
  test("cascades, with one review each, and stops where the result is the same", async () => {
    const { correct, actor, applied } = await planned({
      goal: split("w", "r1", "r2", "r3", "r4"),
      w: chooses("w.txt"),
      r1: copies("w.txt", "1.txt"),
      r2: (step) => ({ ...copies("1.txt", "2.txt")(step), reads: ["w.txt", "1.txt"] }),
      r3: { reads: ["2.txt"], write: { "3.txt": "always the same" } },
      r4: copies("3.txt", "4.txt"),
      "review r1": "redo",
      "review r2": "redo",
      "review r3": "redo",
    });
    const result = await correct("w", "new", {}, { jobs: 4 });
    expect(actor.ran()).toEqual([
      "w",
      "review r1",
      "redo r1",
      "review r2",
      "redo r2",
      "review r3",
      "redo r3",
    ]);
    expect(result.reverted_decisions).toEqual(["DEC-002", "DEC-003", "DEC-004", "DEC-005"]);
    expect(await applied()).toMatchObject({ "1.txt": "new", "2.txt": "new" });
    expect(actor.requests.at(-1)).toMatchObject({
      reason: "so it seems",
      previous: { diff: expect.stringContaining("always") },
    });
  });

  test("keeps its children, and redoes what no longer merges", async () => {
    const withChild = (step) => ({
      ...setsLine(5)({ ...step, told: step.read("w.txt") }),
      reads: ["w.txt"],
      ...(step.kind === "decide" && split("child")),
    });
    const { correct, actor, explain, idOf } = await planned(
      {
        goal: split("w", "r", "next to it"),
        w: chooses("w.txt"),
        r: withChild,
        "next to it": setsLine(6),
        child: chooses("c.txt"),
        "review r": "redo",
      },
      { files: { f: numberedLines(10) } },
    );
    const child = await idOf("child");
    await correct("w", "new");
    expect(actor.ran()).toEqual(["w", "review r", "redo r", "redo next to it", "review child"]);
    expect(await explain("child")).toMatchObject({
      decision_id: child,
      parent_id: await idOf("r"),
    });
  });

  test("may open no subtasks", async () => {
    const { correct } = await planned({
      goal: split("w", "r"),
      w: chooses("w.txt"),
      r: { reads: ["w.txt"], ...split("x") },
      "review r": "redo",
    });
    expect(await correct("w", "new")).toMatchObject({ status: "failed", error_code: "bad_answer" });
  });

  test("asked for a third time fails the attempt, and names the cycle", async () => {
    let count = 0;
    const restless = (from, to) => () => ({
      reads: ["w.txt", from],
      write: { [to]: String(count++) },
    });
    const { correct, actor, project } = await planned({
      goal: split("w", "ping", "pong"),
      w: chooses("w.txt"),
      ping: restless("pong.txt", "ping.txt"),
      pong: restless("ping.txt", "pong.txt"),
      "review ping": "redo",
      "review pong": "redo",
    });
    const before = await project.plans.tree();
    const result = await correct("w", "new");
    expect(result).toMatchObject({ status: "failed", error_code: "review_cycle" });
    expect(result.error_message).toContain("DEC-003 (ping) → DEC-004 (pong) → DEC-003 (ping)");
    expect(actor.ran().filter((step) => step === "redo ping")).toHaveLength(2);
    expect(await project.plans.tree()).toEqual(before);
  });

  test("that was finished is not paid for again by a retry, nor is its review", async () => {
    let broken = true;
    const { correct, actor, project } = await planned({
      goal: split("w", "r1", "r2"),
      w: chooses("w.txt"),
      r1: copies("w.txt", "1.txt"),
      r2: copies("1.txt", "2.txt"),
      "review r1": "redo",
      "review r2": () => (broken ? "perhaps" : "keep"),
    });
    const failed = await correct("w", "new");
    expect(failed.error_message).toContain("The review of DEC-004 failed");
    actor.ran();
    broken = false;
    expect(await project.corrections.retry(failed.correction_id, { actor })).toMatchObject({
      status: "applied",
    });
    expect(actor.ran()).toEqual(["review r2"]);
  });
});

describe("keep", () => {
  const script = {
    goal: split("a", "declares", "adjacent"),
    a: setsLine(5, split("child")),
    declares: buildsOn("a"),
    adjacent: setsLine(6),
  };
  const files = { f: numberedLines(10) };

  test("ignores a declared link, which then leads to the replacement", async () => {
    const { correct, actor, explain, idOf } = await planned(script, { files });
    await correct("a", "new", { keep: ["DEC-003"] });
    expect(actor.ran()).toEqual(["a", "child", "adjacent"]);
    expect(await explain("declares")).toMatchObject({
      decision_id: "DEC-003",
      depends_on: [await idOf("a")],
    });
  });

  test.each([
    ["DEC-005", "it is part of DEC-002"],
    ["DEC-004", "it has an edit of f that needs DEC-002's"],
    ["DEC-002", "it is the target"],
  ])("is refused for %s: %s", async (id, why) => {
    const { correct, project } = await planned(script, { files });
    await expect(correct("a", "new", { keep: [id] })).rejects.toMatchObject({
      code: "cannot_keep",
      message: expect.stringContaining(why),
    });
    expect(await project.corrections.list()).toEqual([]);
  });
});

test("explain shows links in both directions, and earlier versions", async () => {
  const { correct, explain } = await planned({
    goal: split("w", "r"),
    w: chooses("w.txt"),
    r: copies("w.txt", "r.txt"),
  });
  await correct("w", "second");
  await correct("w", "third");
  expect(await explain("w")).toMatchObject({
    links: [{ link: "child", decision_id: "DEC-001" }],
    dependents: [{ link: "read", decision_id: "DEC-003", detail: "w.txt" }],
    earlier_versions: [{ choice: "second" }, { choice: "old" }],
  });
  expect((await explain("r")).links).toContainEqual({
    link: "read",
    decision_id: "DEC-005",
    task: "w",
    detail: "w.txt",
  });
});
