import { type Change, pathsOf } from "../../domain/change.js";
import type { CorrectionResult } from "../../domain/correction/correction.js";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import { wholeTask } from "../../domain/labels/labels.js";
import {
  boundedDiff,
  briefOf,
  changesOf,
  contextOf,
  type GuidanceSource,
  guidanceFor,
  guidanceWarnings,
  MOST_FILES_IN_DIFF,
} from "../../domain/step/context.js";
import { PROTOCOL_VERSION, type StepKind, type StepRequest } from "../../domain/step/protocol.js";
import type { Schedule } from "../../domain/step/schedule.js";
import { patchOf } from "../../files/merge/patch.js";
import type { StepRecord } from "../../store/steps.js";
import type { Draft, StepResult } from "../draft.js";
import type { Engine } from "../engine.js";
import type { Session } from "./session.js";
import type { StepCache } from "./step-cache.js";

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
  previous?: DecisionRecord;
  /** Tries to do without the step, just before it would start, and tells whether that worked. */
  avoid?(): Promise<boolean>;
  /** Throws if these changes do not do the job. */
  check?(changes: readonly Change[]): void;
  /** Puts its result into the draft, if that does not simply go last. */
  land?(result: StepResult): Promise<void>;
}

/** What the work has found out so far. It is reported also when the work fails. */
export type Findings = Pick<
  CorrectionResult,
  "reviews" | "verify" | "adapted_decisions" | "leftovers"
>;

/** The open steps of one run or one attempt, with all that it takes to do them. */
export interface Work {
  readonly engine: Engine;
  readonly session: Session;
  readonly draft: Draft;
  readonly schedule: Schedule;
  /** The corrections whose guidance applies, oldest first. */
  readonly inForce: readonly GuidanceSource[];
  readonly assignments: Map<string, Assignment>;
  readonly findings: Findings;
  readonly attempt_id?: string;
  /** The steps of an earlier attempt. */
  readonly cache?: StepCache;
  /** Saves a step that has finished, so that it is never paid for twice. */
  save(record: StepRecord): Promise<void>;
}

export function newWork(parts: Omit<Work, "assignments" | "findings">): Work {
  return {
    ...parts,
    assignments: new Map(),
    findings: { reviews: [], verify: "not_run", adapted_decisions: [], leftovers: [] },
  };
}

export function assignmentOf({ assignments }: Work, { id }: DecisionRecord): Assignment {
  return assignments.get(id) ?? { kind: "decide" };
}

/** Schedules the step of an open decision. */
export function assign(work: Work, id: string, assignment: Assignment): void {
  work.assignments.set(id, assignment);
  work.schedule.add({ id });
}

export interface RequestFields extends Pick<StepRequest, "reason"> {
  kind: StepKind;
  /** For `review`: what has changed in the files that the decision relied on. */
  changed?: readonly Change[];
  lost?: readonly string[];
  failure?: string;
  previous?: DecisionRecord;
}

/** It reads the graph before its first `await`, so the request fits the files that it starts from. */
export async function requestFor(
  { engine, session, draft, inForce }: Work,
  decision: DecisionRecord,
  fields: RequestFields,
): Promise<StepRequest> {
  const { graph } = draft;
  const { kind, lost = [], failure = null, changed, reason } = fields;
  const former = fields.previous ?? (kind === "review" ? decision : graph.formerOf(decision));
  const request: StepRequest = {
    protocol: PROTOCOL_VERSION,
    kind,
    decision_id: decision.id,
    goal: draft.root.goal,
    task: wholeTask(graph, decision),
    guidance: guidanceFor(graph, decision, inForce),
    ...contextOf(graph, decision, kind === "amend" ? Number(former?.position) : undefined),
    previous: null,
    changes: changesOf(graph, lost),
    failure,
    ...(kind !== "review" && { verify: session.commands.verify }),
    ...(changed && { changed_files: pathsOf(changed) }),
    ...(reason && { reason }),
  };
  const { objects } = engine.files;
  if (changed) {
    request.changed_diff = boundedDiff(
      await patchOf(objects, changed.slice(0, MOST_FILES_IN_DIFF)),
    );
  }
  for (const warning of guidanceWarnings(request.guidance, inForce)) session.warn(warning);
  if (!former || former.choice === null) return request;
  const diff = await patchOf(objects, former.changes);
  return { ...request, previous: { ...briefOf(former), diff } };
}
