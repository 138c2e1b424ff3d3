import { useView } from "../data/view.js";
import { isFold } from "./folds.js";
import type { Row } from "./rows.js";

/** Gives a function that expands a collapsed row, and collapses any other. */
export function useCollapsing() {
  const { view, update } = useView();
  return ({ decision: { decision_id: id }, isCollapsed }: Row) => {
    const listing = (ids: string[], isListed: boolean) =>
      ids.filter((other) => other !== id).concat(isListed ? id : []);
    // A fold cannot close over the selection, so it takes it.
    if (isFold(id)) update({ unfolded: listing(view.unfolded, isCollapsed), selected: id });
    else update({ collapsed: listing(view.collapsed, !isCollapsed) });
  };
}
