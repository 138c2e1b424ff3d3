import { type Decision, decisionOf } from "../../domain/decision/views.js";
import { RegraftError, ValueError } from "../../domain/errors.js";
import { leftOutWarnings } from "../../domain/left-out.js";
import { masked } from "../../domain/secrets.js";
import { checkTask } from "../../domain/text.js";
import { getRoot, type Root } from "../../store/plans.js";
import { loadRecorder, type RecorderState, saveRecorder } from "../../store/recorders.js";
import { pathsWithin } from "../../system/paths.js";
import type { Engine } from "../engine.js";
import { assertChangeable, withFolderLock, withPlanLock } from "../locks.js";
import { findPlan, liveNamedIn, ownPlanId } from "../lookup.js";
import type { RecordInput } from "../options.js";
import { assertOnBranch } from "../plans/on-branch.js";
import { decisionIdOf, decisionIdsOf } from "../references.js";
import { continueImport } from "./after-import.js";
import { activeTurns } from "./conversations.js";
import { drain } from "./drain.js";
import { type RecordedWork, Recorder } from "./recorder.js";
import { snapshotFolder } from "./snapshot.js";
import { Turns } from "./turns.js";

/** Stands for whoever calls `record` while no coding agent's turn is under way. */
const CALLER = { agent: "record", conversation: "" };

export async function record(
  engine: Engine,
  given: RecordInput,
): Promise<Decision & { warnings: string[] }> {
  const input = engine.keys.hideIn(given);
  const task = masked(checkTask(input.task));
  if (input.outside && (input.parent_id !== undefined || input.depends_on?.length)) {
    throw new ValueError(
      "An outside decision has no parent but the root, and depends on nothing.",
      { code: "usage" },
    );
  }
  const { root: found } = await findPlan(engine, input.plan_id ?? (await ownPlanId(engine)));
  const depends_on = await decisionIdsOf(engine, input.depends_on, found.id);
  const parent_id =
    input.parent_id === undefined
      ? undefined
      : await decisionIdOf(engine, input.parent_id, found.id);
  return withPlanLock(engine, found.id, "a record", async (locked) => {
    await assertRecordable(engine, await continueImport(engine, locked));
    return withFolderLock(engine, "a record", async () => {
      await drain(engine, locked.id);
      const root = await getRoot(engine.store.db, locked.id);
      const recorder = await Recorder.of(engine, root, await snapshotFolder(engine, root));
      const named = (id: string) => liveNamedIn(recorder.draft, id).id;
      const recorded: RecordedWork = {
        task,
        choice: masked(input.choice?.trim() || task),
        rationale: masked(input.rationale ?? ""),
        alternatives: input.alternatives?.map(masked),
        reads: pathsWithin(engine.location.root, input.reads ?? []),
        depends_on: depends_on.map(named),
        parent_id: parent_id && named(parent_id),
      };

      const { worktree } = engine.location;
      const state = await loadRecorder(engine.store.db, worktree);
      // The hooks' turns and claims are of the plan that they record in.
      const isHooked = state.plan_id === root.id;
      const id = input.outside
        ? await recorder.add({ ...recorded, kind: "outside" }, await recorder.unrecorded())
        : await addWork(
            engine,
            recorder,
            isHooked ? state : { ...state, conversations: [], claims: [] },
            recorded,
          );
      if (recorder.conflicts.length > 0) throw recorder.conflictError();
      await recorder.commit((tx) => saveRecorder(tx, worktree, state));
      return {
        ...decisionOf(recorder.draft.graph, recorder.draft.graph.get(id)),
        warnings: leftOutWarnings(recorder.newlyLeftOut()),
      };
    });
  });
}

/** With several turns under way there is no telling who calls, so each keeps its own changes. */
async function addWork(
  engine: Engine,
  recorder: Recorder,
  state: RecorderState,
  recorded: RecordedWork,
): Promise<string> {
  const now = Date.now();
  const turns = new Turns(engine, recorder, state);
  const [active, ...more] = activeTurns(state, now);
  await turns.attributeChanges(now, active ? undefined : CALLER);
  return active && more.length === 0
    ? turns.recordPart(active, recorded)
    : recorder.add(recorded, turns.take(CALLER));
}

async function assertRecordable(engine: Engine, root: Root): Promise<void> {
  const plan_id = root.id;
  assertChangeable(engine, root);
  if (root.origin === "imported" || root.received_at) {
    const what = root.received_at ? "came from elsewhere" : "has commits that the folder lacks";
    throw new ValueError(`Plan ${plan_id} ${what}, and takes no records.`, {
      plan_id,
      hint: 'Start a recorded plan with `agents plan new "GOAL"`.',
    });
  }
  await assertOnBranch(engine, root, 'start a plan here with `agents plan new "GOAL"`');
  assertNotHalfway(root);
}

export function assertNotHalfway({ id: plan_id, applying }: Root): void {
  if (applying) {
    throw new RegraftError(
      "conflict",
      "An apply stopped halfway, so the folder holds a part of the plan.",
      {
        plan_id,
        hint: `Finish it with \`agents plan apply ${plan_id}\`.`,
      },
    );
  }
}
