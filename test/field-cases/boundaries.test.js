import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inventory, planThat, seenByStep } from "../files/disk.js";
import { commit } from "../history/repository.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { open, scriptedActor } from "../support/project.js";
import { recording } from "../support/recording.js";
import { hooked } from "./hooked.js";

describe("a linked worktree inside the folder", () => {
  test.each([
    ["that is not ignored", () => {}],
    ["that was added to the index", (folder) => git(folder, "add", "--all")],
    ["whose repository has moved", (folder) => writeFiles(folder, { ".git/worktrees": null })],
  ])("%s is no part of a turn, and a nested repository is", async (_, then) => {
    const work = await recording({ "a.txt": "a\n" });
    await work.start("one");
    git(work.folder, "worktree", "add", "trees/side");
    renameSync(makeRepository({ "n.txt": "n\n" }), join(work.folder, "nested"));
    then(work.folder);
    await work.end();
    const files = (await work.project.plans.tree()).decisions.flatMap((it) => it.files);
    expect(files).toEqual(["nested/n.txt"]);
  });

  test("is left alone by a plan that holds its files", async () => {
    const work = await recording({ "a.txt": "a\n" });
    await work.turn("one", { "side/a.txt": "a\n", "b.txt": "b\n" });
    work.edit({ side: null });
    git(work.folder, "worktree", "add", "side");
    await work.turn("two", { "side/a.txt": "edited there\n" });
    expect(await work.outline()).toEqual(["one: b.txt side/a.txt", "two:"]);

    const { apply } = await work.correct("one", "Out", { mode: "rollback" });
    expect(apply).toMatchObject({ files: ["b.txt"], warnings: [expect.stringMatching(/side\/a/)] });
    expect(work.files()).toEqual({ "a.txt": "a\n", "side/a.txt": "edited there\n" });
    work.edit({ "side/a.txt": null });
    await work.project.plans.undo();
    expect(work.files()).toEqual({ "a.txt": "a\n", "b.txt": "b\n" });
  });
});

const hasMercurial = process.env.CI || !spawnSync("hg", ["version"]).error;

test.runIf(hasMercurial)("case 39: removing a turn leaves its Mercurial commit", async () => {
  const folder = makeFolder({ "a.txt": "a\n" });
  const hg = (...args) => execFileSync("hg", args, { cwd: folder, encoding: "utf8" });
  const hgCommit = (message) =>
    hg("commit", "-A", "-X", ".regraft", "-X", ".claude", "-u", "Test", "-m", message);
  hg("init");
  hgCommit("Start");
  const work = await hooked(folder);
  const turn = await work.turn("Add b and commit", () => {
    writeFiles(folder, { "b.txt": "b\n" });
    hgCommit("Add b");
  });
  const history = inventory(join(folder, ".hg"));
  await work.remove(turn);
  expect(turn.files).toEqual(["b.txt"]);
  expect(existsSync(join(folder, "b.txt"))).toBe(false);
  expect(inventory(join(folder, ".hg"))).toEqual(history);
  expect(hg("log", "--template", "{desc},")).toBe("Add b,Start,");
});

describe("a version control system's own files", () => {
  const text = (paths) => Object.fromEntries(paths.map((path) => [path, `${path}\n`]));
  const OWN = text([
    ...[".hg/dirstate", "a/.HG/store/x", ".jj/repo/x", "a/b/.svn/wc.db", ".sl/x", ".bzr/x"],
    ...["_darcs/x", ".Pijul/x", ".fslckout", "a/_FOSSIL_-journal", "p.fossil", "a/CVS/Entries"],
  ]);
  const KEPT = text([".hgignore", ".fossil-settings/ignore-glob", "cvs/mine.txt", "shader.sl"]);

  test("are not captured, even where git tracks them", async () => {
    const seen = await seenByStep(makeRepository({ ...OWN, ...KEPT }));
    const files = Object.keys(seen).filter((path) => seen[path].startsWith("file"));
    expect(files.sort()).toEqual(Object.keys(KEPT).sort());
  });

  test("are not taken from a step's checkout", async () => {
    const folder = makeRepository();
    const { plans, warnings } = await planThat(folder, { ...OWN, ...KEPT });
    await plans.apply();
    expect(readFiles(folder)).toEqual(KEPT);
    expect(warnings.join()).toMatch(/version control system's own files.*\.hg/);
  });

  test("are not written from an imported commit, to the folder or to a checkout", async () => {
    const folder = makeRepository({ "a.txt": "a\n" });
    git(folder, "switch", "-c", "side");
    commit(folder, "Work", { ".hg/hgrc": "[hooks]\n", "b.txt": "b\n" });
    commit(folder, "Work", { "c.txt": "c\n" });
    git(folder, "switch", "main");
    const project = await open(folder);
    await project.plans.import("main..side");
    let seen;
    const Work = (it) => {
      seen = readdirSync(it.folder).sort();
    };
    await project.corrections.correct(
      { target_decision_id: "DEC-003", guidance: "Again", mode: "revert" },
      { actor: scriptedActor({ Work }) },
    );
    expect(seen).toEqual(["a.txt", "b.txt"]);
    expect((await project.plans.apply()).warnings.join()).toContain(".hg/hgrc");
    expect(readFiles(folder)).toEqual({ "a.txt": "a\n", "b.txt": "b\n" });
  });
});
