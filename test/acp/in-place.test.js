// Corrections in place through the real engine, by a coding agent.
import { expect, onTestFinished, test, vi } from "vitest";
import { filesWith, story } from "../in-place/story.js";
import { agentsIn } from "../support/cli.js";
import { act, answer, SCRIPTED, scripted } from "./script.js";

const rewrite = (path) => ({ write: [path, filesWith("redis")[path]] });

test("it is the default, and leftovers and a failed check come back in the same session", async () => {
  const { folder, ids, files, project } = await story();
  const updates = [{ decision_id: ids.app, choice: "New" }];
  const { env, logged } = scripted({
    turns: [
      [rewrite("store.js"), answer({ choice: "x", updates })],
      [rewrite("README.md"), answer({ choice: "Redis" })],
      [rewrite("app.js")],
    ],
  });
  const ran = await agentsIn(folder, env)(
    ...["plan", "correct", "-g", "Use Redis", ids.store, "--actor", SCRIPTED, "--yes"],
    ...["--verify", "! grep -r memoryStore --include=*.js ."],
  );
  expect(ran.status, ran.stderr).toBe(0);
  expect(logged("started")).toHaveLength(1);
  expect(logged("prompt")).toEqual([
    expect.stringContaining('kind="edit"'),
    expect.stringContaining("README.md:2: Call memoryStore"),
    expect.stringContaining("./app.js:memoryStore"),
  ]);
  expect(files()).toEqual(filesWith("redis"));
  const { decisions } = await project.plans.tree();
  const choiceOf = (task) => decisions.find((it) => it.task === task).choice;
  expect([choiceOf("store"), choiceOf("app")]).toEqual(["Redis", "New"]);
});

test("a check may take longer than the agent may be silent", async () => {
  const findings = ["The tests fail."];
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const inspect = async () => {
    await vi.advanceTimersByTimeAsync(3_600_000);
    return findings.pop() ?? null;
  };
  const step = await act(
    { turns: [[answer({ choice: "First" })], [answer({ choice: "Second" })]] },
    { request: { kind: "edit" }, context: { inspect } },
  );
  expect([step.error, step.answer?.choice]).toEqual([undefined, "Second"]);
});
