import { Check, Eraser, Eye, Merge, Plus, RefreshCw, Wrench } from "lucide-react";
import type { JobStep } from "../../src/server/api.js";
import { STEP_LOOKS } from "../parts/step-looks.js";
import type { Fate } from "./fates.js";

const ICONS = {
  redo: RefreshCw,
  fix: Wrench,
  add: Plus,
  remove: Eraser,
  use: Merge,
  adapt: Wrench,
  maybe: Eye,
  review: Eye,
  check: Eye,
  keep: Check,
};

interface Props {
  fate: Fate;
  /** Shows in place of the fate, once work on the decision has begun. */
  state?: JobStep["state"];
  label?: string;
}

function wordFor(fate: Fate, state?: JobStep["state"]): string {
  if (state === "again") return "redo";
  if (state === "done" && (fate === "review" || fate === "keep")) return "holds";
  return state ?? fate;
}

export function FateBadge({ fate, state, label = wordFor(fate, state) }: Props) {
  const [Icon, tone] = state ? STEP_LOOKS[state] : [ICONS[fate]];
  return (
    <span className="fate" data-fate={fate}>
      <Icon className={tone} aria-hidden />
      {label}
    </span>
  );
}
