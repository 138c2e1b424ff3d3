import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { ANSWER, call, ENDED, startRelay } from "./support.js";

const tools = ["look", "answer"].map((name) => ({ type: "function", function: { name } }));
const opening = (content) => [
  { role: "system", content: "Be brief" },
  { role: "user", content },
];
const LOOK = call("look", { at: "sky" });

async function ask({ url }, messages, { model = "m", signal } = {}) {
  const body = JSON.stringify({ model, messages, tools, stream: true });
  const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body, signal });
  const [first, last] = (await response.text())
    .match(/(?<=^data: )\{.*/gm)
    .map((it) => JSON.parse(it));
  return { message: first.choices[0].delta, usage: last.usage };
}

const withResult = (messages, { message }, content) => [
  ...messages,
  message,
  { role: "tool", tool_call_id: message.tool_calls[0].id, content },
];

test("every call counts the tools and all messages, and the client shows only what is new", async () => {
  const relay = await startRelay();
  const messages = opening([
    { type: "text", text: "hello" },
    { type: "text", text: " world" },
  ]);
  const shown = relay.play("m", [[LOOK], [ANSWER]]);
  const first = await ask(relay, messages);
  const second = await ask(relay, withResult(messages, first, "It is blue"));
  await fetch(`${relay.url}/end?model=m`, { method: "POST" });

  // Each of these words is one token. So are `{"`, `":"` and `"}`.
  const sent = encode(JSON.stringify(tools)).length + 2 + 2;
  expect(first.usage).toEqual({
    prompt_tokens: sent,
    completion_tokens: 6,
    total_tokens: sent + 6,
  });
  expect(second.usage).toMatchObject({ prompt_tokens: sent + 6 + 3, completion_tokens: 7 });
  expect(await shown).toEqual([
    '=== system ===\nBe brief\n\n=== tools ===\n{"name":"look"}\n{"name":"answer"}\n\n=== user ===\nhello world\n',
    "=== result of look ===\nIt is blue\n",
    ENDED,
  ]);
  expect(relay.logOf("m")).toMatchObject([
    { request: { messages } },
    { reply: first.message, usage: first.usage },
    { request: { messages: { length: 4 } } },
    { reply: second.message, usage: second.usage },
  ]);
});

test("conversations that open alike stay apart", async () => {
  const relay = await startRelay();
  const messages = opening("It quotes <|endoftext|>");
  const converse = async () => {
    const first = await ask(relay, messages);
    const { at } = JSON.parse(first.message.tool_calls[0].function.arguments);
    const { message } = await ask(relay, withResult(messages, first, `Saw ${at}`));
    return `${at} ${message.tool_calls[0].function.arguments}`;
  };
  const play = (at) =>
    relay.play("m", [[call("look", { at })], [call("answer", { choice: at })]], at);
  const shown = [play("sea"), play("sky")];
  const heard = await Promise.all([converse(), converse()]);
  await fetch(`${relay.url}/end?model=m`, { method: "POST" });
  expect(heard.sort()).toEqual(['sea {"choice":"sea"}', 'sky {"choice":"sky"}']);
  expect((await Promise.all(shown)).map(([, result]) => result)).toEqual([
    "=== result of look ===\nSaw sea\n",
    "=== result of look ===\nSaw sky\n",
  ]);
});

test("a malformed reply is refused with its cause, and can be sent again", async () => {
  const relay = await startRelay();
  const asked = ask(relay, opening("hello"));
  const { stdout: request } = await relay.client("open", "a");
  for (const [name, reply, cause] of [
    ["a", "[{", "That is not JSON"],
    ["a", [], "Send a JSON list of calls"],
    ["a", [{ name: "look", arguments: "{}" }], "[0].arguments"],
    ["a", [call("leap", {})], 'There is no tool "leap". The tools are look, answer.'],
    ["b", [LOOK], 'No conversation is called "b"'],
  ]) {
    const stderr = expect.stringContaining(cause);
    expect(await relay.reply(name, reply)).toEqual({ status: 1, stdout: "", stderr });
  }
  expect((await relay.client("open", "a")).stdout).toBe(request);
  expect(JSON.parse((await relay.client("waiting")).stdout)).toEqual([{ model: "m", name: "a" }]);
  relay.reply("a", [LOOK]);
  expect((await asked).usage.completion_tokens).toBe(6);
});

test("a conversation ends when its caller opens the next one, or hangs up", async () => {
  const relay = await startRelay();
  const shown = relay.play("m", [[ANSWER]]);
  await ask(relay, opening("one"));
  const stop = new AbortController();
  const next = ask(relay, opening("two"), { signal: stop.signal });
  expect((await shown).at(-1)).toBe(ENDED);

  expect((await relay.client("open", "next")).stdout).toContain("two");
  stop.abort();
  await expect(next).rejects.toThrow("aborted");
  expect((await relay.reply("next", [LOOK])).stdout).toBe(ENDED);
});

test("a request from a web page is refused", async () => {
  const { url } = await startRelay();
  const headers = { origin: "http://page.test" };
  expect((await fetch(`${url}/waiting`, { method: "POST", headers })).status).toBe(400);
});
