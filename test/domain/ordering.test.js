// The order of a correction's steps and reviews, on graphs that are written down directly.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nextRound } from "../../src/domain/correction/ordering.js";
import { Overlaps } from "../../src/domain/correction/overlaps.js";
import { newDecision } from "../../src/domain/decision/decision.js";
import { DecisionGraph } from "../../src/domain/decision/graph.js";
import { Conflict } from "../../src/domain/rebase/conflict.js";
import { Schedule } from "../../src/domain/step/schedule.js";

/**
 * Each entry is a decision, in the old order. One that is `removed` has a pending step, whose ID
 * is its own with a prime. `stale` is "strong", "weak" or "unchanged". Any two edits of a file
 * conflict, except in the file "apart".
 */
function roundOf(entries) {
  const decisions = [newDecision({ id: "root", parent_id: null, status: "live", position: 0 })];
  const [pending, stale] = [[], []];
  const now = (id) => (entries[id]?.removed ? `${id}'` : id);
  for (const [at, [id, entry]] of Object.entries(entries).entries()) {
    const { parent = "root", writes = [], reads = [], lost = [], after = [], on = [] } = entry;
    const links = [
      ...on.map((to) => ({ link: "declared", to })),
      ...after.map((to) => ({ link: "after", to })),
      ...(entry.shown ?? []).map((to) => ({ link: "after", to, shown: true })),
    ];
    const changes = writes.map((path) => ({ path, before: null, after: null }));
    const old = newDecision({
      ...{
        id,
        parent_id: entry.removed ? parent : now(parent),
        position: at + 1,
        links,
        reads,
        changes,
      },
      ...(entry.removed ? { status: "superseded", replaced_by: now(id) } : { status: "live" }),
    });
    decisions.push(old);
    if (entry.removed) {
      decisions.push(newDecision({ id: now(id), parent_id: now(parent) }));
      pending.push({ id: now(id), lost, covers: [old] });
    }
    if (entry.stale) {
      const changedFiles = { strong: ["input"], weak: writes, unchanged: [] }[entry.stale];
      stale.push({
        decision: old,
        links: [],
        changed: changedFiles.map((path) => ({ path })),
        needsReview: entry.stale !== "unchanged",
      });
    }
  }
  const overlaps = new Overlaps(async ({ path }) => (path === "apart" ? null : new Conflict(path)));
  const isGenerated = (path) => path === "lockfile";
  return nextRound({ graph: new DecisionGraph(decisions), pending, stale, isGenerated, overlaps });
}

/** The waves in which a round's steps run, or else its reviews. `opens` names a step's subtask. */
async function next(entries, opens = {}) {
  const round = await roundOf(entries);
  if (!round.steps) return `review ${round.reviews.map(({ decision }) => decision.id).join(" ")}`;
  const schedule = new Schedule();
  for (const step of round.steps) schedule.add(step);
  const waves = [];
  for (let ready = [...schedule.ready()]; ready.length > 0; ready = [...schedule.ready()]) {
    waves.push(ready.join(" "));
    for (const id of ready) {
      if (opens[id]) schedule.add({ id: opens[id] }, id);
      schedule.finish(id);
    }
  }
  expect(schedule.size).toBe(0);
  return waves.join(", then ");
}

const removed = (more) => ({ removed: true, ...more });
const stale = (more) => ({ stale: "strong", ...more });

describe("a step waits for another step", () => {
  test.each([
    ["that is its parent", { parent: "a" }],
    ["that it lost", { lost: ["a"] }],
    ["that it had a link to", { on: ["a"] }],
    ["whose file it read", { reads: ["f"] }],
    ["whose lines it edited", { writes: ["f"] }],
  ])("%s, and for that one's subtasks", async (_, b) => {
    const entries = { a: removed({ writes: ["f"] }), b: removed(b) };
    expect(await next(entries, { "a'": "a1" })).toBe("a', then a1, then b'");
  });

  test("in a subtree that its own came after", async () => {
    const parents = { p: {}, q: { after: ["p"] } };
    const entries = { ...parents, b: removed({ parent: "q" }), a: removed({ parent: "p" }) };
    expect(await next(entries)).toBe("a', then b'");
  });

  test("but not for one that it was merely shown, or that edited other lines", async () => {
    const b = removed({ shown: ["a"], writes: ["apart"] });
    expect(await next({ a: removed({ writes: ["apart"] }), b })).toBe("a' b'");
  });
});

describe("a step waits for a review", () => {
  test("of a decision that it rested on", async () => {
    expect(await next({ a: stale(), b: removed({ on: ["a"] }) })).toBe("review a");
  });

  test("whose redo would take along what it rested on", async () => {
    const entries = { a: stale({ writes: ["f"] }), b: { writes: ["f", "g"] } };
    expect(await next({ ...entries, c: removed({ writes: ["g"] }) })).toBe("review a");
  });

  test("that another step may yet make necessary", async () => {
    expect(await next({ a: removed(), b: { on: ["a"] }, c: removed({ on: ["b"] }) })).toBe("a'");
  });

  test("that holds up a step which it waits for", async () => {
    const entries = { a: stale(), b: removed({ on: ["a"] }), c: removed({ lost: ["b"] }) };
    expect(await next({ ...entries, d: removed() })).toBe("d'");
  });

  test("but not for a weak one", async () => {
    const a = { stale: "weak", writes: ["f"] };
    expect(await next({ a, b: removed({ on: ["a"] }) })).toBe("b'");
  });
});

describe("a review waits for the review", () => {
  test.each([
    ["of its parent", { parent: "a" }],
    ["of what it declared", { on: ["a"] }],
    ["of the writer of a file that it read", { reads: ["f"] }],
    ["of what lies further up, past a decision that is not stale", { on: ["between"] }],
  ])("%s", async (_, b) => {
    const entries = { a: stale({ writes: ["f"] }), between: { on: ["a"] }, b: stale(b) };
    expect(await next(entries)).toBe("review a");
  });

  test("of a later decision that it has a link to", async () => {
    expect(await next({ a: stale({ on: ["b"] }), b: stale() })).toBe("review b");
  });

  test("but not through a generated file, one that it edits itself, or a choice that it was shown", async () => {
    const b = stale({ reads: ["f", "lockfile"], writes: ["f"], shown: ["a"] });
    expect(await next({ a: stale({ writes: ["f", "lockfile"] }), b })).toBe("review a b");
  });
});

test("weak reviews come last, together with what is kept with no call", async () => {
  const rest = { b: { stale: "weak", writes: ["f"] }, c: { stale: "unchanged" } };
  expect(await roundOf({ a: stale(), ...rest })).toMatchObject({
    reviews: [{ decision: { id: "a" } }],
    unchanged: [],
  });
  expect(await roundOf(rest)).toMatchObject({
    reviews: [{ decision: { id: "b" } }],
    unchanged: [{ decision: { id: "c" } }],
  });
});

describe("a cycle loses its weakest wait, and among equals the oldest work goes first", () => {
  test("among steps, whose subtasks then wait instead", async () => {
    const entries = { b: removed({ lost: ["c"] }), c: removed({ lost: ["b"] }) };
    expect(await next(entries, { "b'": "b1" })).toBe("b', then c', then b1");
  });

  test("between a parent and an older child", async () => {
    const entries = { child: removed({ parent: "p" }), p: removed({ lost: ["child"] }) };
    expect(await next(entries)).toBe("p', then child'");
  });

  test("among reviews", async () => {
    expect(await next({ a: stale({ on: ["b"] }), b: stale({ on: ["a"] }) })).toBe("review a");
  });

  test("among steps and reviews", async () => {
    const reviews = { x: stale({ on: ["b"] }), y: stale({ on: ["a"] }) };
    const steps = { a: removed({ on: ["x"] }), b: removed({ on: ["y"] }) };
    expect(await next({ ...reviews, ...steps })).toBe("a'");
  });

  test("so that, whatever the links, something can always go next", async () => {
    const ids = [..."abcdef"];
    const entry = fc.record({
      fate: fc.constantFrom({ removed: true }, { stale: "strong" }, {}),
      ...{ on: fc.subarray(ids), lost: fc.subarray(ids) },
      ...{ reads: fc.subarray(["f", "g"]), writes: fc.subarray(["f", "g"]) },
    });
    const check = async (all) => {
      const entries = Object.fromEntries(
        all.map(({ fate, ...it }, at) => [ids[at], { ...it, ...fate }]),
      );
      const order = await next(entries, Object.fromEntries(ids.map((id) => [`${id}'`, `${id}1`])));
      if (all.some(({ fate }) => fate.removed || fate.stale)) expect(order).not.toBe("review ");
    };
    const lists = fc.array(entry, { minLength: ids.length, maxLength: ids.length });
    await fc.assert(fc.asyncProperty(lists, check), { seed: 1, numRuns: 500 });
  });
});
