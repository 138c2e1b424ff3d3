// Random edits, filed back into random histories. For another search:
//   VITEST_FILING=SEED:RUNS npx vitest run test/in-place/filing
import assert from "node:assert/strict";
import { isDeepStrictEqual as same } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../../src/domain/change.js";
import { absorb } from "../../src/domain/in-place/absorb.js";
import { FileHistory } from "../../src/domain/in-place/history.js";
import { openProject } from "../../src/index.js";
import { inventory } from "../files/disk.js";
import { treeId } from "../invariants/disk.js";
import { decisionsAt, idsOf, liveOf, rebuild, shapeAt } from "../invariants/observe.js";
import { dump, openDatabase } from "../support/database.js";
import { makeRepository } from "../support/folder.js";
import { BASE, edited, oidOf, picked, putOnDisk, someEdits, statesOf } from "./random-files.js";

const [, seed, runs] = (/^(\d+):(\d+)$/.exec(process.env.VITEST_FILING ?? "1:24") ?? []).map(
  Number,
);
if (!runs) throw new Error("VITEST_FILING must be SEED:RUNS, such as 7:500.");

/** With no store, a run is so much quicker that there can be this many for each. */
const RUNS_IN_MEMORY = 40;

const aTurn = fc.record({ edits: someEdits(3), isOutside: fc.nat(4).map((n) => n === 0) });
const aStory = fc.record({
  before: fc.array(aTurn, { maxLength: 2 }),
  target: someEdits(4),
  after: fc.array(aTurn, { maxLength: 6, size: "max" }),
  edits: someEdits(4),
});

/** Each turn with the files that it leaves. */
function turnsOf({ before, target, after }) {
  let files = BASE;
  return [...before, { edits: target, isOutside: false }, ...after].map((turn, at) => {
    const start = files;
    files = edited(start, turn.edits, `turn${at}`);
    return { id: `turn${at}`, isOutside: turn.isOutside, start, files };
  });
}

/** The lines that a decision's changes add or delete, and its changes of mode, each with its path. */
function effectOf({ changes }, textOf) {
  const linesIn = (file) => (file ? textOf(file.oid).split("\n") : []);
  return changes.flatMap(({ path, before, after }) => {
    const only = (side, other) =>
      linesIn(side).filter((line) => line !== "" && !linesIn(other).includes(line));
    const lines = [
      ...only(after, before).map((line) => `+${line}`),
      ...only(before, after).map((line) => `-${line}`),
    ];
    // A line that anyone writes may stand elsewhere in the file too.
    const own = lines.filter((line) => !/^.\}\r?$/.test(line));
    const mode = before?.mode === after?.mode ? [] : `${before?.mode} to ${after?.mode}`;
    return [own, mode].flat().map((it) => `${path}: ${it}`);
  });
}

const FORMATTING = ["crlf", "ending"];

test("absorbing an edit leaves a history that leads to exactly its files", async () => {
  const reached = new Set();
  const property = fc.asyncProperty(aStory, async (story) => {
    const blobs = new Map();
    const write = (text) => blobs.set(oidOf(text), text) && oidOf(text);
    const read = async ({ oid, mode }) =>
      mode === 0o120000 || blobs.get(oid).includes("\0") ? null : blobs.get(oid);
    const diff = (...sides) => {
      for (const { text } of sides.flatMap(Object.values)) write(text);
      return changesBetween(...sides.map((files) => new Map(Object.entries(statesOf(files)))));
    };
    const turns = turnsOf(story);
    const decisions = turns.map(({ id, isOutside, start, files }, position) => ({
      ...{ id, isOutside, position, status: "live" },
      changes: diff(start, files),
    }));
    const target = turns[story.before.length].id;
    const wanted = edited(turns.at(-1).files, story.edits, "edit");

    const { changes, takers, rest } = await absorb(
      new FileHistory(decisions, new Set([target]), { read, write }),
      target,
      diff(turns.at(-1).files, wanted),
      ({ isOutside }) => !isOutside,
    );

    const filed = decisions.map((it) => ({ ...it, changes: changes.get(it.id) ?? it.changes }));
    const last = { id: "rest", position: filed.length, status: "live", changes: rest };
    assert.deepEqual(rebuild(statesOf(BASE), [...filed, last]), statesOf(wanted));
    for (const { id, position, isOutside } of decisions) {
      assert(!(position < story.before.length && changes.has(id)), `${id} is before the target`);
      assert(!(isOutside && takers.has(id)), `${id} is the user's own`);
      if (takers.has(id)) reached.add(id === target ? "the target takes" : "a later one takes");
      else if (changes.has(id)) {
        const [was, now] = [decisions, filed].map((all) =>
          effectOf(all[position], (oid) => blobs.get(oid)),
        );
        assert.deepEqual(now, was, `${id} took no part, so it must do what it did`);
        reached.add(isOutside ? "an outside one is rebased" : "a later one is rebased");
      }
    }
    if (rest.length > 0) reached.add("a rest");
    const takesNoPart = ({ isOutside, edits }) =>
      isOutside || edits.some(({ kind }) => FORMATTING.includes(kind));
    assert(rest.length === 0 || story.after.some(takesNoPart), "a rest for no reason");
  });
  await fc.assert(property, { seed, numRuns: runs * RUNS_IN_MEMORY, unbiased: true });
  expect(reached.size).toBe(5);
});

const WAYS = ["an actor", "edits", "a decision", "two decisions and edits"];

test.each(WAYS)("a correction by %s is filed, undone and redone exactly", async (way) => {
  const reached = new Set();
  const told = fc.tuple(someEdits(3), someEdits(3));
  await fc.assert(
    fc.asyncProperty(aStory, told, fc.nat(), async (...scenario) => {
      const folder = makeRepository();
      putOnDisk(folder, BASE);
      const project = await openProject(folder);
      await play(project, way, scenario, reached).finally(() => project.close());
    }),
    {
      ...{ seed: seed + WAYS.indexOf(way), numRuns: Math.ceil(runs / WAYS.length) },
      ...{ unbiased: true, endOnFailure: true },
    },
  );
  expect([...reached]).toEqual(expect.arrayContaining(["adapted", "undone"]));
});

async function play({ folder, plans, corrections }, way, [story, told, place], reached) {
  // The work to use is recorded among the later turns, and not always last.
  const count = { "a decision": 1, "two decisions and edits": 2 }[way] ?? 0;
  const after = [...story.after];
  for (const edits of told.slice(0, count))
    after.splice(picked([...after.keys(), after.length], place), 0, { edits, isUsed: true });
  const turns = turnsOf({ ...story, after });
  const newest = turns.at(-1).files;
  const wanted = way === "a decision" ? newest : edited(newest, story.edits, "edit");
  const usedTurns = turns.filter((_, at) => after[at - story.before.length - 1]?.isUsed);
  fc.pre(!same(wanted, newest) || usedTurns.some(({ start, files }) => !same(start, files)));

  await plans.new("goal");
  const ids = new Map();
  for (const turn of turns.filter((it) => !it.isOutside || !same(it.start, it.files))) {
    putOnDisk(folder, turn.files);
    ids.set(turn, (await plans.record({ task: turn.id, outside: turn.isOutside })).decision_id);
  }
  const database = openDatabase(folder);
  const look = () => {
    const rows = structuredClone(dump(database));
    const revision = rows.revisions.length;
    const live = liveOf(decisionsAt(rows, revision));
    const files = rebuild(statesOf(BASE), live);
    assert.equal(rows.revisions.at(-1).tree, treeId(files), "the stored tree");
    return { live, files, shape: shapeAt(rows, revision), disk: inventory(folder) };
  };
  const before = look();

  const target = ids.get(turns[story.before.length]);
  const used = usedTurns.map((turn) => ids.get(turn));
  const actor = {
    step(_request, checkout) {
      putOnDisk(checkout.folder, wanted);
      return { choice: "The other way" };
    },
  };
  const use = [...used, ...(way.endsWith("edits") ? ["edits"] : [])];
  if (use.includes("edits")) putOnDisk(folder, wanted);
  const result = await corrections.correct(
    { target_decision_id: target, guidance: "Another way", strategy: "in-place", use },
    use.length === 0 ? { actor } : {},
  );

  assert.equal(result.status, "applied", result.error_message);
  const filed = look();
  assert.deepEqual(filed.files, statesOf(wanted), "the final files");
  putOnDisk(folder, wanted);
  assert.deepEqual(filed.disk, inventory(folder), "the folder");
  const at = idsOf(before.live).indexOf(target);
  assert.deepEqual(filed.live.slice(0, at), before.live.slice(0, at), "all before the target");
  assert.equal(filed.live[at].supersedes, target, "the replacement's position");
  assert.deepEqual(
    idsOf(filed.live).filter((id) => !result.new_decisions.includes(id)),
    idsOf(before.live).filter((id) => id !== target && !used.includes(id)),
    "the decisions that stay",
  );
  const pathsIn = ({ changes }) => changes.map(({ path }) => path);
  for (const old of before.live.filter(({ kind }) => kind === "outside")) {
    assert(!result.adapted_decisions.includes(old.id), `${old.id} is the user's own`);
    assert.deepEqual(pathsIn(filed.live.find(({ id }) => id === old.id)), pathsIn(old));
  }
  if (result.adapted_decisions.length > 0) reached.add("adapted");

  const isLast = usedTurns.every((turn) => turns.indexOf(turn) >= turns.length - count);
  try {
    await plans.undo();
  } catch (error) {
    // Only work that was done after a used decision can stand in the way of taking it back.
    if (error.code !== "conflict" || isLast) throw error;
    return assert.deepEqual(look(), filed, "a refused undo");
  }
  const undone = look();
  if (count === 0) assert.deepEqual(undone, before, "an undo");
  else {
    const { id: reversal } = undone.live.at(-1);
    const { [reversal]: _, ...shape } = undone.shape;
    assert.deepEqual(shape, before.shape, "an undo, less the reversal");
    if (isLast) assert.deepEqual(undone.files, statesOf(usedTurns[0].start), "an undo's files");
  }
  await plans.redo();
  assert.deepEqual(look(), filed, "a redo");
  reached.add("undone");
}
