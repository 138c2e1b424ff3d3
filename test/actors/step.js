// Stands in for the engine: gives an actor one step in a folder of its own.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createActor } from "../../src/actors/create.js";
import { parseAnswer, parseReview } from "../../src/domain/step/answer.js";
import { answer, startModelServer } from "../support/model-server.js";

export const WIRE_FORMATS = [
  "anthropic:claude-sonnet-4-5",
  "openai:gpt-4.1",
  "google:gemini-2.5-flash",
  "openai-compatible:local",
];

export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "folder-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export function brief(decision_id, task, choice, files = []) {
  return { decision_id, task, choice, rationale: "", files };
}

export function requestWith(fields) {
  return {
    protocol: 1,
    kind: "decide",
    decision_id: "DEC-002",
    goal: "Build it",
    task: "Do a part",
    guidance: [],
    ancestors: [brief("DEC-001", "Build it", "In parts")],
    dependencies: [],
    others: [],
    previous: null,
    changes: [],
    failure: null,
    ...fields,
  };
}

export function actorFor(spec, { env, shell = "off", projectDir = folderWith() } = {}) {
  const { PATH, HOME } = process.env;
  return createActor(spec, { env: { PATH, HOME, ...env }, shell, projectDir });
}

/** Gives `{ answer }` or `{ error }`, with the folder and the events. */
export async function runStep(actor, { request: fields, folder = folderWith(), context } = {}) {
  const request = requestWith(fields);
  const events = [];
  const outcome = await actor
    .step(request, {
      folder,
      signal: new AbortController().signal,
      report: (event) => events.push(event),
      assertBudget() {},
      check: (given) => problemWith(given, request.kind),
      ...context,
    })
    .then(
      (given) => ({ answer: given }),
      (error) => ({ error }),
    );
  const textsOf = (type) => events.filter((it) => it.type === type).map(({ text }) => text);
  return {
    ...outcome,
    folder,
    events,
    /** All but the one that `DONE` earns in a step with no edits. */
    warnings: textsOf("warning").filter((text) => !text.endsWith('needs none: "Done"')),
    activity: textsOf("activity"),
  };
}

function problemWith(given, kind) {
  try {
    if (kind === "review") parseReview(given);
    else parseAnswer(given, kind);
    return null;
  } catch (error) {
    return error.message;
  }
}

/** One step with a model that gives these replies in turn, and the last one from then on. */
export async function play(replies, { spec = WIRE_FORMATS[0], faults = [], ...options } = {}) {
  const server = await startModelServer(({ turn }) => replies[Math.min(turn, replies.length - 1)]);
  server.failNext(...faults);
  const actor = await actorFor(spec, { ...options, env: { ...server.env, ...options.env } });
  return { ...(await runStep(actor, options)), server };
}

export const DONE = [answer({ choice: "Done", no_edits_needed: true })];

/** Makes these calls in one reply and then answers. `results` is what the model was told. */
export async function useTools(calls, options) {
  const played = await play([calls, DONE], options);
  if (played.error) throw played.error;
  return { ...played, results: played.server.turns[1].results };
}
