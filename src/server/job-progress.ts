import { listed } from "../domain/text.js";
import type { ProgressEvent, StepKind } from "../index.js";
import type { JobStep, Progress } from "./api.js";

const VERBS: Partial<Record<StepKind, string>> = {
  amend: "Fix",
  edit: "Edit",
  redo: "Redo",
  merge: "Merge",
  repair: "Repair",
  review: "Review",
};

export function progressAfter(events: readonly ProgressEvent[]): Progress {
  const progress: Progress = { state: "running", steps: [], waiting: 0, warnings: [] };
  for (const event of events) noteProgress(progress, event);
  return progress;
}

/** Folds an event into a job, so that a page which opens late needs no replay. */
export function noteProgress(job: Progress, event: ProgressEvent): void {
  const start = (id: string, title: string) => {
    const step: JobStep = { id, title, state: "running", detail: "", cost: null };
    job.steps.push(step);
    return step;
  };
  const running = (id: string) =>
    job.steps.findLast((step) => step.id === id && step.state === "running");
  // A step that an earlier attempt saved ends without having started.
  const end = (id: string, fields: Partial<JobStep>, title = "") =>
    Object.assign(running(id) ?? start(id, title), fields);

  if ("waiting" in event) job.waiting = event.waiting;
  switch (event.type) {
    case "step_started": {
      const verb = VERBS[event.kind];
      const { decision_id, task } = event;
      start(decision_id, verb ? `${verb}: ${task}` : task).task = task;
      break;
    }
    case "step_activity": {
      const step = running(event.decision_id);
      if (step) step.detail = event.text;
      break;
    }
    case "step_finished": {
      const { decision_id, task, choice, cost, reused } = event;
      const detail = reused ? `${choice} (from the last attempt)` : choice;
      end(decision_id, { state: "done", task, detail, cost: reused ? null : cost }, task);
      break;
    }
    case "step_conflicted": {
      const detail = `Runs again alone: another step changed ${listed(event.paths, 3)}`;
      end(event.decision_id, { state: "again", detail });
      break;
    }
    case "review_finished": {
      const { decision_id, verdict, reason, cost } = event;
      const said = verdict === "keep" ? "Still holds" : "Must be redone";
      const detail = reason ? `${said}: ${reason}` : said;
      end(decision_id, { state: verdict === "keep" ? "done" : "again", detail, cost }, "Review");
      break;
    }
    case "step_failed":
      // A step that the user stops ends in an error too, but has not failed.
      if (job.state === "running")
        end(event.decision_id, { state: "failed", detail: event.message });
      break;
    case "command_started":
      start(event.name, event.command);
      break;
    case "command_finished":
      end(event.name, { state: event.passed ? "done" : "failed" });
      break;
    case "note":
      end("", { state: "done" }, event.text);
      break;
    case "warning":
      addWarnings(job, [event.text]);
      break;
  }
}

export function addWarnings(job: Progress, warnings: readonly string[]): void {
  job.warnings = [...new Set([...job.warnings, ...warnings])];
}
