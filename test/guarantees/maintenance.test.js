import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lockAs } from "../../src/system/lock.js";
import { agentsIn, todoProject } from "../support/cli.js";
import { openDatabase } from "../support/database.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { open, scriptedActor } from "../support/project.js";
import { recording } from "../support/recording.js";
import { actorOf, FILES, makeHistory, readAll } from "./history.js";

const objectsOf = (folder) =>
  git(folder, "--git-dir=.git/regraft/objects.git", "cat-file", "--batch-all-objects", "--batch");

/** Where the store keeps these bytes, as long as they are not packed. */
function looseFile(folder, text) {
  const oid = execFileSync("git", ["hash-object", "--stdin"], {
    input: text,
    encoding: "utf8",
  }).trim();
  return join(folder, ".git/regraft/objects.git/objects", oid.slice(0, 2), oid.slice(2));
}

describe("gc", () => {
  test("keeps all that any revision, retry or branch needs", async () => {
    const folder = makeRepository(FILES);
    const maker = await open(folder);
    const { run, imported } = await makeHistory(maker);
    const before = await readAll(maker);
    expect((await maker.gc()).checkouts).toBe(1);

    // A new one has nothing in memory.
    const project = await open(folder);
    expect(await readAll(project)).toEqual(before);
    const actor = actorOf({ mended: true });
    await project.corrections.retry((await project.corrections.list(run)).at(-1).correction_id, {
      actor,
    });
    expect(actor.ran()).toEqual(["docs", "logo"]);
    for (const { revision: to } of (await project.plans.log(run)).slice(0, -1)) {
      await project.plans.undo(run, { to });
      await project.plans.apply(run);
    }
    expect((await project.plans.apply(imported, { branch: "kept" })).commits).toHaveLength(1);
  });

  test("frees the files of a deleted plan, and a later plan stores them again", async () => {
    const files = { "own.txt": "of the folder" };
    const { folder, project } = await planned(
      { goal: { write: { "a.txt": "of the plan" } } },
      { files },
    );
    await project.plans.delete((await project.plans.archive()).plan_id);
    expect(objectsOf(folder)).toContain("of the plan");
    const cache = join(process.env.HOME, ".cache/regraft/checkouts");
    const checkedOut = () =>
      readdirSync(cache, { recursive: true }).filter((path) => path.endsWith("own.txt"));
    expect(checkedOut()).toHaveLength(1);

    expect((await project.gc()).freed_bytes).toBeGreaterThan(0);

    expect([objectsOf(folder), checkedOut()]).toEqual(["", []]);
    await project.plans.run("goal", {
      actor: scriptedActor({ goal: ({ read }) => ({ choice: read("own.txt") }) }),
    });
    expect((await project.plans.tree()).decisions[0].choice).toBe("of the folder");
  });

  test("keeps a snapshot that waits in the queue", async () => {
    const work = await recording({});
    const lock = await lockAs(join(work.folder, ".git/regraft/locks", work.plan_id), "a test");
    await work.turn("first", { "a.txt": "only in the queue" });
    work.edit({ "a.txt": null });
    await work.project.gc();
    lock.release();
    expect((await (await open(work.folder)).plans.diff()).patch).toContain("+only in the queue");
  });

  test("is refused while a step runs, whose checkout it leaves", async () => {
    const folder = makeRepository();
    let gc;
    const goal = async (step) => {
      writeFiles(step.folder, { "a.txt": "a" });
      gc = await agentsIn(folder)("gc");
    };
    await (await open(folder)).plans.run("goal", { actor: scriptedActor({ goal }), apply: true });
    expect(gc).toMatchObject({ status: 3, stderr: expect.stringContaining("in use") });
    expect(readFiles(folder)).toEqual({ "a.txt": "a" });
  });

  test("makes no store, and nor does doctor", async () => {
    const folder = makeFolder();
    for (const command of ["gc", "doctor"])
      expect((await agentsIn(folder)(command)).status).toBe(0);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("doctor", () => {
  async function examined(folder, env) {
    const { status, json } = await agentsIn(folder, env)("doctor", "-f", "json");
    expect(status).toBe(json.ok ? 0 : 1);
    const found = json.checks.filter((check) => check.status !== "ok");
    for (const { hint } of found) expect(hint).toMatch(/\w/);
    return found
      .map(({ name, status, message, hint }) => `${name} ${status}: ${message} ${hint}`)
      .filter((line) => env?.PATH || !line.startsWith("confinement"));
  }

  test.each([
    ["missing", (file) => rmSync(file)],
    ["cut short", (file) => writeFileSync(file, readFileSync(file).subarray(0, 20))],
    ["another's", (file, folder) => writeFileSync(file, readFileSync(looseFile(folder, "b")))],
  ])(
    "names an object that is %s, gc deletes nothing, and the advice mends it",
    async (_, spoil) => {
      const text = "Some text that is long enough to be cut short.\n";
      const { folder, project } = await planned({
        goal: { write: { "a.txt": text, "b.txt": "b" } },
      });
      project.settings.set("actor", "command:true");
      await project.plans.apply();
      const file = looseFile(folder, text);
      chmodSync(file, 0o600);
      spoil(file, folder);

      const [finding, ...more] = await examined(folder);
      expect([finding, more]).toEqual([
        expect.stringMatching(/^objects failed: Missing or damaged: \w{40} \(a.txt\)\./),
        [],
      ]);
      expect((await agentsIn(folder)("gc", "-f", "json")).json.error.code).toBe("missing_object");
      expect(existsSync(looseFile(folder, "b"))).toBe(true);

      rmSync(file, { force: true });
      execFileSync("sh", ["-c", /`(git .*) FILE`/.exec(finding)[1].concat(" a.txt")], {
        cwd: folder,
      });
      expect(await examined(folder)).toEqual([]);
    },
  );

  test("finds a database that lacks a row, is no database, or is too new", async () => {
    const { folder } = await todoProject();
    expect(await examined(folder)).toEqual([]);
    const database = openDatabase(folder);
    database.exec("PRAGMA foreign_keys = OFF; DELETE FROM decisions WHERE id = 'DEC-003'");
    expect(await examined(folder)).toContainEqual(
      expect.stringMatching(/^database failed: .*missing row of decisions.* Restore/),
    );
    expect((await agentsIn(folder)("gc", "-f", "json")).json.error.code).toBe("store_failed");
    database.exec("PRAGMA user_version = 99");
    expect(await examined(folder)).toContainEqual(
      expect.stringMatching(/^database failed: .*format 99.* Upgrade/),
    );

    const other = makeRepository();
    writeFiles(other, { ".git/regraft/store.db": "Not a database. ".repeat(100) });
    expect(await examined(other)).toContainEqual(
      expect.stringMatching(/^database failed: .*not a database.* Restore/),
    );
  });

  test("finds what is wrong with the actor, the settings, git and confinement", async () => {
    const folder = makeRepository();
    expect(await examined(folder)).toEqual([expect.stringMatching(/^actor warning: None is set/)]);
    expect(await examined(folder, { REGRAFT_ACTOR: "openai:gpt" })).toEqual([
      expect.stringMatching(/^actor failed: .*OPENAI_API_KEY/),
    ]);
    expect(await examined(folder, { REGRAFT_JOBS: "many" })).toEqual([
      expect.stringMatching(/^settings failed: REGRAFT_JOBS must be/),
    ]);
    writeFiles(folder, { ".git/regraft/settings.json": '{"job": 2, "actor": "command:true"}' });
    expect(await examined(folder)).toEqual([
      expect.stringMatching(/^settings warning: .* has "job"/),
    ]);

    const PATH = makeFolder();
    expect(await examined(folder, { PATH })).toEqual([
      expect.stringMatching(/^git failed: git could not be started/),
    ]);
    const gitThat = (does) =>
      writeFileSync(join(PATH, "git"), `#!/bin/sh\n${does}`, { mode: 0o755 });
    gitThat("echo git version 2.34.1");
    expect(await examined(folder, { PATH })).toEqual([
      expect.stringMatching(/^git failed: .*2.34.1 is too old/),
    ]);
    gitThat(`PATH="${process.env.PATH}" exec git "$@"`);
    expect(await examined(folder, { PATH })).toContainEqual(
      expect.stringMatching(/^confinement warning: .*is not installed/),
    );
  });
});
