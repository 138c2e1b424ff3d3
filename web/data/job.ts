import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import type { Revision } from "../../src/domain/plan/revisions.js";
import type { Job } from "../../src/server/api.js";
import type { JobRequest } from "../../src/server/requests.js";
import { POLL_MS } from "./queries.js";
import { failureIn, request } from "./request.js";

const KEY = ["job"];
const START_KEY = ["start"];
const LIVE_POLL_MS = 200;

export type JobControl = ReturnType<typeof useJob>;

const isRunning = (job?: Job | null) => Boolean(job && job.state !== "ended");

/** The server's job, and what can be done about it. */
export function useJob() {
  const client = useQueryClient();
  const { data, error, isPending } = useQuery({
    queryKey: KEY,
    async queryFn() {
      const next = await request<Job | null>("/job");
      const last = client.getQueryData<Job | null>(KEY);
      // An outcome must not show beside the plan as it was before.
      if (next?.state === "ended" && (last?.id !== next.id || last.state !== "ended")) {
        const polled = [["overview"], ["corrections"], ["in folder"]];
        await Promise.all(polled.map((queryKey) => client.invalidateQueries({ queryKey })));
      }
      return next;
    },
    refetchInterval: ({ state }) =>
      isRunning(state.data) && !state.error ? LIVE_POLL_MS : POLL_MS,
  });
  const isCutOff = error !== null && isRunning(data);
  const job = useMemo(() => (data && isCutOff ? lost(data) : (data ?? null)), [data, isCutOff]);

  const inTurn = {
    scope: { id: "job" },
    async onSuccess(next: Job | null) {
      await client.cancelQueries({ queryKey: KEY });
      client.setQueryData(KEY, next);
    },
  };
  const send = useMutation({
    ...inTurn,
    mutationFn: (verb: "stop" | "dismiss") => request<Job | null>(`/job/${verb}`, {}),
  });
  const start = useMutation({
    ...inTurn,
    mutationKey: START_KEY,
    mutationFn: (asked: JobRequest) => request<Job>("/job", asked),
    onError: () => client.invalidateQueries({ queryKey: KEY }),
  });

  // A start that another tab's job kept out is no news once that job has ended.
  const isMoot = start.error && failureIn(start.error).code === "plan_busy" && !isRunning(job);
  useEffect(() => {
    if (isMoot) start.reset();
  }, [isMoot, start.reset]);

  return {
    job,
    isPending,
    isBusy: isRunning(job) || start.isPending,
    /** Why the server refused the last of these. */
    error: (start.submittedAt > send.submittedAt ? start : send).error,
    start(asked: JobRequest) {
      // This asks the cache, since a second call can come before the page is drawn again.
      const isStarting = client.isMutating({ mutationKey: START_KEY }) > 0;
      if (!isStarting && !isRunning(client.getQueryData(KEY))) start.mutate(asked);
    },
    stop: () => send.mutate("stop"),
    dismiss() {
      if (data?.state === "ended") send.mutate("dismiss");
    },
  };
}

/** A job that was running when its server went. */
function lost(job: Job): Job {
  const message = "The server went away before it told how this ended.";
  return {
    ...job,
    state: "ended",
    steps: job.steps.map((it) => (it.state === "running" ? { ...it, state: "stopped" } : it)),
    failure: { code: "unreachable", message, hint: "", conflicts: [] },
  };
}

export const isLost = (job: Job | null) => job?.failure?.code === "unreachable";

/** Whether the corrections in force have changed since a job ended, so that its outcome is untrue. */
export function isOvertaken({ revision }: Job, revisions: readonly Revision[]): boolean {
  const later = revision === undefined ? [] : revisions.slice(revision);
  return later.some(({ kind }) => kind === "correction" || kind === "undo" || kind === "redo");
}
