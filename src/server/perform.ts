import { isDeepStrictEqual } from "node:util";
import { interrupted, RegraftError } from "../domain/errors.js";
import type { CorrectOptions, FollowingApply, Project, StepOptions } from "../index.js";
import type { Job } from "./api.js";
import { failureOf, planMovedOn } from "./failure.js";
import { addWarnings, noteProgress } from "./job-progress.js";
import type { ServerOptions } from "./options.js";
import type { JobRequest } from "./requests.js";

/** Does a job's work through the library, and writes into the job how it goes. */
export async function perform(
  project: Project,
  request: JobRequest,
  job: Job,
  signal: AbortSignal,
  options: ServerOptions,
): Promise<void> {
  const steps: StepOptions = {
    ...options.steps,
    signal,
    onProgress: (event) => noteProgress(job, event),
  };
  const { warnings, apply } = await call(project, request, job, steps).finally(async () => {
    job.revision = (await project.plans.log(job.plan_id)).length;
  });
  addWarnings(job, [...warnings, ...(apply?.warnings ?? [])]);
  if (!apply?.error) {
    job.applied = apply;
    return;
  }
  const { code, message, hint } = apply.error;
  const { plan_id, conflicts, files } = apply;
  const refusal = new RegraftError(code, message, {
    hint: hint ?? undefined,
    plan_id,
    conflicts,
    files,
  });
  job.apply_failure = failureOf(refusal, options);
}

async function call(
  { plans, corrections }: Project,
  request: JobRequest,
  job: Job,
  steps: StepOptions,
): Promise<{ warnings: string[]; apply?: FollowingApply }> {
  const { plan_id } = request;
  switch (request.kind) {
    case "apply": {
      const { markers, force, again } = request;
      job.choices = { force, again };
      const applied = await plans.apply(plan_id, { markers, force, again });
      return { warnings: [], apply: { ...applied, error: null } };
    }
    case "resume":
      return plans.resume(plan_id, steps);
    case "undo":
    case "redo": {
      if ((await plans.statusStored(plan_id)).revision !== request.revision) throw planMovedOn();
      const result = await plans[request.kind](plan_id, { apply: steps.apply });
      const log = await plans.log(plan_id);
      job.correction_id = log.findLast(({ kind }) => kind === request.kind)?.correction_id;
      job.outcome = result.outcome;
      return result;
    }
  }

  const { strategy, previewed, used_files } = request;
  const options: CorrectOptions = {
    ...steps,
    markers: request.markers,
    confirm(report) {
      job.report = report;
      return (
        isDeepStrictEqual(report.impact.affected_decisions, previewed) &&
        isDeepStrictEqual(report.used_files, used_files ?? report.used_files)
      );
    },
  };
  job.result = await (request.kind === "correct"
    ? corrections.correct({ strategy, ...request.input, plan_id }, options)
    : corrections.retry(request.correction_id, { ...options, strategy }));

  const { status, error_code, error_message, error_hint, warnings } = job.result;
  if (status === "applied") return job.result;
  addWarnings(job, warnings);
  if (!error_code) throw steps.signal?.aborted ? interrupted() : planMovedOn();
  throw new RegraftError(error_code, error_message ?? error_code, {
    hint: error_hint ?? undefined,
    plan_id,
    conflicts: error_code === "conflict" ? job.report?.conflicts : undefined,
  });
}
