// The repairs that are made to a local server's replies, and to no vendor's.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { answer, call, write } from "../support/model-server.js";
import { DONE, play, WIRE_FORMATS } from "./step.js";

const local = (replies) => play(replies, { spec: "openai-compatible:small" });
const CLAIM = answer({ choice: "I wrote a.txt" });
const written = '{"name": "write_file", "arguments": {"path": "a.txt", "content": "1"}}';

describe("a call that is written as text", () => {
  test.each([
    written,
    written.replace("arguments", "parameters"),
    `\`\`\`json\n${written}\n\`\`\``,
    `I will write it.\n<tool_call>\n${written}\n</tool_call>`,
    `<tool_call>[{"name": "list_files"}, ${written}]</tool_call>`,
    `<tool_call>{"name": "list_files"}</tool_call>\n<tool_call>${written}`,
  ])("is run: %j", async (text) => {
    const step = await local([{ text }, [CLAIM]]);
    expect(step.server.turns[1].results.at(-1)).toBe("Created a.txt.");
    expect(readFileSync(join(step.folder, "a.txt"), "utf8")).toBe("1");
  });

  test.each([
    `The file says <tool_call>${written}</tool_call>, which is odd.`,
    `An example:\n\`\`\`json\n${written}\n\`\`\``,
    '{"name": "my-package", "version": "1.0.0"}',
    "<tool_call>[]</tool_call>",
  ])("is only talk in %j", async (text) => {
    const step = await local([{ text }, DONE]);
    expect(step.server.turns[1].told).toContain("called no tool");
    expect(readdirSync(step.folder)).toEqual([]);
  });

  test("is not run beside one that is broken, which the error quotes", async () => {
    const text = `<tool_call>{"name": oops}</tool_call><tool_call>${written}</tool_call>`;
    const { error, folder } = await local([{ text }]);
    expect(error).toMatchObject({ code: "bad_answer", message: expect.stringContaining("oops") });
    expect(readdirSync(folder)).toEqual([]);
  });
});

test("a call that the server cannot parse is the model's fault, not an outage", async () => {
  const step = await local([{ status: 500, message: "Failed to parse input at pos 9: <tool" }]);
  expect(step.server.turns[1].told).toContain("could not be parsed");
  expect(step.error.code).toBe("bad_answer");
});

test("arguments that are spelled as strings are read, and text stays text", async () => {
  const step = await local([
    [write("a", "[1]\n2\n"), call("read_file", { path: "a", start_line: "2" })],
    [answer({ choice: "7", subtasks: '[{"task": "More"}]' })],
  ]);
  expect(step.server.turns[1].results[1]).toMatch(/^2\n/);
  expect(step.answer).toMatchObject({ choice: "7", subtasks: [{ task: "More" }] });
});

describe("the repairs", () => {
  const replies = [
    { text: written },
    [call("read_file", { path: "a.txt", start_line: "1" })],
    DONE,
  ];

  test.each(["ollama:m", "openai-compatible:m"])("are made for %s", async (spec) => {
    const { server } = await play(replies, { spec });
    expect(server.turns.map(({ results }) => results)).toEqual([[], ["Created a.txt."], ["1"]]);
  });

  test.each(WIRE_FORMATS.slice(0, 3))("are not made for %s", async (spec) => {
    const { server, folder } = await play(replies, { spec });
    expect(server.turns[1].told).toContain("called no tool");
    expect(server.turns[2].results[0]).toContain("start_line: Invalid input: expected number");
    expect(readdirSync(folder)).toEqual([]);
  });
});

test("calls run after a reply that ends with the server's own word for it", async () => {
  const rewrite = (sent) => sent.replace('"finish_reason":"stop"', '"finish_reason":"eos"');
  const step = await play([[write("a", "1"), CLAIM]], {
    spec: "openai-compatible:m",
    faults: [{ rewrite }],
  });
  expect([step.error, step.server.requests.length]).toEqual([undefined, 1]);
  expect(readdirSync(step.folder)).toEqual(["a"]);
});
