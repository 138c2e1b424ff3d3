// What small models do, and the local servers that they run on.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { makeRepository } from "../support/folder.js";
import { answer, call, startModelServer, write } from "../support/model-server.js";
import { actorFor, brief, DONE, folderWith, play, runStep, WIRE_FORMATS } from "./step.js";

const spec = "openai-compatible:small";
const local = (replies, options) => play(replies, { spec, ...options });
const CLAIM = answer({ choice: "I wrote a.txt" });

describe("a call that is written as text", () => {
  const written = '{"name": "write_file", "arguments": {"path": "a.txt", "content": "1"}}';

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

describe("a model that talks", () => {
  const choices = ({ requests }) => requests.map(({ body }) => body.tool_choice);

  test("is held to tool calls for the rest of the step", async () => {
    const { server } = await local([{ text: "Sure!" }, [write("a", "")], DONE]);
    expect(choices(server)).toEqual([undefined, "required", "required"]);
  });

  test("goes on without that where the server refuses it", async () => {
    const faults = [{}, { status: 400, body: '{"error":{"message":"No such tool_choice"}}' }];
    const step = await local([{ text: "Sure!" }, [write("a", "")], DONE], { faults });
    expect(choices(step.server)).toEqual([undefined, "required", undefined, undefined]);
    expect(step.error).toBeUndefined();
  });

  test("may never have been shown the tools, unless it has called one", async () => {
    expect((await local([{ text: "Sure!" }])).error.hint).toContain("chat template");
    const later = await local([[call("list_files")], { text: "Sure!" }]);
    expect(later.error.hint).not.toContain("chat template");
  });
});

describe("arguments", () => {
  test("that are spelled as strings are read, and text stays text", async () => {
    const step = await local([
      [write("a", "[1]\n2\n"), call("read_file", { path: "a", start_line: "2" })],
      [answer({ choice: "7", subtasks: '[{"task": "More"}]' })],
    ]);
    expect(step.server.turns[1].results[1]).toMatch(/^2\n/);
    expect(step.answer).toMatchObject({ choice: "7", subtasks: [{ task: "More" }] });
  });

  test("with wrong names are answered with the right ones", async () => {
    const { server } = await local([[call("write_file", { file: "a", content: "" })], DONE]);
    expect(server.turns[1].results[0]).toContain("it takes path, content, not file");
  });
});

describe("an answer with no work behind it", () => {
  const folder = () => folderWith({ "a.txt": "old\n" });
  const edit = (old_text, new_text) => call("edit_file", { path: "a.txt", old_text, new_text });
  const run = (command) => call("run_command", { command });

  test.each([
    ["nothing", [call("list_files")]],
    ["a write of the same text", [write("a.txt", "old\n")]],
    ["an edit to the same text", [edit("old", "old")]],
    ["an edit that failed", [edit("gone", "new")]],
    ["a file that it deleted again", [write("b", "1"), call("delete_file", { path: "b" })]],
    ["a command that only reads", [run("cat a.txt")]],
  ])("fails the step after %s", async (_, calls) => {
    const { error } = await local([calls, [CLAIM]], { folder: folder(), shell: "free" });
    expect(error).toMatchObject({
      code: "bad_answer",
      message: expect.stringContaining("No file has changed"),
    });
  });

  test.each([
    [edit("old", "new")],
    [call("delete_file", { path: "a.txt" })],
    [run("echo more >> a.txt")],
    [run("touch b")],
    [run("rm a.txt")],
  ])("is taken once there is some: %j", async (work) => {
    const step = await local([[CLAIM], [work, CLAIM]], { folder: folder(), shell: "free" });
    expect(step.server.turns).toHaveLength(2);
    expect([step.error, step.warnings]).toEqual([undefined, []]);
  });

  test("is not on offer for one turn, after the second", async () => {
    const { server, error } = await local([[CLAIM], [CLAIM], [write("a.txt", "1")], [CLAIM]]);
    const isOffered = ({ body }) => body.tools.some((tool) => tool.function.name === "answer");
    expect(server.requests.map(isOffered)).toEqual([true, true, false, true]);
    expect(error).toBeUndefined();
  });

  test("is sent back once from a fix, even where it says that none is needed", async () => {
    const reply = [answer({ choice: "Tabs", no_edits_needed: true })];
    const step = await local([reply, reply], { request: { kind: "amend" } });
    expect(step.server.turns[1].results[0]).toContain("asked for a fix");
    expect(step.warnings).toEqual([expect.stringContaining("changed no file")]);
  });

  test("is taken with a warning where it says that the task needs none", async () => {
    const step = await local([[answer({ choice: "Tabs", no_edits_needed: true })]]);
    expect(step.warnings).toEqual([
      'DEC-002 changed no file, and says that its task needs none: "Tabs"',
    ]);
  });

  test("is sent back once for an edit that failed, and then warned of", async () => {
    const start = [write("b", ""), edit("gone", "new")];
    const stubborn = await local([start, [CLAIM]], { folder: folder() });
    expect(stubborn.server.turns[2].results[0]).toContain("last edit of a.txt failed");
    expect(stubborn.warnings).toEqual([expect.stringContaining("failed to edit a.txt")]);

    const mended = await local([start, [edit("old", "newer"), CLAIM]], { folder: folder() });
    expect([mended.server.turns.length, mended.warnings]).toEqual([2, []]);
  });

  test("from the root fails the run, whatever it says", async () => {
    const { env } = await startModelServer(() => DONE);
    const ran = await agentsIn(makeRepository(), env)("plan", "run", "Build", "--actor", spec);
    expect(ran).toMatchObject({ status: 1, stderr: expect.stringContaining("opens no subtasks") });
  });
});

describe("subtasks", () => {
  const split = (...tasks) => [answer({ choice: "x", subtasks: tasks.map((task) => ({ task })) })];
  const chain = ["A", "B", "C"].map((task, index) => brief(`DEC-01${index}`, task, "x"));

  test.each([
    [["do a  part."], {}, "only restates"],
    [["More", "Build it"], {}, "only restates"],
    [["DEC-002"], {}, "only an ID"],
    [["More", "more"], {}, "is there twice"],
    [["More"], { ancestors: chain }, "too deep"],
  ])("%j are refused (%#)", async (tasks, request, words) => {
    const { error } = await local([split(...tasks)], { request });
    expect(error).toMatchObject({ code: "bad_answer", message: expect.stringContaining(words) });
  });

  test("that wait for an ID are told what `after` takes", async () => {
    const subtasks = [{ task: "Some" }, { task: "More", after: ["DEC-007"] }];
    const { error, server } = await local([[answer({ choice: "x", subtasks })]]);
    expect(server.turns[1].results[0]).toContain("only those keys in `after`");
    expect(error.message).toContain("had its answer sent back 4 times in a row");
  });

  test("lose an order that says nothing, and keep the rest", async () => {
    const subtasks = [
      { task: "One", key: "DEC-001", after: ["DEC-001", "dec-2"] },
      { task: "Two", key: "same", after: ["DEC-001"] },
      { task: "Three", key: "same", after: ["DEC-002"] },
    ];
    const step = await local([[answer({ choice: "x", subtasks })]]);
    expect(step.answer.subtasks).toEqual([
      { task: "One", key: "DEC-001", after: [] },
      { task: "Two", after: ["DEC-001"] },
      { task: "Three", after: [] },
    ]);
  });

  test("may not share a key that another waits for", async () => {
    const twins = ["One", "Two"].map((task) => ({ task, key: "same" }));
    const subtasks = [...twins, { task: "Three", after: ["same"] }];
    const { error } = await local([[answer({ choice: "x", subtasks })]]);
    expect(error.message).toContain("two subtasks have the key");
  });

  test("are shown to the model with `task` first, as a server's grammar has it", async () => {
    const { server } = await local([DONE]);
    const { parameters } = server.requests[0].body.tools.at(-1).function;
    expect(Object.keys(parameters.properties.subtasks.items.properties)[0]).toBe("task");
  });

  test("with two faults are told of both at once", async () => {
    const subtasks = [{ task: "DEC-001", after: ["DEC-007"] }, { task: "More" }];
    const { server } = await local([[answer({ choice: "x", subtasks })], DONE]);
    expect(server.turns[1].results[0]).toMatch(/only an ID.*not the key/);
  });

  test("have no order where there is only one", async () => {
    const step = await local([
      [answer({ choice: "x", subtasks: [{ task: "One", after: ["a.md"] }] })],
    ]);
    expect(step.answer.subtasks).toEqual([{ task: "One", after: [] }]);
  });

  test("are not lost to a second answer in the same reply", async () => {
    const step = await local([[...split("One"), ...split("Two")], split("One", "Two")]);
    expect(step.server.turns[1].results[0]).toContain("A step has one answer");
    expect(step.server.requests[1].body.parallel_tool_calls).toBe(false);
    expect(step.answer.subtasks).toHaveLength(2);
  });

  test("of the root may restate the goal", async () => {
    const step = await local([split("Do a part")], { request: { ancestors: [] } });
    expect(step.answer.subtasks).toHaveLength(1);
  });
});

test.each([
  [[], "Leave depends_on out."],
  [[brief("DEC-003", "Pick", "x")], "that you were shown (DEC-003)"],
])("an invented ID is answered with those that may be named (%#)", async (others, words) => {
  const invented = [write("a", ""), answer({ choice: "x", depends_on: ["a.txt"] })];
  const { server } = await local([invented, DONE], { request: { others } });
  expect(server.turns[1].results[1]).toContain(words);
});

test("a decision's own ID is dropped from what it depends on", async () => {
  const step = await local([
    [write("a", ""), answer({ choice: "x", depends_on: ["DEC-002", "DEC-003"] })],
  ]);
  expect(step.answer.depends_on).toEqual(["DEC-003"]);
});

test("a command whose output differs only in its time is a repeat", async () => {
  const step = await local([[call("run_command", { command: "date +%s%N" })]], { shell: "free" });
  expect(step.error.message).toContain("keeps calling run_command");
  expect(step.server.turns).toHaveLength(5);
});

describe("a runaway reply", () => {
  test.each(WIRE_FORMATS)("of one call over and over runs none, with %s", async (spec) => {
    const step = await play([Array.from({ length: 9 }, () => write("a", "1"))], { spec });
    expect(step.error).toMatchObject({ code: "endless_loop" });
    expect(step.server.turns.at(-1).told).toContain("repeated itself");
    expect(readdirSync(step.folder)).toEqual([]);
  });

  test("is also one with a third answer", async () => {
    const step = await local([["a", "b", "c"].map((choice) => answer({ choice })), DONE]);
    expect(step.server.turns[1].told).toContain("repeated itself");
  });

  test.each([2, 5])("is not one answer %i times over, which counts once", async (length) => {
    const step = await local([[write("a", "1"), ...Array.from({ length }, () => CLAIM)]]);
    expect(step.answer.choice).toBe("I wrote a.txt");
    expect(readdirSync(step.folder)).toEqual(["a"]);
    expect(step.server.turns).toHaveLength(1);
  });

  test("is also an answer with one subtask for the third time", async () => {
    const subtasks = ["a", "b", "c"].map((key) => ({ task: 'Write "it"', key }));
    const step = await local([[answer({ choice: "x", subtasks })], DONE]);
    expect(step.server.turns[1].told).toContain("repeated itself");
  });

  test("is followed by requests for one call at a time", async () => {
    const step = await local([[write("a", "la ".repeat(6000))], DONE]);
    const asked = step.server.requests.map(({ body }) => body.parallel_tool_calls);
    expect(asked).toEqual([undefined, false]);
  });

  test("is not a long file, nor many calls that differ", async () => {
    const rows = Array.from({ length: 3000 }, (_, row) => `${row},0,0,0\n`).join("");
    const calls = Array.from({ length: 9 }, (_, index) => write(`${index}`, "1"));
    const step = await local([[write("table", rows), ...calls, CLAIM]]);
    expect(readdirSync(step.folder)).toHaveLength(10);
  });

  test("that would never end is hung up on", async () => {
    const hangUps = [];
    const piece = { choices: [{ index: 0, delta: { content: "I will do it now. " } }] };
    const server = createServer((_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const pump = setInterval(() => response.write(`data: ${JSON.stringify(piece)}\n\n`));
      hangUps.push(once(response, "close").then(() => clearInterval(pump)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());

    const env = { REGRAFT_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
    const { error } = await runStep(await actorFor(spec, { env }));
    expect(error.message).toContain("repeated itself without end");
    expect(await Promise.all(hangUps)).toHaveLength(3);
  });

  test("that was cut off does not fill the next request", async () => {
    const text = Array.from({ length: 5000 }, (_, index) => index).join(" ");
    const { server } = await local([{ text, finish: "length" }, DONE]);
    expect(server.requests[1].body.messages[2].content).toHaveLength(1000);
  });
});
