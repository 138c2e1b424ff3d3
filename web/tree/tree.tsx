import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useRef } from "react";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Arcs } from "./arcs.js";
import { FoldRow } from "./fold-row.js";
import { isFold } from "./folds.js";
import { useTreeKeys } from "./keys.js";
import type { Outline } from "./outline.js";
import { rowId, TreeRow } from "./row.js";
import { ROW_HEIGHT } from "./rows.js";

/** Only the rows in sight exist, and the selected one, which a screen reader is pointed at. */
export function Tree({ outline }: { outline: Outline }) {
  const { rows, indexOf, marks, progress } = outline;
  const { words, matches } = outline.search.result ?? {};
  const { selected } = useView().view;
  const { draft, preview } = useScene();
  const scroller = useRef<HTMLDivElement>(null);
  const at = indexOf.get(selected ?? "");
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    rangeExtractor(range) {
      const inSight = defaultRangeExtractor(range);
      if (at === undefined || inSight.includes(at)) return inSight;
      return [...inSight, at].sort((a, b) => a - b);
    },
  });

  // It follows the user's own moves, and holds still when a plan grows by itself.
  const move = `${selected} ${at === undefined} ${words} ${marks && outline.hideKept}`;
  const follow = useEffectEvent((_move: string) => {
    if (at !== undefined) list.scrollToIndex(at);
    else if (matches) list.scrollToIndex(indexOf.get(matches.keys().next().value ?? "") ?? 0);
  });
  useEffect(() => follow(move), [move]);

  return (
    <div
      id="tree"
      ref={scroller}
      className="tree"
      role="tree"
      aria-label="Decisions"
      aria-busy={draft !== null && (preview.isLoading || preview.isPlaceholderData)}
      aria-activedescendant={selected && at !== undefined ? rowId(selected) : undefined}
      tabIndex={0}
      onKeyDown={useTreeKeys(outline)}
    >
      <div className="rows" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          const id = row?.decision.decision_id ?? "";
          if (row && isFold(id)) return <FoldRow key={id} row={row} top={start} />;
          const about = {
            mark: marks?.get(id),
            state: progress?.get(id),
            matches: matches?.get(id),
          };
          return row && <TreeRow key={id} row={row} top={start} {...about} />;
        })}
        {list.range && <Arcs outline={outline} {...list.range} />}
      </div>
    </div>
  );
}
