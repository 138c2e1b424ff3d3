// What the page shows of work that runs and has run.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { start, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { open, scriptedActor } from "../support/project.js";
import { recording } from "../support/recording.js";
import { test, visit } from "./browser.js";
import { eventually, frameworkJob, serving } from "./serving.js";

const hanging = () => ({ HANG_ON: "Add the routes", HANG_FILE: join(makeFolder(), "pid") });
const entry = ({ region }, name) => region("History").getByRole("button", { name });
const step = (card, state) =>
  card.getByRole("listitem").filter({ has: card.page().getByRole("img", { name: state }) });

/** The kinds of job that the page has asked for since. */
function startsOf(page) {
  const kinds = [];
  page.on("request", (sent) => {
    if (sent.method() === "POST" && sent.url().endsWith("/job"))
      kinds.push(sent.postDataJSON().kind);
  });
  return kinds;
}

test("a correction in place shows what was adapted and left over, and that it was not checked", async () => {
  const { folder, project, turn } = await recording({});
  await turn("Store the notes", { "db.py": "def open_sqlite():\n    pass\n" });
  await turn("List the notes", { "list.py": "from db import open_sqlite\n" });
  await turn("Back them up", { "backup.py": "open_sqlite('<b>all</b>')\n" });
  const edit = `echo 'def open_pg(): pass' > db.py; echo 'from db import open_pg' > list.py`;
  const tools = makeFolder({ "actor.sh": `${edit}; echo '{"choice": "Postgres"}'` });
  project.settings.set("strategy", "in-place");
  const ui = await visit(folder, { args: ["--actor", `command:sh "${tools}/actor.sh"`] });
  const { region, begin, run, shows } = ui;
  const showsResult = async (card) => {
    await shows(card.getByRole("region", { name: "Adapted" }), "List the notes");
    const leftovers = card.getByRole("region", { name: "Leftovers" }).getByRole("listitem");
    expect(await leftovers.allTextContents()).toEqual(["backup.py:1open_sqlite('<b>all</b>')"]);
    await shows(card, "this result is untested");
  };

  await begin("DEC-002", "Redo");
  await run("Use Postgres");
  await showsResult(region("Work"));
  await ui.row("DEC-004").click();
  const card = await ui.page.getByRole("article", { name: "Decision DEC-004" }).elementHandle();
  await eventually(async () => (await card.boundingBox()).y).toBeLessThan(700);
  await entry(ui, /Use Postgres/).click();
  await showsResult(region("Past correction"));
});

test("a removal in place shows nothing as new", async () => {
  const { folder, turn } = await recording({});
  await turn("Add a cache", { "cache.py": "size = 1\n" });
  const actor = `command:rm cache.py; echo '{"choice": "No cache"}'`;
  const { page, region, begin, run, shows, row } = await visit(folder, {
    args: ["--actor", actor],
  });

  await begin("DEC-002", "Remove");
  await page.getByRole("radio", { name: "In place" }).check();
  await run("No cache");
  await shows(region("Work"), "1 decision removed");
  await shows(row("DEC-003"), "No cache");
  expect(await region("Made").count()).toBe(0);
  expect(await row("DEC-003").getByText("new", { exact: true }).count()).toBe(0);
});

test("a correction that runs elsewhere shows its steps, and is listed as stopped after Ctrl-C", async () => {
  const { folder, agents, plan_id } = await todoProject();
  const ui = await visit(folder);
  const { button, region, shows } = ui;
  const args = ["plan", "correct", "-g", "Use Django", "-y", "DEC-002"];
  const { child, done } = start(folder, args, hanging());
  onTestFinished(() => child.kill("SIGINT") && done);

  await shows(step(region("Work elsewhere"), "done"), "Django");
  await shows(step(region("Work elsewhere"), "running"), "Add the routes");
  expect(await button("Apply").isDisabled()).toBe(true);
  const log = join(folder, ".git/regraft/locks", `${plan_id}.progress`);
  expect(existsSync(log)).toBe(true);

  child.kill("SIGINT");
  await done;
  expect(existsSync(log)).toBe(false);
  await shows(entry(ui, /Use Django/), "stopped");
  expect(await region("Work elsewhere").count()).toBe(0);
  const { stdout } = await agents("plan", "corrections", "-f", "rich");
  expect(stdout).toMatch(/DEC-002: stopped\n.*attempt .* stopped\n$/s);
  expect((await agents("plan", "corrections", "-f", "json")).json).toMatchObject([
    { status: "failed", attempts: [{ state: "failed" }] },
  ]);
});

test("a double click acts once, the result names the correction, and goes when it is overtaken", async () => {
  const { folder, agents } = await todoProject();
  await agents("plan", "correct", "-g", "Use Django", "-y", "DEC-002");
  const ui = await visit(folder, { args: ["--verify", "true"] });
  const { page, button, region, begin, guidance, shows } = ui;
  const starts = startsOf(page);

  await begin("DEC-003", "Remove");
  await guidance.fill("No licence");
  await eventually(() => button("Run correction").isEnabled()).toBe(true);
  // Both come before the page is drawn again.
  await button("Run correction").evaluate((it) => [it.click(), it.click()]);
  await shows(region("Work"), "Remove DEC-003 · 1 decision removed, 4 kept");
  await shows(region("Removed"), "Add a licence");
  expect(await region("Work").innerText()).not.toMatch(/untested|made/i);

  // The second half comes only when the first has been done, and another undo is possible.
  await button("Undo").click();
  await shows(region("Work"), "Correction undone");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await region("Work").innerText()).toMatch(/No licence\s+Remove DEC-003 · 1 \w+ restored/);

  await agents("plan", "redo");
  await shows(entry(ui, /No licence/), "in force");
  await region("Work").waitFor({ state: "detached" });
  await shows(entry(ui, /Use Django/), "in force");
  expect(starts).toEqual(["correct", "undo"]);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a refusal goes with the job that caused it, and the focus stays in the card after Stop", async () => {
  const { folder, plan_id } = await todoProject();
  const ui = await visit(folder, { env: hanging() });
  const { page, server, button, region, shows } = ui;
  await page.route("**/api/job", async (route) => {
    // Another tab gets there first.
    if (route.request().method() === "POST")
      await server.ask("/api/job", { body: frameworkJob(plan_id) });
    await route.continue();
  });
  await button("Apply").click();
  await shows(page.getByRole("alert"), "Other work of this page is under way.");

  await shows(step(region("Work"), "running"), "Add the routes");
  await button("Stop").press("Enter");
  await shows(region("Work"), "The correction was stopped");
  await eventually(() => page.getByRole("alert").count()).toBe(0);
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe("Work");
  await shows(entry(ui, /Use Django/), "stopped");
});

test("the view of a child plan follows the replacement of its first decision, and an undo", async () => {
  const folder = makeRepository();
  const subtasks = [{ task: "Draw a logo" }, { task: "Pick the framework", child_plan: true }];
  const actor = scriptedActor({ goal: { subtasks } });
  await (await open(folder)).plans.run("goal", { actor, jobs: 1 });
  const { button, region, rows, begin, run, shows } = await visit(folder, {
    args: ["--actor", TODO_ACTOR],
  });
  const childPlan = region("Plans").getByRole("button", { name: /Pick the framework/ });
  const isAt = async (id) => {
    await eventually(() => rows(".id")).toEqual(["DEC-001", id]);
    await eventually(() => childPlan.getAttribute("aria-current")).toBe("true");
  };

  await childPlan.click();
  await begin("DEC-003", "Redo");
  await run("Use Django");
  await shows(region("Work"), "Corrected");
  await isAt("DEC-004");
  await button("Undo").click();
  await isAt("DEC-003");
});

test("a job whose server dies shows as interrupted, also after a restart", async () => {
  const { folder } = await todoProject();
  const ui = await visit(folder, { env: hanging() });
  const { page, server, button, region, begin, run, shows } = ui;
  await begin("DEC-002", "Redo");
  await run("Use Django");
  await shows(step(region("Work"), "running"), "Add the routes");
  await entry(ui, /Use Django/).waitFor();

  server.child.kill("SIGKILL");
  await shows(region("Work"), "The correction was interrupted");
  await shows(step(region("Work"), "stopped"), "Add the routes");
  await shows(entry(ui, /Use Django/), "interrupted");
  expect(await button("Stop").count()).toBe(0);
  expect(await page.locator(".spin").count()).toBe(0);

  const again = await visit(folder);
  await entry(again, /Use Django.*interrupted/).click();
  await again.button("Preview and retry").waitFor();
});

test("a failed check shows the end of its output with Retry in sight, and has one way to retry", async () => {
  const { folder, agents } = await todoProject();
  const tools = makeFolder({
    "check.sh": `for n in $(seq 60); do printf '\\033[32mok\\033[0m %s - a test that passes\\n' $n; done
      printf '\\033[31mnot ok\\033[0m 61 - has a licence\\n'; test -e add-a-licence.txt`,
  });
  const ui = await visit(folder, {
    args: ["--verify", `sh "${tools}/check.sh"`],
    viewport: { width: 1200, height: 600 },
  });
  const { page, button, region, begin, run, shows } = ui;
  const showsEnd = async () => {
    const seen = await region("Output").evaluate((box) => {
      const { bottom } = box.firstChild.getBoundingClientRect();
      const isEndInSight = bottom <= Math.min(box.getBoundingClientRect().bottom, innerHeight);
      return { isEndInSight, font: getComputedStyle(box.firstChild).font, text: box.textContent };
    });
    expect(seen).toEqual({
      isEndInSight: true,
      font: expect.stringContaining("monospace"),
      text: expect.stringMatching(/\nok 60 - a test that passes\nnot ok 61 - has a licence$/),
    });
  };

  await begin("DEC-003", "Remove");
  await run("No licence");
  await showsEnd();
  const { y, height } = await button("Retry").boundingBox();
  expect([y > 0, y + height < 600]).toEqual([true, true]);

  const ways = () => page.getByRole("button", { name: /retry|run corr|continue/i }).allInnerTexts();
  await button("Close", region("Work")).click();
  await eventually(ways).toEqual(["Retry correction"]);
  await entry(ui, /No licence/).click();
  await showsEnd();
  expect(await ways()).toEqual(["Preview and retry"]);
  await button("Preview and retry").click();
  await button("Retry correction").click();
  await shows(region("Work"), "The correction failed");
  expect((await agents("plan", "corrections", "-f", "json")).json).toMatchObject([
    { attempts: [{}, {}] },
  ]);
});

test("unsettled files stay listed until they are settled, whichever server is asked", async () => {
  const folder = makeRepository();
  const write = { "a.txt": "plan\n", "b.txt": "plan\n", "c.bin": "\0plan", "d.txt": "plan\n" };
  await (await open(folder)).plans.run("goal", { actor: scriptedActor({ goal: { write } }) });
  writeFiles(folder, { "a.txt": "mine\n", "b.txt": "mine\n", "c.bin": "\0mine" });
  const { page, button, region, shows } = await visit(folder);
  const listed = () => region("Unsettled files").getByRole("listitem").allTextContents();
  await button("Apply").click();
  await button("Apply with conflict markers").click();
  await shows(region("Work"), "Applied");
  await button("Close").click();
  await page.reload();
  await eventually(listed).toEqual(["a.txt", "b.txt", "c.bin.plan"]);

  writeFiles(folder, { "a.txt": "both\n", "b.txt": "mine\n>>>>>>> plan\n" });
  await eventually(listed).toEqual(["b.txt", "c.bin.plan"]);
  const { ask } = await serving(folder);
  expect((await ask("/api/overview")).body.unsettled).toEqual(["b.txt", "c.bin.plan"]);
  for (const path of ["b.txt", "c.bin.plan"]) rmSync(join(folder, path));
  await region("Unsettled files").waitFor({ state: "detached" });
});

test("the markers that a removal leaves are unsettled too", async () => {
  const { project, turn, edit, correct } = await recording({ "a.txt": "one\n" });
  await turn("Add a line", { "a.txt": "one\ntwo\n" });
  edit({ "a.txt": "one\ntwo, edited\n" });
  await correct("Add a line", "No", { mode: "rollback" }, { markers: true });
  expect(await project.plans.unsettled()).toEqual(["a.txt"]);
});
