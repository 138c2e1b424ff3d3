import { type ComponentProps, memo } from "react";
import { matchElsewhere, placeWords, type SearchMatch } from "../../src/domain/search/found.js";
import { counted, listed } from "../../src/domain/text.js";
import type { JobStep } from "../../src/server/api.js";
import { useActions } from "../data/actions.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Button } from "../parts/button.js";
import { figure, tagsOf } from "../parts/words.js";
import { useCollapsing } from "./collapsing.js";
import { FateBadge } from "./fate-badge.js";
import { type Mark, NEW_ID } from "./fates.js";
import { Found } from "./found.js";
import { offersFor } from "./overrides.js";
import { Rails } from "./rails.js";
import { MAX_INDENT, type Row } from "./rows.js";
import { Why } from "./why.js";

export const rowId = (id: string) => `row-${id}`;

/** What each row has as an item of the tree, which holds the focus for all of them. */
export function treeItem(row: Row, top: number, selected: string | null): ComponentProps<"div"> {
  const id = row.decision.decision_id;
  return {
    id: rowId(id),
    className: "row",
    style: { top },
    role: "treeitem",
    "aria-level": row.depth + 1,
    "aria-posinset": row.place,
    "aria-setsize": row.siblings,
    "aria-expanded": row.below > 0 ? !row.isCollapsed : undefined,
    "aria-selected": id === selected,
    // A button that took the focus would lose it as soon as its row changed.
    onMouseDown(event) {
      if (!(event.target as Element).closest("button")) return;
      event.preventDefault();
      document.getElementById("tree")?.focus({ preventScroll: true });
    },
  };
}

interface Props {
  row: Row;
  top: number;
  mark: Mark | undefined;
  /** Of its step, while a correction runs. */
  state: JobStep["state"] | undefined;
  /** Where a search has found it. */
  matches: readonly SearchMatch[] | undefined;
}

/** Memoised, so that scrolling draws only the rows that come into sight. */
export const TreeRow = memo(function TreeRow({ row, top, mark, state, matches = [] }: Props) {
  const { view } = useView();
  const toggleRow = useCollapsing();
  const { plan, byId, draft, usable, job } = useScene();
  const { select, toggle } = useActions();
  const { decision, depth, below, reachedBelow, isCollapsed } = row;
  const { decision_id: id, plan_id, status, task, choice, files, cost } = decision;
  // In a fold, the row has another parent than the decision.
  const parent_id = byId.get(id)?.parent_id;

  const outcome = job?.result?.outcome;
  const isNew = outcome?.added.includes(id) || outcome?.replaced.some(({ by }) => by === id);
  const tags = [
    ...tagsOf(decision),
    parent_id && byId.get(parent_id)?.plan_id !== plan_id && "child plan",
    status !== "superseded" && isNew && "new",
    depth > MAX_INDENT && `depth ${depth}`,
    isCollapsed && `${figure(below)} more${reachedBelow > 0 ? `, ${reachedBelow} reached` : ""}`,
  ].filter((tag) => typeof tag === "string");
  const elsewhere = matchElsewhere(matches);
  // The choice of a commit, or of a record that names none, only repeats its task.
  const summary = choice === task ? listed(files, 3) : choice;

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/noStaticElementInteractions: the tree takes the keys
    <div
      {...treeItem(row, top, view.selected)}
      data-fate={mark?.fate}
      data-status={status}
      data-context={row.isContext}
      onClick={() => id !== NEW_ID && select(id)}
    >
      <span className="id">{id}</span>
      <Rails row={row} onToggle={() => toggleRow(row)} />
      <div className="text">
        <div>
          <span className="task">
            <Found text={task} matches={matches} />
          </span>
          {tags.map((tag) => (
            <span key={tag} className={tag === "new" ? "tag fresh" : "tag"}>
              {tag}
            </span>
          ))}
        </div>
        <div className="under">
          {mark && <Why mark={mark} />}
          <span className="choice">
            {elsewhere && `${placeWords(elsewhere)}: `}
            <Found
              text={elsewhere?.text ?? summary ?? (status === "open" ? "Not run yet" : "")}
              matches={matches}
            />
          </span>
        </div>
      </div>
      <span className="offers">
        {offersFor(decision, mark, { draft, usable }).map(({ override, label, whyNot }) => (
          <Button
            key={override}
            tabIndex={-1}
            whyNot={whyNot}
            onClick={(event) => {
              event.stopPropagation();
              toggle(override, id);
            }}
          >
            {label}
          </Button>
        ))}
      </span>
      {mark ? (
        <FateBadge fate={mark.fate} state={state} />
      ) : (
        <span className="facts">
          <span>{files.length > 0 && counted(files.length, "file")}</span>
          {plan.cost !== null && (
            <span title="Credits, of 1,000 tokens each">
              {cost !== null && `${figure(cost)} cr`}
            </span>
          )}
        </span>
      )}
    </div>
  );
});
