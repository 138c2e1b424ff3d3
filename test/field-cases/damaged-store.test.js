// Each damage is named by `doctor`, and the mend that it gives is run as printed.
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { AS_USER, run } from "../connect/user.js";
import { AGENTS, agentsIn, ROOT } from "../support/cli.js";
import { git, makeFolder, writeFiles } from "../support/folder.js";

const ACTOR = `command:echo '{"choice": "Done"}'`;

/** In a process of its own, at whose end all of the database is in its one file. */
async function addPlan(folder, text) {
  const actor = ACTOR.replace(":", `:echo ${text} > a.txt; `);
  expect((await agentsIn(folder)("plan", "run", "goal", "--actor", actor)).status).toBe(0);
}

/** A project with one plan and a backup of its store, at a path that a shell must have quoted. */
async function backedUp(text = "of the plan") {
  const folder = join(makeFolder(), "Ann's $project");
  writeFiles(folder, { "own.txt": text });
  git(folder, "init");
  await addPlan(folder, text);
  const [store, backup, cache] = [join(folder, ".git/regraft"), makeFolder(), makeFolder()];
  cpSync(store, backup, { recursive: true });
  const env = {
    ...process.env,
    REGRAFT_ACTOR: ACTOR,
    REGRAFT_SHELL: "off",
    XDG_CACHE_HOME: cache,
    XDG_CONFIG_HOME: makeFolder(),
  };
  const call = (words, input) => run([...AS_USER, ...words], { cwd: folder, env, input });
  const agents = async (...args) =>
    JSON.parse((await call([process.execPath, AGENTS, ...args, "-f", "json"])).stdout);
  const problems = async () =>
    (await agents("doctor")).checks.filter(({ status }) => status !== "ok");
  return {
    ...{ folder, store, env, agents, problems, database: join(store, "store.db") },
    hook: (event) => call([process.execPath, AGENTS, "hook", "claude"], JSON.stringify(event)),
    objects: () => readdirSync(join(store, "objects.git/objects"), { recursive: true }).sort(),
    restore: (name) => cpSync(join(backup, name), join(store, name), { recursive: true }),
    /** Expects this one problem, and gives its hint. */
    async names(name, message) {
      const found = await problems();
      expect(found).toMatchObject([{ name, message: expect.stringMatching(message) }]);
      return found[0].hint;
    },
    async follow(hint) {
      const agentsAs = `agents() { "${process.execPath}" "${AGENTS}" "$@"; }`;
      const ran = await call(["/bin/sh", "-c", `${agentsAs}; ${/`(.*?)`/.exec(hint)[1]}`]);
      expect(ran.status, ran.stderr).toBe(0);
      expect(await problems()).toEqual([]);
    },
  };
}

test.each([
  ["empty", (file) => truncateSync(file), /is empty/],
  ["cut to a byte", (file) => truncateSync(file, 1), /is cut short/],
  ["cut short", (file) => truncateSync(file, 10_000), /is cut short, at 10000 bytes/],
  ["missing", (file) => rmSync(file), /is missing/],
  [
    "another store's",
    async (file) => cpSync((await backedUp("other")).database, file),
    /another store/,
  ],
  [
    "another program's",
    (file) => {
      rmSync(file);
      const database = new DatabaseSync(file);
      database.exec("CREATE TABLE notes (text)");
      database.close();
    },
    /none of Regraft's tables/,
  ],
])(
  "case 60: a database that is %s is named, and nothing is written over it",
  async (_, spoil, message) => {
    const it = await backedUp();
    await spoil(it.database);
    const state = () => [it.objects(), existsSync(it.database) && readFileSync(it.database, "hex")];
    const before = state();

    expect(await it.names("database", message)).toMatch(/^Restore it from a backup/);
    for (const args of [["gc"], ["plan", "new", "goal"]]) {
      expect((await it.agents(...args)).error).toMatchObject({
        code: "store_failed",
        message: expect.stringMatching(message),
      });
    }
    const { stdout } = await it.hook({
      session_id: "one",
      hook_event_name: "UserPromptSubmit",
      prompt: "Go",
    });
    expect(JSON.parse(stdout).systemMessage).toMatch(message);
    expect(state()).toEqual(before);

    it.restore("store.db");
    expect(await it.problems()).toEqual([]);
    expect((await it.agents("plan", "diff")).patch).toContain("+of the plan");
  },
);

test("case 60: a store of 0.1.0 has no mark, and is kept from gc all the same", async () => {
  const it = await backedUp();
  const before = it.objects();
  rmSync(join(it.store, "objects.git/database.json"));
  cpSync((await backedUp("other")).database, it.database);
  await it.names("objects", /different stores/);
  expect((await it.agents("gc")).error.code).toBe("missing_object");

  // That version put a new database in the place of a lost one.
  const fresh = makeFolder();
  const program = `await (await import("${join(ROOT, "dist/index.mjs")}")).openProject(".").then((it) => it.close())`;
  await run([process.execPath, "--input-type=module", "-e", program], { cwd: fresh });
  cpSync(join(fresh, ".regraft/store.db"), it.database);
  await it.names("database", /never held a plan/);
  expect((await it.agents("gc")).error.code).toBe("store_failed");

  truncateSync(it.database);
  const hint = await it.names("database", /is empty/);
  expect(it.objects()).toEqual(before);
  await it.follow(hint);
  expect((await it.agents("plan", "run", "goal")).live_decisions).toBe(1);
});

test("case 60: with an older copy of the database, gc waits until the user accepts it", async () => {
  const it = await backedUp();
  await addPlan(it.folder, "of a later plan");
  it.restore("store.db");
  const before = it.objects();
  const hint = await it.names("database", /older copy, which lacks the last 1 decision/);
  expect((await it.agents("gc")).error.code).toBe("store_failed");
  expect(it.objects()).toEqual(before);
  await it.follow(hint);
  expect((await it.agents("gc")).error).toBeUndefined();
});

test("case 61: a missing objects.git is named, and not taken for a missing git", async () => {
  const it = await backedUp();
  rmSync(join(it.store, "objects.git"), { recursive: true });
  expect(await it.names("objects", /objects.git is missing/)).toMatch(/^Restore that folder/);
  for (const args of [["gc"], ["plan", "diff"], ["plan", "new", "goal"]]) {
    expect((await it.agents(...args)).error.message).toMatch(/objects.git is missing/);
  }
  it.restore("objects.git");
  expect(await it.problems()).toEqual([]);
});

test.each([
  ["HEAD", null],
  ["refs", null],
  ["config", "[cor"],
])("case 61: gc mends an objects.git with a broken %s", async (name, contents) => {
  const it = await backedUp();
  writeFiles(it.store, { [`objects.git/${name}`]: contents });
  expect((await it.agents("plan", "diff")).error.hint).toContain("agents doctor");
  await it.follow(await it.names("objects", `is damaged in ${name},`));
  expect((await it.agents("plan", "diff")).patch).toContain("+of the plan");
});

test("case 61: a queue file that is half written is named, and does not stop gc", async () => {
  const it = await backedUp();
  writeFiles(it.store, { "captures/worktrees/other/1-1.look.json": '{"event": {"ty' });
  expect((await it.agents("gc")).error).toBeUndefined();
  await it.follow(await it.names("work", /1-1.look.json is half written/));
});

test.each([
  ["cache", ({ env }) => env.XDG_CACHE_HOME],
  ["cache", ({ env }) => join(env.XDG_CACHE_HOME, "regraft/checkouts/store/1")],
  ["disk", ({ store }) => join(store, "cache")],
  ["disk", ({ store }) => join(store, "objects.git/objects")],
])("case 61: a read-only folder is named by the check %s (%#)", async (name, pathOf) => {
  const it = await backedUp();
  mkdirSync(pathOf(it), { recursive: true });
  chmodSync(pathOf(it), 0o500);
  await it.follow(await it.names(name, /is read-only/));
  expect((await it.agents("plan", "run", "goal")).live_decisions).toBe(1);
});

test("case 61: broken settings are named with the file that holds them", async () => {
  const it = await backedUp();
  writeFiles(it.env.XDG_CONFIG_HOME, { "regraft/settings.json": '{"jobs": "many"}' });
  await it.follow(await it.names("settings", /"jobs" in .*regraft.settings.json must be/));
  const file = join(it.store, "settings.json");
  for (const spoil of [() => writeFileSync(file, '{"jobs"'), () => mkdirSync(file)]) {
    spoil();
    expect(await it.names("settings", /settings.json (is not valid|cannot be read)/)).toMatch(
      /delete that file/,
    );
    rmSync(file, { recursive: true });
  }
  expect(await it.problems()).toEqual([]);
});
