// A scripted model behind a real agent.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";

export const USAGE = { input_tokens: 1000, output_tokens: 200 };

const ERRORS = {
  400: { type: "invalid_request_error", message: "The script has no such step." },
  401: { type: "authentication_error", message: "Incorrect API key provided." },
  429: { type: "rate_limit_error", message: "Rate limit reached." },
};

/** A call of an MCP tool, under whatever name the agent offers it. */
export const mcp = (tool, input) => [new RegExp(`regraft.*[_-]${tool}$`), input];

/**
 * `script` is asked about each thing that a user has said, newest first, until it gives a list of
 * `[tool, input]` calls. The model makes these one by one, and then says "Done.". An HTTP status in
 * the list fails the request.
 */
export async function startModel(script) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 10_000 });
  mock.addFixture({
    match: { predicate: () => true },
    response({ messages, tools = [] }) {
      const names = tools.map((tool) => tool.function.name);
      // Agents also ask for titles and summaries, with no tools.
      const next = names.length === 0 ? undefined : nextCall(script, messages);
      if (typeof next === "number") return { status: next, error: ERRORS[next] };
      const usage = { ...USAGE, prompt_tokens: 1000, completion_tokens: 200 };
      if (next === undefined) return { content: "Done.", usage };
      const [tool, input] = next;
      const name = typeof tool === "string" ? tool : names.find((it) => tool.test(it));
      if (!name) return { status: 400, error: { message: `No ${tool} among ${names}` } };
      return {
        toolCalls: [{ name, arguments: JSON.stringify(input) }],
        finishReason: "stop",
        usage,
      };
    },
  });
  await mock.start();

  const front = createServer(async (request, response) => {
    const body = request.method === "POST" ? await readBody(request) : undefined;
    const isCodex = request.url.endsWith("/responses");
    const reply = await fetch(mock.url + request.url, {
      method: request.method,
      body: isCodex ? withoutNamespaces(body) : body,
    });
    const sent = await reply.text();
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "" });
    response.end(isCodex ? withNamespaces(sent) : sent);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    front.closeAllConnections();
    await Promise.all([once(front.close(), "close"), mock.stop()]);
  });
  return { url: `http://127.0.0.1:${front.address().port}` };
}

function nextCall(script, messages) {
  for (let at = messages.length - 1; at >= 0; at -= 1) {
    const calls = messages[at].role === "user" && script(textOf(messages[at]));
    if (calls) return calls[messages.slice(at).flatMap((it) => it.tool_calls ?? []).length];
  }
  return undefined;
}

function textOf({ content }) {
  return Array.isArray(content) ? content.map(({ text }) => text).join("\n") : (content ?? "");
}

// Codex puts MCP tools in namespaces, which the mock does not know.

function withoutNamespaces(body) {
  const request = JSON.parse(body);
  const tools = request.tools?.flatMap((tool) =>
    tool.type === "namespace"
      ? tool.tools.map((inner) => ({ ...inner, name: `${tool.name}/_${inner.name}` }))
      : [tool],
  );
  return JSON.stringify({ ...request, tools });
}

function withNamespaces(events) {
  return events.replace(/"name":"(\w+)\/_(\w+)"/g, '"namespace":"$1","name":"$2"');
}
