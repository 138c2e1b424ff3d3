import type { Decision } from "./decision.js";

/** Who wrote a line: a decision, whoever made the files that the plan started from, or the user since. */
export type LineOrigin = "decision" | "base" | "user";

export interface BlamedLine {
  /** Counted from 1. */
  line: number;
  /** Without its line end. */
  text: string;
  origin: LineOrigin;
  decision_id: string | null;
}

export interface Blame {
  plan_id: string;
  /** From the top of the working folder. */
  path: string;
  /** Whose lines these are. They are the plan's while it has unapplied changes to the file. */
  source: "folder" | "plan";
  lines: BlamedLine[];
  /** The decisions that the lines name, in the order in which they first appear. */
  decisions: Decision[];
}
