import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENT_NAMES } from "../../src/actors/acp/agents.js";
import { actorFor, folderWith, runStep } from "../actors/step.js";
import { readFiles } from "../support/folder.js";
import { REAL_AGENTS, userOf } from "./agents.js";
import { mcp, startModel, USAGE } from "./model.js";

async function stepOf(name, calls, folder = folderWith()) {
  const model = await startModel((said) => said.includes("<task id=") && calls);
  const actor = await actorFor(name, { env: userOf(name, model.url), shell: "confined" });
  return runStep(actor, { folder });
}

describe.each(AGENT_NAMES)("%s", (name) => {
  const { read, write, shell } = REAL_AGENTS[name].tools;

  test("reads, edits, uses the confined shell, is refused its own, and answers", async () => {
    const folder = folderWith({ "notes.txt": "Be brief.\n" });
    const outside = join(folderWith(), "escaped.txt");
    const step = await stepOf(
      name,
      [
        read(join(folder, "notes.txt")),
        write(join(folder, "greeting.txt"), "Hello\n"),
        shell(`touch ${outside}`),
        mcp("run_command", { command: "echo built > built.txt" }),
        mcp("answer", { choice: " " }),
        mcp("answer", { choice: "Hello" }),
      ],
      folder,
    );

    expect(step.error).toBeUndefined();
    expect(step.answer).toEqual({ choice: "Hello", reads: [join(folder, "notes.txt")] });
    expect(readFiles(folder)).toEqual({
      "built.txt": "built\n",
      "greeting.txt": "Hello\n",
      "notes.txt": "Be brief.\n",
    });
    expect(existsSync(outside)).toBe(false);
    expect(step.warnings).toEqual([expect.stringMatching(/was refused .* needs --shell free/)]);
    const { usage } = step.events.findLast(({ type }) => type === "usage");
    expect(usage.input_tokens).toBeGreaterThanOrEqual(USAGE.input_tokens);
  });

  test.each([
    [401, "logged_out"],
    [429, "rate_limited"],
  ])("HTTP %i from its model is %s", async (status, code) => {
    const { error } = await stepOf(name, [status]);
    expect(error.code, error.message).toBe(code);
  });
});
