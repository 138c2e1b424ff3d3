import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { git, readFiles } from "../support/folder.js";
import { open } from "../support/project.js";
import { recording } from "../support/recording.js";

describe("a turn", () => {
  test("is a decision under the root, also if it changes no file", async () => {
    const work = await recording({ "a.txt": "a" });
    await work.start("Which database?");
    await work.tell("files_touched", { reads: [join(work.folder, "a.txt"), "/etc/hosts"] });
    await work.tell("turn_ended", {
      reply: "## SQLite\n\nIt needs no server.",
      usage: { input_tokens: 1500, output_tokens: 500 },
    });
    await work.chat("second").turn("Other", { "b.txt": "b" });
    await work.turn("Build it", { "db.txt": "db" });

    expect((await work.project.plans.tree()).decisions.slice(1)).toMatchObject([
      {
        kind: "recorded",
        parent_id: "DEC-001",
        task: "Which database?",
        choice: "It needs no server.",
        rationale: expect.stringContaining("no server"),
        reads: ["a.txt"],
        files: [],
        cost: 2,
        turn: { agent: "claude", conversation: "first", number: 1 },
      },
      { parent_id: "DEC-001", turn: { conversation: "second", number: 1 } },
      { parent_id: "DEC-001", turn: { conversation: "first", number: 2 } },
    ]);
    expect((await work.project.plans.status()).cost).toBe(2);
    expect((await work.dryRun("Which database?")).impact.review_decisions).toEqual(["DEC-004"]);
  });

  test("is redone with the conversation before it, and nothing else", async () => {
    const work = await recording();
    for (const prompt of ["one", "two", "three"]) await work.turn(prompt, { [prompt]: prompt });
    await work.chat("second").turn("other", { other: "o" });
    await work.correct("two", "Again");
    expect(work.actor.requests).toMatchObject([{ task: "two", others: [{ task: "one" }] }]);
    expect((await work.project.plans.explain("DEC-006")).turn.number).toBe(2);
  });

  test("of an agent that tells only of its end has all changes since the last one", async () => {
    const work = await recording();
    work.edit({ "a.txt": "a" });
    await work.tell("turn_ended", { prompt: "Write a", reply: "" });
    expect(await work.outline()).toEqual(["Write a: a.txt"]);
  });

  test("that fell silent long ago is closed, and gets only what it said it wrote", async () => {
    const work = await recording();
    await work.start("abandoned");
    await work.write({ "a.txt": "a" });
    work.edit({ "mine.txt": "by hand" });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    onTestFinished(() => vi.useRealTimers());
    await work.chat("second").turn("next", { "b.txt": "b" });
    expect(await work.outline()).toEqual(["outside: mine.txt", "abandoned: a.txt", "next: b.txt"]);
  });

  test("never has a pasted key stored", async () => {
    const keys = [
      `sk-ant-api03-${"a1".repeat(20)}`,
      `ghp_${"Z9".repeat(18)}`,
      `AKIA${"Q7".repeat(8)}`,
      "hunter2hunter2",
    ];
    const work = await recording();
    await work.start(`Use ${keys[0]} and ${keys[1]}, for the task-list-of-many-long-words`);
    await work.project.plans.record({ task: `Set ${keys[2]}` });
    await work.end(`It is at postgres://app:${keys[3]}@db/app`);

    expect(await work.project.plans.explain("DEC-002")).toMatchObject({
      task: "Use [masked] and [masked], for the task-list-of-many-long-words",
      choice: "It is at postgres://app:[masked]@db/app",
    });
    const stored = JSON.stringify(readFiles(join(work.folder, ".git/regraft")));
    expect(keys.filter((key) => stored.includes(key))).toEqual([]);
  });
});

describe("a long turn", () => {
  async function longTurn() {
    const work = await recording({}, { cache: { write: { cache: "corrected" } } });
    await work.start("Build it all");
    for (const task of ["db", "cache"]) {
      work.edit({ [task]: task });
      await work.project.plans.record({ task, choice: `chose ${task}` });
      await work.tell("task_finished", { task: `todo for ${task}` });
    }
    work.edit({ api: "api" });
    await work.tell("task_finished", { task: "api" });
    return work;
  }

  test("gets a child for each choice and finished task, and one for what is left", async () => {
    const work = await longTurn();
    work.edit({ rest: "rest" });
    await work.end("All built.");
    expect(await work.outline()).toEqual([
      "Build it all:",
      "db: db",
      "cache: cache",
      "api: api",
      "Finish what is left of this: Build it all: rest",
    ]);
    expect(await work.project.plans.explain("DEC-002")).toMatchObject({
      status: "live",
      choice: "All built.",
    });
    expect((await work.project.plans.explain("DEC-004")).parent_id).toBe("DEC-002");

    await work.correct("cache", "Again", { mode: "replace" });
    expect(work.actor.ran()).toEqual(["amend cache"]);
    expect(work.files()).toEqual({ api: "api", cache: "corrected", db: "db", rest: "rest" });
  });

  test("can have a part corrected while it goes on, and is not run by resume", async () => {
    const work = await longTurn();
    await work.project.plans.resume(undefined, { actor: work.actor });
    await work.correct("db", "Gone", { mode: "rollback" });
    work.edit({ db: "anew" });
    await work.end();
    expect(work.actor.ran()).toEqual([]);
    expect((await work.outline()).at(-1)).toBe("Finish what is left of this: Build it all: db");
  });
});

test("the next turn of each conversation is told once of a correction that was applied", async () => {
  const work = await recording({}, { one: { write: { "a.txt": "new" } } });
  expect(await work.turn("one", { "a.txt": "old" })).toEqual({ news: null });
  await work.correct("one", "Say new", {}, { apply: false });
  expect(await work.turn("two")).toEqual({ news: null });
  await work.project.plans.apply();

  expect((await work.turn("three")).news).toMatch(
    /In force: redo DEC-002 \("one"\).*Say new\n {2}Files changed: a\.txt/,
  );
  expect(await work.turn("four")).toEqual({ news: null });
  await work.project.plans.undo();
  const { news } = await work.chat("fresh").turn("five");
  expect([news.includes("no longer in force"), news.includes("In force")]).toEqual([true, false]);
});

test("all branches of a folder share one plan", async () => {
  const work = await recording();
  await work.turn("on main", { "a.txt": "a" });
  await work.start("branch off");
  git(work.folder, "switch", "-c", "feature");
  work.edit({ "b.txt": "b" });
  await work.end();
  git(work.folder, "switch", "main");
  await work.turn("back", { "c.txt": "c" });
  expect(await work.project.plans.list()).toMatchObject([{ plan_id: work.plan_id }]);
  expect(await work.outline()).toEqual(["on main: a.txt", "branch off: b.txt", "back: c.txt"]);
});

test("a turn that ends while a correction fails is recorded by the next command", async () => {
  const one = async () => {
    await work.turn("meanwhile", { "b.txt": "b" });
    throw new Error("no luck");
  };
  const work = await recording({}, { one });
  await work.turn("one", { "a.txt": "a" });
  await work.correct("one", "Again");
  expect(await work.outline()).toEqual(["one: a.txt"]);
  await open(work.folder);
  expect(await work.outline()).toEqual(["one: a.txt", "meanwhile: b.txt"]);
});

test("a turn that conflicts with an unapplied correction is recorded as far as it can be, and status says so", async () => {
  const work = await recording({}, { one: { write: { "a.txt": "corrected" } } });
  await work.turn("one", { "a.txt": "a" });
  await work.correct("one", "Again", {}, { apply: false });
  await work.turn("two", { "a.txt": "further", "b.txt": "b" });
  expect((await work.outline()).at(-1)).toBe("two: b.txt");
  expect((await work.project.plans.status()).capture.failures).toMatchObject([
    { message: expect.stringMatching(/a\.txt.*apply --markers/) },
  ]);
  await expect(work.project.plans.apply()).rejects.toMatchObject({ code: "conflict" });
});

test("an event that cannot be recorded is noted, loses no change, and holds up no later one", async () => {
  const work = await recording();
  await work.start("one");
  work.edit({ "a.txt": "a" });
  await work.tell("task_finished", { task: " " });
  await work.end();
  expect(await work.outline()).toEqual(["one: a.txt"]);
  expect((await work.project.plans.status()).capture).toMatchObject({
    queued: 0,
    failures: [{ message: expect.stringContaining("blank") }],
  });
});

test("what used a rolled-back name depends on the turn that brings it back", async () => {
  const work = await recording({});
  await work.turn("storage", { "db.py": "def open_db():\n    return 1\n" });
  await work.turn("api", { "api.py": "from db import open_db\n\nopen_db()\n" });
  await work.correct("storage", "Postgres", { mode: "rollback" });
  await work.turn("again", { "db.py": "def open_db():\n    return 2\n" });
  const { impact } = await work.dryRun("again");
  expect(impact.reasons).toMatchObject([{ decision_id: "DEC-003", link: "mention" }]);
});

test("an interrupted turn owns only the writes that it told of, or else its removal warns", async () => {
  const work = await recording({});
  await work.start("told");
  await work.write({ "half.txt": "half" });
  work.edit({ "notes.txt": "mine" });
  await work.start("untold");
  work.edit({ "either.txt": "whose?" });
  await work.turn("next");
  expect(await work.outline()).toEqual([
    "outside: notes.txt",
    "told: half.txt",
    "untold: either.txt",
    "next:",
  ]);
  expect((await work.dryRun("untold")).warnings).toEqual([
    expect.stringMatching(/was interrupted.*: either.txt/),
  ]);
});

test("a turn's choice is the first line of its reply that says something", async () => {
  const work = await recording({});
  await work.start("store");
  await work.end("Done!\n\n## Summary\n\n- Todos are kept in SQLite.\n- More");
  expect((await work.project.plans.tree()).decisions[1].choice).toBe("Todos are kept in SQLite.");
});

test("going back to a revision names the work that it discards", async () => {
  const work = await recording({});
  await work.turn("later", { "later.txt": "x" });
  const { warnings } = await work.project.plans.undo(undefined, { to: 1 });
  expect(warnings).toEqual([
    `Discarded DEC-002, which changed later.txt. \`agents plan redo ${work.plan_id}\` brings that back.`,
  ]);
});
