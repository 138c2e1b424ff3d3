// The turns of a coding agent in the user's own folder, and which turn owns which change.

import { type Change, type FileState, sameFile } from "./change.js";
import type { Usage } from "./step/protocol.js";

/** Who is at work in the user's folder. */
export interface ConversationId {
  /** Such as "claude". */
  agent: string;
  /** The agent's own ID for the chat. */
  conversation: string;
}

/** Where a recorded decision was made. */
export interface Turn extends ConversationId {
  /** Counted from 1 in each conversation. */
  number: number;
  /** Files whose changes may be this turn's work, and were stored as outside out of doubt. */
  unsure?: string[];
  /** It was interrupted, and none of the changes that were made afterwards counts as its own. */
  end_known?: boolean;
  /** It was read from a transcript, which has this ID and this time for it. */
  imported?: { id: string; began_at: string };
}

/** Who an event comes from. */
export interface Speaker extends ConversationId {
  /** The agent's own ID for the turn. A second prompt with the same ID belongs to the same turn. */
  turn_id?: string;
  /** The subagent's ID, if it is one. */
  subagent?: string;
}

/** When a shell command ran, in milliseconds since 1970. Not every agent tells its start. */
export interface CommandSpan {
  from?: number;
  to: number;
}

/** What is said at the end of a turn. */
export interface Ending {
  reply?: string;
  usage?: Usage;
}

/** How a turn that began in another folder has come to this one. */
export interface Arrival {
  /** When it began. */
  since: number;
  /** The files that it has written here already. Null where it has done nothing here yet. */
  writes: string[] | null;
  /** Files that it has written, and whose earlier contents are not known. */
  unsure?: string[];
}

/** What a coding agent's hooks tell. Paths are absolute, or relative to the working folder. */
export type TurnEvent = Speaker &
  (
    | {
        type: "turn_started";
        prompt: string;
        /** When the turn before it was interrupted, if no event has told of that. */
        interrupted_at?: number;
        arrival?: Arrival;
      }
    /** It takes no snapshot, so it is cheap enough for each tool call. */
    | { type: "files_touched"; reads?: string[]; writes?: string[]; command?: CommandSpan }
    /** A task or todo is done. What has changed since the last cut becomes a child of the turn. */
    | { type: "task_finished"; task: string; rationale?: string }
    /** While subagents of the turn are at work, it waits for them. */
    | (Ending & {
        type: "turn_ended";
        /** For agents that tell nothing at the start of a turn. */
        prompt?: string;
        reads?: string[];
        /** All subagents of the conversation that are still at work in this folder. */
        subagents?: string[];
        /** Its other background tasks. No turn waits for one, since a server never ends. */
        background?: string[];
      })
    | { type: "turn_interrupted" }
    /** The agent goes back to work by itself, because these background tasks have news. */
    | { type: "turn_resumed"; tasks: string[] }
    | { type: "subagent_started" }
    /** `resumes`: the agent will go back to work on the result. */
    | { type: "subagent_ended"; resumes?: boolean }
    | { type: "conversation_ended"; interrupted_at?: number }
  );

/** How the recording of a folder is going. */
export interface CaptureStatus {
  last_at: Date | null;
  /** Snapshots that are saved, and wait for the plan to be free. */
  queued: number;
  /** The newest few, oldest first. */
  failures: { at: Date; message: string }[];
}

/** The choice of a turn that was stopped before its end. */
export const INTERRUPTED = "Interrupted";

/** A turn's change that is not recorded yet, with the file as it was when that became clear. */
export interface Claim {
  owner: string;
  file: FileState | null;
}

/** What is known of the time since the last snapshot. */
export interface Interval {
  /** The turns that were under way, each with the paths that it says it wrote. */
  turns: ReadonlyMap<string, readonly string[]>;
  /** The turn to which all else is put down, where only one can have been at work. */
  presumed: string | null;
}

/**
 * Says whose each unrecorded change is. Where that is in doubt it is nobody's, since an outside
 * change is never removed, and one that is wrongly put down to a turn would be.
 */
export function attribute(
  changes: readonly Change[],
  earlier: ReadonlyMap<string, Claim>,
  { turns, presumed }: Interval,
): Map<string, Claim> {
  const ownerOf = ({ path, after }: Change): string | null => {
    const claim = earlier.get(path);
    if (claim && sameFile(claim.file, after)) return claim.owner;
    const [writer, ...more] = [...turns].filter(([, writes]) => writes.includes(path));
    const owner = more.length > 0 ? null : (writer?.[0] ?? presumed);
    return claim && claim.owner !== owner ? null : owner;
  };
  return new Map(
    changes.flatMap((change) => {
      const owner = ownerOf(change);
      return owner === null ? [] : [[change.path, { owner, file: change.after }] as const];
    }),
  );
}

/**
 * Whose shell command changed a file at some time. A command whose start is not known counts only
 * if it is the first to end after that. Null where the commands of no turn, or of several, fit.
 */
export function ranCommandAt(
  time: number,
  commands: readonly (CommandSpan & { owner: string })[],
): string | null {
  const later = commands.filter(({ to }) => to >= time).sort((a, b) => a.to - b.to);
  const fitting = later.filter(({ from }, at) => (from === undefined ? at === 0 : from <= time));
  const [owner = null, ...more] = new Set(fitting.map((command) => command.owner));
  return more.length === 0 ? owner : null;
}

/** In a dry run, this starts the IDs of the outside decisions that the real run stores. */
export const UNRECORDED = "unrecorded";

export const isUnrecorded = (id: string) => id.startsWith(UNRECORDED);
