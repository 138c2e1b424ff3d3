import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { resolveEndpoint } from "../../src/actors/endpoint.js";
import { modelActor } from "../../src/actors/model/actor.js";
import { runLoop } from "../../src/actors/model/loop.js";
import { connect } from "../../src/actors/vendor/connect.js";
import { RegraftError } from "../../src/domain/errors.js";
import { readFiles } from "../support/folder.js";
import { API_KEY, answer, call, startModelServer, write } from "../support/model-server.js";
import { actorFor, DONE, folderWith, play, runStep, WIRE_FORMATS } from "./step.js";

describe.each(WIRE_FORMATS)("%s", (spec) => {
  test("reads, writes and answers, and its reads and tokens are recorded", async () => {
    const given = { choice: "Plain", depends_on: ["DEC-001"], subtasks: [{ task: "More" }] };
    const step = await play(
      [
        { text: "Let me look.", calls: [call("read_file", { path: "in.txt" })] },
        [
          write("out/é.txt", "one\n"),
          call("edit_file", { path: "out/é.txt", old_text: "one", new_text: "二" }),
        ],
        [answer(given)],
      ],
      { spec, folder: folderWith({ "in.txt": "hello\n" }) },
    );
    const usage = { input_tokens: 3000, output_tokens: 600 };
    expect(step.answer).toMatchObject({ ...given, reads: ["in.txt"], usage });
    expect(readFileSync(join(step.folder, "out/é.txt"), "utf8")).toBe("二\n");
    expect(step.server.turns[1].results).toEqual(["hello"]);
    expect(step.activity).toEqual(["read in.txt", "write out/é.txt", "edit out/é.txt", "answer"]);
    expect(step.events.filter(({ type }) => type === "usage")).toHaveLength(3);
    expect(step.answer.usage.usd > 0).toBe(!spec.endsWith(":local"));
  });

  test("uses the key that it is handed and not the process's, and logs nothing", async () => {
    for (const vendor of ["ANTHROPIC", "OPENAI", "GOOGLE_GENERATIVE_AI"]) {
      vi.stubEnv(`${vendor}_API_KEY`, "not-this-one");
      vi.stubEnv(`${vendor}_BASE_URL`, "not a URL");
    }
    const logs = ["log", "info", "warn", "error"].map((level) => vi.spyOn(console, level));
    onTestFinished(() => vi.unstubAllEnvs().restoreAllMocks());

    const { server } = await play([DONE], { spec: spec.replace(/:.*/, ":unheard-of") });
    expect(JSON.stringify(server.requests[0].headers)).toContain(API_KEY);
    expect(logs.flatMap((log) => log.mock.calls)).toEqual([]);
  });

  test("is sent the same tools, byte for byte, in every request of a step", async () => {
    const claim = [answer({ choice: "x" })];
    const cut = { text: "I", finish: "length" };
    const replies = [claim, claim, { text: "Sure!" }, cut, [write("a", "1")], claim];
    const { server, error } = await play(replies, { spec });
    const sent = server.requests.map(({ body }) => JSON.stringify(body.tools));
    expect(error).toBeUndefined();
    expect(sent[0]).toContain('"answer"');
    expect(sent).toEqual(replies.map(() => sent[0]));
  });

  test("edits, runs a command and answers in one request, in that order", async () => {
    const run = call("run_command", { command: "sleep 0.1; cp a b" });
    const edit = call("edit_file", { path: "b", old_text: "1", new_text: "2" });
    const reply = [write("a", "1"), run, edit, answer({ choice: "x" })];
    const step = await play([reply], { spec, shell: "free" });
    expect([step.answer.choice, step.server.requests.length]).toEqual(["x", 1]);
    expect(readFileSync(join(step.folder, "b"), "utf8")).toBe("2");
  });

  test("never runs a call of a reply that was cut off", async () => {
    const cut = { calls: [write("half.txt", "hal")], finish: "length" };
    const mended = await play([cut, DONE], { spec });
    expect(mended.answer.usage.input_tokens).toBe(2000);
    expect(mended.server.turns[1].told).toContain("cut off");
    expect(readdirSync(mended.folder)).toEqual([]);

    const { error, server } = await play([cut], { spec });
    expect(error).toMatchObject({ code: "reply_cut_off", hint: expect.any(String) });
    expect(server.turns).toHaveLength(3);
  });

  test("is told of a malformed call a few times, and then the step fails", async () => {
    const { error, server } = await play([[call("write_file", { path: "a" })]], { spec });
    expect(server.turns[1].results[0]).toContain("content: is missing");
    expect(error).toMatchObject({
      code: "bad_answer",
      message: expect.stringContaining("4 times"),
    });
  });
});

test("OpenAI's own API is asked to store nothing", async () => {
  const server = await startModelServer(({ turn }) => (turn ? DONE : [write("a", "1")]));
  const key = { name: "OPENAI_API_KEY", value: API_KEY };
  const baseUrl = `${server.url}/v1`;
  const model = await connect({
    vendor: "openai",
    model: "gpt-5",
    baseUrl,
    urlVariable: null,
    key,
  });
  const step = await runStep(modelActor(() => model, { shell: "off" }));
  expect(step.answer.choice).toBe("Done");
  expect(server.requests[1]).toMatchObject({ path: "/v1/responses", body: { store: false } });
  expect(server.requests[1].body.tools[0].strict).toBe(false);
});

test("the loop runs from any opening, with the tools of a step", async () => {
  const { server } = await play([[write("a", "1"), answer({ choice: "x" })]]);
  const model = await connect(resolveEndpoint("anthropic", "claude-sonnet-4-5", server.env));
  const opening = { system: "Be brief.", messages: [{ role: "user", content: "Write a." }] };
  const plain = await runStep({ step: (_, context) => runLoop(model, opening, null, context) });
  expect(readdirSync(plain.folder)).toEqual(["a"]);
  expect(plain.answer.choice).toBe("x");
  const [ofStep, ofPlain] = server.turns;
  expect(ofPlain).toMatchObject({ system: "Be brief.", prompt: "Write a.", tools: ofStep.tools });
});

test("Gemini gets its thought signatures back", async () => {
  const rewrite = (sent) =>
    sent.replace('"functionCall"', '"thoughtSignature":"c2ln","functionCall"');
  const { server } = await play([[write("a", "1")], DONE], {
    spec: WIRE_FORMATS[2],
    faults: [{ rewrite }],
  });
  expect(server.requests[1].body.contents[1].parts[0].thoughtSignature).toBe("c2ln");
});

test("Anthropic gets its thinking back, and no blank text", async () => {
  const events = [
    { type: "content_block_start", index: 9, content_block: { type: "thinking", thinking: "" } },
    { type: "content_block_delta", index: 9, delta: { type: "thinking_delta", thinking: "Hm." } },
    {
      type: "content_block_delta",
      index: 9,
      delta: { type: "signature_delta", signature: "c2ln" },
    },
    { type: "content_block_stop", index: 9 },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const rewrite = (sent) => sent.replace("event: content_block_start", `${events.join("")}$&`);
  const { server } = await play([{ text: "\n", calls: [write("a", "1")] }, DONE], {
    faults: [{ rewrite }],
  });
  expect(server.requests[1].body.messages[1].content).toMatchObject([
    { type: "thinking", thinking: "Hm.", signature: "c2ln" },
    { type: "tool_use" },
  ]);
});

test("cached tokens are counted, and priced at their own rates", async () => {
  const cached =
    '"cache_read_input_tokens":50000,"cache_creation_input_tokens":10000,"input_tokens"';
  const rewrite = (sent) => sent.replace('"input_tokens"', cached);
  const { usage } = (await play([DONE], { faults: [{ rewrite }] })).answer;
  expect(usage.input_tokens).toBe(61_000);
  expect(usage.usd).toBeCloseTo((1000 * 3 + 50_000 * 0.3 + 10_000 * 3.75 + 200 * 15) / 1e6, 6);
});

test("a server that counts no tokens gives no usage, rather than zero", async () => {
  const rewrite = (sent) => sent.replaceAll('"usage"', '"other"');
  const step = await play([DONE], { spec: "openai-compatible:m", faults: [{ rewrite }] });
  expect(step.answer).toMatchObject({ choice: "Done", usage: undefined });
});

describe("an answer", () => {
  test("that the engine would refuse is sent back with the reason", async () => {
    const subtasks = [
      { key: "a", task: "A", after: ["b"] },
      { key: "b", task: "B", after: ["a"] },
    ];
    const cyclic = answer({ choice: "x", subtasks });
    const step = await play([[cyclic], DONE]);
    expect(step.server.turns[1].results[0]).toContain("makes a cycle");
    expect(step.answer.choice).toBe("Done");
  });

  test("is checked last, and a slow check's refusal goes to the same conversation", async () => {
    const folder = folderWith();
    const check = async () => {
      await setTimeout(20);
      return readFileSync(join(folder, "a"), "utf8") === "2" ? null : "The tests fail.";
    };
    const claim = answer({ choice: "x" });
    const replies = [
      [claim, write("a", "1")],
      [write("a", "2"), claim],
    ];
    const step = await play(replies, { folder, context: { check } });
    expect(step.server.turns.map(({ results }) => results)).toEqual([
      [],
      ["The tests fail.", "Created a."],
    ]);
    expect(step.answer.choice).toBe("x");
  });

  test("whose check throws fails the step, and its tokens are still reported", async () => {
    const failure = new Error("The disk is full.");
    const step = await play([DONE], { context: { check: () => Promise.reject(failure) } });
    expect(step.error).toBe(failure);
    expect(step.server.requests).toHaveLength(1);
    expect(step.events.filter(({ type }) => type === "usage")).toHaveLength(1);
  });

  test("is not taken when a call beside it failed", async () => {
    const step = await play([
      [write("../a", ""), write("b", ""), answer({ choice: "Too soon" })],
      DONE,
    ]);
    expect(step.server.turns[1].results[2]).toContain("was not taken");
    expect(step.answer.choice).toBe("Done");
  });

  test("may hold nulls, but cannot claim reads or tokens", async () => {
    const claims = { choice: "x", rationale: null, reads: ["a"], usage: { input_tokens: 1 } };
    const step = await play([[write("b", ""), answer(claims)]], { request: { kind: "redo" } });
    expect(step.answer).toMatchObject({ reads: [], usage: { input_tokens: 1000 } });
  });

  test("opens subtasks only when deciding", async () => {
    const split = answer({ choice: "x", subtasks: [{ task: "A" }] });
    const { server } = await play([[split], DONE], { request: { kind: "repair" } });
    expect(server.turns[1].results[0]).toContain("cannot open subtasks");
  });

  test("to a review is a verdict, reached with tools that only look", async () => {
    const changes = [
      write("a", ""),
      call("edit_file", { path: "b", old_text: "1", new_text: "2" }),
      call("delete_file", { path: "b" }),
      call("run_command", { command: "touch c" }),
    ];
    const step = await play([changes, [answer({ verdict: "keep", reason: "Fine" })]], {
      request: { kind: "review" },
      folder: folderWith({ b: "1" }),
      shell: "free",
    });
    expect(step.server.turns[1].results).toEqual(
      changes.map(() => expect.stringContaining("only reads")),
    );
    expect(step.answer).toMatchObject({ verdict: "keep", reason: "Fine" });
    expect(readFiles(step.folder)).toEqual({ b: "1" });
  });
});

describe("a model that gets nowhere", () => {
  test("is told of broken JSON and of unknown tools", async () => {
    const calls = [
      call("write_file", '{"path": "a", "con'),
      call("teleport"),
      call("search", "[]"),
    ];
    const { server } = await play([calls, DONE], { spec: "openai:m" });
    expect(server.turns[1].results).toEqual([
      "The arguments of write_file are not a JSON object.",
      expect.stringContaining('There is no tool "teleport"'),
      "The arguments of search are not a JSON object.",
    ]);
  });

  test("by only talking is reminded, and then quoted", async () => {
    const { error, server } = await play([{ text: "Shall I\nstart?" }]);
    expect(server.turns[1].told).toContain("called no tool");
    expect(error).toMatchObject({
      code: "bad_answer",
      message: expect.stringContaining("Shall I start?"),
    });
  });

  test("by declining fails at once", async () => {
    const { error } = await play([{ text: "No.", finish: "content_filter" }], { spec: "openai:m" });
    expect(error.message).toBe("openai:m declined to work on this task.");
  });

  test("by going round in a circle is warned, and then stopped", async () => {
    const server = await startModelServer(({ turn }) => [
      call("search", { pattern: `${turn % 2}` }),
    ]);
    const { error } = await runStep(await actorFor("openai:m", server));
    expect(server.turns.at(-1).results[0]).toContain("same calls before");
    expect(server.turns).toHaveLength(6);
    expect(error).toMatchObject({
      code: "endless_loop",
      message: expect.stringContaining("search"),
    });
  });

  test("by never finishing is stopped after 100 turns", async () => {
    const server = await startModelServer(({ turn }) => [write("a", `${turn}`)]);
    const { error } = await runStep(await actorFor("openai:m", server));
    expect(server.turns.at(-1).results[0]).toContain("almost out of turns");
    expect(server.turns).toHaveLength(100);
    expect(error.code).toBe("endless_loop");
  });
});

test("no request is made once the budget is spent", async () => {
  let left = 2;
  const assertBudget = () => {
    if (left-- === 0) throw new RegraftError("budget_exceeded", "Spent.");
  };
  const { error, server } = await play([[write("a", "")]], { context: { assertBudget } });
  expect(error.code).toBe("budget_exceeded");
  expect(server.requests).toHaveLength(2);
});

test("an interrupt ends a request that is under way", async () => {
  const stop = new AbortController();
  const release = new AbortController();
  const server = await startModelServer(() => {
    stop.abort();
    return once(release.signal, "abort").then(() => [write("late", "")]);
  });
  const step = await runStep(await actorFor("anthropic:m", server), {
    context: { signal: stop.signal },
  });
  release.abort();
  expect(step.error.code).toBe("interrupted");
  expect(existsSync(join(step.folder, "late"))).toBe(false);
});
