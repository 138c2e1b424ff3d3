// Each bundle-N of test/fixtures holds bundles that a release wrote, with all that it read of their
// plans. None is ever changed. `VITEST_FIXTURE=bundle-N npx vitest run sharing/bundle` adds one.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT } from "../../src/domain/sharing/records.js";
import { actorOf, FILES, makeHistory } from "../guarantees/history.js";
import { agentsIn, ROOT } from "../support/cli.js";
import { openDatabase } from "../support/database.js";
import { makeFolder, makeRepository, readFiles } from "../support/folder.js";
import { open } from "../support/project.js";
import { recording } from "../support/recording.js";
import { bundleFile, readPlan } from "./team.js";

const FIXTURES = join(ROOT, "test/fixtures");
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Exports a plan of each origin, and gives what can be read of them. */
async function exportHistory(into) {
  const project = await open(makeRepository(FILES));
  const expected = {};
  for (const [name, plan_id] of Object.entries(await makeHistory(project))) {
    await project.plans.exportBundle(join(into, `${name}.bundle`), plan_id);
    expected[name] = asJson(await readPlan(project, plan_id));
  }
  return expected;
}

async function expectWhole(folder, expected) {
  expect(Object.keys(expected)).toHaveLength(3);
  for (const [name, plan] of Object.entries(expected)) {
    const project = await open(makeFolder());
    const { plan_id } = await project.plans.importBundle(join(folder, `${name}.bundle`));
    await project.gc();
    expect(asJson(await readPlan(project, plan_id))).toMatchObject(plan);
  }
}

test.runIf(process.env.VITEST_FIXTURE?.startsWith("bundle-"))("a new fixture", async () => {
  const fixture = join(FIXTURES, process.env.VITEST_FIXTURE);
  mkdirSync(fixture);
  const expected = await exportHistory(fixture);
  writeFileSync(join(fixture, "expected.json"), JSON.stringify(expected, null, 1));
  await expectWhole(fixture, expected);
});

test("a plan of each origin arrives whole, in a folder that has nothing", async () => {
  const folder = makeFolder();
  await expectWhole(folder, await exportHistory(folder));
});

test("the newest format has a fixture", () => {
  expect(readdirSync(FIXTURES)).toContain(`bundle-${FORMAT}`);
});

describe.each(readdirSync(FIXTURES).filter((name) => name.startsWith("bundle-")))("%s", (name) => {
  const fixture = join(FIXTURES, name);

  test("opens whole", () =>
    expectWhole(fixture, JSON.parse(readFileSync(join(fixture, "expected.json")))));

  test("is worked on from where it stood, and a second import changes nothing", async () => {
    const folder = makeRepository(FILES);
    const { plans, corrections } = await open(folder);
    await plans.importBundle(join(fixture, "run.bundle"));
    await plans.redo();
    await plans.undo();
    const { correction_id } = (await corrections.list()).at(-1);
    await corrections.retry(correction_id, { actor: actorOf({ mended: true }), apply: true });
    expect(readFiles(folder)["docs.md"]).toBe("fail");

    const database = openDatabase(folder);
    const version = () => database.prepare("PRAGMA data_version").get().data_version;
    const before = version();
    expect((await plans.importBundle(join(fixture, "run.bundle"))).outcome).toBe("unchanged");
    expect(version()).toBe(before);
  });
});

test("a turn that was under way is finished by the next bundle", async () => {
  const home = await recording({ a: "a\n" });
  await home.start("work");
  home.edit({ b: "b\n" });
  await home.project.plans.record({ task: "first half" });
  const [file, mate] = [bundleFile(), await open(makeRepository({ a: "a\n" }))];
  const send = async () => {
    await home.project.plans.exportBundle(file);
    return mate.plans.importBundle(file);
  };
  expect(await send()).toMatchObject({ outcome: "new", open_decisions: 1 });
  await home.end("All done.");
  expect(await send()).toMatchObject({ outcome: "updated", open_decisions: 0 });
  expect(await readPlan(mate)).toEqual(await readPlan(home.project));
});

test("the commands take paths from where they are run, and replace no other file", async () => {
  const home = await recording({ "src/a": "a\n" });
  const agents = agentsIn(join(home.folder, "src"));
  expect((await agents("plan", "export", "--bundle", "a")).stderr).toContain("is not a plan's");
  expect(home.files()).toEqual({ "src/a": "a\n" });
  const { stdout } = await agents("plan", "export", "--bundle", "my plan");
  expect(stdout).toContain("agents plan import --bundle 'my plan'");
  expect((await agents("plan", "import", "--bundle", "my plan")).stdout).toContain("here already");
  expect((await agents("plan", "import", "--bundle", "my plan", "main..")).status).toBe(2);
  expect((await agents("plan", "import", "--bundle", "none")).stderr).toContain("is not a file");
});
