// What an undo or a redo must come to. It takes the revision `from` back to the revision `to`.
import assert from "node:assert/strict";
import { checkNothingChanged } from "./checks.js";
import { decisionIn, decisionsAt, idsOf, liveOf, shapeAt, stands } from "./observe.js";

/**
 * Gives the outcome: "exact", "under later work" or "conflict". Where the correction had `used`
 * decisions, one more decision takes their work back, and the outcome is "with a reversal".
 */
export function checkRewind({ before, after, error }, { from, to, used }) {
  const { rows } = after;
  const wasLive = idsOf(liveOf(decisionsAt(rows, from)));
  const later = idsOf(before.live).filter((id) => !wasLive.includes(id));
  if (error) {
    const isNamed = later.includes(error.details.decision_id);
    assert(
      isNamed || (used && /^Later work/.test(error.message)),
      `no later work: ${error.message}`,
    );
    checkNothingChanged(before, after, "a refused undo changes nothing");
    return "conflict";
  }
  assert.equal(after.revision, before.revision + 1, "4: an undo is one more revision");
  const reversal = used ? after.live.slice(-1) : [];
  for (const { kind } of reversal) assert.equal(kind, "reversal");
  assert.deepEqual(
    idsOf(after.live),
    [...idsOf(liveOf(decisionsAt(rows, to))), ...later, ...idsOf(reversal)],
    "the earlier decisions, and then the later work",
  );
  const tasksAt = (revision) =>
    decisionsAt(rows, revision)
      .filter(stands)
      .map(({ task }) => task);
  const tasks = tasksAt(after.revision);
  for (const task of tasksAt(to)) assert(tasks.includes(task), `the task ${task} is not back`);
  for (const { id, task } of after.standing.filter(({ status }) => status === "open")) {
    assert.equal(tasks.indexOf(task), tasks.lastIndexOf(task), `${id} would do ${task} again`);
  }
  if (used) return "with a reversal";
  if (later.length > 0) return "under later work";

  const shape = (revision) => shapeAt(rows, revision);
  assert.deepEqual(shape(after.revision), shape(to), "exactly the earlier decisions");
  const treeOf = (number) => rows.revisions.find((row) => row.number === number).tree;
  assert.equal(treeOf(after.revision), treeOf(to), "exactly the earlier files");
  // Only a task that has run in between needs a new ID.
  for (const { id } of decisionsAt(rows, to).filter(({ status }) => status === "open")) {
    const { status, choice } = decisionIn(after, id);
    assert(status === "open" || choice !== null, `${id} is not open again`);
  }
  return "exact";
}
