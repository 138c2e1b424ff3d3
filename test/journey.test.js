// From a mistake that was made before Regraft was installed, to a teammate's clone.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { user } from "./connect/user.js";
import { commit } from "./history/repository.js";
import { addOrigin, cloneOf } from "./sharing/team.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "./support/folder.js";
import { claudeSession } from "./support/transcripts.js";

const CHECK = `node --input-type=module -e 'for (const file of fs.readdirSync("src")) await import("./src/" + file)'`;
/** Stands for a model that was told the guidance. */
const ACTOR = `command:sed -i 's/cookieJar/sqliteTable/g' src/*.mjs README.md; echo '{"choice":"An SQLite table"}'`;

/** Four turns in two commits and one that is not committed, with a teammate's commit pulled in. */
function workedBefore(folder, home, origin) {
  git(folder, "switch", "-c", "todos");
  const chat = claudeSession(`${home}/.claude`, folder);
  chat
    .ask("Choose how todos are stored")
    .write("src/keep.mjs", "export const cookieJar = new Map();\n")
    .say("I keep them in a cookie jar.");
  chat
    .ask("continue")
    .write("src/add.mjs", 'import { cookieJar } from "./keep.mjs";\ncookieJar.set(1, "milk");\n')
    .say("I added the first todo.");
  commit(folder, "Add todos");
  chat.ask("yes do that").write("src/port.mjs", "export const port = 80;\n").say("I set the port.");
  commit(folder, "Listen on port 80");

  const other = cloneOf(origin);
  writeFiles(other, { LICENSE: "MIT\n" });
  git(other, "add", "--all");
  git(
    other,
    "-c",
    "user.name=Mate",
    "commit",
    "-m",
    "Add a licence",
    "--author=Mate <m@example.com>",
  );
  git(other, "push");
  git(folder, "pull", "--rebase", "origin", "main");
  chat.ask("Document it").edit("README.md", "# Todo\n", "# Todo\n\nSee cookieJar.\n").say();
}

test("a past session is imported, searched, corrected, shipped, and undone in a second clone", async () => {
  const folder = makeRepository({ "README.md": "# Todo\n", "src/main.mjs": "export {};\n" });
  const [home, origin] = [makeFolder(), addOrigin(folder)];
  workedBefore(folder, home, origin);
  const wrong = readFiles(folder);
  const right = JSON.parse(JSON.stringify(wrong).replaceAll("cookieJar", "sqliteTable"));
  const me = user({ folder, home });

  const { imported } = await me.json("plan", "import", "--from", "claude");
  expect(imported).toMatchObject({ turns: 4, lost_edits: 0 });
  const [found] = await me.json("plan", "search", "storage");
  expect(found.task).toBe("Choose how todos are stored");

  const result = await me.json(
    ...["plan", "correct", found.decision_id, "-g", "Use SQLite", "-y", "--verify", CHECK],
    ...["--actor", ACTOR, "--strategy", "in-place"],
  );
  expect(result).toMatchObject({ status: "applied", leftovers: [] });
  expect(readFiles(folder)).toEqual(right);

  await me.json("plan", "apply", "--branch", "sqlite", "--verify", CHECK);
  expect(git(folder, "log", "--reverse", "--format=%s", "origin/main..sqlite")).toBe(
    "Add todos\nListen on port 80\nDocument it\n",
  );
  expect(git(folder, "merge-base", "origin/main", "sqlite")).toBe(git(origin, "rev-parse", "main"));
  expect(git(folder, "log", "-p", "sqlite")).not.toContain("cookieJar");
  git(folder, "push", "origin", "sqlite");
  await me.json("plan", "push", "-y");

  const mate = user({ folder: cloneOf(origin) });
  for (const name of ["origin/sqlite~2", "origin/sqlite~1", "sqlite"]) {
    git(mate.folder, "checkout", name);
    expect(spawnSync("sh", ["-c", CHECK], { cwd: mate.folder }).status, name).toBe(0);
  }
  expect(readFiles(mate.folder)).toEqual(right);
  await mate.json("plan", "pull");
  expect(await mate.json("plan", "explain", "src/keep.mjs:1")).toMatchObject({
    choice: "An SQLite table",
  });
  await mate.json("plan", "undo");
  expect(readFiles(mate.folder)).toEqual(wrong);
});
