import { keepPreviousData, queryOptions, skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { CorrectionEntry } from "../../src/domain/correction/correction.js";
import type { ExplainedDecision } from "../../src/domain/decision/views.js";
import type { Plan } from "../../src/domain/plan/plan.js";
import type { ReadableFile } from "../../src/domain/plan/readable-diff.js";
import type { FoundDecision } from "../../src/domain/search/found.js";
import type {
  Overview,
  PlanContents,
  PlansInFolder,
  Preview,
  Progress,
} from "../../src/server/api.js";
import { useSettled } from "../parts/settled.js";
import { type Draft, inputOf } from "./draft.js";
import { request } from "./request.js";
import type { DiffSource } from "./view.js";

// Two small answers are polled while the tab is visible. All that is larger is keyed by the plan's
// revision, so it is fetched again only when someone has changed the plan.
export const POLL_MS = 1000;
const polled = {
  refetchInterval: POLL_MS,
  // The default takes two equal dates for a change, and the page would be drawn anew at each poll.
  structuralSharing: (last: unknown, next: unknown) =>
    JSON.stringify(last) === JSON.stringify(next) ? last : next,
};
const ofRevision = { staleTime: Number.POSITIVE_INFINITY, gcTime: 10_000 };

export function useOverview() {
  return useQuery({
    queryKey: ["overview"],
    queryFn: () => request<Overview>("/overview"),
    ...polled,
  });
}

const FOLDER_POLL_MS = 30_000;

/** The user's files change while they are in another window, or along with a plan. */
export function useInFolder({ plans }: Overview, enabled: boolean) {
  const inFolder = useQuery({
    queryKey: ["in folder"],
    queryFn: () => request<PlansInFolder>("/in-folder"),
    refetchInterval: FOLDER_POLL_MS,
    enabled,
  });
  const renew = () => void (enabled && inFolder.refetch());
  const renewOnChange = useEffectEvent((_plans: Plan[]) => renew());
  useEffect(() => renewOnChange(plans), [plans]);
  useWindowFocus(renew);
  return inFolder;
}

function useWindowFocus(listener: () => void): void {
  const onFocus = useEffectEvent(listener);
  useEffect(() => {
    const latest = () => onFocus();
    addEventListener("focus", latest);
    return () => removeEventListener("focus", latest);
  }, []);
}

export function useCorrections({ plan_id }: Plan) {
  return useQuery({
    queryKey: ["corrections", plan_id],
    queryFn: () => request<CorrectionEntry[]>(`/plans/${plan_id}/corrections`),
    ...polled,
  });
}

/** The steps of a correction that another process runs. */
export function useProgress({ plan_id }: Plan, { correction_id, attempts }: CorrectionEntry) {
  return useQuery({
    queryKey: ["progress", correction_id, attempts.length],
    queryFn: () => request<Progress>(`/plans/${plan_id}/progress`),
    gcTime: 0,
    ...polled,
  });
}

export function useContents({ plan_id, revision }: Plan) {
  return useQuery({
    queryKey: ["contents", plan_id, revision],
    queryFn: () => request<PlanContents>(`/plans/${plan_id}`),
    placeholderData: keepPreviousData,
    ...ofRevision,
  });
}

/** Where finding all conflicts is slow, a first answer shows meanwhile. The work ends if the user moves on. */
export function useExplained({ revision }: Plan, id: string | null) {
  const first = useQuery({
    queryKey: ["explained", id, revision],
    queryFn: id ? () => request<ExplainedDecision>(`/decisions/${id}`) : skipToken,
    placeholderData: keepPreviousData,
    ...ofRevision,
  });
  const isPartial = first.data?.partial && first.data.decision_id === id;
  const whole = useQuery({
    queryKey: ["explained whole", id, revision],
    queryFn: isPartial
      ? ({ signal }) => request<ExplainedDecision>(`/decisions/${id}?whole=1`, undefined, signal)
      : skipToken,
    ...ofRevision,
  });
  return { data: whole.data ?? first.data, error: first.error ?? whole.error };
}

/** Best first, with the superseded ones at the end. `words` tells which search an answer is of. */
export function searchQuery({ revision }: Plan, { plan_id }: Plan, words: string) {
  const path = `/plans/${plan_id}/search?${new URLSearchParams({ words })}`;
  return queryOptions({
    queryKey: ["search", path, revision],
    queryFn: async () => (words ? { words, found: await request<FoundDecision[]>(path) } : null),
    placeholderData: keepPreviousData,
    ...ofRevision,
  });
}

export function useDiff({ revision }: Plan, { plan_id, correction, decision }: DiffSource) {
  const query = new URLSearchParams({
    ...(correction && { correction }),
    ...(decision && { decision }),
  });
  const path = `/plans/${plan_id}/diff?${query}`;
  return useQuery({
    queryKey: ["diff", path, revision],
    queryFn: () => request<ReadableFile[]>(path),
    placeholderData: keepPreviousData,
    ...ofRevision,
  });
}

const TYPING_PAUSE_MS = 600;

/**
 * A preview shows before any guidance is typed. The guidance bears only on its places and reviews,
 * so that renews it in the background. So does a return from the editor, for the folder's edits.
 */
export function usePreview({ actor }: Overview, { plan_id, revision }: Plan, draft: Draft | null) {
  const { guidance = "", ...aim } = draft ? inputOf(draft) : {};
  const path = `/plans/${plan_id}/preview?${new URLSearchParams({ retry: draft?.retryOf ?? "" })}`;
  const preview = useQuery({
    queryKey: ["preview", path, revision, actor, aim],
    queryFn: draft
      ? () => request<Preview>(path, { ...aim, guidance: guidance.trim() ? guidance : "…" })
      : skipToken,
    placeholderData: (last) => (last?.target_decision_id === draft?.target ? last : undefined),
    gcTime: 0,
  });

  const renew = () => void (draft && preview.refetch());
  const renewOnPause = useEffectEvent(renew);
  const settled = useSettled(guidance, { ms: TYPING_PAUSE_MS });
  useEffect(() => {
    if (settled) renewOnPause();
  }, [settled]);
  useWindowFocus(renew);
  return preview;
}
