// The limits and checks that end a step in which a model makes no progress, or claims work that it
// has not done. They apply to every model.
import { createHash } from "node:crypto";
import type { FinishReason } from "ai";
import { RegraftError } from "../../domain/errors.js";
import type { DecisionAnswer, StepRequest } from "../../domain/step/protocol.js";
import { listed } from "../../domain/text.js";
import { oneLine } from "../excerpt.js";
import cutOff from "../prompts/reminders/cut-off.md";
import lastTurns from "../prompts/reminders/last-turns.md";
import noCall from "../prompts/reminders/no-call.md";
import repeating from "../prompts/reminders/repeating.md";
import unparsable from "../prompts/reminders/unparsable.md";
import { ANSWER_TOOL } from "../tools/answer.js";
import type { Checkout } from "../tools/checkout.js";
import type { CallResult } from "./calls.js";

/** In characters. It is more than any vendor allows, but a local server may have no limit. */
export const MAX_REPLY_LENGTH = 1_000_000;
const MAX_TURNS = 100;
const WRAP_UP_TURNS = 5;

/** How often each fault may happen. Cut-off replies count over the step, and the others in a row. */
const ALLOWED = { cutOff: 2, noCall: 2, malformed: 3, repeat: 3 };

const STRONGER_MODEL = "Try again, or pass --actor with a model that is better at using tools.";
const NO_TOOLS =
  "A local server drops the tools if the model's chat template has no place for them. Check that, or pass --actor with a model that is better at using tools.";

/** Counts one step's turns and faults. It gives a reminder for the model, or throws at a limit. */
export class TurnGuard {
  readonly #model: string;
  readonly #faults = { cutOff: 0, noCall: 0, malformed: 0, repeat: 0 };
  readonly #seen = new Set<string>();
  #turns = 0;
  #hasCalled = false;

  constructor(model: string) {
    this.#model = model;
  }

  beginTurn(): void {
    if (++this.#turns <= MAX_TURNS) return;
    const message = `${this.#model} had no answer after ${MAX_TURNS} turns.`;
    throw new RegraftError("endless_loop", message, {
      hint: "Try again with a narrower goal, or pass --actor with a stronger model.",
    });
  }

  /** For a reply that has no call that may run. */
  afterUnusable(reason: FinishReason, text: string): string {
    const words = oneLine(text, 200);
    if (reason === "content-filter") {
      throw new RegraftError("actor_failed", `${this.#model} declined to work on this task.`, {
        hint: "Reword the goal or the guidance, or pass another --actor.",
      });
    }
    if (reason === "error") {
      this.#noteMalformed(`The call could not be parsed${words && `: ${words}`}`);
      return unparsable;
    }
    if (reason === "length") {
      if (!this.#exceeds("cutOff")) return cutOff;
      const message = `The reply of ${this.#model} was cut off at its length limit ${this.#faults.cutOff} times.`;
      throw new RegraftError("reply_cut_off", message, {
        hint: "Raise the setting max_output_tokens, use a model with a larger output limit, or give a local one a longer context.",
      });
    }
    if (!this.#exceeds("noCall")) return noCall;
    const did =
      words === "" ? "keeps replying with nothing." : `talks but calls no tool: "${words}"`;
    const hint = this.#hasCalled ? STRONGER_MODEL : NO_TOOLS;
    throw new RegraftError("bad_answer", `${this.#model} ${did}`, { hint });
  }

  /** For a reply whose calls ran and did not end the step. */
  afterCalls(results: CallResult[]): string | null {
    this.#hasCalled = true;
    this.#faults.noCall = 0;
    const malformed = results.find(({ status }) => status === "malformed");
    if (malformed !== undefined)
      this.#noteMalformed(malformed.text, malformed.call.toolName === ANSWER_TOOL);
    else {
      this.#faults.malformed = 0;
      this.#noteProgress(results);
    }
    if (this.#faults.repeat > 1) return repeating;
    return this.#turns >= MAX_TURNS - WRAP_UP_TURNS ? lastTurns : null;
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

  #exceeds(fault: keyof typeof ALLOWED): boolean {
    return ++this.#faults[fault] > ALLOWED[fault];
  }
}

export type ModelAnswer = DecisionAnswer & { no_edits_needed?: boolean };

export type GuardedStep = Pick<StepRequest, "kind" | "decision_id" | "ancestors">;

/** Compares a model's answer with what it did in the checkout. */
export class AnswerGuard {
  readonly #request: GuardedStep;
  readonly #checkout: Checkout;
  readonly #toldOfFailedEdits = new Set<string>();
  #wasToldOfNoEdits = false;

  constructor(request: GuardedStep, checkout: Checkout) {
    this.#request = request;
    this.#checkout = checkout;
  }

  /** Why the answer is sent back, or null. */
  objection(answer: ModelAnswer): string | null {
    return this.#didNothing(answer) ? this.#toNoEdits(answer) : this.#toFailedEdits();
  }

  /** What the user should know of an answer that was taken, or null. */
  warning(answer: ModelAnswer): string | null {
    const id = this.#request.decision_id;
    if (this.#didNothing(answer)) {
      // The engine fails such a step, with the cause.
      if (this.#request.kind === "edit") return null;
      const why = oneLine(answer.rationale || answer.choice, 160);
      return `${id} changed no file, and says that its task needs none: "${why}"`;
    }
    const failed = this.#failedEdits();
    if (failed.length === 0) return null;
    return `${id} failed to edit ${listed(failed)}, and did not try again with success.`;
  }

  #toNoEdits({ no_edits_needed }: ModelAnswer): string | null {
    const { kind, ancestors } = this.#request;
    if (kind === "decide" && ancestors.length === 0) {
      return "The answer opens no subtasks, so nothing would be done. List the work in `subtasks`.";
    }
    const isFix = kind === "edit" || (kind === "amend" && no_edits_needed);
    if (isFix ? this.#wasToldOfNoEdits : no_edits_needed) return null;
    this.#wasToldOfNoEdits = true;
    return isFix
      ? "The user asked for a fix, and no file has changed. Make it with the tools, or answer again if the files are right as they are."
      : "No file has changed, so the work is not done. Make the changes with the tools, and then answer. Only if the task needs none, set `no_edits_needed`.";
  }

  /** Objects once for each file, since a model may have found that the edit was not needed. */
  #toFailedEdits(): string | null {
    const untold = this.#failedEdits().filter((path) => !this.#toldOfFailedEdits.has(path));
    if (untold.length === 0) return null;
    for (const path of untold) this.#toldOfFailedEdits.add(path);
    return `Your last edit of ${listed(untold)} failed. Make it now, or answer again if it is not needed.`;
  }

  #didNothing({ subtasks = [] }: ModelAnswer): boolean {
    return subtasks.length === 0 && !this.#checkout.edits.changedAnything();
  }

  #failedEdits(): string[] {
    return this.#checkout.edits.stillFailed().map((location) => this.#checkout.nameOf(location));
  }
}
