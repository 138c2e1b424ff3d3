// Which turns a rebuild reviews.
import { describe, expect, test } from "vitest";
import { recording } from "../support/recording.js";

async function turnThatReads(work, prompt, reads, written) {
  await work.start(prompt);
  await work.tell("files_touched", { reads });
  await work.write(written);
  await work.end();
}

test("redoing the newest of many turns that all read one file takes one call", async () => {
  const work = await recording({ "app.txt": "0" }, { "turn 12": { write: { "app.txt": "anew" } } });
  for (let turn = 1; turn <= 12; turn++)
    await turnThatReads(
      work,
      `turn ${turn}`,
      ["app.txt"],
      turn % 2 ? {} : { "app.txt": `${turn}` },
    );
  const { impact } = await work.dryRun("turn 12");
  expect(impact).toMatchObject({ review_decisions: [], at_risk_decisions: [] });
  await work.correct("turn 12", "Again");
  expect(work.actor.ran()).toEqual(["turn 12"]);
  expect(work.files()).toEqual({ "app.txt": "anew" });
});

test("of the later readers, only one that changed a file is reviewed, however often the target is redone", async () => {
  const work = await recording({}, { first: ({ told }) => ({ write: { "a.txt": told } }) });
  await work.turn("first", { "a.txt": "a" });
  await turnThatReads(work, "asks", ["a.txt"], {});
  await turnThatReads(work, "builds", ["a.txt"], { "b.txt": "b" });
  for (const guidance of ["second", "third"]) {
    expect((await work.dryRun("first")).impact.review_decisions).toEqual(["DEC-004"]);
    await work.correct("first", guidance);
    expect(work.actor.ran()).toEqual(["first", "review builds"]);
  }
});

test("correcting a turn that changed no file reaches only the next one that did", async () => {
  const work = await recording({}, { "Which database?": ({ told }) => ({ choice: told }) });
  await work.turn("Which database?");
  await work.turn("Are you sure?");
  for (const prompt of ["build", "more", "last"]) await work.turn(prompt, { [prompt]: prompt });
  expect((await work.project.plans.explain("DEC-005")).links).toMatchObject([{ link: "child" }]);
  for (const guidance of ["Postgres", "MySQL"]) {
    await work.correct("Which database?", guidance);
    expect(work.actor.ran()).toEqual(["Which database?", "review build"]);
  }
});

describe("case 51: a name that no parser follows", () => {
  const schema = (column) => `CREATE TABLE todos (\n  ${column} TEXT,\n  title TEXT\n);\n`;
  async function withColumn(used) {
    const work = await recording(
      { "schema.sql": "CREATE TABLE todos (\n  title TEXT\n);\n" },
      { column: ({ told }) => ({ write: { "schema.sql": schema(told) } }) },
    );
    await work.turn("column", { "schema.sql": schema("due_date") });
    await work.turn("user", used);
    await work.turn("other", { "other.sql": "SELECT title FROM todos;\n" });
    return work;
  }
  const data = { "data.sql": "INSERT INTO todos (title, due_date) VALUES ('a', 'b');\n" };

  test.each([
    ["SQL", data],
    ["a template", { "list.html": "<li>{{ todo.due_date }}</li>\n" }],
    ["config", { "app.yaml": "sort: due_date\n" }],
    ["docs", { "README.md": "Todos are sorted by due_date.\n" }],
    ["a query in code", { "db.py": 'QUERY = "SELECT due_date FROM todos"\n' }],
  ])("is named by a rollback, in %s", async (_, used) => {
    const work = await withColumn(used);
    const { warnings } = await work.correct("column", "Drop it", { mode: "rollback" });
    expect(warnings).toEqual(["Check DEC-003 by hand: it uses due_date from DEC-002."]);
  });

  test.each(["revert", "replace"])("is reviewed by a %s, and again by the next", async (mode) => {
    const work = await withColumn(data);
    for (const column of ["deadline", "due_at"]) {
      const { reviews } = await work.correct("column", column, { mode, strategy: "rebuild" });
      expect(reviews).toMatchObject([{ decision_id: "DEC-003" }]);
      expect(work.actor.requests.at(-1).changed_diff).toContain(`+  ${column} TEXT`);
    }
  });

  test("is found where code introduced it, but not in other code", async () => {
    const work = await recording({});
    await work.turn("code", { "a.py": "def send_mail():\n    pass\n" });
    await work.turn("config", { "jobs.toml": 'daily = "send_mail"\n' });
    await work.turn("namesake", { "b.py": "send_mail = 1\n" });
    expect((await work.dryRun("code")).impact.reasons).toEqual([
      { decision_id: "DEC-003", link: "mention", via: "DEC-002", detail: "send_mail" },
    ]);
  });
});
