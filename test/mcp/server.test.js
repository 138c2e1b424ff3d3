import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { filesWith, rewrites, story } from "../in-place/story.js";
import { AGENTS, agentsIn, todoProject } from "../support/cli.js";
import { makeRepository, numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";

const MAX_ANSWER = 12_000;

/** The official client, talking to the built command. */
async function serverIn(cwd, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  const launch = { command: process.execPath, args: [AGENTS, "mcp"] };
  await client.connect(
    new StdioClientTransport({ ...launch, cwd, env: { ...process.env, ...env } }),
  );
  onTestFinished(() => client.close());

  const caller = (isError) => async (name, input, options) => {
    const result = await client.callTool({ name, arguments: input ?? {} }, options);
    const [{ text }] = result.content;
    expect(Boolean(result.isError), text).toBe(isError);
    expect(text.length).toBeLessThanOrEqual(MAX_ANSWER);
    return text;
  };
  return { client, call: caller(false), refused: caller(true) };
}

/** A chat whose first turn is DEC-002, with the framework, the licence, the routes and the docs. */
async function chatWithChoices() {
  const chat = await recording({ "README.md": "# Todo\n" });
  const server = await serverIn(chat.folder);
  const decide = (files, input) => {
    chat.edit(files);
    return server.call("record_decision", input);
  };
  await chat.start("Build a todo API");
  await decide(
    { "app.txt": numberedLines(20, { 1: "Flask" }) },
    {
      task: "Pick the framework",
      choice: "Flask",
      rationale: "It is small",
      alternatives: ["Django"],
    },
  );
  await decide({ LICENSE: "MIT\n" }, { task: "Pick the licence", choice: "MIT" });
  await decide(
    { "routes.txt": "Flask routes\n" },
    { task: "Add the routes", choice: "Blueprints", depends_on: ["DEC-003"] },
  );
  await decide(
    { "docs.txt": "How to run it\n" },
    { task: "Write the docs", choice: "One page", reads: ["app.txt"] },
  );
  await chat.end();
  return { ...chat, ...server, decide };
}

const FASTAPI = { decision_id: "DEC-003", guidance: "Use FastAPI" };

test("the tools take the modes by the names that people are shown", async () => {
  const { call, start, project } = await chatWithChoices();
  const preview = (mode) => call("preview_correction", { decision_id: "DEC-003", mode });
  expect(await preview("fix")).toBe(await preview("replace"));
  expect(await preview("fix")).not.toBe(await preview("redo"));
  await start("No licence");
  const input = { decision_id: "DEC-004", guidance: "None", mode: "remove" };
  expect(await call("start_correction", input)).toContain("The user wants this gone");
  expect(await project.corrections.list()).toEqual([]);
});

test("a preview says what correct_decision then does with the user's own edits", async () => {
  const { call, edit } = await chatWithChoices();
  edit({ "app.txt": numberedLines(20, { 1: "My Flask" }) });
  const preview = await call("preview_correction", { decision_id: "DEC-003" });
  expect(preview).toContain("They will be kept, whole or between conflict markers.");
  expect(preview.match(/DEC-006/g)).toHaveLength(1);
  expect(await call("correct_decision", FASTAPI)).toContain(
    "Did not merge: app.txt kept as edited",
  );
});

test("an agent is not told of its own correction or undo, but of the user's in the same turn", async () => {
  const { call, start, end, correct, chat } = await chatWithChoices();
  await chat("other").turn("Hello");
  await start("Not Flask");
  await correct("Pick the licence", "No licence", { mode: "remove" });
  await call("correct_decision", FASTAPI);
  await end();
  const { news } = await start("Flask after all");
  expect(news).toContain("No licence");
  expect(news).not.toContain("FastAPI");

  expect(await call("undo_correction")).toMatch(
    /^Undone: remove DEC-003: Use FastAPI\n2 decisions restored, \d kept. Restored: DEC-003, DEC-005/,
  );
  await end();
  expect(await start("Thanks")).toEqual({ news: null });
  const other = await chat("other").start("Go on");
  expect(other.news).toMatch(/In force: remove DEC-003.*no longer in force/s);
  expect(other.news).not.toContain("the user has");
});

test("each tool has a schema, and says whether it reads, adds or destroys", async () => {
  const { client } = await serverIn(makeRepository());
  const { tools } = await client.listTools();
  const effect = ({ readOnlyHint, destructiveHint }) =>
    readOnlyHint ? "reads" : destructiveHint ? "destroys" : "adds";
  expect(
    tools.map((it) => [it.name, effect(it.annotations), ...(it.inputSchema.required ?? [])]),
  ).toEqual([
    ["record_decision", "adds", "task", "choice"],
    ["start_correction", "adds", "decision_id", "guidance"],
    ["finish_correction", "adds", "choice"],
    ["show_tree", "reads"],
    ["explain_decision", "reads", "decision_id"],
    ["show_diff", "reads"],
    ["blame_file", "reads", "path"],
    ["preview_correction", "reads", "decision_id"],
    ["correct_decision", "destroys", "decision_id", "guidance"],
    ["correct_with_actor", "destroys", "decision_id", "guidance"],
    ["undo_correction", "destroys"],
    ["apply_plan", "destroys"],
  ]);
  expect(client.getInstructions()).toContain("Record each real choice with `record_decision`");
  expect(client.getInstructions()).toMatch(/call `start_correction`.*Call `finish_correction`/s);
});

test("in one of our own steps, there are no tools", async () => {
  const { client } = await serverIn(makeRepository(), { REGRAFT_STEP: "1" });
  expect((await client.listTools()).tools).toEqual([]);
  expect(client.getInstructions()).toBeUndefined();
});

test("show_tree folds a turn that changed nothing, and its prompt can be found and read whole", async () => {
  const chat = await recording();
  const prompt = `Why is this?\n${"ERROR the disk is full\n".repeat(300)}ERROR the very end`;
  await chat.turn(prompt);
  const { call } = await serverIn(chat.folder);
  expect(await call("show_tree")).toMatch(/\[DEC-002: 1 turn that changed nothing\]$/);
  for (const input of [{ unfold: true }, { search: "very end" }]) {
    expect(await call("show_tree", input)).toContain("Why is this? [301 pasted lines]");
  }
  const start = await call("explain_decision", { decision_id: "DEC-002" });
  const [, shown, next] = /Prompt: (.*)\n\[Cut: .* prompt_from (\d+)/s.exec(start);
  const rest = await call("explain_decision", {
    decision_id: "DEC-002",
    prompt_from: Number(next),
  });
  expect(shown + rest).toBe(prompt);
});

test("recorded choices are parts of the turn, and can be looked up", async () => {
  const { call } = await chatWithChoices();
  expect((await call("show_tree")).split("\n").slice(2)).toEqual([
    "  DEC-002 [claude turn 1] Build a todo API → Added LICENSE, app.txt, docs.txt and 1 more",
    "    DEC-003 [claude turn 1] Pick the framework → Flask (app.txt)",
    "    DEC-004 [claude turn 1] Pick the licence → MIT (LICENSE)",
    "    DEC-005 [claude turn 1] Add the routes → Blueprints (routes.txt)",
    "    DEC-006 [claude turn 1] Write the docs → One page (docs.txt)",
  ]);
  const licence = await call("show_tree", { search: "license" });
  expect(licence.match(/DEC-\d+/g)).toEqual(["DEC-002", "DEC-004"]);
  expect(await call("show_tree", { search: "how run" })).toMatch(
    /^1 decision.*\nDEC-006 .*\n {2}added to docs.txt: How to run it$/,
  );
  expect(await call("blame_file", { path: "routes.txt", line: 1 })).toMatch(
    /\n1 DEC-005: Flask routes\n.*Add the routes → Blueprints/s,
  );
  expect(await call("explain_decision", { decision_id: "routes.txt:1" })).toMatch(/^DEC-005:/);

  const explained = await call("explain_decision", { decision_id: "dec-3" });
  for (const part of ["Why: It is small", "Alternatives: Django", "DEC-005 builds on DEC-003"]) {
    expect(explained).toContain(part);
  }
  expect(await call("show_diff", { decision_id: "DEC-004" })).toMatch(/^1 file: LICENSE.*\+MIT$/s);
  expect(await call("show_diff", { path: "./routes.txt" })).toMatch(/^1 file.*\+Flask routes$/s);
});

test("a correction in the chat removes the work, and hands over what to redo and to check", async () => {
  const { call, start, end, decide, files, outline } = await chatWithChoices();
  const before = files();
  await start("Flask was wrong");

  const preview = await call("preview_correction", { decision_id: "DEC-003" });
  expect(preview).toMatch(/To redo:\n- DEC-003.*\n- DEC-005.*\n\nKept, but to check:\n- DEC-006/);
  expect(files()).toEqual(before);

  const orders = await call("correct_decision", FASTAPI);
  expect(orders).toContain("Guidance: Use FastAPI");
  expect(orders).toContain("call record_decision after each");
  expect(orders).toContain(
    '1. DEC-003 "Pick the framework". Rejected choice: "Flask".\n2. DEC-005 "Add the routes". Old choice: "Blueprints". It builds on DEC-003.',
  );
  expect(orders).toMatch(/Then check these.*\n- DEC-006 .* It read app.txt, which DEC-003 changed/);
  expect(Object.keys(files())).toEqual(["LICENSE", "README.md", "docs.txt"]);
  expect(await call("show_diff", { decision_id: "DEC-005" })).toContain("+Flask routes");
  expect(await call("show_tree", { all: true })).toContain("DEC-005 [claude turn 1, superseded]");

  await decide({ "app.txt": "FastAPI\n" }, { task: "Pick the framework", choice: "FastAPI" });
  await end();
  expect((await outline()).slice(-2)).toEqual(["Flask was wrong:", "Pick the framework: app.txt"]);
});

test("a removal names the check, which it does not run", async () => {
  const { call, project } = await chatWithChoices();
  project.settings.set("verify", "exit 3");
  expect(await call("correct_decision", FASTAPI)).toContain(
    "The check has not been run. When all is redone, run `exit 3`.",
  );
});

test("a result that was not checked says so, and names the commands that would set a check", async () => {
  const work = await story();
  await work.turn("go", { "go.mod": "module a\n" });
  const { call } = await serverIn(work.folder);
  await call("start_correction", { decision_id: work.ids.store, guidance: "Use Redis" });
  work.edit(rewrites().write);
  const finished = await call("finish_correction", { choice: "Redis" });
  const removed = await call("correct_decision", { decision_id: work.ids.logo, guidance: "No" });
  for (const answer of [finished, removed])
    expect(answer).toMatch(
      /this result is untested.*agents config set verify 'go test \.\/\.\.\.'/s,
    );
});

test("a correction in place goes on over a restart, leftovers and a failed check, and is undone", async () => {
  const work = await story();
  const { ids, files } = work;
  const check = "! grep -r memoryStore --include=*.js .";
  work.project.settings.set("verify", check);
  await work.start("The store was wrong");

  const first = await serverIn(work.folder);
  const told = await first.call("start_correction", {
    decision_id: ids.store,
    guidance: "Use Redis",
  });
  expect(told).toMatch(/^Correcting DEC-002.*The user rejects this choice/s);
  expect(told).toContain(`It runs \`${check}\``);
  expect(told).toMatch(/store.js: 1-3\nREADME.md: 2 \(uses memorystore\)\napp.js: 1, 7 /);
  expect(told).toMatch(/Later work that builds on it:\n- DEC-003.*\n- DEC-006/);
  expect(files()).toEqual(filesWith("memory"));
  await first.client.close();

  const { call, refused } = await serverIn(work.folder);
  const REDIS = { choice: "Redis" };
  await work.write(rewrites(["store.js"]).write);
  expect(await call("finish_correction", REDIS)).toMatch(
    /^Not finished yet.*README.md:2: Call memoryStore to begin.*app.js:7: memoryStore\(\);/s,
  );
  expect(await refused("finish_correction", REDIS)).toMatch(
    /app.js:memoryStore.*Your edits are still in the folder.*verify_failed/s,
  );
  expect(files()).toEqual({ ...filesWith("memory"), ...rewrites(["store.js"]).write });

  await work.write(rewrites(["app.js"]).write);
  expect(await call("finish_correction", REDIS)).toMatch(
    /^Corrected: 1 decision replaced, 1 adapted, \d kept. Replaced: DEC-002 → DEC-\d+. Adapted: DEC-003. The check passed.*still stands at README.md:2/s,
  );
  await work.end();
  expect(await call("show_tree")).toContain("store → Redis (store.js)");
  expect(await call("show_diff", { decision_id: ids.app })).not.toContain("memory");

  await work.start("Undo that");
  expect(await call("undo_correction")).toContain("2 files changed on disk");
  expect(files()).toEqual(filesWith("memory"));
});

test("a correction in place that was not started, or has no edits, is refused with the cause", async () => {
  const { call, refused, files, start } = await chatWithChoices();
  await start("That was wrong");
  const before = [files(), await call("show_tree")];
  const CHOICE = { choice: "Two pages" };
  expect(await refused("finish_correction", CHOICE)).toMatch(
    /Next: Call start_correction.*no_correction_started/,
  );
  const aim = { decision_id: "last", guidance: "Write more" };
  expect(await refused("start_correction", { ...aim, guidance: " " })).toContain("is blank");
  expect(await call("start_correction", aim)).toMatch(/^Correcting DEC-002/);
  expect(await refused("finish_correction", CHOICE)).toContain("(no_edits)");
  expect([files(), await call("show_tree")]).toEqual(before);
});

test("the user's own edits that were in the way are kept, and handed over", async () => {
  const { call, edit, files } = await chatWithChoices();
  edit({ "app.txt": numberedLines(20, { 1: "Flask", 10: "port = 8080" }), LICENSE: "MIT, mine\n" });

  const orders = await call("correct_decision", FASTAPI);
  expect(orders).toMatch(/The user's own edits of app.txt lay.*-line 10\n\+port = 8080/s);
  expect(orders).not.toContain("MIT, mine");
  expect(files()).toMatchObject({
    "app.txt": expect.stringContaining("port = 8080"),
    LICENSE: "MIT, mine\n",
  });
});

test("undo brings the removed work back", async () => {
  const { call, refused, files } = await chatWithChoices();
  const before = files();
  await call("correct_decision", FASTAPI);
  expect(await call("undo_correction")).toContain("2 files changed on disk");
  expect(files()).toEqual(before);
  expect(await refused("undo_correction")).toContain("(nothing_to_undo)");
});

test("the plan's actor can do the redo, with progress, and apply brings it into the folder", async () => {
  const { folder } = await todoProject();
  const { call, refused } = await serverIn(folder);
  await call("apply_plan");
  const before = readFiles(folder);
  const aim = { decision_id: "DEC-002", guidance: "Use FastAPI" };
  expect(await call("preview_correction", { decision_id: "DEC-002", mode: "replace" })).toMatch(
    /^1 decision affected/,
  );

  const steps = [];
  const done = await call("correct_with_actor", aim, {
    onprogress: ({ message }) => steps.push(message),
  });
  expect(done).toContain("Replaced: DEC-002 → DEC-006, DEC-004 → DEC-007. Removed: DEC-005.");
  expect(done).toContain("unchanged until you call apply_plan");
  expect(steps[0]).toMatch(/^DEC-006 /);
  expect(readFiles(folder)).toEqual(before);
  const [correction_id] = /\w{26}/.exec(done);
  const diff = await call("show_diff", { correction_id });
  expect(diff).toMatch(/^\+.*FastAPI/m);

  const [, path] = /^\d+ files?: (\S+)/.exec(diff);
  writeFiles(folder, { [path]: "My own\n" });
  expect(await refused("apply_plan")).toContain("Next: Call apply_plan with markers");
  expect(await call("apply_plan", { markers: true })).toContain(`Settle the conflicts in ${path}`);
  expect(readFiles(folder)[path]).toMatch(/<{7}.*My own.*>{7}/s);
});

test("a plan that an actor ran can be corrected in the chat too, and takes the redo", async () => {
  const { folder, plan_id } = await todoProject();
  const { call } = await serverIn(folder);
  const orders = await call("correct_decision", {
    decision_id: "DEC-002",
    guidance: "Use FastAPI",
  });
  expect(orders).toContain(`record_decision with plan_id ${plan_id}`);

  writeFiles(folder, { "app.py": "FastAPI\n" });
  await call("record_decision", { task: "Pick it", choice: "FastAPI", plan_id });
  expect(await call("show_tree", { plan_id })).toContain("Pick it → FastAPI (app.py)");
});

test("bad input is refused with a next step, and changes nothing", async () => {
  const { call, refused, files } = await chatWithChoices();
  const before = [files(), await call("show_tree")];
  expect(await refused("explain_decision", { decision_id: "DEC-099" })).toContain(
    "Next: show_tree",
  );
  expect(await refused("correct_decision", { ...FASTAPI, guidance: " " })).toContain("is blank");
  expect(await refused("correct_decision", { ...FASTAPI, dry_run: true })).toContain("dry_run");
  expect(await refused("correct_with_actor", FASTAPI)).toContain("Next: Call correct_decision");
  expect(await refused("record_decision", { task: "No choice" })).toContain("choice");
  expect([files(), await call("show_tree")]).toEqual(before);
});

test("an actor that fails leaves the files as they were", async () => {
  const { folder, files } = await chatWithChoices();
  const before = files();
  const { refused } = await serverIn(folder, {
    REGRAFT_ACTOR: "command:echo Out of luck >&2; exit 1",
  });
  expect(await refused("correct_with_actor", FASTAPI)).toMatch(
    /failed.*Out of luck.*actor_failed/s,
  );
  expect(files()).toEqual(before);
});

test("with no hooks, the first record starts the plan, and calls side by side all succeed", async () => {
  const folder = makeRepository();
  const { call, refused } = await serverIn(folder);
  expect(await refused("show_tree")).toContain("(no_active_plan)");
  const answers = await Promise.all(
    ["a", "b", "c"].map((task) => call("record_decision", { task, choice: "So" })),
  );
  expect(answers.map((text) => text.includes("began only now"))).toEqual([true, false, false]);
  const { json } = await agentsIn(folder)("plan", "tree", "-f", "json");
  expect(json.decisions.slice(1).map(({ task }) => task)).toEqual(["a", "b", "c"]);
});

test("long answers are cut, say so, and tell how to see the rest", async () => {
  const { folder, project, edit } = await recording();
  const long = (word) => `${word} `.repeat(100);
  edit({
    "big.txt": numberedLines(5000),
    'naïve "one".txt': "small\n",
    "logo.png": Buffer.alloc(9),
  });
  for (let at = 0; at < 60; at++) {
    const depends_on = at > 0 ? ["DEC-002"] : [];
    await project.plans.record({ task: long("task"), choice: long("choice"), depends_on });
  }
  const { call } = await serverIn(folder);

  const end = await call("show_tree");
  const skip = Number(/\[Cut: \d+ earlier ones. See them with skip (\d+)/.exec(end)[1]);
  const ids = `${await call("show_tree", { skip })}\n${end}`.match(/DEC-\d+/g);
  expect(ids).toEqual((await project.plans.tree()).decisions.map((it) => it.decision_id));

  expect(await call("show_diff")).toMatch(/\[Cut: \d+ more characters. Give a path.*\]$/);
  expect(await call("show_diff", { path: 'naïve "one".txt' })).toMatch(/^1 file.*\+small$/s);
  expect(await call("show_diff", { path: "logo.png" })).toMatch(/\(binary\)$/);
  const orders = await call("correct_decision", { decision_id: "DEC-002", guidance: long("no") });
  expect(new Set(orders.match(/DEC-\d+/g)).size).toBe(60);
});
