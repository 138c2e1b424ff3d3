import type { Decision } from "../../src/domain/decision/views.js";
import type { Override } from "../data/actions.js";
import { whyNotAim } from "../data/obstacles.js";
import type { Scene } from "../data/scene.js";
import type { Mark } from "./fates.js";

interface Offer {
  override: Override;
  label: string;
  whyNot: string | null;
}

/** How the user can overrule the preview for one decision. */
export function offersFor(
  decision: Decision,
  mark: Mark | undefined,
  { draft, usable }: Pick<Scene, "draft" | "usable">,
): Offer[] {
  const id = decision.decision_id;
  if (!mark || !draft || draft.mode === "append" || draft.target === id) return [];
  for (const override of ["include", "keep", "use"] as const) {
    if (draft[override].includes(id)) return [{ override, label: "Reset", whyNot: null }];
  }
  if (mark.fate === "use") return [];
  const link = mark.reason?.link;
  const isAffected = mark.fate === "redo" || mark.fate === "remove";
  const isBound = isAffected && (link === "child" || link === "conflict");
  const include: Offer = { override: "include", label: "Include", whyNot: whyNotAim(decision) };
  const keep: Offer = {
    override: "keep",
    label: "Keep",
    whyNot: isBound ? `It cannot be kept: it ${mark.why}.` : null,
  };
  const use: Offer[] = usable.has(id)
    ? [{ override: "use", label: "Use as the fix", whyNot: null }]
    : [];
  if (isAffected) return [keep, ...use];
  return mark.fate === "keep" || mark.fate === "maybe"
    ? [include, ...use]
    : [include, keep, ...use];
}
