import type { DecisionGraph } from "../decision/graph.js";
import { RegraftError } from "../errors.js";
import type { CheckedAnswer } from "./checked-answer.js";

/** What keeps an actor that runs wild from spending without end. Each is a setting. */
export interface Limits {
  max_decisions: number;
  max_depth: number;
  max_subtasks: number;
  max_answer_kb: number;
  max_file_mb: number;
  max_step_seconds: number;
}

export const BYTES_PER_MB = 2 ** 20;

/** `problem` is a sentence without its full stop. */
export function overLimit(name: keyof Limits, limit: number, problem: string): RegraftError {
  return new RegraftError("limit_exceeded", `${problem}, and ${name} is ${limit}.`, {
    hint: `If that is as it should be, raise the limit with \`agents config set ${name} NUMBER\`.`,
  });
}

export function assertAnswerFits(answer: unknown, { max_answer_kb }: Limits): void {
  const size = Math.ceil(new TextEncoder().encode(JSON.stringify(answer)).length / 1024);
  if (size <= max_answer_kb) return;
  throw overLimit("max_answer_kb", max_answer_kb, `The answer has ${size} KB`);
}

/** Only what actors open is counted. Records and imports tell of work that has happened. */
export function assertRoomForSubtasks(
  graph: DecisionGraph,
  parent: string,
  { subtasks: { length: count } }: CheckedAnswer,
  limits: Limits,
): void {
  if (count === 0) return;
  const check = (name: keyof Limits, value: number, problem: string) => {
    if (value > limits[name]) throw overLimit(name, limits[name], problem);
  };
  check("max_subtasks", count, `The answer opens ${count} subtasks`);
  const depth = graph.ancestors(parent).length + 1;
  check("max_depth", depth, `Its subtasks would lie ${depth} levels deep`);
  const total = graph.current().filter(({ kind }) => kind === "task").length + count;
  check("max_decisions", total, `Its subtasks would bring the plan to ${total} decisions`);
}
