// The ACP requests of one step, and how long the agent may stay silent during them.
import { type McpServer, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { RegraftError, ValueError } from "../../domain/errors.js";
import type { StepAnswer, StepContext } from "../../domain/step/protocol.js";
import type { Environment } from "../../system/environment.js";
import reminder from "../prompts/reminders/no-answer.md";
import { finalAnswer, sendBack } from "../tools/answer.js";
import type { Connection } from "./connection.js";
import { refusedRequest, SILENCE_VARIABLE, unanswered } from "./failures.js";
import type { Launch } from "./launch.js";
import type { Observer } from "./observer.js";

const MAX_REMINDERS = 2;

interface Conversation {
  launch: Launch;
  cwd: string;
  server: McpServer;
  opening: string;
  observer: Observer;
  silence: Silence;
  /** The answers that our tool has accepted so far. */
  answers: readonly StepAnswer[];
  report: StepContext["report"];
  assertBudget(): void;
  inspect: StepContext["inspect"];
}

/** Opens a session, and prompts until a turn ends with an answer given and nothing to send back. */
export async function converse(
  { agent, limitSilence }: Connection,
  conversation: Conversation,
): Promise<StepAnswer> {
  const { launch, cwd, server, observer, silence, answers } = conversation;
  limitSilence(silence.starting);
  const { protocolVersion } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw new RegraftError(
      "actor_failed",
      `${launch.title} speaks version ${protocolVersion} of ACP, and Regraft version ${PROTOCOL_VERSION}.`,
      { hint: "Upgrade the older of the two." },
    );
  }
  const { sessionId, modes } = await agent.request("session/new", { cwd, mcpServers: [server] });
  if (launch.mode !== undefined && modes && modes.currentModeId !== launch.mode) {
    await agent.request("session/set_mode", { sessionId, modeId: launch.mode });
  }

  let reminders = 0;
  for (let text = conversation.opening; ; ) {
    limitSilence(silence.working);
    conversation.assertBudget();
    observer.lastWords = "";
    const answeredBefore = answers.length;
    const response = await agent
      .request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })
      .catch((error) => {
        // An agent asks its model once more after the answer, and a limit can strike just then.
        if (!(error instanceof RequestError) || answers.length === answeredBefore) throw error;
        const { message } = refusedRequest(launch, error);
        conversation.report({ type: "warning", text: `The answer counts, but then ${message}` });
        return { stopReason: "end_turn" } as const;
      });
    observer.countTurn(response);

    const { stopReason } = response;
    const answer = finalAnswer(answers);
    if (answer !== undefined) {
      // Between turns, a slow check holds up no tool call, and the agent has nothing to say.
      limitSilence(null);
      const findings = await conversation.inspect?.();
      if (!findings) return answer;
      text = sendBack(findings);
      continue;
    }
    // Some agents take a refused call as the end of their turn, and call that cancelled.
    const mayGoOn = stopReason === "end_turn" || stopReason === "cancelled";
    if (!mayGoOn || reminders++ === MAX_REMINDERS) {
      throw unanswered(launch, stopReason, observer.lastWords);
    }
    text = reminder;
  }
}

/** For how many seconds an agent may send nothing. */
interface Silence {
  starting: number;
  working: number;
}

/** At work it must outlast the longest command, during which an agent has nothing to tell. */
const DEFAULT: Silence = { starting: 120, working: 900 };
const MAX_SECONDS = 86_400;

export function allowedSilence(env: Environment): Silence {
  const given = env[SILENCE_VARIABLE];
  if (!given) return DEFAULT;
  const seconds = Number(given);
  if (seconds > 0 && seconds <= MAX_SECONDS) return { starting: seconds, working: seconds };
  throw new ValueError(`${SILENCE_VARIABLE} must be above 0 and at most ${MAX_SECONDS} seconds.`, {
    hint: "Correct the variable, or unset it.",
  });
}
