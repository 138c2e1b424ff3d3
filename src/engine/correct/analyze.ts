// Works out a correction's impact. The dry run is this and nothing more.

import { pathsOf } from "../../domain/change.js";
import type {
  CorrectionDryRunReport,
  CorrectionImpact,
  Forecast,
} from "../../domain/correction/correction.js";
import {
  type CorrectionTarget,
  describeImpact,
  type Scope,
  scopeOf,
} from "../../domain/correction/impact.js";
import { MODE_RULES, type ModeRules } from "../../domain/correction/modes.js";
import { unmergedPaths } from "../../domain/correction/removal.js";
import { withDamage } from "../../domain/correction/risk.js";
import {
  cascadeAdvice,
  checksByHand,
  importWarnings,
  interruptedWarnings,
  lockfileAdvice,
  outsideWarnings,
  unsureWarnings,
} from "../../domain/correction/warnings.js";
import { leftoverWarnings, returnedWarnings } from "../../domain/in-place/words.js";
import { leftOutWarnings } from "../../domain/left-out.js";
import { isUnrecorded } from "../../domain/recording.js";
import { listed } from "../../domain/text.js";
import { reviewUsage } from "../../store/steps.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { forecastInPlace } from "../in-place/forecast.js";
import type { InPlacePreview } from "../in-place/preview.js";
import { findReturned } from "../in-place/returned.js";
import { writingObjects } from "../locks.js";
import type { CorrectOptions } from "../options.js";
import { checkInput, type FullInput, type Prepared } from "./prepare.js";
import { brokenImports, checkOutcome, proseWarnings } from "./removal-findings.js";
import { findUses } from "./uses.js";
export interface Analysis extends Prepared {
  scope: Scope;
  inPlace: InPlacePreview | null;
  report: CorrectionDryRunReport;
  /** The warnings of the report that no longer hold once the correction is made. */
  previewOnly: string[];
}

/**
 * Works out the impact. The dry run ends here, and the real run acts on this same result. Only
 * where someone will see it does it `compare` a correction in place with a rebuild.
 */
export async function analyze(
  engine: Engine,
  prepared: Prepared,
  { compare = true } = {},
): Promise<Analysis> {
  const { request, draft, correction, edits } = prepared;
  const { graph } = draft;
  const inPlace =
    correction.strategy === "in-place"
      ? await (await import("../in-place/preview.js")).previewInPlace(
          engine,
          draft,
          correction,
          request.guidance,
          edits?.onPlan ?? [],
        )
      : null;
  const scopeFor = (it: CorrectionTarget) =>
    scopeOf(graph, it, draft.merging(), draft.isGenerated, (affected) =>
      findUses(engine, draft, affected, `${request.guidance} ${it.target.choice}`),
    );
  const pastReviews = await reviewUsage(engine.store.db, draft.root.id);
  const scope = inPlace?.scope ?? (await scopeFor(correction));
  const impact = describeImpact(graph, correction, scope, pastReviews);

  const rules = MODE_RULES[request.mode];
  const forecasts: CorrectionDryRunReport["forecasts"] = {};
  if (inPlace) {
    const { forecast } = inPlace;
    forecasts["in-place"] = forecast;
    Object.assign(impact, {
      estimated_cost: forecast.cost,
      estimated_cost_usd: forecast.cost_usd,
    });
    if (compare && !inPlace.filed) {
      // A rebuild may refuse to keep what an edit in place can.
      const other = { ...correction, rules, strategy: "rebuild", keep: new Set<string>() } as const;
      forecasts.rebuild = forecastOf(
        rules,
        describeImpact(graph, other, await scopeFor(other), pastReviews),
      );
    }
  } else if (correction.strategy === "rebuild") {
    forecasts.rebuild = forecastOf(rules, impact);
    if (compare)
      forecasts["in-place"] = await forecastInPlace(engine, draft, impact.affected_files);
  }

  const { removal } = scope;
  const isRemoval = !correction.rules.callsActor && removal !== null;
  const { trees } = engine.files;
  const returned = isRemoval
    ? await findReturned(engine, draft.root.id, async () =>
        trees.diff(draft.tree, await trees.update(draft.tree, removal.files)),
      )
    : [];
  const leftovers = engine.keys.hideIn(inPlace?.filed?.leftovers ?? returned);
  const broken = isRemoval ? await brokenImports(engine, draft, removal) : [];
  const conflicts = isRemoval ? unmergedPaths(removal) : [];
  if (broken.length + conflicts.length > 0) impact.risk_level = withDamage(impact.risk_level);
  const { callsActor } = correction.rules;
  const unmerged = outsideWarnings(graph, scope, {
    hasActor: callsActor,
    markers: prepared.options.flags?.markers,
  });
  const previewOnly = [
    // A rollback itself tells what became of those edits.
    ...(callsActor ? [] : unmerged),
    ...cascadeAdvice(scope),
    ...(await proseWarnings(engine, draft, removal?.leftProse ?? [], removal?.files)),
  ];
  const warnings = [
    ...prepared.warnings,
    ...(edits?.warnings ?? []),
    ...(isRemoval ? checksByHand(scope.reviews) : []),
    ...(isRemoval ? await checkOutcome(engine, draft, correction.target, removal) : []),
    ...importWarnings(broken),
    ...(callsActor ? unmerged : []),
    ...leftOutWarnings(draft.root.last_snapshot),
    ...(inPlace
      ? leftoverWarnings(leftovers)
      : [...interruptedWarnings(scope), ...returnedWarnings(returned)]),
    ...unsureWarnings(graph, scope),
    ...lockfileAdvice(graph, scope),
    ...previewOnly,
  ];
  const used_files = [
    ...new Set(
      pathsOf([...correction.used.flatMap(({ changes }) => changes), ...(edits?.onPlan ?? [])]),
    ),
  ].sort();
  const report = {
    ...request,
    ...{ strategy: correction.strategy, strategy_reason: prepared.reason, forecasts },
    ...{ places: inPlace?.places ?? [], used_files, leftovers, conflicts, impact, warnings },
  };
  return { ...prepared, scope, inPlace, report, previewOnly };
}

export async function dryRun(
  engine: Engine,
  input: FullInput,
  options: CorrectOptions,
): Promise<CorrectionDryRunReport> {
  const { root, prepare, upToDate } = await checkInput(engine, input, options);
  const checked = prepare(await Draft.of(engine, root));
  const run = async () => analyze(engine, await upToDate(checked, { isDryRun: true }));
  // Only a snapshot of the folder, or the filing of work, writes objects.
  const { draft, report } = await (root.origin === "recorded" || input.use
    ? writingObjects(engine, run)
    : run());
  const excluded_decisions = report.impact.excluded_decisions.filter((id) => !isUnrecorded(id));
  const unstored = draft.graph.live().filter(({ id }) => isUnrecorded(id));
  const unrecorded = [...new Set(unstored.flatMap(({ changes }) => pathsOf(changes)))].sort();
  const notes =
    unrecorded.length > 0
      ? [`Your unrecorded changes will be stored as an outside decision: ${listed(unrecorded)}.`]
      : [];
  return {
    ...report,
    dry_run: true,
    impact: { ...report.impact, excluded_decisions },
    warnings: [...report.warnings, ...notes],
  };
}

function forecastOf({ callsActor }: ModeRules, impact: CorrectionImpact): Forecast {
  return {
    steps: callsActor ? impact.affected_decisions.length : 0,
    reviews: callsActor ? impact.review_decisions.length : 0,
    cost: impact.estimated_cost,
    cost_usd: impact.estimated_cost_usd,
  };
}
