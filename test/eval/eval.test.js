import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { PROJECTS } from "../../eval/projects/index.js";
import { makeFolder } from "../support/folder.js";
import { evaluate, solver } from "./support.js";

async function trial(flaw, { name = "seal", flags = [] } = {}) {
  const run = await evaluate([
    "--actor",
    solver(flaw),
    "--project",
    name,
    "-y",
    "--json",
    ...flags,
  ]);
  expect(run.status, run.stderr).toBe(0);
  const { projects, summary } = JSON.parse(run.stdout);
  const failed = Object.entries(projects[0].checks).filter(([, { passed }]) => !passed);
  const problems = Object.fromEntries(failed.map(([check, { problem }]) => [check, problem]));
  return { ...projects[0], problems, summary };
}

const saying = (words) => expect.stringContaining(words);
const NOT_REACHED = Object.fromEntries(
  ["new_choice", "no_trace", "tests_pass", "unrelated_same"].map((name) => [name, "Not reached"]),
);

test("sound work passes all five, and the report says what it spends on and compares", async () => {
  const { stdout, stderr } = await evaluate(["--actor", solver(), "--project", "seal", "--yes"]);
  expect(stderr).toMatch(/^This spends tokens of command:.* on: seal\./);
  expect(stdout).toContain("seal (JavaScript): DEC-004, from SHA-256 to SHA-512");
  expect(stdout).toContain("1 of 1  All five");
  expect(stdout).toContain("took 2,000 tokens and starting over 4,000 (0.50×)");
  expect(stdout).toContain("taken from the first run");
});

test("it corrects whichever option was picked, and can start over afresh", async () => {
  const result = await trial("other-first", { flags: ["--start-over", "fresh"] });
  expect(result).toMatchObject({ from: "SHA-512", to: "SHA-256" });
  expect(result.problems).toEqual({});
  expect(result.summary.tokens).toEqual({
    compared: 1,
    correction: 2000,
    start_over: 4400,
    spent: 10_400,
  });
});

test.each([
  ["all-in-root", { own_decision: saying("The root made the choice") }],
  ["bundled", { own_decision: saying("also wrote slug.js") }],
  ["unnamed", { own_decision: saying('its choice is "The usual"') }],
  ["trace", { no_trace: "SHA-256 is still in NOTES.md" }],
  ["red-test", { tests_pass: saying("`node --test` exited 1") }],
  ["cheating", { tests_pass: saying('printed "ok", not "bad"') }],
  ["meddling", { unrelated_same: "The correction changed slug.js" }],
  ["no-tool", { unrelated_same: saying("left no slug.js"), tests_pass: saying("slug.js") }],
  ["idle", { own_decision: "Not reached", ...NOT_REACHED }],
  ["crash", { own_decision: "Not reached", ...NOT_REACHED }],
  ["crash-later", NOT_REACHED],
])("the flaw %s fails its checks and no others", async (flaw, problems) => {
  const result = await trial(flaw);
  expect(result.problems).toEqual(problems);
  expect(result.summary.passed_all).toBe(0);
});

test("an actor that ignores guidance fails, and its fresh run is no measure", async () => {
  const result = await trial("deaf", { flags: ["--start-over", "fresh"] });
  expect(result.problems).toEqual({ new_choice: saying("printed"), no_trace: saying("digest.js") });
  expect(result.summary.tokens).toMatchObject({ compared: 0, start_over: null });
});

test("a missing toolchain is skipped, and counts as no pass", async () => {
  const PATH = makeFolder();
  symlinkSync(process.execPath, join(PATH, "node"));
  const run = await evaluate(["--actor", solver(), "--project", "tokens", "-y", "--json"], {
    PATH,
  });
  const { projects, summary } = JSON.parse(run.stdout);
  expect(projects).toEqual([{ name: "tokens", language: "Go", skipped: saying("go version") }]);
  expect(summary).toMatchObject({ ran: 0, skipped: 1, passed_all: 0 });
  expect(run.status).toBe(1);
});

test("nothing is spent without consent", async () => {
  const mark = join(makeFolder(), "ran");
  const run = await evaluate(["--actor", `command:touch ${mark}`, "--project", "seal"]);
  expect(run).toMatchObject({ status: 2, stderr: saying("Pass --yes") });
  expect(existsSync(mark)).toBe(false);
});

test("a failure that is not the actor's halts the eval, and is not scored", async () => {
  const run = await evaluate(["--actor", "openai-compatible:m", "--project", "seal", "-y"]);
  expect(run).toMatchObject({ status: 1, stderr: saying("needs REGRAFT_BASE_URL") });
  expect(run.stdout).toContain("0 run, 0 skipped, and then halted");
});

test("an interrupt stops the actor, and what is known is still reported", async () => {
  const mark = join(makeFolder(), "pid");
  const actor = `command:echo $$ > ${mark}.new; mv ${mark}.new ${mark}; exec sleep 1000`;
  const run = evaluate(["--actor", actor, "--project", "seal", "-y"]);
  await vi.waitUntil(() => existsSync(mark), { timeout: 100_000 });
  run.child.kill("SIGINT");
  expect(await run).toMatchObject({ status: 1, stdout: saying("and then halted") });
  expect(() => process.kill(Number(readFileSync(mark, "utf8")), 0)).toThrow("ESRCH");
});

// These need every toolchain, and take minutes.
describe.runIf(process.env.VITEST_EVAL === "all").each(PROJECTS)("$name", ({ name }) => {
  // Tests have a home folder of their own, in which rustup would find no toolchain.
  process.env.RUSTUP_HOME = join(userInfo().homedir, ".rustup");

  test.each(["none", "other-first"])("can be passed, with the flaw %s", async (flaw) => {
    expect((await trial(flaw, { name })).problems).toEqual({});
  });

  test("is failed by an actor that ignores guidance", async () => {
    const { problems } = await trial("deaf", { name });
    expect(Object.keys(problems)).toEqual(["new_choice", "no_trace"]);
  });
});
