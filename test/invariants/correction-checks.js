// What a dry run, a correction and a retry must come to. Numbers are as in checks.js.
import assert from "node:assert/strict";
import { BROKEN } from "./actor.js";
import { checkPlanUnchanged } from "./checks.js";
import { hardClosure, usedBy } from "./model.js";
import { decisionIn, idsOf, lineAbove, stands } from "./observe.js";

const sorted = (items) => [...new Set(items)].sort();

/** In place, every mode reaches only as far as a `replace`. */
const reachOf = ({ mode, strategy }) => (strategy === "in-place" ? "replace" : mode);

/** The codes with which this input must be refused, or may be: a conflict shows only in merging. */
export function refusalOf({ standing }, input) {
  const { target_decision_id, include, keep, use } = input;
  const mode = reachOf(input);
  if (use) return { may: ["no_edits", "conflict"] };
  if (mode === "append") return include.length > 0 ? { must: "usage" } : {};
  const seeds = [target_decision_id, ...include];
  const going = mode === "replace" ? new Set(seeds) : hardClosure(standing, seeds, keep);
  if (keep.some((id) => going.has(id))) return { must: "cannot_keep" };
  return keep.length > 0 && mode !== "replace" ? { may: "cannot_keep" } : {};
}

export function checkImpact(state, input, impact) {
  const { target_decision_id, include, keep } = input;
  const mode = reachOf(input);
  const { affected_decisions: affected, reasons } = impact;
  const conflicts = reasons.filter(({ link }) => link === "conflict").map((it) => it.decision_id);
  // In place, an included decision only adds to the places, and stays.
  const included = input.strategy === "in-place" || input.use ? [] : include;
  const seeds = [target_decision_id, ...included, ...idsOf(usedBy(state, input))];
  const expected = { append: [], replace: seeds }[mode] ?? [
    ...hardClosure(state.standing, [...seeds, ...conflicts], keep),
  ];
  assert.deepEqual(affected.toSorted(), sorted(expected), "affected decisions");
  assert.deepEqual(
    impact.excluded_decisions.toSorted(),
    sorted(idsOf(state.live).filter((id) => !affected.includes(id))),
    "excluded decisions",
  );
  const paths = affected.flatMap((id) => decisionIn(state, id).changes.map(({ path }) => path));
  assert.deepEqual(impact.affected_files, sorted(paths), "affected files");
  assert.deepEqual(
    sorted(reasons.map(({ decision_id }) => decision_id)),
    sorted([...affected.slice(1), ...impact.review_decisions]),
    "a reason for each",
  );
}

export function checkFailed({ before, after, calls, value: result }) {
  checkPlanUnchanged(before, after, "3: a correction that was not applied");
  assert.deepEqual([result.new_decisions, result.reverted_decisions], [[], []], "6: its result");
  if (result.status === "cancelled") return;
  const causes = calls.flatMap(({ failure }) => failure ?? []);
  if (result.verify === "failed") causes.push("verify_failed");
  if (result.reviews.filter(({ verdict }) => verdict === "redo").length > 2) {
    causes.push("review_cycle");
  }
  assert(
    causes.includes(result.error_code),
    `it failed for no cause: ${result.error_code}: ${result.error_message}`,
  );
}

export function checkApplied({ before, after, calls, value: result }, input, impact, isChecked) {
  const { mode } = input;
  assert.equal(after.revision, before.revision + 1, "3: a correction is one revision");
  assert(!calls.some(({ failure }) => failure), "6: applied, though a step failed");
  assert.equal(result.verify, isChecked ? "passed" : "not_run", "6: the check's outcome");
  assert(!(isChecked && after.files[BROKEN]), "6: applied, though the check fails");

  const gone = idsOf(before.standing.filter(({ id }) => !stands(decisionIn(after, id))));
  const added = after.standing.filter(({ id }) => !decisionIn(before, id));
  assert.deepEqual(result.reverted_decisions.toSorted(), sorted(gone), "6: reverted decisions");
  assert.deepEqual(result.new_decisions.toSorted(), sorted(idsOf(added)), "6: new decisions");
  assert(added.length > 0 && added.every(({ status }) => status === "live"), "3: unfinished work");
  if (input.strategy === "in-place") return;

  // All that a conflict alone took out may come back, and is then reviewed.
  const seeds = [input.target_decision_id, ...input.include];
  const bound = mode === "revert" ? hardClosure(before.standing, seeds, input.keep) : null;
  const reviewed = result.reviews.map(({ decision_id }) => decision_id);
  for (const id of impact.affected_decisions.filter((it) => !gone.includes(it))) {
    assert(bound && !bound.has(id), `5: ${id} was to go`);
    const isWork =
      decisionIn(before, id).changes.length > 0 && !lineAbove(before, seeds[0]).includes(id);
    assert(!isWork || reviewed.includes(id), `5: ${id} came back with no review`);
  }
  const isRedone = result.reviews.some(({ verdict }) => verdict === "redo");
  if (mode !== "replace" && !isRedone) {
    const more = gone.filter((id) => !impact.affected_decisions.includes(id));
    assert.deepEqual(more, [], "5: more went than was said");
  }

  for (const { request } of calls) {
    const isOld = request.kind !== "review" && decisionIn(before, request.decision_id);
    assert(!isOld, `a correction ran ${request.decision_id}, which it did not open`);
  }
  if (mode === "rollback") assert.equal(calls.length, 0, "a rollback called the actor");
  else checkAskedFor(before, after);
}

/** Only a rollback takes away a task that the user appended. */
function checkAskedFor(before, after) {
  for (const { task } of before.live.filter(({ kind }) => kind === "appended")) {
    assert(
      after.live.some((other) => other.task === task),
      `the appended task "${task}" is lost`,
    );
  }
}
