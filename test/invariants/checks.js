// What must hold after every operation. A message that starts with a number is of that invariant:
//   1. A plan's files are its base plus the changes of its live decisions, in order.
//   2. The user's files change only by applying, and their git state never.
//   3. A correction is all or nothing.
//   4. History is kept.
//   5. The dry run and the real run agree, and the dry run changes nothing.
//   6. Success is reported only when it happened, and no edit of the user's is lost.
import assert from "node:assert/strict";
import { linesOf, treeId } from "./disk.js";
import { decisionIn, decisionsAt, idsOf, rebuild, stands } from "./observe.js";

export function checkState(world, before, after) {
  for (let number = before.revision + 1; number <= after.revision; number++) {
    const decisions = decisionsAt(after.rows, number);
    const { tree } = after.rows.revisions.find((row) => row.number === number);
    assert.equal(tree, treeId(rebuild(world.base, decisions)), `1: files of revision ${number}`);
    checkTree(decisions);
  }
  checkView(after);
  if (!world.scenario.isRecorded) checkAuthors(world, after);
  checkHistory(before, after);
  checkTrail(world.model, after);
}

/** For an operation that failed, was refused, or only looks. */
export function checkPlanUnchanged(before, after, message) {
  for (const table of ["plans", "decisions", "placements", "revisions"]) {
    assert.deepEqual(after.rows[table], before.rows[table], `${message}: ${table}`);
  }
}

export function checkNothingChanged(before, after, message) {
  assert.deepEqual(after.rows, before.rows, message);
}

export function checkGuidance(model, calls, current) {
  for (const { request } of calls) {
    const message = `guidance of ${request.kind} ${request.task}`;
    assert.deepEqual(request.guidance, model.guidanceFor(request, current), message);
  }
}

/** A coding agent's turn has its position, and may have parts, before it ends. */
const isUnderWay = ({ status, turn, position }) => status === "open" && turn && position !== null;

function checkTree(decisions) {
  const standing = new Map(decisions.filter(stands).map((decision) => [decision.id, decision]));
  assert.equal(new Set(idsOf(decisions)).size, decisions.length, "a decision stands twice");
  const roots = [...standing.values()].filter(({ parent_id }) => parent_id === null);
  assert.equal(roots.length, 1, "one root");
  const positions = new Set();
  const tops = new Set();

  for (const { id, status, turn, parent_id, plan_id, position, links } of standing.values()) {
    const isWaiting = status === "open" && !isUnderWay({ status, turn, position });
    assert.equal(position === null, isWaiting, `${id} is ${status}, at ${position}`);
    assert(position === null || !positions.has(position), `${id} shares its position`);
    positions.add(position);

    const line = [id];
    for (let up = parent_id; up !== null; up = standing.get(up).parent_id) {
      const above = standing.get(up);
      const hasStarted = above && (above.status === "live" || isUnderWay(above));
      assert(hasStarted, `${id} is under ${up}, which is not live`);
      assert(!line.includes(up), `${id} is its own ancestor`);
      line.push(up);
    }
    for (const { link, to } of links) {
      assert(standing.has(to), `${id} has a ${link} link to ${to}, which does not stand`);
      assert(to !== id, `${id} has a ${link} link to itself`);
    }
    if (standing.get(parent_id)?.plan_id === plan_id) continue;
    assert(!tops.has(plan_id), `${id} is a second top of its plan`);
    tops.add(plan_id);
  }
}

function checkView({ tree, standing }) {
  const shown = tree.map((d) => [d.decision_id, d.status, d.parent_id, d.choice, d.files]);
  const pathsOf = ({ changes }) => changes.map(({ path }) => path);
  const stored = standing.map((d) => [d.id, d.status, d.parent_id, d.choice, pathsOf(d)]);
  assert.deepEqual(shown.toSorted(), stored.toSorted(), "the tree shows what is stored");
  for (const { id, status, choice } of standing) {
    assert.equal(choice === null, status === "open", `${id} is ${status}, with choice ${choice}`);
  }
}

/** Holds the stored changes to what the actor really wrote, however often they were merged since. */
function checkAuthors({ player, texts, model }, state) {
  const isSigned = (line) => line.startsWith("by ") && !model.filedLines.has(line);
  const written = ({ before, after }) => {
    const old = Object.values(before).flatMap(linesOf);
    return Object.values(after)
      .flatMap(linesOf)
      .filter((line) => !old.includes(line));
  };
  const authors = new Set();
  for (const decision of state.live.filter(({ kind }) => kind !== "placeholder")) {
    const { id, choice, changes } = decision;
    const call = player.callOf(decision);
    if (!model.withoutStep.has(id))
      assert.equal(choice, call?.answer.choice, `6: no step made the choice of ${id}`);
    const kept = changes.flatMap(({ after }) => linesOf(after && { text: texts.get(after.oid) }));
    for (const line of call ? written(call).filter(isSigned) : []) {
      assert(kept.includes(line), `1: ${id} has lost its line "${line}"`);
    }
    // An amendment, or a replacement in place, holds what is left of the versions before it.
    for (let version = decision; version; version = decisionIn(state, version.supersedes)) {
      const { answer, request } = player.callOf(version) ?? {};
      if (!request || request.kind === "edit") continue;
      authors.add(answer.choice.replace(/^(way \d+) of (.*)$/, "by $2 $1"));
      if (request.kind !== "amend") break;
    }
  }
  for (const line of Object.values(state.files).flatMap(linesOf)) {
    if (!isSigned(line)) continue;
    assert(authors.has(line.split(" edit ")[0]), `1: no live decision wrote "${line}"`);
  }
}

function checkHistory(before, after) {
  const earlier = after.rows.revisions.filter(({ number }) => number <= before.revision);
  assert.deepEqual(earlier, before.rows.revisions, "4: earlier revisions");
  const upToThen = ({ placements }) =>
    placements
      .filter(({ since }) => since <= before.revision)
      .map((row) => ({ ...row, until: row.until > before.revision ? null : row.until }));
  assert.deepEqual(upToThen(after.rows), upToThen(before.rows), "4: earlier placements");

  for (const old of before.rows.decisions) {
    const now = decisionIn(after, old.id);
    assert(now, `4: ${old.id} is gone`);
    if (old.choice === null) continue;
    const content = after.rows.decisions.find(({ id }) => id === old.id);
    assert.deepEqual(content, old, `4: the content of ${old.id}`);
    const { changes } = decisionIn(before, old.id);
    if (!stands(now) && changes.length > 0) {
      assert(now.changes.length > 0, `4: superseded ${old.id} has lost its changes`);
    }
  }
  for (const attempt of before.rows.correction_attempts) {
    const now = after.rows.correction_attempts.find(({ id }) => id === attempt.id);
    assert.deepEqual(now, attempt, "4: an attempt that has ended");
  }
}

function checkTrail(model, { trail, rows }) {
  const inForce = trail.filter(({ status, undone_at }) => status === "applied" && !undone_at);
  assert.deepEqual(
    inForce.map(({ correction_id }) => correction_id).sort(),
    idsOf(model.inForce).sort(),
    "the corrections in force",
  );
  for (const { correction_id, status, attempts } of trail) {
    const states = attempts.map(({ state }) => state).join(" ");
    const allowed = { applied: /^(failed )*complete$/, failed: /^(failed ?)+$/, cancelled: /^$/ };
    assert(allowed[status]?.test(states), `3: a correction is ${status}, its attempts ${states}`);
    for (const { state, new_decision_id } of attempts) {
      assert.equal(new_decision_id !== null, state === "complete", "3: an attempt's new decision");
    }
    const published = rows.revisions.filter(
      (row) => row.kind === "correction" && row.correction_id === correction_id,
    );
    assert.equal(published.length, Number(status === "applied"), `3: revisions of a ${status} one`);
  }
}
