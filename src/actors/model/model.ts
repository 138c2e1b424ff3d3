import { ReadableStream } from "node:stream/web";
import type { LanguageModelV3CallOptions, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { StepContext, Usage } from "../../domain/step/protocol.js";

/** All the events of one reply, from its first to its `finish`. */
export type Reply = LanguageModelV3StreamPart[];

/** What the tool loop talks to: a vendor's model, or a transcript. */
export interface Model {
  /** As messages to the user name it. */
  name: string;
  /** A transcript cannot answer again, so its answers are taken as they are written. */
  isTranscript?: boolean;
  /** Throws a RegraftError where no reply can be had. `usage` is null if no tokens were counted. */
  request(
    options: LanguageModelV3CallOptions,
    context: StepContext,
  ): Promise<{ reply: Reply; usage: Usage | null }>;
}

/** The event that ends a reply which no server finished, and which so has no token counts. */
export function finish(unified: "tool-calls" | "length" | "error"): LanguageModelV3StreamPart {
  const none = undefined;
  const inputTokens = { total: none, noCache: none, cacheRead: none, cacheWrite: none };
  const outputTokens = { total: none, text: none, reasoning: none };
  const usage = { inputTokens, outputTokens };
  return { type: "finish", finishReason: { unified, raw: none }, usage };
}

export function streamOf(reply: Reply): { stream: ReadableStream<LanguageModelV3StreamPart> } {
  return { stream: ReadableStream.from(reply) };
}
