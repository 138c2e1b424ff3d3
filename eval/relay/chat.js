// The chat completions format: its tokens, its text for a reader, and a reply in it.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import * as z from "zod";

/** What someone sent cannot be used, and they may send it again. */
export class Refusal extends Error {}

const REPLY = z
  .array(z.strictObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }))
  .min(1);
const REPLY_FORM = 'Send a JSON list of calls, such as [{"name": "TOOL", "arguments": {}}].';

const REQUEST = z.looseObject({
  model: z.string(),
  messages: z.array(z.looseObject({ role: z.string() })).min(1),
  tools: z.array(z.looseObject({ function: z.looseObject({ name: z.string() }) })).min(1),
  stream: z.literal(true),
});

function parse(schema, text, remedy) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`That is not JSON: ${error.message}\n${remedy}`);
  }
  const { error } = schema.safeParse(value);
  if (error) throw new Refusal(`${z.prettifyError(error)}\n${remedy}`);
  return value;
}

export const parseRequest = (text) =>
  parse(REQUEST, text, "The relay takes streamed chat completions with tools.");

/** The assistant's message for a reply to `request`. Each call's ID starts with `prefix`. */
export function parseReply(text, { tools }, prefix) {
  const names = tools.map((tool) => tool.function.name);
  const tool_calls = parse(REPLY, text, REPLY_FORM).map((call, index) => {
    if (!names.includes(call.name))
      throw new Refusal(`There is no tool "${call.name}". The tools are ${names.join(", ")}.`);
    const called = { name: call.name, arguments: JSON.stringify(call.arguments) };
    return { index, id: `${prefix}${index}`, type: "function", function: called };
  });
  return { role: "assistant", tool_calls };
}

/** A message's text, and then the name and the arguments of each of its calls. */
function textsOf({ content, tool_calls = [] }) {
  return [
    Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""),
    ...tool_calls.flatMap((call) => [call.function.name, call.function.arguments]),
  ];
}

/** A file may quote a special token, which is then ordinary text. */
const tokensIn = (texts) =>
  texts.reduce((sum, text) => sum + countTokens(text, { disallowedSpecial: new Set() }), 0);

export function usageOf({ tools, messages }, reply) {
  const prompt_tokens = tokensIn([JSON.stringify(tools), ...messages.flatMap(textsOf)]);
  const completion_tokens = tokensIn(textsOf(reply));
  return { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
}

export function eventStreamOf(reply, usage) {
  const chunks = [
    { choices: [{ index: 0, delta: reply, finish_reason: "tool_calls" }] },
    { choices: [], usage },
  ];
  const events = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
  return events.map((data) => `data: ${data}\n\n`).join("");
}

const block = (title, lines) => `=== ${title} ===\n${lines.filter(Boolean).join("\n")}\n`;

function renderMessage(message, messages) {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const call = calls.find(({ id }) => id === message.tool_call_id);
  return block(call ? `result of ${call.function.name}` : message.role, textsOf(message));
}

export function renderWhole({ tools, messages }) {
  const blocks = messages.map((message) => renderMessage(message, messages));
  const definitions = tools.map((tool) => JSON.stringify(tool.function));
  const afterSystem = messages.findIndex(({ role }) => role !== "system");
  return blocks.toSpliced(afterSystem, 0, block("tools", definitions)).join("\n");
}

/** The messages that follow the last reply. */
export function renderAdded({ messages }) {
  const added = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return added.map((message) => renderMessage(message, messages)).join("\n");
}
