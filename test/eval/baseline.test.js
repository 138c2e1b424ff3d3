import { join } from "node:path";
import { expect, test } from "vitest";
import { compare } from "../../eval/comparison.js";
import { commit } from "../history/repository.js";
import { makeFolder, makeRepository } from "../support/folder.js";
import { SOLUTIONS } from "./solutions.mjs";
import { ANSWER, call, ENDED, evaluate, solver, startRelay, write } from "./support.js";

const saying = (words) => expect.stringContaining(words);
const FIX = [write("limit.txt", "600\n"), write("expected.txt", "600\n")];

/** A history whose second commit sets a limit, which the third repeats in its test. */
function makeCase(changes = {}) {
  const repository = makeRepository({ "AGENTS.md": "Be exact." });
  const add = (files) => commit(repository, `Add ${Object.keys(files)}`, files);
  const target = add({ "limit.txt": "300\n" });
  const tip = add({ "expected.txt": "300\n" });
  add({ "later.txt": "300\n" });
  const fields = {
    guidance: "--limit is now 600.",
    test: "cmp limit.txt expected.txt",
    traces: "^300",
  };
  const cases = [{ repo: "some/limits", target, tip, ...fields, ...changes }];
  const file = join(makeFolder({ "cases.json": JSON.stringify({ cases }) }), "cases.json");
  const flags = ["--cases", file, "--repo", makeRepository(), repository, "--yes"];
  return { name: `limits-${target.slice(0, 7)}`, flags };
}

async function resultsOf(running) {
  const { status, stdout, stderr } = await running;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout).comparison.results;
}

const tokensIn = (log) => log.reduce((sum, { usage }) => sum + (usage?.total_tokens ?? 0), 0);

test("the sides of a case run apart with the same tools, and are reported together", async () => {
  const [relay, { name, flags }, folder] = [await startRelay(), makeCase(), makeFolder()];
  const side = (it) =>
    evaluate([
      ...flags,
      "--relay",
      relay.port,
      "--case",
      name,
      "--side",
      it,
      "--results",
      folder,
      "--json",
    ]);
  const look = call("run_command", { command: "ls -A" });
  const shown = [
    relay.play(`${name}.regraft`, [[...FIX, ANSWER]]),
    relay.play(`${name}.told`, [[look], [...FIX, ANSWER]]),
  ];
  const [[regraft], [told]] = await Promise.all(
    ["regraft", "told"].map((it) => resultsOf(side(it))),
  );

  const logs = [relay.logOf(`${name}.regraft`), relay.logOf(`${name}.told`)];
  const passed = { failure: null, problems: { tests_pass: null, no_trace: null }, traces: [] };
  expect(regraft).toMatchObject({ ...passed, calls: 1, tokens: tokensIn(logs[0]) });
  expect(regraft).toMatchObject({ strategy: "in-place", steps: 1, forecast: { steps: 1 } });
  expect(told).toMatchObject({ ...passed, calls: 2, tokens: tokensIn(logs[1]) });
  expect(logs[1][0].request.tools).toEqual(logs[0][0].request.tools);
  expect(logs[1][0].request.messages[1].content).toBe(
    "<files>\nAGENTS.md\nexpected.txt\nlimit.txt\n</files>\n\n<conventions>\nBe exact.\n</conventions>\n\n--limit is now 600.\n\nThe tests must pass: cmp limit.txt expected.txt",
  );
  const [asRegraft, asTold] = await Promise.all(shown);
  expect([asRegraft.at(-1), asTold.at(-1)]).toEqual([ENDED, ENDED]);
  expect(asTold[1]).not.toContain(".git");

  const { stdout } = await evaluate(["--report", folder]);
  expect(stdout).toContain("in 2 calls, and passed every check in 1 of 1.");
  expect(stdout).toContain(`Ratio: ${(regraft.tokens / told.tokens).toFixed(2)}×.`);
  expect(await side("told")).toMatchObject({ status: 2, stderr: saying("already holds") });
});

test("both sides can fail the tests and leave traces, and only Regraft checks its result", async () => {
  const [relay, { name, flags }] = [await startRelay(), makeCase()];
  const broken = (limit) => [write("limit.txt", `${limit}\n`), ANSWER];
  relay.play(`${name}.regraft`, [broken(601), broken(602), broken(603)]);
  relay.play(`${name}.told`, [broken(601)]);
  const [regraft, told] = await resultsOf(evaluate([...flags, "--relay", relay.port, "--json"]));
  expect(regraft).toMatchObject({ failure: saying("verify_failed"), calls: 3, steps: 1 });
  expect(told).toMatchObject({
    problems: { tests_pass: saying("exited 1") },
    traces: ["expected.txt:1"],
  });
  expect(compare([regraft, told])).toMatchObject({ regraft: { passed: 0 }, told: { passed: 0 } });
});

test("a trace that Regraft leaves in a new file is found", async () => {
  const [relay, { name, flags }] = [await startRelay(), makeCase({ traces: "^300|old limit" })];
  relay.play(`${name}.regraft`, [[...FIX, write("notes.md", "\nThe old limit\n"), ANSWER]]);
  const [result] = await resultsOf(
    evaluate([...flags, "--relay", relay.port, "--side", "regraft", "--json"]),
  );
  expect(result).toMatchObject({ problems: { tests_pass: null, no_trace: saying("notes.md:2") } });
});

test.each([
  [{ test: "false" }, 1, "fail at its tip"],
  [{ traces: "nowhere" }, 1, "matches `traces` at its tip"],
  [{ target: "abcdef0" }, 1, "is not a first parent"],
  [{ tip: "abcdef0" }, 2, "No --repo holds abcdef0"],
  [{ traces: "(" }, 2, "It is not a file of cases"],
])("a case with %o is refused before the actor runs", async (changes, status, words) => {
  const run = await evaluate([...makeCase(changes).flags, "--actor", "command:false"]);
  expect(run).toMatchObject({ status, stderr: saying(words) });
});

test("both sides of a project start from another actor's run, and get the same checks", async () => {
  const relay = await startRelay();
  const { core } = SOLUTIONS.find(({ about }) => about === "in JavaScript");
  const fix = Object.entries(core("SHA-512")).map(([path, content]) => write(path, content));
  const shown = relay.play("seal.regraft", [[...fix, ANSWER]]);
  const built = [write(".gitignore", "built.js"), write("built.js", "sha256")];
  relay.play("seal.told", [[write("slug.js", ""), ...built, ANSWER]]);
  const flags = [
    "--relay",
    relay.port,
    "--first-actor",
    solver(),
    "--project",
    "seal",
    "-y",
    "--json",
  ];
  const running = evaluate(flags);
  const [regraft, told] = await resultsOf(running);
  expect(Object.values(regraft.problems)).toEqual([null, null, null, null]);
  expect(Object.values(told.problems)).toEqual(Array(4).fill(expect.any(String)));
  expect(told.problems.no_trace).not.toContain("built.js");
  expect(told.start).toBe(regraft.start);
  expect((await shown)[0]).toContain("node --test");
  expect(JSON.parse((await running).stdout).summary.tokens.start_over).toBe(null);
});

test("--strategy reaches the correction, and a program has steps but no calls", async () => {
  const flags = ["--actor", solver(), "--project", "seal", "-y", "--json", "--strategy"];
  const [rebuilt] = await resultsOf(evaluate([...flags, "rebuild"]));
  expect(rebuilt).toMatchObject({ strategy: "rebuild", steps: 2, calls: null, tokens: 2000 });
  const [edited] = await resultsOf(evaluate([...flags, "in-place"]));
  expect(edited.strategy).toBe("in-place");
});

test("the baseline needs a model", async () => {
  const run = await evaluate(["--actor", "claude", "--side", "told", "-y"]);
  expect(run).toMatchObject({ status: 2, stderr: saying("The baseline needs a model") });
});

test("the ratio is of the sums, over the pairs that had the same start and actor", () => {
  const pair = (name, regraft, told, other) => {
    const both = { name, start: "s", actor: "a", calls: 1, failure: null, problems: {} };
    return [
      { ...both, side: "regraft", tokens: regraft },
      { ...both, side: "told", tokens: told, ...other },
    ];
  };
  const results = [
    pair("a", 100, 100),
    pair("b", 100, 300),
    pair("c", 1, 9, { start: "t" }),
    pair("d", 1, 9, { actor: "b" }),
    pair("e", 1, null),
  ];
  expect(compare(results.flat())).toMatchObject({ compared: ["a", "b"], ratio: 0.5 });
});
