// A decision named as `last`, `turn:N`, `FILE:LINE` or a commit.
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { git } from "../support/folder.js";
import { recording } from "../support/recording.js";

const named = async ({ project }, name) => (await project.plans.explain(name)).decision_id;

function commit({ folder }, ...paths) {
  git(folder, "add", "--", ...paths);
  git(folder, "commit", "-m", "Work");
  return git(folder, "rev-parse", "--short", "HEAD").trim();
}

test("a turn's number names the whole turn as it stands now, or lists the conversations", async () => {
  const work = await recording();
  await work.turn("One", { a: "a\n" });
  await work.start("Two");
  work.edit({ b: "b\n" });
  await work.project.plans.record({ task: "A part" });
  await work.end();
  expect(await named(work, "TURN:2")).toBe("DEC-003");
  await expect(named(work, "turn:9")).rejects.toThrow("no turn 9. Its highest is turn 2");

  const { new_decisions } = await work.correct("One", "Otherwise");
  expect(await named(work, "turn:1")).toBe(new_decisions[0]);
  await work.project.plans.undo();
  await work.correct("One", "Drop it", { mode: "rollback" });
  await expect(
    work.project.corrections.generateDryRunReport({ target_decision_id: "turn:1", guidance: "x" }),
  ).rejects.toThrow("DEC-002 was removed");

  await work.chat("second").turn("Elsewhere", { c: "c\n" });
  await expect(named(work, "turn:1")).rejects.toMatchObject({
    code: "ambiguous_id",
    message: expect.stringMatching(/fits 2 decisions:\nDEC-002 One .*\nDEC-\d+ Elsewhere/),
    details: { candidates: ["DEC-002", await named(work, "last")] },
  });
});

test("a line names its writer, and says when no decision wrote it", async () => {
  const work = await recording({ "app.py": "base\n" });
  await work.turn("One", { "app.py": "base\none\n" });
  work.edit({ "app.py": "mine\nbase\none\n" });
  expect(await named(work, "app.py:3")).toBe("DEC-002");
  await expect(named(work, "app.py:1")).rejects.toThrow("is an edit in your folder");
  await expect(named(work, "app.py:2")).rejects.toThrow("was there when the plan started");
  await expect(named(work, "app.py:4")).rejects.toThrow("has 3 lines, and no line 4");
  await expect(named(work, "gone.py:1")).rejects.toMatchObject({ code: "unknown_file" });
});

test("a commit names the turns whose lines it holds, also in part or after a rebase", async () => {
  const work = await recording({ "app.py": "base\n\n\n\n\nend\n" });
  const pull = work.upstream({ "app.py": "base\n\n\n\n\nend\ntheirs\n" });
  await work.turn("One", { "app.py": "one\nbase\n\n\n\n\nend\n", notes: "later\n" });
  const first = commit(work, "app.py");
  await work.turn("Two", { "app.py": "one\ntwo\nbase\n\n\n\n\nend\n" });
  await work.turn("Three", { "app.py": "one\ntwo\nthree\nbase\n\n\n\n\nend\n" });
  const second = commit(work, "app.py");
  expect(await named(work, first)).toBe("DEC-002");
  const both = { code: "ambiguous_id", details: { candidates: ["DEC-003", "DEC-004"] } };
  await expect(named(work, second)).rejects.toMatchObject(both);
  await expect(named(work, "HEAD~2")).rejects.toThrow("holds no line that an agent wrote");

  pull();
  git(work.folder, "rebase", "FETCH_HEAD");
  await work.turn("Look");
  expect(await named(work, "HEAD~1")).toBe("DEC-002");
  await expect(named(work, "HEAD")).rejects.toMatchObject(both);
  await expect(named(work, "HEAD~2")).rejects.toThrow("holds no line that an agent wrote");
  await expect(named(work, "--all")).rejects.toThrow("is not a decision ID");

  await work.project.plans.import("HEAD~2..HEAD");
  expect(await work.project.plans.explain("HEAD")).toMatchObject({
    source_commit: git(work.folder, "rev-parse", "HEAD").trim(),
  });
});

test("each argument and flag of the command takes the names, with paths from where it runs", async () => {
  const work = await recording();
  await work.turn("One", { "src/a.py": "one\n" });
  await work.turn("Two", { "src/b.py": "two\n" });
  commit(work, "src/b.py");
  await work.turn("Three", { "src/a.py": "three\n" });
  const agents = agentsIn(join(work.folder, "src"));
  const json = async (...args) => (await agents("plan", ...args, "-f", "json")).json;

  expect((await json("explain", "b.py:1")).decision_id).toBe("DEC-003");
  expect((await json("diff", "--decision", "b.py:1")).files).toMatchObject([{ path: "src/b.py" }]);
  const preview = (...args) => json("correct", "-g", "x", "--dry-run", ...args);
  expect((await preview("--include", "HEAD", "last")).impact.affected_decisions).toEqual([
    "DEC-004",
    "DEC-003",
  ]);
  expect((await preview("--keep", "a.py:1", "turn:1")).error).toMatchObject({
    code: "cannot_keep",
    decision_id: "DEC-004",
  });
  expect((await preview("--use", "a.py:1", "turn:1")).used_files).toEqual(["src/a.py"]);
  expect(
    await json("record", "--task", "More", "--parent", "turn:1", "--depends-on", "b.py:1"),
  ).toMatchObject({ parent_id: "DEC-002", depends_on: ["DEC-003"] });

  const completed = async (...words) =>
    (await agents("complete", "--", "plan", "explain", ...words)).stdout;
  expect(await completed("turn:2")).toBe("turn:2\tTwo\n");
  expect(await completed("turn", ":", "2")).toBe("2\tTwo\n");
});
