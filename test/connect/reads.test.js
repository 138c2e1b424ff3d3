import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository } from "../support/folder.js";
import { SILENT, user } from "./user.js";

const FILES = ["a.py", "b.py", "5", "my notes.md", "src/a.py", "src/c.py"];

/** The reads of a turn with one tool call. */
async function readsOf(agent, call) {
  const me = user({
    folder: makeRepository(Object.fromEntries(FILES.map((name) => [name, "x\n"]))),
  });
  await me.json("connect", agent);
  const fire = me.chat(agent);
  const [tool, end] = agent === "gemini" ? ["AfterTool", "AfterAgent"] : ["PostToolUse", "Stop"];
  await fire(agent === "gemini" ? "BeforeAgent" : "UserPromptSubmit", { prompt: "Look" });
  const fired = await fire(tool, { ...call, cwd: join(me.folder, call.cwd ?? "") });
  expect(fired).toEqual(SILENT);
  await fire(end, { prompt: "Look" });
  expect(await me.failures()).toEqual([]);
  return (await me.decisions())[0].reads;
}

test.each([
  [
    `cat a.py "my notes.md" gone.py src /etc/hosts 2>/dev/null | head -n 5`,
    "",
    ["a.py", "my notes.md"],
  ],
  ["(cd src && nl -ba a.py | sed -n '1,5p'); (tail -n 5 b.py)", "", ["b.py", "src/a.py"]],
  [`bash -lc "cd src; sed -n -e 5 c.py"`, "", ["src/c.py"]],
  [
    "sed -i s/x/y/ a.py; echo 'cat a.py' # cat a.py\ncat > b.py <<'END'\ncat a.py\nEND\nhead < 5",
    "",
    ["5"],
  ],
  ["ls && rg -n x src b.py", "a.py\nsrc/c.py:1:x\n", ["src/c.py"]],
  ["git -C src grep -l x", "a.py\n", ["src/a.py"]],
  ["grep -n -A 5 a.py b.py", "1:a.py\n", ["b.py"]],
  ["grep y a.py; rg --files", "", []],
])("Codex reads through %j", async (command, tool_response, reads) => {
  expect(
    await readsOf("codex", { tool_name: "Bash", tool_input: { command }, tool_response }),
  ).toEqual(reads);
});

test.each([
  ["claude", "Bash", { command: "grep -rc x ." }, { stdout: "./a.py:0\n./b.py:1" }, ["b.py"]],
  ["claude", "Grep", { pattern: "x" }, { filenames: ["b.py"] }, ["b.py"]],
  ["claude", "Grep", { pattern: "x", path: "src" }, { content: "src/c.py:1:x" }, ["src/c.py"]],
  ["claude", "Grep", { pattern: "x", path: "a.py" }, { content: "1:x" }, ["a.py"]],
  [
    "gemini",
    "run_shell_command",
    { command: "rg x", dir_path: "src" },
    { llmContent: "Output: a.py:x" },
    ["src/a.py"],
  ],
  [
    "gemini",
    "grep_search",
    { pattern: "x", dir_path: "src" },
    { llmContent: "Found 1 match\n---\nFile: a.py\nL1: x\n---" },
    ["src/a.py"],
  ],
])("%s reads through %s with %j", async (agent, tool_name, tool_input, tool_response, reads) => {
  expect(await readsOf(agent, { tool_name, tool_input, tool_response })).toEqual(reads);
});

test("a cd counts once where the agent tells the folder in which the command ended", async () => {
  const call = { tool_name: "Bash", tool_input: { command: "cd src && cat a.py" }, cwd: "src" };
  expect(await readsOf("claude", call)).toEqual(["src/a.py"]);
});
