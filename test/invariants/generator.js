// Random scenarios, as plain data. A number that picks something is taken modulo what there is.
import fc from "fast-check";
import { numberedLines } from "../support/folder.js";

const named = (name, count) => numberedLines(count).replaceAll("line", name);

export const BASE_FILES = {
  "shared.txt": named("shared", 16),
  "lib/one.txt": named("one", 8),
  "lib/two.txt": named("two", 8),
  "notes.txt": named("notes", 3),
};

const pick = fc.nat(47);
const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const oneIn = (count) => fc.noBias(fc.nat(count - 1)).map((n) => n === count - 1);
const rarely = (count, arbitrary, otherwise) =>
  weighted([count - 1, fc.constant(otherwise)], [1, arbitrary]);
const tagged = (tag) => (name, fields) =>
  fc.record({ [tag]: fc.constant(name), ...fields }, { noNullPrototype: true });
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const upTo = (maxLength, item, minLength = 0) =>
  fc.array(item, { minLength, maxLength, size: "max" });

const edit = tagged("edit");
const anEdit = weighted(
  [6, edit("shared", { line: pick })],
  [3, edit("rewrite", { file: pick, line: pick })],
  [2, edit("insert", { file: pick, line: pick })],
  [1, edit("agree", { line: fc.nat(1) })],
  [4, edit("add", { name: pick })],
  [1, edit("delete", { file: pick })],
  [1, edit("rename", { file: pick, name: pick })],
  [1, edit("chmod", { file: pick, mode: fc.constantFrom(0o755, 0o644, 0o600) })],
  [1, edit("swap", { file: pick })],
);

/** One way to do a task. Which one a step takes depends on how much guidance it sees. */
const aWay = record({
  edits: upTo(3, anEdit),
  reads: upTo(2, pick),
  dependsOn: rarely(3, upTo(2, pick, 1), []),
  dropsSubtask: oneIn(6),
});

const aTask = (depth, fewest = 0) =>
  record({
    ways: upTo(3, aWay, 1),
    after: rarely(3, upTo(2, pick, 1), []),
    childPlan: oneIn(4),
    subtasks:
      depth === 0
        ? fc.constant([])
        : fewest > 0
          ? upTo(5, aTask(depth - 1), fewest)
          : rarely(2, upTo(2, aTask(depth - 1), 1), []),
  });

/** How the actor behaves during one operation. Calls are counted from 0. */
const moodWith = (fields) =>
  record({
    jobs: fc.constantFrom(1, 4),
    verdicts: weighted([5, upTo(4, fc.constantFrom("keep", "redo"))], [1, fc.constant("redo")]),
    trouble: fc.constant(null),
    breaksCheck: oneIn(3),
    repairs: fc.boolean(),
    /** These two are for an `edit` step. */
    edits: upTo(3, anEdit, 1),
    updates: upTo(1, pick),
    ...fields,
  });
const trouble = record({ call: fc.nat(2), how: fc.constantFrom("throw", "garble", "interrupt") });
const aMood = moodWith({ trouble: rarely(6, trouble, null) });

const aim = {
  mode: fc.constantFrom("revert", "replace", "rollback", "append"),
  target: pick,
  include: rarely(4, upTo(2, pick, 1), []),
  keep: rarely(4, upTo(2, pick, 1), []),
};
const op = tagged("op");
const correct = op("correct", { ...aim, mood: aMood, declines: oneIn(16), skipsCheck: oneIn(8) });
const doomed = op("correct", { ...aim, mood: moodWith({ trouble }) });
const inPlaceAim = {
  ...aim,
  mode: fc.constantFrom("revert", "replace", "rollback"),
  strategy: fc.constant("in-place"),
};
const inPlace = op("correct", { ...inPlaceAim, mood: aMood, skipsCheck: oneIn(8) });
const failsCheck = moodWith({ breaksCheck: fc.constant(true), repairs: fc.constant(false) });
const doomedInPlace = op("correct", { ...inPlaceAim, mood: failsCheck });
/** It uses later decisions, edits that the user makes first, or both. */
const use = op("use", {
  target: pick,
  decisions: upTo(2, pick),
  edits: rarely(2, upTo(3, anEdit, 1), []),
  keep: aim.keep,
  mood: aMood,
});
const retry = op("retry", { which: pick, fresh: oneIn(4), mood: aMood });
const steps = weighted([1, fc.constant(undefined)], [3, fc.integer({ min: 1, max: 3 })]);
const resume = op("resume", { steps, mood: aMood });
const [undo, redo, undoTo] = [op("undo", {}), op("redo", {}), op("undoTo", { back: pick })];
const apply = op("apply", { markers: fc.boolean() });
const user = op("user", { edits: upTo(3, anEdit, 1), git: fc.constantFrom(null, "add", "commit") });
const anOperation = fc.oneof(op("dryRun", aim), retry, resume, undo, redo, undoTo, apply, user);

/** Operations that bear on each other come together more often than chance would have it. */
const aPhrase = weighted(
  [8, fc.tuple(anOperation)],
  [3, fc.tuple(correct)],
  [3, fc.tuple(doomed, retry)],
  [2, fc.tuple(correct, resume, undo)],
  [1, fc.tuple(undoTo, correct, resume, undo, resume, redo)],
  [1, fc.tuple(correct, undo, redo)],
  [1, fc.tuple(correct, undo, resume, redo)],
  [1, fc.tuple(undoTo, resume, fc.oneof(undo, redo))],
  [2, fc.tuple(user, apply)],
  [2, fc.tuple(fc.oneof(inPlace, use))],
  [2, fc.tuple(fc.oneof(inPlace, use), undo, redo)],
  [1, fc.tuple(fc.oneof(inPlace, use), correct, undo, undo)],
  [1, fc.tuple(apply, use)],
  [1, fc.tuple(doomedInPlace, retry)],
);

export const aScenario = record({
  goal: aTask(3, 2),
  /** For the tasks that no step opened: those of `append`, and repairs. */
  spare: aTask(1),
  uncommitted: upTo(1, anEdit),
  checked: fc.boolean(),
  pauseAfter: rarely(2, fc.integer({ min: 2, max: 5 }), undefined),
  jobs: fc.constantFrom(1, 4),
  operations: upTo(10, aPhrase).map((phrases) => phrases.flat()),
});

const way = (edits, reads = []) => ({ edits, reads, dependsOn: [], dropsSubtask: false });
const task = (ways, subtasks = []) => ({ ways, after: [], childPlan: false, subtasks });
const mood = { jobs: 1, verdicts: ["redo"], trouble: null, breaksCheck: false, repairs: true };
const revertWriter = { op: "correct", mode: "revert", target: 1, include: [], keep: [], mood };
const writesShared = way([{ edit: "shared", line: 2 }]);

/** It reaches what a short search can miss: a refusal, a review that fails, and a redo under later work. */
export const FIXED_SCENARIO = {
  goal: task(
    [way([])],
    [
      task([writesShared, writesShared]),
      task([way([{ edit: "add", name: 1 }], [3])]),
      task([way([{ edit: "add", name: 2 }])]),
    ],
  ),
  ...{ spare: task([way([])]), uncommitted: [], checked: false, pauseAfter: 3, jobs: 1 },
  operations: [
    { ...revertWriter, declines: true },
    revertWriter,
    { op: "undo" },
    { op: "resume", mood },
    { op: "redo" },
  ],
};

const turn = op("turn", { edits: upTo(3, anEdit) });
const inChat = op("inChat", {
  target: pick,
  early: rarely(3, upTo(2, anEdit, 1), []),
  edits: upTo(3, anEdit, 1),
  breaksCheck: oneIn(4),
  finishes: fc.boolean(),
});
const aCorrection = weighted([4, inChat], [2, use], [1, inPlace], [2, correct]);

/** A plan that a coding agent's turns make. Its user has no uncommitted work at the start. */
export const aRecordedScenario = record({
  isRecorded: fc.constant(true),
  spare: aTask(0),
  uncommitted: fc.constant([]),
  turns: upTo(4, upTo(3, anEdit, 1), 2),
  operations: upTo(
    7,
    weighted(
      [2, fc.tuple(turn)],
      [2, fc.tuple(op("user", { edits: upTo(2, anEdit, 1) }), turn)],
      [3, fc.tuple(aCorrection)],
      [3, fc.tuple(aCorrection, undo, redo)],
      [1, fc.tuple(aCorrection, turn, undo)],
      [1, fc.tuple(aCorrection, aCorrection, undo, undo, redo)],
    ),
    3,
  ).map((phrases) => phrases.flat()),
});

/** The item that a generated number picks; undefined where there is none. */
export const picked = (items, number) => items[number % items.length];
export const allPicked = (items, numbers) => [
  ...new Set(numbers.flatMap((number) => picked(items, number) ?? [])),
];
