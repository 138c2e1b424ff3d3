// Each operation of a scenario: what it calls, what it expects, and what the model then knows.
import assert from "node:assert/strict";
import { git } from "../support/folder.js";
import { BROKEN, CALM, VERIFY } from "./actor.js";
import { appliedAfter, checkConflicts, checkMerged } from "./apply-checks.js";
import { checkGuidance, checkNothingChanged, checkPlanUnchanged } from "./checks.js";
import { checkApplied, checkFailed, checkImpact, refusalOf } from "./correction-checks.js";
import { makeEdits } from "./edits.js";
import { allPicked, picked } from "./generator.js";
import { checkInPlace } from "./in-place-checks.js";
import { usedBy } from "./model.js";
import { decisionIn, idsOf } from "./observe.js";
import { checkReviews } from "./review-checks.js";
import { checkRewind } from "./undo-checks.js";

export const OPERATIONS = {
  start,
  correct,
  use,
  dryRun,
  retry,
  resume,
  undo,
  redo,
  undoTo,
  apply,
  user,
};

async function start(world) {
  const { jobs, checked, pauseAfter } = world.scenario;
  const options = {
    ...world.player.optionsFor({ ...CALM, jobs }),
    steps: pauseAfter,
    verify: checked ? VERIFY : undefined,
  };
  const outcome = await world.perform("run", ({ plans }) => plans.run("goal", options));
  checkRun(world, outcome, pauseAfter);
  world.reached(outcome.value.open_decisions > 0 ? "run paused" : "run finished");
}

async function resume(world, { steps, mood }) {
  const options = { ...world.player.optionsFor(mood), steps };
  const outcome = await world.perform(
    `resume ${steps ?? ""}`,
    ({ plans }) => plans.resume(undefined, options),
    { codes: ["actor_failed", "bad_answer", "interrupted", "verify_failed"] },
  );
  checkRun(world, outcome, steps);
  if (outcome.calls.length > 0) world.reached(outcome.error ? "resume failed" : "resume ran");
}

function checkRun({ model, scenario }, { before, after, calls, value, error }, limit) {
  checkGuidance(model, calls);
  for (const { id } of before.live) assert.equal(decisionIn(after, id).status, "live");
  const causes = calls.flatMap(({ failure }) => failure ?? []);
  if (error) {
    if (after.files[BROKEN]) causes.push("verify_failed");
    assert(causes.includes(error.code), `it failed for no cause: ${error.message}`);
    return;
  }
  assert.deepEqual(causes, [], "6: a run succeeded, though a step failed");
  const open = after.standing.length - after.live.length;
  assert.equal(value.open_decisions, open, "6: open decisions");
  if (limit === undefined) assert.equal(open, 0, "6: a run left work undone");
  if (scenario.checked && open === 0) assert.equal(value.verify, "passed", "6: the run's check");
}

export function inputFor(world, { mode, strategy, target, include, keep }) {
  const ids = idsOf(world.state.live);
  return {
    mode,
    strategy,
    // From the end, so that the root is not the likeliest.
    target_decision_id: picked(ids.toReversed(), target),
    guidance: `advice ${world.story.length}`,
    include: allPicked(ids.toReversed(), include),
    keep: allPicked(ids.toReversed(), keep),
  };
}

const wordsOf = ({ mode, strategy = "", target_decision_id, include, keep, use = [] }) =>
  `${mode} ${strategy} ${target_decision_id} include [${include}] keep [${keep}] use [${use}]`;

async function preview(world, input) {
  const { must, may } = refusalOf(world.state, input);
  const outcome = await world.perform(
    `dry run ${wordsOf(input)}`,
    ({ corrections }) => corrections.generateDryRunReport(input),
    { codes: [must, may].flat(), callsActor: false },
  );
  checkNothingChanged(outcome.before, outcome.after, "5: a dry run stores nothing");
  if (must) assert.equal(outcome.error?.code, must);
  if (outcome.value) checkImpact(outcome.before, input, outcome.value.impact);
  return outcome;
}

async function dryRun(world, aim) {
  if (world.state.live.length === 0) return;
  await preview(world, inputFor(world, aim));
  world.reached("dry run");
}

async function correct(world, { mood, declines, skipsCheck, ...aim }) {
  if (world.state.live.length === 0) return;
  const input = inputFor(world, aim);
  await attemptNew(world, input.strategy ?? input.mode, { input, mood, declines, skipsCheck });
}

async function use(world, { mood, ...aim }) {
  if (world.state.live.length === 0) return;
  const input = await inputToUse(world, aim);
  await attemptNew(world, input.use.includes("edits") ? "use edits" : "use", { input, mood });
}

/** Makes the user's edits, if there are any to use. */
export async function inputToUse(world, { decisions, edits, ...aim }) {
  const input = inputFor(world, { ...aim, mode: "revert", strategy: "in-place", include: [] });
  const { live } = world.state;
  const at = idsOf(live).indexOf(input.target_decision_id);
  const isLater = (id) => live.indexOf(usedBy(world.state, { use: [id] })[0]) > at;
  const use = allPicked(idsOf(live).filter(isLater), decisions);
  if (edits.length > 0) await user(world, { edits });
  if (edits.length > 0 || use.length === 0) use.push("edits");
  return { ...input, use, keep: input.keep.filter((id) => id !== input.target_decision_id) };
}

function attemptNew(world, name, fields) {
  const { input } = fields;
  const { task, choice } = decisionIn(world.state, input.target_decision_id);
  const rejected = ["append", "replace"].includes(input.mode) ? null : choice;
  const guidance = { text: input.guidance, mode: input.mode, task, rejected };
  return attempt(world, { ...fields, guidance }, name, (it, options) => it.correct(input, options));
}

async function retry(world, { which, fresh, mood }) {
  const failed = picked(world.model.failed, which);
  if (!failed) return;
  const run = (corrections, options) => corrections.retry(failed.id, { ...options, fresh });
  const isLive = (id) => decisionIn(world.state, id).status === "live";
  const { target_decision_id, include, keep } = failed.input;
  if (isLive(target_decision_id)) {
    const input = { ...failed.input, include: include.filter(isLive), keep: keep.filter(isLive) };
    return attempt(world, { input, guidance: failed.guidance, mood }, "retry", run);
  }
  await refused(world, "retry", "decision_not_live", ({ corrections }) =>
    run(corrections, world.player.optionsFor(mood)),
  );
}

/** A dry run, and then the real one. */
async function attempt(world, { input, guidance, mood, declines, skipsCheck }, name, run) {
  const { model, player, scenario } = world;
  const dry = await preview(world, input);
  let shown;
  const options = {
    ...player.optionsFor(mood),
    verify: skipsCheck ? false : undefined,
    confirm({ impact }) {
      shown = impact;
      return !declines;
    },
    onProgress: ({ reused }) => reused && world.reached("step reused"),
  };
  const call = ({ corrections }) => run(corrections, options);
  if (dry.error) return refused(world, "correction", dry.error.code, call);

  const outcome = await world.perform(`${name}, jobs ${mood.jobs}`, call);
  const { correction_id: id, status, error_code, reviews } = outcome.value;
  const { before, after, calls } = outcome;
  assert.deepEqual(shown, dry.value.impact, "5: the impact of the real run");
  assert.equal(after.trail.find((it) => it.correction_id === id).status, status, "6: its status");
  assert.equal(status === "cancelled", Boolean(declines), "cancelled when declined");
  checkGuidance(model, calls, guidance);

  model.failed = model.failed.filter((other) => other.id !== id);
  if (status !== "applied") {
    checkFailed(outcome);
    if (status === "failed" && !input.use) model.failed.push({ id, input, guidance });
    return world.reached(`correction ${error_code ?? status}`);
  }
  checkApplied(outcome, input, shown, scenario.checked && !skipsCheck);
  if (input.strategy === "in-place") checkInPlace(world, outcome, input);
  else checkReviews(outcome, input);
  if (input.use?.includes("edits")) model.applied = after.folder;
  const used = usedBy(before, input).length > 0;
  model.corrected({ id, guidance, span: { from: after.revision, to: before.revision, used } });
  world.reached(
    `${name} applied`,
    ...reviews.map(({ verdict }) => `review ${verdict}`),
    ...calls.map(({ request }) => `${request.kind} step`),
    ...shown.reasons.map(({ link }) => `${link} link`),
    ...(input.keep.length > 0 ? ["keep"] : []),
    ...(shown.affected_child_plans.length > 0 ? ["child plan affected"] : []),
  );
}

async function refused(world, name, code, call) {
  const { before, after, error } = await world.perform(name, call, {
    codes: [code],
    callsActor: false,
  });
  assert.equal(error?.code, code);
  checkNothingChanged(before, after, `a refused ${name} changes nothing`);
  world.reached(`${name} ${code}`);
}

/** Gives the span that takes it back again, or null if it was refused. */
async function rewind(world, name, span, call) {
  const outcome = await world.perform(`${name} (${span.from} to ${span.to})`, call, {
    codes: ["conflict"],
    callsActor: false,
  });
  world.reached(`${name} ${checkRewind(outcome, span)}`);
  if (outcome.error) return null;
  world.model.wentBackTo(span.to);
  if (span.used) world.model.withoutStep.add(outcome.after.live.at(-1).id);
  return { from: outcome.after.revision, to: outcome.before.revision };
}

async function undo(world) {
  const call = ({ plans }) => plans.undo();
  const newest = world.model.inForce.at(-1);
  if (!newest) return refused(world, "undo", "nothing_to_undo", call);
  const back = await rewind(world, "undo", newest.span, call);
  if (back) world.model.redoable.push(back);
}

async function undoTo(world, { back }) {
  const from = world.state.revision;
  const to = from - 1 - (back % (from - 1));
  const call = ({ plans }) => plans.undo(undefined, { to });
  world.model.redoable.push(await rewind(world, "undo --to", { from, to }, call));
}

async function redo(world) {
  const call = ({ plans }) => plans.redo();
  const span = world.model.redoable.at(-1);
  if (!span) return refused(world, "redo", "nothing_to_redo", call);
  if (await rewind(world, "redo", span, call)) world.model.redoable.pop();
}

async function apply(world, { markers }) {
  const { model } = world;
  const outcome = await world.perform(
    `apply${markers ? " --markers" : ""}`,
    ({ plans }) => plans.apply(undefined, { markers }),
    { codes: markers ? [] : ["conflict"], callsActor: false, writesFolder: true },
  );
  const { before, after, value, error } = outcome;
  const { conflicts } = value ?? error.details;
  checkPlanUnchanged(before, after, "an apply changes no plan");
  checkConflicts(model.applied, before, conflicts);
  if (error) {
    checkNothingChanged(before, after, "a refused apply changes nothing");
    return world.reached("apply conflict");
  }
  assert(markers || conflicts.length === 0, "6: it applied over a conflict");
  checkMerged(model.applied, outcome);
  model.applied = appliedAfter(model.applied, outcome);
  if (conflicts.length > 0) world.reached("apply with markers");
  else if (value.files.length > 0) world.reached("apply clean");
}

export async function user(world, { edits, git: command }) {
  const { folder, story } = world;
  makeEdits(folder, edits, `user ${story.length}`);
  if (command) git(folder, "add", "--all");
  if (command === "commit") git(folder, "commit", "--allow-empty", "-m", "Work by hand");
  story.push(`user ${JSON.stringify(edits)} ${command}`);
  await world.look();
  world.reached(`user ${command ?? "edit"}`);
}
