import type { Context } from "hono";
import * as z from "zod";
import { CORRECTION_MODES, STRATEGIES } from "../domain/correction/modes.js";
import { ValueError } from "../domain/errors.js";

// Each is strict, so that nothing but what is listed here reaches the library: no actor, no command.

const ids = z.array(z.string());
const strategy = z.enum(STRATEGIES).optional();

export const correctionInput = z.strictObject({
  target_decision_id: z.string(),
  mode: z.enum(CORRECTION_MODES),
  guidance: z.string(),
  include: ids.optional(),
  keep: ids.optional(),
  use: ids.optional(),
  strategy,
});

const inPlan = { plan_id: z.string() };
/** What the user was shown. `previewed` holds the affected decisions. */
const confirmed = {
  ...inPlan,
  previewed: ids,
  strategy,
  used_files: z.array(z.string()).optional(),
  markers: z.boolean().optional(),
};

export const jobRequest = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("correct"), input: correctionInput, ...confirmed }),
  z.strictObject({ kind: z.literal("retry"), correction_id: z.string(), ...confirmed }),
  z.strictObject({ kind: z.literal("resume"), ...inPlan }),
  z.strictObject({ kind: z.enum(["undo", "redo"]), ...inPlan, revision: z.int() }),
  z.strictObject({
    kind: z.literal("apply"),
    ...inPlan,
    markers: z.boolean().optional(),
    force: z.boolean().optional(),
    again: z.boolean().optional(),
  }),
]);

export type JobRequest = z.infer<typeof jobRequest>;

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const refusal = { code: "usage", hint: "Reload the page." } as const;
  const body = await c.req.json().catch((cause) => {
    throw new ValueError("The request is not JSON.", { ...refusal, cause });
  });
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw new ValueError(`The request is not valid: ${z.prettifyError(error)}`, refusal);
}
