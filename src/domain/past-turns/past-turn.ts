// A turn as its agent's transcript tells of it.

import type { ConversationId } from "../recording.js";
import type { Usage } from "../step/protocol.js";
import type { ToolEdit } from "./tool-edit.js";

/** The coding agents whose transcripts can be read. */
export const TRANSCRIPT_AGENTS = ["claude", "codex"] as const;

export type TranscriptAgent = (typeof TRANSCRIPT_AGENTS)[number];

/** A value that waits on disk, since all of a transcript's files may not fit in memory. */
export type Kept<T> = () => T;
export type Keep = <T>(value: T) => Kept<T>;

/** Times are in milliseconds since 1970, and paths lead from the top of the working folder. */
export interface PastEdit {
  /** The same in each file that repeats it. */
  id: string;
  path: string;
  at: number;
  edit: Kept<ToolEdit>;
  /** The transcript has the call of the tool and no result, so it may never have been made. */
  isUnconfirmed?: boolean;
  /** The file that it renamed to `path`. */
  from?: string;
}

export interface PastTurn extends ConversationId {
  /** The same in each file that repeats it. */
  id: string;
  number: number;
  began_at: number;
  branch?: string;
  prompt: string;
  /** It has none if it was interrupted. */
  reply?: string;
  usage?: Usage;
  reads: Set<string>;
  /** The files that its shell commands named, other than to read them. */
  named: Set<string>;
  edits: PastEdit[];
}

/** When its work on the files was over. Turns are put in this order. */
export function endOf({ edits, began_at }: PastTurn): number {
  return edits.reduce((end, { at }) => Math.max(end, at), began_at);
}
