import { join } from "node:path";
import { expect, test } from "vitest";
import { agentsIn, steady } from "../support/cli.js";
import { makeRepository, writeFiles } from "../support/folder.js";
import { commit, line } from "./repository.js";

test("import, blame, export and a branch, from a folder further in", async () => {
  const folder = makeRepository({ "src/app.py": "import os\n" });
  const ids = [
    commit(folder, "Add *main*\n\nIt needs one.", {
      "src/app.py": "import os\ndef main():\n\tpass\n",
    }),
    commit(folder, "Add notes", { "notes.md": "Notes\n" }),
  ];
  writeFiles(folder, { "src/app.py": "import os\ndef main():\n\tpass\nmain()\n" });
  const agents = agentsIn(join(folder, "src"));
  let transcript = "";
  const type = async (...args) => {
    const { status, stdout, stderr } = await agents("plan", ...args);
    transcript += `$ agents plan ${args.join(" ")}\n${stdout}${stderr}[exit ${status}]\n\n`;
  };

  await type("import", "main");
  await type("import", "HEAD~2..", "--goal", "An app");
  await type("blame", "app.py");
  await type("blame", "app.py:2", "-f", "plain");
  await type("blame", "../notes.md", "-f", "table");
  await type("blame", "app.py:9");
  await agents("plan", "correct", "-m", "rollback", "-g", "No notes", "--yes", "DEC-003");
  await type("export");
  await type("apply", "--branch", "clean");
  await type("apply", "--branch", "clean");

  const start = line(folder, "rev-parse", `${ids[0]}~`);
  const hidden = transcript.replace(
    new RegExp([...ids, start].flatMap((id) => [id, id.slice(0, 7)]).join("|"), "g"),
    (id) => "<SHA>".padEnd(id.length, "."),
  );
  await expect(steady(hidden)).toMatchFileSnapshot("expected/history.txt");

  const exported = (await agents("plan", "export", "-f", "json")).json;
  expect(exported.decisions).toContainEqual(
    expect.objectContaining({ source_commit: ids[1], status: "superseded" }),
  );
  expect(exported.revisions.map(({ kind }) => kind)).toEqual(["import", "correction"]);
  expect(exported.corrections).toMatchObject([
    { guidance: "No notes", attempts: [{ state: "complete" }] },
  ]);
});
