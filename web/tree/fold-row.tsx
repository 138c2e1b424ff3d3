import { memo } from "react";
import { useView } from "../data/view.js";
import { useCollapsing } from "./collapsing.js";
import { Rails } from "./rails.js";
import { treeItem } from "./row.js";
import type { Row } from "./rows.js";

export const FoldRow = memo(function FoldRow({ row, top }: { row: Row; top: number }) {
  const { view } = useView();
  const toggle = useCollapsing();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/noStaticElementInteractions: the tree takes the keys
    <div {...treeItem(row, top, view.selected)} data-context onClick={() => toggle(row)}>
      <span className="id" />
      <Rails row={row} onToggle={() => toggle(row)} />
      <div className="text">
        <div>
          <span className="task">{row.decision.task}</span>
        </div>
        <div className="under">
          <span className="choice">{row.isCollapsed && row.decision.choice}</span>
        </div>
      </div>
    </div>
  );
});
