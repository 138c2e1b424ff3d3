// Corrections in place through the real engine, by a model and by a transcript.
import { join } from "node:path";
import { expect, test } from "vitest";
import { docs, filesWith, story } from "../in-place/story.js";
import { agentsIn } from "../support/cli.js";
import { answer, call, startModelServer, write } from "../support/model-server.js";
import { actorFor, folderWith, WIRE_FORMATS } from "./step.js";

const rename = (path) =>
  call("edit_file", { path, old_text: "memory", new_text: "redis", replace_all: true });
const ALL = ["store.js", "app.js", "README.md"];
const CLAIM = answer({ choice: "Redis" });
const NO_TRACE = "! grep -r memoryStore --include=*.js .";

/** Corrects the story's store with a model that gives these replies, and the last from then on. */
async function correct(repliesFor, { spec = WIRE_FORMATS[0], verify = NO_TRACE } = {}) {
  const work = await story();
  const replies = repliesFor(work.ids);
  const server = await startModelServer(({ turn }) => replies[Math.min(turn, replies.length - 1)]);
  const actor = await actorFor(spec, server);
  const result = await work.inPlace("store", {}, { actor, verify });
  return { ...work, server, result };
}

async function choiceOf({ project }, task) {
  return (await project.plans.tree()).decisions.find((it) => it.task === task).choice;
}

test.each(WIRE_FORMATS)("%s reads in one call, and edits and answers in the next", async (spec) => {
  const look = [call("read_file", { path: "store.js" }), call("search", { pattern: "memory" })];
  const { result, server, files } = await correct(() => [look, [...ALL.map(rename), CLAIM]], {
    spec,
  });
  expect(result).toMatchObject({ status: "applied", verify: "passed", warnings: [] });
  expect(server.turns.map(({ kind, turn }) => `${kind} ${turn}`)).toEqual(["edit 0", "edit 1"]);
  expect(server.turns[0].section("places")).toContain("store.js\n1: export function memoryStore");
  expect(server.turns[0].prompt).toContain(NO_TRACE);
  expect(files()).toEqual(filesWith("redis"));
});

test("leftovers and a failed check come back in the same conversation, and updates last", async () => {
  const work = await correct(
    ({ app }) => [
      [rename("store.js"), answer({ choice: "x", updates: [{ decision_id: app, choice: "New" }] })],
      [rename("README.md"), CLAIM],
      [rename("app.js"), CLAIM],
    ],
    { verify: `${NO_TRACE} # of the project` },
  );
  const { server, result } = work;
  expect(server.turns.map(({ turn }) => turn)).toEqual([0, 1, 2]);
  expect(server.turns[1].results[1]).toContain("README.md:2: Call memoryStore");
  expect(server.turns[2].results[1]).toMatch(/of the project.*\.\/app\.js:memoryStore/s);
  expect(result).toMatchObject({ status: "applied", verify: "passed", leftovers: [] });
  expect([await choiceOf(work, "store"), await choiceOf(work, "app")]).toEqual(["Redis", "New"]);
});

test("what is sent back does not count as a malformed call", async () => {
  const malformed = [call("teleport")];
  const { result } = await correct(() => [
    ...[malformed, malformed, malformed],
    [rename("store.js"), CLAIM],
    [rename("app.js"), rename("README.md"), CLAIM],
  ]);
  expect(result.status).toBe("applied");
});

test("a check that keeps failing ends the one conversation, and changes nothing", async () => {
  const tries = [1, 2, 3, 4].map((count) => [write("README.md", docs(count)), CLAIM]);
  const { result, server, files } = await correct(() => tries);
  expect(result).toMatchObject({ status: "failed", error_code: "verify_failed" });
  expect(server.turns.map(({ turn }) => turn)).toEqual([0, 1, 2]);
  expect(files()).toEqual(filesWith("memory"));
});

test.each([{}, { no_edits_needed: true }])(
  "an answer with no edit is sent back once, and then fails with the cause (%j)",
  async (more) => {
    const idle = answer({ choice: "Memory", rationale: "Redis is not installed.", ...more });
    const { result, server } = await correct(() => [[idle]]);
    expect(server.turns).toHaveLength(2);
    expect(result).toMatchObject({ status: "failed", warnings: [] });
    expect(result.error_message).toContain("changed no file, and said: Redis is not installed.");
  },
);

test("a transcript's leftovers are a warning, since it cannot answer again", async () => {
  const edit = { tool: "edit_file", old_text: "memory", new_text: "redis", replace_all: true };
  const turns = [["store.js", "app.js"].map((path) => ({ ...edit, path }))];
  const updates = [{ task: "app", choice: "New" }];
  const transcript = JSON.stringify({
    corrections: { redis: { mode: "revert", guidance: "Use Redis" } },
    steps: [{ task: "store", kind: "edit", turns, answer: { choice: "Redis", updates } }],
  });
  const actor = `replay:${join(folderWith({ transcript }), "transcript")}`;
  const work = await story();
  expect(await work.correct("store", "Use Redis", {}, { actor })).toMatchObject({
    status: "applied",
    strategy: "in-place",
    leftovers: [{ path: "README.md", line: 2 }],
  });
  expect(await choiceOf(work, "app")).toBe("New");
});

test("a model corrects in place unless it is asked to rebuild", async () => {
  const { folder, ids, files } = await story();
  const server = await startModelServer(() => [...ALL.map(rename), CLAIM]);
  const ran = await agentsIn(
    folder,
    server.env,
  )(...["plan", "correct", "-g", "Use Redis", ids.store, "--actor", WIRE_FORMATS[0], "--yes"]);
  expect(ran.status, ran.stderr).toBe(0);
  expect(server.turns.map(({ kind }) => kind)).toEqual(["edit"]);
  expect(files()).toEqual(filesWith("redis"));
});
