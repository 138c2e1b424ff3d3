import { useMemo } from "react";
import type { LinkKind } from "../../src/domain/decision/links.js";
import { useScene } from "../data/scene.js";
import type { Fate } from "./fates.js";
import type { Outline } from "./outline.js";
import { NODE_Y } from "./rails.js";
import { ROW_HEIGHT } from "./rows.js";

const EDGE = 44;
const LANE = 7;
const LANES = 4;
const BEND = 8;
const MOST_DRAWN = 80;

/** From the row that is depended on, to the row that depends on it. */
interface Arc {
  from: number;
  to: number;
  isHard: boolean;
  fate?: Fate;
}

interface Props {
  outline: Outline;
  startIndex: number;
  endIndex: number;
}

/** The links of the preview, or else of the selection. The rails already show `child` links. */
export function Arcs({ outline: { indexOf, marks }, startIndex, endIndex }: Props) {
  const { explained } = useScene();
  const arcs = useMemo(() => {
    const found = new Map<string, Arc>();
    const add = (source: string, dependent: string, link: LinkKind, fate?: Fate) => {
      const [from, to] = [indexOf.get(source), indexOf.get(dependent)];
      if (from === undefined || to === undefined || link === "child" || link === "included") return;
      const key = `${from} ${to}`;
      const isHard = link === "declared" || link === "conflict" || found.get(key)?.isHard === true;
      found.set(key, { from, to, isHard, fate });
    };
    for (const { reason, fate } of marks?.values() ?? []) {
      if (reason) add(reason.via, reason.decision_id, reason.link, fate);
    }
    if (!marks && explained) {
      const id = explained.decision_id;
      for (const { decision_id, link } of explained.links) add(decision_id, id, link);
      for (const { decision_id, link } of explained.dependents) add(id, decision_id, link);
    }
    return [...found.values()];
  }, [indexOf, marks, explained]);

  const lanes = useMemo(() => lanesOf(arcs), [arcs]);

  // Each is cut just out of sight, where the links of a lane become one and the same line.
  const clamp = (index: number) => Math.max(startIndex - 8, Math.min(endIndex + 8, index));
  const drawn = new Map<string, Arc>();
  for (const arc of arcs) {
    const [from, to] = [clamp(arc.from), clamp(arc.to)];
    if (from === to || drawn.size >= MOST_DRAWN) continue;
    drawn.set(pathOf(from, to, lanes.get(laneKey(arc)) ?? 0), { ...arc, to });
  }

  return (
    <svg className="arcs" aria-hidden="true">
      {[...drawn].reverse().map(([path, { to, isHard, fate }]) => (
        <g key={path} data-fate={fate}>
          <path d={path} className={isHard ? undefined : "soft"} />
          <path d={`M${EDGE - 4} ${yOf(to) - 3.5}l4 3.5l-4 3.5`} />
        </g>
      ))}
    </svg>
  );
}

/**
 * The links of one strength that leave one decision share a lane, and read as one branching line.
 * The shortest lines lie innermost, and two lie on each other only when no lane is free.
 */
function lanesOf(arcs: readonly Arc[]): Map<string, number> {
  const spans = new Map<string, { top: number; bottom: number }>();
  for (const arc of arcs) {
    const { top = arc.from, bottom = arc.from } = spans.get(laneKey(arc)) ?? {};
    spans.set(laneKey(arc), { top: Math.min(top, arc.to), bottom: Math.max(bottom, arc.to) });
  }
  const shortestFirst = [...spans].sort(([, a], [, b]) => a.bottom - a.top - (b.bottom - b.top));
  const taken = Array.from({ length: LANES - 1 }, () => [] as boolean[]);
  const lanes = new Map<string, number>();
  for (const [key, { top, bottom }] of shortestFirst) {
    const lane = taken.findIndex((rows) => !rows.slice(top, bottom + 1).includes(true));
    const rows = taken[lane];
    if (rows) for (let row = top; row <= bottom; row++) rows[row] = true;
    lanes.set(key, rows ? lane : LANES - 1);
  }
  return lanes;
}

const laneKey = ({ from, isHard }: Arc) => `${from} ${isHard}`;
const yOf = (index: number) => index * ROW_HEIGHT + NODE_Y;

function pathOf(from: number, to: number, lane: number): string {
  const x = EDGE - 14 - lane * LANE;
  const bend = to > from ? BEND : -BEND;
  const out = `M${EDGE} ${yOf(from)}H${x + BEND}q${-BEND} 0 ${-BEND} ${bend}`;
  return `${out}V${yOf(to) - bend}q0 ${bend} ${BEND} ${bend}H${EDGE}`;
}
