import type { CorrectionMode, ImpactReason } from "./correction.js";
import { ValueError } from "./errors.js";
import { forecastReviews } from "./forecast.js";
import type { PathTest } from "./generated.js";
import type { DecisionGraph } from "./graph.js";
import { reasonWords } from "./link-words.js";
import { byPosition, type Node } from "./node.js";
import { type Merging, planRemoval, type Removal } from "./removal.js";

/** Where a correction is aimed. */
export interface Aim {
  mode: CorrectionMode;
  target: Node;
  /** To be treated as affected. */
  include: readonly string[];
  /** Their declared and soft links are ignored. */
  keep: ReadonlySet<string>;
}

/** How far a correction reaches. */
export interface Scope {
  /** The target first. */
  affected: Node[];
  /** Why, for each of those but the target. */
  reasons: ImpactReason[];
  /** The decisions that are expected to need a review. */
  reviews: ImpactReason[];
  /** What is taken out before any step runs; null for `append` and `replace`. */
  removal: Removal | null;
}

export async function scopeOf(
  graph: DecisionGraph,
  { mode, target, include, keep }: Aim,
  merging: Merging,
  isGenerated: PathTest,
): Promise<Scope> {
  if (mode === "append") return { affected: [], reasons: [], reviews: [], removal: null };
  const seeds = [target.id, ...include];
  const removal = mode === "replace" ? null : await planRemoval(graph, seeds, { ...merging, keep });

  const others = [...new Set(removal?.removed.keys() ?? seeds)]
    .map((id) => graph.get(id))
    .filter((node) => node !== target)
    .sort(byPosition);
  const reasons = others.map(
    ({ id }): ImpactReason =>
      removal?.removed.get(id) ?? {
        decision_id: id,
        link: "included",
        via: target.id,
        detail: null,
      },
  );
  if (keep.has(target.id)) throw cannotKeep(target.id, "is the target");
  const refused = reasons.find(({ decision_id }) => keep.has(decision_id));
  if (refused) throw cannotKeep(refused.decision_id, reasonWords(refused));

  const affected = [target, ...others];
  const spared = new Set([...keep, ...graph.ancestors(target.id).map(({ id }) => id)]);
  const reviews = forecastReviews(graph, affected, {
    spared,
    isGenerated,
    recomputes: mode !== "rollback",
  });
  return { affected, reasons, reviews, removal };
}

function cannotKeep(decision_id: string, why: string): ValueError {
  return new ValueError(`${decision_id} cannot be kept: it ${why}.`, {
    code: "cannot_keep",
    decision_id,
  });
}
