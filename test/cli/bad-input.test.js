import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { agentsIn, TODO_ACTOR, todoProject } from "../support/cli.js";
import { dump, openDatabase } from "../support/database.js";
import { makeFolder } from "../support/folder.js";

async function expectRefusal(agents, args, code, cause) {
  const { status, stdout, stderr } = await agents(...args, "-f", "json");
  const { error } = JSON.parse(stdout);
  expect({ args, status, ...error }).toMatchObject({
    status: 2,
    code,
    message: expect.stringContaining(cause),
  });
  expect(error.hint).toMatch(/\S/);
  expect(stderr).toBe(`error: ${error.message}\nhint:  ${error.hint}\n`);
}

test("bad input exits 2 with the cause and a hint, and changes nothing", async () => {
  const { agents, folder, plan_id } = await todoProject();
  const { correction_id } = (
    await agents("plan", "correct", "-g", "Use Django", "-y", "-f", "json", "DEC-002")
  ).json;
  const other = (
    await agents("plan", "run", "Other", "--actor", TODO_ACTOR, "--steps", "1", "-f", "json")
  ).json.plan_id;
  const database = openDatabase(folder);
  const before = dump(database);
  const correct = (...args) => ["plan", "correct", "-y", ...args];

  for (const refusal of [
    [correct("-g", "x", "DEC-099"), "unknown_decision", "DEC-099"],
    [correct("-g", "x", "banana"), "unknown_decision", "banana"],
    [correct("-g", "x", "DEC-002"), "decision_not_live", "superseded; DEC-006 stands in its place"],
    [correct("-g", "x", "--dry-run", "DEC-002"), "decision_not_live", "superseded"],
    [correct("-g", "x", "DEC-010"), "decision_not_live", "has not run yet"],
    [correct("-g", "x", "-p", other, "DEC-003"), "decision_not_in_plan", `but in plan ${plan_id}`],
    [correct("-g", "x", "-p", "ZZZ", "DEC-003"), "unknown_plan", "ZZZ"],
    [correct("-g", "x", "-p", "0", "DEC-003"), "ambiguous_id", plan_id],
    [correct("-g", " \t", "DEC-003"), "invalid_guidance", "blank"],
    [correct("-g", "é".repeat(10_001), "DEC-003"), "invalid_guidance", "10001 characters"],
    [correct("-g", "x", "-m", "undo", "DEC-003"), "usage", "must be one of redo"],
    [correct("-g", "x", "--jobs", "0", "DEC-003"), "usage", "whole number from 1"],
    [correct("-g", "x", "--actor", "gpt", "DEC-003"), "invalid_value", "not an actor"],
    [correct("-g", "x", "--actor", "anthropic:m", "DEC-003"), "missing_key", "ANTHROPIC_API_KEY"],
    [correct("-g", "two", "words", "DEC-003"), "usage", "Too many arguments"],
    [["plan", "correct", "-g", "x", "DEC-003"], "confirmation_required", "no terminal"],
    [["plan", "retry", correction_id], "confirmation_required", "no terminal"],
    [["plan", "retry", "-y", correction_id], "wrong_status", "is applied"],
    [["plan", "cancel", correction_id], "wrong_status", "is applied"],
    [["plan", "cancel", "ZZZ"], "unknown_correction", "ZZZ"],
    [["plan", "diff", "--correction", "ZZZ"], "unknown_attempt", "ZZZ"],
    [["plan", "diff", "--correction", correction_id, other], "unknown_attempt", "is not in plan"],
    [["plan", "run", " ", "--actor", TODO_ACTOR], "invalid_value", "goal is blank"],
    [["plan", "tre"], "usage", "Unknown command"],
  ]) {
    await expectRefusal(agents, ...refusal);
  }
  expect(dump(database)).toEqual(before);
});

test("a folder with no plan gets no store from commands that are refused", async () => {
  const folder = makeFolder();
  const agents = agentsIn(folder);
  for (const command of ["tree", "status", "apply", "diff", "resume", "corrections", "archive"]) {
    await expectRefusal(agents, ["plan", command], "no_active_plan", "no active plan");
  }
  await expectRefusal(
    agents,
    ["plan", "correct", "-g", "x", "-y", "DEC-001"],
    "no_active_plan",
    "no active plan",
  );
  await expectRefusal(agents, ["plan", "run", "goal"], "no_actor", "No actor");
  expect((await agents("plan", "list", "-f", "json")).json).toEqual([]);
  expect(readdirSync(folder)).toEqual([]);
});

test("a key in the environment is offered, and not used", async () => {
  const agents = agentsIn(makeFolder(), {
    OPENAI_API_KEY: "sk-test",
    OPENAI_BASE_URL: "not a URL",
  });
  const { status, stderr } = await agents("plan", "run", "goal");
  expect(status).toBe(2);
  expect(stderr).toMatch(/--actor openai:\S+ \(OPENAI_API_KEY is set\)/);
});

test("an archived plan can be read by its ID, and not changed", async () => {
  const { agents, plan_id } = await todoProject();
  const archived = await agents("plan", "archive", "-f", "json");
  expect(archived.json.status).toBe("archived");
  expect(archived.stderr).toContain("Not all of it was applied");
  await expectRefusal(agents, ["plan", "tree"], "no_active_plan", "no active plan");
  await expectRefusal(agents, ["plan", "apply", plan_id], "plan_not_active", "archived");
  await expectRefusal(
    agents,
    ["plan", "correct", "-g", "x", "-y", "DEC-002"],
    "plan_not_active",
    "archived",
  );
  expect((await agents("plan", "tree", plan_id, "-f", "json")).json.decisions).toHaveLength(5);
});

test("IDs are taken in any case and shortened, and another active plan is selected aloud", async () => {
  const { agents, plan_id } = await todoProject();
  await agents("plan", "run", "Other", "--actor", TODO_ACTOR);
  const { json, stderr } = await agents(
    "plan",
    "correct",
    "-g",
    "x",
    "--dry-run",
    "-f",
    "JSON",
    "dec-2",
  );
  expect(json).toMatchObject({ plan_id, target_decision_id: "DEC-002" });
  expect(stderr).toContain(`DEC-002 is in plan ${plan_id}`);
  expect(
    (await agents("plan", "status", plan_id.slice(0, 14).toLowerCase(), "-f", "json")).json.plan_id,
  ).toBe(plan_id);
});
