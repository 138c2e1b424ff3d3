// What the commands say of a correction is true, and is said once.
import { describe, expect, test } from "vitest";
import { outcomeWords } from "../../src/domain/correction/outcome.js";
import { agentsIn } from "../support/cli.js";
import { git } from "../support/folder.js";
import { commandsIn, expectToWork } from "../support/printed-commands.js";
import { recording } from "../support/recording.js";

const REMOVAL = ["plan", "correct", "DEC-002", "-m", "remove", "-g", "Not this"];

/** DEC-002 has set the port and made `db`, and DEC-003 has nothing to do with it. */
async function shop(script) {
  const work = await recording({ config: "port = 3000\n" }, script);
  await work.turn("port", { config: "port = 8080\n", db: "tables\n" });
  await work.turn("logo", { logo: "logo\n" });
  return { ...work, agents: agentsIn(work.folder) };
}

describe("what went and what stayed", () => {
  const script = { port: { write: { config: "port = 80\n" } }, More: { write: { more: "x\n" } } };
  const SWAPPED = "1 decision restored, 1 removed, 2 kept";
  const REMOVED = "1 decision removed, 2 kept";
  const RESTORED = "1 decision restored, 2 kept";

  test.each([
    ["redo", "rebuild", "revert", "1 decision replaced, 2 kept", SWAPPED, SWAPPED],
    ["redo", "in-place", "revert", "1 decision replaced, 2 kept", SWAPPED, SWAPPED],
    ["fix", "rebuild", "replace", "1 decision replaced, 2 kept", SWAPPED, SWAPPED],
    ["remove", "rebuild", "rollback", REMOVED, RESTORED, REMOVED],
    ["remove", "in-place", "rollback", REMOVED, RESTORED, REMOVED],
    [
      ...["add", "auto", "append", "1 decision added, 3 kept"],
      ...["1 decision removed, 3 kept", "1 decision restored, 3 kept"],
    ],
  ])("in %s by %s, its undo and its redo", async (mode, strategy, stored, ...said) => {
    const { correct, project } = await shop(script);
    const results = [
      await correct("port", "More", { mode, strategy }),
      await project.plans.undo(),
      await project.plans.redo(),
    ];
    expect(results.map(({ outcome }) => outcomeWords(outcome))).toEqual(said);
    expect(await project.corrections.list()).toMatchObject([{ mode: stored }]);
    expect((await project.plans.log()).at(-1).summary).toBe(`${stored} DEC-002: More`);
  });

  test("a placeholder that is corrected is replaced by new work", async () => {
    const { correct } = await shop(script);
    const [placeholder] = (await correct("port", "Out", { mode: "remove" })).new_decisions;
    const { outcome, new_decisions } = await correct("port", "Back", { strategy: "rebuild" });
    expect(outcome).toMatchObject({
      replaced: [{ decision_id: placeholder, by: new_decisions[0] }],
      added: [],
    });
  });
});

test("edits that do not merge are never called merged, and --markers is asked for until it is given", async () => {
  const { agents, edit, project } = await shop();
  edit({ config: "port = 9999\n", db: "my tables\n" });
  expect((await agents(...REMOVAL, "--dry-run")).stderr).toContain("needs --markers");
  expect((await agents(...REMOVAL, "--dry-run", "--markers")).stderr).not.toContain("--markers");

  const { correction_id } = (await agents(...REMOVAL, "-y", "-f", "json")).json;
  const again = await agents("plan", "retry", correction_id, "-y");
  expect(again.stderr).toContain("Add --markers");
  expect(again.stderr).not.toContain("Finished steps");

  const { stdout, stderr } = await agents("plan", "retry", correction_id, "-y", "--markers");
  const unsettled = "conflict markers in config; db kept as edited, with any removed code";
  expect(stderr).toContain(unsettled);
  expect(stdout).toContain("Corrected: 1 decision removed, 3 kept.");
  const { decisions } = await project.plans.tree();
  expect(decisions.find(({ kind }) => kind === "merge").choice).toBe(`Did not merge: ${unsettled}`);
});

test("an error does not repeat the sentence of a warning", async () => {
  const { agents, correct, turn } = await shop();
  await correct("port", "Out", { mode: "remove" }, { apply: false });
  await turn("again", { config: "port = 1\n" });
  const { stderr, json } = await agents("plan", "record", "--task", "More", "-f", "json");
  expect(json.error.message).toContain("conflict with a correction");
  expect(stderr.match(/conflict with a correction/g)).toHaveLength(1);
  expect(stderr).toMatch(/^error: .*warning above/m);
});

test("commands that ask nothing take --yes too", async () => {
  const { agents } = await shop();
  await agents(...REMOVAL, "-y");
  for (const words of ["plan undo --yes", "plan redo -y", "plan apply -y", "gc --yes"])
    expect(await agents(...words.split(" ")), words).toMatchObject({ status: 0 });
});

test("for work that was stashed, the hint pops the stash that has it", async () => {
  const { agents, folder, edit } = await shop();
  git(folder, "stash", "-u");
  edit({ config: "port = 1\n" });
  git(folder, "stash");
  const { stderr } = await agents(...REMOVAL, "-y");
  expect(commandsIn(stderr)).toEqual(["git stash pop 'stash@{1}'"]);
  const popped = await expectToWork(folder, commandsIn(stderr)[0], {});
  expect((await agentsIn(popped)(...REMOVAL, "-y")).stdout).toContain("1 decision removed");
});
