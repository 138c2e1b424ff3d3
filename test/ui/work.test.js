import { join } from "node:path";
import { expect } from "vitest";
import { agentsIn, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { test, visit } from "./browser.js";
import { eventually } from "./serving.js";

test("steps show as they run, also after a reload, and can be stopped", async () => {
  const { folder, agents } = await todoProject();
  const env = { HANG_ON: "Add the routes", HANG_FILE: join(makeFolder(), "pid") };
  const { page, button, region, rows, begin, run, shows } = await visit(folder, { env });
  const tree = async () => (await agents("plan", "tree", "-f", "json")).json.decisions;
  const before = await tree();
  const step = (state) =>
    region("Work")
      .getByRole("listitem")
      .filter({ has: page.getByRole("img", { name: state }) });

  await begin("DEC-002", "Redo");
  await run("Use Django");
  await shows(step("done"), "Django");
  await shows(step("running"), "Add the routes");
  await eventually(() => rows(".fate")).toEqual(["keep", "done", "keep", "running", "redo"]);
  await page.reload();
  await shows(step("running"), "Add the routes");
  expect(await button("Apply").isDisabled()).toBe(true);

  await button("Stop").click();
  await shows(region("Work"), "The correction was stopped");
  await shows(step("stopped"), "Add the routes");
  expect(await tree()).toEqual(before);
});

test("a failure shows its cause, stays in the history, and can be retried from there", async () => {
  const { folder, agents } = await todoProject();
  const gate = makeFolder({ fail: "Add the routes" });
  const actor = TODO_ACTOR.replace(":", () => `:FAIL_ON="$(cat "${gate}/fail")" `);
  const { button, region, begin, run, shows } = await visit(folder, { args: ["--actor", actor] });

  await begin("DEC-002", "Redo");
  await run("Use Django");
  await shows(region("Work").getByRole("alert"), "the oven is on fire");
  await button("Retry").click();
  const attempts = async () => (await agents("plan", "corrections", "-f", "json")).json[0].attempts;
  await eventually(attempts).toMatchObject([{ state: "failed" }, { state: "failed" }]);
  await shows(region("Work"), "The correction failed");

  writeFiles(gate, { fail: "" });
  await region("History")
    .getByRole("button", { name: /Use Django.*failed/ })
    .click();
  await shows(region("Attempt 2: failed"), "the oven is on fire");
  await button("Preview and retry").click();
  await button("Retry correction").click();
  await shows(region("Work"), "Corrected");
  await region("Work").getByText("3 steps").click();
  await shows(region("Work"), "Django (from the last attempt)");
  await region("History")
    .getByRole("button", { name: /Use Django.*in force/ })
    .click();
  await region("Attempt 3: complete").waitFor();
  await shows(region("Attempt 1: failed"), "the oven is on fire");
});

test("an empty page says how to start, and work from the CLI appears without a reload", async () => {
  const folder = makeRepository();
  const agents = agentsIn(folder);
  const { page, button, region, rows, shows } = await visit(folder);
  const choices = () => rows(".choice");
  await shows(page.getByRole("main"), "No plans in");
  await shows(page.getByRole("main"), "agents connect claude");
  let loads = 0;
  page.on("load", () => loads++);

  await agents("plan", "run", "Build it", "--actor", TODO_ACTOR, "--jobs", "1", "--steps", "2");
  await eventually(choices).toEqual(["Three parts", "Flask", "Not run yet", "Not run yet"]);
  await button("Run 2 open").click();
  await shows(region("Work"), "The plan has run");
  await agents("plan", "correct", "-g", "Use Bottle", "-y", "DEC-002");
  await eventually(choices).toContain("Bottle routes");
  await shows(region("History"), "Use Bottle");
  await agents("plan", "archive");
  await shows(page.getByRole("banner"), "archived");
  expect(await button("Undo").isDisabled()).toBe(true);
  expect(loads).toBe(0);
});

test("an agent's turns appear, and a correction of one reaches the files at once", async () => {
  const { folder, turn, files } = await recording({});
  await turn("Add a cache", { "cache.txt": "cache\n" });
  const { region, row, tasks, begin, run, shows } = await visit(folder);
  await shows(row("DEC-002"), "claude turn 1");
  await turn("Add a logo", { "logo.txt": "logo\n" });
  await eventually(tasks).toContain("Add a logo");

  await begin("DEC-002", "Remove");
  await shows(region("Correction"), "applied to your files at once");
  await run("No cache");
  await shows(region("Work"), "1 file changed in your folder");
  expect(files()).toEqual({ "logo.txt": "logo\n" });
});

test("an apply that conflicts writes nothing, and offers markers", async () => {
  const { folder } = await todoProject();
  writeFiles(folder, { "app.py": "import mine\n" });
  const before = readFiles(folder);
  const { button, region, shows } = await visit(folder);
  await button("Apply").click();
  await shows(region("Work").getByRole("alert"), "app.py");
  expect(readFiles(folder)).toEqual(before);
  await button("Apply with conflict markers").click();
  await shows(region("Unsettled files"), "app.py");
  expect(readFiles(folder)["app.py"]).toMatch(/<<<<<<<.*import mine.*import flask/s);
});

test("the page says when its server has gone", async () => {
  const { page, server, row, shows } = await visit((await todoProject()).folder);
  await row("DEC-001").waitFor();
  await server.stop();
  await shows(page.getByRole("alert"), "The server does not answer.");
});
