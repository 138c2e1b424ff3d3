import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AS_USER, HOOKS_FILES, readJson, run } from "../connect/user.js";
import { AGENTS } from "../support/cli.js";
import { makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { removal } from "./hooked.js";

function ordinaryUser(files, untracked = {}) {
  const folder = makeRepository(files);
  writeFiles(folder, untracked);
  const call = (words, input) => run([...AS_USER, ...words], { cwd: folder, input });
  const agents = (...args) => call([process.execPath, AGENTS, ...args]);
  const fire = (hook_event_name, fields) => {
    const [{ hooks }] = readJson(folder, HOOKS_FILES.claude).hooks[hook_event_name];
    const event = { session_id: "one", cwd: folder, hook_event_name, ...fields };
    return call(["/bin/sh", "-c", hooks[0].command], JSON.stringify(event));
  };
  return {
    ...{ folder, agents },
    chmod: (path, mode) => chmodSync(join(folder, path), mode),
    async turn(prompt, work) {
      await fire("UserPromptSubmit", { prompt });
      work();
      await fire("Stop", { last_assistant_message: "Made the change." });
    },
    async outline() {
      const { decisions } = JSON.parse((await agents("plan", "tree", "-f", "json")).stdout);
      return decisions
        .slice(1)
        .map((it) => `${it.kind === "outside" ? it.kind : it.task}: ${it.files}`);
    },
  };
}

test.each([
  ["a file", "data/new.txt", 0o000, 0o644, "data/new.txt"],
  ["a folder", "data", 0o000, 0o755, "data/"],
  ["a folder that can be entered but not listed", "data", 0o300, 0o755, "data/"],
  ["a folder that can be listed but not entered", "data", 0o600, 0o755, "data/"],
])(
  "case 46: %s is left out with a warning, and is no turn's when it can be read",
  async (_, path, closed, opened, named) => {
    const work = ordinaryUser({ "a.txt": "a\n" }, { "data/new.txt": "new\n" });
    work.chmod(path, closed);
    const connected = await work.agents("connect", "claude");
    expect(connected.status).toBe(0);
    expect(connected.stderr).toContain(
      `Unreadable (permission denied), so not stored, shown to steps or taken back: ${named}.`,
    );
    expect((await work.agents("plan", "status")).stdout).toContain(`${named} (permission denied)`);

    await work.turn("one", () => {
      work.chmod(path, opened);
      writeFiles(work.folder, { "b.txt": "b\n" });
    });
    expect((await work.outline()).sort()).toEqual(["one: b.txt", "outside: data/new.txt"]);
  },
);

test.each([
  ["data/old.txt", 0o644],
  ["data", 0o755],
])(
  "case 46: a stored file does not look deleted once %s cannot be read, and is not written",
  async (path, opened) => {
    const work = ordinaryUser({ "data/old.txt": "old\n" });
    await work.agents("connect", "claude");
    await work.turn("one", () =>
      writeFiles(work.folder, { "data/old.txt": "edited\n", "b.txt": "b\n" }),
    );
    await work.turn("two", () => {
      work.chmod(path, 0o000);
      writeFiles(work.folder, { "c.txt": "c\n" });
    });
    expect(await work.outline()).toEqual(["one: b.txt,data/old.txt", "two: c.txt"]);

    const refused = await work.agents(...removal("DEC-002"));
    expect(refused.stdout + refused.stderr).toContain("cannot be read: permission denied");
    expect(existsSync(join(work.folder, "b.txt"))).toBe(true);
    work.chmod(path, opened);
    expect((await work.agents("plan", "apply")).status).toBe(0);
    expect(readFiles(work.folder)).toMatchObject({ "data/old.txt": "old\n", "c.txt": "c\n" });
  },
);

test("a .gitignore that cannot be read lets no ignored file in", async () => {
  const work = ordinaryUser({ "app/.gitignore": ".env\n" }, { "app/.env": "secret\n" });
  await work.agents("connect", "claude");
  await work.turn("one", () => work.chmod("app/.gitignore", 0o000));
  expect(await work.outline()).toEqual(["one: "]);
  expect((await work.agents("plan", "status")).stdout).toContain("app/.gitignore (permission");
});

test("a nested repository that git refuses is left out, with git's reason", async () => {
  const work = ordinaryUser({});
  const damaged = {
    HEAD: "ref: refs/heads/main\n",
    index: "damaged",
    "objects/x": "",
    "refs/x": "",
  };
  writeFiles(join(work.folder, "lib/.git"), damaged);
  const { status, stderr } = await work.agents("connect", "claude");
  expect(status).toBe(0);
  expect(stderr).toMatch(/Unreadable \(git ls-files failed: .*index.*: lib\//);
});
