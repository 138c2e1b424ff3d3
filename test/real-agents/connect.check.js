// What `agents connect` gives the real Copilot CLI and OpenCode, and how Codex is interrupted.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { supervise } from "../../src/system/supervise.js";
import { git, readFiles, writeFiles } from "../support/folder.js";
import { REAL_AGENTS } from "./agents.js";
import { openChat, trustCodexHooks } from "./chat.js";
import { mcp } from "./model.js";
import { BASE, connected, LINES, until, untilFile, waitingFor } from "./recorded.js";

describe.each(["copilot", "opencode"])("connect %s", (name) => {
  const { read, write, edit, search, shell, delegate } = REAL_AGENTS[name].tools;

  test("turns have their prompt, reply, reads and choices, and the agent hears of a correction", async () => {
    const files = { "b.md": "b\n", "c.md": "needle\n", ".mcp.json": '{ "mcpServers": {} }\n' };
    const { folder, agents, heard, say, recorded, remove } = await connected(
      name,
      (top) => ({
        "Pick the store": [
          write(join(top, "store.txt"), "Flat files\n"),
          mcp("record_decision", { task: "Choose it", choice: "Flat files" }),
        ],
        "Write the guide": [
          read(join(top, "a.txt")),
          shell("cat b.md"),
          search("needle"),
          write(join(top, "guide.txt"), "Run it\n"),
        ],
        "Say hello": [],
      }),
      { files },
    );
    await say("Pick the store");
    await until(async () => expect((await recorded())[0]?.rationale).toBe("Done."));
    writeFiles(folder, { "mine.txt": "mine\n" });
    await say("Write the guide");

    const turn = (number) => ({ agent: name, number });
    await until(async () =>
      expect(await recorded()).toMatchObject([
        { task: "Pick the store", files: [], turn: turn(1) },
        { task: "Choose it", choice: "Flat files", files: ["store.txt"] },
        {
          task: "Write the guide",
          rationale: "Done.",
          files: ["guide.txt"],
          reads: ["a.txt", "b.md", "c.md"],
          cost: expect.any(Number),
          turn: turn(2),
        },
      ]),
    );
    const left = { ...BASE, "mine.txt": "mine\n", "store.txt": "Flat files\n" };
    expect(await remove("Write the guide")).toEqual(left);
    await say("Say hello");
    expect([...heard].join()).toContain("earlier work has been corrected with Regraft");
    await until(async () => expect((await recorded()).at(-1).task).toBe("Say hello"));
    expect((await agents("plan", "status")).capture.failures).toEqual([]);
    expect(git(folder, "status", "--porcelain")).toBe("?? mine.txt\n?? store.txt\n");
  });

  test("the user's edits after an interruption or an error are not the turn's", async () => {
    const { folder, say, recorded, remove } = await connected(name, (top) => ({
      "Edit a": [
        read(join(top, "a.txt")),
        edit(join(top, "a.txt"), "one", "ONE"),
        shell(`echo half > half.txt; sleep 0.2; touch on.flag; ${waitingFor("never.flag")}`),
      ],
      "Break off": [write(join(top, "early.txt"), "early\n"), 400],
      "Say hello": [],
    }));
    // OpenCode does not wait for the hook at such an end.
    const ended = (count) => until(async () => expect(await recorded()).toHaveLength(count));
    const turn = say("Edit a");
    await untilFile(folder, "on.flag");
    await say.interrupt();
    await turn;
    await ended(1);
    const mine = (text) => ({ "a.txt": text.replace("five", "mine"), "notes.txt": "mine\n" });
    writeFiles(folder, mine(LINES.replace("one", "ONE")));
    await Promise.allSettled([say("Break off")]);
    await ended(2);
    writeFiles(folder, { "later.txt": "mine\n" });
    await say("Say hello");

    await until(async () =>
      expect(await recorded()).toMatchObject([
        { task: "Edit a", choice: "Interrupted", files: ["a.txt", "half.txt"] },
        {
          task: "Break off",
          files: ["early.txt"],
          rationale: name === "opencode" ? expect.stringContaining("no such step") : "",
        },
        { task: "Say hello", files: [] },
      ]),
    );
    await remove("Break off");
    expect(await remove("Edit a")).toEqual({ ...mine(LINES), "later.txt": "mine\n" });
  });

  test("subagents write for the turn that asked, also in the background", async () => {
    const { folder, agents, say, turns } = await connected(
      name,
      (top) => ({
        "Ask for help": [delegate("Do the first part"), write(join(top, "own.txt"), "own\n")],
        "Do the first part": [write(join(top, "first.txt"), "first\n")],
        "Hand it off": [delegate("Do the second part", "background")],
        "Do the second part": [
          shell(`touch on.flag; ${waitingFor("go.flag")}; sleep 1; echo shell > shell.txt`),
          write(join(top, "tool.txt"), "tool\n"),
        ],
        "<system_notification>": [],
        "<task_result>": [],
      }),
      { variables: { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "true" } },
    );
    await say("Ask for help");
    const turn = say("Hand it off");
    await untilFile(folder, "on.flag");
    writeFiles(folder, { "go.flag": "" });
    await turn;

    await until(async () =>
      expect(await turns()).toEqual([
        ["Ask for help", "first.txt", "own.txt"],
        ["Hand it off", "shell.txt", "tool.txt"],
      ]),
    );
    expect((await agents("plan", "status")).capture.failures).toEqual([]);
  });
});

test.each([
  ["copilot -p", "claude and copilot", ["copilot"]],
  ["copilot -p", "copilot and claude", ["copilot"]],
  ["copilot -p", "claude", []],
  ["opencode run", "claude and opencode", ["opencode"]],
])("`%s` with %s connected is recorded as %j", async (command, joined, names) => {
  const argv = command.split(" ");
  const { read, write } = REAL_AGENTS[argv[0]].tools;
  const { folder, env, agents, recorded } = await connected(
    argv[0],
    (top) => ({ "Add b": [read(join(top, "a.txt")), write(join(top, "b.txt"), "b\n")] }),
    { joined: joined.split(" and "), chat: false },
  );
  const { code, stderr } = await supervise([...argv, "Add b"], { cwd: folder, env });
  expect(code, String(stderr)).toBe(0);

  expect(readFiles(folder)["b.txt"]).toBe("b\n");
  expect(await recorded()).toMatchObject(
    names.map((agent) => ({ rationale: "Done.", files: ["b.txt"], turn: { agent } })),
  );
  expect((await agents("plan", "status")).capture.failures).toEqual([]);
});

test("codex is interrupted, and its own event ends the turn", async () => {
  const { shell } = REAL_AGENTS.codex.tools;
  const { folder, env, recorded, remove } = await connected(
    "codex",
    () => ({
      "Start it": [shell(`echo half > half.txt; touch on.flag; ${waitingFor("never.flag")}`)],
    }),
    { chat: false },
  );
  await trustCodexHooks(folder, env);
  const say = await openChat("codex", folder, env);
  const turn = say("Start it");
  await untilFile(folder, "on.flag");
  await say.interrupt();
  await turn;

  const interrupted = { task: "Start it", choice: "Interrupted", files: ["half.txt"] };
  await until(async () => expect(await recorded()).toMatchObject([interrupted]));
  writeFiles(folder, { "notes.txt": "mine\n" });
  expect(await remove("Start it")).toEqual({ ...BASE, "notes.txt": "mine\n" });
});
