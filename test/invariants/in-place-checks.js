// What a correction in place must come to, whoever made its edit. Numbers are as in checks.js.
import assert from "node:assert/strict";
import { linesOf } from "./disk.js";
import { usedBy } from "./model.js";
import { decisionIn, idsOf } from "./observe.js";

/** `before` is the plan as the correction found it. */
export function checkFiled(world, before, after, result, input) {
  const { target_decision_id: target, keep = [] } = input;
  const at = idsOf(before.live).indexOf(target);
  const [replacement] = after.live.filter(({ supersedes }) => supersedes === target);
  assert.equal(replacement.position, before.live[at].position, "the replacement's position");
  for (const { id, position, changes } of before.live.slice(0, at)) {
    const now = after.live.find((it) => it.position === position);
    assert([now.id, now.supersedes].includes(id), `${id} is before the target, and has moved`);
    assert.deepEqual(now.changes, changes, `${id} is before the target, and has changed`);
  }
  for (const { id } of usedBy(before, input))
    assert.equal(decisionIn(after, id).status, "superseded", `${id} was used`);
  for (const id of result.adapted_decisions) {
    const { kind, status } = decisionIn(after, id);
    assert(status === "live" && decisionIn(before, id), `${id} was adapted, so it keeps its ID`);
    assert(!["outside", "merge"].includes(kind) && !keep.includes(id), `${id} may take no part`);
    world.reached("adapted");
  }
  return replacement;
}

/** The same on a plan that was run, where the model learns what has been filed. */
export function checkInPlace(world, { before, after, calls, value: result }, input) {
  const { model, player, texts } = world;
  const replacement = checkFiled(world, before, after, result, input);
  const updated = calls.flatMap(({ answer }) => answer.updates).map((it) => it.decision_id);
  const expected = [input.target_decision_id, ...idsOf(usedBy(before, input)), ...updated];
  for (const id of expected) assert(result.reverted_decisions.includes(id), `${id} was to go`);
  if (!input.use) {
    assert.deepEqual(after.files, player.callOf(replacement).after, "6: the files of the edit");
  } else {
    assert.equal(calls.length, 0, "work that is done needs no actor");
    assert.equal(result.reverted_decisions.length, expected.length, "5: more went than was said");
    if (!input.use.includes("edits")) assert.deepEqual(after.files, before.files, "6: the files");
  }

  for (const id of result.new_decisions)
    if (input.use || id !== replacement.id) model.withoutStep.add(id);
  const paths = Object.keys({ ...before.files, ...after.files });
  const edits = [
    ...paths.map((path) => ({ before: before.files[path], after: after.files[path] })),
    ...usedBy(before, input).flatMap(({ changes }) => changes),
  ];
  for (const edit of edits) {
    const [was, now] = [edit.before, edit.after].map((file) =>
      linesOf(file && { text: texts.get(file.oid) }),
    );
    for (const line of [...was, ...now])
      if (was.includes(line) !== now.includes(line)) model.filedLines.add(line);
  }
}
