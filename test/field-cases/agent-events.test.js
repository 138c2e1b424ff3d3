// Turns as the agents report them, through the hooks that `connect` installs.
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOOKS_FILES, readJson, user } from "../connect/user.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
const BASE = { "a.txt": LINES, "b.txt": "b\n", ".gitignore": ".env\n" };
const WRITTEN = LINES.replace("one", "the turn's");
const byHand = (text) => text.replace("seven", "mine");

const RELEASED = {
  UserPromptSubmit: undefined,
  PostToolUse: "Read|Write|Edit|MultiEdit|NotebookEdit|TodoWrite",
  TaskCompleted: undefined,
  Stop: undefined,
  StopFailure: undefined,
};

/** Cuts the hooks down to those that version 0.1.0 installed. */
function asReleased(folder) {
  const [{ hooks }] = readJson(folder, HOOKS_FILES.claude).hooks.Stop;
  const events = Object.entries(RELEASED).map(([event, matcher]) => [event, [{ matcher, hooks }]]);
  writeFiles(folder, {
    [HOOKS_FILES.claude]: JSON.stringify({ hooks: Object.fromEntries(events) }),
  });
}

/** What the user sees and does in one working folder. */
function at(me) {
  const decisions = async () => (await me.decisions()).filter(({ kind }) => kind !== "outside");
  const correct = async (task, flag) => {
    const { decision_id } = (await decisions()).find((it) => it.task === task);
    const run = await me.agents("plan", "correct", decision_id, "-m", "rollback", "-g", "No", flag);
    expect(run.status, run.stderr).toBe(0);
    return (run.stdout + run.stderr).replace(/\s+/g, " ");
  };
  return {
    ...me,
    write: (files) => writeFiles(me.folder, files),
    work: () =>
      Object.fromEntries(
        Object.entries(readFiles(me.folder)).filter(([path]) => /^[^.].*\.txt$/.test(path)),
      ),
    turns: async () => (await decisions()).map(({ task, files }) => [task, ...files]),
    preview: (task) => correct(task, "--dry-run"),
    remove: (task) => correct(task, "-y"),
  };
}

async function connected({ agent = "claude", released = false } = {}) {
  const me = at(user({ folder: makeRepository(BASE) }));
  await me.json("connect", agent);
  if (released) asReleased(me.folder);

  /** One session. Like the agent, it fires only the hooks that are installed. */
  const session = (id) => {
    const chat = me.chat(agent, id);
    const now = { cwd: me.folder };
    const idField = agent === "claude" ? "prompt_id" : "turn_id";
    const fire = async (event, fields = {}) => {
      const groups = readJson(me.folder, HOOKS_FILES[agent]).hooks[event] ?? [];
      if (!groups.some(({ matcher = "" }) => new RegExp(matcher).test(fields.tool_name))) return "";
      const env = { CLAUDE_PROJECT_DIR: me.folder };
      const all = { ...now, ...fields };
      return (await chat(event, all, { cwd: all.cwd, env })).stdout;
    };
    return {
      now,
      fire,
      say(prompt, id = prompt) {
        now[idField] = id;
        return fire("UserPromptSubmit", { prompt });
      },
      notify(task) {
        now[idField] = `news of ${task}`;
        const prompt = `<task-notification>\n<task-id>${task}</task-id>\n</task-notification>`;
        return fire("UserPromptSubmit", { prompt });
      },
      stop: (...background_tasks) =>
        fire("Stop", { last_assistant_message: "Wrote it.", background_tasks }),
      async tool(path, content, fields = {}) {
        const folder = fields.cwd ?? now.cwd;
        writeFiles(folder, { [path]: content });
        const tool_input = { file_path: join(folder, path), content };
        await fire("PostToolUse", { tool_name: "Write", tool_input, ...fields });
      },
      async shell(files, fields = {}) {
        writeFiles(fields.cwd ?? now.cwd, files);
        const tool_input = { command: "./generate" };
        await fire("PostToolUse", { tool_name: "Bash", tool_input, ...fields });
      },
    };
  };
  const addWorktree = (name = "side") => {
    const folder = join(me.folder, ".claude/worktrees", name);
    git(me.folder, "worktree", "add", "-b", name, folder);
    return at(user({ folder, home: me.home }));
  };
  return { me, agent: session("first"), session, addWorktree };
}

const BOTH = [
  ["today's hooks", false],
  ["the hooks of 0.1.0", true],
];
const UNTOUCHED = { "a.txt": LINES, "b.txt": "b\n" };

describe("worktrees", () => {
  test.each(BOTH)("case 37: a turn enters one and edits a file, with %s", async (_, released) => {
    const { me, agent, addWorktree } = await connected({ released });
    await agent.say("Edit a");
    const side = addWorktree();
    agent.now.cwd = side.folder;
    await agent.fire("PostToolUse", { tool_name: "EnterWorktree" });
    await agent.shell({ "made.txt": "made\n" });
    await agent.tool("a.txt", WRITTEN);
    await agent.stop();

    expect(await me.turns()).toEqual([["Edit a"]]);
    expect(await side.turns()).toEqual([["Edit a", "a.txt", "made.txt"]]);
    await side.remove("Edit a");
    expect([side.work(), me.work()]).toEqual([UNTOUCHED, UNTOUCHED]);
    expect(await me.failures()).toEqual([]);
  });

  test("case 37: a turn leaves one, and what the user did meanwhile is not the turn's", async () => {
    const { me, agent, addWorktree } = await connected();
    const side = addWorktree();
    side.write({ "draft.txt": "mine\n" });
    agent.now.cwd = side.folder;
    await agent.say("Work in both");
    await agent.tool("a.txt", WRITTEN);
    me.write({ "notes.txt": "mine\n" });
    agent.now.cwd = me.folder;
    await agent.fire("PostToolUse", { tool_name: "ExitWorktree" });
    await agent.shell({ "made.txt": "made\n" });
    await agent.stop();

    expect(await side.turns()).toEqual([["Work in both", "a.txt"]]);
    expect(await me.turns()).toEqual([["Work in both", "made.txt"]]);
  });

  test("case 37: an older one that was entered unseen keeps the file, which is named", async () => {
    const { agent, addWorktree } = await connected({ released: true });
    const side = addWorktree();
    side.write({ "a.txt": byHand(LINES) });
    await agent.say("Edit a");
    agent.now.cwd = side.folder;
    await agent.tool("a.txt", byHand(WRITTEN));
    await agent.tool("b.txt", "changed\n");
    await agent.stop();

    expect(await side.remove("Edit a")).toContain("Changes to a.txt could not be told apart");
    expect(side.work()).toEqual({ "a.txt": byHand(WRITTEN), "b.txt": "b\n" });
  });

  test("case 38: a second session in one is no part of a turn in the main folder", async () => {
    const { me, agent, session, addWorktree } = await connected();
    await agent.say("Main work");
    const [side, other] = [addWorktree(), session("second")];
    other.now.cwd = side.folder;
    await other.say("Side work");
    await other.shell({ "side.txt": "side\n" });
    await agent.shell({ "main.txt": "main\n" });
    await agent.stop();
    await other.stop();

    await me.remove("Main work");
    expect([me.work(), side.work()]).toEqual([UNTOUCHED, { ...UNTOUCHED, "side.txt": "side\n" }]);
    expect(await side.turns()).toEqual([["Side work", "side.txt"]]);
  });

  test("a subagent in one of its own is recorded there", async () => {
    const { me, agent, addWorktree } = await connected();
    await agent.say("Delegate");
    const side = addWorktree();
    const sub = { agent_id: "s1", cwd: side.folder };
    await agent.fire("SubagentStart", sub);
    await agent.stop({ id: "s1", type: "subagent" });
    await agent.shell({ "made.txt": "made\n" }, sub);
    await agent.fire("SubagentStop", sub);
    await agent.notify("s1");
    await agent.stop();

    expect(await me.turns()).toEqual([["Delegate"]]);
    expect(await side.turns()).toEqual([["Delegate", "made.txt"]]);
  });

  test("a turn that wanders into a subfolder, a nested repository and outside stays", async () => {
    const { me, agent, addWorktree } = await connected();
    const side = addWorktree();
    agent.now.cwd = side.folder;
    await agent.say("Wander");
    side.write({ "lib/x.txt": "x\n" });
    git(side.folder, "init", "nested");
    for (const cwd of [join(side.folder, "lib"), join(side.folder, "nested"), makeFolder()]) {
      agent.now.cwd = cwd;
      await agent.shell({});
    }
    await agent.stop();
    expect([await me.turns(), await side.turns()]).toEqual([[], [["Wander", "lib/x.txt"]]]);
  });
});

test("a turn goes on in a copy of its project, and nothing is written to the original", async () => {
  const { me, agent } = await connected();
  await agent.say("Go on");
  const copy = at(user({ folder: makeFolder(), home: me.home }));
  cpSync(me.folder, copy.folder, { recursive: true });
  copy.write({ "new.txt": "new\n" });
  const before = await me.decisions();
  await copy.chat("claude", "first")("Stop", { prompt_id: "Go on" });
  expect(await copy.turns()).toEqual([["Go on", "new.txt"]]);
  expect(await me.decisions()).toEqual(before);
});

describe("case 40: a hand edit after Esc stays, and the turn's own lines go", () => {
  const handEdits = { "a.txt": byHand(WRITTEN), "notes.txt": "mine\n" };
  const KEPT = { "a.txt": byHand(LINES), "b.txt": "b\n", "notes.txt": "mine\n" };

  test.each(["claude", "codex"])("when %s sends Interrupt", async (name) => {
    const { me, agent } = await connected({ agent: name });
    await agent.say("Edit a");
    me.write({ "a.txt": WRITTEN, "half.txt": "half\n" });
    await agent.fire("Interrupt");
    // The command that was stopped reports late.
    await agent.shell({});
    me.write(handEdits);
    await agent.say("Next");
    await agent.stop();

    expect(await me.turns()).toEqual([["Edit a", "a.txt", "half.txt"], ["Next"]]);
    expect(await me.remove("Edit a")).not.toMatch(/was interrupted|told apart/);
    expect(me.work()).toEqual(KEPT);
  });

  test.each(BOTH)("when no event comes, with %s", async (_, released) => {
    const { me, agent } = await connected({ released });
    await agent.say("Edit a");
    await agent.shell({ "made.txt": "made\n" });
    await agent.tool(".env", "an ignored secret\n");
    await agent.tool("a.txt", WRITTEN);
    me.write({ ...handEdits, ".env": "another\n" });
    await agent.say("Next");
    await agent.stop();

    const warning = "Changes to a.txt, notes.txt could not be told apart";
    expect(await me.preview("Edit a")).toContain(warning);
    expect(await me.remove("Edit a")).toContain(warning);
    expect(me.work()).toEqual(KEPT);
    const store = join(me.folder, ".git/regraft");
    expect(readdirSync(join(store, "captures/copies"))).toEqual([]);
    const objects = git(join(store, "objects.git"), "cat-file", "--batch", "--batch-all-objects");
    expect(objects).toContain("the turn's");
    expect(objects).not.toContain("an ignored secret");
  });

  test("when only the transcript tells of it", async () => {
    const { me, agent } = await connected({ released: true });
    await agent.say("Generate");
    await agent.shell({ "made.txt": "made\n" });
    await me.json("plan", "status");
    const content = [{ type: "text", text: "[Request interrupted by user for tool use]" }];
    const line = { type: "user", message: { content }, timestamp: new Date() };
    appendFileSync(me.transcript, `${JSON.stringify(line)}\n`);
    me.write({ "notes.txt": "mine\n" });
    await agent.say("Next");

    await me.remove("Generate");
    expect(me.work()).toEqual({ ...UNTOUCHED, "notes.txt": "mine\n" });
  });

  test("when the user quits afterwards", async () => {
    const { me, agent } = await connected();
    await agent.say("Edit a");
    await agent.tool("a.txt", WRITTEN);
    me.write(handEdits);
    await agent.fire("SessionEnd");
    await me.remove("Edit a");
    expect(me.work()).toEqual(KEPT);
  });
});

describe("case 41: a background subagent's work belongs to the turn that asked", () => {
  const RUNNING = { id: "s1", type: "subagent", status: "running" };
  const sub = { agent_id: "s1", prompt_id: "Delegate" };

  test.each(BOTH)("with %s", async (_, released) => {
    const { me, agent } = await connected({ released });
    await agent.say("Delegate");
    await agent.tool("early.txt", "early\n");
    await agent.stop(RUNNING);
    await agent.tool("tool.txt", "tool\n", sub);
    await agent.shell({ "shell.txt": "shell\n" }, sub);
    await agent.fire("SubagentStop", sub);
    await agent.notify("s1");
    await agent.shell({ "late.txt": "late\n" });
    await agent.stop();

    expect(await me.decisions()).toMatchObject([
      { task: "Delegate", files: ["early.txt", "late.txt", "shell.txt", "tool.txt"] },
    ]);
    await me.remove("Delegate");
    expect(me.work()).toEqual(UNTOUCHED);
  });

  test("while the user edits by hand and starts another turn", async () => {
    const { me, agent } = await connected();
    await agent.say("Delegate");
    await agent.tool("a.txt", WRITTEN);
    await agent.fire("SubagentStart", sub);
    await agent.stop(RUNNING);
    await agent.shell({ "first.txt": "first\n" }, sub);
    me.write({ "a.txt": byHand(WRITTEN), "notes.txt": "mine\n" });
    await agent.say("Meanwhile");
    await agent.shell({ "other.txt": "other\n" });
    await agent.shell({ "shell.txt": "shell\n" }, sub);
    await agent.tool("tool.txt", "tool\n", sub);
    await agent.stop(RUNNING);
    await agent.fire("SubagentStop", sub);
    await agent.notify("s1");
    await agent.stop();

    await me.remove("Delegate");
    const left = { "a.txt": byHand(LINES), "b.txt": "b\n", "notes.txt": "mine\n" };
    expect(me.work()).toEqual({ ...left, "other.txt": "other\n" });
    await me.remove("Meanwhile");
    expect(me.work()).toEqual(left);
  });

  test("with Codex, whose turn ends when its last subagent does", async () => {
    const { me, agent } = await connected({ agent: "codex" });
    const worker = { agent_id: "s1", turn_id: "its own" };
    await agent.say("Delegate");
    await agent.fire("SubagentStart", worker);
    await agent.stop();
    await agent.shell({ "shell.txt": "shell\n" }, worker);
    await agent.fire("SubagentStop", worker);
    expect(await me.turns()).toEqual([["Delegate", "shell.txt"]]);
  });

  test("a server holds no turn open, and what its news leads to is part of that turn", async () => {
    const { me, agent } = await connected();
    const server = { id: "b1", type: "shell", status: "running" };
    await agent.say("Serve");
    await agent.stop(server);
    expect(await me.turns()).toEqual([["Serve"]]);
    await agent.say("Other");
    await agent.stop(server);
    await agent.notify("b1");
    await agent.tool("fix.txt", "fix\n");
    await agent.stop();

    const [serve, ...rest] = await me.decisions();
    expect(rest.find(({ files }) => files.includes("fix.txt"))).toMatchObject({
      parent_id: serve.decision_id,
      turn: { number: 1 },
    });
  });
});

test.each(["claude", "codex"])("case 42: a message typed during a turn of %s", async (name) => {
  const { me, agent } = await connected({ agent: name });
  await agent.say("Build it", "one");
  await agent.shell({ "first.txt": "first\n" });
  await me.json("plan", "record", "--task", "A part");
  await agent.shell({ "second.txt": "second\n" });
  await agent.say("And test it", "one");
  await agent.shell({ "third.txt": "third\n" });
  await agent.stop();

  expect(await me.decisions()).toMatchObject([
    { task: "Build it\n\nAnd test it", choice: "Wrote it." },
    { files: ["first.txt"], turn: { number: 1 } },
    { files: ["second.txt", "third.txt"], turn: { number: 1 } },
  ]);
});

test.each(["claude", "codex"])("case 43: a session of %s ends with no Stop", async (name) => {
  const { me, agent, session } = await connected({ agent: name });
  await agent.say("Plan it");
  await agent.fire("SessionEnd");
  const next = session("second");
  await next.say("Build it");
  me.write({ "made.txt": "made\n" });
  await next.stop();
  await next.fire("SessionEnd");

  expect(await me.turns()).toEqual([["Plan it"], ["Build it", "made.txt"]]);
  await me.remove("Build it");
  expect(me.work()).toEqual(UNTOUCHED);
});

test("case 43: where no event ends that session, the file that stays is named", async () => {
  const { me, agent, session } = await connected({ released: true });
  await agent.say("Plan it");
  const next = session("second");
  await next.say("Build it");
  await next.shell({ "made.txt": "made\n" });
  await next.stop();
  expect(await me.remove("Build it")).toContain("Changes to made.txt could not be told apart");
});

test("a turn whose work a correction stored as outside names those files", async () => {
  const { me, agent } = await connected();
  await agent.say("First");
  await agent.tool("first.txt", "first\n");
  await agent.stop();
  await agent.say("Second");
  await agent.tool("second.txt", "second\n");
  await me.remove("First");
  await agent.stop();
  expect(await me.preview("Second")).toContain("Changes to second.txt could not be told apart");
});

describe("case 48: connect says what to do", () => {
  test("in a subfolder", async () => {
    const top = makeRepository({ "app/a.txt": "a\n" });
    const { warnings, next } = await user({ folder: join(top, "app") }).json("connect", "claude");
    expect(warnings).toEqual([expect.stringContaining(`Start it in ${top}.`)]);
    expect(next).toContain(top);
  });

  test.each([
    ["claude", "folder", ".claude/settings.local.json", '{"disableAllHooks": true}'],
    ["claude", "folder", ".claude/settings.json", '{"disableAllHooks": true}'],
    ["claude", "home", ".claude/settings.json", '{"disableAllHooks": true}'],
    ["gemini", "home", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'],
    ["codex", "home", ".codex/config.toml", "[features]\nhooks = false\n"],
  ])("when %s has its hooks off in the %s, in %s", async (agent, place, path, text) => {
    const me = user();
    writeFiles(me[place], { [path]: text });
    const { stdout, stderr } = await me.agents("connect", agent);
    expect(stderr).toContain(join(me[place], path));
    expect(stdout).not.toContain("each turn becomes a decision");
  });

  test("but not of a setting that a nearer one overrides", async () => {
    const me = user({ home: makeFolder({ ".claude/settings.json": '{"disableAllHooks": true}' }) });
    writeFiles(me.folder, { ".claude/settings.json": '{"disableAllHooks": false}' });
    expect((await me.json("connect", "claude")).warnings).toEqual([]);
  });
});

test("the hooks of 0.1.0 tell once of the new ones, and are upgraded in place or removed", async () => {
  const { me, agent, session } = await connected();
  const file = join(me.folder, HOOKS_FILES.claude);
  const fresh = readJson(file);
  expect(await agent.say("Zero")).toBe("");
  asReleased(me.folder);
  expect(JSON.parse(await agent.say("One")).systemMessage).toContain("agents connect claude");
  expect([await agent.stop(), await session("second").say("Two")]).toEqual(["", ""]);

  await me.json("connect", "claude");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(fresh);
  asReleased(me.folder);
  await me.json("connect", "claude", "--remove");
  expect(existsSync(file)).toBe(false);
});

test("the next command tells of a hook that failed, once", async () => {
  const { me, agent } = await connected();
  await agent.fire("UserPromptSubmit", { prompt: 7 });
  expect((await me.agents("plan", "tree")).stderr).toContain("Recording had a problem");
  expect((await me.agents("plan", "tree")).stderr).toBe("");
});
