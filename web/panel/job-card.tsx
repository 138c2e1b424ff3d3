import { CircleCheck, CircleStop, CircleX, FileDiff, LoaderCircle, Square } from "lucide-react";
import { useEffect, useRef } from "react";
import { outcomeWords } from "../../src/domain/correction/outcome.js";
import type { Job, JobKind } from "../../src/server/api.js";
import { isLost } from "../data/job.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";
import { attemptDiff } from "../diff/sources.js";
import { Button } from "../parts/button.js";
import { Warnings } from "../parts/note.js";
import { CardHead } from "../parts/section.js";
import { CHECK_WORDS, costWords, modeWord } from "../parts/words.js";
import { focusOn } from "../shell/shortcuts.js";
import { FilesOutcome } from "./files-outcome.js";
import { JobFailure } from "./job-failure.js";
import { Caveats, Touched } from "./result.js";
import { Steps } from "./steps.js";
import { Subject } from "./subject.js";

const CORRECTION = { running: "Correcting", done: "Corrected", noun: "The correction" };
const TITLES: Record<JobKind, typeof CORRECTION> = {
  correct: CORRECTION,
  retry: CORRECTION,
  resume: { running: "Running the open decisions", done: "The plan has run", noun: "The run" },
  undo: { running: "Undoing", done: "Correction undone", noun: "The undo" },
  redo: { running: "Restoring", done: "Correction restored", noun: "The restore" },
  apply: { running: "Applying", done: "Applied", noun: "The apply" },
};

function headOf({ kind, state, failure }: Job) {
  const { running, done, noun } = TITLES[kind];
  if (state !== "ended") {
    return {
      Icon: LoaderCircle,
      tone: "spin",
      title: `${state === "running" ? running : "Stopping"}…`,
    };
  }
  if (!failure) return { Icon: CircleCheck, tone: "good", title: done };
  if (failure.code === "unreachable") {
    return { Icon: CircleStop, tone: "warn", title: `${noun} was interrupted` };
  }
  return failure.code === "interrupted"
    ? { Icon: CircleStop, tone: "muted", title: `${noun} was stopped` }
    : { Icon: CircleX, tone: "bad", title: `${noun} failed` };
}

/** Work that is under way, and then how it ended. */
export function JobCard({ job }: { job: Job }) {
  const { control } = useScene();
  const { id, state } = job;
  const { Icon, tone, title } = headOf(job);
  const isEnded = state === "ended";

  // Stop and Retry go away once they have done their work, and the focus would go with them.
  const card = useRef<HTMLElement>(null);
  const stage = `${id} ${state}`;
  useEffect(() => {
    if (stage && document.activeElement === document.body) {
      card.current?.focus({ preventScroll: true });
    }
  }, [stage]);
  const close = () => {
    control.dismiss();
    focusOn("tree");
  };

  return (
    <section className="card" aria-label="Work" tabIndex={-1} ref={card}>
      <CardHead onClose={isEnded && !isLost(job) ? close : undefined}>
        <Icon className={tone} aria-hidden />
        {title}
      </CardHead>
      <JobSubject job={job} />
      {isEnded ? <Ended job={job} /> : <Running job={job} />}
    </section>
  );
}

/** The correction that is made, undone or restored. */
function JobSubject({ job: { report, result, correction_id, outcome } }: { job: Job }) {
  const { corrections } = useScene();
  const named = corrections.find((it) => correction_id && it.correction_id === correction_id);
  const subject = report ?? named;
  if (!subject) return null;
  const done = result?.status === "applied" ? result : undefined;
  const fates = done?.outcome ?? outcome;
  const facts = [
    `${modeWord(subject.mode)} ${subject.target_decision_id}`,
    done?.strategy === "in-place" && "in place",
    fates && outcomeWords(fates),
    done && done.cost !== null && costWords(done.cost, done.cost_usd),
    done && CHECK_WORDS[done.verify],
  ];
  return <Subject guidance={subject.guidance} facts={facts} />;
}

function Running({ job }: { job: Job }) {
  const { control } = useScene();
  const { kind, state, warnings } = job;
  return (
    <>
      {(kind === "correct" || kind === "retry" || kind === "resume") && (
        <div className="actions">
          <Button
            look="danger"
            icon={Square}
            whyNot={state === "stopping" ? "The running steps are being stopped." : null}
            onClick={control.stop}
          >
            Stop
          </Button>
          <small>It goes on if you close this tab.</small>
        </div>
      )}
      <Steps job={job} />
      <Warnings warnings={warnings} />
    </>
  );
}

function Ended({ job }: { job: Job }) {
  const { update } = useView();
  const { kind, report, result, failure, warnings } = job;
  const attempt = result?.status === "applied" && result.attempt_id;
  return (
    <>
      {attempt && report && (
        <div className="actions">
          <Button icon={FileDiff} onClick={() => update({ diff: attemptDiff(report, attempt) })}>
            See what changed
          </Button>
        </div>
      )}
      {failure && kind !== "apply" ? (
        <JobFailure job={job} failure={failure} />
      ) : (
        <FilesOutcome job={job} />
      )}
      <Caveats result={{ ...result, warnings }} isComplete={Boolean(attempt)} />
      {attempt && report && <Touched result={result} mode={report.mode} />}
      <Steps job={job} hasFailed={failure !== undefined} />
    </>
  );
}
