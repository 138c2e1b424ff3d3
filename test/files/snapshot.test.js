import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Files } from "../../src/files/files.js";
import { locate } from "../../src/files/location.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { open } from "../support/project.js";
import { binary, inventory, planThat, redo, seenByStep, shell } from "./disk.js";

async function treeOf(folder) {
  await open(folder);
  const files = new Files(
    await locate(folder, process.env),
    "test",
    process.env,
    {
      maxFileMb: () => 100,
    },
    expect.unreachable,
  );
  onTestFinished(() => files.close());
  return (await files.snapshot()).tree;
}

// From 100 objects on they are stored in another form.
test.each([0, 150])("a tree of ordinary files has git's own ID, with %i more", async (more) => {
  const folder = makeRepository({
    // Git sorts the folder "a" between "a.b" and "a0", and by bytes where JavaScript would not.
    ...{ "a-b": "", "a.b": "1", "a/b": "2", a0: "3", B: "4", "～": "5", "🌳": "6" },
    ...{ "deep/er/logo.png": binary(1), run: "#!/bin/sh\n" },
    ...Object.fromEntries(Array.from({ length: more }, (_, at) => [`many/${at}`, `${at}`])),
  });
  shell(folder, "chmod +x run && ln -s a/b link && mkdir empty && git add --all");

  const tree = await treeOf(folder);
  expect(tree).toBe(git(folder, "write-tree").trim());
  const ours = join(folder, ".git/regraft/objects.git");
  expect(git(ours, "ls-tree", "-rl", tree)).toBe(git(folder, "ls-tree", "-rl", tree));
});

test("a plan starts from the working files, not from the index or HEAD", async () => {
  const folder = makeRepository({ edited: "old", deleted: "old", staged: "old", swapped: "old" });
  shell(folder, "echo 1 > staged && git add staged && echo 2 > staged && rm deleted swapped");
  writeFiles(folder, { edited: "new", untracked: "new", "swapped/inner": "new" });

  expect(await seenByStep(folder)).toEqual(inventory(folder));
});

test("what is no file, such as a named pipe, is passed over", async () => {
  const folder = makeRepository({ a: "a", pipe: "a file in the index" });
  shell(folder, "rm pipe && mkfifo pipe other");

  expect(Object.keys(await seenByStep(folder))).toEqual(["a"]);
});

const inHome = (files) => {
  writeFiles(process.env.HOME, files);
  onTestFinished(() => {
    for (const path of Object.keys(files)) rmSync(join(process.env.HOME, path));
  });
};

const EXCLUDES = {
  "info/exclude": (folder) => writeFiles(folder, { ".git/info/exclude": "*.secret\n" }),
  "the default global file": () => inHome({ ".config/git/ignore": "*.secret" }),
  "core.excludesFile": () =>
    inHome({ ".gitconfig": "[core]\nexcludesFile = ~/rules\n", rules: "*.secret\n" }),
};

test.each(Object.keys(EXCLUDES))("%s hides all but tracked files", async (source) => {
  const folder = makeRepository({ "tracked.secret": "old" });
  EXCLUDES[source](folder);
  writeFiles(folder, { "users.secret": "private" });

  expect(Object.keys(await seenByStep(folder))).toEqual(["tracked.secret"]);
  const { plans, warnings } = await planThat(folder, {
    "tracked.secret": "new",
    "steps.secret": "dropped",
    plain: "kept",
  });
  expect(warnings).toEqual([expect.stringContaining("steps.secret")]);
  await plans.apply();
  expect(readFiles(folder)).toEqual({
    plain: "kept",
    "tracked.secret": "new",
    "users.secret": "private",
  });
});

test("a project that stays open follows a change of the user's excludes", async () => {
  const folder = makeRepository();
  const plan = await planThat(folder, { a: "a" });
  writeFiles(folder, { ".git/info/exclude": "*.secret\n" });

  await redo(plan, { a: "a", "b.secret": "b" });
  expect((await plan.plans.apply()).files).toEqual(["a"]);
});

test("without git, .gitignore still hides files, and the store is no part of the plan", async () => {
  const folder = makeFolder({ ".gitignore": "*.log\n", "a.log": "", "a.txt": "" });
  const { plans } = await planThat(folder, (checkout) =>
    writeFiles(checkout, { listing: readdirSync(checkout).sort().join(" ") }),
  );

  await plans.apply();
  expect(readFiles(folder).listing).toBe(".gitignore a.txt");
});

test("an edit that keeps a file's size and mtime is seen, in the folder and in a checkout", async () => {
  // A file that changed just now is read in any case. With the clock ahead, none looks that young.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const disguisedEdit = (top, text) => {
    const file = join(top, "a");
    const { ctimeMs } = statSync(file);
    do {
      writeFileSync(file, text);
      utimesSync(file, 1e9, 1e9);
    } while (statSync(file).ctimeMs === ctimeMs);
  };
  const folder = makeRepository({ a: "000" });
  disguisedEdit(folder, "one");
  await planThat(folder, {});

  disguisedEdit(folder, "two");
  expect(await seenByStep(folder)).toEqual(inventory(folder));

  await planThat(folder, (checkout) => disguisedEdit(checkout, "two"));
  const { plans } = await planThat(folder, (checkout) => disguisedEdit(checkout, "six"));
  await plans.apply();
  expect(readFiles(folder)).toEqual({ a: "six" });
});
