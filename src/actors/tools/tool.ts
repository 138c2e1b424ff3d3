// What a tool is. The built-in loop and the MCP server for coding agents offer the same ones.
import type { JSONSchema7, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import * as z from "zod";
import type { StepContext } from "../../domain/step/protocol.js";
import { oneLine } from "../excerpt.js";
import { type Checkout, ToolError } from "./checkout.js";

/** The most text that one call gives the model, in characters. */
const MAX_RESULT = 40_000;

/** A call that does not fit its tool. Only a few in a row are allowed. */
export class MalformedCall extends ToolError {}

export interface ToolContext extends Pick<StepContext, "signal" | "report"> {
  checkout: Checkout;
}

export interface Tool {
  /** What the model is told about it. */
  definition: LanguageModelV3FunctionTool;
  call(input: unknown, context: ToolContext): Promise<string>;
}

interface ToolSpec<Schema extends z.ZodObject> {
  name: string;
  description: string;
  input: Schema;
  /** A few words for the live progress. */
  activity(input: z.output<Schema>): string;
  run(input: z.output<Schema>, context: ToolContext): string | Promise<string>;
}

export function defineTool<Schema extends z.ZodObject>(spec: ToolSpec<Schema>): Tool {
  const { name, description } = spec;
  const { $schema: _, ...inputSchema } = z.toJSONSchema(spec.input, {
    io: "input",
    override: dropBounds,
  });
  return {
    definition: { type: "function", name, description, inputSchema: inputSchema as JSONSchema7 },
    async call(input, context) {
      const { data, error } = spec.input.safeParse(input, {
        error: (issue) => (issue.input === undefined ? "is missing" : undefined),
      });
      if (error) {
        const problems = describeProblems(error, spec.input, Object(input));
        throw new MalformedCall(`The arguments of ${name} are not valid: ${problems}.`);
      }
      context.report({ type: "activity", text: oneLine(spec.activity(data), 80) });
      return spec.run(data, context);
    },
  };
}

/** Bounds cost tokens in every request. A call that breaks one is still refused, with the reason. */
function dropBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const bound of ["minimum", "exclusiveMinimum", "maximum", "minLength"])
    delete jsonSchema[bound];
}

/** A review is offered the tools of any other step, so that prompt caches hit, but only reads. */
export function refusedInReview({ definition }: Tool): Tool {
  return {
    definition,
    call: () => Promise.reject(new ToolError("A review only reads. Answer with a verdict.")),
  };
}

/** As many whole lines from the start as one result may hold. */
export function linesThatFit(lines: readonly string[], maxLines: number): string[] {
  let room = MAX_RESULT;
  return lines.slice(0, maxLines).filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
}

function describeProblems({ issues }: z.ZodError, schema: z.ZodObject, given: object): string {
  const problems = issues.map(
    ({ path, message }) => `${z.core.toDotPath(path) || "input"}: ${message}`,
  );
  const names = Object.keys(schema.shape);
  const unknown = Object.keys(given).filter((name) => !names.includes(name));
  if (unknown.length > 0) problems.push(`it takes ${names.join(", ")}, not ${unknown.join(", ")}`);
  return problems.join("; ");
}
