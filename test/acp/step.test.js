import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../actors/step.js";
import { readFiles } from "../support/folder.js";
import { act, answer, say } from "./script.js";

const tool = (sessionUpdate, toolCallId, fields) => ({
  update: { sessionUpdate, toolCallId, title: "", ...fields },
});

test("the agent works in the checkout, is told the task, and answers through the tool", async () => {
  const step = await act([{ write: ["a.txt", "A"] }, answer({ choice: "An A" })], {
    env: { GIT_DIR: "/elsewhere" },
    request: { guidance: [{ text: "Use capitals", mode: "revert", task: "It", rejected: "a" }] },
  });
  expect(step.answer).toEqual({ choice: "An A", reads: [] });
  expect(readFiles(step.folder)).toEqual({ "a.txt": "A" });

  const [{ cwd, env, tools }] = step.logged("started");
  expect([cwd, env.REGRAFT_STEP, env.GIT_DIR]).toEqual([step.folder, "1", undefined]);
  expect(tools).toEqual(["answer"]);
  const [prompt] = step.logged("prompt");
  for (const part of ["# Doing the work", "regraft-step", "1. Use capitals", "Do a part"]) {
    expect(prompt).toContain(part);
  }
});

test("an answer that the engine would refuse is sent back with the reason", async () => {
  const step = await act([answer({}), answer({ choice: " " }), answer()]);
  expect(step.logged("result").map(({ isError }) => isError)).toEqual([true, true, false]);
  expect(step.logged("result")[0].content[0].text).toContain("choice: is missing");
  expect(step.answer.choice).toBe("Done");
});

test("a turn that ends without an answer is followed by a reminder", async () => {
  const step = await act({ turns: [[say("All done!")], [answer()]] });
  expect(step.logged("prompt")[1]).toContain("the step has not");
  expect(step.answer.choice).toBe("Done");
});

test("a review gets a verdict, and no shell", async () => {
  const run = { call: ["run_command", { command: "touch a" }] };
  const step = await act([run, answer({ verdict: "redo", reason: "It is gone" })], {
    request: { kind: "review" },
    shell: "confined",
  });
  expect(step.answer).toEqual({ verdict: "redo", reason: "It is gone" });
  expect(step.logged("result")[0].isError).toBe(true);
  expect(readFiles(step.folder)).toEqual({});
});

test("reads are joined from the reports of each call, less those that failed", async () => {
  const folder = folderWith();
  const at = (name) => ({ locations: [{ path: join(folder, name) }] });
  const step = await act(
    [
      tool("tool_call", "1", { kind: "read" }),
      tool("tool_call", "2", { kind: "read", ...at("missing.txt") }),
      tool("tool_call", "3", { kind: "edit", title: `Edit ${folder}/b.txt`, ...at("b.txt") }),
      tool("tool_call_update", "1", at("a.txt")),
      tool("tool_call_update", "1", { status: "completed", locations: [] }),
      tool("tool_call_update", "2", { status: "failed" }),
      answer(),
    ],
    { folder },
  );
  expect(step.answer.reads).toEqual([join(folder, "a.txt")]);
  expect(step.activity).toContain("Edit b.txt");
});

test("each turn's usage is reported, with cached input and the price", async () => {
  const cost = (amount) => ({
    update: { sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount, currency: "USD" } },
  });
  const end = { end: { usage: { inputTokens: 10, outputTokens: 5, totalTokens: 115 } } };
  const claim = answer({ choice: "Done", usage: { input_tokens: 1, output_tokens: 1 } });
  const step = await act(
    {
      turns: [
        [cost(0.5), end],
        [claim, cost(0.75), end],
      ],
    },
    { request: { kind: "redo" } },
  );
  expect(step.events.flatMap(({ usage }) => usage ?? [])).toEqual([
    { input_tokens: 110, output_tokens: 5, usd: 0.5 },
    { input_tokens: 110, output_tokens: 5, usd: 0.25 },
  ]);
  expect(step.answer.usage).toBeUndefined();
});

test("with the budget spent, no agent is started", async () => {
  const spent = new Error("spent");
  const assertBudget = () => {
    throw spent;
  };
  const step = await act([answer()], { context: { assertBudget } });
  expect(step.error).toBe(spent);
  expect(step.logged("started")).toEqual([]);
});
