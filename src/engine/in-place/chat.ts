// A correction that a coding agent makes in its own chat, in the user's folder. Starting it changes
// no file. Finishing it is a correction that uses what the agent has edited since.

import type {
  CorrectionDryRunReport,
  CorrectionResult,
  Leftover,
} from "../../domain/correction/correction.js";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import { type Decision, decisionOf } from "../../domain/decision/views.js";
import { asRegraftError, RegraftError, ValueError } from "../../domain/errors.js";
import type { ConversationId } from "../../domain/recording.js";
import { correctionsInForce } from "../../store/corrections.js";
import { getRoot, type Root } from "../../store/plans.js";
import {
  type ChatCorrection,
  loadRecorder,
  type RecorderState,
  saveRecorder,
} from "../../store/recorders.js";
import { findMissingSetup } from "../checks/check.js";
import { analyze, dryRun } from "../correct/analyze.js";
import { correct } from "../correct/correct.js";
import { checkInput, EDITS, type FullInput } from "../correct/prepare.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { withFolderLock, withPlanLock } from "../locks.js";
import { newestGraph } from "../lookup.js";
import type { CorrectionInput, CorrectOptions } from "../options.js";
import { assertOnBranch } from "../plans/on-branch.js";
import { rememberApplied } from "../plans/received.js";
import { noteAsOwn } from "../recording/briefing.js";
import { noteFailure } from "../recording/capture-log.js";
import { activeTurns, conversationOf } from "../recording/conversations.js";
import { drain } from "../recording/drain.js";
import { isRecording } from "../recording/plans.js";
import { Recorder } from "../recording/recorder.js";
import { snapshotFolder } from "../recording/snapshot.js";
import { Turns } from "../recording/turns.js";
import { locateDecision } from "../references.js";
import { openSession } from "../steps/session.js";
import { takeFolderEdits } from "./folder-edits.js";
/** What the agent needs in order to make the edit. */
export interface Started {
  report: CorrectionDryRunReport;
  target: Decision;
  dependents: Decision[];
}

export async function startInChat(
  engine: Engine,
  given: Pick<CorrectionInput, "target_decision_id" | "mode" | "guidance">,
  options: CorrectOptions,
): Promise<Started> {
  const {
    root: found,
    prepare,
    settled,
  } = await checkInput(engine, { ...given, strategy: "in-place" }, {});
  return withPlanLock(engine, found.id, "a correction", async (locked) => {
    prepare(await Draft.of(engine, locked));
    await assertOnBranch(engine, locked, "correct a decision that was made here");
    const caller = await withFolderLock(engine, "a correction", () =>
      recordWorkSoFar(engine, locked),
    );
    if (locked.received_at) await rememberApplied(engine, locked);
    const draft = await Draft.of(engine, await getRoot(engine.store.db, locked.id));
    const { root, graph } = draft;
    if (root.applied_tree !== draft.tree) {
      throw new RegraftError("conflict", "The plan has changes that are not in the folder yet.", {
        plan_id: root.id,
        hint: `Run \`agents plan apply --markers ${root.id}\` first.`,
      });
    }

    const session = await openSession(engine, options, { root, needsActor: false });
    const missingSetup = await findMissingSetup(session, draft.tree);
    if (missingSetup) throw missingSetup;

    const { report, correction } = await analyze(engine, await settled(draft), { compare: false });
    const { target_decision_id, mode, guidance, impact } = report;
    const earlier = isRecording(root)
      ? []
      : (await takeFolderEdits(engine, root, { isDryRun: true })).edits.inFolder;
    await engine.files.objects.flush();
    await updateState(engine, (state) => {
      const input = { target_decision_id, mode, guidance };
      state.correction = { input, caller, position: graph.lastPosition, earlier: [...earlier] };
    });
    return {
      report,
      target: decisionOf(graph, correction.target),
      dependents: impact.review_decisions.map((id) => decisionOf(graph, graph.get(id))),
    };
  });
}

/** Leftovers are given back once, before anything is stored. After a failure it can be called again. */
export async function finishInChat(
  engine: Engine,
  choice: string,
  options: CorrectOptions,
): Promise<CorrectionResult | { leftovers: Leftover[] }> {
  const { correction: started } = await loadRecorder(engine.store.db, engine.location.worktree);
  if (!started)
    throw new ValueError("No correction has been started in this turn.", {
      code: "no_correction_started",
    });
  const input = { ...(await inputOf(engine, started)), choice };
  if (!started.hasHeardOfLeftovers) {
    const { leftovers } = await dryRun(engine, input, {});
    if (leftovers.length > 0) {
      await updateState(engine, (state) => {
        state.correction = { ...started, hasHeardOfLeftovers: true };
      });
      return { leftovers };
    }
  }

  const result = await correct(engine, input, options);
  const failed_on = result.status === "applied" ? undefined : await folderTree(engine, started);
  await updateState(engine, (state) => {
    state.correction = failed_on === undefined ? undefined : { ...started, failed_on };
  });
  await noteAsOwn(engine, result.correction_id, started.caller);
  return result;
}

/**
 * A turn that started a correction has ended, and is recorded as usual. If the agent did not finish
 * the correction, this does. Should that fail, the edits simply stay an ordinary turn.
 */
export async function finishAtTurnEnd(
  engine: Engine,
  started: ChatCorrection,
  who: ConversationId,
): Promise<void> {
  let problem: string | null;
  let warnings: string[] = [];
  try {
    if (await isInForce(engine, started)) return;
    if (started.failed_on && started.failed_on === (await folderTree(engine, started))) return;
    const result = await correct(engine, await inputOf(engine, started), {});
    ({ error_message: problem, warnings } = result);
    await noteAsOwn(engine, result.correction_id, who);
  } catch (thrown) {
    const { code, message } = asRegraftError(thrown);
    if (code === "no_edits") return;
    problem = message;
  }
  const id = started.input.target_decision_id;
  const failure =
    problem &&
    `The correction of ${id} was not finished, so its edits are recorded as an ordinary turn. ${problem}`;
  if (failure) noteFailure(engine, failure);
  await updateState(engine, (state) => {
    const filed =
      warnings.length > 0
        ? `The correction of ${id} was filed at the end of your last turn. ${warnings.join(" ")}`
        : undefined;
    conversationOf(state, who).notice = failure ?? filed;
  });
}

/** A process that died just after it had published the correction leaves it looking unfinished. */
async function isInForce(engine: Engine, { input }: ChatCorrection): Promise<boolean> {
  const { root } = await locateDecision(engine, input.target_decision_id);
  return (await correctionsInForce(engine.store.db, root.id)).some(
    ({ target_decision_id, guidance }) =>
      target_decision_id === input.target_decision_id && guidance === input.guidance,
  );
}

/** What was edited before the start is no part of the correction. Gives who is at work, if that is known. */
async function recordWorkSoFar(engine: Engine, plan: Root): Promise<ConversationId | null> {
  const { id } = plan;
  const { store, location } = engine;
  await drain(engine, id);
  const state = await loadRecorder(store.db, location.worktree);
  const now = Date.now();
  // An MCP call does not say which chat it comes from. Of several, the latest to act is the likeliest.
  const [active] = activeTurns(state, now).sort((a, b) => b.open.active_at - a.open.active_at);
  if (isRecording(plan)) {
    const root = await getRoot(store.db, id);
    const recorder = await Recorder.of(engine, root, await snapshotFolder(engine, root));
    if (active && state.plan_id === id) {
      const turns = new Turns(engine, recorder, state);
      await turns.attributeChanges(now);
      const changes = turns.take(active);
      const task = "The work of this turn before the correction";
      if (changes.length > 0) await turns.recordPart(active, { task, choice: task }, changes);
    } else await recorder.addOutside(await recorder.unrecorded());
    await recorder.commit((tx) => saveRecorder(tx, location.worktree, state));
  }
  return active ? { agent: active.agent, conversation: active.conversation } : null;
}

/** The agent's edits are in the folder, or in decisions that it has recorded since the start. */
async function inputOf(engine: Engine, started: ChatCorrection): Promise<FullInput> {
  const { input, caller, position } = started;
  const { root } = await locateDecision(engine, input.target_decision_id);
  const isOwn = ({ kind, turn, position: at }: DecisionRecord) =>
    kind === "recorded" &&
    Number(at) > position &&
    (!caller || turn?.conversation === caller.conversation);
  const recorded = (await newestGraph(engine, root.id)).live().filter(isOwn);
  return {
    ...input,
    plan_id: root.id,
    use: [...recorded.map(({ id }) => id), EDITS],
    chat: started,
  };
}

async function folderTree(engine: Engine, { input }: ChatCorrection): Promise<string> {
  const { root } = await locateDecision(engine, input.target_decision_id);
  return withFolderLock(
    engine,
    "a correction",
    async () => (await engine.files.snapshot(root.applied_tree)).tree,
  );
}

function updateState(engine: Engine, update: (state: RecorderState) => void): Promise<void> {
  const { store, location } = engine;
  return withFolderLock(engine, "a correction", async () => {
    const state = await loadRecorder(store.db, location.worktree);
    update(state);
    await store.write((tx) => saveRecorder(tx, location.worktree, state));
  });
}
