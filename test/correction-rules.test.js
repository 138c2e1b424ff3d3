// The rules for corrections and their attempts, one by one, from the table up to the commands.
import { randomUUID } from "node:crypto";
import { decodeTime, ulidToUUID } from "ulid";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import {
  CORRECTION_ATTEMPT_TERMINAL_STATES,
  CORRECTION_ATTEMPT_VALID_TRANSITIONS,
  CorrectionAttemptRepository,
  CorrectionService,
  InvalidCorrectionStateTransitionError,
  ValueError,
  validateCorrectionStateTransition,
} from "../src/index.js";
import { todoProject } from "./support/cli.js";
import { dump, openDatabase } from "./support/database.js";
import { makeRepository } from "./support/folder.js";
import { open, scriptedActor, split } from "./support/project.js";

const STATES = ["pending", "executing", "complete", "failed"];
const EDGES = ["pending→executing", "executing→complete", "executing→failed"];
const PAIRS = STATES.flatMap((from) => STATES.map((to) => [from, to]));
const ULID = /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/;

/** DEC-002 is "a", with the child DEC-004; DEC-003 is "b". */
async function planned() {
  const folder = makeRepository();
  const project = await open(folder);
  const usage = { input_tokens: 900, output_tokens: 100 };
  const actor = scriptedActor({
    goal: { ...split("a", "b<a"), usage },
    a: ({ told }) => {
      if (told === "Fail") throw new Error("no luck");
      return { ...split("a1"), write: { "a.txt": told ?? "first" }, usage };
    },
    a1: { write: { "a1.txt": "child" }, usage },
    b: { write: { "b.txt": "b" }, usage },
  });
  const { plan_id } = await project.plans.run("goal", { actor });
  const attempt = (fields) => ({
    id: randomUUID(),
    plan_id,
    original_decision_id: "DEC-002",
    guidance: "Use forward slashes.",
    mode: "replace",
    state: "pending",
    created_at: new Date("2030-01-02T03:04:05.678Z"),
    ...fields,
  });
  /** An attempt that has been taken to a state along valid edges. */
  const attemptIn = async (state) => {
    const { id } = await project.attempts.create(attempt());
    if (state !== "pending") await project.attempts.updateState(id, "executing");
    if (state === "failed") await project.attempts.updateState(id, state);
    if (state === "complete")
      await project.attempts.updateState(id, state, { new_decision_id: "DEC-003" });
    return id;
  };
  const correct = (input, options) =>
    project.corrections.correct(
      { target_decision_id: "DEC-002", guidance: "Again", ...input },
      { actor, ...options },
    );
  return {
    ...project,
    project,
    plan_id,
    actor,
    attempt,
    attemptIn,
    correct,
    database: openDatabase(folder),
  };
}

describe("the table correction_attempts", () => {
  test("has its nine columns first, and any others are nullable", async () => {
    const { database } = await planned();
    const columns = database.prepare("PRAGMA table_info(correction_attempts)").all();
    expect(columns.slice(0, 9).map((c) => [c.name, c.type, c.notnull, c.dflt_value, c.pk])).toEqual(
      [
        ["id", "TEXT", 0, null, 1],
        ["plan_id", "TEXT", 1, null, 0],
        ["original_decision_id", "TEXT", 1, null, 0],
        ["new_decision_id", "TEXT", 0, null, 0],
        ["guidance", "TEXT", 1, null, 0],
        ["mode", "TEXT", 1, null, 0],
        ["state", "TEXT", 1, "'pending'", 0],
        ["created_at", "TEXT", 1, "strftime('%Y-%m-%dT%H:%M:%f', 'now')", 0],
        ["completed_at", "TEXT", 0, null, 0],
      ],
    );
    expect(columns.slice(9).filter((column) => column.notnull)).toEqual([]);
  });

  test("has RESTRICT keys, which keep the audit trail when decisions are cleaned up", async () => {
    const { database, attemptIn } = await planned();
    const keys = database.prepare("PRAGMA foreign_key_list(correction_attempts)").all();
    expect(keys.map((key) => `${key.from} ${key.table}.${key.to} ${key.on_delete}`)).toEqual(
      expect.arrayContaining([
        "plan_id plans.id RESTRICT",
        "original_decision_id decisions.id RESTRICT",
        "new_decision_id decisions.id RESTRICT",
      ]),
    );
    await attemptIn("complete");
    database.exec("DELETE FROM placements; DELETE FROM revisions");
    const remove = (id) => () => database.exec(`DELETE FROM decisions WHERE id = '${id}'`);
    expect(remove("DEC-002")).toThrow(/FOREIGN KEY/);
    expect(remove("DEC-003")).toThrow(/FOREIGN KEY/);
    expect(remove("DEC-004")).not.toThrow();
  });

  test("holds times as UTC to the millisecond, and its defaults read back", async () => {
    const { database, attempts, attempt, plan_id } = await planned();
    await attempts.create(attempt());
    expect(dump(database).correction_attempts[0].created_at).toBe("2030-01-02T03:04:05.678");

    const id = randomUUID();
    const before = new Date();
    database
      .prepare(
        "INSERT INTO correction_attempts (id, plan_id, original_decision_id, guidance, mode) VALUES (?, ?, 'DEC-002', 'g', 'append')",
      )
      .run(id, plan_id);
    const read = await attempts.get(id);
    expect(read.state).toBe("pending");
    expect(read.created_at >= before && read.created_at <= new Date()).toBe(true);
  });

  test("is in a database in WAL mode with a numbered format", async () => {
    const { database } = await planned();
    expect(database.prepare("PRAGMA journal_mode").get().journal_mode).toBe("wal");
    expect(database.prepare("PRAGMA user_version").get().user_version).toBe(2);
  });
});

describe("the lifecycle of an attempt", () => {
  test("the constants name three edges and two terminal states", () => {
    const edges = [...CORRECTION_ATTEMPT_VALID_TRANSITIONS].flatMap(([from, all]) =>
      [...all].map((to) => `${from}→${to}`),
    );
    expect(edges).toEqual(EDGES);
    expect([...CORRECTION_ATTEMPT_VALID_TRANSITIONS.keys()]).toEqual(STATES);
    expect(CORRECTION_ATTEMPT_TERMINAL_STATES).toEqual(new Set(["complete", "failed"]));
  });

  test.each(PAIRS)("validateCorrectionStateTransition from %s to %s", (from, to) => {
    const validate = () => validateCorrectionStateTransition(from, to);
    if (EDGES.includes(`${from}→${to}`)) expect(validate).not.toThrow();
    else expect(validate).toThrow(InvalidCorrectionStateTransitionError);
  });

  test("updateState takes those edges and refuses all others, changing nothing", async () => {
    const { attempts, attemptIn } = await planned();
    for (const [from, to] of PAIRS) {
      const id = await attemptIn(from);
      const before = await attempts.get(id);
      const update = attempts.updateState(
        id,
        to,
        to === "complete" ? { new_decision_id: "DEC-003" } : {},
      );
      if (EDGES.includes(`${from}→${to}`)) {
        const updated = await update;
        expect(updated.state).toBe(to);
        expect(await attempts.get(id)).toEqual(updated);
      } else {
        await expect(update).rejects.toThrow(InvalidCorrectionStateTransitionError);
        expect(await attempts.get(id)).toEqual(before);
      }
    }
  });
});

describe("CorrectionAttemptRepository", () => {
  test.each(["append", "replace", "rollback", "revert"])(
    "create stores every field, in mode %s",
    async (mode) => {
      const { attempts, attempt } = await planned();
      const given = attempt({ mode });
      const whole = { ...given, new_decision_id: null, completed_at: null };
      expect(attempts).toBeInstanceOf(CorrectionAttemptRepository);
      expect(await attempts.create(given)).toEqual(whole);
      expect(await attempts.get(given.id)).toEqual(whole);
    },
  );

  test.each([
    [{ plan_id: "plan-abc" }, /plan_id "plan-abc".*no such plan/],
    [
      { original_decision_id: "decision-xyz" },
      /original_decision_id "decision-xyz".*no such decision/,
    ],
    [{ id: "7" }, /must be a UUID/],
    [{ guidance: "" }, /blank/],
    [{ guidance: " \n\t" }, /blank/],
    [{ guidance: "x".repeat(10_001) }, /at most 10000/],
    [{ guidance: "a\0b" }, /NUL/],
    [{ mode: "undo" }, /not a correction mode/],
    [{ state: "done" }, /not a state/],
    [{ created_at: new Date("never") }, /valid Date/],
    [{ completed_at: new Date() }, /only for a terminal state/],
  ])("create refuses case %# with a ValueError", async (fields, message) => {
    const { attempts, attempt, plan_id } = await planned();
    const creating = attempts.create(attempt(fields));
    await expect(creating).rejects.toThrow(ValueError);
    await expect(creating).rejects.toThrow(message);
    expect(await attempts.listByPlan(plan_id)).toEqual([]);
  });

  test("create counts guidance in code points, and refuses an id twice", async () => {
    const { attempts, attempt } = await planned();
    const given = attempt({ guidance: "🌱".repeat(10_000) });
    await attempts.create(given);
    expect((await attempts.get(given.id)).guidance).toBe(given.guidance);
    await expect(attempts.create(given)).rejects.toThrow(/already an attempt/);
  });

  test("get gives null for an unknown id", async () => {
    const { attempts, attemptIn } = await planned();
    await attemptIn("pending");
    expect(await attempts.get(randomUUID())).toBeNull();
  });

  test("listByPlan gives one plan's attempts, by created_at ascending", async () => {
    const { attempts, attempt, plan_id, plans, actor } = await planned();
    const other = await plans.run("another goal", { actor });
    await attempts.create(attempt({ plan_id: other.plan_id }));
    for (const second of [3, 1, 2])
      await attempts.create(attempt({ created_at: new Date(second * 1000) }));
    const listed = await attempts.listByPlan(plan_id);
    expect(listed.map(({ created_at }) => created_at.getTime())).toEqual([1000, 2000, 3000]);
    expect(await attempts.listByPlan("no-such-plan")).toEqual([]);
  });

  test("updateState sets completed_at for a terminal state, unless it is given", async () => {
    const { attempts, attemptIn } = await planned();
    expect((await attempts.get(await attemptIn("executing"))).completed_at).toBeNull();
    const before = new Date();
    const { completed_at } = await attempts.get(await attemptIn("failed"));
    expect(completed_at >= before && completed_at <= new Date()).toBe(true);

    const given = new Date("2031-05-06T07:08:09.123Z");
    const id = await attemptIn("executing");
    await attempts.updateState(id, "failed", { completed_at: given });
    expect((await attempts.get(id)).completed_at).toEqual(given);
  });

  test("updateState strips new_decision_id", async () => {
    const { attempts, attemptIn } = await planned();
    const id = await attemptIn("executing");
    await attempts.updateState(id, "complete", { new_decision_id: " DEC-003\n" });
    expect((await attempts.get(id)).new_decision_id).toBe("DEC-003");
  });

  test.each([
    ["pending", "executing", { completed_at: new Date() }, /only for a terminal state/],
    ["executing", "complete", {}, /needs a new_decision_id/],
    ["executing", "complete", { new_decision_id: "  " }, /needs a new_decision_id/],
    ["executing", "complete", { new_decision_id: "DEC-999" }, /no such decision/],
    ["executing", "failed", { new_decision_id: "DEC-003" }, /only for a complete attempt/],
  ])(
    "updateState from %s to %s refuses %o with a ValueError",
    async (from, to, update, message) => {
      const { attempts, attemptIn } = await planned();
      const id = await attemptIn(from);
      const updating = attempts.updateState(id, to, update);
      await expect(updating).rejects.toThrow(ValueError);
      await expect(updating).rejects.toThrow(message);
      expect((await attempts.get(id)).state).toBe(from);
    },
  );

  test("updateState refuses an unknown id", async () => {
    const { attempts } = await planned();
    await expect(attempts.updateState(randomUUID(), "executing")).rejects.toThrow(ValueError);
  });

  test("its attempts show in the audit trail, and are never failed automatically", async () => {
    const { attemptIn, folder, correct } = await planned();
    const id = await attemptIn("executing");
    await correct();
    const [, entry] = await (await open(folder)).corrections.list();
    expect(entry).toMatchObject({
      correction_id: null,
      attempts: [{ id, state: "executing", correction_id: null }],
    });
  });
});

describe("CorrectionService", () => {
  test("the dry-run report is a CorrectionRequest, with the impact only under `impact`", async () => {
    const { corrections, plan_id, database, actor } = await planned();
    const [before] = [dump(database), actor.ran()];
    const report = await corrections.generateDryRunReport({
      target_decision_id: "DEC-002",
      guidance: "Again",
    });

    expect(corrections).toBeInstanceOf(CorrectionService);
    expect(report).toEqual({
      correction_id: expect.stringMatching(ULID),
      plan_id,
      target_decision_id: "DEC-002",
      mode: "revert",
      guidance: "Again",
      dry_run: true,
      created_at: expect.any(Date),
      status: "pending",
      ...{
        strategy: "rebuild",
        strategy_reason: expect.any(String),
        forecasts: expect.any(Object),
      },
      ...{ places: [], used_files: [], leftovers: [], conflicts: [] },
      warnings: [],
      impact: expect.objectContaining({
        affected_decisions: ["DEC-002", "DEC-004"],
        affected_files: ["a.txt", "a1.txt"],
        estimated_cost: 3,
        risk_level: "low",
        excluded_decisions: ["DEC-001", "DEC-003"],
        rollback_tier_depth: 1,
        affected_child_plans: [],
      }),
    });
    expect(dump(database)).toEqual(before);
    expect(actor.ran()).toEqual([]);
  });

  test("revert removes a decision with its descendants, and recomputes them with the guidance", async () => {
    const { correct, plans } = await planned();
    expect(await correct()).toMatchObject({
      correction_id: expect.stringMatching(ULID),
      status: "applied",
      new_decisions: ["DEC-005", "DEC-006"],
      reverted_decisions: ["DEC-002", "DEC-004"],
      error_message: null,
      completed_at: expect.any(Date),
    });
    expect((await plans.tree()).decisions.map((d) => d.decision_id)).toEqual([
      "DEC-001",
      "DEC-005",
      "DEC-006",
      "DEC-003",
    ]);
    expect((await plans.diff(undefined, { decision: "DEC-005" })).patch).toContain("+Again");
  });

  test("append removes nothing, and makes a new branch at the decision", async () => {
    const { correct, plans } = await planned();
    const before = (await plans.tree()).decisions;
    const result = await correct({ mode: "append", guidance: "Add a cache" });
    expect(result).toMatchObject({
      status: "applied",
      new_decisions: ["DEC-005"],
      reverted_decisions: [],
    });
    expect((await plans.tree()).decisions).toEqual(expect.arrayContaining(before));
    expect(await plans.explain("DEC-005")).toMatchObject({
      parent_id: "DEC-002",
      task: "Add a cache",
    });
  });

  test("an attempt is one row in two views, whose IDs spell the same bits", async () => {
    const { correct, corrections, attempts, plan_id } = await planned();
    const { correction_id, attempt_id, completed_at } = await correct();
    const [
      {
        attempts: [attempt],
      },
    ] = await corrections.list();
    expect(attempt).toEqual({
      id: ulidToUUID(attempt_id).toLowerCase(),
      plan_id,
      original_decision_id: "DEC-002",
      new_decision_id: "DEC-005",
      guidance: "Again",
      mode: "revert",
      state: "complete",
      created_at: expect.any(Date),
      attempt_id,
      correction_id,
      started_at: attempt.created_at,
      completed_at,
      success: true,
      details: expect.objectContaining({ reverted_decisions: ["DEC-002", "DEC-004"] }),
    });
    expect(attempt.id[14]).toBe("7");
    expect(decodeTime(attempt_id)).toBeLessThanOrEqual(attempt.created_at.getTime());
    expect(await attempts.get(attempt_id)).toEqual(await attempts.get(attempt.id));
  });

  test.each([
    ["Again", true, "pending analyzing executing applied", "pending executing complete"],
    ["Fail", true, "pending analyzing executing failed", "pending executing failed"],
    ["Again", false, "pending analyzing cancelled", ""],
  ])(
    "with the guidance %s and the answer %s, a correction goes %s",
    async (guidance, answer, statuses, states) => {
      const { correct, database } = await planned();
      database.exec("CREATE TABLE seen (source, value)");
      for (const [table, column] of [
        ["corrections", "status"],
        ["correction_attempts", "state"],
      ]) {
        for (const event of ["INSERT", "UPDATE"]) {
          database.exec(
            `CREATE TRIGGER ${table}_${event} AFTER ${event} ON ${table} BEGIN INSERT INTO seen VALUES ('${column}', NEW.${column}); END`,
          );
        }
      }
      const result = await correct({ guidance }, { confirm: () => answer });
      const seen = (column) =>
        dump(database)
          .seen.filter(({ source }) => source === column)
          .map(({ value }) => value)
          .join(" ");
      expect([seen("status"), seen("state")]).toEqual([statuses, states]);
      expect(result.status).toBe(statuses.split(" ").at(-1));
      expect(result.error_message).toEqual(
        guidance === "Fail" ? expect.stringContaining("no luck") : null,
      );
    },
  );
});

describe("agents plan correct", () => {
  test("takes every flag, long and short, and defaults to revert and the latest plan", async () => {
    const { agents, plan_id } = await todoProject();
    const correct = async (...args) => (await agents("plan", "correct", ...args)).json;
    const asked = { plan_id, target_decision_id: "DEC-002", guidance: "Cache", dry_run: true };

    expect(
      await correct(
        "--mode",
        "append",
        "--guidance",
        "Cache",
        "--dry-run",
        "--plan",
        plan_id,
        "--format",
        "json",
        "DEC-002",
      ),
    ).toMatchObject({ ...asked, mode: "append" });
    expect(
      await correct(
        "-m",
        "append",
        "-g",
        "Cache",
        "--dry-run",
        "-p",
        plan_id,
        "-f",
        "json",
        "DEC-002",
      ),
    ).toMatchObject({ ...asked, mode: "append" });
    expect(await correct("-g", "Cache", "--dry-run", "-f", "json", "DEC-002")).toMatchObject({
      ...asked,
      mode: "revert",
    });
    expect(await correct("-g", "Shorter", "--yes", "-f", "json", "DEC-003")).toMatchObject({
      status: "applied",
    });
    expect(await correct("-g", "Use Django", "-y", "-f", "json", "DEC-002")).toMatchObject({
      status: "applied",
    });
  });

  test("needs guidance", async () => {
    const { agents } = await todoProject();
    expect(await agents("plan", "correct", "-y", "DEC-002")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--guidance"),
    });
  });

  test("prints a report and a result in all five formats", async () => {
    const { agents } = await todoProject();
    const dry = async (format) =>
      (await agents("plan", "correct", "-g", "Use FastAPI", "--dry-run", "-f", format, "DEC-002"))
        .stdout;
    const { impact, created_at } = JSON.parse(await dry("json"));
    expect(impact.affected_decisions).toEqual(["DEC-002", "DEC-004", "DEC-005"]);
    expect(created_at).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
    expect(parseYaml(await dry("yaml")).impact).toEqual(impact);
    expect(await dry("plain")).toContain(
      "\nimpact.affected_decisions: DEC-002, DEC-004, DEC-005\n",
    );
    expect(await dry("table")).toMatch(/│ impact.risk_level +│ medium +│/);
    expect(await dry("rich")).toMatch(/^redo +├─ DEC-002 Pick the framework$/m);

    const real = async (format) =>
      (await agents("plan", "correct", "-m", "append", "-g", format, "-y", "-f", format, "DEC-001"))
        .stdout;
    expect(JSON.parse(await real("json")).new_decisions).toEqual(["DEC-006"]);
    expect(parseYaml(await real("yaml")).new_decisions).toEqual(["DEC-007"]);
    expect(await real("plain")).toContain("\nnew_decisions: DEC-008\n");
    expect(await real("table")).toMatch(/│ new_decisions +│ DEC-009 +│/);
    expect(await real("rich")).toMatch(/^Added +DEC-010$/m);
  });
});

describe("agents plan diff --correction", () => {
  test("shows what that one attempt changed, by any of its IDs, in all five formats", async () => {
    const { agents, plan_id } = await todoProject();
    const { attempt_id, correction_id } = (
      await agents("plan", "correct", "-g", "Use FastAPI", "-y", "-f", "json", "DEC-002")
    ).json;
    await agents("plan", "correct", "-m", "append", "-g", "Later work", "-y", "DEC-001");
    const diff = async (id, format) =>
      (await agents("plan", "diff", "--correction", id, plan_id, "-f", format)).stdout;

    const { files, patch } = JSON.parse(await diff(attempt_id, "json"));
    expect(files).toMatchObject([
      { path: "app.py", status: "modified" },
      { path: "routes.py", status: "modified" },
    ]);
    expect(patch).toContain("-import flask\n+import fastapi\n");
    for (const id of [
      ulidToUUID(attempt_id),
      correction_id,
      attempt_id.slice(0, 20).toLowerCase(),
    ]) {
      expect(await diff(id, "plain")).toBe(patch);
    }
    expect(parseYaml(await diff(attempt_id, "yaml"))).toEqual({ files, patch });
    expect(await diff(attempt_id, "table")).toMatch(/│ modified │ 1 +│ 1 +│ app.py +│/);
    expect(await diff(attempt_id, "rich")).toContain(patch);
  });
});
