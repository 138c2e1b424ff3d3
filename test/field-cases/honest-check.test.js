// A check that is said to have passed or failed would do the same for the user.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentsIn, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { chooses, planned } from "../support/planned.js";
import { idsByTask, open, scriptedActor, split } from "../support/project.js";
import { recording } from "../support/recording.js";
import { eventually, frameworkJob, serving } from "../ui/serving.js";

const IGNORED = { ".gitignore": "node_modules/\n" };
const manifest = (dependencies) =>
  JSON.stringify({ scripts: { test: "node app.js" }, dependencies });
const SLIPPED = { "node_modules/pad/index.js": "", "app.js": 'require("pad");\n' };
const NODE = { setup: "mkdir node_modules", verify: "node app.js" };

/** Commands that note each time that they run. */
function counting(commands) {
  const log = join(makeFolder(), "log");
  let seen = 0;
  return {
    commands: Object.fromEntries(
      Object.entries(commands).map(([name, text]) => [name, `echo ${name} >> ${log}; ${text}`]),
    ),
    ran() {
      const names = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
      const fresh = names.slice(seen);
      seen = names.length;
      return fresh;
    },
  };
}

/** A recorded project whose turn "app" wrote app.js. Its actor writes `written` in each step. */
async function recorded(written, files = {}) {
  const work = await recording({ ...IGNORED, "app.js": "// none\n", ...files });
  await work.turn("app", { "app.js": "// first\n" });
  const requests = [];
  const actor = {
    step(request, { folder }) {
      requests.push(request.kind);
      writeFiles(folder, written);
      return { choice: "second" };
    },
  };
  const correct = (input, options) => work.correct("app", "Again", input, { actor, ...options });
  const start = async () =>
    work.project.corrections.start({
      target_decision_id: (await idsByTask(work.project)).app,
      guidance: "Again",
    });
  return { ...work, actor, requests, correct, start };
}

const LACKS_PAD = {
  status: "failed",
  verify: "failed",
  error_message: expect.stringContaining("Cannot find module 'pad'"),
};

describe("case 52: a package that is in node_modules and in no manifest fails the check", () => {
  test("of a run, and of its resume", async () => {
    const project = await open(makeRepository(IGNORED));
    const slips = { write: SLIPPED };
    const actor = scriptedActor({ goal: slips, "Make `node app.js` pass": slips });
    const failure = { code: "verify_failed", message: LACKS_PAD.error_message };
    await expect(project.plans.run("goal", { actor, ...NODE })).rejects.toMatchObject(failure);
    await expect(project.plans.resume(undefined, { actor })).rejects.toMatchObject(failure);
  });

  test.each(["rebuild", "in-place"])("of a correction (%s), and of its retry", async (strategy) => {
    const { correct, project, actor } = await recorded(SLIPPED);
    const result = await correct({ strategy }, NODE);
    expect(result).toMatchObject({ ...LACKS_PAD, strategy });
    expect(await project.corrections.retry(result.correction_id, { actor })).toMatchObject(
      LACKS_PAD,
    );
  });

  test("of edits that are used, and of its retry", async () => {
    const { correct, project, edit } = await recorded({});
    edit(SLIPPED);
    const result = await correct({ use: "edits" }, NODE);
    expect(result).toMatchObject(LACKS_PAD);
    expect(await project.corrections.retry(result.correction_id)).toMatchObject(LACKS_PAD);
  });

  test("of a correction in the chat", async () => {
    const { project, edit, start } = await recorded({});
    await start();
    edit(SLIPPED);
    expect(await project.corrections.finish("second", NODE)).toMatchObject(LACKS_PAD);
  });

  test.each([
    ["added", "node_modules/pad.js", ["verify", "setup", "verify"]],
    ["changed", "node_modules/made.js", ["setup", "verify"]],
  ])("when an earlier check has %s it", async (_, path, runs) => {
    const { commands, ran } = counting({
      setup: "mkdir node_modules; echo > node_modules/made.js",
      verify: "sh a",
    });
    const a = ({ told = `echo pad > ${path}` }) => ({ write: { a: told } });
    const { correct } = await planned({ goal: split("a"), a }, { files: IGNORED, ...commands });
    ran();
    expect(await correct("a", `grep pad ${path}`)).toMatchObject({ verify: "failed" });
    expect(ran().slice(0, runs.length)).toEqual(runs);
  });

  test("when regenerate has installed it, and regenerate sees nothing of an actor's", async () => {
    const { correct, project } = await recorded({ ...SLIPPED, "node_modules/mine": "" });
    project.settings.set("generated", "lock");
    project.settings.set("regenerate", "test ! -e node_modules/mine && touch node_modules/pad.js");
    expect(await correct({}, NODE)).toMatchObject(LACKS_PAD);
  });
});

describe("setup runs from clean", () => {
  test("before a check is called failed, so no repair is paid for", async () => {
    const { correct, actor } = await planned(
      { goal: split("a"), a: ({ told = "old" }) => ({ write: { list: told, needs: told } }) },
      { setup: "mkdir deps; cat lis* > deps/all; true", verify: "cmp deps/all needs" },
    );
    expect(await correct("a", "new")).toMatchObject({ status: "applied", verify: "passed" });
    expect(actor.ran()).toEqual(["a"]);
  });

  test("when its Makefile has changed, so a package that was dropped is gone", async () => {
    const makefile = (name) => ({ Makefile: `deps:\n\tmkdir deps; touch deps/${name}\n` });
    const { correct } = await planned(
      { goal: split("a"), a: ({ told = "pad" }) => ({ write: makefile(told) }) },
      { setup: "make deps", verify: "test -e deps/pad" },
    );
    expect(await correct("a", "other")).toMatchObject({ verify: "failed" });
  });

  test("and no result is found twice", async () => {
    const { commands, ran } = counting({
      setup: "mkdir deps",
      verify: "touch deps/cache; ! grep bad a",
    });
    const { correct } = await planned({ goal: split("a"), a: chooses("a") }, commands);
    ran();
    await correct("a", "good");
    expect(ran()).toEqual(["verify"]);
    expect((await correct("a", "bad")).error_message).toContain("It passed before");
    expect(ran()).toEqual(["verify", "setup", "verify"]);
  });
});

test("resume does not take the pass of one check for that of another", async () => {
  const { commands, ran } = counting({ verify: "true" });
  const { project, actor } = await planned({ goal: chooses("a") }, commands);
  await project.plans.resume(undefined, { actor });
  expect(ran()).toEqual(["verify"]);
  await expect(project.plans.resume(undefined, { actor, verify: "false" })).rejects.toMatchObject({
    code: "verify_failed",
  });
});

describe("case 53: a retry keeps the flags of its correction", () => {
  const CORRECT = ["plan", "correct", "--yes", "-g", "Use Django", "DEC-002", "-f", "json"];
  const NO_DJANGO = "! grep django app.py";

  test("as the hint prints it, and then those of the last retry", async () => {
    const { agents } = await todoProject();
    const failed = await agents(...CORRECT, "--verify", NO_DJANGO, "--apply");
    const [, hinted] = /`agents (plan retry \w+)/.exec(failed.stderr.replace(/\s+/g, " "));
    const retry = async (...flags) =>
      (await agents(...hinted.split(" "), "--yes", "-f", "json", ...flags)).json;
    expect((await retry()).error_message).toContain(NO_DJANGO);
    const flag = join(makeFolder(), "flag");
    await retry("--verify", `test -e ${flag}`);
    writeFiles("/", { [flag]: "" });
    expect(await retry()).toMatchObject({ verify: "passed", apply: { error: null } });
  });

  test("its actor, and not the one that is set", async () => {
    const { correct, project } = await recorded({});
    project.settings.set("actor", "command:exit 1");
    const result = await correct({}, { actor: "command:exit 7" });
    expect((await project.corrections.retry(result.correction_id)).error_message).toMatch(
      /exited with code 7/,
    );
  });

  test("on a page that was started without them", async () => {
    const { agents, folder, plan_id } = await todoProject();
    const { correction_id } = (await agents(...CORRECT, "--verify", NO_DJANGO)).json;
    const { ask, job } = await serving(folder);
    const { previewed } = frameworkJob(plan_id);
    await ask("/api/job", { body: { kind: "retry", plan_id, correction_id, previewed } });
    await eventually(job).toMatchObject({
      result: { status: "failed", error_message: expect.stringContaining(NO_DJANGO) },
    });
  });
});

describe("case 56: a check that needs installed packages, with no setup", () => {
  const NEEDS_PAD = {
    "package.json": JSON.stringify({ scripts: { test: "node t.js" }, dependencies: { pad: "1" } }),
    "package-lock.json": "{}",
    "t.js": 'require("pad");\n',
  };
  const SET_SETUP = expect.stringContaining("`agents config set setup 'npm ci'`");
  const INSTALLS = "mkdir node_modules; touch node_modules/pad.js";

  test("stops a run before its first step, and resume goes on once there is one", async () => {
    const agents = agentsIn(makeRepository({ ...IGNORED, ...NEEDS_PAD }));
    const verify = "npm test --no-update-notifier";
    const run = await agents(
      "plan",
      "run",
      "Go",
      "--actor",
      TODO_ACTOR,
      "--verify",
      verify,
      "-f",
      "json",
    );
    expect(run.json.error).toMatchObject({ code: "verify_failed", hint: SET_SETUP });
    expect(run.stderr).not.toContain("--no-verify");
    expect((await agents("plan", "status", "-f", "json")).json.live_decisions).toBe(0);
    await agents("config", "set", "setup", INSTALLS);
    expect((await agents("plan", "resume", "-f", "json")).json.verify).toBe("passed");
  });

  test.each(["rebuild", "in-place"])(
    "stops a correction (%s) before its actor",
    async (strategy) => {
      const { correct, project, actor, requests } = await recorded(
        { "app.js": "// 2\n" },
        NEEDS_PAD,
      );
      const result = await correct({ strategy }, { verify: "node t.js" });
      expect(result).toMatchObject({ status: "failed", error_hint: SET_SETUP });
      expect(requests).toEqual([]);
      expect(
        await project.corrections.retry(result.correction_id, { actor, setup: INSTALLS }),
      ).toMatchObject({ verify: "passed" });
    },
  );

  test("is told to the chat before it edits, and to a removal in place of --no-verify", async () => {
    const { project, start, correct } = await recorded({}, NEEDS_PAD);
    project.settings.set("verify", "node t.js");
    await expect(start()).rejects.toMatchObject({ hint: SET_SETUP });
    const removal = await correct({ mode: "rollback", strategy: "rebuild" });
    expect(removal).toMatchObject({ status: "failed", error_hint: SET_SETUP });
  });

  test.each(["rebuild", "in-place"])(
    "gets no repair for a first package (%s)",
    async (strategy) => {
      const { correct, requests } = await recorded({ ...NEEDS_PAD, "app.js": 'require("pad");\n' });
      const result = await correct({ strategy }, { verify: "node app.js" });
      expect(result).toMatchObject({ ...LACKS_PAD, error_hint: SET_SETUP });
      expect(requests).toHaveLength(1);
    },
  );

  test("a check that fails and does not say why gets a warning first, and the same advice", async () => {
    const { correct } = await recorded({ "app.js": "// 2\n" }, NEEDS_PAD);
    const events = [];
    const onProgress = (event) => events.push(event);
    const result = await correct({}, { verify: "test -e node_modules", onProgress });
    const firstStep = events.findIndex(({ type }) => type === "step_started");
    expect(events.slice(0, firstStep)).toContainEqual({ type: "warning", text: SET_SETUP });
    expect(result.error_hint).toEqual(SET_SETUP);
    expect(result.error_message).not.toContain("--no-verify");
  });

  test("a setup whose program is not installed stops it too", async () => {
    const { correct, requests } = await recorded({ "app.js": "// 2\n" });
    const result = await correct({}, { setup: "no-such-tool install", verify: "true" });
    expect(result.error_message).toContain("needs no-such-tool, which is not installed");
    expect(requests).toEqual([]);
  });

  test("failing tests may be mended, and only the first correction tries the check beforehand", async () => {
    const { commands, ran } = counting({ verify: "node t.js" });
    const { correct, turn } = await recorded(
      { "app.js": "// 2\n", "new.js": "" },
      { ...NEEDS_PAD, "t.js": 'require("./new.js");\n' },
    );
    expect(await correct({}, commands)).toMatchObject({ status: "applied", verify: "passed" });
    expect(ran()).toEqual(["verify", "verify"]);
    await turn("more", { "more.txt": "" });
    expect(await correct({ mode: "append" }, commands)).toMatchObject({ verify: "passed" });
    expect(ran()).toEqual(["verify"]);
  });
});

describe("case 57: a manifest that changes in the user's folder", () => {
  const files = { "package.json": manifest({ a: "1" }), "pnpm-lock.yaml": "" };
  const INSTALL = "package.json changed, so install the packages again: `pnpm install`.";

  test("is told of by a correction and by its undo, and other files are not", async () => {
    const changed = { "package.json": manifest({ b: "1" }), "app.js": "// 2\n" };
    const { correct, project, folder } = await recorded(changed, files);
    expect((await correct({}, { verify: "true" })).apply.warnings).toEqual([INSTALL]);
    expect(readFiles(folder)).toMatchObject(changed);
    expect((await project.plans.undo()).apply.warnings).toEqual([INSTALL]);
    const other = await recorded({ "app.js": "// 2\n" }, files);
    expect((await other.correct()).apply).toMatchObject({ files: ["app.js"], warnings: [] });
  });

  test.each([
    [{ setup: "true" }, "Gemfile changed, so install the packages again: `true`."],
    [{}, "Gemfile changed, so install the packages again."],
  ])("is told of by an apply, with the setup of %j", async (options, warning) => {
    const { folder } = await planned({ goal: { write: { Gemfile: "" } } }, options);
    const agents = agentsIn(folder);
    expect((await agents("plan", "apply")).stderr).toContain(warning);
    expect((await agents("plan", "apply")).stderr).toBe("");
  });
});
