// The offer of a project's likely commands, which never run unasked.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS, agentsIn, TODO_ACTOR } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folder.js";
import { inTerminal, noTerminal } from "../support/terminal.js";

const RUN = ["plan", "run", "Build a todo API", "--actor", TODO_ACTOR];
const CORRECT = ["plan", "correct", "-g", "Use Django", "DEC-002"];
const QUESTION = "Check each result with these?";

function withMakefile() {
  const mark = join(makeFolder(), "ran");
  const folder = makeRepository({ Makefile: `deps:\n\ttouch ${mark}\ntest:\n\ttouch ${mark}\n` });
  const agents = agentsIn(folder);
  const setting = async (key) => (await agents("config", "get", key, "-f", "json")).json.value;
  return { folder, agents, setting, hasRun: () => existsSync(mark) };
}

test("in a pipe nothing runs, the result is called unchecked, and the printed commands set the check", async () => {
  const { folder, agents, hasRun } = withMakefile();
  const run = await agents(...RUN);
  const corrected = await agents(...CORRECT, "--yes");
  const connected = await agents("connect", "claude");
  expect(run.stdout).toContain("No check was run.");
  expect(corrected.stdout).toContain("not run, so this result is untested");
  expect(hasRun()).toBe(false);

  const lines = ["agents config set setup 'make deps'", "agents config set verify 'make test'"];
  for (const { stderr } of [run, corrected, connected])
    expect(stderr.match(/agents config set .*/g)).toEqual(lines);
  const script = [`agents() { "${process.execPath}" "${AGENTS}" "$@"; }`, ...lines].join("\n");
  execFileSync("sh", ["-ec", script], { cwd: folder });
  const resumed = await agents("plan", "resume", run.stdout.match(/Plan (\w+)/)[1]);
  expect(resumed.stdout).toContain("The check passed.");
  expect(resumed.stderr).not.toContain("agents config set");
});

describe.skipIf(noTerminal)("on a terminal", () => {
  test("a yes before a run is remembered, and that run is checked", async () => {
    const { folder, setting, hasRun } = withMakefile();
    const terminal = inTerminal(folder, RUN);
    expect(await terminal.shows(QUESTION)).toMatch(/setup +make deps\n +verify +make test/);
    expect(hasRun()).toBe(false);
    terminal.press("Enter");
    expect(await terminal.shows("[exit 0]")).toContain("The check passed.");
    expect([await setting("setup"), await setting("verify")]).toEqual(["make deps", "make test"]);
  });

  test("--yes accepts nothing, Ctrl-C is no answer, and a no is remembered", async () => {
    const { folder, agents, setting, hasRun } = withMakefile();
    await agents(...RUN);
    const licence = ["plan", "correct", "-g", "MIT", "--yes", "DEC-003"];
    expect(await inTerminal(folder, licence).shows("[exit 0]")).not.toContain(QUESTION);
    for (const [key, end] of [
      ["C-c", "[exit 130]"],
      ["n", "Go ahead?"],
    ]) {
      const terminal = inTerminal(folder, CORRECT);
      await terminal.shows(QUESTION);
      terminal.press(key);
      await terminal.shows(end);
    }
    const connected = await inTerminal(folder, ["connect", "claude"]).shows("[exit 0]");
    expect(connected).not.toContain("No check is set");
    expect([await setting("verify"), hasRun()]).toEqual([null, false]);
  });

  test("connect offers it, runs nothing, and leaves a setup that is set", async () => {
    const { folder, agents, setting, hasRun } = withMakefile();
    await agents("config", "set", "setup", "mine");
    const terminal = inTerminal(folder, ["connect", "claude"]);
    expect(await terminal.shows(QUESTION)).not.toContain("make deps");
    terminal.press("y");
    await terminal.shows("[exit 0]");
    expect([await setting("setup"), await setting("verify"), hasRun()]).toEqual([
      "mine",
      "make test",
      false,
    ]);
  });
});
