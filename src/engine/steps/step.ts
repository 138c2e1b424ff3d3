// One call of the actor in a scratch checkout, with its answer checked and its changes captured.

import { posix, resolve } from "node:path";
import type { Change } from "../../domain/change.js";
import { asRegraftError, present, RegraftError } from "../../domain/errors.js";
import { isGitPath, isVersionControlPath } from "../../domain/paths.js";
import type { StepUsage } from "../../domain/step/budget.js";
import type { CheckedAnswer } from "../../domain/step/checked-answer.js";
import { assertAnswerFits } from "../../domain/step/limits.js";
import type { StepContext, StepRequest, Usage } from "../../domain/step/protocol.js";
import { listed } from "../../domain/text.js";
import type { Captured } from "../../files/checkout/checkout.js";
import { SYMLINK } from "../../files/modes.js";
import { isInside, pathsWithin } from "../../system/paths.js";
import type { StepResult } from "../draft.js";
import { goOnWithoutSetup, withCheckout } from "./commands.js";
import { beforeDeadline, type Session } from "./session.js";

/** All that one step needs. It knows nothing of the plan. */
export interface StepJob {
  request: StepRequest;
  /** The files that it starts from, and the last position in them. */
  start_tree: string;
  seen: number;
  spent: StepUsage;
  signal: AbortSignal;
  /** Each throws what is wrong with the answer, or with the changes. */
  checkAnswer(answer: CheckedAnswer): void;
  checkChanges?(changes: readonly Change[]): void;
}

export async function executeStep(session: Session, job: StepJob): Promise<StepResult> {
  const { request, start_tree, seen, spent, signal } = job;
  const { decision_id: id } = request;
  const { parseAnswer } = await import("../../domain/step/answer.js");
  const accept = (value: unknown) => {
    const answer = parseAnswer(value, request.kind);
    job.checkAnswer(answer);
    return answer;
  };

  return withCheckout(session, start_tree, signal, async ({ folder, capture }, setupFailure) => {
    if (setupFailure) goOnWithoutSetup(session, setupFailure);
    const answer = await ask(session, { request, folder, spent, signal, accept });
    const captured = await capture();
    const { changes } = captured;
    job.checkChanges?.(changes);
    await warnOfChanges(session, id, captured);
    const outside = answer.reads.filter((path) => !isInside(folder, resolve(folder, path)));
    if (outside.length > 0) {
      session.warn(`${id} read outside its checkout, which makes no link: ${listed(outside)}.`);
    }
    return {
      answer: { ...answer, reads: pathsWithin(folder, answer.reads) },
      ...{ start_tree, seen, changes },
      shown: [...request.dependencies, ...request.others].map(({ decision_id }) => decision_id),
      usage: spent.usage,
    };
  });
}

/** What an actor can mend by answering again. */
const REFUSALS = ["bad_answer", "limit_exceeded"];

export interface Call<T> {
  request: StepRequest;
  folder: string;
  spent: StepUsage;
  signal: AbortSignal;
  /** Checks an answer, and throws what is wrong with it. */
  accept(answer: unknown): T;
  inspect?: StepContext["inspect"];
}

/** One call of the actor, whose answer is checked and whose usage is counted. */
export async function ask<T extends { usage?: Usage }>(
  session: Session,
  call: Call<T>,
): Promise<T> {
  const { request, folder, spent } = call;
  const { keys, limits } = session;
  const accept = (answer: unknown) => {
    assertAnswerFits(answer, limits);
    return call.accept(keys.hideIn(answer));
  };
  const context: Omit<StepContext, "signal"> = {
    folder,
    ...(call.inspect && { inspect: call.inspect }),
    report(event) {
      if (event.type === "usage") spent.add(event.usage);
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
      const overrun = session.budget.overrun();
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
  if (answer.usage) spent.setTotal(answer.usage);
  return answer;
}

/** Warns of what a step wrote that is not kept, or that its user should look at. */
export async function warnOfChanges(
  session: Session,
  id: string,
  { changes, ignored }: Captured,
): Promise<void> {
  const warn = (what: string, paths: readonly string[]) => {
    if (paths.length > 0) session.warn(`${id} ${what}: ${listed(paths)}.`);
  };
  const escaping: string[] = [];
  for (const { path, after } of changes) {
    if (after?.mode !== SYMLINK) continue;
    const target = (await session.engine.files.objects.read(after.oid)).toString();
    const reached = posix.join(posix.dirname(path), target);
    const leaves = target.startsWith("/") || `${reached}/`.startsWith("../");
    if (leaves || isVersionControlPath(reached)) escaping.push(`${path} -> ${target}`);
  }
  warn("made symlinks out of the project's files, which Regraft never follows", escaping);
  warn("wrote to a folder that is git's own, which is not kept", ignored.filter(isGitPath));
  warn(
    "wrote a version control system's own files, which are not kept",
    ignored.filter((path) => isVersionControlPath(path) && !isGitPath(path)),
  );
  warn(
    "wrote files that git ignores, so they are not kept",
    ignored.filter((path) => !isVersionControlPath(path)),
  );
}
