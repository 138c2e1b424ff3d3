import * as z from "zod";
import type { DecisionAnswer, StepAnswer } from "../../domain/step/protocol.js";
import sentBack from "../prompts/reminders/sent-back.md";
import { defineTool, MalformedCall, type Tool } from "./tool.js";

export const ANSWER_TOOL = "answer";

/** Required fields come first, since a server that holds a model to the schema writes them first. */
const subtask = z.object({
  task: z.string(),
  key: z.string().optional(),
  after: z.array(z.string()).optional(),
  child_plan: z.boolean().optional(),
});

/** The fields of all kinds of step. A step's prompt explains its own, and the engine checks them. */
const fields = z
  .object({
    choice: z.string(),
    rationale: z.string(),
    alternatives: z.array(z.string()),
    depends_on: z.array(z.string()),
    no_edits_needed: z.boolean(),
    subtasks: z.array(subtask),
    updates: z.array(z.object({ decision_id: z.string(), choice: z.string() })),
    verdict: z.enum(["keep", "redo"]),
    reason: z.string(),
  })
  .partial();

/** The tool that ends a step. If `check` gives a problem, that is the call's result. */
export function answerTool(
  check: (answer: unknown) => string | null | Promise<string | null>,
  accept: (answer: StepAnswer) => void,
): Tool {
  return defineTool({
    name: ANSWER_TOOL,
    description:
      "End the work. It may go in the same reply as your last edits. Give `choice`, one line on the result, or in a review `verdict`. Other fields only if asked.",
    input: fields,
    activity: () => "answer",
    async run(answer) {
      const problem = await check(answer);
      if (problem !== null) throw new MalformedCall(problem);
      accept(answer as StepAnswer);
      return "Received.";
    },
  });
}

/** The newest answer, with the `updates` of all. Of two for one decision, the later counts. */
export function finalAnswer(answers: readonly StepAnswer[]): StepAnswer | undefined {
  const newest = answers.at(-1);
  const all = answers.flatMap((answer) => (answer as DecisionAnswer).updates ?? []);
  const updates = [...new Map(all.map((update) => [update.decision_id, update])).values()];
  return newest && updates.length > 0 ? { ...newest, updates } : newest;
}

/** What an actor is told when the inspection of its files has found something. */
export function sendBack(findings: string): string {
  return `${findings}\n\n${sentBack.trim()}`;
}
