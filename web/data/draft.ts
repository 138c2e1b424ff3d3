// A correction that is being written, and what becomes of the text in it.
import type { CorrectionDryRunReport } from "../../src/domain/correction/correction.js";
import {
  type CorrectionMode,
  MODE_RULES,
  type Strategy,
} from "../../src/domain/correction/modes.js";
import type { Decision } from "../../src/domain/decision/views.js";
import type { Job } from "../../src/server/api.js";

export interface Draft {
  target: string;
  mode: CorrectionMode;
  guidance: string;
  include: string[];
  keep: string[];
  /** Work that is done already: later decisions, or `EDITS`. */
  use: string[];
  /** Left to the library, until the user picks one. */
  strategy?: Strategy;
  /** The sentence of the guidance that a click on an alternative wrote. */
  suggested?: string;
  /** The failed correction that this is, for as long as nothing in it is edited. */
  retryOf?: string;
  /** It has been run from this tab, and not edited since. */
  isSent?: boolean;
  /** Why the last "keep" was taken back. */
  refusal?: string;
}

/** In `use`, this stands for the folder's unrecorded edits. */
export const EDITS = "edits";

export function newDraft(target: string, mode: CorrectionMode): Draft {
  return { target, mode, guidance: "", include: [], keep: [], use: [] };
}

/** Whether it holds words of the user's own. */
export function isTyped({ guidance, suggested }: Draft): boolean {
  return guidance.trim() !== "" && guidance !== suggested;
}

/** The sentence takes the place of the last one that was suggested, or else goes below the text. */
export function suggesting({ guidance, suggested }: Draft, sentence: string): Partial<Draft> {
  const joined =
    suggested && guidance.includes(suggested)
      ? guidance.replace(suggested, () => sentence)
      : `${guidance.trimEnd()}\n${sentence}`.trimStart();
  return { guidance: joined, suggested: sentence };
}

/** Whether a job is the run of this draft. It may as well have come from another tab. */
export function isRunBy(draft: Draft | null, job: Job | null): boolean {
  if (!draft?.isSent || (job?.kind !== "correct" && job?.kind !== "retry")) return false;
  return !job.report || job.report.target_decision_id === draft.target;
}

export function needsActor({ mode, use, strategy }: Draft): boolean {
  if (mode !== "append" && use.length > 0) return false;
  return MODE_RULES[mode].callsActor || strategy === "in-place";
}

/** What the library is asked. An `append` reaches no decision, so it takes no overrides. */
export function inputOf({ target, mode, guidance, include, keep, use, strategy }: Draft) {
  return {
    target_decision_id: target,
    mode,
    guidance,
    ...(mode !== "append" && { include, keep, ...(use.length > 0 ? { use } : { strategy }) }),
  };
}

/** What a run is held to. */
export function asShown({ impact, strategy, used_files }: CorrectionDryRunReport) {
  return { previewed: impact.affected_decisions, strategy: strategy ?? undefined, used_files };
}

const MADE_BY_REQUEST = ["recorded", "imported", "appended", "outside"];

/** The later work that may have put a target right, newest first. `decisions` come depth first. */
export function usableFor(target: string | undefined, decisions: readonly Decision[]): Set<string> {
  const at = decisions.findIndex(({ decision_id }) => decision_id === target);
  const withChanges = new Set<string | null>();
  const usable = new Set<string>();
  for (const decision of at < 0 ? [] : decisions.slice(at + 1).reverse()) {
    const { decision_id: id, parent_id, status, kind, files } = decision;
    if (status !== "live" || (files.length === 0 && !withChanges.has(id))) continue;
    withChanges.add(parent_id);
    if (MADE_BY_REQUEST.includes(kind)) usable.add(id);
  }
  return usable;
}
