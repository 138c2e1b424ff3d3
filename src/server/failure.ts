import { asRegraftError, type ErrorCode, RegraftError } from "../domain/errors.js";
import type { Failure } from "./api.js";
import type { ServerOptions } from "./options.js";

/** The next steps that differ from those of the command line. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  invalid_guidance: "Say in a sentence or two what should be different.",
  no_actor: "Run `agents config set actor SPEC`, or start `agents ui --actor SPEC`.",
  missing_key: "Set the key in the environment, and start `agents ui` again.",
  cannot_keep: "Fix changes one decision, and takes out less.",
  budget_exceeded: "Retry to grant the same again, or start `agents ui` with a higher --budget.",
  verify_failed:
    "Edit the correction so that it deals with this, or start `agents ui --no-verify`.",
  no_edits: "Choose the turn that holds the change, or have the actor make it.",
  plan_busy: "Wait for that to end, and try again.",
  conflict: "Write conflict markers, and settle them in your editor.",
};

/** What the page shows of an error. */
export function failureOf(thrown: unknown, { hintFor, log }: ServerOptions): Failure {
  const error = asRegraftError(thrown);
  const { code, message, details } = error;
  if (code === "internal") log((thrown instanceof Error && thrown.stack) || message);
  const usual = hintFor(error);
  // The page has a button for each of these.
  const isOffered = /--markers|--use|--include|^Run the command again\.$/.test(usual);
  const hint = isOffered || !error.hint ? (HINTS[code] ?? (isOffered ? "" : usual)) : usual;
  const { decision_id, conflicts = [], files } = details;
  return { code, message, hint, decision_id, conflicts, ...(files?.length && { files }) };
}

export function planMovedOn(): RegraftError {
  return new RegraftError("declined", "The plan changed after you looked, so nothing was done.", {
    hint: "Look at it as it is now, and try again.",
  });
}
