import { realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Plan } from "../../domain/plan/plan.js";
import type { Speaker, TurnEvent } from "../../domain/recording.js";
import { masked } from "../../domain/secrets.js";
import { type ChatCorrection, loadRecorder, saveRecorder } from "../../store/recorders.js";
import { unlessMissing } from "../../system/errno.js";
import { isInside, pathsWithin } from "../../system/paths.js";
import type { Engine } from "../engine.js";
import { ifUnlocked, withFolderLock } from "../locks.js";
import { newestGraph } from "../lookup.js";
import { describePlan } from "../plans/status.js";
import { planToRecordIn } from "./after-import.js";
import { takeBriefing } from "./briefing.js";
import { noteCapture } from "./capture-log.js";
import { conversationOf, findTurn, openTurns } from "./conversations.js";
import { keepCopies } from "./copies.js";
import { drain } from "./drain.js";
import { recordedPlan } from "./plans.js";
import { countSnapshots, enqueue, queued } from "./queue.js";
import { snapshotFolder } from "./snapshot.js";
import { startRecorded } from "./start.js";

export async function ensureRecordedPlan(engine: Engine): Promise<Plan> {
  await engine.createStore();
  const { id } = await withFolderLock(engine, "a new plan", async () => {
    const [known, root] = [await recordedPlan(engine), await planToRecordIn(engine)];
    if (!root) return startRecorded(engine, await snapshotFolder(engine));
    // What the folder has beyond the imported commits is no part of the first turn.
    if (root.id !== known?.id)
      await ifUnlocked(engine, root.id, () =>
        import("./catch-up.js").then((it) => it.recordAsOutside(engine, root.id)),
      );
    return root;
  });
  return describePlan(engine, id);
}

/** The snapshot is on disk before anything else is tried, so that no later failure can lose it. */
export async function capture(engine: Engine, given: TurnEvent): Promise<{ news: string | null }> {
  await engine.createStore();
  const event = sanitize(engine.keys.hideIn(given), engine.location.root);
  if (!(await needsSnapshot(engine, event))) {
    const copies = event.type === "files_touched" ? keepCopies(engine, event.writes ?? []) : [];
    enqueue(engine, { event, at: Date.now(), look: null, copies });
    return { news: null };
  }
  const { news, started } = await withFolderLock(engine, "a capture", async () => {
    const snapshot = await snapshotFolder(engine, await recordedPlan(engine), {
      everyFolder: event.type === "turn_started",
    });
    const entry = { event, at: Date.now(), look: snapshot };
    const isArrival = event.type === "turn_started" && event.arrival;
    enqueue(
      engine,
      isArrival
        ? await (await import("./arrival.js")).arrivalEntry(engine, { ...entry, event })
        : entry,
    );
    noteCapture(engine);
    await drain(engine);
    const isStart = event.type === "turn_started" && !event.arrival;
    return {
      news: isStart ? await takeBriefing(engine, event) : null,
      started: await takeChatCorrection(engine, event),
    };
  });
  if (started && event.type === "turn_ended") {
    await (await import("../in-place/chat.js")).finishAtTurnEnd(engine, started, event);
  }
  return { news };
}

/** The end of a subagent or of a conversation mostly ends no turn. */
async function needsSnapshot(engine: Engine, event: TurnEvent): Promise<boolean> {
  if (event.type === "files_touched" || event.type === "subagent_started") return false;
  if (event.type !== "subagent_ended" && event.type !== "conversation_ended") return true;
  if (countSnapshots(engine) > 0) return true;
  const open = openTurns(await loadRecorder(engine.store.db, engine.location.worktree), event);
  if (event.type === "conversation_ended") return open.length > 0;
  return open.some((turn) => turn.open.waiting) || (open.length === 0 && queued(engine).length > 0);
}

/** The prompt of the speaker's turn in this folder, which may have ended. Empty if it has none. */
export async function promptOf(engine: Engine, who: Speaker): Promise<string> {
  const state = await loadRecorder(engine.store.db, engine.location.worktree);
  const active = findTurn(state, who);
  const { last } = conversationOf(state, who);
  if (active || !state.plan_id || !last?.ids.includes(who.turn_id ?? ""))
    return active?.open.prompt ?? "";
  return (await newestGraph(engine, state.plan_id)).find(last.decision_id)?.task ?? "";
}

/** A correction that was started in a chat lasts no longer than its turn. */
async function takeChatCorrection(
  { store, location }: Engine,
  event: TurnEvent,
): Promise<ChatCorrection | null> {
  if (["task_finished", "turn_resumed", "subagent_ended"].includes(event.type)) return null;
  const { correction, ...state } = await loadRecorder(store.db, location.worktree);
  if (!correction || (correction.caller && correction.caller.conversation !== event.conversation))
    return null;
  if (event.type === "turn_started" && conversationOf(state, event).open?.has_more_prompts)
    return null;
  await store.write((tx) => saveRecorder(tx, location.worktree, state));
  return correction;
}

function sanitize(event: TurnEvent, root: string): TurnEvent {
  const fit = (key: string, value: unknown): unknown => {
    if (typeof value === "string" && ["prompt", "reply", "task", "rationale"].includes(key))
      return masked(value);
    if (key === "arrival" && value) return fitAll(value);
    if (!Array.isArray(value) || !["reads", "writes"].includes(key)) return value;
    // An agent may know the folder by a symlink.
    return pathsWithin(
      root,
      value.map((path) =>
        isAbsolute(path) && !isInside(root, path)
          ? (unlessMissing(() => realpathSync(path)) ?? path)
          : path,
      ),
    );
  };
  const fitAll = (fields: object) =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, fit(key, value)]));
  return { ...event, ...fitAll(event) };
}
