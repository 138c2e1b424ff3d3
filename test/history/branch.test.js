import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, makeFolder, makeRepository, numberedLines, writeFiles } from "../support/folder.js";
import { open, scriptedActor, split } from "../support/project.js";
import { rollBack } from "./oracle.js";
import { commit, imported, line, stateOf } from "./repository.js";

/** Runs a plan whose steps write these files, one step after another. */
async function ran(folder, steps) {
  const project = await open(folder);
  const script = Object.entries(steps).map(([task, write]) => [
    task,
    typeof write === "function" ? write : { write },
  ]);
  const actor = scriptedActor({
    goal: split(...Object.keys(steps)),
    ...Object.fromEntries(script),
  });
  await project.plans.run("goal", { actor, jobs: 1 });
  return project;
}

const branchOf = (project, branch = "new") => project.plans.apply(undefined, { branch });
const filesOn = (folder, name) => line(folder, "ls-tree", "-r", "--name-only", name).split("\n");

test("a run becomes commits on today's HEAD, and nothing else changes", async () => {
  const folder = makeRepository({ a: "a", dir: "a file" });
  writeFiles(folder, { a: "edited", untracked: "u" });
  const project = await ran(folder, {
    "Keep a secret": (step) => {
      writeFiles(step.folder, { secret: "s" });
      chmodSync(join(step.folder, "secret"), 0o600);
      return { rationale: "Nobody may read it." };
    },
    Think: {},
    "Make a folder": { dir: null, "dir/b": "b" },
  });
  git(folder, "commit", "--allow-empty", "-m", "Meanwhile");
  const start = line(folder, "rev-parse", "HEAD");
  git(folder, "config", "commit.gpgSign", "true");
  for (const hook of ["reference-transaction", "post-index-change", "pre-commit", "post-commit"]) {
    writeFiles(folder, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${folder}/hooked\n` });
    chmodSync(join(folder, ".git/hooks", hook), 0o755);
  }
  const added = /\/objects\/|refs\/heads\/new$/;
  const before = stateOf(folder, added);

  const { branch, commits, files } = await branchOf(project);
  expect(stateOf(folder, added)).toEqual(before);
  expect({ branch, files }).toEqual({ branch: "new", files: [] });
  expect(commits).toMatchObject([
    { decision_id: null, subject: expect.stringContaining("uncommitted") },
    { decision_id: "DEC-002", subject: "Keep a secret" },
    { decision_id: "DEC-004", subject: "Make a folder", commit: line(folder, "rev-parse", "new") },
  ]);
  expect(line(folder, "rev-parse", "new~3")).toBe(start);
  expect(line(folder, "show", "-s", "--format=%an: %b", "new~1")).toBe(
    "Regraft: did Keep a secret\n\nNobody may read it.\n\nRegraft-Decision: DEC-002",
  );
  expect(filesOn(folder, "new")).toEqual(["a", "dir/b", "secret", "untracked"]);
  expect(git(folder, "fsck", "--strict", "--no-dangling")).toBe("");
  expect((await project.plans.status()).applied).toBe(false);
});

test("an import keeps its untouched commits, and the authors and words of the rest", async () => {
  const folder = makeRepository();
  const first = commit(folder, "first", { first: "1" });
  const target = commit(folder, "target", { target: "t" });
  const author = ["--author=Zoë <zoe@example.com>", "--date=2001-02-03T04:05:06+07:00"];
  const last = commit(folder, "Süß\n\n  As it was.", { last: "l" }, ...author);
  commit(folder, "empty");
  commit(folder, "tidy", { target: null });
  git(folder, "config", "user.name", "Kim");
  git(folder, "config", "user.email", "kim@example.com");
  const project = await open(folder);
  await project.plans.import("HEAD~5..");
  await branchOf(project, "same");
  expect(line(folder, "rev-parse", "same")).toBe(line(folder, "rev-parse", "HEAD"));

  await rollBack(project, target);
  const { commits } = await branchOf(project);
  expect(commits.map(({ subject }) => subject)).toEqual(["first", "Süß", "empty"]);
  expect(commits[0].commit).toBe(first);
  const shown = (format, name) => git(folder, "show", "-s", `--format=${format}`, name);
  expect(shown("%an %ae %ai %B", "new~1")).toBe(shown("%an %ae %ai %B", last));
  expect(shown("%cn", "new")).toBe("Kim\n");
  expect(git(folder, "fsck", "--strict", "--no-dangling")).toBe("");
});

test("an import follows its commits through a rebase, and drops a later fix-up", async () => {
  const folder = makeRepository({ a: numberedLines(9) });
  git(folder, "switch", "-c", "topic");
  const target = commit(folder, "target", { a: numberedLines(9, { 1: "wrong" }) });
  commit(folder, "later", { a: numberedLines(9, { 1: "wrong", 5: "later" }) });
  const project = await open(folder);
  await project.plans.import("main..");
  await rollBack(project, target);
  await project.plans.apply();
  commit(folder, "fix-up");
  git(folder, "switch", "main");
  const base = commit(folder, "theirs", { a: numberedLines(9, { 9: "theirs" }) });
  git(folder, "rebase", "main", "topic");

  expect(await branchOf(project)).toMatchObject({
    base: { commit: base },
    commits: [{ subject: "later" }],
    dropped: [{ subject: "target" }, { subject: "fix-up" }],
  });
  expect(git(folder, "diff", "topic", "new")).toBe("");
});

test("work that a removed rename takes back to the old name stays in its own commit", async () => {
  const { folder, project, ids } = await imported(
    { old: numberedLines(9) },
    {
      rename: { old: null, new: numberedLines(9) },
      one: { new: numberedLines(9, { 1: "one" }), other: "1" },
      two: { new: numberedLines(9, { 1: "one", 9: "two" }) },
    },
  );
  await rollBack(project, ids.rename);
  const { commits } = await branchOf(project, "made");
  expect(commits.map(({ subject }) => subject)).toEqual(["one", "two"]);
  expect(git(folder, "show", "made~:old")).toBe(numberedLines(9, { 1: "one" }));
});

test("a run that was applied and committed keeps those commits", async () => {
  const folder = makeRepository();
  const project = await ran(folder, { a: { a: "a" }, b: { b: "b" }, c: { c: "c" } });
  await project.plans.apply();
  git(folder, "add", "a", "b");
  git(folder, "commit", "-m", "Mine");
  await project.corrections.correct({
    target_decision_id: "DEC-003",
    mode: "rollback",
    guidance: "No",
  });
  const { commits } = await branchOf(project);
  expect(commits.map(({ subject }) => subject)).toEqual(["Mine", "c"]);
  expect([filesOn(folder, "new~"), filesOn(folder, "new")]).toEqual([["a"], ["a", "c"]]);
});

test("a run that conflicts with later commits starts where it began, and says so", async () => {
  const folder = makeRepository({ a: "old\n" });
  const start = line(folder, "rev-parse", "HEAD");
  const project = await ran(folder, { write: { a: "plan\n" } });
  commit(folder, "Meanwhile", { a: "mine\n" });
  expect(await branchOf(project)).toMatchObject({
    base: { commit: start },
    warnings: [expect.stringContaining("conflicts with later commits in a")],
  });
  expect(git(folder, "show", "new:a")).toBe("plan\n");
});

test("a run's files are committed through the user's line endings and clean filters", async () => {
  const folder = makeRepository({ "a.txt": "a\n", ".gitattributes": "*.loud filter=shout\n" });
  git(folder, "config", "core.autocrlf", "true");
  git(folder, "config", "filter.shout.clean", "tr A-Z a-z");
  writeFiles(folder, { "a.txt": "a\r\n" });
  const project = await ran(folder, { write: { "b.txt": "b\r\n", "c.loud": "HEY" } });

  expect((await branchOf(project)).commits).toMatchObject([{ subject: "write" }]);
  expect(git(folder, "show", "new:a.txt", "new:b.txt", "new:c.loud")).toBe("a\nb\nhey");
});

test("a submodule stays a submodule, and changes inside it are named", async () => {
  const folder = makeRepository();
  const inner = makeRepository({ file: "old" });
  git(folder, "-c", "protocol.file.allow=always", "submodule", "add", inner, "sub");
  commit(folder, "Add sub");
  const project = await ran(folder, { write: { "sub/file": "new", top: "t" } });

  expect(await branchOf(project)).toMatchObject({
    commits: [{ subject: "write" }],
    warnings: [expect.stringContaining("sub/file")],
  });
  expect(line(folder, "diff", "--name-only", "HEAD", "new")).toBe("top");
});

test("what a sparse checkout leaves out is not deleted", async () => {
  const folder = makeRepository({ "in/a": "a", "out/b": "b" });
  git(folder, "sparse-checkout", "set", "in");
  await branchOf(await ran(folder, { write: { "in/c": "c" } }));
  expect(filesOn(folder, "new")).toEqual(["in/a", "in/c", "out/b"]);
});

test("before the first commit, any branch but the current one can be made", async () => {
  const folder = makeFolder({ a: "a" });
  git(folder, "init", "--initial-branch=main");
  const project = await ran(folder, { write: { b: "b" } });
  await expect(branchOf(project, "main")).rejects.toMatchObject({ code: "branch_exists" });
  await branchOf(project);
  expect(line(folder, "rev-list", "--count", "new")).toBe("2");
});

test("a name that is taken or bad is refused, and changes nothing", async () => {
  const { folder, project } = await imported({}, { one: { a: "a" } });
  git(folder, "branch", "fix/old");
  const before = stateOf(folder);
  for (const name of ["main", "main/next", "fix"]) {
    await expect(branchOf(project, name)).rejects.toMatchObject({ code: "branch_exists" });
  }
  for (const name of ["", "two words", "-f", "HEAD", "a..b", "@{-1}"]) {
    await expect(branchOf(project, name)).rejects.toMatchObject({ code: "invalid_value" });
  }
  await expect(
    project.plans.apply(undefined, { branch: "new", markers: true }),
  ).rejects.toMatchObject({ code: "usage" });
  expect(stateOf(folder)).toEqual(before);
});

test("a folder without git gets no branch", async () => {
  const folder = makeFolder();
  const project = await ran(folder, { write: { a: "a" } });
  await expect(branchOf(project)).rejects.toMatchObject({ code: "no_repository" });
  expect(existsSync(join(folder, ".git"))).toBe(false);
});

test("nor does a project that is only a part of a later repository", async () => {
  const outer = makeFolder({ "part/a": "a" });
  await ran(join(outer, "part"), { write: { b: "b" } });
  git(outer, "init");
  await expect(branchOf(await open(join(outer, "part")))).rejects.toThrow("not the top");
});
