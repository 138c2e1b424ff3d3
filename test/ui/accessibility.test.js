// axe-core over the page's main states, in light and in dark.
import { join } from "node:path";
import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { start, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder, makeRepository, numberedLines, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { test, visit } from "./browser.js";

/** Each element with a serious or critical violation, as a line. */
async function violationsIn(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const found = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate(() =>
      globalThis.axe.run({ resultTypes: ["violations"], preload: false }),
    );
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      found.push(...nodes.map((it) => `${colorScheme} ${id} ${it.target}: ${it.failureSummary}`));
    }
  }
  return found;
}

const check = async (page, state) => expect.soft(await violationsIn(page), state).toEqual([]);

test("an empty page passes, and would not with faint text", async () => {
  const { page, shows } = await visit(makeRepository());
  await shows(page.getByRole("main"), "No plans in");
  await check(page, "empty");
  await page.evaluate(() => document.documentElement.style.setProperty("--muted", "#555"));
  expect(await violationsIn(page)).toContainEqual(expect.stringMatching(/^dark color-contrast/));
});

test("a recorded plan's tree, card, search, preview and diff pass", async () => {
  const code = (name) => `// Cache\nexport const ${name} = new Map([["size", 12]]); // ${name}\n`;
  const long = (middle) => `${"x".repeat(600)}${middle}${"x".repeat(600)}\n`;
  const { folder, turn } = await recording({
    "a.js": code("old"),
    b: long("1"),
    c: numberedLines(9),
  });
  await turn("Add a cache", { "a.js": code("cache"), b: long("2"), c: null, d: numberedLines(9) });
  await turn("Why a map?");
  await turn("Rename it", { "a.js": code("store").replace("12", "13").replace("size", "most") });
  const { page, button, region, row, begin, shows } = await visit(folder, {
    args: ["--actor", TODO_ACTOR],
  });
  await shows(page.getByRole("tree"), "1 turn that changed nothing");
  await check(page, "tree");
  await row("DEC-004").click();
  await shows(region("Changes"), "store");
  await check(page, "card");
  await page.getByRole("searchbox").fill("store");
  await page.locator(".choice mark").first().waitFor();
  await check(page, "search");
  await page.getByRole("searchbox").clear();
  await begin("DEC-002", "Remove");
  await shows(row("DEC-004"), "remove");
  await check(page, "preview of a removal");
  await button("Plan diff").click();
  await shows(region("Diff"), "renamed");
  await check(page, "diff");
});

test("a correction's preview, run, failure and result pass", async () => {
  const { folder } = await todoProject();
  const gate = makeFolder({ hang: "Add the routes", fail: "" });
  const gates = `HANG_ON="$(cat "${gate}/hang")" FAIL_ON="$(cat "${gate}/fail")"`;
  const { page, button, region, row, begin, run, shows } = await visit(folder, {
    args: ["--actor", TODO_ACTOR.replace(":", () => `:${gates} `)],
    env: { HANG_FILE: join(gate, "pid") },
  });
  await begin("DEC-002", "Redo");
  await shows(row("DEC-004"), "redo");
  await check(page, "preview of a rebuild");
  await page.getByRole("radio", { name: "In place" }).check();
  await shows(row("DEC-004"), "adapt");
  await check(page, "preview in place");
  await page.getByRole("radio", { name: "Rebuild" }).check();
  await shows(row("DEC-004"), "redo");
  await run("Use Django");
  await shows(row("DEC-004"), "running");
  await check(page, "running");

  await button("Stop").click();
  await shows(region("Work"), "was stopped");
  writeFiles(gate, { hang: "", fail: "Add the routes" });
  await button("Retry").click();
  await shows(region("Work"), "the oven is on fire");
  await check(page, "failure");
  writeFiles(gate, { fail: "" });
  await button("Retry").click();
  await shows(region("Work"), "Corrected");
  await check(page, "result");
  await region("History").getByRole("button", { name: "Use Django" }).click();
  await region("Attempt 2: failed").waitFor();
  await check(page, "history");
});

test("a failed check's long output passes, in a narrow window", async () => {
  const { page, region, begin, run, shows } = await visit((await todoProject()).folder, {
    args: ["--verify", "seq 200; false"],
    viewport: { width: 700, height: 560 },
  });
  await begin("DEC-003", "Remove");
  await run("No licence");
  await shows(region("Work"), "200");
  await check(page, "failed check");
});

test("unsettled files, a correction that runs elsewhere and its history pass", async () => {
  const { folder, agents } = await todoProject();
  writeFiles(folder, { "app.py": "import mine\n" });
  await agents("plan", "apply", "--markers");
  const { page, region, shows } = await visit(folder);
  const env = { HANG_ON: "Add the routes", HANG_FILE: join(makeFolder(), "pid") };
  const { child, done } = start(folder, ["plan", "correct", "-g", "Use X", "-y", "DEC-002"], env);
  onTestFinished(() => child.kill("SIGINT") && done);
  await shows(region("Unsettled files"), "app.py");
  await shows(region("Work elsewhere"), "Add the routes");
  await check(page, "elsewhere");
  child.kill("SIGINT");
  await region("History")
    .getByRole("button", { name: /stopped/ })
    .click();
  await region("Attempt 1: stopped").waitFor();
  await check(page, "history");
});
