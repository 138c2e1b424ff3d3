// Runs one step on the AI SDK's tool loop: request a reply, run its calls, and repeat until the
// model has answered. Each request and its reply is a turn, which the SDK calls a step.
import type { LanguageModelV3, LanguageModelV3ToolCall } from "@ai-sdk/provider";
import {
  type ContentPart,
  type FinishReason,
  jsonSchema,
  type ModelMessage,
  streamText,
  type ToolSet,
} from "ai";
import { interrupted, present } from "../../domain/errors.js";
import { sumUsage } from "../../domain/step/budget.js";
import type { StepAnswer, StepContext, Usage } from "../../domain/step/protocol.js";
import { shorten } from "../excerpt.js";
import type { Shell } from "../shell/shell.js";
import { answerTool, finalAnswer, sendBack } from "../tools/answer.js";
import { Checkout } from "../tools/checkout.js";
import { deleteTool, editTool, readTool, writeTool } from "../tools/files.js";
import { listTool, searchTool } from "../tools/find.js";
import { runTool } from "../tools/run.js";
import { refusedInReview } from "../tools/tool.js";
import { type CallResult, isAnswer, parseArguments, runCalls } from "./calls.js";
import { AnswerGuard, type GuardedStep, type ModelAnswer, TurnGuard } from "./guards.js";
import { type Model, streamOf } from "./model.js";

/** Characters kept of an unusable reply. All of one that was cut off could fill the context. */
const MAX_KEPT = 1000;

const READ_TOOLS = [listTool, searchTool, readTool];
const WRITE_TOOLS = [writeTool, editTool, deleteTool];

/** How a conversation starts. */
export interface Opening {
  system: string;
  messages: ModelMessage[];
  /** The step that it asks for. Without one, it is taken as a plain request to change the files. */
  step?: GuardedStep;
}

const PLAIN_EDIT: GuardedStep = { kind: "edit", decision_id: "The model", ancestors: [] };

/** With a null `shell`, the model cannot run commands. */
export async function runLoop(
  model: Model,
  { system, messages: first, step: request = PLAIN_EDIT }: Opening,
  shell: Shell | null,
  context: StepContext,
): Promise<StepAnswer> {
  const { signal, report } = context;
  const checkout = new Checkout(context.folder);
  const isReview = request.kind === "review";
  const answerGuard = isReview || model.isTranscript ? null : new AnswerGuard(request, checkout);
  const turnGuard = new TurnGuard(model.name);
  const spent: Usage[] = [];
  const answers: StepAnswer[] = [];
  // The engine's check comes last, since it may be slow.
  const check = (it: unknown) => answerGuard?.objection(it as ModelAnswer) ?? context.check(it);
  const changing = [...WRITE_TOOLS, ...(shell === null ? [] : [runTool(shell)])];
  const tools = [
    ...READ_TOOLS,
    ...(isReview ? changing.map(refusedInReview) : changing),
    answerTool(check, (it) => answers.push(it)),
  ];
  const conversation = [...first];

  let calls: LanguageModelV3ToolCall[] = [];
  let isOver = false;
  const runReply = async (): Promise<CallResult[]> => {
    const ran = await runCalls(calls, tools, { checkout, signal, report });
    const taken = ran.find(({ call, status }) => isAnswer(call) && status === "done");
    if (taken === undefined) return ran;
    const findings = await context.inspect?.();
    // A transcript cannot mend anything, so the engine reports what was found.
    isOver = !findings || model.isTranscript === true;
    if (!findings) return ran;
    return ran.map((it) =>
      it === taken ? { ...it, status: "failed", text: sendBack(findings) } : it,
    );
  };
  let results: Promise<CallResult[]> | undefined;
  // The SDK starts all the calls of a reply at once, so they share one run that keeps their order.
  // `prepareStep` then tells the model the results of that run.
  const execute = () => (results ??= runReply());

  const languageModel: LanguageModelV3 = {
    specificationVersion: "v3",
    provider: "regraft",
    modelId: model.name,
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error("The tool loop only streams.")),
    async doStream(options) {
      const { reply, usage } = await model.request(options, context);
      if (usage !== null) {
        spent.push(usage);
        report({ type: "usage", usage });
      }
      calls = reply.filter((event) => event.type === "tool-call");
      results = undefined;
      return streamOf(reply.map((it) => (it.type === "tool-call" ? withObjectInput(it) : it)));
    },
  };
  const toolSet = Object.fromEntries(
    tools.map(({ definition: { name, description, inputSchema } }) => [
      name,
      { description, inputSchema: jsonSchema(inputSchema), execute },
    ]),
  );

  // The SDK's loop also ends at a reply with no call to run. It then starts again with a reminder.
  for (;;) {
    const errors: unknown[] = [];
    const run = streamText({
      model: languageModel,
      system,
      messages: conversation,
      tools: toolSet,
      maxRetries: 0,
      async prepareStep({ stepNumber, messages }) {
        if (stepNumber > 0) {
          const ran = await execute();
          const reply = present(messages.at(-2), "the model's reply");
          conversation.push(reply, resultsMessage(ran, turnGuard.afterCalls(ran)));
        }
        if (signal.aborted) throw interrupted();
        turnGuard.beginTurn();
        context.assertBudget();
        return { messages: conversation };
      },
      async stopWhen({ steps }) {
        if (!isComplete(steps.at(-1)?.finishReason)) return true;
        await execute();
        return isOver;
      },
      onError: ({ error }) => void errors.push(error),
    });
    await run.consumeStream({ onError: (error) => errors.push(error) });
    if (errors.length > 0) throw errors[0];

    if (isOver) {
      const answer = present(finalAnswer(answers), "an answer");
      const warning = answerGuard?.warning(answer as ModelAnswer);
      if (warning) report({ type: "warning", text: warning });
      const reads = isReview ? {} : { reads: checkout.reads };
      return { ...answer, ...reads, usage: sumUsage(spent) ?? undefined };
    }
    const words = (await run.text).trim();
    const reason = await run.finishReason;
    conversation.push(unusableReply(await run.content, reason), {
      role: "user",
      content: turnGuard.afterUnusable(reason, words),
    });
  }
}

/**
 * A reply with no call that may run, as it stays in the conversation. Servers want its reasoning
 * back unchanged. Of a reply that never came to an end, only the start is kept, with no signature.
 */
function unusableReply(parts: ContentPart<ToolSet>[], reason: FinishReason): ModelMessage {
  const texts = parts.filter((part) => part.type === "text");
  const words = shorten(
    texts
      .map(({ text }) => text)
      .join("")
      .trim(),
    MAX_KEPT,
  );
  const isWhole = isComplete(reason) && words !== "";
  const reasoning = parts
    .filter((part) => part.type === "reasoning")
    .map(({ type, text, providerMetadata: providerOptions }) =>
      isWhole ? { type, text, providerOptions } : { type, text: shorten(text, MAX_KEPT) },
    );
  const providerOptions = isWhole ? texts.at(-1)?.providerMetadata : undefined;
  return {
    role: "assistant",
    content: [...reasoning, { type: "text", text: words || "…", providerOptions }],
  };
}

function isComplete(reason: FinishReason | undefined): boolean {
  return reason === "stop" || reason === "tool-calls";
}

/** Vendors refuse a conversation that holds a call whose arguments are not a JSON object. */
function withObjectInput(call: LanguageModelV3ToolCall): LanguageModelV3ToolCall {
  return { ...call, input: JSON.stringify(parseArguments(call.input) ?? {}) };
}

/** The reminder is added to the last result, since some servers take no user message after one. */
function resultsMessage(results: CallResult[], reminder: string | null): ModelMessage {
  const content = results.map(({ call: { toolCallId, toolName }, status, text }, index) => ({
    type: "tool-result" as const,
    toolCallId,
    toolName,
    output: {
      type: status === "done" ? ("text" as const) : ("error-text" as const),
      value: reminder !== null && index === results.length - 1 ? `${text}\n\n${reminder}` : text,
    },
  }));
  return { role: "tool", content };
}
