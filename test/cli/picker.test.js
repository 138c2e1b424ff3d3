import { describe, expect, test } from "vitest";
import { agentsIn, steady, todoProject } from "../support/cli.js";
import { recording } from "../support/recording.js";
import { inTerminal, noTerminal } from "../support/terminal.js";

const corrections = async (folder) =>
  (await agentsIn(folder)("plan", "corrections", "-f", "json")).json;

describe.skipIf(noTerminal)("`correct` with no decision, in a terminal", () => {
  test("finds one by a file, asks for the mode and guidance, shows the impact, and runs", async () => {
    const { folder } = await todoProject();
    const terminal = inTerminal(folder, ["plan", "correct"]);
    const screens = [];
    const answer = async (prompt, ...keys) => {
      screens.push(await terminal.shows(prompt));
      terminal.press(...keys);
    };
    await answer("DEC-005", "app.py");
    await answer("app.py█ (1 match", "Enter");
    await answer("take it out", "Enter");
    await answer("Use Django instead", "Enter");
    await terminal.shows("In your own words");
    terminal.press("Enter");
    await terminal.shows("Say it in a sentence");
    terminal.press("Use FastAPI", "Enter");
    await answer("Go ahead?", "y");
    await terminal.shows("[exit 0]");

    await expect(`${steady(screens.join("\n\n--------\n\n"))}\n`).toMatchFileSnapshot(
      "expected/picker.txt",
    );
    expect(await corrections(folder)).toMatchObject([
      { target_decision_id: "DEC-002", mode: "revert", guidance: "Use FastAPI", status: "applied" },
    ]);
  });

  test("offers a rejected alternative, and asks for nothing that a flag gave", async () => {
    const { folder } = await todoProject();
    const terminal = inTerminal(folder, ["plan", "correct", "-m", "fix", "--dry-run"]);
    await terminal.shows("DEC-005");
    terminal.press("Down", "Enter");
    await terminal.shows("Let me type it");
    terminal.press("Down", "Down", "Enter");
    expect(await terminal.shows("[exit 0]")).toContain("fix DEC-002: Use Django instead of Flask");
  });

  test("finds a turn by its number, and lists no outside decision", async () => {
    const work = await recording({});
    await work.turn("Add 2 files", { a: "a" });
    work.edit({ mine: "mine" });
    await work.turn("Go on", { b: "b" });
    const terminal = inTerminal(work.folder, ["plan", "correct", "-m", "remove", "-yg", "No"]);
    expect(await terminal.shows("DEC-004")).not.toContain("DEC-003");
    terminal.press("turn 2");
    await terminal.shows("1 match");
    terminal.press("Enter");
    await terminal.shows("[exit 0]");
    expect(work.files()).toEqual({ a: "a", mine: "mine" });
  });

  test("takes no search that matches nothing, and Ctrl-C leaves no trace", async () => {
    const { folder } = await todoProject();
    const terminal = inTerminal(folder, ["plan", "correct"]);
    await terminal.shows("DEC-005");
    terminal.press("zebra", "Enter");
    await terminal.shows("No decision matches");
    terminal.press("C-c");
    await terminal.shows("[exit 130]");
    expect(await corrections(folder)).toEqual([]);
  });
});

test("`correct` with no decision and no terminal exits 2", async () => {
  const { agents } = await todoProject();
  expect(await agents("plan", "correct", "-yg", "x")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("No decision is named"),
  });
});
