// Why something cannot be done, in a sentence, or null if it can. The library has the last word.
import type { CorrectionEntry } from "../../src/domain/correction/correction.js";
import type { Decision } from "../../src/domain/decision/views.js";
import { History } from "../../src/domain/plan/revisions.js";
import type { Scene } from "./scene.js";

export function whyNotChange({ plan, control, elsewhere }: Scene): string | null {
  if (plan.status !== "active") return `The plan is ${plan.status}, so it can only be read.`;
  if (elsewhere) return "Wait for the correction that is running elsewhere.";
  return control.isBusy ? "Wait for the work that is under way, or stop it." : null;
}

export function whyNotAim({ status, kind }: Decision): string | null {
  if (status === "open") return "It has not run yet, so there is nothing to correct.";
  if (status === "superseded") return "It is no longer part of the plan.";
  const isOutside = kind === "outside" || kind === "merge";
  return isOutside ? "No agent made these changes, so they are never removed or redone." : null;
}

export function whyNotCorrect(scene: Scene, decision: Decision | undefined): string | null {
  if (!decision) return "The decision is not in this plan.";
  return whyNotAim(decision) ?? whyNotChange(scene);
}

export function whyNoActor({ overview: { actor }, plan }: Scene): string | null {
  if (actor.flag ?? plan.actor ?? actor.setting) return null;
  return "No actor is set. Run `agents config set actor claude` in a terminal, or name another agent or model there. This page notices at once.";
}

export function whyNotApply(scene: Scene): string | null {
  const done = scene.inFolder(scene.plan)?.applied
    ? "Your files already have all of this plan."
    : null;
  return whyNotChange(scene) ?? done;
}

function historyOf({ revisions }: Scene): History {
  return new History(revisions.map((entry) => ({ ...entry, number: entry.revision })));
}

/** The correction that an undo would take back. */
export function newestInForce(scene: Scene): CorrectionEntry | undefined {
  const id = historyOf(scene).inForceAt(scene.revisions.length).at(-1);
  return scene.corrections.find(({ correction_id }) => correction_id === id);
}

export function whyNotUndo(scene: Scene): string | null {
  return whyNotChange(scene) ?? (newestInForce(scene) ? null : "No correction is in force.");
}

export function whyNotRestore(scene: Scene): string | null {
  const none = historyOf(scene).lastUndo === undefined;
  return whyNotChange(scene) ?? (none ? "Nothing was undone since the last correction." : null);
}
