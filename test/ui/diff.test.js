import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { git, makeRepository, numberedLines } from "../support/folder.js";
import { planned } from "../support/planned.js";
import { open } from "../support/project.js";
import { test, visit } from "./browser.js";
import { eventually } from "./serving.js";

/** Opens the plan's diff. `shown` gives a file's notes and lines as one text. */
async function visitDiff(folder) {
  const parts = await visit(folder);
  const { page, button, region } = parts;
  await button("Plan diff").click();
  await region("Diff").locator(".file").first().waitFor();
  const file = (path) =>
    region("Diff").locator(".file", {
      has: page.locator(".path").getByText(path, { exact: true }),
    });
  const shown = async (path) =>
    (await file(path).locator(":scope > p, .lines :is(b, code)").allTextContents()).join("");
  return { ...parts, file, shown };
}

/** A folder whose plan makes these edits. */
const edited = async (files, write) => (await planned({ goal: { write } }, { files })).folder;

test("the diff shows awkward files, and a long one in parts", async () => {
  const files = { gone: "bye\n", link: "text\n", tool: "run\n", rules: "-- a\n", key: "k\n" };
  const write = {
    'a "café" b.txt': "quoted\n",
    "with space.txt": "no newline",
    empty: "",
    gone: null,
    long: numberedLines(400),
    picture: Buffer.from([0, 1, 2]),
    rules: "++ b\n",
    windows: "one\r\ntwo\r\n",
  };
  const goal = ({ folder }) => {
    chmodSync(join(folder, "tool"), 0o755);
    chmodSync(join(folder, "key"), 0o600);
    rmSync(join(folder, "link"));
    symlinkSync("tool", join(folder, "link"));
    return { write };
  };
  const { button, shown } = await visitDiff((await planned({ goal }, { files })).folder);

  expect(await shown("gone")).toBe("-bye");
  expect(await shown('a "café" b.txt')).toBe("+quoted");
  expect(await shown("with space.txt")).toBe("+no newlineNo newline at end of file");
  expect(await shown("empty")).toBe("It is an empty file.");
  expect(await shown("link")).toBe(
    "It was a text file, and is now a symbolic link to “tool”.-text",
  );
  expect(await shown("picture")).toBe("It is a binary file of 3 bytes.");
  expect(await shown("rules")).toBe("--- a+++ b");
  expect(await shown("tool")).toBe(
    "Its permissions changed from 644 to 755, so it is now executable.",
  );
  expect(await shown("key")).toBe("Its permissions changed from 644 to 600.");
  expect(await shown("windows")).toBe("+one+two");

  expect(await shown("long")).not.toContain("line 400");
  await button("Show more (100 lines left)").click();
  await eventually(() => shown("long")).toContain("line 400");
});

test("a moved file is a rename, with only its changed line", async () => {
  const files = { "old é.txt": numberedLines(40), same: "as it was\n" };
  const write = {
    ...{ "old é.txt": null, "lib/new.txt": numberedLines(40, { 20: "twenty" }) },
    ...{ same: null, moved: "as it was\n" },
  };
  const { folder, project } = await planned({ goal: { write } }, { files });
  const { region, file, shown } = await visitDiff(folder);
  expect(await region("Diff").locator("summary").allTextContents()).toEqual([
    "old é.txt → lib/new.txtrenamed+1−1",
    "same → movedrenamed",
  ]);
  const changed = file("old é.txt → lib/new.txt").locator("[data-sign='+'], [data-sign='-']");
  expect(await changed.locator("code").allTextContents()).toEqual(["line 20", "twenty"]);
  expect(await shown("same → moved")).toBe("");
  expect((await project.plans.diff()).patch).not.toContain("rename");
});

test("a long line wraps, with its change in sight", async () => {
  const line = (middle, filler) => `${filler.repeat(9000)}${middle}${filler.repeat(9000)}\n`;
  const folder = await edited(
    { a: line("old", "x"), b: line("", "😀"), c: line("1, 2", "y ") },
    { a: line("new", "x"), b: line("😁", "😀"), c: line("3, 4", "y ") },
  );
  const { page, region, file, shown } = await visitDiff(folder);
  const marks = region("Diff").locator("[data-sign='+'] .changed");
  expect(await marks.allTextContents()).toEqual(["new", "😁", "3", "4"]);
  const pane = await region("Diff").boundingBox();
  for (const mark of await marks.all()) {
    const { x, y } = await mark.boundingBox();
    expect(x).toBeLessThan(pane.x + pane.width);
    expect(y).toBeLessThan(page.viewportSize().height);
  }
  const pieces = await file("b").locator("code span").allTextContents();
  expect(pieces.filter((text) => !text.isWellFormed())).toEqual([]);

  await file("a").getByRole("button", { name: "Show 8,840 characters" }).last().click();
  await eventually(() => shown("a")).toContain(line("new", "x").trim());
  expect(await region("Diff").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  const { width } = await file("a").locator("code").last().boundingBox();
  expect(width).toBeLessThan(pane.width);
});

test("line ends, encodings and a last newline are named", async () => {
  const latin1 = (text) => Buffer.from(text, "latin1");
  const cases = {
    ends: ["a\nb\n", "a\r\nb\r\n", "Its line ends changed from LF to CRLF."],
    both: ["a\r\nb\r\n", "a\nc\n", "Its line ends changed from CRLF to LF.a-b+c"],
    mixed: [
      "a\nb\n",
      "a\nb\r\n",
      "Its line ends are mixed. A carriage return is shown as ^M.a-b+b^M",
    ],
    latin: [
      latin1("café\n"),
      latin1("thé\n"),
      "Its text is not UTF-8, and is shown as Latin-1.-café+thé",
    ],
    recoded: [latin1("café\n"), "café\n", "Its old text is not UTF-8, and is shown as Latin-1."],
    marked: ["a\n", "\ufeffa\n", "A byte order mark was added."],
    last: ["a\n", "a", "-a+aNo newline at end of file"],
    emptied: ["a\n", "", "It was a text file, and is now an empty file.-a"],
    paged: ["a\f\u2028b\n", "c\n", "-a\f\u2028b+c"],
  };
  const column = (at) =>
    Object.fromEntries(Object.entries(cases).map(([path, it]) => [path, it[at]]));
  const { shown } = await visitDiff(await edited(column(0), column(1)));
  for (const [path, expected] of Object.entries(column(2)))
    expect(await shown(path)).toBe(expected);
});

test("a submodule is named, with its commits", async () => {
  const folder = makeRepository();
  for (const digit of ["1", "2"]) {
    git(folder, "update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},vendor`);
    git(folder, "commit", "-m", `Vendor ${digit}`);
  }
  await (await open(folder)).plans.import("HEAD~..HEAD");
  const { shown } = await visitDiff(folder);
  expect(await shown("vendor")).toBe(
    "It was a submodule at commit 11111111, and is now a submodule at commit 22222222.",
  );
});

test("a bug of the page is shown, with a way out", async () => {
  const { page, button, row, shows } = await visit((await planned({})).folder);
  await page.addInitScript(() => {
    if (sessionStorage.getItem("spoiled")) return;
    sessionStorage.setItem("spoiled", "yes");
    sessionStorage.setItem(
      "view",
      JSON.stringify({ ...JSON.parse(sessionStorage.view), search: 1 }),
    );
  });
  await row("DEC-001").waitFor();
  await page.reload();
  await shows(page.getByRole("alert"), "The page has met a bug");
  await button("Start afresh").click();
  await row("DEC-001").waitFor();
});
