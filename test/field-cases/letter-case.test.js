// On Linux these run on a FUSE disk. VITEST_FOLDING_DISK names a folder on another disk to use.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { planThat, redo } from "../files/disk.js";
import { git, makeFolder, readFiles, writeFiles } from "../support/folder.js";
import { hooked } from "./hooked.js";

const GIVEN = process.env.VITEST_FOLDING_DISK;
const PYTHON = "/usr/bin/python3";
const [NFC, NFD] = ["caf\u00e9.txt", "cafe\u0301.txt"];
const canMount =
  spawnSync(PYTHON, ["-c", "import fusepy; open('/dev/fuse', 'r+b', 0)"]).status === 0;

describe.runIf(GIVEN || canMount).each(GIVEN ? ["given"] : ["kept", "NFD"])(
  "a disk that ignores case, with the Unicode form %s",
  (form) => {
    const disk = GIVEN ?? makeFolder();
    let server;
    beforeAll(async () => {
      if (GIVEN) return;
      const script = join(import.meta.dirname, "../support/folding-disk.py");
      server = spawn(PYTHON, [script, makeFolder(), disk, form], {
        stdio: ["pipe", "pipe", "inherit"],
      });
      await once(server.stdout, "data");
    });
    afterAll(async () => {
      server?.stdin.end();
      if (server) await once(server, "close");
    });

    /** The git folder, and so the store, is on the ordinary disk, which is much faster. */
    function repository(files) {
      const folder = mkdtempSync(join(disk, "project-"));
      writeFiles(folder, files);
      git(folder, "init", "--initial-branch=main", "--separate-git-dir", makeFolder());
      git(folder, "config", "core.ignoreCase", "true");
      git(folder, "add", "--all");
      git(folder, "commit", "--allow-empty", "-m", "Start");
      return folder;
    }
    const filesIn = (folder) =>
      Object.fromEntries(
        Object.entries(readFiles(folder))
          .filter(([path]) => !/^\.(claude|mcp)/.test(path))
          .map(([path, text]) => [form === "NFD" ? path.normalize() : path, text]),
      );
    const move = (folder, from, to) => renameSync(join(folder, from), join(folder, to));

    test.each([
      ["mv", move],
      ["git mv", (folder, from, to) => git(folder, "mv", from, to)],
    ])("case 47: a rename by %s is taken back, and made again", async (_, rename) => {
      const folder = repository({ "button.js": "b\n" });
      const work = await hooked(folder);
      const turn = await work.turn("Rename it", () => rename(folder, "button.js", "Button.js"));
      expect(turn.files).toEqual(["Button.js", "button.js"]);
      await work.remove(turn);
      expect(filesIn(folder)).toEqual({ "button.js": "b\n" });
      await work.json("plan", "undo");
      expect(filesIn(folder)).toEqual({ "Button.js": "b\n" });
    });

    test("a folder's rename is taken back, with the ignored file in it", async () => {
      const files = { "lib/in/a.js": "a\n", "lib/in/x.log": "log\n", ".gitignore": "*.log\n" };
      const folder = repository(files);
      const work = await hooked(folder);
      const turn = await work.turn("Rename it", () => move(folder, "lib", "Lib"));
      expect(turn.files).toEqual(["Lib/in/a.js", "lib/in/a.js"]);
      await work.remove(turn);
      expect(filesIn(folder)).toEqual(files);
    });

    test.skipIf(GIVEN)("a plan's change of Unicode form keeps the file", async () => {
      const folder = repository({ [NFC]: "c\n" });
      const { plans } = await planThat(folder, (checkout) => {
        move(checkout, ...(form === "NFD" ? [NFD, NFC] : [NFC, NFD]));
      });
      await plans.apply();
      expect(filesIn(folder)).toEqual({ [form === "NFD" ? NFC : NFD]: "c\n" });
    });

    test("a file that a plan wrote is no edit in whatever form it is stored, and can be taken back", async () => {
      const folder = repository({});
      const made = await planThat(folder, { [NFC]: "c\n" });
      await made.plans.apply();
      const edits = made.project.corrections.correct({
        target_decision_id: "DEC-001",
        guidance: "x",
        use: ["edits"],
      });
      await expect(edits).rejects.toMatchObject({ code: "no_edits" });
      await redo(made);
      await made.plans.apply();
      expect(filesIn(folder)).toEqual({});
    });

    test.each([
      [{ "a.txt": "1\n", "A.txt": "2\n" }],
      [{ "README.MD": "2\n" }],
      [{ "Readme.md/x": "2\n" }],
      ...(GIVEN ? [] : [[{ [NFC]: "1\n", [NFD]: "2\n" }]]),
    ])("paths that collide are refused: %j", async (written) => {
      const folder = repository({ "readme.md": "r\n" });
      const { plans } = await planThat(folder, { ...written, "other.txt": "o\n" });
      await expect(plans.apply()).rejects.toThrow(
        /holds both .* which this disk takes for one name/,
      );
      expect(filesIn(folder)).toEqual({ "readme.md": "r\n" });
    });

    test("a rename does not overwrite the user's edit", async () => {
      const folder = repository({ "a.txt": "a\n" });
      const { plans } = await planThat(folder, (checkout) => move(checkout, "a.txt", "A.txt"));
      writeFiles(folder, { "a.txt": "mine\n" });
      await plans.apply(undefined, { markers: true });
      expect(filesIn(folder)).toEqual({ "a.txt": "mine\n" });
    });

    test("a checkout there sees a step's rename, and refuses paths that collide", async () => {
      const folder = makeFolder({ "a.txt": "a\n", "lib/b.txt": "b\n", [NFC]: "c\n" });
      process.env.XDG_CACHE_HOME = mkdtempSync(join(disk, "cache-"));
      try {
        const { plans, warnings } = await planThat(folder, (checkout) => {
          move(checkout, "a.txt", "A.txt");
          move(checkout, "lib", "Lib");
        });
        expect(warnings).toEqual([]);
        await plans.apply();
        expect(readFiles(folder)).toEqual({ "A.txt": "a\n", "Lib/b.txt": "b\n", [NFC]: "c\n" });
        writeFiles(folder, { "a.txt": "other\n" });
        await expect(planThat(folder, {})).rejects.toThrow("this disk takes for one name");
      } finally {
        delete process.env.XDG_CACHE_HOME;
      }
    });
  },
);
