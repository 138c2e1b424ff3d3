// What goes wrong with an agent, in words for its user.
import { stripVTControlCharacters } from "node:util";
import { RequestError, type StopReason } from "@agentclientprotocol/sdk";
import { RegraftError } from "../../domain/errors.js";
import type { Ending } from "../../system/process-tree.js";
import { oneLine } from "../excerpt.js";
import type { Launch } from "./launch.js";

export const SILENCE_VARIABLE = "REGRAFT_AGENT_TIMEOUT";

const NOT_FOUND = 127;
const AUTH_REQUIRED = RequestError.authRequired().code;

// ACP has no code for a rate limit, and some agents tell of a refused key only in words.
const LIMITED =
  /\b429\b|too many requests|rate_limit|resource.exhausted|(rate|usage) ?limit ?(is |was )?(exceeded|reached)|(hit|reached|exceeded|exhausted) your [\w ]*(limit|quota)|credit balance/i;
const LOGGED_OUT =
  /\b401\b|authentication.(failed|error)|not logged in|(invalid|incorrect) (x-)?api.key|api key not valid/i;

export function refusedRequest(launch: Launch, error: RequestError): RegraftError {
  const data = error.data == null ? "" : JSON.stringify(error.data);
  const said = oneLine(`${error.message} ${data}`, 500);
  if (error.code === AUTH_REQUIRED) return loggedOut(launch, said);
  return (
    accountError(launch, `${error.code} ${error.message} ${data}`, said) ??
    new RegraftError("actor_failed", `${launch.title} failed: ${said}`, { cause: error })
  );
}

/** An agent may end its turn in the usual way after its model's server has refused it. */
export function unanswered(launch: Launch, reason: StopReason, lastWords: string): RegraftError {
  const said = oneLine(lastWords, 500);
  const how = reason === "end_turn" ? "ended its turn" : `stopped (${reason})`;
  return (
    accountError(launch, lastWords, said) ??
    new RegraftError(
      reason === "end_turn" ? "bad_answer" : "actor_failed",
      `${launch.title} ${how} without an answer${said ? `, and said: ${said}` : "."}`,
      { hint: "Check that the agent works by itself, and that its settings allow MCP servers." },
    )
  );
}

export function exited(launch: Launch, { code, signal }: Ending, stderr: string): RegraftError {
  const ending = code === null ? `was ended by ${signal}` : `exited with code ${code}`;
  const hint =
    code === NOT_FOUND
      ? "Check that it is installed. It starts in a scratch checkout, so a path must be absolute."
      : "Check that the agent works by itself, and that this version speaks ACP.";
  const message = `${launch.title} ${ending} before the step was done${output(stderr)}`;
  return new RegraftError("actor_failed", message, { hint });
}

export function silent(launch: Launch, seconds: number, stderr: string): RegraftError {
  return new RegraftError(
    "actor_failed",
    `${launch.title} sent nothing for ${seconds} s, and was stopped${output(stderr)}`,
    { hint: `Check that it speaks ACP and is logged in. ${SILENCE_VARIABLE} sets the seconds.` },
  );
}

function accountError(launch: Launch, evidence: string, said: string): RegraftError | null {
  if (LIMITED.test(evidence)) {
    return new RegraftError("rate_limited", `${launch.title} has hit a usage limit: ${said}`);
  }
  return LOGGED_OUT.test(evidence) ? loggedOut(launch, said) : null;
}

function loggedOut({ title, login }: Launch, said: string): RegraftError {
  return new RegraftError("logged_out", `${title} is not logged in: ${said}`, {
    ...(login && { hint: `Log in with \`${login}\`.` }),
  });
}

function output(stderr: string): string {
  const text = stripVTControlCharacters(stderr).trim();
  return text === "" ? "." : `:\n${text}`;
}
