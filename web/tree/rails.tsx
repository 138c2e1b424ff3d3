import { ChevronDown, ChevronRight } from "lucide-react";
import { isFold } from "./folds.js";
import { MAX_INDENT, ROW_HEIGHT, type Row } from "./rows.js";

const STEP = 20;
const BEND = 8;
/** The height of a row's first line, where its node sits. */
export const NODE_Y = 16;

const xOf = (level: number) => STEP * level + STEP / 2;

/** A row's part of the tree's lines, and its node, which collapses a branch. */
export function Rails({ row, onToggle }: { row: Row; onToggle(): void }) {
  const { depth, rails, below, isCollapsed } = row;
  const { decision_id: id, task } = row.decision;
  const level = Math.min(depth, MAX_INDENT);
  const x = xOf(level);
  let path = "";
  for (let at = 0; at < level; at++) if (rails & (1 << at)) path += `M${xOf(at)} 0V${ROW_HEIGHT}`;
  if (level > 0) path += `M${x - STEP} 0V${NODE_Y - BEND}q0 ${BEND} ${BEND} ${BEND}H${x}`;
  if (below > 0 && !isCollapsed) {
    path += `M${depth < MAX_INDENT ? x : x - STEP} ${depth < MAX_INDENT ? NODE_Y : 0}V${ROW_HEIGHT}`;
  }
  const Chevron = isCollapsed ? ChevronRight : ChevronDown;

  return (
    <span className="rails">
      <svg width={STEP * (level + 1)} height={ROW_HEIGHT} aria-hidden="true">
        <path d={path} />
        {below === 0 && <circle cx={x} cy={NODE_Y} r={4} />}
      </svg>
      {below > 0 && (
        <button
          type="button"
          tabIndex={-1}
          aria-label={`${isCollapsed ? "Expand" : "Collapse"} ${isFold(id) ? task : id}`}
          onClick={(event) => {
            event.stopPropagation();
            onToggle();
          }}
        >
          <Chevron aria-hidden />
        </button>
      )}
    </span>
  );
}
