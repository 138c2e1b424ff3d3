import { inspect } from "node:util";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { API_KEY, startModelServer } from "../support/model-server.js";
import { actorFor, DONE, play, runStep, WIRE_FORMATS } from "./step.js";

/** The waits between tries, which are noted and not sat out. */
const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: async (ms) => waits.push(ms),
}));
beforeEach(() => {
  waits.length = 0;
});

const refusal = (status, error, headers) => ({ status, headers, body: JSON.stringify({ error }) });

describe.each(WIRE_FORMATS)("%s", (spec) => {
  test("is asked again after a 429, a 5xx and a reply that broke off", async () => {
    const faults = [
      { status: 429, headers: { "retry-after": "7" } },
      { status: 503, body: "<html>Down</html>" },
      { drop: "at once" },
      { drop: "midway" },
      { rewrite: (sent) => sent.slice(0, sent.length / 2) },
    ];
    const step = await play([DONE], { spec, faults });
    expect(step.error).toBeUndefined();
    expect(step.activity[0]).toBe("HTTP 429, trying again in 7 s");
    expect(waits.map((ms) => Math.floor(Math.log2(ms / 1000)))).toEqual([2, 1, 2, 3, 4]);
  });

  test.each([
    [401, "bad_key", /refused the key in [A-Z_]+_API_KEY/, 1],
    [404, "unknown_model", /has no model/, 1],
    [400, "actor_failed", /failed \(HTTP 400/, 1],
    [500, "model_unavailable", /still failed after 7 tries/, 7],
  ])("ends a %i with %s, and never shows the key", async (status, code, message, requests) => {
    const { error, server } = await play([{ status, message: `No: ${API_KEY}` }], { spec });
    expect(error).toMatchObject({
      code,
      message: expect.stringMatching(message),
      hint: expect.any(String),
    });
    expect(error.message).toContain("No: [key]");
    expect(inspect(error, { depth: null })).not.toContain(API_KEY);
    expect(server.requests).toHaveLength(requests);
  });
});

test.each([
  [
    "google:m",
    refusal(400, { code: 400, status: "INVALID_ARGUMENT", message: "API key not valid." }),
    /refused the key in GEMINI_API_KEY/,
  ],
  [
    "openai:m",
    refusal(429, { code: "insufficient_quota", message: "Over quota." }),
    /out of credit/,
  ],
  [
    "openai:m",
    refusal(400, { code: "context_length_exceeded", message: "Long." }),
    /outgrew the context/,
  ],
  [
    "openai:m",
    refusal(429, { message: "Tomorrow." }, { "retry-after": "3600" }),
    /Try again in 60 min/,
  ],
  [
    "openai-compatible:m",
    refusal(500, { message: "Context size has been exceeded." }),
    /outgrew the context.*--ctx-size/,
  ],
  [
    "ollama:m",
    { rewrite: () => '{"error":"Context size has been exceeded."}\n' },
    /outgrew the context.*OLLAMA_CONTEXT_LENGTH/,
  ],
  [
    "openai-compatible:m",
    refusal(500, { message: "tools param requires --jinja flag" }),
    /does not let m call tools.*Turn tool calling on/,
  ],
  ["ollama:m", refusal(404, { message: 'model "m" not found' }), /ollama pull m/],
])("%s explains what waiting would not fix (%#)", async (spec, fault, words) => {
  const { error } = await play([DONE], { spec, faults: [fault] });
  expect(`${error.message} ${error.hint}`).toMatch(words);
  expect(waits).toEqual([]);
});

test("a wait that Google gives in the body is kept", async () => {
  const details = [{ retryDelay: "31s" }];
  const faults = [
    refusal(429, { code: 429, status: "RESOURCE_EXHAUSTED", message: "Slow.", details }),
  ];
  await play([DONE], { spec: "google:m", faults });
  expect(waits).toEqual([31_000]);
});

test("an error inside a stream is retried", async () => {
  const overloaded = '{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}';
  const rewrite = (sent) =>
    sent.replace(/event: message_delta.*/s, `event: error\ndata: ${overloaded}\n\n`);
  const step = await play([DONE], { faults: [{ rewrite }] });
  expect(step.answer.choice).toBe("Done");
  expect(waits).toHaveLength(1);
});

test("a server that is not running is named, after three tries", async () => {
  const server = await startModelServer(() => DONE);
  await server.close();
  const { error } = await runStep(await actorFor("openai-compatible:m", server));
  expect(error).toMatchObject({
    code: "model_unavailable",
    message: expect.stringContaining(`${new URL(server.url).host} cannot be reached`),
    hint: expect.stringContaining("REGRAFT_BASE_URL"),
  });
  expect(waits).toHaveLength(2);
});

test("a short key is hidden without spoiling the words around it", async () => {
  const options = { spec: "ollama:m", env: { REGRAFT_API_KEY: "x" } };
  const { error } = await play([{ status: 401, message: "Key x has expired" }], options);
  expect(error.message).toContain("Key [key] has expired");
});
