// Undo and redo. Both are one operation: it turns one revision back into another, and rebases the
// work that was done since.

import { pathsOf, reversed } from "../../domain/change.js";
import type { UndoResult } from "../../domain/correction/correction.js";
import { leavesStandIn } from "../../domain/correction/modes.js";
import { outcomeOf, statusesOf } from "../../domain/correction/outcome.js";
import { forecastReviews } from "../../domain/correction/reviews.js";
import { checksByHand } from "../../domain/correction/warnings.js";
import { byPosition, type DecisionRecord, placementOf } from "../../domain/decision/decision.js";
import { reasonWords } from "../../domain/decision/links.js";
import { present, RegraftError, ValueError } from "../../domain/errors.js";
import { History, planUndo } from "../../domain/plan/revisions.js";
import { Rebase } from "../../domain/rebase/rebase.js";
import { replay } from "../../domain/rebase/replay.js";
import { listed } from "../../domain/text.js";
import { listCorrections, setInForce } from "../../store/corrections.js";
import { firstChanges } from "../../store/decisions.js";
import { loadGraph } from "../../store/graph.js";
import type { Root } from "../../store/plans.js";
import { listRevisions, type RevisionRow } from "../../store/revisions.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { assertChangeable, withPlanLock } from "../locks.js";
import { findPlan } from "../lookup.js";
import type { UndoOptions } from "../options.js";
import { assertOnBranchOf } from "./on-branch.js";
import { describePlan } from "./status.js";

/** The revision to take back, and the one to return to. */
type Span = [from: number, to: number];

type ChooseSpan = (revisions: readonly RevisionRow[], history: History, root: Root) => Span;

/** Takes back the newest correction in force, or with `to` all that came after a revision. */
export function undo(
  engine: Engine,
  ref: string | undefined,
  { to }: UndoOptions,
): Promise<UndoResult> {
  return restoreRevision(
    engine,
    ref,
    "undo",
    (revisions, history, { id: plan_id }) => {
      const newest = revisions.length;
      if (to !== undefined) {
        if (Number.isInteger(to) && to >= 1 && to < newest) return [newest, to];
        throw new ValueError(`The plan is at revision ${newest}, and ${to} is not one before it.`, {
          code: "unknown_revision",
          plan_id,
        });
      }
      const last = history.inForceAt(newest).at(-1);
      const made = revisions.find(
        ({ kind, correction_id }) => kind === "correction" && correction_id === last,
      );
      if (made) return [made.number, made.number - 1];
      throw new ValueError("No correction is in force, so there is nothing to undo.", {
        code: "nothing_to_undo",
        plan_id,
      });
    },
    to !== undefined,
  );
}

/** Takes back the last undo. */
export function redo(engine: Engine, ref: string | undefined): Promise<UndoResult> {
  return restoreRevision(engine, ref, "redo", (_revisions, { lastUndo }, { id: plan_id }) => {
    if (lastUndo !== undefined) return [lastUndo, lastUndo - 1];
    throw new ValueError(
      "Nothing was undone since the last correction, so there is nothing to redo.",
      { code: "nothing_to_redo", plan_id },
    );
  });
}

async function restoreRevision(
  engine: Engine,
  ref: string | undefined,
  kind: "undo" | "redo",
  choose: ChooseSpan,
  discards = false,
): Promise<UndoResult> {
  const { plan } = await findPlan(engine, ref);
  return withPlanLock(
    engine,
    plan.root_id,
    kind === "undo" ? "an undo" : "a redo",
    async (root) => {
      assertChangeable(engine, root);
      const revisions = await listRevisions(engine.store.db, root.id);
      const history = new History(revisions);
      const [from, to] = choose(revisions, history, root).map((number) =>
        present(revisions[number - 1], `revision ${number}`),
      ) as [RevisionRow, RevisionRow];

      const [before, after] = [history.inForceAt(revisions.length), history.inForceAt(to.number)];
      const changing = [...before, ...after].filter(
        (id) => before.includes(id) !== after.includes(id),
      );
      const [only, ...more] = changing;
      for (const id of root.origin === "recorded" ? changing : [])
        await assertOnBranchOf(engine, root, id, "make a new correction here");

      const draft = await Draft.of(engine, root);
      const had = draft.graph.live();
      const statuses = statusesOf(draft.graph);
      const warnings = await restoreInDraft(engine, draft, kind, from, to);
      if (discards) warnings.push(...discardWarnings(had, draft));

      if (kind === "undo" && !discards && only) await reverseUsedWork(engine, draft, only);
      const outcome = outcomeOf(statuses, draft.graph, {
        standIns: await standInsOf(engine, root, revisions),
      });
      await draft.publish(
        {
          kind,
          restores: to.number,
          correction_id: more.length === 0 ? only : undefined,
          verify: draft.tree === to.tree ? to.verify : "not_run",
        },
        (tx) => setInForce(tx, root.id, after),
      );
      return { ...(await describePlan(engine, root.id)), outcome, warnings };
    },
  );
}

/** The decisions that removals have left in the place of their targets. */
async function standInsOf({ store }: Engine, root: Root, revisions: readonly RevisionRow[]) {
  const removals = (await listCorrections(store.db, { root_id: root.id }))
    .filter(({ mode }) => leavesStandIn(mode))
    .map(({ correction_id }) => correction_id);
  return revisions.flatMap(({ correction_id, decision_id }) =>
    correction_id && decision_id && removals.includes(correction_id) ? decision_id : [],
  );
}

/**
 * A correction that used later decisions has just been undone, so they are live again. Their work was
 * the correction, so it is taken back too, by one more decision, as `git revert` would.
 */
async function reverseUsedWork({ store, files }: Engine, draft: Draft, id: string): Promise<void> {
  const [correction] = await listCorrections(store.db, { id });
  const used = draft.graph.live().filter((it) => correction?.use.includes(it.id));
  const [first] = used;
  if (!first) return;
  const { made, left } = await replay(
    await files.trees.list(draft.tree),
    used.toReversed().flatMap(({ changes }) => reversed(changes)),
    files.merger.merge,
  );
  if (left.length > 0) {
    throw new RegraftError(
      "conflict",
      `Later work has edited what the correction changed in ${listed(pathsOf(left))}, so the undo would lose it.`,
      {
        plan_id: draft.root.id,
        hint: "Make a new correction instead.",
      },
    );
  }
  const task = `Take back ${listed(used.map((it) => it.id))}`;
  await draft.addWithoutStep(
    first.id,
    { kind: "reversal", task },
    "Undone with the correction that used it",
    made,
  );
}

function discardWarnings(had: readonly DecisionRecord[], { graph, root }: Draft): string[] {
  const gone = had.filter(({ id }) => graph.get(id).status !== "live");
  const files = [...new Set(gone.flatMap(({ changes }) => pathsOf(changes)))];
  if (files.length === 0) return [];
  const ids = listed(
    gone.map(({ id }) => id),
    10,
  );
  return [
    `Discarded ${ids}, which changed ${listed(files, 10)}. \`agents plan redo ${root.id}\` brings that back.`,
  ];
}

/**
 * Turns revision `from` back into revision `to` within a draft, and merges the work that was done
 * since on top. It calls no actor, and gives warnings for what a review would have looked at.
 */
export async function restoreInDraft(
  { store, files }: Engine,
  draft: Draft,
  kind: "undo" | "redo",
  from: RevisionRow,
  to: RevisionRow,
): Promise<string[]> {
  const { graph, root, isGenerated } = draft;
  const graphAt = ({ number }: RevisionRow) => loadGraph(store.db, root.id, number);
  const { restored, retired, later, blockers } = planUndo(
    graph,
    await graphAt(from),
    await graphAt(to),
  );
  const refuse = (decision_id: string, why: string) =>
    new RegraftError(
      "conflict",
      `${decision_id} was made since, and ${why}, so the ${kind} would lose it.`,
      {
        plan_id: root.id,
        decision_id,
        hint: `To discard all later work too, run \`agents plan undo ${root.id} --to ${to.number}\`. Or make a new correction.`,
      },
    );
  const [blocker] = blockers;
  if (blocker) throw refuse(blocker.decision_id, reasonWords(blocker));

  const isLater = new Set(later);
  const isSpared = (decision: DecisionRecord) => !isLater.has(decision);
  const toCheck = forecastReviews(graph, retired, { isSpared, isGenerated, recomputes: false });

  const { trees, merger } = files;
  const rebase = new Rebase(
    merger.merge,
    await trees.diff(from.tree, to.tree),
    merger.treeMerger(from.tree),
  );
  for (const { id, changes } of later) {
    const picked = await rebase.pick(changes);
    if ("conflicts" in picked) {
      throw refuse(
        id,
        `its edit of ${listed(picked.conflicts.map(({ path }) => path))} would not merge`,
      );
    }
    if (picked.changes !== changes)
      restored.set(id, { ...placementOf(graph.get(id)), changes: picked.changes });
  }
  let tree = await trees.update(draft.tree, rebase.files);
  let position = [...restored.values()].reduce(
    (last, it) => Math.max(last, it.position ?? 0),
    graph.lastPosition,
  );

  // Even `--to` discards none of the user's own changes. They go on top, as they were first made.
  for (const { id } of retired.filter((decision) => decision.kind === "outside").sort(byPosition)) {
    const { made, left } = await replay(
      await trees.list(tree),
      await firstChanges(store.db, root.id, id),
      merger.merge,
    );
    if (left.length > 0) {
      throw new RegraftError(
        "conflict",
        `${id} holds your own edits of ${listed(pathsOf(left))}, which would not merge.`,
        {
          plan_id: root.id,
          decision_id: id,
          hint: "Go back to a later revision, or make a correction, which brings such edits over.",
        },
      );
    }
    const place = {
      status: "live",
      replaced_by: null,
      position: ++position,
      changes: made,
    } as const;
    restored.set(id, { ...(restored.get(id) ?? placementOf(graph.get(id))), ...place });
    tree = await trees.patch(tree, made);
  }
  await draft.restore(restored, tree);
  return checksByHand(toCheck.filter(({ link }) => link !== "child"));
}
