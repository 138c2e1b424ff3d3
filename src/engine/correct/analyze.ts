import { pathsOf } from "../domain/change.js";
import {
  type CorrectionDryRunReport,
  type CorrectionRequest,
  parseMode,
} from "../domain/correction.js";
import { ValueError } from "../domain/errors.js";
import type { DecisionGraph } from "../domain/graph.js";
import { describeImpact } from "../domain/impact.js";
import {
  checksByHand,
  interruptedWarnings,
  lockfileAdvice,
  outsideWarnings,
} from "../domain/impact-warnings.js";
import { leftOutWarnings } from "../domain/limits.js";
import { isOutside, type Node } from "../domain/node.js";
import { type Aim, type Scope, scopeOf } from "../domain/scope.js";
import { withoutKeys } from "../domain/secrets.js";
import { checkGuidance, listed } from "../domain/text.js";
import { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import { defaultPlanId, locateDecision } from "./lookup.js";
import { assertLive, namedIn } from "./named.js";
import { newUlid } from "./new-ids.js";
import type { CorrectionInput } from "./options.js";
import { assertChangeable } from "./plan-lock.js";
import { writingObjects } from "./store-lock.js";

/** A correction whose input is valid, with the plan as it stands. */
export interface Prepared {
  request: CorrectionRequest;
  draft: Draft;
  aim: Aim;
  warnings: string[];
}

export interface Analysis extends Prepared {
  scope: Scope;
  report: CorrectionDryRunReport;
}

/** Checks what can be checked without the plan's lock. `prepare` does the rest. */
export async function checkInput(engine: Engine, input: CorrectionInput) {
  const mode = parseMode(input.mode ?? "revert");
  if (mode === "append" && input.include?.length) {
    throw new ValueError("An append affects no decision, so none can be included.", {
      code: "usage",
    });
  }
  const guidance = withoutKeys(engine.keys.hide(checkGuidance(input.guidance)));
  const { id, root, within } = await locateDecision(
    engine,
    input.target_decision_id,
    input.plan_id,
  );
  const isElsewhere = input.plan_id === undefined && root.id !== (await defaultPlanId(engine));
  const warnings = isElsewhere
    ? [`${id} is in plan ${root.id}, so that plan is used, not the latest.`]
    : [];

  if (guidance !== input.guidance)
    warnings.push("A key in the guidance is masked, and the actor will not see it.");
  return {
    root,
    /** With `again`, decisions to include or keep may have been superseded since the first try. */
    prepare(draft: Draft, { again = false } = {}): Prepared {
      const target = within(draft.graph);
      assertChangeable(engine, draft.root);
      assertCorrectable(draft.graph, target);
      const named = (refs: readonly string[] = []) =>
        refs.flatMap((ref) => {
          const node = namedIn(draft, ref);
          if (again && node.status !== "live") return [];
          assertCorrectable(draft.graph, node);
          return node.id;
        });
      const aim = { mode, target, include: named(input.include), keep: new Set(named(input.keep)) };
      const request: CorrectionRequest = {
        correction_id: newUlid(),
        plan_id: target.plan_id,
        target_decision_id: id,
        mode,
        guidance,
        dry_run: false,
        created_at: new Date(),
        status: "pending",
      };
      return { request, draft, aim, warnings };
    },
  };
}

/** Works out the impact. The dry run ends here, and the real run acts on this same result. */
export async function analyze(prepared: Prepared): Promise<Analysis> {
  const { request, draft, aim } = prepared;
  const scope = await scopeOf(draft.graph, aim, draft.merging(), draft.isGenerated);
  const impact = describeImpact(draft.graph, aim, scope);
  const warnings = [
    ...prepared.warnings,
    ...(aim.mode === "rollback" ? checksByHand(scope.reviews) : []),
    ...outsideWarnings(scope, aim.mode !== "rollback"),
    ...leftOutWarnings(draft.root.last_look?.left_out),
    ...interruptedWarnings(scope),
    ...lockfileAdvice(draft.graph, scope),
  ];
  return { ...prepared, scope, report: { ...request, impact, warnings } };
}

export async function dryRun(
  engine: Engine,
  input: CorrectionInput,
): Promise<CorrectionDryRunReport> {
  const { root, prepare } = await checkInput(engine, input);
  const stored = await Draft.of(engine, root);
  const prepared = prepare(stored);
  if (root.origin !== "recorded") return { ...(await analyze(prepared)).report, dry_run: true };

  const { draftWithUnrecorded, UNRECORDED } = await import("./recording/catch-up.js");
  const { draft, report } = await writingObjects(engine, async () =>
    analyze(prepare((await draftWithUnrecorded(engine, root)) ?? stored)),
  );
  const excluded_decisions = report.impact.excluded_decisions.filter((id) => id !== UNRECORDED);
  const unrecorded = pathsOf(draft.graph.find(UNRECORDED)?.changes ?? []);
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

function assertCorrectable(graph: DecisionGraph, node: Node): void {
  assertLive(graph, node);
  if (!isOutside(node)) return;
  throw new ValueError(
    `${node.id} holds changes that no agent made, which are never removed or redone.`,
    {
      code: "outside_decision",
      plan_id: node.plan_id,
      decision_id: node.id,
    },
  );
}
