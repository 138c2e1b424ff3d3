// The real Claude Code, recorded through the events of an ordinary working day.
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/folder.js";
import { REAL_AGENTS } from "./agents.js";
import { BASE, connected, LINES, until, untilFile, waitingFor } from "./recorded.js";

const { read, write, shell } = REAL_AGENTS.claude.tools;

test("claude is interrupted, and the user's edits after that outlast the turn's removal", async () => {
  const { folder, say, turns, remove } = await connected("claude", (top) => ({
    "Edit a": [
      read(join(top, "a.txt")),
      write(join(top, "a.txt"), LINES.replace("one", "ONE")),
      shell(`echo half > half.txt; sleep 0.2; touch on.flag; ${waitingFor("never.flag")}`),
    ],
    "Say hello": [],
  }));
  const turn = say("Edit a");
  await untilFile(folder, "on.flag");
  await say.interrupt();
  expect(await turn).toMatchObject({ stopReason: "cancelled" });
  const mine = (text) => ({ "a.txt": text.replace("five", "mine"), "notes.txt": "mine\n" });
  writeFiles(folder, mine(LINES.replace("one", "ONE")));
  await say("Say hello");

  expect(await turns()).toEqual([["Edit a", "a.txt", "half.txt"], ["Say hello"]]);
  expect(await remove("Edit a")).toEqual(mine(LINES));
});

test("claude's background subagent writes by tool and by shell, for the turn that asked", async () => {
  const { folder, agents, say, turns, remove } = await connected("claude", (top) => ({
    Delegate: [
      shell("touch asked.flag"),
      ["Agent", { description: "Help", prompt: "Do the part", subagent_type: "general-purpose" }],
    ],
    "Do the part": [
      shell(`${waitingFor("go.flag")}; echo shell > shell.txt`),
      write(join(top, "tool.txt"), "tool\n"),
    ],
  }));
  const turn = say("Delegate");
  // The subagent is held back until the asking turn has stopped, which takes the second snapshot.
  await untilFile(folder, "asked.flag");
  const asked = statSync(join(folder, "asked.flag")).mtimeMs;
  await until(async () => {
    const { capture } = await agents("plan", "status");
    expect(Date.parse(capture.last_at)).toBeGreaterThan(asked);
  });
  writeFiles(folder, { "go.flag": "" });
  await turn;

  await until(async () => expect(await turns()).toEqual([["Delegate", "shell.txt", "tool.txt"]]));
  expect(await remove("Delegate")).toEqual(BASE);
});

test("claude enters a worktree and leaves it, and each folder has its own part of the work", async () => {
  const SIDE = ".claude/worktrees/side";
  const { folder, at, say, turns, remove } = await connected("claude", (top) => ({
    "Go aside": [
      shell("echo main > before.txt"),
      ["EnterWorktree", { name: "side" }],
      write(join(top, SIDE, "side.txt"), "side\n"),
    ],
    "Come back": [
      shell("echo side > last.txt"),
      ["ExitWorktree", { action: "keep" }],
      shell("echo main > after.txt"),
    ],
  }));
  await say("Go aside");
  await say("Come back");

  const side = at(join(folder, SIDE));
  expect(await turns()).toEqual([
    ["Go aside", "before.txt"],
    ["Come back", "after.txt"],
  ]);
  expect(await side.turns()).toEqual([
    ["Go aside", "side.txt"],
    ["Come back", "last.txt"],
  ]);
  expect(await remove("Go aside")).toEqual({ ...BASE, "after.txt": "main\n" });
  expect(await side.remove("Go aside")).toEqual({ ...BASE, "last.txt": "side\n" });
});
