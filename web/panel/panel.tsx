import { MousePointerClick } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { keyOf } from "../shell/history.js";
import { CorrectionForm } from "./correction-form.js";
import { DecisionCard } from "./decision-card.js";
import { ElsewhereCard } from "./elsewhere-card.js";
import { EntryCard } from "./entry-card.js";
import { JobCard } from "./job-card.js";
import { Unsent } from "./unsent.js";

/** A stack of cards, the most pressing first. */
export function Panel() {
  const { view } = useView();
  const { job, draft, selected, corrections, elsewhere } = useScene();
  const opened = corrections.find((other) => keyOf(other) === view.entry);
  // A correction has one card at a time, and so one way to retry.
  const hasCard = opened === elsewhere || view.entry === job?.report?.correction_id;
  const entry = hasCard ? undefined : opened;
  const isApart = selected && selected.decision_id !== draft?.target;

  const pane = useRef<HTMLElement>(null);
  // A result is long, so a decision that the user selects below one is brought into sight.
  const isResultShown = entry !== undefined || job?.state === "ended";
  const isPicked = isResultShown && view.selected !== job?.result?.new_decisions[0];
  const showSelected = useEffectEvent(() => {
    if (draft) return;
    if (isPicked) pane.current?.querySelector("article")?.scrollIntoView();
    else pane.current?.scrollTo(0, 0);
  });
  useEffect(() => {
    if (view.selected) showSelected();
  }, [view.selected]);
  const subject = `${job?.id} ${elsewhere?.correction_id} ${view.entry} ${draft?.target}`;
  useEffect(() => {
    if (subject) pane.current?.scrollTo(0, 0);
  }, [subject]);

  return (
    <aside className="panel" aria-label="Details" ref={pane}>
      {job && <JobCard job={job} />}
      {elsewhere && <ElsewhereCard entry={elsewhere} />}
      {entry && <EntryCard entry={entry} />}
      {draft && <CorrectionForm key={draft.target} draft={draft} />}
      <Unsent />
      {isApart && <DecisionCard key={`of ${selected.decision_id}`} decision={selected} />}
      {!job && !elsewhere && !entry && !draft && !selected && (
        <div className="invitation">
          <MousePointerClick aria-hidden />
          <h2>Which decision was wrong?</h2>
          <p>
            Select one to see why it was made and what builds on it. Before a correction runs, the
            tree shows what goes and what stays.
          </p>
        </div>
      )}
    </aside>
  );
}
