// How far a correction reaches, and what it is likely to cost. The dry run and the real run share this.

import { pathsOf } from "../change.js";
import { byPosition, type DecisionRecord } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { type ImpactReason, reasonWords } from "../decision/links.js";
import { ValueError } from "../errors.js";
import type { PathTest } from "../paths.js";
import type { PlanOrigin } from "../plan/plan.js";
import { type Cost, costOf, creditsOf, sumUsage } from "../step/budget.js";
import type { Usage } from "../step/protocol.js";
import type { CorrectionImpact } from "./correction.js";
import type { ModeRules, Strategy } from "./modes.js";
import { type Merging, planRemoval, type Removal } from "./removal.js";
import { forecastAtRisk, forecastReviews, sparedBy, type Uses } from "./reviews.js";
import { riskOf } from "./risk.js";

/** What the user asked to correct, with each decision looked up. */
export interface CorrectionTarget {
  rules: ModeRules;
  target: DecisionRecord;
  strategy: Strategy | null;
  origin: PlanOrigin;
  /** Later decisions whose work is the correction, in order. */
  used: readonly DecisionRecord[];
  /** To be treated as affected. */
  include: readonly string[];
  /** Their declared and soft links are ignored. */
  keep: ReadonlySet<string>;
  /** Their work has left the folder, so the same holds for them. */
  takenBack: ReadonlySet<string>;
}

/** How far a correction reaches. */
export interface Scope {
  /** The target first. */
  affected: DecisionRecord[];
  /** Why, for each of those but the target. */
  reasons: ImpactReason[];
  /** The decisions that are expected to need a review. */
  reviews: ImpactReason[];
  /** Those that are neither affected nor up for review, and that may yet be redone. */
  atRisk: DecisionRecord[];
  /** The links to the affected decisions that a search for words has found. */
  uses: Uses;
  /** What is taken out before any step runs; null for `append` and `replace`. */
  removal: Removal | null;
}

export async function scopeOf(
  graph: DecisionGraph,
  correction: CorrectionTarget,
  merging: Merging,
  isGenerated: PathTest,
  findUses?: (affected: readonly DecisionRecord[]) => Promise<Uses>,
): Promise<Scope> {
  const { rules, target, include, keep, takenBack } = correction;
  if (rules.affects === "nothing")
    return { affected: [], reasons: [], reviews: [], atRisk: [], uses: new Map(), removal: null };
  const seeds = [target.id, ...include];
  const removal =
    rules.affects === "target"
      ? null
      : await planRemoval(graph, seeds, { ...merging, keep: new Set([...keep, ...takenBack]) });

  const others = [...new Set(removal?.removed.keys() ?? seeds)]
    .map((id) => graph.get(id))
    .filter((decision) => decision !== target)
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
  const uses = (await findUses?.(affected)) ?? new Map();
  const isSpared = sparedBy(graph, correction, affected, target.id);
  const options = { isSpared, isGenerated, uses, recomputes: rules.callsActor };
  const reviews = forecastReviews(graph, affected, options);
  const mayRedo = rules.callsActor && correction.strategy === "rebuild";
  const atRisk = mayRedo ? forecastAtRisk(graph, { affected, reviews, removal }, options) : [];
  return { affected, reasons, reviews, atRisk, uses, removal };
}

function cannotKeep(decision_id: string, why: string): ValueError {
  return new ValueError(`${decision_id} cannot be kept: it ${why}.`, {
    code: "cannot_keep",
    decision_id,
  });
}

const FREE: Cost = { cost: 0, cost_usd: 0 };

/** What a correction would do. `pastReviews` is what this plan's latest reviews have each cost. */
export function describeImpact(
  graph: DecisionGraph,
  { rules, target }: CorrectionTarget,
  { affected, reasons, reviews, atRisk }: Scope,
  pastReviews: readonly Usage[],
): CorrectionImpact {
  const live = graph.live();
  const going = new Set(affected);
  const rootPlan = graph.root().plan_id;
  const childPlans = new Set(
    affected.map(({ plan_id }) => plan_id).filter((id) => id !== rootPlan),
  );
  const onlyAdds = affected.length === 0;
  const spent = live.flatMap(({ usage }) => usage ?? []);
  const redone = sumUsage(affected.map((it) => graph.behindPlaceholder(it).usage));
  const steps = onlyAdds ? meanOf(spent) : redone;
  const review = reviews.length > 0 ? (meanOf(pastReviews) ?? smallStepOf(spent)) : null;
  const estimate = rules.callsActor
    ? costOf(steps && sumUsage([steps, ...reviews.map(() => review)]))
    : FREE;
  const startOver = costOf(sumUsage(spent));

  return {
    affected_decisions: affected.map(({ id }) => id),
    review_decisions: reviews.map(({ decision_id }) => decision_id),
    at_risk_decisions: atRisk.map(({ id }) => id),
    excluded_decisions: live.filter((decision) => !going.has(decision)).map(({ id }) => id),
    reasons: [...reasons, ...reviews],
    affected_files: [...new Set(affected.flatMap(({ changes }) => pathsOf(changes)))].sort(),
    affected_child_plans: [...childPlans],
    rollback_tier_depth: graph.ancestors(target.id).length,
    estimated_cost: estimate.cost,
    estimated_cost_usd: estimate.cost_usd,
    start_over_cost: startOver.cost,
    start_over_cost_usd: startOver.cost_usd,
    risk_level: onlyAdds ? "low" : riskOf(graph, target, affected, childPlans.size),
  };
}

function meanOf(parts: readonly Usage[]): Usage | null {
  const sum = sumUsage(parts);
  const share = (total: number) => total / parts.length;
  return (
    sum && {
      input_tokens: share(sum.input_tokens),
      output_tokens: share(sum.output_tokens),
      usd: sum.usd && share(sum.usd),
    }
  );
}

/** Most of a review's cost is its prompt, as it is for the steps in the cheapest quarter. */
function smallStepOf(steps: readonly Usage[]): Usage | null {
  const sorted = steps.toSorted((a, b) => creditsOf(a) - creditsOf(b));
  return sorted[Math.floor(sorted.length / 4)] ?? null;
}
