import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handleHook } from "../../src/connect/hooks/handle.js";
import { openProject } from "../../src/index.js";
import { makeRepository, writeFiles } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { open, scriptedActor } from "../support/project.js";

const DAMAGE = {
  "half written": (file) => writeFileSync(file, '{"event": {"ty'),
  "of another shape": (file) => writeFileSync(file, "[null]"),
  "a folder": (file) => {
    rmSync(file, { force: true });
    mkdirSync(join(file, "inner"), { recursive: true });
  },
};

const firstIn = (folder) => join(folder, readdirSync(folder)[0]);
const SIDE_FILES = {
  "a queued snapshot": [(store) => join(store, "captures/1-1.look.json"), /1-1.look.json/],
  "a queued note": [(store) => join(store, "captures/1-1.note.json"), /1-1.note.json/],
  "a hook's notes": [(store) => firstIn(join(store, "hook-notes")), /notes were lost/],
  "the log of failures": [(store) => join(store, "captures/failures"), /log of failures/],
  "the stat cache": [(store) => join(store, "cache/last-snapshot"), /last-snapshot/],
};

/** Records a turn, and another in which `spoil` is given the store. Gives what the user is told. */
async function recordThrough(spoil) {
  const folder = makeRepository({ "own.txt": "own" });
  const fire = (hook_event_name, fields) =>
    handleHook("claude", JSON.stringify({ session_id: "one", hook_event_name, ...fields }), {
      cwd: folder,
      env: process.env,
    });
  for (const name of ["a", "b"]) {
    await fire("UserPromptSubmit", { prompt: name });
    if (name === "b") spoil(join(folder, ".git/regraft"));
    writeFiles(folder, { [name]: name });
    await fire("PostToolUse", {
      tool_name: "Write",
      tool_input: { file_path: join(folder, name) },
    });
    await fire("Stop");
  }
  const project = await openProject(folder);
  try {
    const { decisions } = await project.plans.tree();
    expect(decisions.slice(1).map(({ task, files }) => `${task}: ${files}`)).toEqual([
      "a: a",
      "b: b",
    ]);
    expect((await project.plans.status()).capture.queued).toBe(0);
    return project.turns.takeUntoldFailures();
  } finally {
    await project.close();
  }
}

test.each(Object.keys(SIDE_FILES).flatMap((file) => Object.keys(DAMAGE).map((how) => [file, how])))(
  "case 61: recording goes on, and says so, where %s is %s",
  async (file, how) => {
    const [pathIn, told] = SIDE_FILES[file];
    expect(await recordThrough((store) => DAMAGE[how](pathIn(store)))).toEqual([
      expect.stringMatching(told),
    ]);
  },
);

test.each([
  ["captures/copies", /No copy of b/],
  ["hook-notes", /notes were not saved/],
  ["cache", /cache of file times was not saved/],
])("case 61: recording goes on, and says so, where %s cannot be written", async (name, told) => {
  const spoil = (store) => {
    rmSync(join(store, name), { recursive: true });
    writeFileSync(join(store, name), "");
  };
  expect(await recordThrough(spoil)).toContainEqual(expect.stringMatching(told));
});

test("case 61: a stat cache with one wrong letter is not believed", async () => {
  const spoil = (store) => {
    const file = join(store, "cache/last-snapshot");
    writeFileSync(file, readFileSync(file, "latin1").replace("own.txt", "owl.txt"), "latin1");
  };
  expect(await recordThrough(spoil)).toEqual([expect.stringMatching(/last-snapshot/)]);
});

test("case 61: recording goes on where the permissions of folders cannot be saved", async () => {
  const told = await recordThrough((store) =>
    mkdirSync(join(store, "folders/modes"), { recursive: true }),
  );
  expect(told).toEqual([expect.stringMatching(/permissions of folders were not saved/)]);
});

test("case 61: a stat cache that names a lost object is not used", async () => {
  const folder = makeRepository({ "own.txt": "own" });
  const project = await open(folder);
  await project.turns.plan();
  const other = await open(makeRepository({ "other.txt": "other" }));
  await other.turns.plan();
  const cacheOf = (it) => join(it.folder, ".git/regraft/cache/last-snapshot");
  writeFileSync(cacheOf(project), readFileSync(cacheOf(other)));
  await project.turns.capture({
    agent: "claude",
    conversation: "one",
    type: "turn_started",
    prompt: "Go",
  });
  expect(project.turns.takeUntoldFailures()).toEqual([expect.stringMatching(/the store lacks/)]);
  expect((await project.plans.diff()).patch).toBe("");
});

test("case 61: a damaged copy of a file is told of, and its turn is recorded", async () => {
  const { folder, turns, plans } = await open(makeRepository());
  const who = { agent: "claude", conversation: "one" };
  await turns.capture({ ...who, type: "turn_started", prompt: "First" });
  writeFiles(folder, { "a.txt": "a\n" });
  await turns.capture({ ...who, type: "files_touched", writes: ["a.txt"] });
  DAMAGE["half written"](firstIn(join(folder, ".git/regraft/captures/copies")));
  writeFiles(folder, { "a.txt": "a\nby hand\n" });
  await turns.capture({ ...who, type: "turn_started", prompt: "Second" });
  expect(turns.takeUntoldFailures()).toEqual([expect.stringMatching(/The copy .* is damaged/)]);
  expect((await plans.diff()).patch).toContain("+a\n+by hand");
});

test("case 61: files that hold no data are made again", async () => {
  const spoil = (store) => {
    for (const lock of ["folder", "objects"])
      writeFileSync(join(store, "locks", lock), "Not empty. ".repeat(99));
    for (const name of ["captures/last", "captures/copies/old", "locks/folder.holder"])
      DAMAGE["a folder"](join(store, name));
  };
  expect(await recordThrough(spoil)).toEqual([]);
});

test.each([
  ["failed", {}],
  ["complete", { new_decision_id: "DEC-001" }],
])("a running correction's attempt cannot be moved to %s from outside", async (state, update) => {
  const { project } = await planned({ goal: { write: { "a.txt": "a" } } });
  const { plan_id } = await project.plans.status();
  const fields = { plan_id, mode: "revert", guidance: "Again" };
  let refusal;
  const goal = async () => {
    const [{ id }] = await project.attempts.listByPlan(plan_id);
    refusal = await project.attempts.updateState(id, state, update).catch((error) => error);
    const own = await project.attempts.create({
      ...fields,
      id: randomUUID(),
      original_decision_id: "DEC-001",
    });
    await project.attempts.updateState(own.id, "executing");
    return { write: { "a.txt": "b" } };
  };
  await project.corrections.correct(
    { ...fields, target_decision_id: "DEC-001" },
    { actor: scriptedActor({ goal }) },
  );
  expect(refusal.code).toBe("wrong_status");
  expect(await project.corrections.list()).toContainEqual(
    expect.objectContaining({ status: "applied" }),
  );
});
