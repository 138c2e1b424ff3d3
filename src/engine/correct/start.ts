// How the work of each mode begins: what is taken out of the draft, and which steps are opened.

import { filesBefore } from "../../domain/change.js";
import type { ModeRules } from "../../domain/correction/modes.js";
import type { PendingStep } from "../../domain/correction/ordering.js";
import { planRemoval, type Removal } from "../../domain/correction/removal.js";
import {
  isOutByConflictAlone,
  planSingleReruns,
  planSubtreeReruns,
  topmostRemoved,
} from "../../domain/correction/reruns.js";
import { type DecisionRecord, replacementOf } from "../../domain/decision/decision.js";
import { linksInto } from "../../domain/decision/dependencies.js";
import type { ImpactReason } from "../../domain/decision/links.js";
import { present } from "../../domain/errors.js";
import { newUlid } from "../engine.js";
import { type Assignment, assign, type Work } from "../steps/work.js";
import type { Analysis } from "./analyze.js";
/** The work of one attempt. */
export interface CorrectionWork extends Work {
  readonly analysis: Analysis;
  /** Steps that have not run yet. They stay out of the schedule until `ordering.ts` lets them in. */
  readonly pending: Map<string, PendingStep>;
}

/** Each gives the decision that takes the target's place, or for `append` its new child. */
const STARTS: Record<ModeRules["start"], (work: CorrectionWork) => Promise<string>> = {
  rerun,
  amend,
  addChild,
  placeholder,
};

export function startCorrection(work: CorrectionWork): Promise<string> {
  for (const [id, links] of work.analysis.scope.uses) work.draft.addLinks(id, links);
  return STARTS[work.analysis.correction.rules.start](work);
}

async function rerun(work: CorrectionWork): Promise<string> {
  const { draft, analysis } = work;
  const { graph } = draft;
  const { target } = analysis.correction;
  const removal = present(analysis.scope.removal, "a removal");
  const reruns = await draft.withIds(planSubtreeReruns(graph, target, removal, draft.takenBack));
  await draft.remove(removal);

  const replacements = new Map<string | null, DecisionRecord>();
  for (const [id, { old, parent_id, lost, covers }] of reruns) {
    const former = graph.behindPlaceholder(old);
    const parent =
      parent_id === null ? null : (replacements.get(parent_id) ?? graph.get(parent_id));
    // A child plan ends with its first decision, and the replacement begins a new one.
    const plan_id = graph.opensPlan(former) ? newUlid() : (parent?.plan_id ?? old.plan_id);
    replacements.set(
      old.id,
      replacementOf(former, id, { supersedes: old.id, parent_id: parent?.id ?? null, plan_id }),
    );
    const step = { id, lost, covers };
    const avoid = async () =>
      isOutByConflictAlone(graph, step, removal.removed) &&
      reinstate(work, step, removal.removed.get(old.id));
    // What the target's old work rested on says nothing of its new work, so that waits for nothing.
    defer(work, covers.includes(target) ? { ...step, covers: [] } : step, {
      kind: "decide",
      avoid,
    });
  }
  draft.add(...replacements.values());
  return present(graph.successor(target.id), `the replacement of ${target.id}`).id;
}

/** Opens a step on the files as they were just after the target. */
async function amend(work: CorrectionWork): Promise<string> {
  const { draft, engine } = work;
  const { graph } = draft;
  const { target } = work.analysis.correction;
  const later = graph.live().filter(({ position }) => Number(position) > Number(target.position));

  // Those files would lack what it depends on, and a placeholder has nothing to amend.
  if (target.kind === "placeholder" || linksInto(later, draft.isGenerated)(target).length > 0) {
    await openRedos(work, new Map([[target.id, undefined]]));
    return present(graph.get(target.id).replaced_by, `the replacement of ${target.id}`);
  }

  const start_tree = await engine.files.trees.update(
    draft.tree,
    filesBefore(later.flatMap(({ changes }) => changes)),
  );
  const id = await draft.newId();
  const links = target.links.filter(({ link }) => link !== "mention");
  draft.add(replacementOf(target, id, { links, reads: target.reads }));
  assign(work, id, {
    kind: "amend",
    start_tree,
    land: (result) => draft.landAmendment(id, result, (removed) => addRedos(work, removed)),
  });
  return id;
}

async function addChild(work: CorrectionWork): Promise<string> {
  const { correction, request } = work.analysis;
  const { id } = await work.draft.addChild(correction.target.id, {
    kind: "appended",
    task: request.guidance.trim(),
    appended_by: request.correction_id,
  });
  assign(work, id, { kind: "decide" });
  return id;
}

async function placeholder({ draft, analysis }: CorrectionWork): Promise<string> {
  const { graph } = draft;
  const removal = present(analysis.scope.removal, "a removal");
  const guidance = analysis.request.guidance.trim();
  const top = topmostRemoved(graph, analysis.correction.target, removal.removed);
  const id = await draft.newId();
  await draft.remove(removal);
  draft.add(
    replacementOf(top, id, {
      kind: "placeholder",
      status: "live",
      choice: `Removed, with the guidance: ${guidance}`,
      rationale: guidance,
      plan_id: top.parent_id === null ? top.plan_id : graph.get(top.parent_id).plan_id,
      position: top.position,
      links: [],
    }),
  );
  return id;
}

/**
 * Takes these decisions out, with any that then no longer merge, and opens each task again on the
 * newest files. Each is given with the reason that its step is told, if there is one.
 */
export async function openRedos(
  work: CorrectionWork,
  reasons: ReadonlyMap<string, string | undefined>,
): Promise<void> {
  const { draft } = work;
  const removal = await planRemoval(draft.graph, [...reasons.keys()], {
    ...draft.merging(),
    conflictsOnly: true,
  });
  await draft.remove(removal);
  await addRedos(work, removal.removed, reasons);
}

/** Opens a redo for each decision that has just been taken out. Its children move to the new one. */
async function addRedos(
  work: CorrectionWork,
  removed: Removal["removed"],
  reasons?: ReadonlyMap<string, string | undefined>,
): Promise<void> {
  const { draft } = work;
  const { graph, staleness } = draft;
  const redos = await draft.withIds(
    planSingleReruns(graph, removed, (id) => staleness.linksOf(id)).filter(
      ({ old }) => !draft.takenBack.has(old.id),
    ),
  );
  for (const [id, { old, lost, covers }] of redos) {
    const step = { id, lost, covers };
    const avoid = () => reinstate(work, step, removed.get(old.id));
    defer(work, step, { kind: "redo", reason: reasons?.get(old.id), avoid });
  }
  draft.add(
    ...redos.map(([id, { old, parent_id }]) =>
      replacementOf(graph.behindPlaceholder(old), id, {
        supersedes: old.id,
        parent_id,
        plan_id: old.plan_id,
      }),
    ),
  );
}

/**
 * Puts back the old work of a step that is about to start, if that merges again. `reason` is why
 * it went, and work that was asked to go has none.
 */
async function reinstate(
  { draft, schedule, analysis }: CorrectionWork,
  { id, covers }: PendingStep,
  reason: ImpactReason | null | undefined,
): Promise<boolean> {
  const ids = covers.map((old) => old.id);
  if (!reason || ids.some((old) => analysis.correction.include.includes(old))) return false;
  if (!(await draft.reinstate(id, ids, reason.via))) return false;
  // Its review may yet have it redone, and what builds on it would then run twice.
  schedule.postponeWaiters(id);
  return true;
}

function defer(work: CorrectionWork, step: PendingStep, assignment: Assignment): void {
  work.assignments.set(step.id, { ...assignment, lost: step.lost });
  work.pending.set(step.id, step);
}
