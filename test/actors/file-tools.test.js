import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, write } from "../support/model-server.js";
import { folderWith, useTools } from "./step.js";

const read = (path, more) => call("read_file", { path, ...more });
const edit = (path, old_text, new_text, more) =>
  call("edit_file", { path, old_text, new_text, ...more });
const remove = (path, more) => call("delete_file", { path, ...more });
const list = (input) => call("list_files", input);
const search = (pattern, more) => call("search", { pattern, ...more });
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

describe("the checkout's edge", () => {
  test("holds against .., absolute paths and symlinks", async () => {
    const outside = folderWith({ "secret.txt": "hidden words" });
    const folder = folderWith();
    symlinkSync(outside, join(folder, "folder-link"));
    symlinkSync(join(outside, "secret.txt"), join(folder, "file-link"));
    symlinkSync(join(outside, "new.txt"), join(folder, "dangling"));
    symlinkSync(join(outside, "new"), join(folder, "dangling-folder"));
    const above = `../${outside.split("/").at(-1)}`;

    const refused = [
      ...[above, outside, "folder-link"].flatMap((path) => [
        read(`${path}/secret.txt`),
        write(`${path}/deep/new.txt`, "x"),
        edit(`${path}/secret.txt`, "hidden", "x"),
        remove(`${path}/secret.txt`),
        list({ path }),
        search("hidden", { path }),
      ]),
      read("file-link"),
      write("file-link", "x"),
      write("dangling", "x"),
      write("dangling-folder/a", "x"),
      remove(".", { recursive: true }),
    ];
    const allowed = [search("hidden"), remove("folder-link", { recursive: true })];
    const { results, answer } = await useTools([...refused, ...allowed], { folder });

    expect(results).toEqual([
      ...refused.map(() => expect.stringMatching(/leads (outside|nowhere)|cannot be deleted/)),
      "No matches.",
      "Deleted folder-link.",
    ]);
    expect(answer.reads).toEqual([]);
    expect(readdirSync(outside)).toEqual(["secret.txt"]);
    expect(readFileSync(join(outside, "secret.txt"), "utf8")).toBe("hidden words");
  });

  test("keeps out of .git in any letter case, but not of its namesakes", async () => {
    const paths = [".git/config", ".GIT/hooks/x", "sub/.Git", ".github/ci.yml", "..dots"];
    const { results, folder } = await useTools(paths.map((path) => write(path, "x")));
    expect(results.slice(0, 3)).toEqual(containing("into .git", "into .git", "into .git"));
    expect(readdirSync(folder).sort()).toEqual(["..dots", ".github"]);
  });

  test("lets through a symlink or an absolute path that stays inside", async () => {
    const folder = folderWith({ "real/a.txt": "A" });
    symlinkSync("real", join(folder, "alias"));
    const step = await useTools([read("alias/a.txt"), read(join(folder, "real/a.txt"))], {
      folder,
    });
    expect(step.results).toEqual(["A", "A"]);
    expect(step.answer.reads).toEqual(["real/a.txt"]);
  });
});

describe("an edit", () => {
  test.each([
    ["CRLF", "a\r\nb\r\nc\r\n", edit("f", "a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc\r\n"],
    ["mixed endings", "a\r\nb\nc", edit("f", "b", "x\ny"), "a\r\nx\ny\nc"],
    ["Latin-1", "caf\xe9 \xff\n", edit("f", "caf", "th"), "th\xe9 \xff\n"],
    ["UTF-8", "\xc3\xa9\r\nb\n", edit("f", "é\nb", "à\nc"), "\xc3\xa0\r\nc\n"],
    ["a byte order mark", "\xef\xbb\xbfa\n", edit("f", "a", "b"), "\xef\xbb\xbfb\n"],
    [
      "special characters",
      "f(a.*) f(a.*)",
      edit("f", "f(a.*)", "$&", { replace_all: true }),
      "$& $&",
    ],
    ["CRLF, when it replaces the file", "a\r\n", write("f", "b\nc\n"), "b\r\nc\r\n"],
  ])("keeps the mode and %s", async (_, before, change, after) => {
    const folder = folderWith({ f: Buffer.from(before, "latin1") });
    chmodSync(join(folder, "f"), 0o750);
    await useTools([change], { folder });
    expect(readFileSync(join(folder, "f"), "latin1")).toBe(after);
    expect(statSync(join(folder, "f")).mode & 0o777).toBe(0o750);
  });

  test("that is not certain changes nothing, and says why", async () => {
    const folder = folderWith({ f: "a a", old: Buffer.from([0x61, 0xe9]) });
    const calls = [
      edit("f", "a", "b"),
      edit("f", "z", "b"),
      edit("old", "a", "数"),
      edit("g", "a", "b"),
    ];
    const { results } = await useTools(calls, { folder });
    expect(results).toEqual(containing("2 times", "is not in f", "not UTF-8", "with write_file"));
    expect(readFileSync(join(folder, "f"), "utf8")).toBe("a a");
  });
});

test("what is not a text file is explained, and the step goes on", async () => {
  const folder = folderWith({ "a.png": Buffer.from([1, 0, 2]), "dir/a": "" });
  execFileSync("mkfifo", [join(folder, "pipe")]);
  symlinkSync("loop", join(folder, "loop"));
  const calls = [
    read("a.png"),
    read("dir"),
    read("pipe"),
    write("pipe", ""),
    read("loop"),
    write("a.png/b", ""),
    read("a\0"),
    remove("dir"),
    remove("dir", { recursive: true }),
  ];
  expect((await useTools(calls, { folder })).results).toEqual(
    containing(
      "binary",
      "folder",
      "regular",
      "regular",
      "ELOOP",
      "EEXIST",
      "NUL",
      "recursive",
      "Deleted",
    ),
  );
});

test("a long file comes in parts", async () => {
  const lines = Array.from({ length: 2500 }, (_, i) => `line ${i + 1}`);
  const folder = folderWith({ long: lines.join("\n"), wide: `x${"😀".repeat(9000)}` });
  const calls = [
    read("long"),
    read("long", { start_line: 2500 }),
    read("wide"),
    read("long", { start_line: 3, line_count: 2 }),
  ];
  const { results } = await useTools(calls, { folder });
  expect(results[0]).toMatch(
    /line 2000\n\[Lines 1 to 2000 of 2500\. Go on with start_line 2001\.\]$/,
  );
  expect(results[1]).toBe("line 2500\n[Lines 2500 to 2500 of 2500.]");
  expect(results[2]).toMatch(/😀\[The rest of this line is cut\.\]$/);
  expect(results[3]).toBe("line 3\nline 4\n[Lines 3 to 4 of 2500.]");
});

describe("listing and searching", () => {
  const files = {
    ".gitignore": "deps/\n*.log\n",
    "deps/lib/x.py": "needle",
    "src/.gitignore": "!keep.log\n",
    "src/a.py": "hay\nNeedle here\n",
    "src/b.js": "hay",
    "src/drop.log": "needle",
    "src/keep.log": "hay",
  };

  test("leave out what git ignores, unless asked to look there", async () => {
    const calls = [list({ path: "src" }), list({ glob: "*.{py,js}" }), list({ path: "deps" })];
    expect((await useTools(calls, { folder: folderWith(files) })).results).toEqual([
      "src/.gitignore\nsrc/a.py\nsrc/b.js\nsrc/keep.log",
      "src/a.py\nsrc/b.js",
      "deps/lib/x.py",
    ]);
  });

  test("count as reading only the files whose lines were shown", async () => {
    const calls = [list(), search("needle", { ignore_case: true })];
    const { results, answer } = await useTools(calls, { folder: folderWith(files) });
    expect(results[1]).toBe("src/a.py:2: Needle here");
    expect(answer.reads).toEqual(["src/a.py"]);
  });

  test("show lines around a match once each, and the match in a long line", async () => {
    const folder = folderWith({
      a: "hit\n2\nhit\n4\n5\n6\nhit",
      b: `${"x".repeat(900)} hit ${"y".repeat(900)}`,
    });
    const calls = [search("hit", { path: "a", context: 1 }), search("hit", { path: "b" })];
    const { results } = await useTools(calls, { folder });
    expect(results[0]).toBe("a:1: hit\n2: 2\n3: hit\n4: 4\na:6: 6\n7: hit");
    expect(results[1]).toMatch(/^b:1: …x{119} hit y{115}…$/);
  });

  test("say when they are cut", async () => {
    const many = Array.from({ length: 450 }, (_, i) => [`many/${i}.txt`, "hit"]);
    const folder = folderWith({ ...Object.fromEntries(many), "top.txt": "hit" });
    const { results, answer } = await useTools([list(), search("hit"), list({ path: "many" })], {
      folder,
    });
    expect(results[0]).toMatch(/^many\/ \(450 files\)\ntop\.txt\n\[Cut: there are 451 files/);
    expect(results[1]).toContain("[Cut at 100 matches");
    expect(results[2].split("\n")).toHaveLength(401);
    expect(answer.reads).toHaveLength(100);
  });

  test("survive a pattern that is invalid or would never finish", async () => {
    const folder = folderWith({ a: `${"a".repeat(60)}!` });
    const { results } = await useTools([search("("), search("^(a+)+$")], { folder });
    expect(results).toEqual(containing("Invalid regular expression", "takes too long"));
  });
});
