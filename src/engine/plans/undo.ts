import { pathsOf } from "../domain/change.js";
import { present, ValueError } from "../domain/errors.js";
import type { DecisionGraph } from "../domain/graph.js";
import type { Node } from "../domain/node.js";
import type { RunResult } from "../domain/plan.js";
import { History } from "../domain/revision.js";
import { listed } from "../domain/text.js";
import { setInForce } from "../store/corrections.js";
import type { Root } from "../store/plans.js";
import { listRevisions, type RevisionRow } from "../store/revisions.js";
import { Draft } from "./draft.js";
import type { Engine } from "./engine.js";
import { findPlan } from "./lookup.js";
import type { UndoOptions } from "./options.js";
import { assertChangeable, asWriter } from "./plan-lock.js";
import { describePlan } from "./plan-views.js";
import { rewind } from "./rewind.js";

/** The revision to take back, and the one to return to. */
type Span = [from: number, to: number];

type ChooseSpan = (revisions: readonly RevisionRow[], history: History, root: Root) => Span;

/** Takes back the newest correction in force, or with `to` all that came after a revision. */
export function undo(
  engine: Engine,
  ref: string | undefined,
  { to }: UndoOptions,
): Promise<RunResult> {
  return travel(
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
export function redo(engine: Engine, ref: string | undefined): Promise<RunResult> {
  return travel(engine, ref, "redo", (_revisions, { lastUndo }, { id: plan_id }) => {
    if (lastUndo !== undefined) return [lastUndo, lastUndo - 1];
    throw new ValueError(
      "Nothing was undone since the last correction, so there is nothing to redo.",
      { code: "nothing_to_redo", plan_id },
    );
  });
}

async function travel(
  engine: Engine,
  ref: string | undefined,
  kind: "undo" | "redo",
  choose: ChooseSpan,
  discards = false,
): Promise<RunResult> {
  const { plan } = await findPlan(engine, ref);
  return asWriter(engine, plan.root_id, kind === "undo" ? "an undo" : "a redo", async (root) => {
    assertChangeable(engine, root);
    const revisions = await listRevisions(engine.store.db, root.id);
    const history = new History(revisions);
    const [from, to] = choose(revisions, history, root).map((number) =>
      present(revisions[number - 1], `revision ${number}`),
    ) as [RevisionRow, RevisionRow];

    const draft = await Draft.of(engine, root);
    const had = draft.graph.live();
    const warnings = await rewind(engine, draft, kind, from, to);
    if (discards) warnings.push(...discardWarnings(had, draft.graph));

    const [before, after] = [history.inForceAt(revisions.length), history.inForceAt(to.number)];
    const [only, ...more] = [...before, ...after].filter(
      (id) => before.includes(id) !== after.includes(id),
    );
    await draft.publish(
      {
        kind,
        restores: to.number,
        correction_id: more.length === 0 ? only : undefined,
        verify: draft.tree === to.tree ? to.verify : "not_run",
      },
      (tx) => setInForce(tx, root.id, after),
    );
    return { ...(await describePlan(engine, root.id)), warnings };
  });
}

function discardWarnings(had: readonly Node[], graph: DecisionGraph): string[] {
  const gone = had.filter(({ id }) => graph.get(id).status !== "live");
  const files = [...new Set(gone.flatMap(({ changes }) => pathsOf(changes)))];
  if (files.length === 0) return [];
  const ids = listed(
    gone.map(({ id }) => id),
    10,
  );
  return [`Discarded ${ids}, which changed ${listed(files, 10)}. A redo brings that back.`];
}
