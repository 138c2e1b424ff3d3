import {
  type ClientApp,
  client,
  type PromptResponse,
  type RequestPermissionRequest,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { StepContext } from "../../domain/step/protocol.js";
import { oneLine, tail } from "../excerpt.js";
import { objectionTo, permissionResponse, type Rules, ToolCalls } from "./tool-calls.js";

const count = z.int().nonnegative();

/** Not yet in the stable protocol, so nothing else checks it. */
const withUsage = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, totalTokens: count.catch(0) }),
});

/** Our side of one step's session: it follows what the agent does, and answers what it asks. */
export class Observer {
  readonly calls = new ToolCalls();
  /** What the agent has said since its last tool call or prompt. */
  lastWords = "";
  readonly #title: string;
  readonly #rules: Rules;
  readonly #report: StepContext["report"];
  #usd: number | null = null;
  #reportedUsd = 0;

  constructor(title: string, rules: Rules, report: StepContext["report"]) {
    this.#title = title;
    this.#rules = rules;
    this.#report = report;
  }

  /** It offers neither files nor a terminal, since most agents would go around them. */
  get app(): ClientApp {
    return client({ name: "regraft" })
      .onNotification("session/update", ({ params }) => this.#follow(params.update))
      .onRequest("session/request_permission", ({ params }) => this.#decide(params));
  }

  countTurn(response: PromptResponse): void {
    const parsed = withUsage.safeParse(response);
    if (!parsed.success) return;
    const { inputTokens, outputTokens, totalTokens } = parsed.data.usage;
    const usage = {
      // Some agents count cached input only in the total.
      input_tokens: Math.max(inputTokens, totalTokens - outputTokens),
      output_tokens: outputTokens,
      ...(this.#usd !== null && { usd: this.#usd - this.#reportedUsd }),
    };
    this.#reportedUsd = this.#usd ?? 0;
    this.#report({ type: "usage", usage });
  }

  #follow(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.lastWords = tail(this.lastWords + update.content.text, 2000);
    } else if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD") {
      this.#usd = Math.max(update.cost.amount, this.#reportedUsd);
    } else if (
      update.sessionUpdate === "tool_call" ||
      update.sessionUpdate === "tool_call_update"
    ) {
      this.lastWords = "";
      const { isOurs } = this.calls.note(update);
      if (update.title && !isOurs)
        this.#report({ type: "activity", text: this.#shortTitle(update.title) });
    }
  }

  #decide({ toolCall, options }: RequestPermissionRequest) {
    const call = this.calls.note(toolCall);
    const objection =
      objectionTo(call, this.#rules) ??
      (options.some(({ kind }) => kind === "allow_once") ? null : "it cannot be allowed just once");
    if (objection !== null) {
      const what = this.#shortTitle(call.title || call.kind);
      this.#report({
        type: "warning",
        text: `${this.#title} was refused "${what}": ${objection}.`,
      });
    }
    return permissionResponse(options, objection === null);
  }

  #shortTitle(title: string): string {
    return oneLine(title.replaceAll(`${this.#rules.checkout.root}/`, ""), 80);
  }
}
