// A whole step passes through each kind of model server, which refuses as the real one does.
import { describe, expect, test, vi } from "vitest";
import { createActor } from "../../src/actors/create.js";
import { actorFor, folderWith, runStep } from "../actors/step.js";
import { agentsIn } from "../support/cli.js";
import { makeRepository, readFiles } from "../support/folder.js";
import { answer, startModelServer, write } from "../support/model-server.js";
import * as servers from "./strict-servers.js";

const { events, FILES, KEY, lines, refusal, serve, vendorError, ...ROUTES } = servers;

vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: async () => {},
}));

function variablesFor({ url }) {
  const env = { ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_BASE_URL: url };
  for (const name of ["OPENAI", "OPENROUTER", "DEEPSEEK", "REGRAFT"])
    Object.assign(env, { [`${name}_API_KEY`]: KEY, [`${name}_BASE_URL`]: `${url}/v1` });
  return env;
}

async function stepThrough(routes, spec, { env, maxOutputTokens } = {}) {
  const server = await serve(routes);
  const options = { env: { ...variablesFor(server), ...env }, maxOutputTokens };
  const actor = await createActor(spec, { ...options, shell: "off", projectDir: folderWith() });
  const step = await runStep(actor);
  return { ...step, ...server, said: `${step.error?.message} ${step.error?.hint}` };
}

function expectDone({ error, answer, folder }) {
  expect(error).toBeUndefined();
  expect(answer).toMatchObject({ choice: "Three files", usage: { input_tokens: 40 } });
  expect(readFiles(folder)).toEqual(FILES);
}

const FOUR = [200, 200, 200, 200];

test.each([
  ["anthropic", "anthropic:team-default"],
  ["openAi", "openai:gpt-5.6"],
  ["openRouter", "openrouter:anthropic/claude-sonnet-5.5"],
  ["openRouter", "openai-compatible:anthropic/claude-sonnet-5.5"],
  ["openRouter", "openai:anthropic/claude-sonnet-5.5"],
  ["gemini", "openai-compatible:gemini-3.5-flash"],
  ["gemini", "openai:gemini-3.5-flash"],
  ["deepSeek", "deepseek:deepseek-flash"],
  ["deepSeek", "openai-compatible:deepseek-flash"],
  ["deepSeek", "openai:deepseek-flash"],
  ["ollama", "ollama:qwen3-coder"],
])("%s refuses no request of a step of %s", async (name, spec) => {
  const step = await stepThrough(ROUTES[name](), spec);
  expectDone(step);
  expect(step.statuses()).toEqual(FOUR);
  expect(step.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(step.warnings).toEqual([]);
});

test("reasoning goes back in no field that the server did not use", async () => {
  const routes = servers.chat({ thoughts: () => [{ reasoning: "Hm." }] });
  const { requests } = await stepThrough(routes, "openai-compatible:m");
  const reply = requests[1].body.messages.find(({ role }) => role === "assistant");
  expect(Object.keys(reply).filter((key) => key.startsWith("reasoning"))).toEqual(["reasoning"]);
});

describe("Anthropic", () => {
  test("gets a lower output limit for an alias whose model refuses the usual one", async () => {
    const step = await stepThrough(servers.anthropic({ mostTokens: 8192 }), "anthropic:small");
    expect(step.requests.map(({ body }) => body.max_tokens)).toEqual([
      32_000, 4096, 4096, 4096, 4096,
    ]);
    expect(step.answer.choice).toBe("Three files");
    expect(step.warnings).toEqual([expect.stringContaining("Set max_output_tokens")]);
  });

  test("names the setting when it refuses the user's limit", async () => {
    const step = await stepThrough(servers.anthropic(), "anthropic:a", { maxOutputTokens: 99_000 });
    expect(step.said).toMatch(/refused the output limit.*config set max_output_tokens/);
  });

  test("names a token that it refuses, and does not show it", async () => {
    const env = { ANTHROPIC_AUTH_TOKEN: "wrong-0123456789" };
    const { said } = await stepThrough(servers.anthropic(), "anthropic:a", { env });
    expect(said).toMatch(/refused the key in ANTHROPIC_AUTH_TOKEN.*Bearer \[key\]/);
  });

  test("gets the API key where a token is set too", async () => {
    const env = { ANTHROPIC_API_KEY: "key" };
    const { requests } = await stepThrough({}, "anthropic:a", { env });
    expect(requests[0].headers["x-api-key"]).toBe("key");
    expect(requests[0].headers.authorization).toBeUndefined();
  });
});

describe("a gateway to OpenAI", () => {
  test("is asked through the Responses API once it says so of an alias", async () => {
    const step = await stepThrough(servers.openAi(), "openai:team-default");
    expectDone(step);
    expect(step.statuses()).toEqual([400, ...FOUR]);
  });

  test("that has only chat completions is asked through those", async () => {
    const step = await stepThrough(servers.chat(), "openai:gpt-5.1");
    expectDone(step);
    expect(step.statuses()).toEqual([404, ...FOUR]);
  });

  test("is quoted for its real objection, and not for pointing back to that API", async () => {
    const routes = { ...servers.openAi(), "/v1/responses": () => refusal(400, "Bad region.") };
    expect((await stepThrough(routes, "openai:gpt-5.6")).said).toContain("Bad region");
  });

  test("is named as the next step under openai-compatible:", async () => {
    const { said } = await stepThrough(servers.openAi(), "openai-compatible:gpt-5.6");
    expect(said).toContain("Pass --actor openai:gpt-5.6");
  });

  const message = "Request too large for gpt-5.6 on tokens per min (TPM): Limit 30000.";
  const error = { type: "tokens", code: "rate_limit_exceeded", message };
  test.each([
    ["a 429", refusal(429, message, error)],
    ["an event", events([{ type: "error", sequence_number: 1, error }])],
  ])("is not asked again after %s that says the request is too large", async (_, reply) => {
    const step = await stepThrough({ "/v1/responses": () => reply }, "openai:gpt-5.6");
    expect(step.said).toMatch(/Limit 30000.*Waiting will not help/);
    expect(step.requests).toHaveLength(1);
  });
});

describe.each(["openrouter:a/b", "openai-compatible:a/b"])("OpenRouter under %s", (spec) => {
  const error = { message: "Provider returned error", ...vendorError("prompt is too long") };
  test.each([
    ["a refusal", refusal(400, error.message, error)],
    ["a stream", events([{ error }])],
  ])("shows the vendor's own error from %s", async (_, reply) => {
    const step = await stepThrough({ "/v1/chat/completions": () => reply }, spec);
    expect(step.said).toMatch(/outgrew the context.*prompt is too long\)/);
    expect(step.requests).toHaveLength(1);
  });
});

describe("Ollama", () => {
  test("is left to decide whether its model thinks", async () => {
    const { requests } = await stepThrough(servers.ollama(), "ollama:m");
    expect(requests[0].body.options).toEqual({ num_ctx: 64_000 });
    expect(requests[0].body).not.toHaveProperty("think");
  });

  test("fails a step that outgrows the context that the user chose", async () => {
    const env = { OLLAMA_CONTEXT_LENGTH: "5000" };
    const step = await stepThrough(servers.ollama(), "ollama:m", { env });
    expect(step.said).toMatch(/outgrew the context.*OLLAMA_CONTEXT_LENGTH/);
    expect(step.statuses()).toEqual([200, 400]);
    await expect(actorFor("ollama:m", { env: { OLLAMA_CONTEXT_LENGTH: "64k" } })).rejects.toThrow(
      "OLLAMA_CONTEXT_LENGTH must be a whole number",
    );
  });

  test("behind a proxy with only its OpenAI endpoint works, with a warning", async () => {
    const step = await stepThrough(servers.chat(), "ollama:m");
    expectDone(step);
    expect(step.warnings).toEqual([expect.stringContaining("cannot ask for a longer context")]);
  });

  test("runs no call of a reply that hit the output limit", async () => {
    const step = await stepThrough(servers.ollama(), "ollama:m", { maxOutputTokens: 1000 });
    expect(Object.keys(readFiles(step.folder))).toEqual(["a.txt", "b.txt"]);
  });

  test.each([
    ["breaks off", ({ body }) => ({ body: body.replace(/.*\n$/, "") }), FILES],
    [
      "reports a call that it cannot parse",
      () => lines([{ error: "error parsing tool call" }]),
      { "a.txt": "a", "b.txt": "b" },
    ],
  ])("goes on after a reply that %s", async (_, spoil, files) => {
    const reply = servers.ollama()["/api/chat"];
    let count = 0;
    const routes = { "/api/chat": (body) => (count++ === 0 ? spoil(reply(body)) : reply(body)) };
    const step = await stepThrough(routes, "ollama:m");
    expect(readFiles(step.folder)).toEqual(files);
    expect(step.answer.usage.input_tokens).toBe(10 * (step.requests.length - 1));
  });
});

test.each([
  ["anthropic", "anthropic:claude-sonnet-5-5", "max_tokens"],
  ["openAi", "openai:gpt-5.6", "max_output_tokens"],
  ["openRouter", "openrouter:a/b", "max_tokens"],
  ["deepSeek", "deepseek:deepseek-flash", "max_tokens"],
  ["gemini", "openai-compatible:m", "max_tokens"],
])("the output limit reaches %s", async (name, spec, field) => {
  const { requests } = await stepThrough(ROUTES[name](), spec, { maxOutputTokens: 9000 });
  expect(requests.map(({ body }) => body[field])).toEqual([9000, 9000, 9000, 9000]);
});

test("a run takes the limit from the setting, and keeps a gateway's token from the check", async () => {
  const server = await startModelServer(({ id }) =>
    id === "DEC-001"
      ? [answer({ choice: "One part", subtasks: [{ task: "Write" }] })]
      : [write("a.txt", "a"), answer({ choice: `Used ${KEY}` })],
  );
  const agents = agentsIn(makeRepository(), variablesFor(server));
  await agents("config", "set", "max_output_tokens", "9000");
  const verify = 'test -z "$ANTHROPIC_AUTH_TOKEN$OPENROUTER_API_KEY$DEEPSEEK_API_KEY"';
  const run = await agents("plan", "run", "Go", "--actor", "anthropic:a", "--verify", verify);
  expect(run.status, run.stderr).toBe(0);
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([9000, 9000]);
  expect((await agents("plan", "tree")).stdout).toContain("Used [masked]");
});

test.each(["openrouter:a/b", "deepseek:deepseek-flash", "ollama:m"])(
  "the built command loads the provider of %s",
  async (spec) => {
    const server = await startModelServer(({ id }) =>
      id === "DEC-001"
        ? [answer({ choice: "One part", subtasks: [{ task: "Write" }] })]
        : [write("a.txt", "a"), answer({ choice: "A" })],
    );
    const agents = agentsIn(makeRepository(), variablesFor(server));
    const { status, stderr } = await agents("plan", "run", "Go", "--actor", spec, "--shell", "off");
    expect([status, server.requests.length], stderr).toEqual([0, 2]);
  },
);
