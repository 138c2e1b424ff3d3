// Model servers on loopback that refuse a request as the real ones do. Each plays the same step: it
// writes a file, talks without a call, makes two calls in one reply, and answers.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { onTestFinished } from "vitest";

export const KEY = "gateway-0123456789abcdef";
/** About 6,000 tokens, at four characters to a token. */
export const LONG_TEXT = "word\n".repeat(4800);

const write = (path, content) => ({ name: "write_file", input: { path, content } });
const TURNS = [
  { calls: [write("long.txt", LONG_TEXT)] },
  { text: "Now for the rest." },
  { calls: [write("a.txt", "a"), write("b.txt", "b")] },
  { calls: [{ name: "answer", input: { choice: "Three files" } }] },
];
export const FILES = { "a.txt": "a", "b.txt": "b", "long.txt": LONG_TEXT };

const tokensIn = (value) => Math.ceil(JSON.stringify(value).length / 4);
const repliesIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const turnAt = (at) => ({ calls: [], ...TURNS[Math.min(at, TURNS.length - 1)] });
export const refusal = (status, message, more) => ({
  status,
  body: JSON.stringify({ error: { message, ...more } }),
});
export const events = (list) => ({
  type: "text/event-stream",
  body: list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
});

/** `routes` has a function for each path, from `(body, headers)` to `{ status, type, body }`. */
export async function serve(routes, create = createServer) {
  const requests = [];
  const server = create(async (request, response) => {
    const { url: path, headers } = request;
    const sent = await json(request);
    const reply = routes[path]?.(sent, headers) ?? { status: 404, body: "404 page not found" };
    const { status = 200, type = "application/json", body } = reply;
    requests.push({ path, headers, body: sent, status });
    response.writeHead(status, { "content-type": type }).end(body);
  });
  const port = await listen(server);
  const statuses = () => requests.map(({ status }) => status);
  return { port, url: `http://127.0.0.1:${port}`, requests, statuses };
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A gateway to Anthropic. A thinking block is bound to the tools and to all that came before it. */
export const anthropic = ({ mostTokens = 64_000 } = {}) => ({
  "/v1/messages"({ system, tools, messages, max_tokens }, headers) {
    if (headers.authorization !== `Bearer ${KEY}` || headers["x-api-key"])
      return refusal(401, `Invalid bearer token: ${headers.authorization}`);
    if (max_tokens > mostTokens)
      return refusal(400, `max_tokens: ${max_tokens} > ${mostTokens}, which is the maximum`);
    const signatureAt = (end) => {
      const withoutMarks = (key, value) => (key === "cache_control" ? undefined : value);
      const prefix = JSON.stringify([system, tools, messages.slice(0, end)], withoutMarks);
      return createHash("sha256").update(prefix).digest("hex");
    };
    for (const [at, { role, content }] of messages.entries()) {
      const [first] = content;
      const isChecked = first.type === "thinking" || content.at(-1).type === "tool_use";
      if (role === "assistant" && isChecked && first.signature !== signatureAt(at))
        return refusal(400, "The thinking block is bound to a different conversation.");
    }

    const turn = turnAt(repliesIn({ messages }).length);
    const blocks = [
      [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: "Let me see." },
        { type: "signature_delta", signature: signatureAt(messages.length) },
      ],
      ...turn.calls.map(({ name, input }, at) => [
        { type: "tool_use", id: `toolu_${messages.length}_${at}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]),
    ];
    if (turn.text)
      blocks.push([
        { type: "text", text: "" },
        { type: "text_delta", text: turn.text },
      ]);
    const ending = turn.text ? "end_turn" : "tool_use";
    const stop_reason = tokensIn(turn) > max_tokens ? "max_tokens" : ending;
    return events([
      { type: "message_start", message: { id: "msg", usage: { input_tokens: 10 } } },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ]);
  },
});

/**
 * Chat completions. `thoughts(turn)` gives the deltas before a reply, `extra(turn, call)` more fields
 * for a call, and `objection(message, turn)` a refusal of an earlier reply as it came back.
 */
export const chat = ({ thoughts = () => [], extra, objection, hasIndex = true } = {}) => ({
  "/v1/chat/completions"(body) {
    const replies = repliesIn(body);
    const refused = replies.map((message, at) => objection?.(message, at)).find(Boolean);
    if (refused) return refused;
    const at = replies.length;
    const { text, calls } = turnAt(at);
    const deltas = calls.map(({ name, input }, index) => ({
      tool_calls: [
        {
          ...{ id: `call_${at}_${index}`, type: "function", ...(hasIndex && { index }) },
          function: { name, arguments: JSON.stringify(input) },
          ...extra?.(at, index),
        },
      ],
    }));
    return events([
      ...[...thoughts(at), ...(text ? [{ content: text }] : deltas)].map((delta) => ({
        choices: [{ index: 0, delta }],
      })),
      {
        choices: [{ index: 0, delta: {}, finish_reason: text ? "stop" : "tool_calls" }],
        usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
      },
    ]);
  },
});

/** Its third reply has no reasoning, and must still come back with the field. */
export const deepSeek = () => {
  const pieces = (turn) => (turn === 2 ? [""] : ["", "Thought ", `${turn}`]);
  return chat({
    thoughts: (turn) => pieces(turn).map((reasoning_content) => ({ reasoning_content })),
    objection: ({ reasoning_content }, turn) =>
      reasoning_content !== pieces(turn).join("") &&
      refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API."),
  });
};

export const vendorError = (message) => ({
  code: 400,
  metadata: { provider_name: "Anthropic", raw: JSON.stringify({ error: { message } }) },
});

export const openRouter = () => {
  const block = (fields) => ({
    ...{ type: "reasoning.text", format: "anthropic-claude-v1", index: 0 },
    ...fields,
  });
  return chat({
    thoughts: (turn) => [
      ...["Thought ", `${turn}`].map((text) => ({
        reasoning: text,
        reasoning_details: [block({ text })],
      })),
      { reasoning_details: [block({ signature: `signed ${turn}` })] },
    ],
    objection: ({ reasoning_details }, turn) =>
      !isDeepStrictEqual(reasoning_details, [
        block({ text: `Thought ${turn}`, signature: `signed ${turn}` }),
      ]) && refusal(400, "Provider returned error", vendorError("Expected a thinking block.")),
  });
};

/** It signs the first call of a reply, and gives its calls no index. */
export const gemini = () =>
  chat({
    hasIndex: false,
    extra: (turn, call) =>
      call === 0 && { extra_content: { google: { thought_signature: `signed ${turn}` } } },
    objection: ({ tool_calls }, turn) =>
      tool_calls &&
      tool_calls[0].extra_content?.google.thought_signature !== `signed ${turn}` &&
      refusal(400, "Function call is missing a thought_signature in functionCall parts."),
  });

/** A gateway to a model that calls tools only in the Responses API, and that stores nothing. */
export const openAi = () => ({
  "/v1/chat/completions": ({ model }) =>
    refusal(
      400,
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
    ),
  "/v1/responses"({ input, include }) {
    const thoughts = input.filter(({ type }) => type === "reasoning");
    if (
      input.some(({ type }) => type === "item_reference") ||
      thoughts.some((it) => !it.encrypted_content)
    )
      return refusal(404, "Item not found. Items are not persisted when `store` is set to false.");
    const at = thoughts.length;
    const { text, calls } = turnAt(at);
    const sealed = include?.includes("reasoning.encrypted_content") ? `sealed ${at}` : null;
    const items = [
      { type: "reasoning", id: `rs_${at}`, encrypted_content: sealed },
      ...(text ? [{ type: "message", id: `msg_${at}` }] : []),
      ...calls.map(({ name, input }, index) => ({
        ...{ type: "function_call", id: `fc_${at}_${index}`, call_id: `call_${at}_${index}` },
        ...{ name, arguments: JSON.stringify(input), status: "completed" },
      })),
    ];
    return events([
      ...items.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item },
        ...(item.type === "message"
          ? [{ type: "response.output_text.delta", item_id: item.id, output_index, delta: text }]
          : []),
        { type: "response.output_item.done", output_index, item },
      ]),
      { type: "response.completed", response: { usage: { input_tokens: 10, output_tokens: 5 } } },
    ]);
  },
});

export const lines = (list) => ({
  type: "application/x-ndjson",
  body: list.map((line) => `${JSON.stringify(line)}\n`).join(""),
});

/** By default, what does not fit into 4,096 tokens is dropped, so the model starts over. */
export const ollama = () => ({
  "/v1/chat/completions": (body) =>
    chat()["/v1/chat/completions"](tokensIn(body) > 4096 ? { messages: [] } : body),
  "/api/chat"(body) {
    const { model, options: { num_ctx = 4096, num_predict = Infinity } = {}, truncate } = body;
    const fits = tokensIn(body) <= num_ctx;
    if (!fits && truncate === false)
      return { status: 400, body: '{"error":"the input length exceeds the context length"}' };
    const turn = turnAt(fits ? repliesIn(body).length : 0);
    const tool_calls = turn.calls.map(({ name, input }) => ({
      function: { name, arguments: input },
    }));
    const line = (message, more) => ({
      ...{ model, created_at: "2026-01-01T00:00:00Z", done: false, ...more },
      message: { role: "assistant", content: "", ...message },
    });
    const done_reason = tokensIn(turn) > num_predict ? "length" : "stop";
    return lines([
      line({ thinking: "Let me see." }),
      line(turn.text ? { content: turn.text } : { tool_calls }),
      line({}, { done: true, done_reason, prompt_eval_count: 10, eval_count: 5 }),
    ]);
  },
});
