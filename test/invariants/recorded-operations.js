// The operations of a scenario on a recorded plan, whose files are in the folder after each of them.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual as same } from "node:util";
import { writeFiles } from "../support/folder.js";
import { BROKEN, VERIFY } from "./actor.js";
import { checkNothingChanged } from "./checks.js";
import { makeEdits } from "./edits.js";
import { checkFiled } from "./in-place-checks.js";
import { usedBy } from "./model.js";
import { decisionIn } from "./observe.js";
import { inputFor, inputToUse, user } from "./operations.js";

export const RECORDED_OPERATIONS = { start, turn, user, inChat, use, correct, undo, redo };

const SPEAKER = { agent: "claude", conversation: "first" };

const tell = (world, type) =>
  world.perform(type, ({ turns }) =>
    turns.capture({ ...SPEAKER, type, prompt: "work", reply: "way of a turn" }),
  );

async function edit(world, edits, files = {}) {
  makeEdits(world.folder, edits, `agent ${world.story.length}`);
  writeFiles(world.folder, files);
  world.story.push(`agent ${JSON.stringify(edits)} ${Object.keys(files)}`);
  await world.look();
}

function checkInFolder({ state }) {
  assert.deepEqual(state.files, state.folder, "6: the plan's files are the folder's");
}

async function start(world) {
  await world.perform("plan", ({ turns }) => turns.plan());
  world.project.settings.set("verify", VERIFY);
  for (const edits of world.scenario.turns) await turn(world, { edits });
}

/** The agent first mends a check that an earlier turn broke. */
async function turn(world, { edits }) {
  await tell(world, "turn_started");
  rmSync(join(world.folder, BROKEN), { force: true });
  await edit(world, edits);
  await tell(world, "turn_ended");
  checkInFolder(world);
}

const isOutside = (world, id) => ["outside", "merge"].includes(decisionIn(world.state, id).kind);

/** `undone` is the files that an undo must give, where they are known. */
function noteApplied(world, name, id, undone) {
  const { number } = world.state.rows.revisions.find((row) => row.correction_id === id);
  world.model.reach(number - 1);
  world.model.corrected({ id, span: { from: number, to: number - 1, files: undone } });
  world.reached(`${name} applied`);
}

async function inChat(world, { target, early, edits, breaksCheck, finishes }) {
  const aim = { mode: "revert", target, include: [], keep: [] };
  const input = inputFor(world, aim);
  if (isOutside(world, input.target_decision_id)) return;
  await tell(world, "turn_started");
  await edit(world, early);
  const { after: started } = await world.perform(
    `start ${input.target_decision_id}`,
    ({ corrections }) => corrections.start(input),
  );
  checkInFolder(world);
  await edit(world, edits, breaksCheck ? { [BROKEN]: "broken\n" } : {});
  const { folder } = world.state;

  const finish = () =>
    world.perform("finish", ({ corrections }) => corrections.finish("mine", {}), {
      codes: ["no_edits"],
    });
  // An answer with no status has only leftovers, which come back once.
  if (finishes && (await finish()).value?.status === undefined) await finish();
  const { after } = await tell(world, "turn_ended");
  checkInFolder(world);

  const applied = after.trail.slice(started.trail.length).filter((it) => it.status === "applied");
  const isGood = !folder[BROKEN] && !same(folder, started.folder);
  assert.equal(applied.length, Number(isGood), "6: applied just where there are edits that pass");
  if (!isGood) return world.reached("chat not applied");
  const [{ correction_id, attempts }] = applied;
  checkFiled(world, started, after, attempts[0].details, input);
  noteApplied(world, finishes ? "finish" : "end of the turn", correction_id, started.files);
}

async function use(world, aim) {
  const { live, files } = world.state;
  const input = await inputToUse(world, aim);
  const { before, after, value } = await attempt(world, "use", input, {});
  assert.deepEqual(after.folder, before.folder, "2: using work changes no file");
  if (value?.status !== "applied") return turn(world, { edits: [] });
  checkFiled(world, before, after, value, input);
  const usesDecisions = usedBy({ live }, input).length > 0;
  noteApplied(world, "use", value.correction_id, usesDecisions ? undefined : files);
}

async function correct(world, { mood, ...aim }) {
  const input = inputFor(world, { ...aim, include: [], keep: [] });
  const name = input.strategy ?? "rebuild";
  const { before, after, value } = await attempt(world, name, input, world.player.optionsFor(mood));
  if (value?.status !== "applied") {
    assert.deepEqual(after.folder, before.folder, "3: a correction that was not applied");
    return checkInFolder(world);
  }
  if (input.strategy) {
    const replacement = checkFiled(world, before, after, value, input);
    assert.deepEqual(after.files, world.player.callOf(replacement).after, "6: the edit's files");
  }
  noteApplied(world, name, value.correction_id, before.files);
}

async function attempt(world, name, input, options) {
  const { target_decision_id: target, mode, use } = input;
  const outcome = await world.perform(
    `${name}: ${mode} ${target} use [${use ?? ""}]`,
    ({ corrections }) => corrections.correct(input, options),
    {
      codes: [isOutside(world, target) && "outside_decision", use && "no_edits"],
      writesFolder: true,
    },
  );
  if (outcome.value?.status === "applied") checkInFolder(world);
  else assert.deepEqual(outcome.after.files, outcome.before.files, "3: all or nothing");
  return outcome;
}

/** Gives the span that takes it back again, or null if it was refused. */
async function rewind(world, name, span) {
  const { before, after, error } = await world.perform(name, ({ plans }) => plans[name](), {
    codes: [span ? "conflict" : `nothing_to_${name}`],
    callsActor: false,
    writesFolder: true,
  });
  const since = before.rows.revisions.slice(span?.from - 1);
  const isExact = span?.files && since.every(({ tree }) => tree === since[0].tree);
  if (error || !span) {
    assert(error && !isExact, `no later work is in the way of the ${name}`);
    checkNothingChanged(before, after, `a refused ${name} changes nothing`);
    world.reached(`${name} ${error.code}`);
    return null;
  }
  checkInFolder(world);
  if (isExact) assert.deepEqual(after.files, span.files, "exactly the earlier files");
  world.reached(`${name} ${isExact ? "exact" : "under later work"}`);
  world.model.wentBackTo(span.to);
  return { from: after.revision, to: before.revision, files: before.files };
}

async function undo(world) {
  const back = await rewind(world, "undo", world.model.inForce.at(-1)?.span);
  if (back) world.model.redoable.push(back);
}

async function redo(world) {
  if (await rewind(world, "redo", world.model.redoable.at(-1))) world.model.redoable.pop();
}
