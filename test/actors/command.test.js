import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { actorFor, folderWith, requestWith, runStep } from "./step.js";

const run = async (command, options) =>
  runStep(await actorFor(`command:${command}`, options), options);

test("the command reads the request in the checkout, and its JSON is the answer", async () => {
  const projectDir = folderWith();
  const { answer, folder } = await run(
    `cat >request.json; printf '\\357\\273\\277{"choice": "%s"}' "$REGRAFT_PROJECT_DIR|$GIT_DIR|$MINE"`,
    { projectDir, env: { GIT_DIR: "/elsewhere", MINE: "kept" } },
  );
  expect(answer).toEqual({ choice: `${projectDir}||kept` });
  expect(JSON.parse(readFileSync(join(folder, "request.json"), "utf8"))).toEqual(requestWith());
});

test("an answer may hold the replacement character, if it is valid UTF-8", async () => {
  const { answer } = await run(`printf '{"choice": "Drop \\357\\277\\275"}'`);
  expect(answer).toEqual({ choice: "Drop \ufffd" });
});

test.each([
  ["echo broke >&2; exit 3", "actor_failed", /exited with code 3: broke$/],
  ["seq 9000 >&2; exit 1", "actor_failed", /^.{1,1600}\n9000$/s],
  ["kill -TERM $$", "actor_failed", /was ended by SIGTERM/],
  ["yes", "actor_failed", /printed more than 32 MiB/],
  ["true", "bad_answer", /printed nothing/],
  ["echo Thinking...; echo {}", "bad_answer", /not JSON: Thinking\.\.\. \{\}/],
])("`%s` fails with %s", async (command, code, message) => {
  expect((await run(command)).error).toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

test("a script that is not in the checkout gets a hint, and one that is there does not", async () => {
  expect((await run("no-such-program")).error.hint).toContain("$REGRAFT_PROJECT_DIR");
  expect((await run("node ../actor.js")).error.hint).toContain("scratch checkout");
  const folder = folderWith({ "actor.sh": "exit 1" });
  expect((await run("sh actor.sh", { folder })).error.hint).toBeUndefined();
});

test("an interrupt stops the command", async () => {
  const folder = folderWith();
  const stop = new AbortController();
  const step = run("touch started; sleep 600", { folder, context: { signal: stop.signal } });
  await vi.waitUntil(() => existsSync(join(folder, "started")), 60_000);
  stop.abort();
  expect((await step).error.code).toBe("interrupted");
});

test("the example actor splits a goal, and obeys guidance", async () => {
  const script = fileURLToPath(new URL("../../examples/greeting-actor.mjs", import.meta.url));
  const command = `node "${script}"`;
  const root = await run(command, { request: { ancestors: [] } });
  const [word, greeting] = root.answer.subtasks;

  const guidance = [{ text: "Howdy", mode: "revert", task: word.task, rejected: "Hello" }];
  const { folder } = await run(command, { request: { task: word.task, guidance } });
  const dependencies = [{ decision_id: "DEC-002" }];
  const last = await run(command, { folder, request: { task: greeting.task, dependencies } });
  expect(last.answer.depends_on).toEqual(["DEC-002"]);
  expect(readFileSync(join(folder, "greeting.txt"), "utf8")).toBe("Howdy, world!\n");
});
