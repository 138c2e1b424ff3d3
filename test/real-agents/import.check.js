import { join } from "node:path";
import { expect, test } from "vitest";
import { agentsIn } from "../support/cli.js";
import { makeRepository, numberedLines, readFiles } from "../support/folder.js";
import { REAL_AGENTS, userOf } from "./agents.js";
import { openChat } from "./chat.js";
import { startModel } from "./model.js";

const patch = (body) =>
  REAL_AGENTS.codex.tools.shell(
    `apply_patch <<'EOF'\n*** Begin Patch\n${body}\n*** End Patch\nEOF`,
  );

const EDITS = {
  claude: {
    add: (file, line) => REAL_AGENTS.claude.tools.write(file, `${line}\n`),
    replace: (file_path, old_string, new_string) => ["Edit", { file_path, old_string, new_string }],
  },
  codex: {
    add: (file, line) => patch(`*** Add File: ${file}\n+${line}`),
    replace: (file, old, now) => patch(`*** Update File: ${file}\n@@\n-${old}\n+${now}`),
  },
};

test.each(["claude", "codex"])(
  "the past session of %s is imported, and its first turn removed",
  async (name) => {
    const folder = makeRepository({ "app.txt": numberedLines(20, { 3: "\tflat files" }) });
    const app = join(folder, "app.txt");
    const { add, replace } = EDITS[name];
    const turns = {
      "Pick the store": [
        REAL_AGENTS[name].tools.read(app),
        replace(app, "\tflat files", "\tSQLite"),
        add(join(folder, "db.txt"), "x"),
      ],
      "Add a licence": [replace(app, "line 18", "MIT")],
    };
    const model = await startModel(
      (said) => Object.entries(turns).findLast(([it]) => said.includes(it))?.[1],
    );
    const env = userOf(name, model.url);
    const agents = async (...args) => {
      const run = await agentsIn(folder, env)("plan", ...args, "-f", "json");
      expect(run.status, run.stderr).toBe(0);
      return run.json;
    };
    const say = await openChat(name, folder, env);
    for (const prompt of Object.keys(turns)) await say(prompt);
    // An agent writes its transcript a moment after it has answered.
    await new Promise((resolve) => setTimeout(resolve, 2_000));

    expect(await agents("import", "--from", name)).toMatchObject({
      imported: { sessions: 1, turns: 2, edits: 3, lost_edits: 0, outside_files: [] },
      warnings: [],
    });
    expect((await agents("tree")).decisions.slice(1)).toMatchObject([
      {
        task: "Pick the store",
        rationale: "Done.",
        files: ["app.txt", "db.txt"],
        reads: ["app.txt"],
      },
      { task: "Add a licence", rationale: "Done.", files: ["app.txt"] },
    ]);
    await agents("correct", "turn:1", "-m", "rollback", "-yg", "No");
    expect(readFiles(folder)).toEqual({
      "app.txt": numberedLines(20, { 3: "\tflat files", 18: "MIT" }),
    });
  },
);
