// What is said of the user's files must be what is on the disk.
import { chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { filesLines } from "../../src/mcp/words.js";
import { AS_USER, run } from "../connect/user.js";
import { planThat, redo, shell } from "../files/disk.js";
import { AGENTS, agentsIn } from "../support/cli.js";
import { git, makeRepository, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { open, scriptedActor } from "../support/project.js";
import { recording } from "../support/recording.js";
import { hooked, removal } from "./hooked.js";

const rollback = { mode: "rollback" };
const marked = (yours, plans) => `<<<<<<< yours\n${yours}\n=======\n${plans}\n>>>>>>> plan`;
const notebook = (source) =>
  JSON.stringify({
    cells: [{ cell_type: "markdown", metadata: {}, source }],
    ...{ metadata: {}, nbformat: 4, nbformat_minor: 4 },
  });

describe.each([
  ["a text file", "config", (text) => `${text}\n`, (file) => file.trimEnd()],
  ["a notebook", "a.ipynb", notebook, (file) => [JSON.parse(file).cells[0].source].flat().join("")],
])("case 54: the user's line is under `yours` in %s", (_, path, file, textOf) => {
  const port = (number) => ({ [path]: file(`port = ${number}`) });

  test("after a rollback, which tells each thing once", async () => {
    const work = await hooked(makeRepository(port(3000)));
    const turn = await work.turn("Set the port", port(8080));
    writeFiles(work.folder, port(9999));

    const refused = await work.agents(...removal(turn.decision_id));
    expect(refused.stderr.match(/do not merge without/g)).toHaveLength(1);
    const { stderr } = await work.agents(...removal(turn.decision_id), "--markers");
    expect(stderr).not.toContain("needs --markers");
    expect(textOf(readFiles(work.folder)[path])).toBe(marked("port = 9999", "port = 3000"));
  });

  test("after a rollback under two edits", async () => {
    const work = await recording(port(3000));
    await work.turn("port", port(8080));
    work.edit(port(9999));
    await work.turn("other", { other: "other\n" });
    work.edit(port(7777));
    await work.correct("port", "Out", rollback, { markers: true });
    expect(textOf(work.files()[path])).toBe(marked("port = 7777", "port = 3000"));
  });

  test("after an apply", async () => {
    const folder = makeRepository(port(3000));
    const { plans } = await planThat(folder, port(8080));
    writeFiles(folder, port(9999));
    await plans.apply(undefined, { markers: true });
    expect(textOf(readFiles(folder)[path])).toBe(marked("port = 9999", "port = 8080"));
  });
});

describe("case 55: a lost checkout", () => {
  const FILES = { a: "a\n", "src/b": "b\n" };
  const LOSSES = [
    ["deleted with the cache", (at) => rmSync(join(at, "../.."), { recursive: true })],
    ["deleted", (at) => rmSync(at, { recursive: true })],
    ["moved away", (at) => renameSync(at, `${at}.old`)],
  ];
  const losing = (lose) => (step) => {
    lose(step.folder);
    return { write: { new: "new\n" } };
  };

  test.each(LOSSES)("fails a step if it is %s, and the plan can go on", async (_, lose) => {
    const folder = makeRepository(FILES);
    const { plans } = await open(folder);
    const actor = scriptedActor({ goal: losing(lose) });
    await expect(plans.run("goal", { actor, apply: true })).rejects.toThrow("removed the folder");
    expect((await plans.diff()).files).toEqual([]);
    expect(readFiles(folder)).toEqual(FILES);

    const again = scriptedActor({ goal: { write: { new: "new\n" } } });
    await plans.resume(undefined, { actor: again, apply: true });
    expect(readFiles(folder)).toEqual({ ...FILES, new: "new\n" });
  });

  test.each(["rebuild", "in-place"])("fails a correction by %s", async (strategy) => {
    const work = await recording(FILES, { edit: losing(LOSSES[0][1]) });
    await work.turn("edit", { a: "edited\n" });
    expect(await work.correct("edit", "Otherwise", { strategy })).toMatchObject({
      status: "failed",
      error_message: expect.stringContaining("removed the folder"),
    });
    expect(work.files()).toEqual({ ...FILES, a: "edited\n" });
  });

  test.each(["setup", "verify"])("is no place for the %s command to pass in", async (name) => {
    const { plans } = await open(makeRepository(FILES));
    const options = { actor: scriptedActor({}), [name]: 'rm -r "$PWD" && mkdir "$PWD"' };
    await expect(plans.run("goal", options)).rejects.toThrow("removed the folder");
  });
});

describe("case 58: work that git took away", () => {
  const BASE = { a: numberedLines(20), gone: "old\n" };
  const DONE = { a: numberedLines(20, { 1: "plan" }), new: "new\n" };
  async function applied() {
    const folder = makeRepository(BASE);
    const plan = await planThat(folder, { ...DONE, gone: null });
    await plan.plans.apply();
    return { ...plan, folder };
  }

  test("is not called applied, and is written again on request", async () => {
    const { folder, plans, plan_id } = await applied();
    const agents = agentsIn(folder);
    git(folder, "reset", "--hard");
    const state = { applied: false, missing: ["a", "gone"] };
    expect(await plans.status()).toMatchObject(state);
    expect(await plans.list()).toMatchObject([state]);
    expect((await agents("plan", "status")).stdout).toContain("no longer have the plan's changes");

    const { stdout, stderr } = await agents("plan", "apply");
    expect(stdout).toBe("Nothing was written.\n");
    expect(stderr).toContain(`agents plan apply --again ${plan_id}`);
    expect(readFiles(folder)).toEqual({ ...BASE, new: "new\n" });

    await agents("plan", "apply", "--again");
    expect(readFiles(folder)).toEqual(DONE);
    expect((await plans.status()).applied).toBe(true);
  });

  test("is noticed under later edits, which stay", async () => {
    const { folder, plans } = await applied();
    writeFiles(folder, { a: numberedLines(20, { 20: "user" }) });
    expect((await plans.status()).missing).toEqual(["a"]);
    await plans.apply(undefined, { again: true });
    expect(readFiles(folder).a).toBe(numberedLines(20, { 1: "plan", 20: "user" }));
  });

  test("is not the same as lines that the user has rewritten, or a stash that is back", async () => {
    const { folder, plans } = await applied();
    writeFiles(folder, { a: numberedLines(20, { 1: "user" }), new: "new\nmore\n" });
    git(folder, "stash", "--include-untracked");
    expect((await plans.status()).missing).toEqual(["a", "gone", "new"]);
    git(folder, "stash", "pop");
    expect((await plans.status()).applied).toBe(true);
    expect((await plans.apply(undefined, { again: true })).files).toEqual([]);
  });

  test("may be a correction of work that was committed", async () => {
    const plan = await applied();
    shell(plan.folder, "git add --all");
    git(plan.folder, "commit", "-m", "Plan");
    await redo(plan, { new: "corrected\n" });
    await plan.plans.apply();
    git(plan.folder, "reset", "--hard");
    expect((await plan.plans.status()).missing).toEqual(["a", "new"]);
    await plan.plans.apply(undefined, { again: true });
    expect(readFiles(plan.folder)).toEqual({ ...BASE, new: "corrected\n" });
  });

  test("shows in the result of an undo, and in what an agent is told of it", async () => {
    const plan = await applied();
    await redo(plan, { ...DONE, gone: null, more: "more\n" });
    await plan.plans.apply();
    git(plan.folder, "checkout", "a");
    const undone = await plan.plans.undo(undefined, { apply: true });
    expect(undone).toMatchObject({ applied: false, apply: { files: ["more"], missing: ["a"] } });
    expect(filesLines(undone.apply).join()).toContain("no longer have the plan's changes to a.");
  });

  test("has its reverse in a plan that came into the folder by a branch", async () => {
    const folder = makeRepository(BASE);
    const { plans } = await planThat(folder, DONE);
    await plans.apply(undefined, { branch: "done" });
    expect((await plans.status()).applied).toBe(false);
    git(folder, "merge", "done");
    expect((await plans.status()).applied).toBe(true);
  });

  test("is never written back unasked on a recorded plan", async () => {
    const work = await recording(BASE);
    const { plans } = work.project;
    await work.turn("edit", { a: DONE.a });
    await work.turn("add", { new: "new\n" });
    git(work.folder, "reset", "--hard");
    expect(await plans.apply()).toMatchObject({ files: [], missing: ["a"] });
    await work.correct("add", "Out", rollback);
    expect(work.files()).toEqual(BASE);

    const { files, warnings } = await plans.apply(undefined, { again: true });
    expect(files).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining("The work of DEC-002 has left your files")]);
  });

  test("is written back on request before a recorded plan has stored the loss", async () => {
    const work = await recording(BASE);
    await work.turn("edit", { a: DONE.a });
    git(work.folder, "reset", "--hard");
    await work.project.plans.apply(undefined, { again: true });
    await work.turn("next", { new: "new\n" });
    expect(work.files()).toEqual({ ...BASE, ...DONE });
    expect(await work.outline()).toEqual(["edit: a", "next: new"]);
  });
});

describe("case 59: an apply that stops at a read-only folder", () => {
  const BASE = { a: "old\n", "locked/b": "old\n", z: "old\n" };
  const DONE = { a: "new\n", "locked/b": "new\n", z: "new\n" };
  const asUser = (cwd, ...args) => run([...AS_USER, process.execPath, AGENTS, ...args], { cwd });

  test("names what it wrote, and the next one finishes", async () => {
    const folder = makeRepository(BASE);
    const { plans } = await planThat(folder, DONE);
    chmodSync(join(folder, "locked"), 0o555);
    const { status, stdout, stderr } = await asUser(folder, "plan", "apply", "-f", "json");
    expect(status).toBe(1);
    expect(JSON.parse(stdout).files).toEqual(["a"]);
    expect(stderr).toMatch(/stopped at locked\/b .* already changed 1 file: a\./);
    expect(readFiles(folder)).toEqual({ ...BASE, a: "new\n" });

    chmodSync(join(folder, "locked"), 0o755);
    expect((await plans.apply()).files).toEqual(["locked/b", "z"]);
  });

  test.each(["rich", "json"])("does so after a correction, in the %s format", async (format) => {
    const work = await recording(BASE);
    await work.turn("edit", DONE);
    chmodSync(join(work.folder, "locked"), 0o555);
    const { stdout, stderr } = await asUser(work.folder, ...removal("DEC-002"), "-f", format);
    chmodSync(join(work.folder, "locked"), 0o755);
    expect(work.files()).toEqual({ ...DONE, a: "old\n" });
    expect(stderr).toContain(`Then run \`agents plan apply ${work.plan_id}\` to finish.`);
    if (format === "rich") return expect(stdout).toContain("Applied in part: 1 file changed.");
    const { apply } = JSON.parse(stdout);
    expect(apply.files).toEqual(["a"]);
    expect(filesLines(apply).join()).toMatch(/changed only IN PART.* 1 file: a\./);
  });
});

describe("case 63: a folder comes back with its permissions", () => {
  const FILES = { "keys/a": "a\n", "keys/old/b": "b\n", "src/c": "c\n" };
  const modesIn = (folder) =>
    ["keys", "keys/old", "src"].map((path) => statSync(join(folder, path)).mode & 0o777);
  const setModes = (folder) => shell(folder, "chmod 700 keys && chmod 750 keys/old");
  const expected = [0o700, 0o750, 0o777 & ~process.umask()];

  test("when the turn that deleted it is removed, even after a gc", async () => {
    const work = await hooked(makeRepository(FILES));
    setModes(work.folder);
    const turn = await work.turn("Clean up", { keys: null, src: null });
    await work.json("gc");
    await work.remove(turn);
    expect(modesIn(work.folder)).toEqual(expected);
  });

  test("when the removal of the turn that made it is undone", async () => {
    const work = await recording({});
    await work.turn("add", FILES);
    setModes(work.folder);
    await work.correct("add", "Out", rollback);
    expect(existsSync(join(work.folder, "keys"))).toBe(false);
    await work.project.plans.undo();
    expect(modesIn(work.folder)).toEqual(expected);
  });

  test("as they last were, and not as they once were", async () => {
    const work = await recording(FILES);
    setModes(work.folder);
    await work.turn("look");
    shell(work.folder, "chmod 755 keys");
    await work.turn("delete", { keys: null });
    await work.correct("delete", "Out", rollback);
    expect(modesIn(work.folder)).toEqual(expected.with(0, expected[2]));
  });

  test("in a project so large that git finds the changed files", async () => {
    const many = Array.from({ length: 2100 }, (_, at) => [`many/${at}`, "x"]);
    const work = await recording({ ...FILES, ...Object.fromEntries(many) });
    // Only files that have not changed for two seconds are put into the index.
    await setTimeout(2100);
    await work.turn("look");
    expect(readdirSync(join(work.folder, ".git/regraft/cache")).join()).toContain("index-");
    setModes(work.folder);
    await work.turn("delete", { keys: null });
    await work.correct("delete", "Out", rollback);
    expect(modesIn(work.folder)).toEqual(expected);
  });
});
