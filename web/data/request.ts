import type { Failure } from "../../src/server/api.js";

const TOKEN = new URLSearchParams(location.search).get("token");

/** The marks that reorder text, with which a plan or a diff could seem to say something else. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

export class RequestError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure, cause?: unknown) {
    super(failure.message, { cause });
    this.failure = failure;
  }
}

/** Asks the server, with POST if there is a body. Times come back as `Date`s, as in the library. */
export async function request<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const response = await fetch(`/api${path}`, {
    signal,
    headers: { Authorization: `Bearer ${TOKEN}` },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch((cause) => {
    const message = "The server does not answer.";
    const hint = "Start `agents ui` again, and open the address that it prints.";
    throw new RequestError({ code: "unreachable", message, hint, conflicts: [] }, cause);
  });
  const answer = JSON.parse(await response.text(), revive);
  if (!response.ok) throw new RequestError(answer.error);
  return answer;
}

function revive(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (key === "at" || key.endsWith("_at")) return new Date(value);
  return value.replace(REORDERING, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

export function failureIn(error: Error): Failure {
  if (error instanceof RequestError) return error.failure;
  return { code: "internal", message: error.message, hint: "Reload the page.", conflicts: [] };
}
