import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import {
  git,
  makeFolder,
  makeRepository,
  numberedLines,
  readFiles,
  writeFiles,
} from "../support/folder.js";
import { idsByTask, open } from "../support/project.js";
import { chatIn, outlineOf } from "../support/recording.js";
import { inTerminal, noTerminal } from "../support/terminal.js";
import { claudeSession, codexSession } from "../support/transcripts.js";
import { commit } from "./repository.js";

/** A folder in which agents have been at work, before Regraft was. */
async function before(files, make = makeRepository) {
  const folder = make(files);
  const variables = { CLAUDE_CONFIG_DIR: makeFolder(), CODEX_HOME: makeFolder() };
  const project = await open(folder, { env: { ...process.env, ...variables }, create: false });
  const decisions = async () => (await project.plans.tree()).decisions.slice(1);
  const self = {
    ...{ folder, project, variables, decisions },
    agents: agentsIn(folder, variables),
    claude: (options, cwd = folder) => claudeSession(variables.CLAUDE_CONFIG_DIR, cwd, options),
    codex: (cwd = folder, options) => codexSession(variables.CODEX_HOME, cwd, options),
    edit: (written) => writeFiles(folder, written),
    replace: (path, old, now) => self.edit({ [path]: self.files()[path].replace(old, now) }),
    files: () => readFiles(folder),
    commit: (message) => commit(folder, message),
    async import(from = "claude", options) {
      const result = await project.plans.importSessions(from, options);
      expect(result.applied).toBe(true);
      return result;
    },
    outline: () => outlineOf(project),
    /** The lines of a file that turns wrote, each after its turn's task. */
    async owners(path) {
      const { lines, decisions } = await project.plans.blame(path);
      const turnOf = (id) => decisions.find(({ decision_id, turn }) => decision_id === id && turn);
      return lines
        .filter(({ decision_id }) => turnOf(decision_id))
        .map(({ decision_id, text }) => `${turnOf(decision_id).task}: ${text}`);
    },
    remove: async (task) =>
      project.corrections.correct({
        ...{ target_decision_id: (await idsByTask(project))[task] },
        ...{ mode: "rollback", guidance: "No" },
      }),
    /** A turn that the hooks record. */
    hooked: (conversation, prompt, written) =>
      chatIn(folder, project, conversation).turn(prompt, written),
  };
  return self;
}

const LONG = numberedLines(30);

describe("the edits of past turns", () => {
  test.each([
    ["with the originals", true, makeRepository],
    ["from commits", false, makeRepository],
    ["backwards, with no git", false, makeFolder],
  ])("are rebuilt %s, and can be taken out", async (_, originals, make) => {
    const tabbed = LONG.replace(/^/gm, "\t").slice(0, -1);
    const past = await before(
      { "a.txt": tabbed, "b.txt": tabbed, "dos.txt": "one\r\ntwo\r\n" },
      make,
    );
    const start = past.files();
    const chat = past.claude({ originals });
    chat.ask("First").edit("a.txt", "line 2\n", "two\n\tand more\n").write("new.txt", "né\n");
    chat.write("b.txt", tabbed.replace("line 9", "nine")).edit("dos.txt", "two", "2").say();
    chat.ask("Second").edit("a.txt", "line 20", "twenty").say();

    const { imported, warnings } = await past.import();
    expect(imported).toMatchObject({ sessions: 1, turns: 2, edits: 5, lost_edits: 0 });
    expect(warnings).toEqual([]);
    expect(await past.outline()).toEqual(["First: a.txt b.txt dos.txt new.txt", "Second: a.txt"]);
    await past.remove("First");
    expect(past.files()).toEqual({ ...start, "a.txt": tabbed.replace("line 20", "twenty") });
    await past.project.plans.undo();
    expect(await past.owners("new.txt")).toEqual(["First: né"]);
  });

  test.each([makeRepository, makeFolder])(
    "keep their lines, and gain none, when others change the file",
    async (make) => {
      const past = await before({ "a.js": LONG }, make);
      const chat = past.claude();
      chat
        .ask("First")
        .edit("a.js", "line 5\n", "f(a,b)\n")
        .edit("a.js", "line 15\n", "x1\nx2\nx3\n");
      chat.shell("sed -i s/line.25/shell/ a.js");
      past.replace("a.js", "line 25", "shell");
      chat.say();
      past.replace("a.js", "f(a,b)", "f(a, b)");
      past.replace("a.js", "x2", "mine");

      expect((await past.import()).imported).toMatchObject({
        lost_edits: 0,
        outside_files: ["a.js"],
      });
      expect(await past.owners("a.js")).toEqual(["First: f(a, b)", "First: x1", "First: x3"]);
      expect((await past.decisions())[0].turn.unsure).toEqual(["a.js"]);
    },
  );

  test("are named if nothing tells what they did, and a file that was read tells it", async () => {
    const past = await before({ "a.txt": "mine\n", "b.txt": "mine\n" }, makeFolder);
    const blind = { structuredPatch: [] };
    const chat = past.claude().ask("First").write("a.txt", "mine\nits\n", blind);
    chat.read("b.txt").write("b.txt", "mine\nits\n", blind).say();
    const { imported, warnings } = await past.import();
    expect(imported).toMatchObject({ edits: 2, lost_edits: 1, lost_files: ["a.txt"] });
    expect(warnings).toEqual([expect.stringContaining("1 edit of a.txt could not be rebuilt")]);
    expect(await past.owners("b.txt")).toEqual(["First: its"]);
    expect((await past.remove("First")).warnings.join()).toContain("a.txt");
  });

  test("start at the commit of their time, with the user's work and a colleague's left alone", async () => {
    const past = await before({ "a.txt": LONG, "notes.txt": "old\n" });
    const start = git(past.folder, "rev-parse", "HEAD").trim();
    const clone = makeFolder();
    git(clone, "clone", past.folder, ".");
    commit(clone, "Theirs", { "a.txt": numberedLines(30, { 28: "theirs" }), "theirs.txt": "t\n" });
    const chat = past.claude().ask("First").edit("a.txt", "line 2\n", "first\n").say();
    past.commit("Do the first");
    git(past.folder, "pull", "--rebase", clone, "main");
    chat.ask("Second").edit("a.txt", "line 12", "second").say();
    past.edit({ "notes.txt": "new\n" });

    await past.import();
    expect(await past.owners("a.txt")).toEqual(["First: first", "Second: second"]);
    const { patch } = await past.project.plans.diff();
    git(clone, "reset", "--hard", start);
    writeFileSync(join(clone, ".git/patch"), patch);
    git(clone, "apply", ".git/patch");
    expect(readFiles(clone)).toEqual(past.files());
    await past.remove("First");
    expect(past.files()).toEqual({
      ...{ "a.txt": numberedLines(30, { 12: "second", 28: "theirs" }) },
      ...{ "notes.txt": "new\n", "theirs.txt": "t\n" },
    });
  });

  test("make the branch that the user's commits would have been", async () => {
    const past = await before({ "a.txt": LONG });
    const start = git(past.folder, "rev-parse", "HEAD").trim();
    const chat = past.claude().ask("First").edit("a.txt", "line 2\n", "first\n").say();
    chat.ask("Second").write("b.txt", "b\n").shell("make", { "made.txt": "m\n" }).say();
    past.commit("Do two things");
    chat.ask("Third").edit("a.txt", "line 22", "third").say();
    past.commit("Do one more");
    chat.ask("Fourth").write("d.txt", "d\n").say();

    await past.import();
    await past.remove("First");
    await past.project.plans.apply(undefined, { branch: "clean" });
    const log = git(
      past.folder,
      "log",
      "--reverse",
      "--format=%s",
      "--name-only",
      `${start}..clean`,
    );
    expect(log.split(/\n+/).join(" ").trim()).toBe(
      "Do two things b.txt made.txt Do one more a.txt Added d.txt d.txt",
    );
    expect(git(past.folder, "show", "clean:a.txt")).toBe(numberedLines(30, { 22: "third" }));
  });

  test("are taken back if their branch is not checked out, and never store an ignored file", async () => {
    const past = await before({ "a.txt": LONG, ".gitignore": "*.env\n" });
    git(past.folder, "switch", "-c", "side");
    const chat = past.claude().ask("First").edit("a.txt", "line 2\n", "first\n");
    chat.write("here.env", "A=1\n").write("gone.env", "B=2\n").say();
    past.edit({ "gone.env": null });
    past.commit("Do the first");
    git(past.folder, "switch", "main");
    expect((await past.import()).imported.edits).toBe(1);
    expect(await past.outline()).toEqual(["First: a.txt", "outside: a.txt"]);
    await expect(past.remove("First")).rejects.toMatchObject({ code: "wrong_branch" });
  });

  test("go to whoever made them, where two sessions and the user alternate in one file", async () => {
    const past = await before({ "a.txt": LONG });
    const [one, two] = ["One", "Two"].map((task) => past.claude().ask(task));
    one.edit("a.txt", "line 2\n", "one a\n");
    two.edit("a.txt", "line 10\n", "two a\nand more\n");
    past.replace("a.txt", "line 17", "mine");
    one.edit("a.txt", "line 18", "one b").say();
    two.edit("a.txt", "line 28", "two b").say();

    await past.import();
    expect((await past.outline()).filter((it) => !it.startsWith("outside"))).toEqual([
      "One: a.txt",
      "Two: a.txt",
    ]);
    await past.remove("One");
    expect(past.files()["a.txt"]).toBe(
      numberedLines(30, { 10: "two a\nand more", 17: "mine", 28: "two b" }),
    );
  });
});

describe("Claude Code's transcripts", () => {
  test("give the labels, reads, tokens and masks that recording gives", async () => {
    const past = await before({ "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" });
    const chat = past.claude();
    chat
      .ask("<command-name>/clear</command-name>")
      .ask("<local-command-stdout></local-command-stdout>");
    chat
      .ask(`Look, with ghp_${"a".repeat(36)}`)
      .read("a.txt")
      .shell("cat b.txt");
    chat.tool("Grep", { pattern: "c" }, { filenames: ["c.txt"] }).say("Shall I add a cache?");
    chat.ask("yes").ask("The summary so far", { isCompactSummary: true }).write("cache.txt", "c\n");
    const refused = { file_path: join(past.folder, "a.txt"), content: "no\n" };
    chat.tool("Write", refused, "Error", { is_error: true }).say("Done! I added the cache.");
    chat.ask("Go on").write("half.txt", "h\n");
    chat
      .record({ type: "attachment", attachment: { commandMode: "prompt", prompt: "Quickly" } })
      .interrupt();

    await past.import();
    expect(await past.decisions()).toMatchObject([
      {
        task: "Look, with [masked]",
        files: [],
        turn: { agent: "claude", conversation: chat.id, number: 1 },
      },
      {
        task: "Add a cache",
        choice: expect.stringContaining("added the cache"),
        files: ["cache.txt"],
      },
      { task: "Go on\n\nQuickly", choice: "Interrupted", files: ["half.txt"], turn: { number: 3 } },
    ]);
    const [{ decision_id }] = await past.decisions();
    expect(await past.project.plans.explain(decision_id)).toMatchObject({
      reads: ["a.txt", "b.txt", "c.txt"],
      cost: 0.44,
    });
  });

  test("give a subagent's edits to the turn that started it, once", async () => {
    const past = await before({ "a.txt": LONG });
    const chat = past.claude().ask("First");
    const helper = chat.subagent("a1").ask("Help").edit("a.txt", "line 2\n", "line 2\nhelped\n");
    const progress = (message) => chat.record({ type: "progress", data: { message } });
    for (const line of readFileSync(helper.file, "utf8").trim().split("\n"))
      progress({ ...JSON.parse(line), toolUseResult: undefined });
    for (const line of ["line 10", "line 11"]) {
      const input = {
        file_path: join(past.folder, "a.txt"),
        old_string: line,
        new_string: `${line}!`,
      };
      progress({
        type: "assistant",
        message: { content: [{ type: "tool_use", id: line, name: "Edit", input }] },
      });
    }
    past.replace("a.txt", "line 10", "line 10!");
    chat.tool("Agent", {}, { agentId: "a1" }).say().ask("Second").write("b.txt", "b\n").say();
    helper.write("late.txt", "l\n");
    chat
      .ask("<task-notification><task-id>a1</task-id></task-notification>")
      .write("then.txt", "t\n")
      .say();

    await past.import();
    expect(await past.outline()).toEqual(["Second: b.txt", "First: a.txt late.txt then.txt"]);
    expect(await past.owners("a.txt")).toEqual(["First: helped", "First: line 10!"]);
  });

  test("never give the work of a prompt that cannot be read to the turn before", async () => {
    const past = await before({});
    const chat = past.claude().ask("First").write("1.txt", "1\n").say();
    appendFileSync(chat.file, '{"type":"user","message":{"content":"Sec\n');
    chat.write("2.txt", "2\n").say();
    past.claude().ask("The summary", { isCompactSummary: true }).write("3.txt", "3\n").say();
    await past.import();
    expect(await past.outline()).toEqual([
      "First: 1.txt",
      "Turn 2 of claude: 2.txt",
      "Turn 1 of claude: 3.txt",
    ]);
  });

  test("are read once each, as they were saved, and only if they are this folder's", async () => {
    const past = await before({ "sub/a.txt": "a\n" });
    const link = join(makeFolder(), "link");
    symlinkSync(past.folder, link);
    const worktree = join(past.folder, "tree");
    git(past.folder, "worktree", "add", worktree);
    writeFiles(`${past.folder}-sub`, { "a.txt": "a\n" });
    for (const cwd of [`${past.folder}-sub`, worktree, makeFolder()])
      past.claude({}, cwd).ask("Elsewhere").say();

    const first = past.claude().ask("First").write("1.txt", "1\n").say();
    const fork = past.claude();
    const lines = readFileSync(first.file, "utf8");
    writeFileSync(fork.file, `\ufeff${lines.replaceAll("\n", "\r\n")}{"type":"user","mess\n`);
    const picture = { type: "image", source: { data: 'A"\\'.repeat(1_000_000) } };
    fork
      .ask([picture, { type: "text", text: "Forked" }])
      .write("2.txt", "2\n")
      .say();
    past.claude({}, join(past.folder, "sub")).ask("Below").edit("a.txt", "a", "b").say();
    past.claude({}, link).ask("Linked").write("3.txt", "3\n").say();

    const { warnings } = await past.import();
    expect(await past.outline()).toEqual([
      "First: 1.txt",
      "Forked: 2.txt",
      "Below: sub/a.txt",
      "Linked: 3.txt",
    ]);
    expect(warnings).toEqual([`Skipped 1 line of ${fork.file}: not JSON, or too long.`]);
  });
});

test.each(["events", "items"])(
  "Codex's patches, renames, subagents and interruptions are imported from %s",
  async (form) => {
    const past = await before({ "a.txt": LONG, "old.txt": LONG, "gone.txt": "g\n" });
    const start = past.files();
    past.codex(makeFolder()).ask("Elsewhere").say();
    const chat = past
      .codex(past.folder, { items: form === "items" })
      .ask("First")
      .shell("rg line .", "a.txt:line 1\n");
    chat.patch("*** Update File: a.txt\n@@ line 1\n-line 3\n+three\n*** Delete File: gone.txt", {
      ...{ "a.txt": numberedLines(30, { 3: "three" }), "gone.txt": null },
    });
    chat.patch("*** Add File: failed.txt\n+f", null);
    chat.patch("*** Update File: old.txt\n*** Move to: new.txt\n@@\n line 4\n-line 5\n+five", {
      ...{ "old.txt": null, "new.txt": numberedLines(30, { 5: "five" }) },
    });
    chat.say("I renamed it.").ask("Second");
    chat.subagent().ask("Help").patch("*** Add File: b.txt\n+b", { "b.txt": "b\n" }).say();
    const unified_diff = "@@ -19,3 +19,3 @@\n line 19\n-line 20\n+twenty\n line 21\n";
    chat.patch(
      "",
      { "a.txt": numberedLines(30, { 3: "three", 20: "twenty" }) },
      { [join(past.folder, "a.txt")]: { type: "update", unified_diff } },
    );
    chat.interrupt();

    expect((await past.import("codex")).imported).toMatchObject({
      turns: 2,
      edits: 5,
      lost_edits: 0,
    });
    expect(await past.decisions()).toMatchObject([
      {
        task: "First",
        files: ["a.txt", "gone.txt", "new.txt", "old.txt"],
        reads: ["a.txt"],
        turn: { agent: "codex" },
      },
      { task: "Second", choice: "Interrupted", files: ["a.txt", "b.txt"] },
    ]);
    await past.remove("First");
    expect(past.files()).toEqual({
      ...start,
      "a.txt": numberedLines(30, { 20: "twenty" }),
      "b.txt": "b\n",
    });
  },
);

describe("the plan of an import", () => {
  test("takes no turn twice, gains later ones, and is recorded in", async () => {
    const past = await before({ "a.txt": LONG });
    const chat = past.claude().ask("First").edit("a.txt", "line 2\n", "first\n").say();
    const { plan_id, revision } = await past.import();
    expect(await past.import()).toMatchObject({
      plan_id,
      revision,
      imported: { turns: 0, known_turns: 1 },
    });
    chat.ask("Second").edit("a.txt", "line 12", "second").say();
    expect((await past.import()).imported).toMatchObject({ turns: 1, known_turns: 1 });
    chat.ask("Third");
    await past.hooked(chat.id, "Third", { "c.txt": "c\n" });
    expect((await past.import()).imported).toMatchObject({ turns: 0, known_turns: 3 });

    expect(await past.outline()).toEqual(["First: a.txt", "Second: a.txt", "Third: c.txt"]);
    expect((await past.decisions()).map(({ turn }) => turn.number)).toEqual([1, 2, 3]);
    expect(await past.project.plans.list()).toHaveLength(1);
  });

  test("puts earlier turns before what was recorded and corrected, which can still be undone", async () => {
    const past = await before({ "a.txt": LONG });
    const chat = past.claude().ask("First").edit("a.txt", "line 2\n", "first\n").say();
    const { plan_id } = await past.project.turns.plan();
    await past.hooked(chat.id, "Second", {
      "a.txt": numberedLines(30, { 2: "first", 12: "second" }),
    });
    await past.hooked(chat.id, "Third", { "c.txt": "c\n" });
    await past.remove("Second");

    expect(await past.import()).toMatchObject({ plan_id, imported: { turns: 1 } });
    await past.project.plans.undo();
    expect(await past.outline()).toEqual(["First: a.txt", "Second: a.txt", "Third: c.txt"]);
    expect((await past.decisions()).map(({ turn }) => turn.number)).toEqual([1, 2, 3]);
    await past.remove("First");
    await past.project.gc();
    expect(past.files()).toEqual({ "a.txt": numberedLines(30, { 12: "second" }), "c.txt": "c\n" });
  });

  test("leaves out another agent's turns from its own time, and says how to have both", async () => {
    const past = await before({});
    const chat = past.claude().ask("First").write("1.txt", "1\n").say();
    past.codex().ask("Second").patch("*** Add File: 2.txt\n+2", { "2.txt": "2\n" }).say();
    chat.ask("Third").write("3.txt", "3\n").say();
    await past.import();
    const { imported, warnings } = await past.import("codex");
    expect(imported).toMatchObject({ turns: 0, skipped_turns: 1 });
    for (const [, command] of warnings[0].matchAll(/`agents (.*?)`/g))
      expect(await past.agents(...command.split(" "))).toMatchObject({ status: 0 });
    expect(await past.outline()).toEqual(["First: 1.txt", "Second: 2.txt", "Third: 3.txt"]);
  });

  test.each(["before", "after"])(
    "of commits is recorded in, if the agent is connected %s it",
    async (when) => {
      const past = await before({ "a.txt": LONG });
      if (when === "before") await past.project.turns.plan();
      past.replace("a.txt", "line 2\n", "first\n");
      past.commit("First");
      past.edit({ "mine.txt": "m\n" });
      const { plan_id } = await past.project.plans.import("HEAD~1..");
      if (when === "after") expect(await past.project.turns.plan()).toMatchObject({ plan_id });
      await past.hooked("chat", "Second", { "b.txt": "b\n" });

      expect(await past.project.plans.status()).toMatchObject({ plan_id, origin: "recorded" });
      expect(await past.outline()).toEqual(["First: a.txt", "outside: mine.txt", "Second: b.txt"]);
      await past.project.gc();
      await past.project.plans.apply(plan_id, { branch: "all" });
      expect(git(past.folder, "show", "all:b.txt")).toBe("b\n");
      await past.remove("First");
      expect(past.files()).toEqual({ "a.txt": LONG, "b.txt": "b\n", "mine.txt": "m\n" });
    },
  );
});

describe("the command", () => {
  test("refuses what is no transcript of this folder, and makes no store", async () => {
    const past = await before({ "notes.txt": "Not JSON\n", "data.jsonl": '{"type":"user"}\n' });
    const refusal = async (...args) => {
      const { status, json } = await past.agents("plan", "import", ...args, "-f", "json");
      expect(status).toBe(2);
      return `${json.error.code}: ${json.error.message}`;
    };
    const named = (file) => refusal("--from", "claude", "--transcript", file);
    expect(await refusal("--from", "claude")).toMatch(/^no_sessions: No session in /);
    expect(await refusal("--from", "gemini")).toContain("claude and codex");
    expect(await refusal("--from", "claude", "HEAD~1..")).toMatch(/^usage/);
    expect(await named("notes.txt")).toMatch(/^invalid_transcript: .*not a transcript of Claude/);
    expect(await named("data.jsonl")).toMatch(/^invalid_transcript/);
    expect(await named("missing")).toContain("is not a file");
    expect(await named(past.codex().ask("Hi").file)).toContain("is a transcript of Codex");
    expect(await named(past.claude({}, makeFolder()).ask("Hi").file)).toMatch(/^no_sessions/);
    expect(() => readFileSync(join(past.folder, ".git/regraft/.gitignore"))).toThrow("ENOENT");
  });

  test("takes a named transcript of a folder that has moved", async () => {
    const past = await before({ "a.txt": "a\n" });
    const former = makeFolder({ "a.txt": "a\n" });
    const { file } = past.claude({}, former).ask("First").edit("a.txt", "a", "b").say();
    rmSync(former, { recursive: true });
    past.edit({ "a.txt": "b\n" });
    const { stdout, stderr } = await past.agents(
      "plan",
      "import",
      "--from",
      "claude",
      "--transcript",
      file,
    );
    expect(stdout).toContain("Imported: 1 turn of 1 session");
    expect(stderr).toContain("this folder stands for it");
    expect(stdout).toContain("Rebuilt 1 of 1 edit");
  });

  test("is named by connect, and fills the plan that connect started", async () => {
    const past = await before({});
    expect((await past.agents("connect", "codex")).stderr).not.toContain("import");
    rmSync(join(past.folder, ".git/regraft"), { recursive: true });
    past.claude().ask("First").write("a.txt", "a\n").say();
    const { json, stderr } = await past.agents("connect", "claude", "-f", "json");
    const [, command] = /agents (plan import.*)/.exec(stderr);
    const imported = await past.agents(...command.split(" "), "-f", "json");
    expect(imported.json).toMatchObject({ plan_id: json.plan_id, live_decisions: 2 });
  });

  test.skipIf(noTerminal)("is offered by connect on a terminal", async () => {
    const past = await before({});
    past.claude().ask("First").write("a.txt", "a\n").say();
    const terminal = inTerminal(past.folder, ["connect", "claude"], past.variables);
    await terminal.shows("Import those sessions?");
    terminal.press("y");
    expect(await terminal.shows("[exit 0]")).toContain("Imported: 1 turn");
  });
});

describe("an agent that goes on after the import", () => {
  test("is named as not connected, and connect offers the turns that it has made since", async () => {
    const it = await before({ "a.txt": "a\n" });
    const chat = it.claude().ask("First").write("b.txt", "b\n").say();
    await it.import();
    const importing = async () => (await it.agents("plan", "import", "--from", "claude")).stdout;
    const connecting = async () => (await it.agents("connect", "claude")).stderr;
    expect(await importing()).toContain("agents connect claude");
    expect(await connecting()).not.toContain("plan import");

    chat.ask("Second").write("c.txt", "c\n").say();
    expect(await connecting()).toMatch(/since the plan last changed.*plan import --from claude/s);
    expect(await importing()).not.toContain("agents connect");
    expect(await it.outline()).toEqual(["First: b.txt", "Second: c.txt"]);
  });

  test("in the same turn has its later edits named by the next import", async () => {
    const it = await before({ "a.txt": "a\n" });
    const chat = it.claude().ask("Write two files").write("b.txt", "b\n");
    await it.import();
    expect((await it.import()).warnings).toEqual([]);
    chat.write("c.txt", "c\n").say();
    expect((await it.import()).warnings).toEqual([
      expect.stringMatching(/^DEC-002 was imported while .* later edits of c\.txt\./),
    ]);
  });
});

test("a file that is given as a range is answered with the flags that take one", async () => {
  const it = await before({ "plan.bundle": "" });
  const { status, stderr } = await it.agents("plan", "import", "./plan.bundle");
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/is a path.*--bundle.*--transcript/s),
  ]);
});
