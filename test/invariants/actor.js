// An actor that plays a generated scenario, and keeps a record of each call.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeFiles } from "../support/folder.js";
import { filesIn } from "./disk.js";
import { makeEdits } from "./edits.js";
import { allPicked } from "./generator.js";

/** The verify command fails where this file is. */
export const BROKEN = "~broken";
export const VERIFY = `test ! -e './${BROKEN}'`;

export const CALM = { verdicts: [], trouble: null, breaksCheck: false, repairs: true };

/** The code with which each kind of trouble must fail an operation. */
const CODES = { throw: "actor_failed", garble: "bad_answer", interrupt: "interrupted" };

/** The subtasks of "goal" are "goal/0", "goal/1" and so on, so a task's name leads to its script. */
function scriptOf({ goal, spare }, task) {
  const [top, ...path] = task.replace(/\/(?!\d+(\/|$))/g, " ").split("/");
  return path.reduce((script, at) => script.subtasks[at], top === "goal" ? goal : spare);
}

function subtasksOf(task, script, way) {
  const keys = script.subtasks.map((_, at) => `${task}/${at}`);
  return script.subtasks.slice(0, way.dropsSubtask ? -1 : undefined).map((subtask, at) => ({
    key: keys[at],
    task: keys[at],
    after: allPicked(keys.slice(0, at), subtask.after),
    child_plan: subtask.childPlan,
  }));
}

/** An `edit` step always changes something, and may give a dependent a new choice. */
function editIn(folder, { request, before }, { edits, updates }, number) {
  const choice = `edit ${number}`;
  if (!request.failure) makeEdits(folder, edits, choice);
  if (!request.failure && isDeepStrictEqual(filesIn(folder), before))
    writeFiles(folder, { "~edited": `${choice}\n` });
  const others = request.others.filter((other) => other.choice.startsWith("way "));
  const updated = allPicked(others, updates);
  return { choice, updates: updated.map(({ decision_id }) => ({ decision_id, choice })) };
}

export class Player {
  /** `{request, before, after, answer, failure}`, where `before` and `after` are the checkout's files. */
  calls = [];
  #scenario;

  constructor(scenario) {
    this.#scenario = scenario;
  }

  /** The call that made a decision. It goes by the rationale, since a retry gives a step a new ID. */
  callOf({ rationale }) {
    return this.calls.find(({ answer }) => answer?.rationale === rationale);
  }

  /** The options for one operation that runs steps. */
  optionsFor(mood) {
    const stop = new AbortController();
    const first = this.calls.length;
    let reviews = 0;
    const step = async (request, { folder }) => {
      const call = { request, before: filesIn(folder) };
      const number = this.calls.push(call) - 1;
      const turn = number - first;
      if (mood.trouble?.call === turn) {
        const { how } = mood.trouble;
        call.failure = CODES[how];
        writeFiles(folder, { "~debris": "by a step that failed\n" });
        if (how === "garble") return {};
        if (how === "interrupt") stop.abort();
        throw new Error("The actor gave up.");
      }
      if (request.kind === "review") {
        writeFiles(folder, { "~debris": "by a review\n" });
        const verdict = mood.verdicts === "redo" ? "redo" : (mood.verdicts[reviews++] ?? "keep");
        call.answer = { verdict };
        return call.answer;
      }
      const answer =
        request.kind === "edit" ? editIn(folder, call, mood, number) : this.#work(call, folder);
      call.answer = { ...answer, rationale: `call ${number}` };
      if (mood.breaksCheck && turn === 0) writeFiles(folder, { [BROKEN]: "broken\n" });
      const isSentBack = request.kind === "repair" || (request.kind === "edit" && request.failure);
      if (isSentBack && mood.repairs) rmSync(join(folder, BROKEN), { force: true });
      call.after = filesIn(folder);
      return call.answer;
    };
    return { actor: { step }, jobs: mood.jobs, signal: stop.signal };
  }

  #work({ request, before }, folder) {
    const { kind, task, guidance, dependencies, others } = request;
    const script = scriptOf(this.#scenario, task);
    const version = guidance.length % script.ways.length;
    const way = script.ways[version];
    makeEdits(folder, way.edits, `by ${task} way ${version}`);
    const shown = [...dependencies, ...others].map(({ decision_id }) => decision_id);
    return {
      choice: `way ${version} of ${task}`,
      depends_on: allPicked(shown, way.dependsOn),
      reads: allPicked(Object.keys(before), way.reads),
      subtasks: kind === "decide" ? subtasksOf(task, script, way) : [],
      usage: { input_tokens: 900, output_tokens: 100 },
    };
  }
}
