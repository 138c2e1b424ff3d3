import { join } from "node:path";
import { expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { git, makeFolder, makeRepository, readFiles } from "../support/folder.js";
import { API_KEY, answer, call, startModelServer, write } from "../support/model-server.js";

const GOAL = "Build a todo API with tests and docs";

function todoModel({ kind, task, guidance, idOf, turn, results }) {
  if (kind === "edit") {
    const edits = [write("app.py", "app = FastAPI()\n"), write("routes.py", "# FastAPI routes\n")];
    return [...edits, answer({ choice: "FastAPI" })];
  }
  if (task === GOAL) {
    const subtasks = [
      { key: "web", task: "Pick the framework" },
      { task: "Write the docs" },
      { task: "Add the routes", after: ["web"] },
    ];
    return [answer({ choice: "Three parts", subtasks })];
  }
  if (task === "Write the docs")
    return [write("docs.md", "# Todo\n"), answer({ choice: "One page" })];
  if (task === "Pick the framework") {
    const choice = guidance.length > 0 ? "FastAPI" : "Flask";
    return [write("app.py", `app = ${choice}()\n`), answer({ choice })];
  }
  if (turn === 0) return [call("read_file", { path: "app.py" })];
  const [framework] = /Flask|FastAPI/.exec(results[0]);
  return [
    write("routes.py", `# ${framework} routes\n`),
    answer({ choice: "REST", depends_on: [idOf("Pick the framework")] }),
  ];
}

test.each(["anthropic:claude-sonnet-4-5", "openai:gpt-4o", "google:gemini-2.5-flash"])(
  "run, correct, diff and apply with %s",
  async (actor) => {
    const server = await startModelServer(todoModel);
    const folder = makeRepository({ "README.md": "hello\n" });
    const agents = agentsIn(folder, server.env);
    const json = async (...args) => {
      const ended = await agents("plan", ...args, "-f", "json");
      expect(ended.status, ended.stderr).toBe(0);
      return ended.json;
    };

    const plan = await json("run", GOAL, "--actor", actor, "--shell", "off");
    expect(plan).toMatchObject({ open_decisions: 0, cost: 6, actor });
    expect(plan.cost_usd).toBeGreaterThan(0);
    expect((await json("tree")).decisions).toMatchObject([
      {},
      { choice: "Flask" },
      {},
      { reads: ["app.py"], depends_on: ["DEC-002"] },
    ]);

    const correct = ["correct", "--strategy", "rebuild", "-g", "Use FastAPI instead of Flask"];
    expect((await json(...correct, "--dry-run", "DEC-002")).impact).toMatchObject({
      affected_decisions: ["DEC-002", "DEC-004"],
      estimated_cost: 3.6,
    });
    const { attempt_id } = await json(...correct, "--yes", "DEC-002");
    expect(server.steps.slice(4).map(({ task }) => task)).toEqual([
      "Pick the framework",
      "Add the routes",
    ]);
    expect((await json("diff", "--correction", attempt_id, plan.plan_id)).patch).toContain(
      "+# FastAPI routes",
    );

    expect(git(folder, "status", "--porcelain")).toBe("");
    expect(await json("apply")).toMatchObject({
      files: ["app.py", "docs.md", "routes.py"],
      conflicts: [],
    });
    expect(readFiles(folder)).toEqual({
      "README.md": "hello\n",
      "app.py": "app = FastAPI()\n",
      "docs.md": "# Todo\n",
      "routes.py": "# FastAPI routes\n",
    });
    expect(JSON.stringify(readFiles(join(folder, ".git/regraft")))).not.toContain(API_KEY);
  },
);

test("a key that is refused halfway keeps the finished steps for resume", async () => {
  let refusing = true;
  const server = await startModelServer((turn) =>
    refusing && turn.task === "Add the routes"
      ? { status: 401, message: `Bad key ${API_KEY}` }
      : todoModel(turn),
  );
  const agents = agentsIn(makeRepository(), server.env);
  const failed = await agents(
    "plan",
    "run",
    GOAL,
    "--actor",
    "anthropic:claude-sonnet-4-5",
    "-f",
    "json",
  );
  expect(failed.status).toBe(1);
  expect(failed.json.error).toMatchObject({
    code: "bad_key",
    plan_id: expect.any(String),
    hint: expect.stringContaining("`agents plan resume`"),
  });
  expect(failed.stdout + failed.stderr).not.toContain(API_KEY);

  refusing = false;
  expect((await agents("plan", "resume")).status).toBe(0);
  expect(server.steps.slice(4).map(({ task }) => task)).toEqual(["Add the routes"]);
});

test("the demo says that it replays, and leaves a folder in which its suggestions work", async () => {
  const folder = join(makeFolder(), "demo");
  const demo = await agentsIn(makeFolder())("demo", folder);
  expect(demo.status, demo.stderr).toBe(0);
  expect(demo.stdout).toContain("replays a model-written transcript");
  expect(demo.stdout).toContain("Corrected in place");
  expect(readFiles(folder)["todo/app.py"]).toContain("FastAPI");
  expect(JSON.stringify(readFiles(folder))).not.toMatch(/flask/i);

  const suggested = demo.stdout
    .split("go on trying")[1]
    .matchAll(/agents (plan correct .*DEC-\d+)/g);
  const commands = Array.from(suggested, ([, line]) =>
    line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "")),
  );
  expect(commands).toHaveLength(2);
  for (const args of commands) {
    const ended = await agentsIn(folder)(...args, "--yes", "--apply");
    expect(ended.status, ended.stderr).toBe(0);
  }
  expect(JSON.stringify(readFiles(folder))).not.toMatch(/sqlite/i);
});

test("the demo runs live with --actor", async () => {
  const server = await startModelServer(todoModel);
  const demo = await agentsIn(makeFolder(), server.env)(
    "demo",
    "--actor",
    "openai-compatible:small",
    "-f",
    "json",
  );
  expect(demo.json.replayed).toBe(false);
  expect(readFiles(demo.json.folder)["routes.py"]).toBe("# FastAPI routes\n");
});
