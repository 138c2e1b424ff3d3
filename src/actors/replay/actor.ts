import { resolve } from "node:path";
import type { LanguageModelV3Prompt, LanguageModelV3ToolCall } from "@ai-sdk/provider";
import { present } from "../../domain/errors.js";
import type { Actor, StepRequest } from "../../domain/step/protocol.js";
import { oneLine } from "../excerpt.js";
import { modelActor } from "../model/actor.js";
import { finish, type Model } from "../model/model.js";
import type { ActorOptions } from "../spec.js";
import { ANSWER_TOOL } from "../tools/answer.js";
import { findStep, idOfTask, loadTranscript, notCovered, type Transcript } from "./transcript.js";

const CHARACTERS_PER_TOKEN = 4;

/** Plays a written transcript through the real tool loop, in a model's place and with no shell. */
export function replayActor(path: string, options: ActorOptions): Actor {
  const transcript = loadTranscript(resolve(options.projectDir, path));
  return modelActor((request) => replayModel(transcript, request), { ...options, shell: "off" });
}

function replayModel(transcript: Transcript, request: StepRequest): Model {
  const { turns, answer } = findStep(transcript, request);
  const depends_on = answer.depends_on?.map((task) => idOfTask(task, request));
  const updates = answer.updates?.map(({ task, choice }) => ({
    decision_id: idOfTask(task, request),
    choice,
  }));
  const replies = [...turns, [{ ...answer, depends_on, updates, tool: ANSWER_TOOL }]];

  return {
    name: "The transcript",
    isTranscript: true,
    async request({ prompt: conversation, tools }) {
      assertCallsWorked(conversation);
      const calls = present(replies.shift(), "a reply in the transcript");
      const parts = calls.map(
        ({ tool, ...input }, index): LanguageModelV3ToolCall => ({
          type: "tool-call",
          toolCallId: `call-${conversation.length}-${index}`,
          toolName: tool,
          input: JSON.stringify(input),
        }),
      );
      const usage = {
        input_tokens: estimate([tools, conversation]),
        output_tokens: estimate(calls),
      };
      return { reply: [...parts, finish("tool-calls")], usage };
    },
  };
}

/** A model would adapt to a failed call. A transcript cannot, and must not go on as if it had. */
function assertCallsWorked(conversation: LanguageModelV3Prompt): void {
  const last = conversation.at(-1);
  for (const part of last?.role === "tool" ? last.content : []) {
    if (part.type === "tool-result" && part.output.type === "error-text") {
      throw notCovered(`does not fit this plan (${oneLine(part.output.value, 160)})`);
    }
  }
}

function estimate(content: unknown): number {
  return Math.ceil(JSON.stringify(content).length / CHARACTERS_PER_TOKEN);
}
