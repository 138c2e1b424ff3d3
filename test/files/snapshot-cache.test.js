// A snapshot looks only at what may have changed. It must equal one that looks at everything.
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Files } from "../../src/files/files.js";
import { locate } from "../../src/files/location.js";
import { shuffled } from "../generated/generator.js";
import { git, makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { open } from "../support/project.js";

const pathOf = (n) => `d${n % 40}/f${n}`;

/** Each gets a file and a folder that no other has. */
const EDITS = {
  "an edit of the same size, with its mtime put back": (file) => {
    const { atime, mtime } = statSync(file);
    writeFileSync(file, readFileSync(file).fill("x"));
    utimesSync(file, atime, mtime);
  },
  "a mode that git does not see": (file) => chmodSync(file, 0o600),
  "an emptied file": (file) => truncateSync(file),
  "a deletion": (file) => rmSync(file),
  "a rename": (file) => renameSync(file, `${file} é`),
  "a symlink in a file's place": (file) => {
    rmSync(file);
    symlinkSync("elsewhere", file);
  },
  "a folder in a file's place": (file) => {
    rmSync(file);
    mkdirSync(file);
    writeFileSync(join(file, "inner"), "inner");
  },
  "a symlink in a folder's place, to the same files": (_, folder) => {
    const moved = join(makeFolder(), "moved");
    renameSync(folder, moved);
    symlinkSync(moved, folder);
  },
  "a deleted folder": (_, folder) => rmSync(folder, { recursive: true }),
  "a new file": (_, folder) => writeFileSync(join(folder, "new"), ""),
  "a new rule": (_, folder) => writeFileSync(join(folder, ".gitignore"), "f*\n"),
};

async function largeFolder() {
  const folder = makeRepository();
  writeFiles(
    folder,
    Object.fromEntries(
      Array.from({ length: 2100 }, (_, n) => [pathOf(n), n % 9 === 8 ? "" : `${n}`]),
    ),
  );
  await open(folder);
  const location = await locate(folder, process.env);
  const problems = [];
  const filesWith = (more) => {
    const files = new Files(
      { ...location, ...more },
      "test",
      process.env,
      {
        maxFileMb: () => 100,
      },
      (problem) => problems.push(problem),
    );
    onTestFinished(() => files.close());
    return files;
  };
  // Only files that have lain still for two seconds are indexed.
  await sleep(2100);
  let fresh = 0;
  return {
    folder,
    problems,
    cache: join(location.storeDir, "cache"),
    snapshot: async (known) => (await filesWith().snapshot(known)).tree,
    uncached: async (known) =>
      (await filesWith({ worktree: `other${++fresh}` }).snapshot(known)).tree,
  };
}

const indexIn = (cache) =>
  join(
    cache,
    readdirSync(cache).find((name) => name.startsWith("index-")),
  );

test("every kind of edit is seen among files that git watches for us", async () => {
  const { folder, cache, snapshot, uncached } = await largeFolder();
  const first = await snapshot();
  const watched = (...args) =>
    git(folder, "-c", `alias.ours=!GIT_INDEX_FILE=${indexIn(cache)} git`, "ours", ...args);
  expect(watched("ls-files").trim().split("\n")).toHaveLength(2100);
  expect(watched("diff-files", "--name-only")).toBe("");

  let last = first;
  for (const [n, [name, edit]] of shuffled(Object.entries(EDITS), 1).entries()) {
    const own = n === 8 ? 20 : n;
    edit(join(folder, pathOf(own)), join(folder, `d${own}`));
    const tree = await snapshot(last);
    expect(tree, name).not.toBe(last);
    expect(tree, name).toBe(await uncached(last));
    last = tree;
  }
  // What is known decides which ignored files count.
  for (const known of [undefined, first, last])
    expect(await snapshot(known)).toBe(await uncached(known));
});

test("an index or a cache that is lost or cut short costs only time", async () => {
  const { folder, cache, snapshot, uncached, problems } = await largeFolder();
  const spoilers = [
    () => rmSync(indexIn(cache)),
    () => truncateSync(indexIn(cache), 1000),
    () =>
      truncateSync(join(cache, "last-snapshot"), statSync(join(cache, "last-snapshot")).size - 3),
    () => truncateSync(join(cache, "last-snapshot"), 1000),
  ];
  let last = await snapshot();
  for (const [n, spoil] of spoilers.entries()) {
    spoil();
    writeFiles(folder, { [pathOf(n)]: "edited" });
    const [known, tree] = [last, await snapshot(last)];
    expect([tree === known, tree]).toEqual([false, await uncached(known)]);
    last = tree;
  }
  expect(problems).toEqual(Array(2).fill(expect.stringContaining("last-snapshot")));
});
