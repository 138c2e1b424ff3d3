// Finding one's way: folds, the search, a decision's dependents, and the list of plans.
import { expect } from "vitest";
import { commit } from "../history/repository.js";
import { pushedWork, teammate } from "../sharing/team.js";
import { agentsIn, todoProject } from "../support/cli.js";
import { git, makeRepository, numberedLines, readFiles } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { open } from "../support/project.js";
import { recording } from "../support/recording.js";
import { test, visit } from "./browser.js";
import { eventually } from "./serving.js";

const FOLD = "DEC-003 to DEC-005: 3 turns that changed nothing";
const QUESTIONS = ["Why a cache?", "Is it bounded?", "Who evicts?"];

async function visitChat() {
  const { folder, turn } = await recording({});
  await turn("Add a cache", { "cache.txt": "cache\n" });
  for (const question of QUESTIONS) await turn(question);
  await turn("Add a logo", { "logo.txt": "logo\n" });
  const parts = await visit(folder);
  return { ...parts, agents: agentsIn(folder), turns: async () => (await parts.tasks()).slice(1) };
}

test("turns with no edit are folded as on the command line, and unfold by mouse or key", async () => {
  const { page, agents, button, row, turns, selected, shows } = await visitChat();
  const closed = ["Add a cache", FOLD, "Add a logo"];
  const opened = closed.toSpliced(2, 0, ...QUESTIONS);
  await eventually(turns).toEqual(closed);
  expect((await agents("plan", "tree", "-f", "rich")).stdout).toContain(FOLD);

  await page.getByText(FOLD).click();
  await eventually(turns).toEqual(opened);
  await row("DEC-004").click();
  await shows(page.getByRole("article"), "Is it bounded?");
  expect(await row("DEC-004").innerText()).not.toContain("child plan");
  await button(`Collapse ${FOLD}`).click();
  await eventually(turns).toEqual(closed);

  await row("DEC-002").click();
  for (const key of ["ArrowDown", "x", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await eventually(selected).toBe("DEC-003");
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await eventually(turns).toEqual(closed);
  expect(await page.locator("[role=alert], textarea").count()).toBe(0);

  await button("Expand all").click();
  await eventually(turns).toEqual(opened);
  await button("Collapse all").click();
  await eventually(turns).toEqual(closed);
});

test("a search, the selection and a preview each reach a folded turn", async () => {
  const { page, row, turns, selected, shows } = await visitChat();
  const search = page.getByRole("searchbox");
  await search.fill("bounded");
  await eventually(turns).toEqual(["Is it bounded?"]);
  await search.press("Enter");
  await eventually(selected).toBe("DEC-004");
  await search.fill("");
  await eventually(turns).toEqual(["Add a cache", FOLD, ...QUESTIONS, "Add a logo"]);

  await page.getByRole("tree").press("x");
  await shows(row("DEC-004"), "the target");
  await row("DEC-002").click();
  await eventually(turns).toEqual([
    "Add a cache",
    "DEC-003: 1 turn that changed nothing",
    "Is it bounded?",
    "DEC-005: 1 turn that changed nothing",
    "Add a logo",
  ]);
});

test("a search marks where it matched, and has one request out at a time", async () => {
  const { page, row, shows } = await visit((await todoProject()).folder);
  const asked = [];
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(/\/search\?/, async (route) => {
    asked.push(new URL(route.request().url()).searchParams.get("words"));
    await held;
    await route.continue();
  });
  await page.getByRole("searchbox").pressSequentially("import");
  await shows(page.getByRole("main"), "Searching…");
  release();
  await shows(row("DEC-002"), "added to app.py: import flask");
  await eventually(() => row("DEC-002").locator("mark").allTextContents()).toEqual(["import"]);
  await eventually(() => asked).toEqual(["i", "import"]);
});

test("an imported commit's card and `explain` name all that its removal takes", async () => {
  const folder = makeRepository({ f: numberedLines(9) });
  for (let n = 0; n <= 41; n++)
    commit(folder, `version ${n}`, { f: numberedLines(9, { 1: `v${n}` }) });
  commit(folder, "far below", { f: numberedLines(9, { 1: "v41", 9: "end" }) });
  const { plans, corrections } = await open(folder);
  await plans.import("HEAD~43..HEAD");

  const { dependents, removed_with } = await plans.explain("DEC-002");
  const { impact } = await corrections.generateDryRunReport({
    ...{ target_decision_id: "DEC-002", mode: "rollback", guidance: "No" },
  });
  expect(dependents).toEqual([
    { link: "conflict", decision_id: "DEC-003", task: "version 1", detail: "f" },
  ]);
  expect(removed_with).toHaveLength(41);
  expect(removed_with).toEqual(impact.reasons);
  const { stdout } = await agentsIn(folder)("plan", "explain", "DEC-002", "-f", "rich");
  expect(stdout).toMatch(/Dependents +DEC-003 \(conflict: f\).*\nIndirectly +DEC-004 has an edit/);

  const { button, region, row, shows } = await visit(folder);
  await row("DEC-002").click();
  await shows(region("Dependents"), "A removal takes 41 along");
  await shows(region("Dependents"), "It edits the same lines of f");
  await button("Show 35 more").click();
  await shows(region("Dependents"), "It has an edit of f that needs DEC-042's");
  expect(await region("Dependents").getByRole("listitem").count()).toBe(41);
});

test("a slow search for conflicts is cut short in `explain`, and finished in the card", async () => {
  const folder = makeRepository();
  for (let n = 0; n <= 8; n++) commit(folder, `version ${n}`, { made: `version ${n}\n` });
  const { plans } = await open(folder);
  await plans.import("HEAD~9..HEAD");
  const { partial, removed_with } = await plans.explain("DEC-002");
  expect([partial, removed_with.length]).toEqual([true, 5]);
  const agents = agentsIn(folder);
  const { stdout } = await agents("plan", "explain", "DEC-002", "-f", "rich");
  const [, command] = stdout.match(/agents (.*?) +list all/);
  const { impact } = (await agents(...command.split(" "), "-f", "json")).json;
  expect(impact.reasons).toHaveLength(8);

  const { region, row, shows } = await visit(folder);
  await row("DEC-002").click();
  await shows(region("Dependents"), "A removal takes 8 along");
});

test("plans with one goal differ by date, branch and whether they are applied", async () => {
  const { folder, project, actor } = await planned({ goal: { write: { a: "a\n" } } });
  git(folder, "switch", "-c", "second-try");
  const { plan_id } = await project.plans.run("goal", { actor });
  const { region, page } = await visit(folder, { locale: "en-US" });
  const lines = () => region("Plans").locator("small.whole").allTextContents();
  const line = (rest) => expect.stringMatching(`^\\w+ \\d+, \\d+:\\d\\d\\s.M · ${rest} · \\w{10}$`);
  await eventually(lines).toEqual([
    line("on second-try · not applied"),
    line("on main · not applied"),
  ]);
  await project.plans.apply(plan_id);
  await eventually(lines).toContainEqual(line("on second-try · applied"));
  const start = (await lines())[0].slice(-10);
  expect((await project.plans.status(start)).plan_id).toBe(plan_id);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a plan that has left the user's files says so on their return, and can be written again", async () => {
  const { folder, applied } = await planned({ goal: { write: { a: "a\n" } } });
  await applied();
  const { page, button, region, shows } = await visit(folder);
  await shows(page.getByRole("banner"), "in your files");
  git(folder, "clean", "--force");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await shows(page.getByRole("banner"), "not applied");

  await button("Apply").click();
  await shows(region("Work"), "Your files no longer have the plan's changes to a.");
  expect(readFiles(folder).a).toBeUndefined();
  await button("Write them again").click();
  await shows(page.getByRole("banner"), "in your files");
  expect(readFiles(folder).a).toBe("a\n");
});

test("a plan that was pulled says so, and so does another version of one", async () => {
  const { home, origin } = await pushedWork();
  await home.plans.push();
  const mate = await teammate(origin);
  await mate.plans.pull();
  await mate.remove("docs");
  await home.remove("log");
  await home.plans.push();
  await mate.plans.pull();
  const { region } = await visit(mate.folder);
  await eventually(() => region("Plans").locator("small.whole").allTextContents()).toEqual([
    expect.stringMatching(/^received [^·]+ · another version · not applied/),
    expect.stringMatching(/^received [^·]+ · applied/),
  ]);
});
