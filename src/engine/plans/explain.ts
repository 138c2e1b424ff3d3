// One decision with its links. Conflict links are not stored, and show only in a trial removal.

import { planRemoval } from "../../domain/correction/removal.js";
import { byPosition, type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import { DecisionGraph } from "../../domain/decision/graph.js";
import type { ImpactReason } from "../../domain/decision/links.js";
import { type ExplainedDecision, explainDecision } from "../../domain/decision/views.js";
import { RegraftError } from "../../domain/errors.js";
import { originalIdOf } from "../../store/shared-ids.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import type { TrialLimits } from "../options.js";
import { followWork } from "../recording/follow.js";
import { locateDecision } from "../references.js";

/** A trial that needs git for each of a hundred renames takes many seconds. */
const MOST_GIT_MERGES = 5;

export async function describeDecision(
  engine: Engine,
  ref: string,
  limits: TrialLimits = {},
): Promise<ExplainedDecision> {
  await followWork(engine);
  const { root, within } = await locateDecision(engine, ref);
  const draft = await Draft.of(engine, root);
  const decision = within(draft.graph);
  const original_id = await originalIdOf(engine.store.db, root.id, decision.id);
  // The trial may hand lines to other owners, which must not show in the decision itself.
  const stored = new DecisionGraph(draft.graph.all());
  const trial = await tryRemoval(engine, draft, decision, limits);
  return {
    ...explainDecision(stored, decision, draft.isGenerated, trial.reasons),
    ...(trial.isPartial && { partial: true }),
    ...(original_id && original_id !== decision.id && { original_id }),
  };
}

/** The others that a removal would take, in order, each with its reason. */
async function tryRemoval(
  engine: Engine,
  draft: Draft,
  target: DecisionRecord,
  { mostGitMerges = MOST_GIT_MERGES, signal }: TrialLimits,
): Promise<{ reasons: ImpactReason[]; isPartial?: boolean }> {
  if (target.status !== "live" || isOutside(target)) return { reasons: [] };
  if (draft.root.origin === "recorded") {
    const { settleOwnership } = await import("../correct/ownership.js");
    try {
      await settleOwnership(engine, draft, { target, include: [] });
    } catch (error) {
      // Work that is on another branch cannot be removed here.
      if (error instanceof RegraftError && error.code === "wrong_branch") return { reasons: [] };
      throw error;
    }
  }
  const { graph, takenBack: keep } = draft;
  const merging = draft.merging();
  let [gitMerges, isPartial] = [0, false];
  const { removed } = await planRemoval(graph, [target.id], {
    ...merging,
    keep,
    trees: {
      ...merging.trees,
      merge(sides) {
        gitMerges++;
        return merging.trees.merge(sides);
      },
    },
    shouldStop() {
      isPartial = gitMerges >= mostGitMerges || signal?.aborted === true;
      return isPartial;
    },
  });
  const reasons = [...removed.values()]
    .filter((reason) => reason !== null)
    .sort((a, b) => byPosition(graph.get(a.decision_id), graph.get(b.decision_id)));
  return { reasons, isPartial };
}
