// The checks that stop a model which makes no progress, or claims work that it has not done.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { makeRepository } from "../support/folder.js";
import { answer, call, startModelServer, write } from "../support/model-server.js";
import { actorFor, DONE, folderWith, play, runStep, WIRE_FORMATS } from "./step.js";

const spec = "openai-compatible:small";
const local = (replies, options) => play(replies, { spec, ...options });
const CLAIM = answer({ choice: "I wrote a.txt" });

test("a model that talks may never have been shown the tools, unless it has called one", async () => {
  expect((await local([{ text: "Sure!" }])).error.hint).toContain("chat template");
  const later = await local([[call("list_files")], { text: "Sure!" }]);
  expect(later.error.hint).not.toContain("chat template");
});

test("arguments with wrong names are answered with the right ones", async () => {
  const { server } = await local([[call("write_file", { file: "a", content: "" })], DONE]);
  expect(server.turns[1].results[0]).toContain("it takes path, content, not file");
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

  test("that wait for an ID are sent back", async () => {
    const subtasks = [{ task: "Some" }, { task: "More", after: ["DEC-007"] }];
    const { error, server } = await local([[answer({ choice: "x", subtasks })]]);
    expect(server.turns[1].results[0]).toContain("not the key of one of these subtasks");
    expect(error.message).toContain("had its answer sent back 4 times in a row");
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

  test("are not lost to a second answer in the same reply", async () => {
    const step = await local([[...split("One"), ...split("Two")], split("One", "Two")]);
    expect(step.server.turns[1].results[0]).toContain("A step has one answer");
    expect(step.answer.subtasks).toHaveLength(2);
  });

  test("of the root may restate the goal", async () => {
    const step = await local([split("Do a part")], { request: { ancestors: [] } });
    expect(step.answer.subtasks).toHaveLength(1);
  });
});

test("a command whose output differs only in its time is a repeat", async () => {
  const step = await local([[call("run_command", { command: "date +%s%N" })]], { shell: "free" });
  expect(step.error.message).toContain("keeps calling run_command");
  expect(step.server.turns).toHaveLength(5);
});

describe("a long reply", () => {
  test.each(WIRE_FORMATS)("may write a 100 x 100 grid of zeros, with %s", async (spec) => {
    const grid = `${Array(100).fill(0).join(",")}\n`.repeat(100);
    const step = await play([[write("grid.csv", grid), CLAIM]], { spec });
    expect([step.error, step.server.turns.length]).toEqual([undefined, 1]);
    expect(readFileSync(join(step.folder, "grid.csv"), "utf8")).toBe(grid);
  });

  test.each([2, 5])("may hold one answer %i times over, which counts once", async (length) => {
    const step = await local([[write("a", "1"), ...Array.from({ length }, () => CLAIM)]]);
    expect(step.answer.choice).toBe("I wrote a.txt");
    expect(readdirSync(step.folder)).toEqual(["a"]);
    expect(step.server.turns).toHaveLength(1);
  });

  test("may hold a long file, and many calls", async () => {
    const rows = Array.from({ length: 3000 }, (_, row) => `${row},0,0,0\n`).join("");
    const calls = Array.from({ length: 9 }, (_, index) => write(`${index}`, "1"));
    const step = await local([[write("table", rows), ...calls, CLAIM]]);
    expect(readdirSync(step.folder)).toHaveLength(10);
  });

  test("that would never end is stopped at the size limit", async () => {
    const hangUps = [];
    const piece = {
      choices: [{ index: 0, delta: { content: "I will do it now. ".repeat(2000) } }],
    };
    const server = createServer((_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const pump = setInterval(() => response.write(`data: ${JSON.stringify(piece)}\n\n`));
      hangUps.push(once(response, "close").then(() => clearInterval(pump)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());

    const env = { REGRAFT_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
    const { error } = await runStep(await actorFor(spec, { env }));
    expect(error.message).toContain("cut off at its length limit 3 times");
    expect(await Promise.all(hangUps)).toHaveLength(3);
  });

  test("that was cut off does not fill the next request", async () => {
    const text = Array.from({ length: 5000 }, (_, index) => index).join(" ");
    const { server } = await local([{ text, finish: "length" }, DONE]);
    expect(server.requests[1].body.messages[2].content).toHaveLength(1000);
  });
});
