// Turns the IDs that a plan has in one store into those under which it travels, and back.

import type { PlanRecords } from "./records.js";

/** A decision's ID in either form, or a ULID. */
const ID_IN_TEXT = /\bDEC-\d+(?:@[0-9a-f]{16})?\b|\b[0-9A-Z]{26}\b/g;

export function withIds(text: string, names: ReadonlyMap<string, string>): string {
  return text.replace(ID_IN_TEXT, (id) => names.get(id) ?? id);
}

/** The same records with other IDs. An ID that is not among `names` stays. */
export function renamed(records: PlanRecords, names: ReadonlyMap<string, string>): PlanRecords {
  const id = <T extends string | null>(old: T) => (names.get(old ?? "") ?? old) as T;
  const text = <T extends string | null | undefined>(old: T) => (old && withIds(old, names)) as T;
  return {
    ...records,
    root: { ...records.root, id: id(records.root.id) },
    plans: records.plans.map((it) => ({ ...it, id: id(it.id), parent_id: id(it.parent_id) })),
    decisions: records.decisions.map((it) => ({
      ...it,
      id: id(it.id),
      // Other tasks are prompts and commits' subjects, which stay as they were typed.
      task: it.kind === "appended" || it.kind === "reversal" ? text(it.task) : it.task,
      choice: text(it.choice),
      rationale: text(it.rationale),
      alternatives: it.alternatives.map(text),
      supersedes: id(it.supersedes),
      appended_by: id(it.appended_by),
    })),
    placements: records.placements.map((it) => ({
      ...it,
      decision_id: id(it.decision_id),
      plan_id: id(it.plan_id),
      parent_id: id(it.parent_id),
      links: it.links.map((link) => ({ ...link, to: id(link.to) })),
      replaced_by: id(it.replaced_by),
    })),
    revisions: records.revisions.map((it) => ({
      ...it,
      decision_id: id(it.decision_id),
      correction_id: id(it.correction_id),
    })),
    corrections: records.corrections.map((it) => ({
      ...it,
      id: id(it.id),
      plan_id: id(it.plan_id),
      target_decision_id: id(it.target_decision_id),
      guidance: text(it.guidance),
      choice: text(it.choice),
      include: it.include.map(id),
      keep: it.keep.map(id),
      use: it.use.map(id),
    })),
    attempts: records.attempts.map(({ details, ...it }) => ({
      ...it,
      id: id(it.id),
      correction_id: id(it.correction_id),
      plan_id: id(it.plan_id),
      original_decision_id: id(it.original_decision_id),
      new_decision_id: id(it.new_decision_id),
      guidance: text(it.guidance),
      details: {
        ...details,
        new_decisions: details.new_decisions?.map(id),
        reverted_decisions: details.reverted_decisions?.map(id),
        adapted_decisions: details.adapted_decisions?.map(id),
        reviews: details.reviews?.map((review) => ({
          ...review,
          decision_id: id(review.decision_id),
          reason: text(review.reason),
        })),
        error_message: text(details.error_message),
        warnings: details.warnings?.map(text),
      },
    })),
    steps: records.steps.map((it) => ({
      ...it,
      plan_id: id(it.plan_id),
      decision_id: id(it.decision_id),
      attempt_id: id(it.attempt_id),
    })),
  };
}
