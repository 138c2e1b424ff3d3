import * as z from "zod";
import { listed } from "../../domain/text.js";
import { ADDS, decisionId, planId, tool } from "../tool.js";

export const recordDecision = tool({
  name: "record_decision",
  title: "Record a decision",
  description:
    "Stores all edits since the last record as one decision, which the user can later correct by itself. Call it right after making each real choice, before any edit for the next.",
  input: z.strictObject({
    task: z.string().describe('What had to be decided, without the answer: "Store the todos"'),
    choice: z.string().describe('What you chose, in a line: "SQLite"'),
    rationale: z.string().optional().describe("Why"),
    alternatives: z.array(z.string()).optional().describe("What else you considered"),
    depends_on: z
      .array(decisionId)
      .optional()
      .describe(
        "Decisions that this cannot stand without. Correcting one of them removes this too",
      ),
    reads: z.array(z.string()).optional().describe("Files that you read for it through a shell"),
    plan_id: planId,
  }),
  annotations: ADDS,
  async run(input, { project: { plans, turns } }) {
    const known = await plans.listStored();
    const plan_id = input.plan_id ?? (await turns.plan()).plan_id;
    const { decision_id, files } = await plans.record({ ...input, plan_id });
    const isFirst = !input.plan_id && !known.some((plan) => plan.plan_id === plan_id);
    return [
      `Recorded ${decision_id}, with ${files.length > 0 ? listed(files, 10) : "no file changes"}.`,
      ...(isFirst ? ["Recording began only now, so earlier edits belong to no decision."] : []),
    ];
  },
});
