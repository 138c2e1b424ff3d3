// Random working days with real git. Each line says who wrote it, which is all that the model knows.
// `VITEST_DAYS=7:300 npx vitest run working-day` plays 300 of them, from the seed 7.
import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git, readFiles, writeFiles } from "../support/folder.js";
import { team, tryGit } from "./team.js";

const [seed, numRuns] = (process.env.VITEST_DAYS ?? "1:10").split(":").map(Number);

const anEdit = fc.record({
  path: fc.constantFrom("a", "a", "b", "b", "new"),
  at: fc.nat(23),
  replaces: fc.boolean(),
});
const aCommand = fc.record({
  command: fc.constantFrom(
    ...["commit", "amend", "pull", "rebase", "stash", "pop", "reset", "reset to origin"],
    ...["branch", "switch", "switch", "merge", "squash", "squash two"],
  ),
  pick: fc.nat(5),
});
const anAct = fc.oneof(anEdit, aCommand);
const aMove = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      by: fc.constant("turn"),
      acts: fc
        .tuple(fc.array(anAct, { maxLength: 2 }), anEdit, fc.array(aCommand, { maxLength: 2 }))
        .map((it) => it.flat()),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      by: fc.constant("user"),
      acts: fc.array(anAct, { minLength: 1, maxLength: 3 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ by: fc.constant("colleague"), edit: anEdit }) },
  { weight: 1, arbitrary: fc.record({ by: fc.constant("worktree"), edit: anEdit }) },
  {
    weight: 3,
    arbitrary: fc.record({ by: fc.constant("removal"), pick: fc.nat(9), undo: fc.boolean() }),
  },
);

const linesIn = (files) => new Set(Object.values(files).flatMap((text) => text.match(/.+/g) ?? []));
const writerOf = (line) => line.split(":")[0];
const base = (name) => Array.from({ length: 24 }, (_, at) => `base: ${name}${at}\n`).join("");

class Day {
  branches = ["main"];
  turns = [];
  /** For each turn, the lines that went from the folder while it was at work. */
  took = new Map();
  /** For each turn, the lines that its resets put back, which go again with it. */
  restored = new Map();
  everSeen = new Set();
  written = 0;

  constructor(work) {
    this.work = work;
  }

  edited(files, who, { path, at, replaces }) {
    const lines = files[path]?.match(/.*\n/g) ?? [];
    lines.splice(at, replaces ? 1 : 0, `${who}: ${++this.written}\n`);
    return { [path]: lines.join("") };
  }

  /** Whoever is at work resolves a conflict by keeping both sides. */
  resolve(...finish) {
    const { folder } = this.work;
    for (let tries = 0; tries < 20; tries++) {
      for (const [path, text] of Object.entries(readFiles(folder)))
        writeFiles(folder, { [path]: text.replace(/^[<=>]{7}.*\n/gm, "") });
      git(folder, "add", "--all");
      if (tryGit(folder, ...finish) || git(folder, "ls-files", "--unmerged") === "") return;
    }
  }

  run({ command, pick }) {
    const { work, branches } = this;
    const other = branches[pick % branches.length];
    const clean = () => work.git("status", "--porcelain") && work.commit(`Work ${++this.written}`);
    const merging = (...args) => work.tryGit(...args) || this.resolve("commit", "--no-edit");
    const isUnpushed = (count) =>
      Number(work.git("rev-list", "--count", "--first-parent", "origin/main..")) >= count;
    if (["pull", "rebase", "switch", "merge", "squash"].includes(command)) clean();
    const commands = {
      commit: clean,
      amend: () => isUnpushed(1) && work.tryGit("commit", "--all", "--amend", "-m", "Amended"),
      pull: () => merging("pull", "--no-rebase", "--no-edit", "origin", "main"),
      rebase: () =>
        work.tryGit("pull", "--rebase", "origin", "main") || this.resolve("rebase", "--continue"),
      stash: () => work.git("stash", ...(pick % 2 ? ["--include-untracked"] : [])),
      pop: () => work.tryGit("stash", "pop") || this.resolve("reset"),
      reset: () => work.git("reset", "--hard"),
      "reset to origin": () => work.git("fetch") + work.git("reset", "--hard", "origin/main"),
      branch: () => work.git("switch", "-c", `b${branches.push(`b${branches.length}`) - 1}`),
      switch: () => work.tryGit("switch", other),
      merge: () => merging("merge", "--no-edit", other),
      squash: () => merging("merge", "--squash", other) + clean(),
      "squash two": () =>
        isUnpushed(2) && work.git("reset", "--soft", "HEAD~2") + work.commit("Squashed"),
    };
    commands[command]();
  }

  /** Gives the lines that went from the folder on the way. */
  act(who, acts) {
    const { work } = this;
    const went = [];
    for (const act of acts) {
      const had = linesIn(work.files());
      for (const line of had) this.everSeen.add(line);
      if (act.command) this.run(act);
      else work.edit(this.edited(work.files(), who, act));
      const has = linesIn(work.files());
      went.push(...[...had].filter((line) => !has.has(line)));
      for (const line of has) {
        if (act.command?.startsWith("reset") && !had.has(line) && this.everSeen.has(line))
          this.restored.set(who, [...(this.restored.get(who) ?? []), line]);
      }
    }
    return went;
  }

  async play(move, counts) {
    const { work, turns } = this;
    const name = `turn${turns.length}`;
    if (move.by === "user") this.act("user", move.acts);
    else if (move.by === "colleague")
      work.push(this.edited(readFiles(work.clone), "colleague", move.edit));
    else if (move.by === "turn") {
      await work.start(name);
      this.took.set(name, this.act(name, move.acts));
      await work.end();
      turns.push(name);
    } else if (move.by === "worktree") {
      const branch = `b${this.branches.length}`;
      const side = await work.inWorktree(branch, name, (files) => {
        const written = this.edited(files, name, move.edit);
        this.took.set(
          name,
          [...linesIn(files)].filter((it) => !linesIn({ ...files, ...written }).has(it)),
        );
        return written;
      });
      await side.project.close();
      work.git("worktree", "remove", side.place);
      this.branches.push(branch);
      turns.push(name);
    } else await this.remove(move, counts);
  }

  async remove({ pick, undo }, counts) {
    const { work } = this;
    const files = work.files();
    const before = linesIn(files);
    const { decisions } = await work.project.plans.tree();
    const live = decisions.filter(({ kind }) => kind === "recorded");
    const target = live[pick % live.length]?.task;
    if (!target) return;
    const own = [...before].filter((line) => writerOf(line) === target);
    const result = await work.remove(target).catch((error) => error);
    const after = linesIn(work.files());
    if (result.status !== "applied") {
      assert.deepEqual(work.files(), files);
      assert(
        ["wrong_branch", "conflict"].includes(result.code ?? result.error_code),
        result.stack ?? result.error_message,
      );
      assert(result.code !== "wrong_branch" || own.length === 0, `${target} is said to be away`);
      counts[result.code ? "away" : "conflict"]++;
      return;
    }

    assert.equal(result.apply.error, null);
    const removed = decisions.flatMap((it) =>
      result.reverted_decisions.includes(it.decision_id) ? it.task : [],
    );
    const restored = removed.flatMap((turn) => this.restored.get(turn) ?? []);
    for (const line of [...before].filter((it) => !restored.includes(it)))
      assert(after.has(line) || removed.includes(writerOf(line)), `"${line}" went with ${removed}`);
    const mayReturn = removed.flatMap((turn) => this.took.get(turn));
    for (const line of after)
      assert(before.has(line) || mayReturn.includes(line), `"${line}" appeared`);
    const left = own.filter((line) => after.has(line));
    for (const [path, text] of Object.entries(work.files())) {
      const isNamed = result.warnings.some((warning) =>
        new RegExp(`[:n,] ${path}\\b`).test(warning),
      );
      assert(
        isNamed || !left.some((line) => text.includes(`${line}\n`)),
        `${left} stays in ${path}, in silence`,
      );
    }
    counts[left.length > 0 ? "named" : own.length > 0 ? "removed" : "none"]++;
    if (!undo) return;
    await work.project.plans.undo();
    assert.deepEqual(work.files(), files);
  }
}

test("a removal takes no line of anyone else's, and names each of its own that it leaves", async () => {
  const counts = { removed: 0, named: 0, none: 0, away: 0, conflict: 0 };
  const property = fc.asyncProperty(
    fc.array(aMove, { minLength: 14, maxLength: 18 }),
    async (moves) => {
      const day = new Day(await team({ a: base("a"), b: base("b") }));
      for (const move of moves) await day.play(move, counts);
      await day.work.project.close();
    },
  );
  await fc.assert(property, { seed, numRuns, unbiased: true, endOnFailure: true });
  if (process.env.VITEST_DAYS) process.stdout.write(`${JSON.stringify(counts)}\n`);
  // Warnings and refusals alone would meet all of the above.
  expect(counts.removed).toBeGreaterThan(2 * (counts.named + counts.conflict));
}, 3_600_000);
