// Keeps each request until its reply comes, and tells conversations apart.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { eventStreamOf, parseReply, Refusal, renderAdded, renderWhole, usageOf } from "./chat.js";

const ENDED = "The conversation has ended.\n";

/**
 * A request belongs to the conversation whose ID starts the IDs of its calls, and one with no
 * calls opens a conversation. No request says that it is the last. So a conversation ends when its
 * caller hangs up, when the same model name opens another after an `answer`, or at `end`.
 */
export class Conversations {
  #all = [];
  #changes = new EventEmitter().setMaxListeners(0);
  #logs;

  constructor(logs) {
    this.#logs = logs;
  }

  /** `response` is the HTTP response on which the reply goes out. */
  park(request, response) {
    const callId = request.messages.findLast((it) => it.tool_calls)?.tool_calls[0].id;
    const conversation =
      callId === undefined
        ? this.#start(request.model)
        : this.#all.find(({ id }) => callId.startsWith(id));
    if (!conversation) throw new Refusal("This relay did not start that conversation.");
    Object.assign(conversation, { parked: { request, response }, ended: false });
    this.#log(conversation, { request });
    response.once("close", () => response.writableEnded || this.#end(conversation));
    this.#changes.emit("change");
  }

  end(model) {
    for (const it of this.#all) if (it.model === model) this.#end(it);
  }

  /** The whole request of the conversation called `name`. A new name takes the oldest unnamed one. */
  async open(name, model, signal) {
    const isFree = (it) => it.name === null && it.parked && (model ?? it.model) === it.model;
    const find = () => this.#named(name) ?? this.#all.find(isFree);
    while (!find()) await once(this.#changes, "change", { signal });
    const conversation = find();
    conversation.name = name;
    return this.#next(conversation, renderWhole, signal);
  }

  /** Sends a reply, and gives what the next request adds. */
  async reply(name, text, signal) {
    const conversation = this.#named(name);
    if (!conversation) throw new Refusal(`No conversation is called "${name}". Open it first.`);
    if (conversation.ended) return ENDED;
    if (!conversation.parked) throw new Refusal("No request is waiting. Open it again to wait.");
    const { request, response } = conversation.parked;
    const reply = parseReply(text, request, `${conversation.id}-${request.messages.length}-`);
    const usage = usageOf(request, reply);
    conversation.parked = null;
    conversation.answered = reply.tool_calls.some((call) => call.function.name === "answer");
    this.#log(conversation, { name, reply, usage });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(eventStreamOf(reply, usage));
    return this.#next(conversation, renderAdded, signal);
  }

  #named(name) {
    return this.#all.find((it) => it.name === name);
  }

  #start(model) {
    for (const it of this.#all) if (it.model === model && it.answered && !it.parked) this.#end(it);
    const id = randomUUID().slice(0, 8);
    this.#all.push({ id, model, name: null, parked: null, answered: false, ended: false });
    return this.#all.at(-1);
  }

  #end(conversation) {
    conversation.parked?.response.destroy();
    Object.assign(conversation, { parked: null, ended: true });
    this.#changes.emit("change");
  }

  async #next(conversation, render, signal) {
    while (!conversation.parked && !conversation.ended)
      await once(this.#changes, "change", { signal });
    return conversation.ended ? ENDED : render(conversation.parked.request);
  }

  /** The names of those that wait for a reply, by model name. A name is null until one is given. */
  waiting() {
    return this.#all.filter(({ parked }) => parked).map(({ model, name }) => ({ model, name }));
  }

  #log({ model, id }, entry) {
    const file = join(this.#logs, `${encodeURIComponent(model)}.${id}.jsonl`);
    appendFileSync(file, `${JSON.stringify({ at: new Date(), ...entry })}\n`);
  }
}
