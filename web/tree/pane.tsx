import { ChevronsDownUp, ChevronsUpDown, Search } from "lucide-react";
import { useActions } from "../data/actions.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { Button } from "../parts/button.js";
import { focusOn } from "../shell/shortcuts.js";
import { isFold } from "./folds.js";
import { Legend } from "./legend.js";
import { useOutline } from "./outline.js";
import { Tree } from "./tree.js";

export function TreePane() {
  const { view, update } = useView();
  const { isLoading } = useScene();
  const { select } = useActions();
  const outline = useOutline();
  const { rows, marks, search } = outline;
  const { result, failure } = search;
  const branches = rows
    .filter(({ depth, below }) => depth > 0 && below > 0)
    .map(({ decision }) => decision.decision_id);
  const isFolded = view.collapsed.length > 0 || rows.some(({ isCollapsed }) => isCollapsed);

  return (
    <>
      <div className="toolbar">
        <label className="search">
          <Search aria-hidden />
          <input
            id="search"
            type="search"
            aria-label="Search text, code and files"
            placeholder="Search text, code and files"
            autoComplete="off"
            value={view.search}
            onChange={({ target }) => update({ search: target.value })}
            onKeyDown={async ({ key }) => {
              if (key !== "Enter" && key !== "ArrowDown") return;
              const best = view.search.trim() ? await search.best() : rows[0]?.decision.decision_id;
              if (!best) return;
              select(best);
              focusOn("tree");
            }}
          />
          {result ? (
            <output>
              {result.hasMore ? `best ${result.matches.size}` : `${result.matches.size} found`}
            </output>
          ) : search.isWaiting ? (
            <output>Searching…</output>
          ) : (
            <kbd>/</kbd>
          )}
        </label>
        <label className="toggle">
          <input
            type="checkbox"
            checked={marks ? outline.hideKept : view.showSuperseded}
            onChange={({ target: { checked } }) =>
              update(marks ? { hideKept: checked } : { showSuperseded: checked })
            }
          />
          {marks ? "Hide kept" : "Superseded"}
        </label>
        <Button
          look="quiet"
          icon={isFolded ? ChevronsUpDown : ChevronsDownUp}
          aria-label={isFolded ? "Expand all" : "Collapse all"}
          tip={isFolded ? "Expand all" : "Collapse all"}
          whyNot={isFolded || branches.length > 0 ? null : "No branch has decisions under it."}
          onClick={() =>
            update(
              isFolded
                ? { collapsed: [], unfolded: outline.folds }
                : { collapsed: branches.filter((id) => !isFold(id)), unfolded: [] },
            )
          }
        />
      </div>
      {failure && <p className="nothing" role="alert">{`${failure.message} ${failure.hint}`}</p>}
      {rows.length === 0 && (
        <p className="nothing">
          {isLoading || !result ? (
            "Loading the plan…"
          ) : result.isOnlySuperseded ? (
            <>
              Only superseded decisions match “{result.words}”.{" "}
              <Button onClick={() => update({ showSuperseded: true })}>Show superseded</Button>
            </>
          ) : (
            `No decision matches “${result.words}”. The search covers tasks, choices, replies, reasons, paths, commits and added lines.`
          )}
        </p>
      )}
      <Tree outline={outline} />
      <Legend isPreview={marks !== undefined} />
    </>
  );
}
