// Bundles and refs that no export would write. Each is made from a real one, with git's own commands.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { openProject } from "../../src/index.js";
import { inventory } from "../files/disk.js";
import { ROOT } from "../support/cli.js";
import { git, makeFolder, makeRepository, readFiles } from "../support/folder.js";
import { open, scriptedActor } from "../support/project.js";
import { recording } from "../support/recording.js";
import { addOrigin, bundleFile, readPlan, teammate } from "./team.js";

const GOOD = join(ROOT, "test/fixtures/bundle-1/run.bundle");

let workshop;
let good;
const run = (input, ...args) =>
  execFileSync("git", args, { cwd: workshop, input, encoding: "utf8" }).trim();
const blob = (bytes) => run(bytes, "hash-object", "-w", "--stdin");
const sha1 = (...parts) => createHash("sha1").update(Buffer.concat(parts)).digest();

beforeAll(() => {
  workshop = makeRepository();
  const [commit, ref] = git(workshop, "bundle", "unbundle", GOOD).trim().split(" ");
  good = { commit, ref, json: git(workshop, "show", `${commit}:plan.json`) };
});

/** Gives the ref of the good plan after `edit`, which may add trees by their entries or drop a file. */
function forge(edit, ref = good.ref) {
  const records = JSON.parse(good.json);
  run("", "read-tree", good.commit);
  const add = (path, bytes) =>
    run("", "update-index", "--add", "--cacheinfo", `100644,${blob(bytes)},${path}`);
  const tree = (entries) => {
    const bytes = Buffer.concat(
      entries.flatMap(([head, oid]) => [Buffer.from(`${head}\0`), Buffer.from(oid, "hex")]),
    );
    const oid = sha1(Buffer.from(`tree ${bytes.length}\0`), bytes).toString("hex");
    add(`trees/${oid}`, bytes);
    return oid;
  };
  const change = records.placements.find((it) => it.changes.length > 0).changes[0];
  const text = edit(records, { tree, change, oid: change.after.oid });
  add("plan.json", Buffer.isBuffer(text) ? text : JSON.stringify(records));
  const commit = git(workshop, "commit-tree", "-m", "Forged", run("", "write-tree")).trim();
  git(workshop, "update-ref", ref, commit);
  return ref;
}

function forged(edit) {
  const file = bundleFile();
  git(workshop, "bundle", "create", file, forge(edit));
  return file;
}

async function expectRefused(file, words, code = "invalid_bundle") {
  const folder = makeFolder();
  const project = await openProject(folder, { create: false });
  const error = await project.plans.importBundle(file).catch((thrown) => thrown);
  await project.close();
  expect(error).toMatchObject({ code, message: expect.stringMatching(words) });
  expect(inventory(folder)).toEqual(inventory(makeFolder()));
}

test.each(["../x", "/tmp/x", "a//b", ".git/config", "a/.GIT /x", ".g\u200cit/x", ".Regraft/x"])(
  "a change of %j is refused",
  (path) =>
    expectRefused(
      forged((_, { change }) => Object.assign(change, { path })),
      /changes.0.path is wrong/,
    ),
);

test.each([
  [["100644 .."], /no plan may write/],
  [["100644 git~1"], /no plan may write/],
  [["100644 .regraft"], /no plan may write/],
  [["100644 a/b"], /is damaged/],
  [["120000 a", "100644 a"], /is damaged/],
  [["104755 a"], /has the mode 104755/],
  [["40000 a"], /lacks the folder/],
])("a folder that holds %j is refused", (heads, words) =>
  expectRefused(
    forged((records, { tree, oid }) => {
      records.root.base_tree = tree(heads.map((head) => [head, oid]));
    }),
    words,
  ),
);

const live = (records) => records.placements.findLast((it) => it.status === "live" && it.parent_id);

test.each([
  [/not JSON/, () => Buffer.from("{")],
  [/lacks revision 2/, (it) => it.revisions.splice(1, 1)],
  [/which it does not hold/, (it) => it.decisions.pop()],
  [/uses an ID twice/, (it) => it.decisions.push(it.decisions[0])],
  [/back to itself/, (it) => Object.assign(live(it), { parent_id: live(it).decision_id })],
  [/one root decision/, (it) => Object.assign(live(it), { parent_id: null })],
  [/does not agree/, (it) => Object.assign(it.corrections.at(-1), { status: "applied" })],
  [/status is wrong/, (it) => Object.assign(it.corrections[0], { status: "executing" })],
  [/plans.0.id is wrong/, (it) => Object.assign(it.plans[0], { id: "../../../../x" })],
  [/not what its decisions make/, (_, { change }) => Object.assign(change, { after: null })],
  [/lacks a version/, (_, { change }) => Object.assign(change.after, { oid: "1".repeat(40) })],
])("inconsistent records are refused: %s", (words, edit) => expectRefused(forged(edit), words));

test("a newer format is refused as such", () =>
  expectRefused(
    forged(() => Buffer.from('{"format":2}')),
    /has format 2/,
    "bundle_too_new",
  ));

test("a file that is cut short, altered or no bundle is refused", async () => {
  const bytes = readFileSync(GOOD);
  const flipped = (at) => Buffer.from(bytes).fill(bytes.at(at) ^ 1, at, at + 1);
  const file = bundleFile();
  const broken = [0, 40, 100, 2000, -1].map((end) => bytes.subarray(0, end));
  for (const contents of [...broken, ...[17, 300, bytes.length - 1].map(flipped)]) {
    writeFileSync(file, contents);
    await expectRefused(file, /is refused, because it (is damaged|is not a plan's|holds no plan)/);
  }
});

test("one that is huge, or that would become so, is refused", async () => {
  const file = bundleFile();
  writeFileSync(file, "");
  truncateSync(file, 513 * 2 ** 20);
  await expectRefused(file, /limit of 512 MB/, "bundle_too_large");

  const repeating = forged((records, { tree, oid }) => {
    records.root.base_tree = tree([["100644 a", oid]]);
    for (let level = 0; level < 8; level++)
      records.root.base_tree = tree(
        [..."abcdefghij"].map((it) => [`40000 ${it}`, records.root.base_tree]),
      );
  });
  await expectRefused(repeating, /500,000 paths/, "bundle_too_large");

  // Twenty deltas of a few bytes, each of which says that it makes 128 MB.
  const delta = Buffer.of(1, 0x80, 0x80, 0x80, 0x40);
  const entry = Buffer.concat([Buffer.of(0x75), Buffer.alloc(20), deflateSync(delta)]);
  const header = `# v2 git bundle\n${good.commit} ${good.ref}\n\nPACK\0\0\0\x02\0\0\0\x14`;
  writeFileSync(file, Buffer.concat([Buffer.from(header), ...Array(20).fill(entry)]));
  await expectRefused(file, /limit of 2048 MB/, "bundle_too_large");
});

test("no actor or command arrives, not even for a retry", async () => {
  const mark = join(makeFolder(), "ran");
  const [setup, verify, actor] = ["", "", "command:"].map((it) => `${it}touch ${mark}`);
  const file = forged((records) => {
    const settings = { setup, verify, actor };
    Object.assign(records.root, { settings, last_actor: actor });
    for (const it of records.corrections) Object.assign(it, { flags: settings, ...settings });
    for (const it of records.steps) Object.assign(it, { saved: { start_tree: "x" } });
  });
  const { plans, corrections, folder } = await open(makeRepository());
  expect((await plans.importBundle(file)).actor).toBeNull();
  const { correction_id } = (await corrections.list()).at(-1);
  await expect(corrections.retry(correction_id)).rejects.toMatchObject({ code: "no_actor" });
  await corrections.retry(correction_id, { actor: scriptedActor({}) });
  expect(existsSync(mark)).toBe(false);
  expect(readFileSync(join(folder, ".git/regraft/store.db-wal")).includes(mark)).toBe(false);
});

test("the commands and output of a failed check stay at home", async () => {
  const home = await recording({ a: "a\n" }, { work: { write: { a: "c\n" } } });
  await home.turn("work", { a: "b\n" });
  const verify = "echo private-output; /opt/private/check";
  const { error_message } = await home.correct("work", "Again", {}, { verify });
  expect(error_message).toContain("private");
  const file = bundleFile();
  await home.project.plans.exportBundle(file);
  const [commit] = git(workshop, "bundle", "unbundle", file).split(" ");
  expect(git(workshop, "show", commit)).toContain("verify_failed");
  expect(git(workshop, "show", commit)).not.toContain("private");
});

test("one that takes the IDs of a local plan leaves that plan as it is", async () => {
  const home = await recording({ a: "a\n" });
  await home.turn("work", { a: "b\n" });
  const { correction_id } = await home.correct("work", "Out", { mode: "rollback" });
  const before = await readPlan(home.project, home.plan_id);
  const own = bundleFile();
  await home.project.plans.exportBundle(own);
  const [store] = /@[0-9a-f]{16}/.exec(
    git(workshop, "show", git(workshop, "bundle", "unbundle", own).split(" ")[0]),
  );
  const file = forged(({ root, corrections }) =>
    Buffer.from(
      good.json
        .replaceAll(root.id, home.plan_id)
        .replaceAll(corrections[0].id, correction_id)
        .replace(/@[0-9a-f]{16}/g, store),
    ),
  );
  expect((await home.project.plans.importBundle(file)).plan_id).not.toBe(home.plan_id);
  expect(await readPlan(home.project, undefined)).toEqual(before);
});

test("an apply writes through no symlink of the clone's", async () => {
  const home = await recording({ "out/old": "old\n" });
  await home.turn("work", { "out/new": "new\n", "out/old": "changed\n" });
  const file = bundleFile();
  await home.project.plans.exportBundle(file);
  const [outside, folder] = [makeFolder({ old: "old\n" }), makeRepository()];
  symlinkSync(outside, join(folder, "out"));
  const { plans } = await open(folder);
  await plans.importBundle(file);
  expect((await plans.apply(undefined, { markers: true })).files).toEqual([]);
  expect(readFiles(outside)).toEqual({ old: "old\n" });
});

test("a pull takes the good plans of a remote, and a push leaves a bad one as it is", async () => {
  const origin = addOrigin(makeRepository());
  git(
    workshop,
    "push",
    origin,
    forge((it) => it.revisions.splice(1, 1)),
  );
  git(workshop, "push", origin, `${good.commit}:${good.ref.replace(/1$/, "2")}`);
  git(workshop, "push", origin, `${good.commit}:refs/regraft/${"0".repeat(26)}/1`);
  const { plans } = await teammate(origin);
  const { plans: taken, refused } = await plans.pull();
  expect(taken).toHaveLength(1);
  expect(refused.map(({ message }) => message.replace(/.*because /, ""))).toEqual([
    "it holds another plan than it names.",
    "it lacks revision 2.",
  ]);
  const bad = git(origin, "rev-parse", good.ref);
  await plans.redo();
  expect(await plans.push()).toMatchObject({ outcome: "updated", warnings: [expect.any(String)] });
  expect(git(origin, "rev-parse", good.ref)).toBe(bad);
});
