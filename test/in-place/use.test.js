// A correction after the fact: the work is done, and is only filed.
import { describe, expect, test } from "vitest";
import { commit } from "../history/repository.js";
import { makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { chooses, planned } from "../support/planned.js";
import { idsByTask, open, split } from "../support/project.js";
import { app, filesWith, rewrites, story, text } from "./story.js";

const use = (work, used, more, options) =>
  work.correct("store", "Use Redis", { use: used, ...more }, { actor: undefined, ...options });

describe("the folder's edits", () => {
  test("are filed with no actor; an undo takes them out, and a redo brings them back", async () => {
    const work = await story();
    const { plans } = work.project;
    work.edit(rewrites().write);
    const adapted = [work.ids.app, work.ids.docs];
    expect(await work.dryRun("store", { use: "edits" })).toMatchObject({
      used_files: ["README.md", "app.js", "store.js"],
      impact: { review_decisions: adapted, estimated_cost: 0 },
    });
    const result = await use(work, "edits");
    expect(result).toMatchObject({
      strategy: "in-place",
      adapted_decisions: adapted,
      apply: { files: [] },
    });
    expect(await plans.explain(result.new_decisions[0])).toMatchObject({ choice: "Use Redis" });

    await work.turn("next");
    expect(await work.outline()).toEqual([
      "store: store.js",
      "app: app.js",
      "logo: logo.txt",
      "port: app.js",
      "docs: README.md",
      "next:",
    ]);
    await plans.undo();
    expect(work.files()).toEqual(filesWith("memory"));
    await plans.redo();
    expect(work.files()).toEqual(filesWith("redis"));
  });

  test("name the new files that they take", async () => {
    const work = await story();
    work.edit({ ...rewrites().write, "NOTES.txt": "mine" });
    expect((await use(work, "edits")).warnings).toEqual([
      expect.stringMatching(/undo deletes them: NOTES.txt/),
    ]);
  });

  test("do not include what a pull brought in", async () => {
    const work = await story();
    work.upstream({ theirs: "x" })();
    work.edit(rewrites().write);
    await use(work, "edits");
    await work.project.plans.undo();
    expect(work.files()).toEqual({ ...filesWith("memory"), theirs: "x" });
  });

  test("stay in the folder when the check fails, and a retry takes them as they then are", async () => {
    const work = await story();
    const verify = "! grep -r memoryStore .";
    work.project.settings.set("strategy", "rebuild");
    work.edit(rewrites(["store.js"]).write);
    const failed = await use(work, "edits", {}, { verify });
    expect(failed).toMatchObject({ status: "failed", error_code: "verify_failed" });
    expect(work.files()).toEqual({ ...filesWith("memory"), ...rewrites(["store.js"]).write });
    work.edit(rewrites().write);
    expect(await work.project.corrections.retry(failed.correction_id, { verify })).toMatchObject({
      verify: "passed",
    });
  });

  test("are filed into a plan that was run", async () => {
    const work = await planned({ goal: split("a", "b"), a: chooses("a"), b: chooses("b") });
    await work.applied();
    writeFiles(work.folder, { a: "by hand" });
    await work.correct("a", "x", { use: "edits", choice: "Mine" });
    expect(await work.explain("a")).toMatchObject({ choice: "Mine" });
    expect(await work.project.plans.status()).toMatchObject({ applied: true });
    await work.project.plans.undo();
    expect(await work.applied()).toMatchObject({ a: "old" });
  });

  test("are filed into an imported plan as git would commit them", async () => {
    const folder = makeRepository({ ".gitattributes": "*.txt eol=crlf\n", "same.txt": "a\r\n" });
    commit(folder, "a", { "a.txt": "one\r\ntwo\r\n" });
    const project = await open(folder);
    await project.plans.import("HEAD~1..HEAD");
    writeFiles(folder, { "a.txt": "one\r\nthree\r\n" });
    const { a } = await idsByTask(project);
    await project.corrections.correct({ target_decision_id: a, guidance: "x", use: "edits" });
    const { files, patch } = await project.plans.diff();
    expect([files.length, patch]).toEqual([1, expect.stringContaining("+one\n+three\n")]);
    await project.plans.undo(undefined, { apply: true });
    expect(readFiles(folder)["a.txt"]).toBe("one\r\ntwo\r\n");
  });
});

describe("a later decision", () => {
  const told = async () => {
    const work = await story();
    await work.turn("told", rewrites().write);
    await work.turn("later", { "app.js": app("redis", "listen(9090);") });
    return { ...work, ids: await idsByTask(work.project) };
  };
  const withPort = (kind) => ({ ...filesWith(kind), "app.js": app(kind, "listen(9090);") });

  test("is filed and superseded, and later work stays as it is", async () => {
    const work = await told();
    const { ids } = work;
    expect(await use(work, ids.told)).toMatchObject({
      reverted_decisions: [ids.store, ids.told],
      adapted_decisions: [ids.app, ids.docs],
      apply: { files: [] },
    });
    expect(work.files()).toEqual(withPort("redis"));
    expect(await work.patchOf("app")).not.toContain("memory");
  });

  test("an undo gives the files without its edit, and earlier corrections can still be undone", async () => {
    const work = await told();
    const { plans } = work.project;
    await work.correct("logo", "Drop it", { mode: "rollback" });
    await use(work, work.ids.told);
    await plans.undo();
    expect(work.files()).toEqual({ ...withPort("memory"), "logo.txt": undefined });
    await plans.undo();
    expect(work.files()).toEqual(withPort("memory"));
    await plans.redo();
    await plans.redo();
    expect(work.files()).toEqual({ ...withPort("redis"), "logo.txt": undefined });
  });

  test("can be named as `last`", async () => {
    const work = await story();
    await work.turn("told", rewrites().write);
    const { told } = await idsByTask(work.project);
    expect((await use(work, "last")).reverted_decisions).toEqual([work.ids.store, told]);
  });

  test("an undo that would lose later work is refused", async () => {
    const work = await story();
    await work.turn("told", rewrites().write);
    await work.turn("later", { "README.md": text("# Notes", "Call redisStore first.") });
    await use(work, (await idsByTask(work.project)).told);
    const files = work.files();
    await expect(work.project.plans.undo()).rejects.toMatchObject({
      code: "conflict",
      message: expect.stringContaining("README.md"),
    });
    expect(work.files()).toEqual(files);
  });

  test("may be a turn with parts, or the user's own recorded edit", async () => {
    const work = await story();
    await work.start("told");
    await work.write(rewrites(["store.js"]).write);
    await work.tell("task_finished", { task: "first half" });
    await work.write(rewrites(["app.js"]).write);
    await work.end();
    work.edit(rewrites(["README.md"]).write);
    const mine = await work.project.plans.record({ task: "mine", outside: true });
    const result = await use(work, [(await idsByTask(work.project)).told, mine.decision_id]);
    expect([result.reverted_decisions.length, result.leftovers]).toEqual([5, []]);
    expect(await work.outline()).toHaveLength(5);
    await work.project.plans.undo();
    expect(work.files()).toEqual(filesWith("memory"));
  });
});

test("with nothing to use, it fails with the cause and stores nothing", async () => {
  const work = await story();
  await work.turn("talk");
  const { talk, app: earlier, docs } = await idsByTask(work.project);
  await expect(use(work, "edits")).rejects.toMatchObject({ code: "no_edits" });
  await expect(use(work, talk)).rejects.toThrow(`${talk} changed no file`);
  await expect(work.correct("docs", "x", { use: earlier })).rejects.toThrow(
    `does not come after ${docs}`,
  );
  await expect(use(work, "DEC-99")).rejects.toMatchObject({ code: "unknown_decision" });
  expect(await work.project.corrections.list()).toEqual([]);
});
