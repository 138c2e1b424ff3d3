// A scripted model on loopback that speaks the Anthropic, OpenAI and Gemini wire formats.
//
//   const server = await startModelServer(({ task, idOf }) =>
//     task === "Add the routes"
//       ? [write("routes.py", "…"), answer({ choice: "REST", depends_on: [idOf("Pick it")] })]
//       : [answer({ choice: "…" })],
//   );
//   // Run with `server.env` and an actor such as "anthropic:claude-sonnet-4-5".
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";

export const API_KEY = "sk-test-0123456789abcdef";

/** What each reply costs, unless it has a `usage` of its own. */
const USAGE = { input_tokens: 1000, output_tokens: 200 };

/** A string as `input` is sent as it is, valid JSON or not. */
export const call = (name, input = {}) => ({
  name,
  arguments: typeof input === "string" ? input : JSON.stringify(input),
});
export const write = (path, content) => call("write_file", { path, content });
export const answer = (fields) => call("answer", fields);

/**
 * Starts a server that is closed when the current test ends.
 *
 * `script` is called for each request, with what `describeTurn` lists, and may be async. It returns
 * a list of calls, `{ calls, text, finish, usage }`, or `{ status, message }` for an HTTP error.
 */
export async function startModelServer(script) {
  const turns = [];
  const requests = [];
  const faults = [];

  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 200 });
  mock.addFixture({
    match: { predicate: () => true },
    async response({ messages, tools }) {
      const turn = describeTurn(messages, tools);
      turns.push(turn);
      try {
        return toFixture(await script(turn));
      } catch (error) {
        // A 500 would be retried for a minute.
        return toFixture({ status: 400, message: `The script threw: ${error.message}` });
      }
    },
  });
  await mock.start();

  // The mock hands on a request only in a common form, so this front keeps it as it was sent.
  const front = createServer(async (request, response) => {
    const { url: path, headers } = request;
    const body = await readBody(request);
    requests.push({ path, headers, body: JSON.parse(body) });
    const fault = faults.shift();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    if (fault?.drop === "at once") return response.destroy();

    try {
      const reply = await fetch(mock.url + path, { method: "POST", body });
      const sent = await reply.text();
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
      const half = sent.slice(0, sent.length / 2);
      if (fault?.drop === "midway") response.write(half, () => response.destroy());
      else response.end(fault?.rewrite?.(sent) ?? sent);
    } catch (error) {
      response.destroy(error);
    }
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${front.address().port}`;

  let closing;
  const close = () => {
    front.closeAllConnections();
    closing ??= Promise.all([once(front.close(), "close"), mock.stop()]);
    return closing;
  };
  onTestFinished(close);

  return {
    url,
    /** Points every vendor at this server. */
    env: {
      ANTHROPIC_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: url,
      OPENAI_API_KEY: API_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      GEMINI_API_KEY: API_KEY,
      GOOGLE_GEMINI_BASE_URL: url,
      REGRAFT_API_KEY: API_KEY,
      REGRAFT_BASE_URL: `${url}/v1`,
    },
    /** What the script was called with, in order. */
    turns,
    /** The first turn of each step. */
    get steps() {
      return turns.filter(({ turn }) => turn === 0);
    },
    /** `{ path, headers, body }` of each request. */
    requests,
    /** Spoils the next requests: `{ status, headers, body }`, `{ drop }` or `{ rewrite }` each. */
    failNext: (...more) => faults.push(...more),
    close,
  };
}

function describeTurn(messages, tools = []) {
  const textsOf = (list, role) =>
    list.filter((message) => message.role === role).map(({ content }) => textOf(content));
  const [prompt] = textsOf(messages, "user");
  const section = (name) => new RegExp(`<${name}>\n(.*?)\n</${name}>`, "s").exec(prompt)?.[1] ?? "";
  const [, id, kind, task] = /<task id="(.*?)" kind="(.*?)">\n(.*?)\n<\/task>/s.exec(prompt) ?? [];
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);

  return {
    id,
    kind,
    task,
    goal: section("goal"),
    /** The text of each correction in force, oldest first. */
    guidance: Array.from(section("guidance").matchAll(/^\d+\. (.*)$/gm), ([, text]) => text),
    /** The ID of the live decision with this task. */
    idOf(wanted) {
      const lines = ["dependencies", "ancestors", "other_decisions"].map(section).join("\n");
      const found = [...lines.matchAll(/^(DEC-\d+): (.*)$/gm)].find((it) => it[2] === wanted);
      if (!found) throw new Error(`"${wanted}" is not among the decisions shown to ${id}`);
      return found[1];
    },
    section,
    system: textsOf(messages, "system").join(""),
    prompt,
    tools: tools.map((tool) => tool.function.name),
    /** How many replies the model has given in this step. */
    turn: messages.filter(({ role }) => role === "assistant").length,
    /** What the calls of its last reply gave. */
    results: textsOf(latest, "tool").map(withoutGeminiWrapper),
    /** The last thing that it was told as a user. */
    told: textsOf(latest, "user").at(-1),
  };
}

function textOf(content) {
  return Array.isArray(content) ? content.map(({ text }) => text).join("") : content;
}

function withoutGeminiWrapper(result) {
  return /^\{"name":"\w+","content":/.test(result) ? JSON.parse(result).content : result;
}

function toFixture(reply) {
  const { calls, text, finish, usage, status, message } = Array.isArray(reply)
    ? { calls: reply }
    : reply;
  if (status) return { status, error: { message } };
  const { input_tokens, output_tokens } = usage ?? USAGE;
  return {
    ...(calls && { toolCalls: calls }),
    ...(text !== undefined && { content: text }),
    finishReason: finish ?? "stop",
    usage: {
      input_tokens,
      output_tokens,
      prompt_tokens: input_tokens,
      completion_tokens: output_tokens,
    },
  };
}
