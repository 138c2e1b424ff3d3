import { counted } from "../../src/domain/text.js";
import type { JobStep, Progress } from "../../src/server/api.js";
import { Capped } from "../parts/capped.js";
import { STEP_LOOKS } from "../parts/step-looks.js";
import { costWords, figure } from "../parts/words.js";

/** While a job runs, older steps give way to the newest few. */
const MOST_LIVE = 8;

export function Steps({ job, hasFailed }: { job: Progress; hasFailed?: boolean }) {
  const { steps, state, waiting } = job;
  if (steps.length === 0) return null;
  if (state === "ended") {
    return (
      <details open={hasFailed && steps.length <= MOST_LIVE}>
        <summary>{counted(steps.length, "step")}</summary>
        <Capped items={steps} most={50} className="steps">
          {(step) => <Step step={step} />}
        </Capped>
      </details>
    );
  }
  const running = steps.filter((step) => step.state === "running").length;
  const spent = steps.reduce((sum, { cost }) => sum + (cost ?? 0), 0);
  const shown = steps.filter(
    (step, at) => step.state === "running" || at >= steps.length - MOST_LIVE,
  );
  return (
    <div>
      <Capped items={shown} most={50} className="steps">
        {(step) => <Step step={step} />}
      </Capped>
      <small role="status">
        {steps.length - running} done · {running} running · {waiting} waiting
        {spent > 0 && ` · ${costWords(spent)}`}
      </small>
    </div>
  );
}

function Step({ step: { id, state, title, detail, cost } }: { step: JobStep }) {
  const [Icon, tone] = STEP_LOOKS[state];
  return (
    <>
      <Icon className={tone} role="img" aria-label={state} />
      <span>
        <span className="title">{title}</span>
        <small>
          <span className="id">{id}</span>
          {id && detail && " · "}
          {detail}
        </small>
      </span>
      {cost !== null && <small>{figure(cost)} cr</small>}
    </>
  );
}
