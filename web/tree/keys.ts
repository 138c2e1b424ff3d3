import type { KeyboardEvent } from "react";
import { type Override, useActions } from "../data/actions.js";
import { whyNotCorrect } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { decisionDiff } from "../diff/sources.js";
import { MODES } from "../parts/modes.js";
import { useCollapsing } from "./collapsing.js";
import { NEW_ID } from "./fates.js";
import { isFold } from "./folds.js";
import type { Outline } from "./outline.js";
import { offersFor } from "./overrides.js";
import { ROW_HEIGHT } from "./rows.js";

/** The keys of an ARIA tree, and a letter for each thing that can be done to a decision. */
export function useTreeKeys({ rows: all, marks, search }: Outline) {
  const { view, update } = useView();
  const toggleRow = useCollapsing();
  const scene = useScene();
  const { select, correct, toggle } = useActions();

  return (event: KeyboardEvent<HTMLElement>) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const rows = all.filter(({ decision }) => decision.decision_id !== NEW_ID);
    const at = rows.findIndex(({ decision }) => decision.decision_id === view.selected);
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT);
    const go = (to: number) => {
      const next = rows[Math.max(0, Math.min(rows.length - 1, to))];
      if (next) select(next.decision.decision_id);
    };
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => go(at + 1),
      ArrowUp: () => go(at - 1),
      PageDown: () => go(at + page),
      PageUp: () => go(at - page),
      Home: () => go(0),
      End: () => go(rows.length),
    };

    const row = rows[at];
    if (row) {
      const { decision, isCollapsed, below } = row;
      keys.ArrowRight = () => (isCollapsed ? toggleRow(row) : below > 0 && go(at + 1));
      keys.ArrowLeft = () =>
        below > 0 && !isCollapsed && !search.result
          ? toggleRow(row)
          : decision.parent_id && select(decision.parent_id);
    }
    if (row && !isFold(row.decision.decision_id)) {
      const { decision } = row;
      const id = decision.decision_id;
      const override = (wanted: Override) =>
        offersFor(decision, marks?.get(id), scene).some(
          (offer) => offer.override === wanted && !offer.whyNot,
        ) && toggle(wanted, id);
      keys.d = () => update({ diff: decisionDiff(decision) });
      keys.i = () => override("include");
      keys.k = () => override("keep");
      keys.u = () => override("use");
      // While a correction is being written, a stray letter must not start another.
      const isFree = !scene.draft || scene.draft.target === id;
      for (const { key, mode } of MODES) {
        keys[key] = () => isFree && !whyNotCorrect(scene, decision) && correct(decision, mode);
      }
    }

    const action = keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
}
