// Plays one scenario on a real repository, with the checks around each operation.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { openProject } from "../../src/index.js";
import { makeRepository } from "../support/folder.js";
import { BROKEN, Player } from "./actor.js";
import { checkState } from "./checks.js";
import { filesIn } from "./disk.js";
import { makeEdits } from "./edits.js";
import { BASE_FILES } from "./generator.js";
import { Model } from "./model.js";
import { observe, observeUser } from "./observe.js";
import { OPERATIONS } from "./operations.js";
import { checkPatches } from "./patch-checks.js";
import { RECORDED_OPERATIONS } from "./recorded-operations.js";
import { checkBundle } from "./sharing-checks.js";

/** `tally` counts the operations, and each outcome that was reached. */
export async function play(scenario, tally) {
  const folder = makeRepository(BASE_FILES);
  makeEdits(folder, scenario.uncommitted, "uncommitted");
  const world = new World(scenario, folder, await openProject(folder), tally);
  const operations = scenario.isRecorded ? RECORDED_OPERATIONS : OPERATIONS;
  try {
    await world.step(operations.start);
    for (const { op, ...fields } of scenario.operations) await world.step(operations[op], fields);
    await checkPatches(world);
    await checkBundle(world);
  } catch (cause) {
    throw new Error(`${cause.message}\n\n${world.story.join("\n")}`, { cause });
  } finally {
    world.database.close();
    await world.project.close();
    rmSync(folder, { recursive: true });
  }
}

class World {
  /** A line for each thing that happened, to read when a check fails. */
  story = [];
  texts = new Map();
  #tally;

  constructor(scenario, folder, project, tally) {
    Object.assign(this, { scenario, folder, project });
    this.#tally = tally;
    this.database = new DatabaseSync(join(folder, ".git/regraft/store.db"), { timeout: 10_000 });
    this.base = filesIn(folder);
    this.player = new Player(scenario);
    this.model = new Model(this.base);
    const rows = { revisions: [], placements: [], decisions: [], correction_attempts: [] };
    this.state = { rows, revision: 0, live: [], ...observeUser(folder) };
  }

  reached(...outcomes) {
    for (const outcome of outcomes) this.#tally[outcome] = (this.#tally[outcome] ?? 0) + 1;
  }

  async look() {
    this.state = await observe(this);
    return this.state;
  }

  async step(operation, fields) {
    const before = this.state;
    await operation(this, fields);
    this.model.reach(this.state.revision);
    checkState(this, before, this.state);
    const { verify } = await this.project.plans.status();
    assert(!(verify === "passed" && this.state.files[BROKEN]), "6: these files do not pass");
  }

  /** One call of the library. It may throw only an error with one of `codes`. */
  async perform(name, call, { codes = [], callsActor = true, writesFolder = false } = {}) {
    const before = this.state;
    const first = this.player.calls.length;
    this.story.push(`r${before.revision}: ${name}`);
    this.reached("operations");
    const { value, error } = await call(this.project).then(
      (given) => ({ value: given }),
      (thrown) => ({ error: thrown }),
    );
    const calls = this.player.calls.slice(first);
    this.story.push(...calls.map(describeCall));
    if (error) this.story.push(`    ${error.code}: ${error.message}`);
    if (error && !(error.code && codes.includes(error.code))) throw error;

    const after = await this.look();
    if (after.revision > before.revision) this.story.push(`    = ${describePlan(after)}`);
    if (!callsActor) assert.equal(calls.length, 0, `${name} called the actor`);
    assert.deepEqual(after.git, before.git, "2: the user's git state");
    if (!writesFolder || error)
      assert.deepEqual(after.folder, before.folder, "2: the user's files");
    return { before, after, calls, value, error };
  }
}

function describeCall({ request: { kind, decision_id, task }, answer, failure }) {
  return `    ${kind} ${decision_id} ${task}: ${failure ?? answer?.verdict ?? answer?.choice}`;
}

function describePlan({ standing }) {
  const describe = ({ id, parent_id, position, changes }) =>
    `${id}^${parent_id?.slice(4) ?? ""}@${position ?? "open"}[${changes.map(({ path }) => path)}]`;
  return standing.map(describe).join(" ");
}
