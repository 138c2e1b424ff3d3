// A branch from a plan that has arrived in a clone which lacks the commit that it started from.
import { expect, test } from "vitest";
import { commit, line } from "../history/repository.js";
import { git, makeRepository } from "../support/folder.js";
import { open } from "../support/project.js";
import { addOrigin, app, teammate } from "./team.js";

/** The plan starts on a commit that is then rebased. A later commit of the author's is not in it. */
async function rebasedWork() {
  const folder = makeRepository({ "app.txt": app(), "old.txt": "old\n" });
  const origin = addOrigin(folder);
  git(folder, "switch", "-c", "topic");
  commit(folder, "Prepare", { "prepared.txt": "ready\n" });
  const { plans } = await open(folder);
  await plans.new("Todos");
  for (const [task, files] of Object.entries({
    log: { "app.txt": app({ 10: "log" }), "old.txt": null },
    cache: { "app.txt": app({ 2: "cache", 10: "log" }), "cache.txt": "cache\n" },
    docs: { "docs.txt": "docs\n" },
  })) {
    commit(folder, `Add ${task}`, files);
    await plans.record({ task });
  }
  git(folder, "switch", "main");
  commit(folder, "Later work", { "app.txt": app({ 18: "later" }) });
  git(folder, "rebase", "main", "topic");
  git(folder, "push", "origin", "main", "topic");
  await plans.push();
  return origin;
}

async function withoutCache(...flags) {
  const mate = await teammate(await rebasedWork(), "--branch", "topic", ...flags);
  await mate.plans.pull();
  await mate.remove("cache");
  const result = await mate.plans.apply(undefined, { branch: "new" });
  expect(git(mate.folder, "diff", "new")).toBe("");
  expect(git(mate.folder, "show", "new:app.txt")).toBe(app({ 10: "log", 18: "later" }));
  return { ...result, subjects: line(mate.folder, "log", "--format=%s", "new").split("\n") };
}

test("the author's rebased commits are made again", async () => {
  expect(await withoutCache()).toMatchObject({
    subjects: ["Add docs", "Add log", "Prepare", "Later work", "Start"],
    dropped: [{ subject: "Add cache" }],
  });
});

test("the commit at which a shallow clone ends stays", async () => {
  expect(await withoutCache("--depth", "1")).toMatchObject({
    subjects: ["Without cache", "Add docs"],
    warnings: [expect.stringContaining("git fetch --unshallow")],
  });
});

test("without those commits the work goes on HEAD, unless it conflicts there", async () => {
  const mate = await teammate(await rebasedWork());
  await mate.plans.pull();
  const { commits } = await mate.plans.apply(undefined, { branch: "new" });
  expect(commits.map((it) => it.subject)).toEqual(["log", "cache", "docs"]);
  expect(git(mate.folder, "show", "new:app.txt")).toBe(app({ 2: "cache", 10: "log", 18: "later" }));

  commit(mate.folder, "Another way", { "app.txt": app({ 2: "other", 18: "later" }) });
  await expect(mate.plans.apply(undefined, { branch: "newer" })).rejects.toThrow(
    "conflicts with HEAD in app.txt",
  );
});
