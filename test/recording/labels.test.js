import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { recording } from "../support/recording.js";

const LOG = [
  "Traceback (most recent call last):",
  '  File "app.py", line 3, in <module>',
  "    main()",
  '  File "app.py", line 1, in main',
  "KeyError: 'port'",
].join("\n");
const OPTIONS =
  "There are three gaps:\n\n1. **Add an index** — lookups are slow.\n2. Drop the old table\n3. Cache the totals. They rarely change.\n\nWhich shall I take?";

/** Records turns of `[prompt, reply, files]`, and gives the last decision of the tree. */
async function chat(turns) {
  const work = await recording({ "old.txt": "old" });
  for (const [prompt, reply, files = {}] of turns) {
    await work.start(prompt);
    await work.write(files);
    if (reply !== null) await work.end(reply);
  }
  return { work, last: (await work.project.plans.tree()).decisions.at(-1) };
}

describe("the task", () => {
  test.each([
    ["yes", "It is slow. Want me to add a cache?", "Add a cache"],
    ["Go ahead!", "If you want, I can split the parser next.", "Split the parser"],
    [
      "ok do it",
      "I recommend moving the port to a setting. Shall I do that?",
      "Moving the port to a setting",
    ],
    ["yes, but keep it small", "Shall I add a cache?", "Add a cache, but keep it small"],
    ["do 1 and 3", OPTIONS, "Add an index; Cache the totals"],
    ["1-2 please", OPTIONS, "Add an index; Drop the old table"],
    ["actually, do 2", OPTIONS, "Drop the old table"],
    ["the last one", OPTIONS, "Cache the totals"],
    ["all of them", OPTIONS, "Add an index; Drop the old table; Cache the totals"],
    ["let's do B", "### Option A: Poll the server\n\n### Option B: Open a socket", "Open a socket"],
    ["continue", null, "Continue: Speed up the list"],
    ["fix it", "The query scans every row.", "fix it (after: Speed up the list)"],
    ["do 7", OPTIONS, "do 7"],
    ["no", "Shall I add a cache?", "no"],
    ["Add a footer", "Shall I add a cache?", "Add a footer"],
  ])("of %j after %j is %j", async (prompt, reply, task) => {
    const { last } = await chat([
      ["Speed up the list", reply],
      [prompt, "Done."],
    ]);
    expect(last.task).toBe(task);
  });

  const alike = Array.from({ length: 40 }, (_, at) => `worker ${at} gave up on the job`).join("\n");
  test.each([
    [`It crashes:\n${LOG}\nCan you fix it?`, "It crashes: Can you fix it? [5 pasted lines]"],
    [`Why?\n\`\`\`\n${LOG}\n\`\`\``, "Why? [5 pasted lines]"],
    [`Look into this\n${alike}`, "Look into this [40 pasted lines]"],
    [`Still failing in CI   Running the job\n${LOG}`, "Still failing in CI [6 pasted lines]"],
    [LOG, "KeyError: 'port' [5 pasted lines]"],
    [
      "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>",
      "/review 12",
    ],
    ["<ide_opened_file>The user opened a.py</ide_opened_file>\nSort the list", "Sort the list"],
    [
      "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nSort it",
      "Sort it",
    ],
    ["[Image #1] Make the header blue", "Make the header blue [Image #1]"],
    [
      "Implement the following plan:\n\n# Plan: Dark mode\n\nSteps",
      "Implement the plan: Dark mode",
    ],
  ])("of %j is %j, and explain has the prompt", async (prompt, task) => {
    const { work, last } = await chat([[prompt, "Done."]]);
    expect(last.task).toBe(task);
    expect(await work.project.plans.explain(last.decision_id)).toMatchObject({ task, prompt });
    expect((await work.project.plans.export()).decisions.at(-1).prompt).toBe(prompt);
  });

  test("of an ordinary prompt is that prompt, however long", async () => {
    const steps = Array.from(
      { length: 12 },
      (_, at) => `${at + 1}. Handle the error of case ${at}`,
    );
    const prompt = `Add retries.\n\n${steps.join("\n")}\n\n\`\`\`js\nretry(3);\n\`\`\`\nNote: keep the API.`;
    expect((await chat([[prompt, "Done."]])).last.task).toBe(prompt);
  });

  test.each([
    [
      "the reply that it accepted",
      [
        ["Speed it up", OPTIONS],
        ["do 3", "Done.", { a: "a" }],
      ],
      ["do 3", OPTIONS],
    ],
    ["the pasted log", [[`Fix this:\n${LOG}`, "Done.", { a: "a" }]], [LOG]],
    [
      "what it continued",
      [
        [`Fix this:\n${LOG}`, null],
        ["continue", null],
        ["go on", "Done.", { a: "a" }],
      ],
      [LOG],
    ],
  ])("reaches the actor of a redo with %s", async (_, turns, parts) => {
    const { work, last } = await chat(turns);
    await work.correct(last.task, "Again", { target_decision_id: last.decision_id });
    for (const part of parts) expect(work.actor.requests[0].task).toContain(part);
    expect((await work.project.plans.tree()).decisions.at(-1).task).toBe(last.task);
  });
});

describe("the choice", () => {
  test.each([
    ["Done! I added a cache. It holds 100 rows.", "I added a cache."],
    ["Done — the list is now sorted.", "The list is now sorted."],
    [
      "All 12 tests pass. Here is what changed:\n\n- **Added** `a.b()`, e.g. for rows",
      "Added `a.b()`, e.g. for rows",
    ],
    [
      "## Summary\n\n| File | Change |\n|---|---|\n| a | new |\n\nMoved the port.",
      "Moved the port.",
    ],
    ["The port was wrong. I changed it to 8080.", "I changed it to 8080."],
    ["Die Liste ist jetzt sortiert. Mehr nicht.", "Die Liste ist jetzt sortiert."],
    ["Perfect!\n\n```\nRemoved nothing\n```\nWant me to add more?", "Added a.txt; changed old.txt"],
    ["", "Added a.txt; changed old.txt"],
  ])("of %j is %j", async (reply, choice) => {
    const { last } = await chat([["Work", reply, { "a.txt": "a", "old.txt": "new" }]]);
    expect(last).toMatchObject({ choice, rationale: reply });
  });

  test("that the first release stored is replaced only if it says nothing", async () => {
    const replies = ["Here is the change:\n\nAdded a cache.", "Added a list. It is short.", ""];
    const { work } = await chat(replies.map((reply, at) => [`Work ${at}`, reply, { [at]: "x" }]));
    const db = new DatabaseSync(join(work.folder, ".git/regraft/store.db"));
    for (const [at, reply] of replies.entries()) {
      const line = reply.split("\n")[0] || "Done";
      db.prepare("UPDATE decisions SET choice = ? WHERE task = ?").run(line, `Work ${at}`);
    }
    db.close();
    const { json } = await agentsIn(work.folder)("plan", "tree", "-f", "json");
    expect(json.decisions.slice(1).map(({ choice }) => choice)).toEqual([
      "Added a cache.",
      "Added a list. It is short.",
      "Added 2",
    ]);
  });
});

test("the tree folds turns that changed nothing and runs of outside decisions", async () => {
  const { work } = await chat([
    ["Why is it slow?", "It scans."],
    ["Add an index", "Done.", { a: "a" }],
  ]);
  for (const name of ["x", "y"]) {
    work.edit({ [name]: name });
    await work.turn(`What is ${name}?`);
  }
  await work.turn("Add a footer", { b: "b" });
  work.edit({ z: "z" });
  await work.turn("What is z?");
  const agents = agentsIn(work.folder);

  const { stdout } = await agents("plan", "tree");
  expect(stdout.match(/DEC-.*/g).slice(1)).toEqual([
    "DEC-002: 1 turn that changed nothing",
    "DEC-003 Add an index",
    "DEC-004 to DEC-007: 2 turns that changed nothing, 2 outside changes (x, y)",
    "DEC-008 Add a footer",
    expect.stringMatching(/^DEC-009 .*\(outside\)$/),
    "DEC-010: 1 turn that changed nothing",
  ]);
  expect((await agents("plan", "tree", "--unfold")).stdout.match(/DEC-\d+ /g)).toHaveLength(10);
  expect((await agents("plan", "tree", "-f", "json")).json.decisions).toHaveLength(10);
});
