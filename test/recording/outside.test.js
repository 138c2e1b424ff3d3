import { describe, expect, test } from "vitest";
import { dump, openDatabase } from "../support/database.js";
import { numberedLines } from "../support/folder.js";
import { recording } from "../support/recording.js";

const lines = (replaced) => ({ f: numberedLines(20, replaced) });

/** Turn "one" has set line 5. */
async function afterOne(script) {
  const work = await recording(lines(), script);
  await work.turn("one", lines({ 5: "turn" }));
  return work;
}

test("unrecorded work is counted by a dry run, and stored by the real one, so that the redo sees it", async () => {
  const work = await afterOne({ one: ({ read }) => ({ write: { copy: read("notes") } }) });
  work.edit({ notes: "today's", ...lines({ 5: "turn", 15: "mine" }) });
  const database = openDatabase(work.folder);
  const before = dump(database);
  expect(await work.dryRun("one")).toMatchObject({
    impact: { excluded_decisions: ["DEC-001"] },
    warnings: [expect.stringContaining("outside decision: f, notes")],
  });
  await expect(work.correct("one", " ")).rejects.toMatchObject({ code: "invalid_guidance" });
  expect(dump(database)).toEqual(before);

  await work.correct("one", "Again");
  expect(work.files()).toEqual({ copy: "today's", notes: "today's", ...lines({ 15: "mine" }) });
});

test("an outside decision cannot be corrected or included, and outlasts a revert of the root", async () => {
  const work = await afterOne();
  work.edit({ mine: "m" });
  const { decision_id } = await work.project.plans.record({ task: "By hand", outside: true });
  await expect(work.correct("By hand", "x")).rejects.toMatchObject({ code: "outside_decision" });
  await expect(work.correct("one", "x", { include: [decision_id] })).rejects.toMatchObject({
    code: "outside_decision",
  });

  await work.correct("The work in this folder", "Start over");
  expect(work.actor.ran()).toEqual(["The work in this folder", "one"]);
  expect(await work.project.plans.explain(decision_id)).toMatchObject({
    status: "live",
    parent_id: "DEC-004",
  });
  expect(work.files().mine).toBe("m");
});

test("consecutive ones count as their net change, so an edit that was put back is no conflict", async () => {
  const work = await afterOne();
  for (const line of ["tried", "turn"]) {
    work.edit({ ...lines({ 5: line }), [line]: line });
    await work.project.plans.record({ task: `By hand: ${line}`, outside: true });
  }
  expect(await work.correct("one", "Gone", { mode: "rollback" })).toMatchObject({
    status: "applied",
  });
  expect(work.files()).toEqual({ ...lines(), tried: "tried", turn: "turn" });
  expect((await work.outline()).slice(1)).toEqual(["outside: tried", "outside: turn"]);
});

describe("a rollback that the user's own edit is in the way of", () => {
  test("names it, and changes no file", async () => {
    const work = await afterOne();
    work.edit(lines({ 5: "mine" }));
    expect((await work.dryRun("one", { mode: "rollback" })).warnings[0]).toMatch(
      /own edits of f.*--markers/,
    );
    expect(await work.correct("one", "Gone", { mode: "rollback" })).toMatchObject({
      status: "failed",
      error_code: "conflict",
      error_message: expect.stringContaining("edits of f"),
    });
    expect(work.files()).toEqual(lines({ 5: "mine" }));
  });

  test("writes markers when asked to, and keeps a file that would have gone", async () => {
    const work = await afterOne();
    await work.turn("two", { ...lines({ 5: "turn", 15: "two" }), made: "by the turn" });
    work.edit({ ...lines({ 5: "turn", 15: "mine" }), made: "by hand" });
    await work.correct("two", "Gone", { mode: "rollback" }, { markers: true });
    expect(work.files()).toEqual({
      made: "by hand",
      f: expect.stringMatching(/<{7} yours\nmine\n={7}\nline 15\n>{7} plan/),
    });
  });
});

describe("undo --to", () => {
  test("discards later turns, and keeps outside decisions", async () => {
    const work = await afterOne();
    await work.turn("two", { two: "2" });
    work.edit(lines({ 5: "turn", 15: "mine" }));
    await work.turn("three", { three: "3" });
    await work.project.plans.undo(undefined, { to: 1 });
    expect(await work.outline()).toEqual(["outside: f"]);
    expect(work.files()).toEqual(lines({ 15: "mine" }));
    await work.project.plans.redo();
    expect(work.files()).toEqual({ ...lines({ 5: "turn", 15: "mine" }), two: "2", three: "3" });
  });

  test("is refused where one would not merge", async () => {
    const work = await afterOne();
    work.edit(lines({ 5: "mine" }));
    await work.turn("two");
    await expect(work.project.plans.undo(undefined, { to: 1 })).rejects.toMatchObject({
      code: "conflict",
      message: expect.stringContaining("DEC-003 holds your own edits of f"),
    });
    expect(work.files()).toEqual(lines({ 5: "mine" }));
  });
});
