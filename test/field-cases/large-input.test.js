// Most input here is endless, so only a reader that stops at its limit can pass.

import { once } from "node:events";
import { closeSync, openSync, symlinkSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { agentsIn, start } from "../support/cli.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { open } from "../support/project.js";
import { serving } from "../ui/serving.js";
import { hooked } from "./hooked.js";

const ENDLESS = "/dev/zero";

function withEndlessStdin(folder, args) {
  const stdin = openSync(ENDLESS, "r");
  onTestFinished(() => closeSync(stdin));
  return start(folder, args, {}, stdin).done;
}

test("case 64: guidance over the limit is refused in little memory, from wherever it comes", async () => {
  const folder = makeFolder({
    "large.txt": "",
    "peak.cjs": 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));',
  });
  truncateSync(join(folder, "large.txt"), 600 * 2 ** 20);
  const agents = agentsIn(folder, { NODE_OPTIONS: "--require ./peak.cjs" });
  const correct = ["plan", "correct", "DEC-001", "-f", "json"];
  const results = [
    await agents(...correct, "--guidance-file", "large.txt"),
    await agents(...correct, "--guidance-file", ENDLESS),
    await withEndlessStdin(folder, [...correct, "-g", "-"]),
  ];
  for (const result of results) {
    expect(result.json.error).toMatchObject({
      code: "invalid_guidance",
      message: expect.stringContaining("limit of 1 MB"),
    });
  }
  expect(Number(/peak (\d+)/.exec(results[0].stderr)[1]) / 1024).toBeLessThan(300);
});

test("case 64: the library refuses long guidance without counting it", async () => {
  const { corrections } = await open(makeRepository());
  const input = { target_decision_id: "DEC-001", guidance: "x".repeat(100_000) };
  await expect(corrections.generateDryRunReport(input)).rejects.toThrow(/over 20000 characters/);
});

test.each([
  ["Regraft's settings", ".git/regraft/settings.json", ["config"], "invalid_setting"],
  [
    "an agent's settings",
    ".claude/settings.local.json",
    ["connect", "claude"],
    "invalid_agent_settings",
  ],
  [
    "a transcript to replay",
    "steps.yaml",
    ["plan", "run", "goal", "--actor", "replay:steps.yaml"],
    "invalid_value",
  ],
])("case 64: %s of 600 MB are refused", async (_, path, args, code) => {
  const folder = makeRepository();
  writeFiles(folder, { [path]: "" });
  truncateSync(join(folder, path), 600 * 2 ** 20);
  expect((await agentsIn(folder)(...args, "-f", "json")).json.error).toMatchObject({
    code,
    message: expect.stringMatching(/larger than the limit of \d+ MB/),
  });
});

test("case 64: an endless payload or transcript is told of, and recording goes on", async () => {
  const me = await hooked(makeRepository());
  const answer = await withEndlessStdin(me.folder, ["hook", "claude"]);
  expect([answer.status, answer.json.systemMessage]).toEqual([
    0,
    expect.stringContaining("limit of 32 MB"),
  ]);

  symlinkSync(ENDLESS, me.transcript);
  const fire = me.chat("claude");
  await fire("UserPromptSubmit", { prompt: "Go" });
  writeFiles(me.folder, { "a.txt": "a" });
  await fire("Stop");
  expect(await me.decisions()).toMatchObject([{ task: "Go", files: ["a.txt"] }]);
  expect(await me.failures()).toEqual([expect.stringMatching(/tokens could not be read.*32 MB/)]);
});

test("case 64: the MCP server ends on an endless message, and says why", async () => {
  expect((await withEndlessStdin(makeFolder(), ["mcp"])).stderr).toContain("maximum size");
});

test.each(["command", "acp"])(
  "case 64: an endless answer of a %s actor fails its step",
  async (kind) => {
    const args = ["plan", "run", "goal", "--actor", `${kind}:cat ${ENDLESS}`];
    const { status, stderr } = await agentsIn(makeRepository())(...args);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/32\sMiB/)]);
  },
);

test("case 64: the page's server refuses a large request before its end", async () => {
  const { url, token, ask } = await serving(makeRepository());
  const headers = { authorization: `Bearer ${token}`, "content-length": 600 * 2 ** 20 };
  const sent = request(`${url.origin}/api/job`, { method: "POST", headers, agent: false });
  sent.write("{");
  const [response] = await once(sent, "response");
  expect([response.statusCode, (await json(response)).error.message]).toEqual([
    413,
    expect.stringContaining("1 MiB"),
  ]);
  sent.destroy();
  expect((await ask("/api/overview")).status).toBe(200);
});
