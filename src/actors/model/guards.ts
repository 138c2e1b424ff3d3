import { createHash } from "node:crypto";
import { RegraftError } from "../../domain/errors.js";
import { oneLine } from "../excerpt.js";
import answeredEarly from "../prompts/reminders/answered-early.md";
import cutOff from "../prompts/reminders/cut-off.md";
import garbled from "../prompts/reminders/garbled.md";
import lastTurns from "../prompts/reminders/last-turns.md";
import noCall from "../prompts/reminders/no-call.md";
import repeating from "../prompts/reminders/repeating.md";
import runaway from "../prompts/reminders/runaway.md";
import { ANSWER_TOOL } from "../tools/answer.js";
import type { CallResult } from "./calls.js";
import type { Demand, Reply } from "./model.js";
import { wordsOf } from "./written-calls.js";

const MAX_TURNS = 100;
const WRAP_UP_TURNS = 5;

/** How many of each fault are borne. Cut-off and runaway replies count over the step, the others in a row. */
const BORNE = { cutOff: 2, runaway: 2, talk: 2, malformed: 3, repeat: 3 };

const STRONGER_MODEL = "Try again, or pass --actor with a model that is better at using tools.";
const NO_TOOLS =
  "A local server drops the tools if the model's chat template has no place for them. Check that, or pass --actor with a model that is better at using tools.";

/**
 * Watches one step for a model that gets nowhere. It gives a reminder for the model while there
 * is hope, and throws once there is none.
 */
export class Patience {
  readonly #model: string;
  readonly #faults = { cutOff: 0, runaway: 0, talk: 0, malformed: 0, repeat: 0 };
  readonly #seen = new Set<string>();
  #turns = 0;
  #hasCalled = false;
  #demand: Demand = "nothing";

  constructor(model: string) {
    this.#model = model;
  }

  /** A model that has strayed once is held tighter for the rest of the step. */
  get demand(): Demand {
    return this.#demand;
  }

  beginTurn(): void {
    if (++this.#turns <= MAX_TURNS) return;
    throw new RegraftError(
      "endless_loop",
      `${this.#model} had no answer after ${MAX_TURNS} turns.`,
      {
        hint: "Try again with a narrower goal, or pass --actor with a stronger model.",
      },
    );
  }

  /** For a reply that has no call that may run. */
  afterUnusable(reply: Reply): string {
    const { ending } = reply;
    const words = oneLine(wordsOf(reply), 200);
    if (ending === "runaway") this.#demand = "one_call";
    else if (this.#demand === "nothing") this.#demand = "calls";
    if (ending === "refused") {
      throw new RegraftError("actor_failed", `${this.#model} declined to work on this task.`, {
        hint: "Reword the goal or the guidance, or pass another --actor.",
      });
    }
    if (ending === "garbled") {
      this.#noteMalformed(`The call could not be parsed${words && `: ${words}`}`);
      return garbled;
    }
    if (ending === "runaway") {
      if (!this.#exceeds("runaway")) return runaway;
      const message = `${this.#model} repeated itself without end in ${this.#faults.runaway} replies, which were stopped.`;
      const hint = words === "" ? STRONGER_MODEL : this.#hint();
      throw new RegraftError("endless_loop", message, { hint });
    }
    if (ending === "cut_off") {
      if (!this.#exceeds("cutOff")) return cutOff;
      const message = `The reply of ${this.#model} was cut off at its length limit ${this.#faults.cutOff} times.`;
      throw new RegraftError("reply_cut_off", message, {
        hint: "Use a model with a larger output limit, or give a local one a longer context.",
      });
    }
    if (!this.#exceeds("talk")) return noCall;
    const did =
      words === "" ? "keeps replying with nothing." : `talks but calls no tool: "${words}"`;
    throw new RegraftError("bad_answer", `${this.#model} ${did}`, { hint: this.#hint() });
  }

  /** For a reply whose calls ran and did not end the step. */
  afterCalls(results: CallResult[], answered: boolean): string | null {
    this.#hasCalled = true;
    this.#faults.talk = 0;
    const [malformed, another] = results.filter(({ status }) => status === "malformed");
    if (another !== undefined) this.#demand = "one_call";
    if (malformed !== undefined)
      this.#noteMalformed(malformed.text, malformed.call.toolName === ANSWER_TOOL);
    else {
      this.#faults.malformed = 0;
      this.#noteProgress(results);
    }
    if (answered) return answeredEarly;
    if (this.#faults.repeat > 1) return repeating;
    return this.#turns >= MAX_TURNS - WRAP_UP_TURNS ? lastTurns : null;
  }

  #hint(): string {
    return this.#hasCalled ? STRONGER_MODEL : NO_TOOLS;
  }

  #noteMalformed(problem: string, isAnswer = false): void {
    if (!this.#exceeds("malformed")) return;
    const did = isAnswer ? "had its answer sent back" : "made a bad tool call";
    const message = `${this.#model} ${did} ${this.#faults.malformed} times in a row: ${oneLine(problem, 300)}`;
    throw new RegraftError("bad_answer", message, { hint: STRONGER_MODEL });
  }

  /**
   * A turn is a repeat if the same calls gave the same results before, so cycles count too. Numbers
   * are left out of the results, since commands print the time and how long they took.
   */
  #noteProgress(results: CallResult[]): void {
    const facts = results.map(({ call, text }) => [
      call.toolName,
      call.input,
      text.replace(/\d+/g, "0"),
    ]);
    const digest = createHash("sha256").update(JSON.stringify(facts)).digest("hex");
    if (!this.#seen.has(digest)) {
      this.#seen.add(digest);
      this.#faults.repeat = 0;
    } else if (this.#exceeds("repeat")) {
      const names = [...new Set(results.map(({ call }) => call.toolName))].join(" and ");
      const message = `${this.#model} is stuck: it keeps calling ${names} with the same result.`;
      throw new RegraftError("endless_loop", message, { hint: STRONGER_MODEL });
    }
  }

  #exceeds(fault: keyof typeof BORNE): boolean {
    return ++this.#faults[fault] > BORNE[fault];
  }
}
