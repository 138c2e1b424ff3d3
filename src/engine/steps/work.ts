import type { Steering } from "../domain/briefing.js";
import type { Change } from "../domain/change.js";
import type { CorrectionResult } from "../domain/correction.js";
import type { Held } from "../domain/held.js";
import type { Node } from "../domain/node.js";
import type { Schedule } from "../domain/schedule.js";
import type { StepRecord } from "../store/steps.js";
import type { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import type { SavedSteps } from "./saved-steps.js";
import type { Session } from "./session.js";

/** What the step of an open decision is asked, where that is more than to do a new task. */
export interface Assignment {
  kind: "decide" | "amend" | "redo" | "merge" | "repair";
  /** The removed decisions that it is told about. */
  lost?: readonly string[];
  /** The files that it starts from, if not the newest. */
  start_tree?: string;
  reason?: string;
  failure?: string;
  /** What it is shown as `previous`, if not the decision that it replaces. */
  previous?: Node;
  /** Throws if these changes do not do the job. */
  check?(changes: readonly Change[]): void;
}

/** What the work has found out so far. It is reported also when the work fails. */
export type Findings = Pick<CorrectionResult, "reviews" | "verify">;

/** The open steps of one run or one attempt, with all that it takes to do them. */
export interface Work {
  readonly engine: Engine;
  readonly session: Session;
  readonly draft: Draft;
  readonly schedule: Schedule;
  /** The corrections whose guidance applies, oldest first. */
  readonly steering: readonly Steering[];
  readonly assignments: Map<string, Assignment>;
  /** Steps that are kept out of the schedule until the decisions that they rest on have been reviewed. */
  readonly held: Map<string, Held>;
  readonly findings: Findings;
  /** With no actor to ask, outside changes that do not merge get conflict markers. */
  readonly markers?: boolean;
  readonly attempt_id?: string;
  /** The steps of an earlier attempt. */
  readonly saved?: SavedSteps;
  /** Saves a step that has finished, so that it is never paid for twice. */
  save(record: StepRecord): Promise<void>;
}

export function newWork(parts: Omit<Work, "assignments" | "held" | "findings">): Work {
  return {
    ...parts,
    assignments: new Map(),
    held: new Map(),
    findings: { reviews: [], verify: "not_run" },
  };
}

export function assignmentOf({ assignments }: Work, { id }: Node): Assignment {
  return assignments.get(id) ?? { kind: "decide" };
}

/** Puts an open decision into the draft, and its step into the schedule unless it is to be `held`. */
export function assign(work: Work, node: Node, assignment: Assignment, held?: Held): void {
  work.draft.graph.put(node);
  work.assignments.set(node.id, assignment);
  if (held) work.held.set(node.id, held);
  else work.schedule.add(node.id, []);
}
