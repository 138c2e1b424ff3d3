import { FileDiff, RotateCw } from "lucide-react";
import type { CorrectionEntry, CorrectionResult } from "../../src/domain/correction/correction.js";
import { attemptStanding } from "../../src/domain/correction/standing.js";
import { useActions } from "../data/actions.js";
import { whyNotCorrect } from "../data/obstacles.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { attemptDiff } from "../diff/sources.js";
import { Button } from "../parts/button.js";
import { Cause, Note } from "../parts/note.js";
import { CardHead, Section } from "../parts/section.js";
import { CHECK_WORDS, costWords, modeWord, timeWords } from "../parts/words.js";
import { standingOf } from "../shell/history.js";
import { Caveats, Touched } from "./result.js";
import { Subject } from "./subject.js";

type AttemptRecord = CorrectionEntry["attempts"][number];

/** One correction of the history, with each of its attempts. */
export function EntryCard({ entry }: { entry: CorrectionEntry }) {
  const { update } = useView();
  const scene = useScene();
  const { retry } = useActions();
  const { mode, target_decision_id, status, attempts, include, keep, undone_at } = entry;
  const { word, Icon, tone } = standingOf(entry, scene.job);
  const complete = attempts.find(({ success }) => success);
  const facts = [
    timeWords(entry.created_at),
    undone_at ? `undone ${timeWords(undone_at)}` : word,
    include.length > 0 && `included ${include.join(", ")}`,
    keep.length > 0 && `kept ${keep.join(", ")}`,
  ];

  return (
    <section className="card" aria-label="Past correction">
      <CardHead onClose={() => update({ entry: null })}>
        <Icon className={tone} aria-hidden />
        {modeWord(mode)} {target_decision_id}
      </CardHead>
      <Subject guidance={entry.guidance} facts={facts} />
      <div className="actions">
        {complete && (
          <Button
            icon={FileDiff}
            onClick={() => update({ diff: attemptDiff(entry, complete.attempt_id) })}
          >
            See what changed
          </Button>
        )}
        {(status === "failed" || status === "cancelled") && (
          <Button
            icon={RotateCw}
            whyNot={whyNotCorrect(scene, scene.byId.get(target_decision_id))}
            onClick={() => retry(entry)}
          >
            Preview and retry
          </Button>
        )}
      </div>
      {attempts
        .map((attempt, at) => <Attempt key={attempt.id} {...{ entry, attempt }} number={at + 1} />)
        .reverse()}
    </section>
  );
}

function Attempt(props: { entry: CorrectionEntry; attempt: AttemptRecord; number: number }) {
  const { entry, attempt, number } = props;
  const result = attempt.details as Partial<CorrectionResult>;
  const { error_message, cost, verify, strategy } = result;
  const standing = attemptStanding(attempt);
  const facts = [
    timeWords(attempt.started_at),
    strategy === "in-place" && "in place",
    typeof cost === "number" && costWords(cost),
    verify && CHECK_WORDS[verify],
  ];
  return (
    <>
      <Section title={`Attempt ${number}: ${standing}`}>
        <small>{facts.filter(Boolean).join(" · ")}</small>
        {error_message && standing !== "stopped" && (
          <Note tone="error">
            <Cause message={error_message} />
          </Note>
        )}
      </Section>
      <Caveats result={result} isComplete={standing === "complete"} />
      <Touched result={result} mode={entry.mode} />
    </>
  );
}
