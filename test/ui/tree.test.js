import { expect } from "vitest";
import { todoProject } from "../support/cli.js";
import { growPlan } from "../support/large-plan.js";
import { buildsOn, planned } from "../support/planned.js";
import { split } from "../support/project.js";
import { test, visit } from "./browser.js";
import { eventually } from "./serving.js";

const GOAL = "Build a todo API";

test("a search finds text and files, also in a collapsed branch", async () => {
  const { page, button, row, tasks, shows } = await visit((await todoProject()).folder);
  const search = page.getByRole("searchbox");
  const folded = [GOAL, "Pick the framework", "Add a licence", "Add the routes"];
  await button("Collapse DEC-004").click();
  await eventually(tasks).toEqual(folded);
  await shows(row("DEC-004"), "1 more");

  await search.fill("test-the-routes.txt");
  await eventually(tasks).toEqual([GOAL, "Add the routes", "Test the routes"]);
  await shows(row("DEC-005"), "test-the-routes.txt");
  await search.fill("SMALL bottle");
  await eventually(tasks).toEqual([GOAL, "Pick the framework"]);
  await search.fill("import");
  await shows(row("DEC-002"), "added to app.py: import flask");
  await search.fill("zebra");
  await shows(page.getByRole("main"), "No decision matches “zebra”");

  await search.fill("");
  await eventually(tasks).toEqual(folded);
  await button("Expand all").click();
  await eventually(tasks).toEqual([...folded, "Test the routes"]);
});

test("a search says when only a superseded decision matches, and offers to show it", async () => {
  const { folder, agents } = await todoProject();
  await agents("plan", "correct", "-m", "remove", "-yg", "No framework", "DEC-002");
  const { page, button, row, shows } = await visit(folder);
  await page.getByRole("searchbox").fill("Bottle");
  await shows(page.getByRole("main"), "Only superseded decisions match “Bottle”");
  await button("Show superseded").click();
  await shows(row("DEC-002"), "alternative: Bottle");
});

test("a decision shows why it was made, its links both ways, and its diff", async () => {
  const { page, region, row, selected, shows } = await visit((await todoProject()).folder);
  await row("DEC-002").click();
  await shows(region("Choice"), "It is small.");
  await shows(region("Changes"), "import flask");
  expect(await region("Rejected alternatives").getByRole("button").allTextContents()).toEqual([
    "Bottle",
    "Django",
  ]);
  await region("Dependents")
    .getByRole("button", { name: /Add the routes.*It builds on this/ })
    .click();
  await eventually(selected).toBe("DEC-004");
  await shows(region("Depends on"), "Pick the framework");
  await shows(region("Changes"), "# routes for Flask");

  await page.reload();
  await eventually(selected).toBe("DEC-004");
});

test("each mode previews on the tree, and a click includes or keeps a decision", async () => {
  const { folder, project } = await planned({
    goal: split("store", "api", "docs", "logo"),
    store: { write: { "store.txt": "sql" } },
    api: (step) => ({ ...buildsOn("store")(step), ...split("paging") }),
    docs: { reads: ["store.txt"] },
  });
  const { page, button, region, row, rows, begin, run, shows } = await visit(folder);
  const fates = async () => (await rows(".task", ".fate", ".why")).slice(1);
  const mode = (name) => page.getByRole("radio", { name }).check();
  const offer = async (id, name) => {
    await row(id).hover();
    return button(name, row(id));
  };

  await begin("DEC-002", "Redo");
  await eventually(fates).toEqual([
    "store | redo | the target",
    "api | redo | builds on DEC-002",
    "paging | redo | is part of DEC-003",
    "docs | review | read store.txt, which DEC-002 changed",
    "logo | maybe | a redo of another may take it along",
  ]);
  await shows(region("Correction"), "No actor is set");
  await mode("Fix");
  await eventually(fates).toContain("api | review | builds on DEC-002");
  await mode("Add");
  await eventually(fates).toContain("Your task | add | a new task under DEC-002");
  await mode("Remove");
  await eventually(fates).toContain("docs | check | read store.txt, which DEC-002 changed");

  expect(await (await offer("DEC-006", "Keep")).isDisabled()).toBe(true);
  await (await offer("DEC-003", "Keep")).click();
  await eventually(fates).toContain("api | keep | kept by you");
  await (await offer("DEC-005", "Include")).click();
  await eventually(fates).toContain("logo | remove | was included by you");

  await run("No store, and no logo");
  await shows(region("Work"), "Corrected");
  const { decisions } = await project.plans.tree();
  const left = decisions.filter(({ kind }) => kind === "task").map(({ task }) => task);
  expect(left).toEqual(["goal", "api", "paging", "docs"]);
});

test("plans and child plans are listed, and each shows its own tree", async () => {
  const { folder, project, actor } = await planned({
    goal: { subtasks: [{ task: "billing", child_plan: true }, { task: "logo" }] },
    billing: split("invoices"),
  });
  await project.plans.run("a later goal", { actor });
  const { page, region, row, tasks, shows } = await visit(folder);
  const open = (name) => region("Plans").getByRole("button", { name }).click();
  await eventually(tasks).toEqual(["a later goal"]);

  await open(/^goal 4 decisions/);
  await eventually(tasks).toEqual(["goal", "billing", "invoices", "logo"]);
  await shows(row("DEC-002"), "child plan");
  await open(/^Child plan billing 2 decisions/);
  await eventually(tasks).toEqual(["goal", "billing", "invoices"]);
  await shows(page.getByRole("heading", { level: 1 }), "billing");
});

test("it follows the system's light or dark, and fits a narrow window", async () => {
  const { folder } = await todoProject();
  const viewport = { width: 420, height: 800 };
  const { page, button, region, begin, shows } = await visit(folder, { viewport });
  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await eventually(background).toBe("rgb(22, 24, 27)");

  await begin("DEC-002", "Redo");
  await shows(region("Impact"), "3 redone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
  expect(await region("Plans").isVisible()).toBe(false);
  await button("Plans and history").click();
  await region("Plans").waitFor();
});

test("of 2,000 decisions, only those in sight are in the page", async () => {
  const { folder, project } = await planned({});
  const { plan_id } = await project.plans.status();
  await growPlan(folder, plan_id, 1999, (n) => (n <= 20 ? 0 : 1 + (n % 20)));
  const { page, region, row, tasks, selected, begin, shows } = await visit(folder);
  const staysSmall = async () => {
    expect((await tasks()).length).toBeLessThan(40);
    expect(await page.locator("*").count()).toBeLessThan(2000);
  };

  await shows(region("Plans"), "2,000 decisions");
  await row("DEC-001").click();
  await shows(region("Dependents"), "task 1");
  await staysSmall();
  await page.keyboard.press("End");
  await eventually(selected).toBe("DEC-2000");
  await eventually(tasks).toContain("task 1979");
  await staysSmall();

  await page.getByRole("searchbox").fill("part12/1234.txt");
  await eventually(tasks).toEqual(["goal", "task 15", "task 1234"]);
  await begin("DEC-001", "Redo");
  await shows(region("Impact"), "2,000 redone");
  await staysSmall();
});
