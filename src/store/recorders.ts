import type { Change } from "../domain/change.js";
import type { CorrectionMode } from "../domain/correction/modes.js";
import type { Claim, CommandSpan, ConversationId, Ending } from "../domain/recording.js";
import type { Reader, Writer } from "./schema.js";

export interface OpenTurn {
  prompt: string;
  /** Its decision, once a part of it has been cut. That stays open until the turn ends. */
  decision_id: string | null;
  /** Since the last cut. */
  reads: string[];
  /** Since the last snapshot. */
  writes: string[];
  /** Since the last snapshot, as is `copies`. */
  commands?: CommandSpan[];
  /** The ID of each file's bytes just after it was written; null for a file that was deleted. */
  copies?: [path: string, oid: string | null][];
  active_at: number;
  /** The user has typed more while it was under way. */
  has_more_prompts?: boolean;
  /** The agent's own IDs for it. It gets a new one each time that it is resumed. */
  ids?: string[];
  /** Those that are at work. */
  subagents?: string[];
  /** The subagents and other background tasks that it has started. */
  tasks?: string[];
  /** Its hooks report shell commands, so a change that nothing reported is not a subagent's. */
  reports_all?: boolean;
  /** What it said when it last stopped. */
  ending?: Ending;
  /** It has stopped, and only its subagents can be at work. */
  waiting?: boolean;
  /** The decision of a turn that has ended, which this work follows up. */
  follows?: string;
  unsure?: string[];
}

interface EndedTurn {
  decision_id: string;
  number: number;
}

export interface Conversation extends ConversationId {
  turns: number;
  open: OpenTurn | null;
  /** It has heard of all corrections up to this time. */
  told_at: number;
  /** The times of the later corrections and undos that it has made itself. */
  own?: number[];
  /** What it is to be told at the start of its next turn. */
  notice?: string;
  /** This entry holds only one turn that has outlived its reply, and `turns` is that turn's number. */
  is_background?: boolean;
  /** The turn that ended last. */
  last?: EndedTurn & { ids: string[]; was_interrupted: boolean };
  /** The turn that started each of the latest background tasks. */
  started?: [task: string, EndedTurn][];
}

/** A correction that a coding agent has started in its chat, and not finished yet. */
export interface ChatCorrection {
  input: { target_decision_id: string; mode: CorrectionMode; guidance: string };
  /** Null where no hook has told who is at work. */
  caller: ConversationId | null;
  /** The plan's last position at the start, and the edits that were in the folder by then. */
  position: number;
  earlier: Change[];
  hasHeardOfLeftovers?: boolean;
  /** The folder's files when its check last failed. */
  failed_on?: string;
}

/** What the recording of one working folder knows between two events. */
export interface RecorderState {
  /** The plan that took the last snapshot. */
  plan_id: string | null;
  /** The queue's last entry that was taken in, in case its file outlived the transaction. */
  last_entry: string | null;
  conversations: Conversation[];
  claims: [path: string, Claim][];
  correction?: ChatCorrection;
}

export async function loadRecorder(db: Reader, worktree: string): Promise<RecorderState> {
  const row = await db
    .selectFrom("recorders")
    .select("state")
    .where("worktree", "=", worktree)
    .executeTakeFirst();
  return row
    ? JSON.parse(row.state)
    : { plan_id: null, last_entry: null, conversations: [], claims: [] };
}

export async function saveRecorder(
  tx: Writer,
  worktree: string,
  state: RecorderState,
): Promise<void> {
  await tx
    .replaceInto("recorders")
    .values({ worktree, state: JSON.stringify(state) })
    .execute();
}
