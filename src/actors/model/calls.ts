import type { LanguageModelV3ToolCall as Call } from "@ai-sdk/provider";
import { interrupted, messageOf } from "../../domain/errors.js";
import { hasErrno } from "../../system/errno.js";
import { oneLine } from "../excerpt.js";
import answeredEarly from "../prompts/reminders/answered-early.md";
import { ANSWER_TOOL } from "../tools/answer.js";
import { ToolError } from "../tools/checkout.js";
import { isShellCall } from "../tools/run.js";
import { MalformedCall, type Tool, type ToolContext } from "../tools/tool.js";

/** The model can fix these. Any other, such as a full disk, fails the step. */
const CAUSED_BY_THE_CALL =
  "EACCES EPERM EEXIST EISDIR ENOTDIR ENOENT ELOOP ENAMETOOLONG E2BIG".split(" ");

/** To take the last of several would drop the subtasks of the others. */
const ONE_ANSWER = "A step has one answer. Call `answer` once, with all subtasks in that one call.";
export const isAnswer = ({ toolName }: Call) => toolName === ANSWER_TOOL;

export interface CallResult {
  call: Call;
  status: "done" | "failed" | "malformed";
  /** What the model is told. */
  text: string;
}

/**
 * Runs the calls of one reply in order, since a later one may build on an earlier. An answer goes
 * last wherever it stands, so that it is checked against the files as the reply leaves them.
 */
export async function runCalls(
  calls: Call[],
  tools: Tool[],
  context: ToolContext,
): Promise<CallResult[]> {
  const results: CallResult[] = [];
  const answers = calls.filter(isAnswer);
  const answersDiffer = new Set(answers.map(({ input }) => input)).size > 1;
  for (const call of [...calls.filter((it) => !isAnswer(it)), ...answers]) {
    if (context.signal.aborted) throw interrupted();
    try {
      if (isAnswer(call) && answersDiffer) throw new MalformedCall(ONE_ANSWER);
      // An answer that was written before the model saw a call fail may claim work that was not done.
      if (isAnswer(call) && results.some(({ status }) => status !== "done"))
        throw new ToolError(answeredEarly.trim());
      results.push({ call, status: "done", text: await runCall(call, tools, context) });
    } catch (error) {
      if (!(error instanceof ToolError || hasErrno(error, ...CAUSED_BY_THE_CALL))) throw error;
      const status = error instanceof MalformedCall ? "malformed" : "failed";
      results.push({ call, status, text: messageOf(error) });
    }
  }
  return results.sort((a, b) => calls.indexOf(a.call) - calls.indexOf(b.call));
}

function runCall({ toolName, input }: Call, tools: Tool[], context: ToolContext): Promise<string> {
  const tool = tools.find(({ definition }) => definition.name === toolName);
  const given = parseArguments(input);
  if (tool === undefined) {
    if (isShellCall(toolName)) {
      const command = oneLine(typeof given?.command === "string" ? given.command : input, 80);
      const text = `\`${command}\` was not run, because shell commands are off.`;
      context.report({ type: "warning", text });
      throw new ToolError("Shell commands are off. Do the work with the other tools.");
    }
    const names = tools.map(({ definition }) => definition.name).join(", ");
    throw new MalformedCall(`There is no tool "${toolName}". The tools are ${names}.`);
  }
  if (given === null)
    throw new MalformedCall(`The arguments of ${toolName} are not a JSON object.`);
  return tool.call(given, context);
}

/** Null for all but a JSON object. Models write null, or nothing, for what they leave out. */
export function parseArguments(text: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(text.trim() || "{}", (_, item) => item ?? undefined);
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
