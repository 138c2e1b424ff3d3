import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentsIn, steady, TODO_ACTOR, todoProject } from "../support/cli.js";
import { makeFolder, makeRepository } from "../support/folder.js";
import { answer, startModelServer, write } from "../support/model-server.js";
import { recording } from "../support/recording.js";
import { inTerminal, noTerminal } from "../support/terminal.js";

const CORRECT = ["plan", "correct", "-g", "Use FastAPI", "DEC-002"];

describe.skipIf(noTerminal)("in a terminal of 80 columns", () => {
  test("a correction shows its impact, asks, and runs", async () => {
    const { folder } = await todoProject();
    const terminal = inTerminal(folder, CORRECT);
    await terminal.shows("Go ahead?");
    terminal.press("y");
    await expect(`${steady(await terminal.shows("[exit"))}\n`).toMatchFileSnapshot(
      "expected/confirmation.txt",
    );
  });

  test("a long reason is wrapped, so that the ID at its end is shown", async () => {
    const path = "packages/billing/src/invoices/recurring/schedule.cfg";
    const work = await recording({ [path]: "none\n" });
    await work.turn("first", { [path]: "daily\n" });
    await work.turn("second", { [path]: "weekly\n" });
    const args = ["plan", "correct", "-m", "remove", "-g", "No", "--dry-run", "DEC-002"];
    const screen = await inTerminal(work.folder, args).shows("[exit 0]");
    expect(screen.replace(/\s+/g, " ")).toContain(`${path} that needs DEC-002's`);
  });

  test.each([
    ["Enter", 1],
    ["C-c", 130],
  ])("%s at the question cancels it, and exits %i", async (key, status) => {
    const { folder, agents } = await todoProject();
    const terminal = inTerminal(folder, CORRECT);
    await terminal.shows("Go ahead?");
    terminal.press(key);
    await terminal.shows(`[exit ${status}]`);
    expect((await agents("plan", "corrections", "-f", "json")).json).toMatchObject([
      { status: "cancelled", attempts: [] },
    ]);
  });

  test("another terminal can cancel it while it asks", async () => {
    const { folder, agents } = await todoProject();
    const terminal = inTerminal(folder, CORRECT);
    await terminal.shows("Go ahead?");
    const [{ correction_id }] = (await agents("plan", "corrections", "-f", "json")).json;
    expect((await agents("plan", "cancel", correction_id)).status).toBe(0);
    terminal.press("y");
    expect(await terminal.shows("[exit 1]")).toContain("is cancelled");
  });

  test("running steps are shown live, and cleared when they stop", async () => {
    const env = { HANG_ON: "Add the routes", HANG_FILE: join(makeFolder(), "pid") };
    const terminal = inTerminal(
      makeRepository(),
      ["plan", "run", "Build", "--actor", TODO_ACTOR],
      env,
    );
    expect(await terminal.shows("3 done · 1 running · 0 waiting · 6.0 credits")).toMatch(
      /DEC-004 Add the routes \d+s/,
    );
    terminal.press("C-c");
    const screen = await terminal.shows("[exit 130]");
    expect(screen).toContain("agents plan resume");
    expect(screen).not.toContain("1 running");
  });

  test("long and wide text is cut or wrapped to fit", async () => {
    const { folder, agents } = await todoProject();
    await agents(
      "plan",
      "correct",
      "-m",
      "append",
      "-g",
      `数据 ${"very long ".repeat(20)}`,
      "-y",
      "DEC-005",
    );
    const dryRun = ["correct", "-g", "so long ".repeat(20), "--dry-run", "DEC-002"];
    for (const args of [
      ["tree"],
      ["tree", "-f", "table"],
      ["list"],
      ["status"],
      ["explain", "DEC-006"],
      ["corrections"],
      dryRun,
    ]) {
      const screen = await inTerminal(folder, ["plan", ...args]).shows("[exit 0]");
      expect(
        screen.split("\n").filter((line) => line.replace(/[数据]/g, "..").length > 80),
      ).toEqual([]);
    }
  });

  test.each([
    [{}, true],
    [{ NO_COLOR: "1" }, false],
  ])("with %j, colour is %s", async (env, coloured) => {
    const terminal = inTerminal((await todoProject()).folder, ["plan", "tree"], env);
    await terminal.shows("[exit 0]");
    expect(terminal.styled().includes("\x1b[")).toBe(coloured);
  });

  test("with no actor set, it offers those that it finds, and remembers the answer", async () => {
    const server = await startModelServer(() => [write("a", ""), answer({ choice: "One file" })]);
    const { OPENAI_API_KEY, OPENAI_BASE_URL } = server.env;
    const env = { OPENAI_API_KEY, OPENAI_BASE_URL, XDG_CONFIG_HOME: makeFolder() };
    const folder = makeRepository();
    const terminal = inTerminal(folder, ["plan", "run", "Build"], env);
    await terminal.shows("OPENAI_API_KEY is set");
    terminal.press("Enter");
    await terminal.shows("Which model?");
    expect(server.requests).toEqual([]);
    terminal.press("Enter");
    await terminal.shows("[exit 0]");
    expect((await agentsIn(folder, env)("config", "get", "actor", "-f", "plain")).stdout).toMatch(
      /^openai:/,
    );
  });
});
