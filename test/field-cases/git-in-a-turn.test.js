// Whose a change is, where git has been at work in the folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { commit } from "../history/repository.js";
import { addRemote, f, team } from "../ownership/team.js";
import { git, makeFolder, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { idsByTask, open } from "../support/project.js";

describe("29: a pull stops at a conflict, and the agent resolves it", () => {
  test.each([
    ["and commits", ["pull", "--no-rebase"], (work) => work.commit()],
    ["and leaves the merge open", ["pull", "--no-rebase"], () => {}],
    [
      "in a rebase",
      ["pull", "--rebase"],
      (work) => work.git("add", ".") + work.tryGit("rebase", "--continue"),
    ],
  ])("%s", async (_, pull, finish) => {
    const work = await team();
    work.edit(f({ 5: "mine" }));
    work.commit();
    work.push({ ...f({ 5: "theirs", 10: "theirs too" }), theirs: "t\n" });
    await work.doing("pull", () => {
      expect(work.tryGit(...pull)).toBe(false);
      work.edit({ ...f({ 5: "mine and theirs", 10: "theirs too", 18: "turn" }), own: "o\n" });
      finish(work);
    });
    expect((await work.remove("pull")).status).toBe("applied");
    expect(work.files()).toEqual({
      ...f({ 5: "mine and theirs", 10: "theirs too" }),
      theirs: "t\n",
    });
  });
});

test("30: each repository in the folder is followed by itself", async () => {
  const folder = makeFolder({ "api/a": "a\n", "web/w": "w\n" });
  for (const name of ["api", "web"]) {
    git(join(folder, name), "init", "--initial-branch=main");
    commit(join(folder, name), "Work");
  }
  addRemote(join(folder, "api")).push({ pulled: "p\n" });
  const project = await open(folder);
  const tell = (type) =>
    project.turns.capture({ agent: "claude", conversation: "c", type, prompt: "work" });
  await tell("turn_started");
  git(join(folder, "api"), "pull");
  writeFiles(folder, { "web/w": "edited\n" });
  await tell("turn_ended");
  const target_decision_id = (await idsByTask(project)).work;
  await project.corrections.correct({ target_decision_id, guidance: "No", mode: "rollback" });
  expect(readFiles(folder)).toEqual({ "api/a": "a\n", "api/pulled": "p\n", "web/w": "w\n" });
});

test.each([
  ["pops it", ["pop"]],
  ["applies it", ["apply"]],
])("31: the user's stash is not the work of a turn that %s", async (_, how) => {
  const work = await team();
  work.edit({ ...f({ 5: "mine" }), untracked: "mine too\n" });
  work.git("stash", "--include-untracked");
  await work.doing("unstash", () => {
    work.git("stash", ...how);
    work.edit({ ...f({ 5: "mine", 15: "turn" }), own: "o\n" });
  });
  await work.remove("unstash");
  expect(work.files()).toEqual({ ...f({ 5: "mine" }), untracked: "mine too\n" });
});

test("32: a turn owns its wiping of the user's uncommitted line", async () => {
  const work = await team();
  work.push(f({ 15: "theirs" }));
  work.edit(f({ 5: "mine" }));
  await work.doing("reset", () => work.git("fetch") + work.git("reset", "--hard", "origin/main"));
  await work.remove("reset");
  expect(work.files()).toEqual(f({ 5: "mine", 15: "theirs" }));
});

describe("33: a turn's own commits stay its own", () => {
  const ways = {
    "rebased by a pull": (work) => work.git("pull", "--rebase"),
    "merged by a pull": (work) => work.git("pull", "--no-rebase", "--no-edit"),
    "amended, and then rebased": (work) =>
      work.git("commit", "--amend", "-m", "Better") + work.git("pull", "--rebase"),
    "squashed on the server": (work) => {
      work.push({ ...f({ 5: "turn", 10: "mine", 15: "theirs" }), own: "o\n" });
      work.git("fetch");
      work.git("reset", "--hard", "origin/main");
    },
  };
  test.each(Object.keys(ways))("%s", async (way) => {
    const work = await team();
    work.push({ ...f({ 15: "theirs" }), theirs: "t\n" });
    work.edit(f({ 10: "mine" }));
    await work.doing("work", () => {
      work.edit({ ...f({ 5: "turn", 10: "mine" }), own: "o\n" });
      work.commit();
      ways[way](work);
    });
    expect((await work.remove("work")).warnings).toEqual([]);
    expect(work.files()).toEqual({ ...f({ 10: "mine", 15: "theirs" }), theirs: "t\n" });
  });

  test("made on a branch, and merged in the same turn", async () => {
    const work = await team();
    await work.doing("work", () => {
      work.git("switch", "-c", "quick");
      work.edit(f({ 5: "turn" }));
      work.commit();
      work.git("switch", "main");
      work.git("merge", "quick");
    });
    await work.remove("work");
    expect(work.files()).toEqual(f());
  });
});

test.each([
  ["a squash", (work) => work.git("merge", "--squash", "origin/main") + work.commit()],
  ["a cherry-pick", (work) => work.commit() + work.git("cherry-pick", "origin/main")],
  ["a checkout of files", (work) => work.git("checkout", "origin/main", "--", ".")],
  [
    "a pull that is then amended",
    (work) => work.git("pull") + work.git("commit", "--amend", "-m", "x"),
  ],
])("what %s brings is not the turn's", async (_, bring) => {
  const work = await team();
  work.push({ ...f({ 15: "theirs" }), theirs: "t\n" });
  await work.doing("work", () => {
    work.git("fetch");
    bring(work);
    work.edit(f({ 5: "turn", 15: "theirs" }));
  });
  await work.remove("work");
  expect(work.files()).toEqual({ ...f({ 15: "theirs" }), theirs: "t\n" });
});

test("a squash is found among many newer branches", async () => {
  const work = await team();
  const branch = (name, files, time) => {
    git(work.clone, "switch", "-c", name, "origin/main");
    writeFiles(work.clone, files);
    vi.stubEnv("GIT_COMMITTER_DATE", `${time} +0000`);
    commit(work.clone, "Work");
    vi.unstubAllEnvs();
  };
  branch("wanted", { ...f({ 15: "theirs" }), theirs: "t\n" }, 1_600_000_000);
  for (let at = 0; at < 22; at++) branch(`bot${at}`, { bump: `${at}\n` }, 1_700_000_000);
  git(work.clone, "push", "--all");
  work.git("fetch");
  await work.doing(
    "work",
    () =>
      work.git("merge", "--squash", "origin/wanted") +
      work.commit() +
      work.edit(f({ 5: "turn", 15: "theirs" })),
  );
  await work.remove("work");
  expect(work.files()).toEqual({ ...f({ 15: "theirs" }), theirs: "t\n" });
});

test("a turn owns its edit of a line that it has just pulled, also in a checkout with CRLF", async () => {
  const crlf = (files) => ({ f: files.f.replaceAll("\n", "\r\n") });
  const work = await team({ ...crlf(f()), ".gitattributes": "f text eol=crlf\n" });
  work.push(f({ 15: "theirs" }));
  await work.doing("work", () => {
    work.git("pull");
    work.edit(crlf(f({ 15: "theirs, edited" })));
    work.commit();
  });
  await work.remove("work");
  expect(readFileSync(join(work.folder, "f"), "utf8")).toBe(crlf(f({ 15: "theirs" })).f);
});

test("a wider or narrower sparse checkout is not the turn's", async () => {
  const work = await team({ "a/one": "1\n", "b/two": "2\n" });
  work.git("sparse-checkout", "set", "a");
  await work.doing("move", () => {
    work.git("sparse-checkout", "set", "b");
    work.edit({ own: "o\n" });
  });
  await work.remove("move");
  expect(work.files()).toEqual({ "b/two": "2\n" });
});

test("the user's lines in a file that a pull renames are not the turn's", async () => {
  const work = await team();
  work.edit(f({ 5: "mine" }));
  work.push({ f: null, g: numberedLines(20) });
  await work.doing("work", () => {
    work.edit({ own: "o\n" });
    work.commit();
    work.git("pull", "--no-rebase", "--no-edit");
  });
  await work.remove("work");
  expect(work.files()).toEqual({ g: f({ 5: "mine" }).f });
});

test("with no reflog, no commit that a pull brings is taken for the turn's", async () => {
  const work = await team();
  work.git("config", "core.logAllRefUpdates", "false");
  writeFiles(work.folder, { ".git/logs": null });
  work.push({ theirs: "t\n" });
  await work.doing("work", () => work.git("pull") + work.edit({ own: "o\n" }));
  await work.remove("work");
  expect(work.files()).toEqual({ ...f(), theirs: "t\n" });
});
