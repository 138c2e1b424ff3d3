// The one step of a correction in place, which goes on until its files pass inspection.

import type { CorrectionMode } from "../../domain/correction/modes.js";
import { canBeReviewed, type DecisionRecord } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import { interrupted, present, RegraftError } from "../../domain/errors.js";
import { leftoversForActor } from "../../domain/in-place/words.js";
import { type StepUsage, sumUsage } from "../../domain/step/budget.js";
import { badAnswer, type CheckedAnswer } from "../../domain/step/checked-answer.js";
import { shortBriefOf } from "../../domain/step/context.js";
import type { StepRequest } from "../../domain/step/protocol.js";
import type { Captured } from "../../files/checkout/checkout.js";
import { runCheck } from "../checks/check.js";
import type { StepResult } from "../draft.js";
import { goOnWithoutSetup, withCheckout } from "../steps/commands.js";
import { recordOf, reportStep, stepFailed } from "../steps/runner.js";
import type { CommandFailure, Session } from "../steps/session.js";
import { ask, warnOfChanges } from "../steps/step.js";
import { questionOf, type SavedDecision } from "../steps/step-cache.js";
import { failureForActor, MOST_REPAIRS, regeneratedFiles } from "../steps/verify.js";
import { requestFor, type Work } from "../steps/work.js";
import type { InPlacePreview } from "./preview.js";
import type { InPlaceTarget } from "./target.js";

/** More would cost the step more tokens than they are worth. */
const MOST_DEPENDENTS = 12;
const MOST_LEFTOVERS_SHOWN = 20;

export interface EditResult extends StepResult {
  /** The check's failure on the files as the actor last left them. */
  failure: CommandFailure | null;
}

/** `decision` is the target's open replacement. */
export async function runEditStep(
  work: Work,
  decision: DecisionRecord,
  mode: CorrectionMode,
  { target, places, scope }: InPlacePreview,
): Promise<EditResult> {
  const { session, draft, engine } = work;
  const { graph, tree: start_tree } = draft;
  const { id: decision_id, task, parent_id, supersedes } = decision;
  const dependents = [...scope.reasons, ...scope.reviews].map((it) => graph.get(it.decision_id));
  const request: StepRequest = {
    ...(await requestFor(work, decision, { kind: "edit" })),
    ...{ mode, places, dependencies: [] },
    others: dependents.slice(0, MOST_DEPENDENTS).map(shortBriefOf),
  };
  const question = questionOf("edit", task, request.guidance);
  const saved = work.cache?.findEdit(question, start_tree);
  const inspector = new Inspector(session, target, start_tree);
  const calls: StepUsage[] = [];
  const usage = () => sumUsage(calls.map((call) => call.usage));

  let answer = saved?.answer;
  try {
    const tree = await engine.files.trees.patch(start_tree, saved?.changes ?? []);
    const failure = saved ? await inspector.inspect(tree) : null;
    if (!saved || failure !== null) {
      const refusal = session.signal.aborted ? interrupted() : session.budget.overrun();
      if (refusal) throw refusal;
      session.emit({ type: "step_started", decision_id, kind: "edit", task, waiting: 0 });
      answer = await converse(work, { ...request, failure }, tree, inspector, calls);
    }
    if (inspector.tree === start_tree) {
      const why = answer?.rationale || answer?.choice;
      throw new RegraftError("actor_failed", `The actor changed no file, and said: ${why}`, {
        hint: "Correct again, with guidance that says what must change.",
      });
    }
  } catch (error) {
    throw await stepFailed(
      work,
      decision,
      "edit",
      usage(),
      session.signal.aborted ? interrupted() : error,
    );
  }

  const changes = await engine.files.trees.diff(start_tree, inspector.tree);
  const result = {
    answer: present(answer, "an answer"),
    start_tree,
    seen: graph.lastPosition,
    changes,
    shown: [],
    usage: usage() ?? saved?.usage ?? null,
  };
  const reused = calls.length === 0;
  const record = recordOf(work, decision, "edit", reused ? "reused" : "finished", usage());
  await work.save({
    ...record,
    saved: { ...result, decision_id, parent_id, supersedes, question } satisfies SavedDecision,
  });
  reportStep(work, decision, result, reused);
  return { ...result, failure: inspector.failure };
}

/** Calls the actor in one checkout, and again each time that the inspection has something to say. */
async function converse(
  { session, draft, engine }: Work,
  first: StepRequest,
  tree: string,
  inspector: Inspector,
  calls: StepUsage[],
): Promise<CheckedAnswer> {
  const { signal } = session;
  const { parseAnswer } = await import("../../domain/step/answer.js");
  const accept = (value: unknown) => {
    const answer = parseAnswer(value, "edit");
    return { ...answer, updates: checkedUpdates(draft.graph, first, answer.updates) };
  };

  return withCheckout(session, tree, signal, async ({ folder, capture }, setupFailure) => {
    if (setupFailure) goOnWithoutSetup(session, setupFailure);
    let captured: Captured | undefined;
    const inspect = async () => {
      captured = await capture();
      return inspector.inspect(await engine.files.trees.patch(tree, captured.changes));
    };
    const updates = new Map<string, string>();
    for (let request = first; ; ) {
      const spent = session.budget.trackStep();
      calls.push(spent);
      const answer = await ask(session, { request, folder, spent, signal, accept, inspect });
      for (const { decision_id, choice } of answer.updates) updates.set(decision_id, choice);
      const failure = await inspect();
      if (failure === null) {
        await warnOfChanges(session, first.decision_id, present(captured, "the changes"));
        return {
          ...answer,
          updates: Array.from(updates, ([decision_id, choice]) => ({ decision_id, choice })),
        };
      }
      const overrun = session.budget.overrun();
      if (overrun) throw overrun;
      request = { ...first, failure };
    }
  });
}

/** Only the updates that say something new. It refuses one for a decision that no actor made. */
function checkedUpdates(
  graph: DecisionGraph,
  { decision_id, previous }: StepRequest,
  updates: CheckedAnswer["updates"] = [],
) {
  return updates.filter(({ decision_id: id, choice }) => {
    if (id === decision_id || id === previous?.decision_id) return false;
    const other = graph.find(id);
    if (other?.status === "live" && canBeReviewed(other)) return other.choice !== choice;
    throw badAnswer(`updates names ${id}, which is not a live decision that an actor made`);
  });
}

/** Judges the files that an actor has left. Leftovers are sent back once, and a failed check twice. */
class Inspector {
  /** The files that were last judged, with their generated files rebuilt, and how their check went. */
  tree: string;
  failure: CommandFailure | null = null;
  readonly #session: Session;
  readonly #target: InPlaceTarget;
  readonly #start: string;
  #judged: string | null = null;
  #hasSentLeftovers = false;
  #failedChecks = 0;

  constructor(session: Session, target: InPlaceTarget, start: string) {
    this.#session = session;
    this.#target = target;
    this.#start = start;
    this.tree = start;
  }

  /** What to tell the actor, or null when the step may end. The same files are never judged twice. */
  async inspect(tree: string): Promise<string | null> {
    if (tree === this.#judged) return null;
    this.#judged = tree;
    this.tree = tree;
    if (tree === this.#start) return null;
    const session = this.#session;
    this.tree = await session.engine.files.trees.patch(tree, await regeneratedFiles(session, tree));

    const leftovers = this.#hasSentLeftovers ? [] : await this.#target.leftoversIn(this.tree);
    this.#hasSentLeftovers ||= leftovers.length > 0;
    this.failure = session.commands.verify === null ? null : await runCheck(session, this.tree);
    if (this.failure?.lacks) return null;
    if (this.failure && ++this.#failedChecks > MOST_REPAIRS) return null;
    const findings = [
      leftovers.length > 0 && leftoversForActor(leftovers, MOST_LEFTOVERS_SHOWN),
      this.failure && failureForActor(this.failure),
    ];
    return session.keys.hide(findings.filter(Boolean).join("\n\n")) || null;
  }
}
