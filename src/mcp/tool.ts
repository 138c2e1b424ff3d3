import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { ProgressEvent, Project } from "../index.js";

/** What a tool is given besides its input. */
export interface Call {
  project: Project;
  /** Aborted when the client cancels the call, or goes away. */
  signal: AbortSignal;
  onProgress(event: ProgressEvent): void;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations;
  /** Gives the lines of its answer, the most important first, since a long one loses its end. */
  run(input: z.output<Input>, call: Call): Promise<string[]>;
}

/** Infers the type of a tool's input from its schema. */
export function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition;
}

export const READS: ToolAnnotations = {
  readOnlyHint: true,
  destructiveHint: false,
  openWorldHint: false,
};
export const ADDS: ToolAnnotations = { ...READS, readOnlyHint: false };
export const CHANGES_FILES: ToolAnnotations = { ...ADDS, destructiveHint: true };

export const decisionId = z.string().describe("DEC-003, last, turn:3, FILE:LINE or a commit");
export const planId = z.string().optional().describe("Leave out for the current plan");
