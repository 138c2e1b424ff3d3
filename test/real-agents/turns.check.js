import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { agentsIn } from "../support/cli.js";
import { makeRepository, readFiles } from "../support/folder.js";
import * as server from "../support/model-server.js";
import { REAL_AGENTS, userOf } from "./agents.js";
import { openChat } from "./chat.js";
import { mcp, startModel } from "./model.js";

/**
 * A repository that `agents connect` has joined to an agent. Its model makes the calls of
 * `turns[prompt]` in the chat, and those of `steps["KIND TASK"]` in a step of ours.
 */
async function connected(name, { turns, steps, variables }) {
  const folder = makeRepository({ "README.md": "# Shop\n" });
  const asked = new Set();
  const model = await startModel((said) => {
    const [, kind, task] = /<task id=".*?" kind="(\w+)">\n(.*?)\n<\/task>/s.exec(said) ?? [];
    if (!kind) return Object.entries(turns(folder)).findLast(([it]) => said.includes(it))?.[1];
    asked.add(`${kind} ${task}`);
    return steps[`${kind} ${task}`] ?? [400];
  });
  const env = { ...userOf(name, model.url), ...variables };
  const agents = async (...args) => {
    const run = await agentsIn(folder, env)(...args, "-f", "json");
    expect(run.status, run.stderr).toBe(0);
    return run.json;
  };
  await agents("connect", name);
  return {
    agents,
    asked,
    rebuild: ({ decision_id }, guidance) =>
      agents(
        "plan",
        "correct",
        decision_id,
        "-yg",
        guidance,
        "--actor",
        name,
        "--strategy=rebuild",
      ),
    say: await openChat(name, folder, env),
    work: () => Object.entries(readFiles(folder)).filter(([path]) => path.endsWith(".txt")),
    /** Less the root. */
    decisions: async () => (await agents("plan", "tree")).decisions.slice(1),
  };
}

const STORE = "Pick the store";
const LICENCE = "Add a licence";
const GUIDE = "Write the guide";

test.each(["claude", "gemini", "codex"])(
  "%s records three turns, and redoes the first over ACP while the others stay",
  async (name) => {
    const { read, write } = REAL_AGENTS[name].tools;
    const { rebuild, asked, say, work, decisions } = await connected(name, {
      turns: (folder) => ({
        [STORE]: [write(join(folder, "store.txt"), "Flat files\n")],
        [LICENCE]: [write(join(folder, "licence.txt"), "MIT\n")],
        [GUIDE]: [read(join(folder, "store.txt")), write(join(folder, "guide.txt"), "Run it\n")],
      }),
      steps: {
        [`decide ${STORE}`]: [write("store.txt", "SQLite\n"), mcp("answer", { choice: "SQLite" })],
        [`review ${GUIDE}`]: [mcp("answer", { verdict: "keep", reason: "It names no store." })],
      },
    });
    for (const [at, prompt] of [STORE, LICENCE, GUIDE].entries()) {
      await say(prompt);
      // Codex does not wait for its `notify` program.
      const recorded = async () => expect(await decisions()).toHaveLength(at + 1);
      await vi.waitFor(recorded, { timeout: 30_000, interval: 500 });
    }

    const before = await decisions();
    const { conversation } = before[0].turn;
    const turn = (number) => ({ agent: name, conversation, number });
    expect(before).toMatchObject([
      { task: STORE, files: ["store.txt"], turn: turn(1) },
      { task: LICENCE, files: ["licence.txt"], turn: turn(2) },
      { task: GUIDE, files: ["guide.txt"], turn: turn(3) },
    ]);
    // Codex reads through its shell, of which no hook tells.
    const seesReads = name !== "codex";
    expect(before[2].reads).toEqual(seesReads ? ["store.txt"] : []);

    await rebuild(before[0], "Use SQLite");

    expect([...asked]).toEqual([`decide ${STORE}`, ...(seesReads ? [`review ${GUIDE}`] : [])]);
    expect(work()).toEqual([
      ["guide.txt", "Run it\n"],
      ["licence.txt", "MIT\n"],
      ["store.txt", "SQLite\n"],
    ]);
    const after = await decisions();
    expect(after).toHaveLength(3);
    expect(after).toEqual(expect.arrayContaining(before.slice(1)));
    expect(after.find(({ task }) => task === STORE)).toMatchObject({
      choice: "SQLite",
      supersedes: before[0].decision_id,
      cost: expect.any(Number),
    });
  },
);

test.each(["gemini", "codex"])(
  "%s hands our MCP server a model's key and address",
  async (name) => {
    const actor = await server.startModelServer(() => [
      server.write("store.txt", "SQLite\n"),
      server.answer({ choice: "SQLite" }),
    ]);
    const WRONG = "Have that store redone";
    const { agents, say, work, decisions } = await connected(name, {
      variables: {
        ANTHROPIC_AUTH_TOKEN: server.API_KEY,
        ANTHROPIC_BASE_URL: actor.url,
        REGRAFT_MAX_OUTPUT_TOKENS: "9000",
      },
      turns: (folder) => ({
        [STORE]: [REAL_AGENTS[name].tools.write(join(folder, "store.txt"), "Flat files\n")],
        [WRONG]: [mcp("correct_with_actor", { decision_id: "DEC-002", guidance: "Use SQLite" })],
      }),
      steps: {},
    });
    await agents("config", "set", "actor", "anthropic:alias");
    await say(STORE);
    const recorded = async () => expect(await decisions()).toHaveLength(1);
    await vi.waitFor(recorded, { timeout: 30_000, interval: 500 });
    await say(WRONG);

    expect(actor.requests).toMatchObject([
      { headers: { authorization: `Bearer ${server.API_KEY}` }, body: { max_tokens: 9000 } },
    ]);
    expect(work()).toEqual([["store.txt", "SQLite\n"]]);
  },
);

test("claude's one turn with five choices becomes five decisions, and one is corrected", async () => {
  const { write } = REAL_AGENTS.claude.tools;
  const CHOICES = { cache: "LRU", format: "JSON", log: "Plain", port: "8080", store: "Flat files" };
  const { agents, rebuild, asked, say, work, decisions } = await connected("claude", {
    turns: (folder) => ({
      "Set the service up": Object.entries(CHOICES).flatMap(([part, choice]) => [
        write(join(folder, `${part}.txt`), choice),
        mcp("record_decision", { task: `Pick the ${part}`, choice }),
      ]),
    }),
    steps: {
      "decide Pick the format": [write("format.txt", "YAML"), mcp("answer", { choice: "YAML" })],
    },
  });
  await say("Set the service up");

  const [turn, ...five] = await decisions();
  expect(turn).toMatchObject({ task: "Set the service up", files: [] });
  expect(five.map(({ parent_id, choice, files }) => [parent_id, choice, files])).toEqual(
    Object.entries(CHOICES).map(([part, choice]) => [turn.decision_id, choice, [`${part}.txt`]]),
  );
  const [format] = five.splice(1, 1);
  const patches = () =>
    Promise.all(five.map(({ decision_id }) => agents("plan", "diff", "--decision", decision_id)));
  const before = await patches();

  await rebuild(format, "Use YAML");

  expect([...asked]).toEqual(["decide Pick the format"]);
  expect(work()).toEqual(
    Object.entries({ ...CHOICES, format: "YAML" }).map(([part, text]) => [`${part}.txt`, text]),
  );
  expect(await decisions()).toEqual(expect.arrayContaining(five));
  expect(await patches()).toEqual(before);
});

test("claude corrects an earlier turn in its chat, mends a leftover, and undoes it", async () => {
  const { read, write } = REAL_AGENTS.claude.tools;
  const [WRONG, UNDO] = ["That store was wrong", "Undo that"];
  const { agents, asked, say, work, decisions } = await connected("claude", {
    turns(folder) {
      const [store, guide] = ["store.txt", "guide.txt"].map((path) => join(folder, path));
      const finish = mcp("finish_correction", { choice: "SQLite" });
      return {
        [STORE]: [write(store, "flatStore\n")],
        [GUIDE]: [write(guide, "Call flatStore\n")],
        [WRONG]: [
          mcp("start_correction", { decision_id: "DEC-002", guidance: "Use SQLite" }),
          ...[read(store), write(store, "sqliteStore\n"), finish],
          ...[read(guide), write(guide, "Call sqliteStore\n"), finish],
        ],
        [UNDO]: [mcp("undo_correction", {})],
      };
    },
    steps: {},
  });
  await agents("config", "set", "verify", "grep -q sqliteStore store.txt");
  await say(STORE);
  await say(GUIDE);
  const [before, files] = [await decisions(), work()];

  await say(WRONG);

  expect([...asked]).toEqual([]);
  expect(work()).toEqual([
    ["guide.txt", "Call sqliteStore\n"],
    ["store.txt", "sqliteStore\n"],
  ]);
  const details = { verify: "passed", adapted_decisions: [before[1].decision_id], leftovers: [] };
  expect(await agents("plan", "corrections")).toMatchObject([
    { status: "applied", strategy: "in-place", attempts: [{ details }] },
  ]);
  expect(await decisions()).toMatchObject([
    { task: STORE, choice: "SQLite", supersedes: before[0].decision_id, files: ["store.txt"] },
    { decision_id: before[1].decision_id, files: ["guide.txt"] },
    { task: WRONG, files: [] },
  ]);

  await say(UNDO);

  expect(work()).toEqual(files);
  expect(await decisions()).toMatchObject([
    ...before,
    { task: WRONG, files: [] },
    { task: UNDO, files: [] },
  ]);
});
