import { expect } from "vitest";
import { agentsIn, todoProject } from "../support/cli.js";
import { makeFolder, readFiles } from "../support/folder.js";
import { test, visit } from "./browser.js";
import { eventually } from "./serving.js";

test("preview, correct, see the diff, undo, restore and apply", async () => {
  const { folder, agents } = await todoProject();
  const { page, button, region, row, rows, fates, guidance, shows } = await visit(folder);
  const trail = async () => (await agents("plan", "corrections", "-f", "json")).json;
  const choices = () => rows(".choice");
  const withFramework = (name) => [
    ...["Three parts", name, "The usual way"],
    ...[`${name} routes`, "The usual way"],
  ];

  await row("DEC-002").click();
  await button("Django").click();
  expect(await guidance.inputValue()).toBe("Use Django instead of Flask");
  await eventually(fates).toEqual([
    "DEC-001 | keep | above the target",
    "DEC-002 | redo | the target",
    "DEC-003 | keep | no link found",
    "DEC-004 | redo | builds on DEC-002",
    "DEC-005 | redo | is part of DEC-004",
  ]);
  expect(await region("Impact").innerText()).toMatch(
    /3 redone\s+2 kept.*This correction\s+6 credits\s+Starting over\s+10 credits/s,
  );
  expect(await trail()).toEqual([]);

  await button("Run correction").click();
  await shows(region("Work"), "Corrected");
  await eventually(choices).toEqual(withFramework("Django"));
  expect(await trail()).toMatchObject([{ status: "applied", target_decision_id: "DEC-002" }]);
  await shows(region("Earlier versions"), "Flask");

  await button("See what changed").click();
  const lines = (sign) => region("Diff").locator(`[data-sign="${sign}"] code`).allTextContents();
  await eventually(() => lines("+")).toEqual(["import django", "# routes for Django"]);
  expect(await lines("-")).toEqual(["import flask", "# routes for Flask"]);
  expect(await region("Diff").locator(".hljs-keyword").first().textContent()).toBe("import");
  const changed = await region("Diff").locator(".changed").allTextContents();
  expect(changed).toEqual(["flask", "django", "Flask", "Django"]);
  await button("Tree").click();

  await button("Undo").click();
  await eventually(choices).toEqual(withFramework("Flask"));
  await shows(region("History"), "Redo DEC-002 · undone");
  await button("Restore").click();
  await eventually(choices).toEqual(withFramework("Django"));
  await shows(region("History"), "Redo DEC-002 · in force");

  expect(Object.keys(readFiles(folder))).toEqual(["README.md"]);
  await button("Apply").click();
  await shows(region("Work"), "4 files changed in your folder");
  expect(readFiles(folder)).toMatchObject({
    "app.py": "import django\n",
    "routes.py": "# routes for Django\n",
  });
  await shows(page.getByRole("banner"), "in your files");
  expect(await button("Apply").isDisabled()).toBe(true);
});

test("the same by keyboard alone", async () => {
  const { folder } = await todoProject();
  const { page, button, region, row, tasks, selected, shows } = await visit(folder);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const hasFocus = (part) => part.evaluate((element) => element === document.activeElement);
  const focusReaches = (part) => eventually(() => hasFocus(part)).toBe(true);
  const tabTo = async (part, key = "Tab") => {
    for (let presses = 0; presses < 40 && !(await hasFocus(part)); presses++) await press(key);
    expect(await hasFocus(part)).toBe(true);
  };
  const tree = page.getByRole("tree");

  await row("DEC-005").waitFor();
  await tabTo(tree);
  await press("End", "ArrowLeft", "ArrowLeft");
  await eventually(selected).toBe("DEC-004");
  await eventually(tasks).not.toContain("Test the routes");
  await press("ArrowRight", "ArrowRight");
  await eventually(selected).toBe("DEC-005");

  await press("/");
  await focusReaches(page.getByRole("searchbox"));
  await page.keyboard.type("app.py");
  await press("Enter");
  await eventually(selected).toBe("DEC-002");
  await focusReaches(tree);
  await press("d");
  await shows(region("Diff"), "import flask");
  await press("Escape");
  await focusReaches(tree);

  await press("r");
  await page.keyboard.type("Use Bottle / fast");
  await shows(region("Impact"), "3 redone");
  await press("Escape");
  await focusReaches(tree);
  await press("ArrowDown", "i");
  await shows(region("Impact"), "4 redone");
  await tabTo(region("Correction").getByRole("textbox"));
  await press("Control+Enter");
  await shows(region("Work"), "Corrected");
  await shows(region("Work"), "Use Bottle / fast");

  await tabTo(button("Apply"), "Shift+Tab");
  await press("Enter");
  await shows(region("Work"), "Applied");
  expect(readFiles(folder)["app.py"]).toBe("import bottle\n");
});

test("in the demo's folder, a click on an alternative gives guidance that its transcript knows", async () => {
  const folder = makeFolder();
  await agentsIn(folder)("demo", ".");
  const { button, region, row, shows } = await visit(folder);
  await row("DEC-004").click();
  await button("A JSON file").click();
  await shows(region("Impact"), "adapted if need be");
  await button("Run correction").click();
  await shows(region("Work"), "Corrected");
});
