import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS, todoProject } from "../support/cli.js";
import { makeFolder } from "../support/folder.js";
import { noTerminal, runInTerminal } from "../support/terminal.js";

const { folder, agents, plan_id } = await todoProject();

test.each([
  ["pl", ["plan"]],
  ["ho", []],
  ["plan co", ["corrections", "correct"]],
  ["plan correct --guid", ["--guidance", "--guidance-file"]],
  ["plan correct --mode = ro", ["rollback"]],
  ["plan correct -m re", ["redo", "remove", "revert", "replace"]],
  ["plan correct -g plan dec-00", ["DEC-001", "DEC-002", "DEC-003", "DEC-004", "DEC-005"]],
  ["plan correct DEC-002 --keep DEC-003", ["DEC-003"]],
  ["plan correct DEC-002 D", []],
  ["plan explain la", ["last"]],
  ["plan correct --use e", ["edits"]],
  ["plan tree ", [plan_id]],
  ["plan undo --to 6", ["6"]],
  ["config set max_s", ["max_subtasks", "max_step_seconds"]],
  ["connect g", ["gemini"]],
  ["completion z", ["zsh"]],
])("agents %s<Tab>", async (line, words) => {
  const { stdout } = await agents("complete", "--", ...line.split(" "));
  expect(stdout.match(/^\S+/gm) ?? []).toEqual(words);
});

const SHELLS = {
  bash: [["--norc"], 'eval "$(agents completion bash)"'],
  zsh: [["-f"], 'autoload compinit; compinit -u; eval "$(agents completion zsh)"'],
  fish: [["--no-config"], "agents completion fish | source"],
};

for (const [shell, [flags, setUp]] of Object.entries(SHELLS)) {
  const isMissing = spawnSync(shell, ["--version"]).error && !process.env.CI;
  test.skipIf(noTerminal || isMissing)(
    `Tab completes commands, decisions and files in ${shell}`,
    async () => {
      const bin = makeFolder();
      symlinkSync(AGENTS, join(bin, "agents"));
      const terminal = runInTerminal(folder, [shell, ...flags], {
        PATH: `${bin}:${process.env.PATH}`,
      });
      terminal.press(`${setUp}; echo re''ady`, "Enter");
      await terminal.shows("ready");
      terminal.press("agents plan expl", "Tab");
      await terminal.shows("agents plan explain");
      terminal.press("DEC-00", "Tab", "Tab");
      const screen = await terminal.shows("DEC-005");
      if (shell !== "bash") expect(screen).toMatch(/DEC-004 .*Add the routes/);
      terminal.press("C-c");
      await terminal.shows(shell === "bash" ? "^C" : "");
      terminal.press("agents plan blame READ", "Tab");
      await terminal.shows("blame README.md");
    },
  );
}
