// How each event of a coding agent opens, continues or ends a turn.

import type { TurnEvent } from "../../domain/recording.js";
import { sumUsage } from "../../domain/step/budget.js";
import type { OpenTurn, RecorderState } from "../../store/recorders.js";
import {
  type ActiveConversation,
  conversationOf,
  findTurn,
  isAtWork,
  isIdle,
  moveToBackground,
  openFollowUp,
  openTurn,
  openTurns,
} from "./conversations.js";
import type { Entry } from "./queue.js";
import type { Turns } from "./turns.js";

type Event<Type> = Extract<TurnEvent, { type: Type }>;

interface Recording {
  turns: Turns;
  state: RecorderState;
  /** Null where the changes since the last snapshot cannot be put down to one turn. */
  presumed: null | undefined;
}

const union = (a: readonly string[] = [], b: readonly string[] = []) => [...new Set([...a, ...b])];

/** Takes in an event that has no snapshot. */
export function takeNote(state: RecorderState, { event, at, copies = [] }: Entry): void {
  if (event.type === "subagent_ended") {
    const open = findTurn(state, event)?.open;
    if (open) endSubagents(open, [event.subagent]);
    return;
  }
  if (event.type !== "files_touched" && event.type !== "subagent_started") return;
  const open = turnAtWork(state, event, at)?.open;
  if (!open) return;
  if (event.type === "subagent_started") {
    open.subagents = union(open.subagents, event.subagent ? [event.subagent] : []);
    open.reports_all = true;
    return;
  }
  open.reads = union(open.reads, event.reads);
  open.writes.push(...(event.writes ?? []));
  open.copies = [...new Map([...(open.copies ?? []), ...copies])];
  if (!event.command) return;
  open.commands = [...(open.commands ?? []), event.command];
  if (event.subagent) open.reports_all = true;
}

/** Records an event with its snapshot. */
export async function follow(recording: Recording, { event, at }: Entry): Promise<void> {
  const { turns, state, presumed } = recording;
  switch (event.type) {
    case "turn_started":
      return start(recording, event, at);
    case "turn_ended":
      return end(recording, event, at);
    case "turn_resumed":
      return resume(recording, event, at);
    case "task_finished": {
      const active = turnAtWork(state, event, at);
      await turns.attributeChanges(at, presumed);
      const changes = active ? turns.take(active) : [];
      const { task, rationale } = event;
      // Its work may have been recorded already, as a choice.
      if (active && changes.length > 0)
        await turns.recordPart(active, { task, choice: task, rationale }, changes);
      return;
    }
    case "turn_interrupted": {
      const active = findTurn(state, event);
      if (active) active.open.active_at = at;
      await turns.attributeChanges(at, presumed);
      if (active && !active.open.waiting) await turns.close(active);
      return;
    }
    case "subagent_ended": {
      const active = findTurn(state, event);
      if (active) active.open.active_at = at;
      await turns.attributeChanges(at, presumed);
      if (!active) return;
      endSubagents(active.open, [event.subagent]);
      if (!isAtWork(active.open) && !event.resumes) await turns.close(active);
      return;
    }
    case "conversation_ended": {
      const stopped = openTurns(state, event).map(
        // The user may have been at work long before they quit.
        (turn) => [turn, event.interrupted_at ?? turn.open.active_at] as const,
      );
      await turns.attributeChanges(at, presumed, new Map(stopped));
    }
  }
}

async function start(recording: Recording, event: Event<"turn_started">, at: number) {
  const { turns, state, presumed } = recording;
  const { turn_id = "", arrival } = event;
  const own = openTurns(state, event);
  const same = own.find(({ open }) => open.ids?.includes(turn_id));
  if (same) {
    // The user has typed more during the turn, or a second worker has come to this folder for it.
    await turns.attributeChanges(at, presumed);
    const prompts = [same.open.prompt, arrival ? "" : event.prompt.trim()];
    const prompt = prompts.filter(Boolean).join("\n\n");
    Object.assign(same.open, { prompt, active_at: at, waiting: false, has_more_prompts: true });
    return;
  }
  const stopped = new Map(
    openTurns(state)
      .filter((it) => isIdle(it.open, at) || (own.includes(it) && !waitsForSubagents(it.open)))
      .map((turn) => [turn, own.includes(turn) ? event.interrupted_at : undefined]),
  );
  const isLate = arrival?.writes && !conversationOf(state, event).open;
  if (!isLate) await turns.attributeChanges(at, presumed, stopped);
  const { open } = openTurn(conversationOf(state, event), at);
  open.prompt = event.prompt.trim();
  if (turn_id) open.ids = [turn_id];
  if (!isLate) return;
  open.writes = [...(arrival.writes ?? [])];
  await turns.attributeChanges(at, null, stopped);
  turns.doubt(open, arrival.unsure ?? []);
}

async function end({ turns, state, presumed }: Recording, event: Event<"turn_ended">, at: number) {
  const active = turnAtWork(state, event, at);
  await turns.attributeChanges(at, presumed);
  if (!active) return;
  const { open } = active;
  const { reply = open.ending?.reply, subagents, background = [] } = event;
  open.prompt ||= event.prompt?.trim() ?? "";
  open.reads.push(...(event.reads ?? []));
  open.ending = { reply, usage: sumUsage([open.ending?.usage, event.usage]) ?? undefined };

  const others = openTurns(state, event).filter((other) => other !== active);
  const ofOthers = new Set([
    ...others.flatMap((other) => other.open.tasks ?? []),
    ...(conversationOf(state, event).started ?? []).map(([task]) => task),
  ]);
  const isOwn = (task: string) => open.tasks?.includes(task) || !ofOthers.has(task);
  if (subagents) open.subagents = subagents.filter(isOwn);
  open.tasks = union(open.tasks, [...(open.subagents ?? []), ...background.filter(isOwn)]);
  for (const other of others) {
    if (subagents)
      other.open.subagents = other.open.subagents?.filter((it) => subagents.includes(it));
    if (!isAtWork(other.open)) await turns.close(other);
  }
  if (open.subagents?.length) moveToBackground(state, active);
  else await turns.close(active);
}

async function resume(recording: Recording, event: Event<"turn_resumed">, at: number) {
  const { turns, state, presumed } = recording;
  const { tasks, turn_id } = event;
  const own = openTurns(state, event);
  const running = own.find(({ open }) => !open.waiting);
  // News that comes during a turn has that turn's ID. With another ID, the turn was interrupted.
  const goesOn = running && (!turn_id || !running.open.ids || running.open.ids.includes(turn_id));
  const stopped = new Map(running && !goesOn ? [[running, running.open.active_at]] : []);
  const asker = own.find(({ open }) => tasks.some((task) => open.tasks?.includes(task)));
  if (asker && !stopped.has(asker)) asker.open.active_at = at;
  const outside = await turns.attributeChanges(at, presumed, stopped);

  const waiting = openTurns(state, event).filter(({ open }) => open.waiting);
  for (const { open } of openTurns(state, event)) endSubagents(open, tasks);
  if (goesOn) {
    for (const other of waiting) if (!isAtWork(other.open)) await turns.close(other);
    return;
  }
  const isOfEndedTurn = conversationOf(state, event).started?.some(([task]) =>
    tasks.includes(task),
  );
  const resumed =
    waiting.find((turn) => turn === asker) ??
    (isOfEndedTurn ? undefined : waiting.at(-1)) ??
    openFollowUp(state, event, tasks[0] ?? "", at);
  if (!resumed) return;
  const ids = union(resumed.open.ids, turn_id ? [turn_id] : []);
  Object.assign(resumed.open, { waiting: false, active_at: at, ids });
  // No hook tells what a command in the background has written.
  if (resumed.open.follows) turns.doubt(resumed.open, outside);
}

/** The speaker's turn. Where its start was never heard of, it starts now. */
function turnAtWork(
  state: RecorderState,
  event: TurnEvent,
  at: number,
): ActiveConversation | undefined {
  const { subagent, turn_id = "" } = event;
  const conversation = conversationOf(state, event);
  let active = findTurn(state, event);
  if (!active && subagent) {
    // The agent has helpers of its own, which read between turns.
    if (event.type !== "files_touched" || !(event.writes?.length || event.command))
      return undefined;
    active = openFollowUp(state, event, subagent, at);
    if (active) active.open.subagents = union(active.open.subagents, [subagent]);
    if (active && !active.open.ids)
      Object.assign(active.open, { waiting: true, reports_all: true, ending: {} });
  } else if (!active) {
    // A tool that was stopped with its turn may report after it.
    const { last } = conversation;
    if (last?.was_interrupted && last.ids.includes(turn_id)) return undefined;
    active = openTurn(conversation, at);
    if (turn_id) active.open.ids = [turn_id];
  }
  if (!active) return undefined;
  active.open.active_at = at;
  if (subagent) active.open.tasks = union(active.open.tasks, [subagent]);
  return active;
}

function waitsForSubagents(open: OpenTurn): boolean {
  return open.waiting === true && isAtWork(open);
}

function endSubagents(open: OpenTurn, ended: readonly (string | undefined)[]): void {
  open.subagents = open.subagents?.filter((subagent) => !ended.includes(subagent));
}
