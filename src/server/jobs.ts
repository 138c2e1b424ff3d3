import { RegraftError } from "../domain/errors.js";
import type { Job } from "./api.js";
import { failureOf } from "./failure.js";
import { progressAfter } from "./job-progress.js";
import { inProject, type ServerOptions } from "./options.js";
import { perform } from "./perform.js";
import type { JobRequest } from "./requests.js";

/** Runs one job at a time, and keeps the last until the user has seen how it ended. */
export class Jobs {
  readonly #options: ServerOptions;
  #job: Job | null = null;
  #controller = new AbortController();
  #ended: Promise<void> = Promise.resolve();
  #count = 0;
  #isClosed = false;

  constructor(options: ServerOptions) {
    this.#options = options;
  }

  get current(): Job | null {
    return this.#job;
  }

  get isBusy(): boolean {
    return this.#job !== null && this.#job.state !== "ended";
  }

  start(request: JobRequest): Job {
    if (this.#isClosed) {
      throw new RegraftError("plan_busy", "The server is stopping.", {
        hint: "Start `agents ui` again.",
      });
    }
    if (this.isBusy) throw new RegraftError("plan_busy", "Other work of this page is under way.");
    const { kind, plan_id } = request;
    const id = ++this.#count;
    const job: Job = { id, kind, plan_id, ...progressAfter([]) };
    this.#job = job;
    this.#controller = new AbortController();
    this.#ended = this.#run(request, job, this.#controller.signal);
    return job;
  }

  stop(): void {
    if (this.#job?.state !== "running") return;
    this.#job.state = "stopping";
    this.#controller.abort();
  }

  /** Forgets a job that has ended. */
  dismiss(): void {
    if (!this.isBusy) this.#job = null;
  }

  /** Stops the job, and waits until the store says so. No other starts afterwards. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.stop();
    return this.#ended;
  }

  async #run(request: JobRequest, job: Job, signal: AbortSignal): Promise<void> {
    const options = this.#options;
    try {
      await inProject(options, (project) => perform(project, request, job, signal, options));
    } catch (error) {
      job.failure = failureOf(error, options);
    }
    for (const step of job.steps) if (step.state === "running") step.state = "stopped";
    job.state = "ended";
  }
}
