// The branch of a recorded plan: the user's own commits, as they would be with the right choice.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { git, makeFolder, numberedLines, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { rollBack } from "./oracle.js";
import { commit, imported, line, stateOf } from "./repository.js";

const app = (lines) => numberedLines(20, lines);
const BASE = { "app.js": app(), "README.md": "Todos\n" };
const STORE = "Choose how todos are stored";

/** A folder on the branch `topic`, whose first turn made the wrong choice. */
async function day(script) {
  const work = await recording(BASE, script);
  const { folder, project } = work;
  git(folder, "switch", "-c", "topic");
  await work.turn(STORE, { "db.js": "use json\n", "app.js": app({ 2: "open json" }) });
  return {
    ...work,
    commit: (message, ...flags) => commit(folder, message, {}, ...flags),
    /** Corrects the first turn in place, in the files as they are. */
    fix() {
      const wrong = Object.entries(work.files()).filter(([, text]) => text.includes("json"));
      work.edit(
        Object.fromEntries(wrong.map(([path, it]) => [path, it.replaceAll("json", "sql")])),
      );
      return work.correct(STORE, "Use SQL", { use: "edits" });
    },
    ship: (options) => project.plans.apply(undefined, { branch: "new", ...options }),
    subjects: (range = "main..new") =>
      line(folder, "log", "--reverse", "--first-parent", "--format=%s", range).split("\n"),
    show: (name) => git(folder, "show", name),
    patches: (range = "main..new") => git(folder, "log", "-p", "--format=", range),
    /** Adds a teammate's commit to a branch that is not checked out. */
    teammate(files, branch = "main") {
      const clone = `${folder}-${Math.random()}`;
      git(folder, "clone", "-b", branch, ".", clone);
      commit(clone, "Teammate's work", files, "--author=Tam <tam@example.com>");
      git(clone, "-c", "user.email=tam@example.com", "commit", "--amend", "--no-edit");
      git(folder, "fetch", clone, `${branch}:${branch === "main" ? "main" : "theirs"}`);
      return line(clone, "rev-parse", "HEAD");
    },
  };
}

test("commits keep their grouping, words, authors and dates, and the wrong choice is in none", async () => {
  const work = await day();
  const { folder } = work;
  await work.turn("continue", { "app.js": app({ 2: "open json", 8: "list" }) });
  work.commit(
    "Add storage\n\nWith a body.",
    "--author=Zoë <z@example.com>",
    "--date=2001-02-03T04:05:06+07:00",
  );
  await work.turn("yes do that", { "app.js": app({ 2: "open json", 8: "list", 14: "save json" }) });
  work.edit({ "README.md": "Todos, by hand\n" });
  work.commit("Save todos");
  await work.fix();
  const before = stateOf(folder, /\/objects\/|refs\/heads\/new$/);

  const result = await work.ship();
  expect(stateOf(folder, /\/objects\/|refs\/heads\/new$/)).toEqual(before);
  const log = (range) => git(folder, "log", "--format=%an %ae %ai %B", range);
  expect(log("main..new")).toBe(log("main..topic"));
  expect(work.patches()).not.toContain("json");
  expect(work.show("new~1:app.js")).toBe(app({ 2: "open sql", 8: "list" }));
  expect(git(folder, "diff", "new")).toBe("");
  expect(result).toMatchObject({
    base: { commit: line(folder, "rev-parse", "main"), subject: "Start" },
    commits: [{ source_commit: line(folder, "rev-parse", "topic~1") }, { subject: "Save todos" }],
    ...{ dropped: [], left_out: [], warnings: [] },
  });
});

test.each([
  ["a rebase", ["rebase", "main"], ["Add storage", "List todos"]],
  ["a merge", ["merge", "-m", "Merge main", "main"], ["Add storage", "Merge main", "List todos"]],
])("after %s a teammate's commit is in the base", async (_, command, subjects) => {
  const work = await day();
  work.commit("Add storage");
  const theirs = work.teammate({ "app.js": app({ 18: "theirs" }), "theirs.js": "t\n" });
  git(work.folder, ...command);
  await work.turn("list", { "app.js": app({ 2: "open json", 8: "list", 18: "theirs" }) });
  work.commit("List todos");
  await work.fix();

  await work.ship();
  expect(line(work.folder, "merge-base", "main", "new")).toBe(theirs);
  expect(work.subjects()).toEqual(subjects);
  expect(work.patches()).not.toMatch(/json|^\+theirs/m);
  expect(git(work.folder, "diff", "new")).toBe("");
});

test("a commit may hold a part of a turn, and the rest stays for the next", async () => {
  const work = await day();
  const whole = app({ 2: "open json", 8: "read json", 9: "list", 14: "write json" });
  await work.turn("Read and write them", { "app.js": whole });
  work.edit({ "app.js": app({ 2: "open json", 8: "read json" }) });
  work.commit("Read todos");
  work.edit({ "app.js": whole });
  await work.fix();

  await work.ship();
  expect(work.subjects()).toEqual(["Read todos", "Read and write them"]);
  expect(work.show("new~1:app.js")).toBe(app({ 2: "open sql", 8: "read sql" }));
  expect(git(work.folder, "diff", "new")).toBe("");
});

test.each([
  ["is corrected word by word", "reopen json", "open sql", []],
  [
    "is named where that fails",
    "open(json)",
    "open json",
    [expect.stringContaining('"Add storage"')],
  ],
])("a line that a later turn rewrote %s", async (_, rewritten, first, warnings) => {
  const work = await day();
  work.commit("Add storage");
  await work.turn("rewrite", { "app.js": app({ 2: rewritten }) });
  work.commit("Rewrite it");
  await work.fix();
  expect(await work.ship()).toMatchObject({ warnings });
  expect(work.show("new~:app.js")).toBe(app({ 2: first }));
  expect(git(work.folder, "diff", "new")).toBe("");
});

test("a fix-up commit and a commit that a removal empties go, and are named", async () => {
  const work = await day();
  const first = work.commit("Add storage");
  await work.turn("cache", { "cache.js": "c\n" });
  const cache = work.commit("Add a cache");
  await work.turn("list", { "list.js": "l\n" });
  work.commit("List todos");
  await work.correct("cache", "No cache", { mode: "rollback" });
  const fixup = work.commit("Drop the cache");

  const { commits, dropped } = await work.ship();
  expect(commits).toMatchObject([{ commit: first }, { subject: "List todos" }]);
  expect(dropped).toEqual([
    { commit: cache, subject: "Add a cache", reason: "removed" },
    { commit: fixup, subject: "Drop the cache", reason: "fixup" },
  ]);
  expect(git(work.folder, "diff", "topic", "new")).toBe("");
});

test("a rebuilt turn goes back into the commit that held it", async () => {
  const work = await day({ [STORE]: { write: { "sql.js": "use sql\n" } } });
  work.commit("Add storage");
  await work.turn("style", { "style.css": "s\n" });
  work.commit("Add a style");
  await work.correct(STORE, "Use SQL", { strategy: "rebuild" });
  work.commit("fixup! Add storage");

  await work.ship();
  expect(work.subjects()).toEqual(["Add storage", "Add a style"]);
  expect(line(work.folder, "diff", "--name-only", "main", "new~1")).toBe("sql.js");
  expect(git(work.folder, "diff", "topic", "new")).toBe("");
});

test("an undone correction leaves the commits as they are", async () => {
  const work = await day();
  const tip = work.commit("Add storage");
  await work.fix();
  await work.project.plans.undo();
  expect((await work.ship()).commits).toMatchObject([{ commit: tip }]);
});

test("uncommitted turns get subjects that say what they did", async () => {
  const work = await day();
  const turn = async (prompt, written, reply) => {
    await work.start(prompt);
    work.edit(written);
    await work.end(reply);
  };
  await turn("continue", { "a.js": "json\n" }, "Added the list view. Shall I add a delete button?");
  await turn("yes do that", { "b.js": "b\n" }, "Done.");
  await turn("ok", { "c.js": "c\n" }, "Done.");
  await work.fix();

  await work.ship();
  expect(work.subjects()).toEqual([
    STORE,
    "Added the list view",
    "Add a delete button",
    "Added c.js",
  ]);
  expect(work.patches()).not.toContain("json");
});

describe("the user's other uncommitted changes", () => {
  test("stay out and are named, unless all are asked for", async () => {
    const work = await day();
    work.commit("Add storage");
    await work.fix();
    work.edit({ "notes.txt": "mine\n", "README.md": "wip\n", "db.js": "use sql\nwip\n" });
    await work.turn("Add a list view", { "list.js": "l\n" });

    expect((await work.ship()).left_out).toEqual(["README.md", "db.js", "notes.txt"]);
    expect(work.patches()).not.toMatch(/mine|wip|json/);
    expect((await work.ship({ branch: "all", all: true })).left_out).toEqual([]);
    git(work.folder, "add", "--all");
    expect(git(work.folder, "diff", "--cached", "all")).toBe("");
  });

  test("come first where a turn built on them before the plan began", async () => {
    const work = await recording(BASE);
    work.edit({ "draft.js": "mine\n", "notes.txt": "mine\n" });
    await work.project.plans.new("dirty");
    await work.turn("Finish the draft", { "draft.js": "mine\nmore\n" });
    expect(await work.project.plans.apply(undefined, { branch: "new" })).toMatchObject({
      commits: [
        { subject: expect.stringContaining("uncommitted") },
        { subject: "Finish the draft" },
      ],
      left_out: ["notes.txt"],
    });
  });

  test("go along where the work needs them, but an ignored file never does", async () => {
    const work = await day();
    work.edit({ "helper.js": "export function formatTodo() {}\n" });
    await work.turn("Use the helper", {
      "view.js": 'import { formatTodo } from "./helper.js";\nformatTodo();\n',
      "local.cfg": "secret\n",
    });
    await work.turn("Ignore the config", { ".gitignore": "local.cfg\n" });
    work.edit({ "db.js": null, "store.js": "use json\n" });
    await work.ship();
    expect(line(work.folder, "ls-tree", "--name-only", "new").split("\n")).toEqual(
      ".gitignore README.md app.js helper.js store.js view.js".split(" "),
    );
    expect(work.patches()).not.toContain("secret");
  });
});

test("turns on another branch stay there", async () => {
  const work = await day();
  work.commit("Add storage");
  git(work.folder, "switch", "-c", "other", "main");
  await work.turn("Add a logo", { "logo.svg": "l\n" });
  await work.ship();
  expect(work.subjects()).toEqual(["Add a logo"]);
});

test("a branch that was merged into main keeps its commits", async () => {
  const work = await day();
  work.commit("Add storage");
  git(work.folder, "switch", "main");
  git(work.folder, "merge", "--no-ff", "-m", "Merge topic", "topic");
  await work.fix();
  await work.ship();
  expect(line(work.folder, "log", "--format=%s", "--topo-order", "new")).toBe(
    "Merge topic\nAdd storage\nStart",
  );
  expect(work.patches("new")).not.toContain("json");
});

describe("work that others have", () => {
  test("in the trunk is corrected by a commit on top, or in place with a base", async () => {
    const work = await day();
    work.commit("Add storage");
    git(work.folder, "update-ref", "refs/remotes/origin/main", "HEAD");
    await work.turn("list", { "list.js": "l\n" });
    work.commit("List todos");
    await work.fix();

    expect((await work.ship()).warnings).toEqual([
      expect.stringContaining("already in origin/main"),
    ]);
    expect(work.subjects("origin/main..new")).toEqual(["Use SQL", "List todos"]);
    const { warnings } = await work.ship({ branch: "deep", base: "main" });
    expect(warnings).toEqual([expect.stringContaining("pushed to origin/main")]);
    expect(work.subjects("main..deep")).toEqual(["Add storage", "List todos"]);
    expect(git(work.folder, "diff", "new", "deep")).toBe("");
    await expect(work.ship({ branch: "x", base: "nope" })).rejects.toThrow("not a commit");
  });

  test("under a teammate's commit is corrected by the user's own fix-up", async () => {
    const work = await day();
    work.commit("Add storage");
    const theirs = work.teammate({ "theirs.js": "t\n" }, "topic");
    git(work.folder, "merge", "theirs");
    await work.fix();
    const fixup = work.commit("Move to SQL");
    expect(await work.ship()).toMatchObject({
      base: { commit: theirs },
      commits: [{ commit: fixup }],
      dropped: [],
    });
  });
});

test("a plan that came from another clone is shipped on that clone's commits", async () => {
  const work = await day();
  work.commit("Add storage");
  await work.turn("Add a list view", { "list.js": "json\n" });
  work.edit({ "notes.txt": "mine\n" });
  await work.turn("look");
  await work.fix();
  const clone = makeFolder();
  git(clone, "clone", "-b", "main", work.folder, ".");
  git(clone, "switch", "topic");
  git(clone, "remote", "remove", "origin");
  const bundle = join(makeFolder(), "plan.bundle");
  await agentsIn(work.folder)("plan", "export", "--bundle", bundle);
  await agentsIn(clone)("plan", "import", "--bundle", bundle);

  const { json } = await agentsIn(clone)("plan", "apply", "--branch", "new", "-f", "json");
  expect(json.commits.map(({ subject }) => subject)).toEqual(["Add storage", "Add a list view"]);
  expect(git(clone, "log", "-p", "main..new")).not.toMatch(/json|mine/);
});

test("a plan of imported commits goes on with the turns that were recorded in it", async () => {
  const { folder, project, ids } = await imported(BASE, {
    "Add a cache": { "cache.js": "c\n" },
    "Add storage": { "db.js": "d\n" },
  });
  writeFiles(folder, { "list.js": "l\n" });
  await project.plans.record({ task: "Add a list" });
  commit(folder, "List todos");
  writeFiles(folder, { "due.js": "d\n" });
  await project.plans.record({ task: "Add due dates" });
  await rollBack(project, ids["Add a cache"]);
  expect(await project.plans.apply(undefined, { branch: "new" })).toMatchObject({
    commits: ["Add storage", "List todos", "Add due dates"].map((subject) => ({ subject })),
    dropped: [{ subject: "Add a cache" }],
  });
});

test("line endings are converted as in any commit", async () => {
  const work = await day();
  git(work.folder, "config", "core.autocrlf", "true");
  await work.turn("more", { "win.txt": "a\r\njson\r\n" });
  work.commit("Add storage");
  await work.fix();
  await work.ship();
  expect(work.subjects()).toEqual(["Add storage"]);
  expect(work.show("new:win.txt")).toBe("a\nsql\n");
});

describe("a check", () => {
  const verify = "test ! -e uses.js || test -e used.js";
  async function broken() {
    const work = await day();
    work.commit("Add storage");
    await work.turn("use", { "uses.js": "u\n" });
    work.commit("Use it\n\nWhy.\n\nRefs: #1");
    await work.turn("define", { "used.js": "d\n" });
    work.commit("Define it", "--author=Zoë <z@example.com>");
    await work.fix();
    return work;
  }

  test("folds a commit that fails into the next, with both messages and authors", async () => {
    const work = await broken();
    const { commits, check } = await work.ship({
      verify: `test -e ready && (${verify})`,
      setup: "touch ready",
    });
    expect(check.status).toBe("passed");
    expect(commits).toMatchObject([
      { verify: "passed", folded: [] },
      { verify: "passed", folded: ["Use it", "Define it"] },
    ]);
    expect(line(work.folder, "log", "-1", "--format=%an%n%B", "new")).toBe(
      "Test\nUse it\n\nWhy.\n\nDefine it\n\nRefs: #1\nCo-authored-by: Zoë <z@example.com>",
    );
    expect(git(work.folder, "diff", "new")).toBe("");
  });

  test("that the last commit fails is told, and folds nothing into that one", async () => {
    const work = await broken();
    const result = await work.ship({ verify: "echo boom; test ! -e uses.js" });
    expect(result.commits.map((it) => it.verify)).toEqual(["passed", "failed", "failed"]);
    expect(result).toMatchObject({
      check: { status: "failed" },
      warnings: [expect.stringContaining("boom")],
    });
  });

  test("runs only when asked for", async () => {
    const work = await broken();
    await expect(work.ship({ check: true })).rejects.toThrow("No check is set");
    await expect(work.project.plans.apply(undefined, { check: true })).rejects.toMatchObject({
      code: "usage",
    });
    const command = `touch ${work.folder}/ran`;
    work.project.settings.set("verify", command);
    expect((await work.ship()).check).toEqual({ command, status: "not_run" });
    expect(work.files()).not.toHaveProperty("ran");
  });
});

test("the agent's own words lose their 'I' in a commit of the user's", async () => {
  const work = await day();
  await work.start("continue");
  work.edit({ "list.js": "list\n" });
  await work.end("I've added a command that lists the todos.");
  await work.ship();
  expect(line(work.folder, "log", "-1", "--format=%B", "new")).toBe(
    "Added a command that lists the todos\n\nRegraft-Decision: DEC-003",
  );
});

test("before the first commit, the way onto the branch needs no stash", async () => {
  const folder = makeFolder();
  git(folder, "init");
  const agents = agentsIn(folder);
  await agents("plan", "new", "Todos");
  writeFiles(folder, { "app.js": app() });
  await agents("plan", "record", "--task", "Start");
  const { stdout } = await agents("plan", "apply", "--branch", "first");
  const [hint] = /git .* && git switch first/.exec(stdout);
  for (const command of hint.split(" && ")) git(folder, ...command.split(" ").slice(1));
  expect(line(folder, "status", "--short", "--branch")).toBe("## first");
});
