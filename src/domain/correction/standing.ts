// How a correction stands, for people. Its record says `failed` also where nothing went wrong with
// the work itself: the user stopped it, or its process died.

import type { CorrectionEntry, CorrectionStatus } from "./correction.js";

type Attempt = CorrectionEntry["attempts"][number];
type CutShort = "stopped" | "interrupted";

export type Standing = CorrectionStatus | CutShort;

/** The details of an attempt whose process died. Stores hold this message, so it must not change. */
export const ABANDONED = {
  error_code: "interrupted",
  error_message: "The process that ran this attempt ended before it was done.",
};

function cutShort({ details }: Attempt): CutShort | undefined {
  if (details.error_code !== "interrupted") return undefined;
  return details.error_message === ABANDONED.error_message ? "interrupted" : "stopped";
}

export function attemptStanding(attempt: Attempt): Attempt["state"] | CutShort {
  return cutShort(attempt) ?? attempt.state;
}

export function correctionStanding({ status, attempts }: CorrectionEntry): Standing {
  const last = attempts.at(-1);
  return (status === "failed" && last && cutShort(last)) || status;
}

export function isUnderWay({ status }: CorrectionEntry): boolean {
  return status === "pending" || status === "analyzing" || status === "executing";
}
