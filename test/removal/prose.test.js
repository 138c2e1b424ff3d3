import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { numberedLines } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { expectChangesToAddUp, removing } from "./story.js";

const left = (path, lines) =>
  `${path} is left as it is, because later edits overlap the text to take out. Check ${lines} by hand.`;

const changelog = (end) => [
  { "CHANGELOG.md": `- Start${end}` },
  {
    target: { "a.js": "a\n", "CHANGELOG.md": `- Add a${end}- Start${end}` },
    second: { "b.js": "b\n", "CHANGELOG.md": `- Add b${end}- Add a${end}- Start${end}` },
  },
];

test.each(["\n", "\r\n"])(
  "case 50: a later changelog line stays, with its file (%j)",
  async (end) => {
    const { gone, files, result } = await removing(...changelog(end));
    expect(gone).toEqual(["target"]);
    expect(files).toEqual({ "b.js": "b\n", "CHANGELOG.md": `- Add b${end}- Start${end}` });
    expect(result.warnings).toEqual([]);
  },
);

test("with merge_like_git, the changelog takes the second commit along", async () => {
  vi.stubEnv("REGRAFT_MERGE_LIKE_GIT", "true");
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await removing(...changelog("\n"))).gone).toEqual(["target", "second"]);
});

test.each([
  ["a line that it deleted comes back", "a\nb\nc\n", "a\nc\n", "A\nc\n", "A\nb\nc\n"],
  ["a last line without a newline is taken out", "a", "a\nb", "a\nb\nc", "a\nc"],
  ["line ends that changed later stay changed", "a\n", "a\nb\n", "a\r\nb\r\nc\r\n", "a\r\nc\r\n"],
  ["of a file that it created, later lines stay", null, "a\n", "a\nb\n", "b\n"],
])("%s", async (_, base, target, later, wanted) => {
  const { files, result } = await removing(base ? { "a.md": base } : { x: "x" }, {
    target: { "a.md": target },
    later: { "a.md": later },
  });
  expect([files["a.md"], result.warnings]).toEqual([wanted, []]);
});

test.each([
  ["one of its lines is edited", "a\nx\ny\nb\n", "a\nX\ny\nb\n", "lines 3-4"],
  ["a line lies inside its block", "a\nx\ny\nb\n", "a\nx\nnew\ny\nb\n", "lines 3-5"],
  ["both neighbours of its deletion are gone", "-\na\nz\n", "-\nA\nZ\n", "lines 3-4"],
])(
  "the file is left, and its newest lines are named, where %s",
  async (name, target, later, lines) => {
    const { gone, files, preview, result } = await removing(
      { "a.rst": name.includes("deletion") ? "-\na\nb\nz\n" : "a\nb\n" },
      {
        target: { "a.rst": target },
        later: { "a.rst": later, "b.js": "b\n" },
        last: { "a.rst": `title\n${later}` },
      },
    );
    expect(gone).toEqual(["target"]);
    expect(files).toEqual({ "a.rst": `title\n${later}`, "b.js": "b\n" });
    expect(preview.warnings).toEqual([left("a.rst", lines)]);
    expect(result.warnings).toEqual(preview.warnings);
  },
);

const text = (replaced) => numberedLines(12, replaced);

test.each([
  [
    "the target renames a file, and its edit is taken out under the old name",
    { "a.md": null, "b.md": text({ 2: "x" }) },
    { "b.md": text({ 2: "x", 3: "y" }) },
    { "a.md": text({ 3: "y" }) },
    [],
  ],
  [
    "a later decision renames the file",
    { "a.md": text({ 2: "x" }) },
    { "a.md": null, "b.md": text({ 2: "x", 3: "y" }) },
    { "b.md": text({ 3: "y" }) },
    [],
  ],
  [
    "the target renames a file, and its edit is overlapped",
    { "a.md": null, "b.md": text({ 2: "x" }) },
    { "b.md": text({ 2: "y" }) },
    { "b.md": text({ 2: "y" }) },
    [left("b.md", "line 2")],
  ],
  [
    "a later decision deletes the file",
    { "a.md": text({ 2: "x" }) },
    { "a.md": null },
    {},
    [expect.stringContaining("leaves your files as they are")],
  ],
  [
    "the target rewrites the file under another name",
    { "a.md": null, "b.md": "one\ntwo\n" },
    { "b.md": "one\n2\n" },
    { "a.md": text(), "b.md": "one\n2\n" },
    [left("b.md", "lines 1-2")],
  ],
])("%s", async (_, target, later, wanted, warnings) => {
  const { files, result } = await removing(
    { "a.md": text() },
    { target, later: { ...later, "vm.js": "fixed\n" } },
  );
  expect(files).toEqual({ ...wanted, "vm.js": "fixed\n" });
  expect(result.warnings).toEqual(warnings);
});

test("the warning follows a file that is renamed after it was left", async () => {
  const { result } = await removing(
    { "a.md": text() },
    {
      target: { "a.md": text({ 2: "x" }) },
      later: { "a.md": text({ 2: "y" }) },
      move: { "a.md": null, "b.md": text({ 2: "y" }) },
    },
  );
  expect(result.warnings).toEqual([left("b.md", "line 2")]);
});

test("moving a folder of prose does not remove the code that is added to it", async () => {
  const { files } = await removing(
    { "doc/a.md": text() },
    { target: { "doc/a.md": null, "site/a.md": text() }, later: { "site/build.js": "b\n" } },
  );
  expect(files).toEqual({ "doc/a.md": text(), "site/build.js": "b\n" });
});

test("prose is not left in a folder whose place a file takes again", async () => {
  const { gone, files } = await removing(
    { docs: "a file\n" },
    { target: { docs: null, "docs/a.md": "a\n" }, later: { "docs/a.md": "b\n" } },
  );
  expect([gone, files]).toEqual([["target", "later"], { docs: "a file\n" }]);
});

test("a rebuild redoes only the target, and names the lines as they are at its end", async () => {
  const redone = { write: { "README.md": "new\n\ntop\n\nuses B\n" } };
  const work = await recording({ "README.md": "top\n\n" }, { one: redone });
  await work.turn("one", { "README.md": "top\n\nuses A\n" });
  work.edit({ "README.md": "top\n\nuses B\n" });
  await work.turn("two", { "README.md": "top\n\nuses B\n", "b.js": "b\n" });
  const result = await work.correct("one", "Again", { strategy: "rebuild" });
  expect(result).toMatchObject({ reverted_decisions: ["DEC-002"], error_message: null });
  expect(result.warnings).toEqual([left("README.md", "line 5")]);
  expectChangesToAddUp(work.folder);
});

test("whatever later commits do to prose, they stay, and their changes add up", async () => {
  const edit = fc.record({
    kind: fc.constantFrom("edit", "edit", "edit", "move", "delete"),
    path: fc.constantFrom("a.md", "docs/b.md", "guide/c.md"),
    to: fc.constantFrom("a.md", "docs/b.md", "guide/c.md"),
    line: fc.nat(3),
    removes: fc.nat(1),
  });
  const history = fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), {
    minLength: 4,
    maxLength: 5,
  });
  const property = fc.asyncProperty(history, async (steps) => {
    const base = { "a.md": text(), "docs/b.md": text().replaceAll("\n", " of b\n") };
    const now = { ...base };
    const commits = steps.map((edits, at) => {
      const had = { ...now };
      for (const { kind, path, to, line, removes } of edits) {
        const lines = (now[path] ?? "").split(/(?<=\n)/).toSpliced(line, removes, `by ${at}\n`);
        if (kind !== "edit") now[path] = null;
        if (kind !== "delete") now[kind === "move" ? to : path] = lines.join("");
      }
      const written = Object.entries(now).filter(([path, it]) => it !== (had[path] ?? null));
      return [
        at === 0 ? "target" : `later ${at}`,
        { ...Object.fromEntries(written), [`${at}.js`]: `${at}\n` },
      ];
    });
    expect((await removing(base, Object.fromEntries(commits))).gone).toEqual(["target"]);
  });
  await fc.assert(property, { seed: 5, numRuns: 10, endOnFailure: true });
});
