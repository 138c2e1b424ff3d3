// Checks an actor's answer, as far as that needs no plan.

import * as z from "zod";
import { parseDecisionId } from "../ids.js";
import { badAnswer, type CheckedAnswer, type CheckedReview } from "./checked-answer.js";
import type { DecisionAnswer, ReviewAnswer, StepKind } from "./protocol.js";

/** SQLite would cut text at a NUL without a word. */
const text = z
  .string()
  .trim()
  .overwrite((value) => value.replaceAll("\r\n", "\n"))
  .refine((value) => !value.includes("\0"), "must not hold a NUL character");
const filled = text.refine((value) => value !== "", "must not be blank");

/** Programs in many languages write null for what they leave out. */
function orElse<T extends z.ZodType, D>(schema: T, fallback: () => D) {
  return schema.nullish().transform((value) => value ?? fallback());
}
const listOf = <T extends z.ZodType>(item: T) => orElse(z.array(item), (): z.output<T>[] => []);

/** PowerShell, Go and C# capitalise the names of fields unless they are told not to. */
function record<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = new Map(Object.keys(shape).map((name) => [name.replaceAll("_", ""), name]));
  const respell = (name: string) => names.get(name.toLowerCase().replaceAll("_", "")) ?? name;
  return z.preprocess((value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, it]) => [respell(name), it]));
  }, z.object(shape));
}

const tokens = orElse(z.int().nonnegative(), () => 0);
const usage = orElse(
  record({
    input_tokens: tokens,
    output_tokens: tokens,
    usd: orElse(z.number().nonnegative(), () => undefined),
  }),
  () => undefined,
);

const decisionId = filled.transform((id, context) => {
  const parsed = parseDecisionId(id);
  if (parsed === null) context.addIssue(`"${id}" is not a decision ID such as DEC-002`);
  return parsed ?? z.NEVER;
});

const subtask = record({
  key: orElse(filled, () => undefined),
  task: filled,
  after: listOf(filled),
  child_plan: orElse(z.boolean(), () => false),
});

const decisionAnswer = record({
  choice: filled,
  rationale: orElse(text, () => ""),
  alternatives: listOf(text),
  depends_on: listOf(decisionId),
  reads: listOf(z.string()),
  subtasks: listOf(subtask),
  updates: orElse(z.array(record({ decision_id: decisionId, choice: filled })), () => undefined),
  usage,
}) satisfies z.ZodType<DecisionAnswer>;

const reviewAnswer = record({
  verdict: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["keep", "redo"])),
  reason: orElse(text, () => ""),
  usage,
}) satisfies z.ZodType<ReviewAnswer>;

function parse<T extends z.ZodType>(schema: T, value: unknown): z.output<T> {
  const result = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "is missing" : undefined),
  });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message));
  throw badAnswer(problems.join("; "));
}

export function parseReview(value: unknown): CheckedReview {
  return parse(reviewAnswer, value);
}

export function parseAnswer(value: unknown, kind: StepKind): CheckedAnswer {
  const answer = parse(decisionAnswer, value);
  if (kind !== "decide" && answer.subtasks.length > 0) {
    throw badAnswer(`a ${kind} step cannot open subtasks`);
  }
  assertSubtasksCanRun(answer.subtasks);
  return answer;
}

function assertSubtasksCanRun(subtasks: CheckedAnswer["subtasks"]): void {
  const keys = new Set<string>();
  for (const { key } of subtasks) {
    if (key === undefined) continue;
    if (keys.has(key)) throw badAnswer(`two subtasks have the key "${key}"`);
    keys.add(key);
  }
  const unknown = subtasks.flatMap(({ after }) => after).find((key) => !keys.has(key));
  if (unknown !== undefined) {
    throw badAnswer(`"after" names "${unknown}", which is not the key of one of these subtasks`);
  }

  const done = new Set<string | undefined>();
  for (let waiting = subtasks; waiting.length > 0; ) {
    const blocked: typeof subtasks = [];
    for (const task of waiting) {
      if (task.after.every((key) => done.has(key))) done.add(task.key);
      else blocked.push(task);
    }
    if (blocked.length === waiting.length) {
      const names = blocked.flatMap(({ key }) => (key === undefined ? [] : [`"${key}"`]));
      throw badAnswer(`"after" makes a cycle among ${names.join(", ")}`);
    }
    waiting = blocked;
  }
}
