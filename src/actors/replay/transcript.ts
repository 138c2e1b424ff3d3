// Loads a transcript of written replies, and finds the one that fits a step.

import { parse } from "yaml";
import * as z from "zod";
import { messageOf, RegraftError, ValueError } from "../../domain/errors.js";
import type { Guidance, StepRequest } from "../../domain/step/protocol.js";
import { readFileUpTo } from "../../system/bounded-read.js";
import { oneLine } from "../excerpt.js";

/** A correction that the transcript has answers for. */
const correction = z.strictObject({
  mode: z.string(),
  /** The task of its target. Without one, any target will do. */
  task: z.string().optional(),
  guidance: z.string(),
});

const call = z.looseObject({ tool: z.string() });

const step = z.strictObject({
  task: z.string(),
  kind: z.string().default("decide"),
  /** Names of corrections. The step is for plans in which all of them are in force. */
  given: z.array(z.string()).default([]),
  /** The calls of each reply before the answer. */
  turns: z.array(z.array(call).min(1)).default([]),
  /** Here `depends_on` and `updates` hold tasks, since IDs differ from run to run. */
  answer: z.looseObject({
    depends_on: z.array(z.string()).optional(),
    updates: z.array(z.strictObject({ task: z.string(), choice: z.string() })).optional(),
  }),
});

const transcript = z
  .object({ corrections: z.record(z.string(), correction).default({}), steps: z.array(step) })
  .refine(
    ({ corrections, steps }) =>
      steps.every(({ given }) => given.every((name) => Object.hasOwn(corrections, name))),
    "a step is given a correction that is not listed",
  );

export type Transcript = z.output<typeof transcript>;
type TranscriptStep = z.output<typeof step>;

const MAX_MB = 32;

export function loadTranscript(path: string): Transcript {
  try {
    return transcript.parse(parse(readFileUpTo(path, MAX_MB).toString(), { logLevel: "error" }));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new ValueError(`${path} cannot be read as a transcript: ${oneLine(problem, 200)}`, {
      cause,
      hint: "Check the path after replay:, or pass another --actor.",
    });
  }
}

export function notCovered(what: string, covered = ""): RegraftError {
  return new RegraftError("actor_failed", `The transcript ${what}.`, {
    hint: `Pass --actor to use a real model, such as --actor anthropic:MODEL.${covered}`,
  });
}

/** The step for this task that heeds the most corrections in force. All of them must be known. */
export function findStep(transcript: Transcript, request: StepRequest): TranscriptStep {
  const inForce = request.guidance.map((guidance) => nameOf(guidance, transcript));
  const [best] = transcript.steps
    .filter(({ kind, task }) => kind === request.kind && isSame(task, request.task))
    .filter(({ given }) => given.every((name) => inForce.includes(name)))
    .sort((a, b) => b.given.length - a.given.length);
  if (best === undefined) {
    throw notCovered(`has no ${request.kind} step for "${oneLine(request.task, 80)}"`);
  }
  return best;
}

function nameOf({ text, mode, task }: Guidance, { corrections }: Transcript): string {
  for (const [name, known] of Object.entries(corrections)) {
    const onTarget = known.task === undefined || isSame(known.task, task);
    if (onTarget && known.mode === mode && isSame(known.guidance, text)) return name;
  }
  const covered = Object.values(corrections).map(
    (known) => `"${known.guidance}" (${known.mode}${known.task ? ` of "${known.task}"` : ""})`,
  );
  throw notCovered(
    `has no answer to "${oneLine(text, 80)}" (${mode} of "${oneLine(task, 80)}")`,
    covered.length === 0 ? "" : ` The transcript covers ${covered.join(", ")}.`,
  );
}

/** The ID of the decision that holds a task in this plan now. */
export function idOfTask(
  task: string,
  { ancestors, dependencies, others, changes }: StepRequest,
): string {
  const replacements = changes.flatMap(({ now }) => now ?? []);
  const shown = [...dependencies, ...replacements, ...ancestors, ...others];
  const brief = shown.find((it) => isSame(it.task, task));
  if (brief === undefined) throw notCovered(`builds on "${task}", which this plan has not decided`);
  return brief.decision_id;
}

/** Forgives what differs when a person types a sentence again. */
function isSame(a: string, b: string): boolean {
  const plain = (text: string) =>
    text.trim().replace(/\s+/g, " ").replace(/[.!]$/, "").toLowerCase();
  return plain(a) === plain(b);
}
