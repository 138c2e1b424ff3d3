// Which turns are open in a folder, and which of them an event belongs to.

import type { ConversationId, Speaker } from "../../domain/recording.js";
import type { Conversation, OpenTurn, RecorderState } from "../../store/recorders.js";

/** A turn that has been silent this long was interrupted, and says nothing of later changes. */
const IDLE_MS = 30 * 60_000;
const MOST_TASKS = 100;

export type ActiveConversation = Conversation & { open: OpenTurn };

const isSame = (a: ConversationId, b: ConversationId) =>
  a.agent === b.agent && a.conversation === b.conversation;

/** Names the owner of a claim. */
export function keyOf(who: ConversationId & Partial<Conversation>): string {
  return `${who.agent} ${who.conversation}${who.is_background ? ` ${who.turns}` : ""}`;
}

/** Those of one conversation, if it is given. */
export function openTurns(state: RecorderState, who?: ConversationId): ActiveConversation[] {
  return state.conversations.filter(
    (other): other is ActiveConversation => other.open !== null && (!who || isSame(other, who)),
  );
}

export function isAtWork({ waiting, subagents = [] }: OpenTurn): boolean {
  return !waiting || subagents.length > 0;
}

export function isIdle({ active_at }: OpenTurn, at: number): boolean {
  return at - active_at >= IDLE_MS;
}

/** The turns that are under way at a time. */
export function activeTurns(state: RecorderState, at: number): ActiveConversation[] {
  return openTurns(state).filter(({ open }) => isAtWork(open) && !isIdle(open, at));
}

/** The paths that other turns than this conversation's own are known to have written, and not recorded yet. */
export function pathsOfOthers(state: RecorderState, own: ConversationId): Set<string> {
  const key = keyOf(findTurn(state, own) ?? own);
  return new Set([
    ...state.claims.flatMap(([path, { owner }]) => (owner === key ? [] : path)),
    ...openTurns(state).flatMap((other) => (keyOf(other) === key ? [] : other.open.writes)),
  ]);
}

export function conversationOf(
  state: RecorderState,
  { agent, conversation }: ConversationId,
): Conversation {
  const known = state.conversations.find(
    (other) => keyOf(other) === keyOf({ agent, conversation }),
  );
  if (known) return known;
  // A new chat has yet to hear what no other has heard.
  const told_at = state.conversations.reduce((latest, other) => Math.max(latest, other.told_at), 0);
  const added = { agent, conversation, turns: 0, open: null, told_at };
  state.conversations.push(added);
  return added;
}

/** The open turn that a speaker works for. */
export function findTurn(state: RecorderState, who: Speaker): ActiveConversation | undefined {
  const { subagent = "", turn_id = "" } = who;
  const turns = openTurns(state, who);
  const asker = turns.find(({ open }) => open.tasks?.includes(subagent));
  if (asker || conversationOf(state, who).started?.some(([task]) => task === subagent))
    return asker;
  return (
    turns.find(({ open }) => open.ids?.includes(turn_id)) ??
    turns.find(({ open }) => !open.waiting) ??
    (subagent ? turns.at(-1) : undefined)
  );
}

export function openTurn(conversation: Conversation, at: number): ActiveConversation {
  conversation.turns++;
  return Object.assign(conversation, { open: newTurn(at) });
}

/** Opens the work that a background task leads to after its turn has ended. It is no new turn. */
export function openFollowUp(
  state: RecorderState,
  who: ConversationId,
  task: string,
  at: number,
): ActiveConversation | undefined {
  const { agent, conversation, started, last } = conversationOf(state, who);
  const origin = started?.find(([other]) => other === task)?.[1] ?? last;
  if (!origin) return undefined;
  const twin = openTurns(state, who).find((it) => it.is_background && it.turns === origin.number);
  if (twin) return twin;
  const prompt = "Follow up on the work that ran in the background";
  const open = { ...newTurn(at), prompt, follows: origin.decision_id };
  const added = {
    agent,
    conversation,
    turns: origin.number,
    told_at: 0,
    is_background: true,
    open,
  };
  state.conversations.push(added);
  return added;
}

function newTurn(at: number): OpenTurn {
  return { prompt: "", decision_id: null, reads: [], writes: [], active_at: at };
}

/** Frees the conversation for its next turn, while this one waits for its subagents. */
export function moveToBackground(state: RecorderState, active: ActiveConversation): void {
  const { agent, conversation, turns, open } = active;
  open.waiting = true;
  if (active.is_background) return;
  const moved = { agent, conversation, turns, open, told_at: 0, is_background: true };
  for (const [, claim] of state.claims)
    if (claim.owner === keyOf(active)) claim.owner = keyOf(moved);
  state.conversations.push(moved);
  (active as Conversation).open = null;
}

/** Forgets a turn that is recorded, but for what later events need to find its decision. */
export function endTurn(state: RecorderState, active: ActiveConversation, decision_id = ""): void {
  const { ids = [], tasks = [], ending } = active.open;
  const own = conversationOf(state, active);
  const ended = { decision_id, number: active.turns };
  const started = new Map([...(own.started ?? []), ...tasks.map((it) => [it, ended] as const)]);
  if (started.size > 0) own.started = [...started].slice(-MOST_TASKS);
  own.last = { ...ended, ids, was_interrupted: !ending };
  if (active === own) own.open = null;
  else state.conversations = state.conversations.filter((other) => other !== active);
}
