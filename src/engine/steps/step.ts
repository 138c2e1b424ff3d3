import { asRegraftError, present, RegraftError } from "../domain/errors.js";
import { assertAnswerFits } from "../domain/limits.js";
import type { StepContext, StepRequest, Usage } from "../domain/protocol.js";
import { beforeDeadline } from "./deadline.js";
import type { Tab } from "./meter.js";
import type { Session } from "./session.js";

/** What an actor can mend by answering again. */
const REFUSALS = ["bad_answer", "limit_exceeded"];

export interface Call<T> {
  request: StepRequest;
  folder: string;
  tab: Tab;
  signal: AbortSignal;
  /** Checks an answer, and throws what is wrong with it. */
  accept(answer: unknown): T;
}

/** One call of the actor, whose answer is checked and whose usage is counted. */
export async function ask<T extends { usage?: Usage }>(
  session: Session,
  call: Call<T>,
): Promise<T> {
  const { request, folder, tab } = call;
  const { keys, limits } = session;
  const accept = (answer: unknown) => {
    assertAnswerFits(answer, limits);
    return call.accept(keys.hideIn(answer));
  };
  const context: Omit<StepContext, "signal"> = {
    folder,
    report(event) {
      if (event.type === "usage") tab.add(event.usage);
      else if (event.type === "warning") session.warn(event.text);
      else
        session.emit({ type: "step_activity", decision_id: request.decision_id, text: event.text });
    },
    check(answer) {
      try {
        accept(answer);
        return null;
      } catch (error) {
        if (error instanceof RegraftError && REFUSALS.includes(error.code)) return error.message;
        throw error;
      }
    },
    assertBudget() {
      const overrun = session.meter.overrun();
      if (overrun) throw overrun;
    },
  };
  let given: unknown;
  try {
    given = await beforeDeadline("The actor", limits, call.signal, (signal) =>
      present(session.actor, "an actor").step(request, { ...context, signal }),
    );
  } catch (error) {
    throw keys.hideInError(asRegraftError(error, "actor_failed"));
  }
  const answer = accept(given);
  if (answer.usage) tab.settle(answer.usage);
  return answer;
}
