// Random plans under random operations. For another search, which also prints what it reached:
//   VITEST_INVARIANTS=SEED:RUNS npx vitest run test/invariants/invariants
import fc from "fast-check";
import { expect, test } from "vitest";
import { aRecordedScenario, aScenario, FIXED_SCENARIO } from "./generator.js";
import { play } from "./world.js";

const search = process.env.VITEST_INVARIANTS;
const [seed, numRuns] = (search ?? "1:16").split(":").map(Number);
if (!Number.isInteger(seed) || !(numRuns > 0)) {
  throw new Error(`VITEST_INVARIANTS must be SEED:RUNS, not "${search}".`);
}

const each = (names, word) => names.map((name) => word.replace("*", name));

const COMMON = [
  ...each(["finished", "paused"], "run *"),
  ...each(["ran", "failed"], "resume *"),
  ...each(["revert", "append", "replace", "rollback", "retry"], "* applied"),
  ...each(["actor_failed", "bad_answer", "interrupted", "verify_failed"], "correction *"),
  ...each(["cancelled", "cannot_keep", "usage"], "correction *"),
  ...each(["decide", "amend", "redo", "review", "repair"], "* step"),
  ...each(["child", "declared", "read", "after", "included"], "* link"),
  ...each(["keep", "redo"], "review *"),
  ...each(["exact", "under later work", "nothing_to_undo", "--to exact"], "undo *"),
  ...each(["exact", "under later work", "nothing_to_redo", "conflict"], "redo *"),
  ...each(["clean", "conflict", "with markers"], "apply *"),
  ...each(["edit", "add", "commit"], "user *"),
  ...["dry run", "keep", "child plan affected"],
  ...each(["in-place", "use", "use edits"], "* applied"),
  ...["edit step", "adapted", "undo with a reversal"],
];

const RECORDED = [
  ...each(["finish", "end of the turn", "use", "in-place", "rebuild"], "* applied"),
  ...["chat not applied", "adapted", "undo exact", "redo exact", "undo under later work"],
];

/** Steps that run side by side finish in any order, so only a long search is sure to reach these. */
const RARE = [
  ...["conflict link", "undo conflict", "correction review_cycle"],
  ...["step reused", "retry decision_not_live"],
];
const LONG_SEARCH = 100;

async function expectToHold(scenarios, numRuns, wanted, ...fixed) {
  const tally = {};
  for (const scenario of fixed) await play(scenario, tally);
  await fc.assert(
    fc.asyncProperty(scenarios, (scenario) => play(scenario, tally)),
    // Shrinking takes minutes, and a failure tells the whole story of its scenario without it.
    { seed, numRuns, unbiased: true, endOnFailure: !search },
  );
  if (search) process.stdout.write(`${JSON.stringify(tally, null, 2)}\n`);
  expect(wanted.filter((outcome) => !tally[outcome])).toEqual([]);
}

const timeout = 60_000 * numRuns;

test("the invariants hold after each operation", { timeout }, () =>
  expectToHold(
    aScenario,
    numRuns,
    numRuns < LONG_SEARCH ? COMMON : [...COMMON, ...RARE],
    FIXED_SCENARIO,
  ),
);

test("they hold on a recorded plan too, with corrections in the chat", { timeout }, () =>
  expectToHold(aRecordedScenario, Math.ceil(numRuns / 3), RECORDED),
);
