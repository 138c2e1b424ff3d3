import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { steady, TODO_ACTOR, todoProject } from "../support/cli.js";

test("what people see of a plan's life", async () => {
  const { agents } = await todoProject();
  let transcript = "";
  for (const args of [
    ["tree"],
    ["correct", "-g", "Use FastAPI", "--dry-run", "DEC-002"],
    ["correct", "-g", "Use FastAPI", "--yes", "DEC-002"],
    ["correct", "-m", "add", "-g", "Add a cache", "--dry-run", "DEC-007"],
    ["tree", "--all"],
    ["tree", "-f", "plain"],
    ["tree", "-f", "table"],
    ["explain", "DEC-006"],
    ["corrections"],
    ["list"],
    ["diff", "--decision", "DEC-006"],
    ["diff", "--stat"],
    ["status"],
    ["apply"],
    ["apply"],
  ]) {
    const { stdout, stderr } = await agents("plan", ...args);
    transcript += `$ agents plan ${args.join(" ")}\n${stderr}${stdout}\n`;
  }
  await expect(steady(transcript).replace(TODO_ACTOR, "<ACTOR>")).toMatchFileSnapshot(
    "expected/life-of-a-plan.txt",
  );
});

test("each command prints each format, and YAML says what JSON says", async () => {
  const { agents } = await todoProject();
  await agents("plan", "correct", "-g", "Use FastAPI", "-y", "--apply", "DEC-002");
  const commands = [
    "list",
    "status",
    "tree",
    "explain DEC-002",
    "diff",
    "corrections",
    "apply",
    "resume",
  ];
  for (const args of [...commands.map((command) => ["plan", ...command.split(" ")]), ["config"]]) {
    const printed = {};
    for (const format of ["rich", "json", "yaml", "plain", "table"]) {
      const { status, stdout } = await agents(...args, "-f", format);
      expect({ args, format, status, stdout }).toMatchObject({
        status: 0,
        stdout: expect.stringMatching(/\w/),
      });
      expect(stdout).not.toMatch(/undefined|\[object/);
      printed[format] = stdout;
    }
    expect(parseYaml(printed.yaml)).toEqual(JSON.parse(printed.json));
  }
});

test("terminal escapes in a plan are shown as text", async () => {
  const { agents } = await todoProject();
  const hostile = "red \x1b[31m\x07 text";
  const outputs = [await agents("plan", "correct", "-m", "append", "-g", hostile, "-y", "DEC-001")];
  for (const args of [["tree"], ["tree", "-f", "plain"], ["explain", "DEC-006"], ["corrections"]]) {
    outputs.push(await agents("plan", ...args));
  }
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toContain("red \\x1b[31m\\x07 text");
    expect(stdout + stderr).not.toContain("\x1b");
  }
});
