// Each store-N of test/fixtures is a store that a release wrote, with all that it read from it.
// None is ever changed. `VITEST_FIXTURE=store-N npx vitest run formats` adds one for a new format.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { inventory } from "../files/disk.js";
import { agentsIn, ROOT } from "../support/cli.js";
import { openDatabase } from "../support/database.js";
import { makeRepository, readFiles } from "../support/folder.js";
import { idsByTask, open, scriptedActor } from "../support/project.js";
import { actorOf, FILES, makeHistory, readAll } from "./history.js";

const FIXTURES = join(ROOT, "test/fixtures");

if (process.env.VITEST_FIXTURE?.startsWith("store-")) {
  const folder = makeRepository(FILES);
  const project = await openProject(folder);
  const ids = await makeHistory(project);
  project.settings.set("jobs", 3);
  const expected = { ids, files: readFiles(folder), plans: await readAll(project) };
  await project.gc();
  await project.close();
  const fixture = join(FIXTURES, process.env.VITEST_FIXTURE);
  mkdirSync(fixture);
  for (const name of ["store.db", "objects.git", "settings.json"]) {
    cpSync(join(folder, ".git/regraft", name), join(fixture, "store", name), { recursive: true });
  }
  rmSync(join(fixture, "store/objects.git/refs"), { recursive: true });
  writeFileSync(join(fixture, "expected.json"), JSON.stringify(expected, null, 1));
}

function restore(name) {
  const expected = JSON.parse(readFileSync(join(FIXTURES, name, "expected.json")));
  const folder = makeRepository(expected.files);
  cpSync(join(FIXTURES, name, "store"), join(folder, ".git/regraft"), { recursive: true });
  // Git keeps no empty folder.
  mkdirSync(join(folder, ".git/regraft/objects.git/refs"));
  return { folder, ...expected };
}

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith("store-")))("%s", (name) => {
  test("opens whole", async () => {
    const { folder, plans } = restore(name);
    const project = await open(folder);
    expect(plans).toHaveLength(3);
    expect(await readAll(project)).toMatchObject(plans);
    expect(project.settings.get("jobs").value).toBe(3);
    expect((await agentsIn(folder)("doctor")).status).toBe(0);
  });

  test("can be searched", async () => {
    const { folder } = restore(name);
    const project = await open(folder);
    for (const { plan_id, parent_plan_id } of await project.plans.list()) {
      if (parent_plan_id) continue;
      const { decisions } = await project.plans.tree(plan_id);
      const { decision_id, files } = decisions.findLast((it) => it.files.length > 0);
      const found = await project.plans.search(files[0], { plan_id });
      expect(found.map((it) => it.decision_id)).toContain(decision_id);
    }
  });

  test("is worked on from where it stood", async () => {
    const { folder, ids, files } = restore(name);
    const { plans, corrections, turns } = await open(folder);
    await turns.capture({
      agent: "claude",
      conversation: "first",
      type: "turn_ended",
      prompt: "Next",
    });
    expect((await plans.tree(ids.recorded)).decisions.at(-1)).toMatchObject({
      files: [],
      turn: { number: 2 },
    });

    await plans.redo(ids.run);
    const actor = actorOf({ mended: true });
    await plans.undo(ids.run);
    await corrections.retry((await corrections.list(ids.run)).at(-1).correction_id, {
      actor,
      apply: true,
    });
    // In store-1, the saved step was shown an amended choice as rejected, so it was asked otherwise.
    expect(actor.ran()).toEqual([...(name === "store-1" ? ["db"] : []), "docs", "logo"]);
    expect(readFiles(folder)).toMatchObject({
      "docs.md": "fail",
      f: files.f.replace("line 1", "new top").replace("line 9", "bottom"),
    });
    expect((await plans.apply(ids.imported)).files).toEqual(["a.txt"]);
  });

  test("takes a correction in place, and its undo", async () => {
    const { folder, ids } = restore(name);
    const project = await open(folder);
    const { plans, corrections } = project;
    const read = async () => [await plans.tree(ids.run), await plans.diff(ids.run)];
    const before = await read();
    const { db, docs } = await idsByTask(project, ids.run);
    const actor = scriptedActor({ db: { write: { "db.txt": "Redis", "docs.md": "Redis" } } });
    const result = await corrections.correct(
      { target_decision_id: db, guidance: "Redis", strategy: "in-place" },
      { actor, apply: true },
    );
    expect(result).toMatchObject({ reverted_decisions: [db], adapted_decisions: [docs] });
    expect(readFiles(folder)).toMatchObject({ "db.txt": "Redis", "docs.md": "Redis" });
    await plans.undo(ids.run);
    expect(await read()).toEqual(before);
  });
});

test("the newest format has a fixture", async () => {
  const folder = makeRepository();
  await open(folder);
  const { user_version } = openDatabase(folder).prepare("PRAGMA user_version").get();
  expect(readdirSync(FIXTURES)).toContain(`store-${user_version}`);
});

test("a store of a newer version is refused by every command, untouched", async () => {
  const { folder } = restore("store-1");
  const file = join(folder, ".git/regraft/store.db");
  const bytes = readFileSync(file);
  // The place of `user_version` in SQLite's header.
  bytes.writeUInt32BE(99, 60);
  writeFileSync(file, bytes);
  const before = inventory(join(folder, ".git"));
  for (const args of [["plan", "list"], ["plan", "new", "goal"], ["plan", "apply"], ["gc"]]) {
    const { status, json } = await agentsIn(folder)(...args, "-f", "json");
    expect([status, json.error.code]).toEqual([1, "store_too_new"]);
  }
  expect(inventory(join(folder, ".git"))).toEqual(before);
});
