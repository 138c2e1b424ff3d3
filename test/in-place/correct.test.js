import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooses, planned } from "../support/planned.js";
import { idsByTask, split } from "../support/project.js";
import { recording } from "../support/recording.js";
import { filesWith, rewrites, store, story, text } from "./story.js";

const HAS_NO_TRACE = "! grep -r memoryStore --include=*.js .";

test("one step edits the newest files, and each decision takes its part of the edit", async () => {
  const work = await story({ store: rewrites() });
  const { ids, actor } = work;
  const result = await work.inPlace("store");
  expect(result).toMatchObject({
    status: "applied",
    strategy: "in-place",
    reverted_decisions: [ids.store],
    adapted_decisions: [ids.app, ids.docs],
    leftovers: [],
    warnings: [],
  });
  expect(actor.ran()).toEqual(["edit store"]);
  expect(actor.requests[0]).toMatchObject({
    mode: "revert",
    verify: null,
    failure: null,
    previous: { decision_id: ids.store },
    guidance: [{ text: "Use Redis", rejected: "Added store.js" }],
    others: [{ task: "app" }, { task: "docs" }],
    places: [
      { path: "store.js", start: 1, end: 3, why: "written", decision_id: ids.store },
      { path: "README.md", start: 2, end: 2, why: "uses memorystore", decision_id: ids.docs },
      { path: "app.js", start: 1, end: 1, decision_id: ids.app },
      { path: "app.js", start: 7, end: 7, decision_id: ids.app },
    ],
  });
  expect(work.files()).toEqual(filesWith("redis"));
  expect(await idsByTask(work.project)).toEqual({ ...ids, store: result.new_decisions[0] });
  for (const task of ["store", "app", "port", "docs"])
    expect(await work.patchOf(task)).not.toContain("memory");
});

test("the tree can be corrected again, by the names that the edit brought in", async () => {
  const renamed = { "app.js": text("export function openApp() {}") };
  const work = await recording(
    {},
    { store: { write: { "store.js": store("redis"), ...renamed } } },
  );
  await work.turn("store", { "store.js": store("memory") });
  await work.turn("app", { "app.js": text("export function startApp() {}") });
  await work.correct("store", "Use Redis", { strategy: "in-place" });
  await work.turn("main", { "main.js": text('import { openApp } from "./app.js";', "openApp();") });

  const { impact } = await work.dryRun("app", { mode: "rollback" });
  expect(impact.reasons).toMatchObject([{ link: "mention" }]);
  await work.correct("main", "Drop it", { mode: "rollback" });
  await work.correct("app", "Drop it", { mode: "rollback" });
  expect(work.files()).toEqual({ "store.js": store("redis") });
});

test("it is undone and redone exactly, and is in the audit trail", async () => {
  const work = await story({ store: rewrites() });
  const { plans, corrections } = work.project;
  const before = await plans.tree();
  await work.inPlace("store");
  const after = await plans.tree();

  await plans.undo();
  expect([await plans.tree(), work.files()]).toEqual([before, filesWith("memory")]);
  await plans.redo();
  expect([await plans.tree(), work.files()]).toEqual([after, filesWith("redis")]);
  expect(await corrections.list()).toMatchObject([
    {
      strategy: "in-place",
      attempts: [{ details: { adapted_decisions: [work.ids.app, work.ids.docs] } }],
    },
  ]);
});

test("a decision that the answer gives a new choice is replaced, in its position", async () => {
  const work = await story({
    store: ({ idOf }) => ({
      ...rewrites(),
      updates: [{ decision_id: idOf("docs"), choice: "Redis docs" }],
    }),
  });
  const result = await work.inPlace("store");
  expect(result).toMatchObject({
    reverted_decisions: [work.ids.store, work.ids.docs],
    adapted_decisions: [work.ids.app],
  });
  expect(await work.project.plans.explain(result.new_decisions[1])).toMatchObject({
    choice: "Redis docs",
    supersedes: work.ids.docs,
    files: ["README.md"],
  });
});

test("a replace shows no step its choice as rejected", async () => {
  const work = await story({ store: rewrites() });
  await work.inPlace("store", { mode: "replace" });
  await work.correct("logo", "Bigger");
  expect(work.actor.requests.map(({ guidance }) => guidance[0].rejected)).toEqual([null, null]);
});

test("the user's own edits are in the files, and what lies on them goes to a new child", async () => {
  const mine = (kind) => text(`${kind}Store(); // mine`);
  const work = await story({
    store: ({ read }) => ({
      write: { ...rewrites().write, "mine.js": read("mine.js").replace("memory", "redis") },
    }),
  });
  work.edit({ "mine.js": mine("memory") });
  const { new_decisions } = await work.inPlace("store");
  expect(work.files()).toEqual({ ...filesWith("redis"), "mine.js": mine("redis") });
  expect(await work.project.plans.explain(new_decisions[1])).toMatchObject({
    kind: "edit",
    parent_id: new_decisions[0],
    files: ["mine.js"],
  });
  await work.project.plans.undo();
  expect(work.files()).toEqual({ ...filesWith("memory"), "mine.js": mine("memory") });
});

test("a formatter takes no part of the edit, so removing it keeps the correction", async () => {
  const work = await recording({}, { store: { write: { "a.js": text('use("redis");') } } });
  await work.turn("store", { "a.js": text("use( 'memory' )") });
  await work.turn("format", { "a.js": text('use("memory");') });
  expect(await work.correct("store", "x", { strategy: "in-place" })).toMatchObject({
    adapted_decisions: [],
  });
  await work.correct("format", "x", { mode: "rollback" });
  expect(work.files()["a.js"]).toContain("redis");
});

test("a decision that the user keeps takes no part of the edit", async () => {
  const work = await story({ store: rewrites() });
  const result = await work.inPlace("store", { keep: [work.ids.docs] });
  expect(result.adapted_decisions).toEqual([work.ids.app]);
  expect([await work.patchOf("docs"), work.files()]).toEqual([
    expect.stringContaining("memory"),
    filesWith("redis"),
  ]);
});

test("a decision that the user includes adds its places, and is not superseded", async () => {
  const work = await story();
  const { places, impact } = await work.dryRun("store", {
    strategy: "in-place",
    include: [work.ids.logo],
  });
  expect(places).toContainEqual(expect.objectContaining({ path: "logo.txt" }));
  expect(impact).toMatchObject({
    affected_decisions: [work.ids.store],
    review_decisions: expect.arrayContaining([work.ids.logo]),
  });
});

test("a column that a later turn uses in SQL is found", async () => {
  const work = await recording({ "schema.sql": text("CREATE TABLE todo (", "  id INTEGER", ");") });
  await work.turn("column", {
    "schema.sql": text("CREATE TABLE todo (", "  urgency INTEGER,", "  id INTEGER", ");"),
  });
  await work.turn("data", { "data.sql": text("INSERT INTO todo (id, URGENCY) VALUES (1, 2);") });
  await work.turn("other", { "other.sql": text("SELECT id FROM todo;") });
  const { data, column } = await idsByTask(work.project);
  const { impact, places } = await work.dryRun("column", { strategy: "in-place" });
  expect(impact.reasons).toEqual([
    { decision_id: data, link: "mention", via: column, detail: "urgency" },
  ]);
  expect(places.map(({ path }) => path)).toEqual(["schema.sql", "data.sql"]);
});

test("a plain word that is all over the project makes places only if the user says it", async () => {
  const work = await recording({});
  await work.turn("first", { "a.js": text("const basket = openShop();") });
  await work.turn("many", { "b.js": text(...Array(9).fill("show(basket);")) });
  await work.turn("one", { "c.js": text("openShop();") });
  const paths = async (guidance) =>
    (await work.dryRun("first", { strategy: "in-place", guidance })).places.map(({ path }) => path);
  expect(await paths("Open it later")).toEqual(["a.js", "c.js"]);
  expect(await paths("Call the basket a cart")).toEqual(["a.js", "b.js", "c.js"]);
});

test("places follow a rename, and mark what was written over or deleted", async () => {
  const lines = [..."abcdefghijklmnop"].map((letter) => `line ${letter}`);
  const first = lines.toSpliced(1, 0, "one", "two").toSpliced(14, 1);
  const work = await recording({ "old.txt": text(...lines) });
  await work.turn("first", { "old.txt": text(...first) });
  await work.turn("move", { "old.txt": null, "new.txt": text(...first.with(2, "TWO!")) });
  const { places } = await work.dryRun("first", { strategy: "in-place" });
  expect(places).toMatchObject([
    { path: "new.txt", start: 2, end: 2, why: "written" },
    { path: "new.txt", start: 3, end: 3, why: "rewritten" },
    { path: "new.txt", start: 15, end: 15, why: "deleted" },
  ]);
});

describe("leftovers", () => {
  test("are sent back once, to the files as the actor left them", async () => {
    const work = await story({
      store: ({ failure, read }) => {
        if (!failure) return rewrites(["store.js", "app.js"]);
        expect(read("store.js")).toBe(store("redis"));
        return rewrites(["README.md"]);
      },
    });
    expect(await work.inPlace("store")).toMatchObject({ leftovers: [], warnings: [] });
    expect(work.actor.requests.map(({ failure }) => failure)).toEqual([
      null,
      expect.stringContaining("README.md:2: Call memoryStore to begin."),
    ]);
  });

  test("that remain are a warning, and are in the result", async () => {
    const work = await story({
      store: ({ failure }) => rewrites(failure ? ["app.js"] : ["store.js"]),
    });
    expect(await work.inPlace("store")).toMatchObject({
      status: "applied",
      leftovers: [{ path: "README.md", line: 2, text: "Call memoryStore to begin." }],
      warnings: [expect.stringContaining("README.md:2")],
    });
    expect(work.actor.ran()).toHaveLength(2);
  });

  test.each([
    ["8080", 1],
    ["300", 0],
  ])("the number %s makes %i", async (number, count) => {
    const work = await recording({}, { port: { write: { "a.js": text("listen(1);") } } });
    await work.turn("port", { "a.js": text(`listen(${number});`) });
    await work.turn("other", { "b.js": text(`connect(${number});`) });
    expect((await work.correct("port", "x", { strategy: "in-place" })).leftovers).toHaveLength(
      count,
    );
  });

  test("include the target's other code, for a name that the user said", async () => {
    const leftoversFor = async (guidance) => {
      const work = await recording({}, { host: { write: { "a.js": text("open(pagehost);") } } });
      await work.turn("host", {
        "a.js": text("open(gisthost);"),
        "b.js": text("close(gisthost);"),
      });
      return (await work.correct("host", guidance, { strategy: "in-place" })).leftovers;
    };
    expect(await leftoversFor("Not gisthost")).toMatchObject([{ path: "b.js" }]);
    expect(await leftoversFor("Open the other one")).toEqual([]);
  });

  test("do not include a name that the target's code still uses", async () => {
    const work = await story({
      store: { write: { "store.js": store("memory").replace("()", "(size)") } },
    });
    expect(await work.inPlace("store", { mode: "replace" })).toMatchObject({ leftovers: [] });
    expect(work.actor.ran()).toHaveLength(1);
  });

  test("are warned of when removing an adapted decision brings them back", async () => {
    const both = (kind) => store(kind) + text(`export const shared = ${kind}Store();`);
    const work = await recording({}, { store: { write: { "store.js": both("redis") } } });
    await work.turn("store", { "store.js": store("memory") });
    await work.turn("share", { "store.js": both("memory") });
    await work.correct("store", "Use Redis", { strategy: "in-place" });

    const back = {
      leftovers: [
        { path: "store.js", line: 1 },
        { path: "store.js", line: 2 },
      ],
      warnings: [expect.stringContaining("brings back")],
    };
    expect(await work.dryRun("share", { mode: "rollback" })).toMatchObject(back);
    expect(await work.correct("share", "Drop it", { mode: "rollback" })).toMatchObject(back);
  });
});

describe("the check", () => {
  test("goes back to the actor, which is told its command", async () => {
    const work = await story({
      store: ({ failure }) => rewrites(failure ? undefined : ["store.js"]),
    });
    expect(await work.inPlace("store", {}, { verify: HAS_NO_TRACE })).toMatchObject({
      verify: "passed",
    });
    expect(work.actor.requests).toMatchObject([
      { verify: HAS_NO_TRACE, failure: null },
      { failure: expect.stringMatching(/README.md:2.*exited with 1/s) },
    ]);
  });

  test("at most twice; then nothing has changed, and a retry starts from the edit", async () => {
    let tries = 0;
    const work = await story({
      store: () => ({ write: { ...rewrites().write, tries: `${++tries}` } }),
    });
    const before = await work.project.plans.tree();
    const result = await work.inPlace("store", {}, { verify: "test ! -e tries" });
    expect(result).toMatchObject({
      status: "failed",
      error_code: "verify_failed",
      verify: "failed",
    });
    expect([tries, await work.project.plans.tree(), work.files()]).toEqual([
      3,
      before,
      filesWith("memory"),
    ]);

    const retry = (more) =>
      work.project.corrections.retry(result.correction_id, { actor: work.actor, ...more });
    expect([(await retry()).error_code, tries]).toEqual(["verify_failed", 5]);
    const again = await retry({ verify: false });
    expect([again.status, tries, work.files()]).toEqual([
      "applied",
      5,
      { ...filesWith("redis"), tries: "5" },
    ]);
  });

  test("runs where the actor has not been", async () => {
    const work = await recording(
      { ".gitignore": "deps/\n" },
      {
        a: ({ folder }) => {
          expect(existsSync(join(folder, "deps"))).toBe(true);
          writeFileSync(join(folder, "deps/slipped"), "");
          return { write: { a: "new" } };
        },
      },
    );
    await work.turn("a", { a: "old" });
    const options = { setup: "mkdir deps", verify: "test -e deps/slipped" };
    for (const _ of [1, 2]) {
      expect(await work.correct("a", "x", { strategy: "in-place" }, options)).toMatchObject({
        verify: "failed",
      });
    }
  });

  test("sees generated files that have been rebuilt", async () => {
    const work = await recording({}, { a: { write: { a: "new" } } });
    await work.turn("a", { a: "old", lock: "old" });
    work.project.settings.set("generated", "lock");
    work.project.settings.set("regenerate", "cp a lock");
    await work.correct("a", "x", { strategy: "in-place" }, { verify: "cmp a lock" });
    expect(work.files()).toEqual({ a: "new", lock: "new" });
  });
});

test.each([
  [
    "changes nothing",
    { rationale: "It is right as it is" },
    /changed no file.*It is right as it is/,
  ],
  [
    "updates an unknown decision",
    { ...rewrites(), updates: [{ decision_id: "DEC-99", choice: "x" }] },
    /DEC-099/,
  ],
  ["opens subtasks", { ...rewrites(), ...split("more") }, /cannot open subtasks/],
])("a step that %s fails with the cause, and changes nothing", async (_, answer, cause) => {
  const work = await story({ store: answer });
  const before = await work.project.plans.tree();
  expect(await work.inPlace("store")).toMatchObject({
    status: "failed",
    error_message: expect.stringMatching(cause),
  });
  expect([await work.project.plans.tree(), work.files()]).toEqual([before, filesWith("memory")]);
});

test("a rollback in place has the actor take the feature out, and mend what used it", async () => {
  const write = { "store.js": null, "app.js": text("listen(8080);"), "README.md": text("# Notes") };
  const work = await story({ store: { choice: "No store", write } });
  expect(await work.inPlace("store", { mode: "rollback" })).toMatchObject({ status: "applied" });
  expect(work.actor.requests).toMatchObject([{ kind: "edit", mode: "rollback" }]);
  expect(work.files()).toEqual({
    "app.js": text("listen(8080);"),
    "README.md": text("# Notes"),
    "logo.txt": "logo\n",
  });
});

describe("the strategy", () => {
  const MODEL = { actor: "openai-compatible:any" };
  const plan = async () => {
    const work = await planned({ goal: split("a", "b"), a: chooses("a"), b: split("b1") });
    const report = async (task, input, options) =>
      work.project.corrections.generateDryRunReport(
        { target_decision_id: await work.idOf(task), guidance: "x", ...input },
        options,
      );
    return { ...work, report };
  };

  test("is chosen from the mode, the target and the actor", async () => {
    const { report, actor } = await plan();
    for (const [task, mode, options, strategy] of [
      ["a", "revert", MODEL, "in-place"],
      ["a", "revert", { actor: "claude" }, "in-place"],
      ["b", "replace", MODEL, "in-place"],
      ["b", "revert", MODEL, "rebuild"],
      ["goal", "revert", MODEL, "rebuild"],
      ["a", "revert", { actor: "command:true" }, "rebuild"],
      ["a", "revert", { actor }, "rebuild"],
      ["a", "revert", {}, "rebuild"],
      ["a", "rollback", MODEL, "rebuild"],
      ["a", "append", MODEL, null],
    ]) {
      expect((await report(task, { mode }, options)).strategy, `${mode} ${task}`).toBe(strategy);
    }
  });

  test("can be a setting, which never makes a removal call an actor", async () => {
    const { report, project } = await plan();
    project.settings.set("strategy", "in-place");
    expect(await report("b")).toMatchObject({
      strategy: "in-place",
      forecasts: { "in-place": { steps: 1 }, rebuild: { steps: 2 } },
    });
    expect((await report("b", { strategy: "auto" })).strategy).toBe("rebuild");
    expect((await report("b", { mode: "rollback" })).strategy).toBe("rebuild");
  });

  test.each([
    [{ mode: "append", strategy: "in-place" }, /cannot be made in place/],
    [{ strategy: "rebuild", use: "edits" }, /cannot use work/],
    [{ strategy: "quick" }, /auto, in-place or rebuild/],
    [{ choice: "x" }, /only with the work to use/],
  ])("%j is refused", async (input, cause) => {
    await expect((await plan()).report("a", input)).rejects.toThrow(cause);
  });
});
