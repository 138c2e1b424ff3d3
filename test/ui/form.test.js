// The correction form and its preview.
import { expect } from "vitest";
import { agentsIn, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { test, visit } from "./browser.js";
import { eventually, frameworkJob } from "./serving.js";

/** Whether nothing covers or cuts off any corner of it. */
const isInSight = (part) =>
  part.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [left + 4, right - 4].every((x) =>
      [top + 4, bottom - 4].every((y) => element.contains(document.elementFromPoint(x, y))),
    );
  });

test("the preview has both strategies, and the one that is shown runs", async () => {
  const folder = makeFolder();
  const agents = agentsIn(folder);
  await agents("demo", ".");
  const { page, button, region, row, rows, shows } = await visit(folder, {
    args: ["--verify", "true"],
  });
  const strategy = (name) => page.getByRole("radio", { name });
  await row("DEC-004").click();
  await button("A JSON file").click();

  await shows(region("Strategy"), "Chosen since one step can edit the newest files.");
  expect(await strategy(/^In place 1 step, about [\d.]+ credits/).isChecked()).toBe(true);
  expect(await page.getByRole("group", { name: "Places to edit" }).innerText()).toMatch(/\.py: \d/);
  expect(await region("Impact").innerText()).toMatch(/1 corrected.*must pass true/s);
  expect(await rows(".fate")).toContain("adapt");
  expect((await rows(".fate")).filter((fate) => fate === "redo")).toHaveLength(1);

  await strategy(/^Rebuild \d steps.*about [\d.]+ credits/).check();
  await shows(region("Impact"), "redone");
  expect(await rows(".fate")).not.toContain("adapt");
  await button("Run correction").click();
  await shows(region("Work"), "Corrected");
  const trail = (await agents("plan", "corrections", "-f", "json")).json;
  expect(trail.at(-1)).toMatchObject({ target_decision_id: "DEC-004", strategy: "rebuild" });
});

test("what changes behind a preview leaves a way on, and does not change the strategy", async () => {
  const { folder, agents } = await todoProject();
  const { page, button, region, row, guidance, begin, shows } = await visit(folder);
  await begin("DEC-002", "Redo");
  await row("DEC-003").hover();
  await button("Include", row("DEC-003")).click();
  await agents("plan", "correct", "-m", "remove", "-yg", "No licence", "DEC-003");
  await shows(region("Correction").getByRole("alert"), "DEC-003");
  await button("include DEC-003").click();

  const renewed = page.waitForResponse((it) => it.request().postData()?.includes("Use Django"));
  await guidance.fill("Use Django");
  await renewed;
  await agents("config", "set", "strategy", "in-place");
  await button("Run correction").click();
  await shows(region("Work"), "Corrected");
  const trail = (await agents("plan", "corrections", "-f", "json")).json;
  expect(trail.at(-1)).toMatchObject({ guidance: "Use Django", strategy: "rebuild" });
});

test("a later turn, or the edits in the folder, can be the correction", async () => {
  const { folder, project, turn, edit, files } = await recording({});
  await turn("Store it", { "db.txt": "sqlite\n" });
  await turn("Add a port", { "port.txt": "80\n" });
  await turn("Switch to Postgres", { "db.txt": "postgres\n" });
  const { page, button, region, row, fates, begin, run, shows } = await visit(folder);

  await begin("DEC-002", "Redo");
  await shows(region("Correction"), "will not be checked");
  await row("DEC-004").hover();
  await button("Use as the fix", row("DEC-004")).click();
  await eventually(fates).toContain("DEC-004 | use | holds the work that corrects DEC-002");
  expect(await page.getByLabel("Already fixed?").inputValue()).toBe("DEC-004");
  await run("Use Postgres");
  await shows(region("Work"), "Corrected");

  await begin("DEC-003", "Fix");
  await page.getByLabel("Already fixed?").selectOption("By the edits in my folder");
  await shows(region("Correction"), "The folder has no unrecorded edits");
  edit({ "port.txt": "8080\n" });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await shows(page.getByRole("group", { name: "Edits that are filed" }), "port.txt");
  await run("Listen on 8080");
  await eventually(() => project.corrections.list()).toMatchObject([
    { use: ["DEC-004"], status: "applied" },
    { use: ["edits"], status: "applied" },
  ]);
  expect(files()).toEqual({ "db.txt": "postgres\n", "port.txt": "8080\n" });
});

test("a removal that meets a hand edit offers markers, in its preview or else when it fails", async () => {
  const { folder, turn, edit, files } = await recording({});
  await turn("Add a cache", { "cache.txt": "cache\n" });
  await turn("Add a logo", { "logo.txt": "logo\n" });
  const { page, button, region, guidance, begin, shows } = await visit(folder);

  await begin("DEC-002", "Remove");
  const renewed = page.waitForResponse((it) => it.request().postData()?.includes("No cache"));
  await guidance.fill("No cache");
  await renewed;
  await shows(region("Impact"), "low risk");
  edit({ "cache.txt": "my cache\n" });
  await button("Run correction").click();
  await shows(region("Work").getByRole("alert"), "cache.txt");
  await button("Retry with conflict markers").click();
  await shows(region("Work"), "Corrected");

  edit({ "logo.txt": "my logo\n" });
  await begin("DEC-003", "Remove");
  await shows(region("Impact"), "medium risk");
  expect(await region("Correction").innerText()).toMatch(
    /logo\.txt do not merge.*conflict markers\./,
  );
  await guidance.fill("No logo");
  await button("Run with conflict markers").click();
  await shows(region("History"), "Remove DEC-003 · in force");
  expect(files()).toEqual({ "cache.txt": "my cache\n", "logo.txt": "my logo\n" });
});

test("typed guidance is kept until it is discarded or has run", async () => {
  const { folder, agents, plan_id } = await todoProject();
  await agents("plan", "run", "Other work", "--actor", TODO_ACTOR, "--steps", "1");
  const { page, server, button, region, guidance, begin, shows } = await visit(folder);
  const open = (name) => region("Plans").getByRole("button", { name }).click();
  const holds = (text) => eventually(() => guidance.inputValue()).toBe(text);
  const unsent = region("Unsent guidance");
  await open(/^Build a todo API/);

  await begin("DEC-002", "Redo");
  await guidance.fill("Keep it async");
  await button("Django").click();
  await button("Bottle").click();
  const text = "Keep it async\nUse Bottle instead of Flask";
  await holds(text);
  await page.keyboard.press("Escape");
  await holds(text);
  await begin("DEC-004", "Fix");
  await shows(region("Correction"), "Correct DEC-004");
  await holds(text);

  await open(/^Other work/);
  await open(/^Build a todo API/);
  await page.reload();
  await shows(unsent, "Keep it async");
  await begin("DEC-004", "Fix");
  await holds(text);
  expect(await unsent.count()).toBe(0);

  // As another tab would. It replaces this draft's target too.
  await server.ask("/api/job", { body: frameworkJob(plan_id) });
  await shows(region("Work"), "Corrected");
  await holds(text);
  await page.getByRole("button", { name: /^Correct DEC-\d+ instead$/ }).click();
  await holds(text);
  await page.getByRole("radio", { name: "Remove" }).check();
  await button("Run correction").click();
  await region("History")
    .getByRole("button", { name: /Keep it async.*in force/ })
    .waitFor();
  await region("Correction").waitFor({ state: "detached" });
  expect(await unsent.count()).toBe(0);

  await begin("DEC-003", "Add");
  await holds("");
  await guidance.fill("A notice");
  await button("Close", region("Correction")).click();
  await button("Continue").click();
  await holds("A notice");
  await button("Close", region("Correction")).click();
  await button("Discard").click();
  await begin("DEC-003", "Add");
  await holds("");
});

test("a small window keeps the field and the cost in sight, and a slow preview says so", async () => {
  const { folder } = await todoProject();
  const { page, region, guidance, begin, shows } = await visit(folder, {
    viewport: { width: 700, height: 560 },
  });
  const bar = region("Correction").locator("footer");
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/preview?*", (route) => released.then(() => route.continue()));

  await begin("DEC-002", "Redo");
  await shows(bar, "Working out the preview…");
  release();
  await guidance.fill("Use Django");
  const cost = bar.getByText("3 steps, about 6 credits");
  expect([await isInSight(cost), await isInSight(guidance)]).toEqual([true, true]);
});

test("with long paths, a row keeps the ID of its reason, and the form has all of it", async () => {
  const path = `${"a-rather-long-folder/".repeat(8)}settings.ts`;
  const { folder, turn } = await recording({});
  await turn("Add settings", { [path]: "one\n" });
  await turn("Change them", { [path]: "two\n" });
  const { region, row, begin } = await visit(folder);
  await begin("DEC-002", "Remove");
  const whole = region("Impact").getByText(`DEC-003 has an edit of ${path} that needs DEC-002's`);
  await whole.evaluate((it) => it.scrollIntoView({ block: "center" }));
  expect(await isInSight(whole)).toBe(true);
  expect(await whole.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  expect(await isInSight(row("DEC-003").getByText("that needs DEC-002's", { exact: true }))).toBe(
    true,
  );
});
