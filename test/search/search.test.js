import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { removeAll } from "../../src/system/folder-tree.js";
import { bundleFile, pushedWork, teammate } from "../sharing/team.js";
import { agentsIn } from "../support/cli.js";
import { git } from "../support/folder.js";
import { open } from "../support/project.js";
import { recording } from "../support/recording.js";

const storeOf = ({ folder }) => join(folder, ".git/regraft");
const indexOf = (work) => join(storeOf(work), "cache/search", work.plan_id);
const tasks = async ({ project }, words, options) =>
  (await project.plans.search(words, options)).map(({ task }) => task);

/** The files under a folder that hold some text. */
const holding = (folder, text) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path).includes(text));

async function decide(work, files, input) {
  work.edit(files);
  return work.project.plans.record(input);
}

describe("ranking", () => {
  test("a name finds the turn that introduced it before those that use or discuss it", async () => {
    const work = await recording({ "page.py": "start\n" });
    const filler = Array.from({ length: 500 }, (_, n) => `line_${n} = ${n}\n`).join("");
    await work.turn("Add a template", {
      "a.html": "</body></html>\n",
      "a.py": "raw_body_html = 1\n",
    });
    await work.turn("Render the page", { "page.py": `start\n${filler}body_html = render()\n` });
    await work.turn("Escape body_html", { "b.py": "escape(body_html, body_html)\n" });
    await work.turn("Port it", { "c.js": "const bodyHtml = 1;\n" });

    const found = await work.project.plans.search("body_html");
    expect(found.map(({ task }) => task)).toEqual([
      "Render the page",
      "Escape body_html",
      "Port it",
      "Add a template",
    ]);
    expect(found[0].matches).toEqual([
      { field: "line", path: "page.py", text: "body_html = render()", words: ["body_html"] },
    ]);
    expect(found[3].matches[0].words).toEqual(["raw_body_html"]);
  });

  test("a task comes before a reply, and that before code, however large its change", async () => {
    const work = await recording();
    const large = Array.from({ length: 3000 }, (_, n) => `row ${n}\n`).join("");
    await decide(work, { "a.js": "storage\n" }, { task: "Add a script" });
    await decide(work, { "b.txt": large }, { task: "Choose how todos are stored" });
    await decide(work, {}, { task: "Explain it", rationale: "Storage, storage, storage." });
    expect(await tasks(work, "storage")).toEqual([
      "Choose how todos are stored",
      "Explain it",
      "Add a script",
    ]);
    expect(await tasks(work, "storage", { limit: 1 })).toHaveLength(1);
  });
});

test("each kind of text is found, with where it matched, and nothing typed is syntax", async () => {
  const work = await recording({ "old.txt": "inherited\n" });
  await work.start("Make it faster");
  work.edit({ "src/cacheLayer.ts": "class HTTPServerPool {}\r\n", "old.txt": null });
  work.edit({ "moved.txt": "inherited\n", "yarn.lock": "leftpad\n" });
  await work.end(`Added a cache.\n${"Some more words. ".repeat(400)}It evicts by age.`);
  await decide(
    work,
    {
      "i18n.txt":
        "使用SQLite存储待办事项\nCafe\u0301 Straße\nХранение задач\n데이터베이스를 선택\nデータベースを選ぶ\n",
    },
    { task: "Translate", choice: "NOT gettext", rationale: "Too heavy", alternatives: ["Fluent"] },
  );
  const where = async (words) =>
    (await work.project.plans.search(words)).flatMap(({ decision_id, matches }) =>
      matches.map(({ field, words }) => `${decision_id} ${field} ${words}`),
    );
  for (const [words, ...expected] of [
    ["FAST", "DEC-002 task faster"],
    ["eviction", "DEC-002 reply evicts"],
    ["layer", "DEC-002 path cacheLayer"],
    ["src/cacheLayer.ts", "DEC-002 path src/cacheLayer.ts"],
    ["server_pool", "DEC-002 line HTTPServerPool"],
    ["http-server", "DEC-002 line HTTPServerPool"],
    ["turn 1", "DEC-002 turn claude turn 1"],
    ["dec-3", "DEC-003 id DEC-003"],
    ["heavy fluent", "DEC-003 rationale heavy", "DEC-003 alternative Fluent"],
    ["存储", "DEC-003 line 存储"],
    ["项", "DEC-003 line 项"],
    ["用sqlite存", "DEC-003 line 用SQLite存"],
    ["데이터베이스", "DEC-003 line 데이터베이스"],
    ["ベース", "DEC-003 line ベース"],
    ["cafe STRASSE", "DEC-003 line Café,Straße"],
    ["хранен", "DEC-003 line Хранение"],
    ["NOT gettext", "DEC-003 choice NOT,gettext"],
    ['"gettext* (', "DEC-003 choice gettext"],
    ["储存"],
    ["title:gettext"],
    ["gettext OR zebra"],
    ["* ^ \0"],
    ["inherited"],
    ["leftpad"],
  ]) {
    expect(await where(words), words).toEqual(expected);
  }

  const piece = fc.constantFrom(..."\"'*^:(){}+-_ .存储a1\ud800", "NEAR", "cache", "turn", "it");
  const texts = fc.sample(fc.array(piece, { minLength: 1 }), { seed: 1, numRuns: 150 });
  for (const words of texts.map((pieces) => pieces.join("")).filter((text) => text.trim())) {
    for (const { matches } of await work.project.plans.search(words))
      expect(matches, words).not.toEqual([]);
  }
  await expect(tasks(work, " ")).rejects.toThrow("blank");
  await expect(tasks(work, "a ".repeat(600))).rejects.toThrow("over 1000");
  await expect(tasks(work, "a", { limit: 0 })).rejects.toThrow("limit");
});

test("it follows new turns, a correction in place and its undo, as a new index would", async () => {
  const work = await recording();
  const { plans } = work.project;
  await work.turn("Add the model", { "model.py": "due_date = 1\n" });
  expect(await tasks(work, "due_date")).toEqual(["Add the model"]);
  await work.turn("Add the view", { "view.py": "show(due_date)\n" });
  const ids = async (words, all) => {
    const found = await plans.search(words, { all });
    return found.map(({ decision_id }) => decision_id);
  };
  expect(await ids("due_date")).toEqual(["DEC-002", "DEC-003"]);

  work.edit({ "model.py": "dead_line = 1\n", "view.py": "show(dead_line)\n" });
  const { new_decisions } = await work.correct("Add the model", "Rename it", { use: "edits" });
  expect(await ids("dead_line")).toEqual([new_decisions[0], "DEC-003"]);
  expect(await ids("due_date")).toEqual([]);
  expect(await ids("due_date", true)).toEqual(["DEC-002"]);
  const { stdout } = await agentsIn(work.folder)("plan", "search", "due_date");
  expect(stdout).toMatch(/Only superseded.*agents plan search --all due_date/s);

  await plans.undo();
  expect(await ids("due_date")).toEqual(["DEC-002", "DEC-003"]);
  const kept = await plans.search("add", { all: true });
  removeAll(indexOf(work));
  expect(await plans.search("add", { all: true })).toEqual(kept);
});

test("a plan from elsewhere is searched, also after more of it has arrived", async () => {
  const { home, origin } = await pushedWork();
  const other = await teammate(origin);
  const send = async () => {
    const file = bundleFile();
    await home.plans.exportBundle(file);
    return other.plans.importBundle(file);
  };
  const { plan_id } = await send();
  expect(await tasks(other, "cache.txt", { plan_id })).toEqual(["cache"]);
  await home.remove("cache");
  await home.turn("more", { "more.py": "body_html = 1\n" });
  await send();
  expect(await tasks(other, "cache.txt", { plan_id })).toEqual([]);
  expect(await tasks(other, "body_html", { plan_id })).toEqual(["more"]);
});

test("only a search writes the index, a broken one is made anew, and searches can overlap", async () => {
  const work = await recording();
  await work.turn("Add the model", { "model.py": "due_date = 1\n" });
  expect(existsSync(indexOf(work))).toBe(false);
  const projects = [work.project, await open(work.folder), await open(work.folder)];
  expect(await Promise.all(projects.map((project) => tasks({ project }, "due")))).toEqual(
    Array(3).fill(["Add the model"]),
  );
  for (const name of readdirSync(indexOf(work)))
    writeFileSync(join(indexOf(work), name), "garbage ".repeat(1000));
  expect(await tasks(work, "due")).toEqual(["Add the model"]);
  expect(holding(indexOf(work), "garbage")).toEqual([]);
});

test("a secret in a file is neither found nor kept, and a deleted plan leaves no text", async () => {
  const work = await recording();
  const key = `ghp_${"a1B2".repeat(9)}`;
  await work.turn("Add the zanzibar client", { "client.py": `zanzibar_token = "${key}"\n` });
  const [{ matches }] = await work.project.plans.search("zanzibar_token");
  expect(matches[0].text).toBe('zanzibar_token = "[masked]"');
  expect(await tasks(work, key)).toEqual([]);
  expect(holding(storeOf(work), key)).toEqual([]);

  expect(holding(indexOf(work), "zanzibar")).not.toEqual([]);
  await work.project.plans.archive(work.plan_id);
  await work.project.plans.delete(work.plan_id);
  expect(holding(storeOf(work), "zanzibar")).toEqual([]);
});

test("the start of a commit's ID finds its decisions, recorded or imported", async () => {
  const work = await recording({ a: "a\n" });
  await work.turn("Add the model", { "model.py": "due_date = 1\n" });
  git(work.folder, "add", "--all");
  git(work.folder, "commit", "-m", "Commit the model");
  const commit = git(work.folder, "rev-parse", "HEAD").trim();
  expect(await tasks(work, commit.slice(0, 7))).toEqual(["Add the model"]);
  await work.project.plans.import("HEAD~..HEAD");
  const [best] = await work.project.plans.search(commit.slice(0, 5).toUpperCase());
  expect(best).toMatchObject({
    task: "Commit the model",
    matches: [{ field: "commit", text: commit }],
  });
});
