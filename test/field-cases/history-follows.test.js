// Work that leaves the folder, comes back, or moves to another branch.
import { describe, expect, test } from "vitest";
import { f, team } from "../ownership/team.js";
import { openDatabase } from "../support/database.js";
import { readFiles } from "../support/folder.js";

describe("34: lines that leave and come back keep their owner", () => {
  async function stashedAndPopped(first, script) {
    const work = await team(undefined, script);
    await work.turn("one", first);
    work.git("stash");
    await work.turn("two", { two: "2\n" });
    expect(await work.takenBack()).toEqual(Object.keys(first).length === 1 ? ["one"] : []);
    work.git("stash", "pop");
    return work;
  }

  test.each([
    ["an edit", f({ 5: "one" })],
    ["a deletion", { f: f().f.replace("line 5\n", "") }],
    ["a deleted file", { f: null }],
    ["an edit beside a new file, which stays", { ...f({ 5: "one" }), made: "m\n" }],
  ])("%s", async (_, first) => {
    const work = await stashedAndPopped(first);
    const before = work.files();
    expect(await work.takenBack()).toEqual([]);
    expect((await work.remove("one")).warnings).toEqual([]);
    expect(work.files()).toEqual({ ...f(), two: "2\n" });
    await work.project.plans.undo();
    expect(work.files()).toEqual(before);
  });

  test("for blame, and for a correction in place", async () => {
    const work = await stashedAndPopped(f({ 5: "one" }), { one: { write: f({ 5: "better" }) } });
    expect(await work.blame("f", 5)).toBe("one");
    const result = await work.correct("one", "Better", { strategy: "in-place" });
    expect(result.new_decisions).toHaveLength(1);
    await work.remove("one");
    expect(work.files()).toEqual({ ...f(), two: "2\n" });
  });

  test("when the user deletes them, and later puts them back", async () => {
    const work = await team();
    await work.turn("one", f({ 5: "line 5\nfirst\nsecond" }));
    work.edit(f());
    await work.turn("two");
    work.edit(f({ 5: "line 5\nfirst\nsecond" }));
    await work.remove("one");
    expect(work.files()).toEqual(f());
  });

  test("but not when the user writes only one of them again", async () => {
    const work = await team();
    await work.turn("one", { ...f({ 5: "line 5\nfirst\nsecond" }), made: "m\n" });
    work.edit(f());
    await work.turn("two");
    work.edit(f({ 5: "line 5\nsecond" }));
    await work.remove("one");
    expect(work.files()).toEqual(f({ 5: "line 5\nsecond" }));
  });

  test("while they are stashed, a correction is refused with the cause", async () => {
    const work = await team();
    await work.turn("one", f({ 5: "one" }));
    work.git("stash");
    await expect(work.remove("one")).rejects.toMatchObject({
      code: "wrong_branch",
      hint: expect.stringContaining("git stash pop 'stash@{0}'"),
    });
  });
});

describe("35: a turn is found, blamed and removed", () => {
  const toMain = (work) => {
    work.git("switch", "main");
    work.push({ theirs: "t\n" });
    work.git("pull");
  };
  const ways = {
    "on a branch cut from its own": () => {},
    "after a rename of the branch": (work) => work.git("branch", "-m", "renamed"),
    "after a merge": async (work, look) => {
      toMain(work);
      await look();
      work.git("merge", "--no-edit", "feature");
      work.git("branch", "-d", "feature");
    },
    "after a squash": async (work, look) => {
      toMain(work);
      await look();
      work.git("merge", "--squash", "feature");
      work.commit();
      work.git("branch", "-D", "feature");
    },
    "after a rebase": async (work, look) => {
      toMain(work);
      await look();
      work.git("rebase", "main", "feature");
    },
  };
  const cases = Object.keys(ways).flatMap((way) => [
    [way, false],
    [way, true],
  ]);
  test.each(cases)("%s, with a turn between: %s", async (way, hasTurn) => {
    const work = await team({ ...f(), old: "old\n" });
    await work.turn("one", { ...f({ 5: "one" }), made: "m\n", old: null });
    await work.doing(
      "put this on a branch",
      () => work.git("switch", "-c", "feature") + work.commit(),
    );
    await ways[way](work, () => hasTurn && work.turn("a question"));
    expect([await work.blame("f", 5), await work.takenBack()]).toEqual(["one", []]);
    expect((await work.remove("one")).warnings).toEqual([]);
    const { theirs: _, ...files } = work.files();
    expect(files).toEqual({ ...f(), old: "old\n" });
  });

  test("after it has left its own branch, and that is merged later", async () => {
    const work = await team();
    await work.doing("fix on a branch", () => {
      work.git("switch", "-c", "fix");
      work.edit({ ...f({ 5: "fix" }), made: "m\n" });
      work.commit();
      work.git("switch", "main");
    });
    expect(await work.takenBack()).toEqual(["fix on a branch"]);
    work.git("merge", "fix");
    await work.remove("fix on a branch");
    expect(work.files()).toEqual(f());
  });

  test("after its worktree is merged and removed, and its plan deleted", async () => {
    const work = await team();
    const side = await work.inWorktree("side", "aside", { ...f({ 5: "side" }), made: "m\n" });
    const { plan_id } = await side.project.plans.status();
    await work.turn("here", f({ 15: "here" }));
    work.commit();
    expect((await work.outline()).join()).not.toContain("aside");
    work.git("merge", "--no-edit", "side");
    work.git("worktree", "remove", side.place);

    expect(await work.blame("f", 5)).toBe("aside");
    await work.project.plans.archive(plan_id);
    await work.project.plans.delete(plan_id);
    expect((await work.remove("aside")).reverted_decisions).toEqual([side.id]);
    expect(work.files()).toEqual(f({ 15: "here" }));
  });

  test("where store format 1 gave each branch a plan", async () => {
    const work = await team();
    await work.doing("one", () => work.edit(f({ 5: "one" })) + work.commit());
    work.git("switch", "-c", "feature");
    await work.project.plans.new("The work on feature");
    await work.doing("two", () => work.edit(f({ 5: "one", 15: "two" })) + work.commit());
    openDatabase(work.folder).exec(
      "UPDATE roots SET last_look = json_remove(last_look, '$.repositories', '$.recorded')",
    );
    expect(await work.blame("f", 5)).toBe("one");
    await work.remove("one");
    expect(work.files()).toEqual(f({ 15: "two" }));
    expect(await work.outline(work.plan_id)).toEqual(["one: f"]);
  });

  test("in a worktree that was cut from its branch, and only there", async () => {
    const work = await team();
    await work.turn("one", f({ 5: "one" }));
    work.commit();
    const side = await work.inWorktree("side", "aside", { made: "m\n" });
    const input = { target_decision_id: "DEC-002", guidance: "No", mode: "rollback" };
    await side.project.corrections.correct(input);
    expect([readFiles(side.place), work.files()]).toEqual([
      { ...f(), made: "m\n" },
      f({ 5: "one" }),
    ]);
    await work.remove("one");
    expect(work.files()).toEqual(f());
  });
});

describe("36: nothing is written into a branch that did not have the work", () => {
  test("by a removal", async () => {
    const work = await team({ doomed: "d\n" });
    work.git("switch", "--detach");
    await work.doing("delete", () => work.edit({ doomed: null }) + work.commit());
    work.git("switch", "main");
    work.edit({ doomed: null });
    work.commit("Delete it here too");
    await expect(work.remove("delete")).rejects.toMatchObject({ code: "wrong_branch" });
    expect(work.files()).toEqual({});
  });

  test("by a redo, where the other branch has changed the same line", async () => {
    const work = await team();
    work.git("switch", "-c", "feature");
    await work.doing("one", () => work.edit(f({ 5: "one" })) + work.commit());
    work.push(f({ 5: "theirs" }));
    work.git("switch", "main");
    work.git("pull");
    await expect(work.correct("one", "Anew")).rejects.toMatchObject({ code: "wrong_branch" });
    await work.turn("a question");
    work.git("switch", "feature");
    await work.remove("one");
    expect(work.files()).toEqual(f());
  });

  test("by an undo, or by the apply of a correction that waits", async () => {
    const work = await team();
    work.git("switch", "-c", "feature");
    await work.doing("one", () => work.edit({ made: "m\n" }) + work.commit());
    await work.remove("one");
    work.commit();
    work.git("switch", "main");
    await expect(work.project.plans.undo()).rejects.toMatchObject({ code: "wrong_branch" });
    work.git("switch", "-c", "grown", "feature");
    await work.project.plans.undo(undefined, { apply: false });
    work.git("switch", "main");
    await expect(work.project.plans.apply()).rejects.toMatchObject({ code: "wrong_branch" });
    expect(work.files()).toEqual(f());
  });

  test("by the redo of a turn that another branch builds on", async () => {
    const work = await team(undefined, { one: { write: f({ 5: "anew" }) } });
    await work.doing("one", () => work.edit(f({ 5: "one" })) + work.commit());
    work.git("switch", "-c", "feature");
    await work.doing("two", () => work.edit({ ...f({ 5: "two" }), made: "m\n" }) + work.commit());
    work.git("switch", "main");
    expect([await work.takenBack(), await work.blame("f", 5)]).toEqual([["two"], "one"]);
    await work.correct("one", "Anew");
    expect([work.actor.ran(), work.files()]).toEqual([["one"], f({ 5: "anew" })]);
  });
});

test.each(["revert", "replace"])("44: a turn that was rewound stays out of a %s", async (mode) => {
  const work = await team(undefined, { one: { write: f({ 5: "anew" }) } });
  await work.turn("one", f({ 5: "one" }));
  await work.start("two");
  await work.tell("files_touched", { reads: ["f"] });
  await work.write({ ...f({ 5: "two" }), made: "m\n" });
  await work.end();
  work.edit({ ...f({ 5: "one" }), made: null });
  await work.turn("three", { three: "3\n" });
  expect(await work.takenBack()).toEqual(["two"]);
  expect((await work.correct("one", "Anew", { mode })).reviews).toEqual([]);
  expect([work.actor.ran(), work.files()]).toEqual([
    [mode === "revert" ? "one" : "amend one"],
    { ...f({ 5: "anew" }), three: "3\n" },
  ]);
});

describe("work that is merely alike has its own owner", () => {
  const withFunction = (name) =>
    f({
      5: `line 5\nfunction ${name}(req) {\n  if (!req) {\n    return;\n  }\n\n  return req.${name};\n}`,
    });

  test("where a colleague adds the same import on another branch", async () => {
    const work = await team();
    work.git("switch", "-c", "feature");
    await work.doing(
      "one",
      () => work.edit({ ...f({ 2: "import os" }), made: "uses os\n" }) + work.commit(),
    );
    work.push(f({ 2: "import os" }));
    work.git("switch", "main");
    await work.turn("a question");
    await work.doing("pull", () => work.git("pull"));
    expect(await work.blame("f", 2)).toBe("outside");
    await expect(work.remove("one")).rejects.toMatchObject({ code: "wrong_branch" });
  });

  test("where the user commits it, and a pull on another branch makes one of its changes too", async () => {
    const work = await team({ ...f(), version: "v1\n" });
    work.git("switch", "-c", "feature");
    await work.turn("one", { ...withFunction("alpha"), version: "v2\n" });
    work.commit();
    work.push({ version: "v2\n" });
    work.git("switch", "main");
    work.git("pull");
    await expect(work.remove("one")).rejects.toMatchObject({ code: "wrong_branch" });
  });

  test.each([
    [
      "on two branches",
      (work) => work.git("switch", "-c", "f") + work.commit() + work.git("switch", "main"),
      (work) => work.commit() + work.git("switch", "f"),
    ],
    [
      "in a stash, and tried another way",
      (work) => work.git("stash"),
      (work) => work.git("checkout", ".") + work.git("stash", "pop"),
    ],
  ])("%s", async (_, leave, comeBack) => {
    const work = await team();
    await work.turn("alpha", withFunction("alpha"));
    leave(work);
    await work.turn("beta", withFunction("beta"));
    comeBack(work);
    expect([await work.takenBack(), await work.blame("f", 7)]).toEqual([["beta"], "alpha"]);
    await work.remove("alpha");
    expect(work.files()).toEqual(f());
  });
});

test("a turn owns what it wrote and stashed", async () => {
  const work = await team();
  work.edit(f({ 15: "mine" }));
  await work.doing(
    "one",
    () => work.edit(f({ 5: "one", 15: "mine" })) + work.git("stash") + work.edit({ made: "m\n" }),
  );
  work.git("stash", "pop");
  await work.remove("one");
  expect(work.files()).toEqual(f({ 15: "mine" }));
});

describe("a removal says so, and why,", () => {
  test("if its target changed no file", async () => {
    const work = await team();
    await work.turn("a question");
    expect((await work.remove("a question")).warnings).toEqual([
      expect.stringContaining("changed no file"),
    ]);
  });

  test("if its work was undone already", async () => {
    const work = await team();
    await work.turn("one", f({ 5: "one" }));
    work.edit(f());
    expect((await work.remove("one")).warnings).toEqual([
      expect.stringMatching(/leaves your files as they are.*already undone/),
    ]);
  });

  test("if a part of its work is in a stash", async () => {
    const work = await team();
    await work.turn("one", { ...f({ 5: "one" }), made: "m\n" });
    work.git("stash");
    expect((await work.remove("one")).warnings).toEqual([
      expect.stringContaining("in f is in a stash"),
    ]);
  });

  test("if it puts back what this branch may never have had", async () => {
    const work = await team();
    work.git("switch", "-c", "feature");
    work.edit({ draft: "d\n" });
    work.commit();
    await work.doing(
      "one",
      () => work.edit({ draft: null }) + work.commit() + work.edit(f({ 5: "one" })) + work.commit(),
    );
    work.git("switch", "main");
    await work.doing("backport", () => work.git("cherry-pick", "feature"));
    expect((await work.dryRun("one", { mode: "rollback" })).warnings).toContainEqual(
      expect.stringContaining("so check draft"),
    );
  });

  test("if it brings conflict markers back", async () => {
    const work = await team(f({ 5: "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other" }));
    await work.turn("resolve", f({ 5: "both" }));
    expect((await work.remove("resolve")).warnings).toEqual([
      expect.stringContaining("brings the conflict markers back"),
    ]);
  });

  test("if its lines stay", async () => {
    const work = await team();
    await work.turn("one", { ...f({ 5: "one" }), made: "m\n" });
    await work.turn("two", f());
    await work.turn("three", f({ 15: "one" }));
    const stay = ["Lines of DEC-002 stay in f, because DEC-004 wrote them too."];
    expect((await work.dryRun("one", { mode: "rollback" })).warnings).toEqual(stay);
    expect((await work.remove("one")).warnings).toEqual(stay);
  });
});
