import { describe, expect, test } from "vitest";
import { planThat } from "../files/disk.js";
import { git, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { recording } from "../support/recording.js";
import { hooked } from "./hooked.js";

const FILE = "study.ipynb";

/** As a script writes one. A source that starts with "# " makes a Markdown cell. */
function written(...sources) {
  const cells = sources.map((source) =>
    source.startsWith("# ")
      ? { cell_type: "markdown", metadata: {}, source }
      : { cell_type: "code", execution_count: null, metadata: {}, outputs: [], source },
  );
  return {
    [FILE]: JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 2),
  };
}

/** As Jupyter saves it after a run. */
function saved(...sources) {
  const cells = JSON.parse(written(...sources)[FILE]).cells.map((cell, at) => ({
    ...cell,
    id: `id${at}x`,
    source: cell.source.split(/(?<=\n)/),
    ...(cell.outputs && {
      execution_count: at + 1,
      outputs: [{ name: "stdout", output_type: "stream", text: [`ran ${cell.source}`] }],
    }),
  }));
  const metadata = { language_info: { name: "python" }, scale: "ONE" };
  const text = JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1);
  return { [FILE]: `${text.replace('"ONE"', "1.0")}\n` };
}

/** The sources, of a notebook that keeps the format's rules for IDs and outputs. */
function sourcesIn(folder) {
  const { cells, nbformat_minor } = JSON.parse(readFiles(folder)[FILE]);
  const ids = new Set(cells.flatMap(({ id }) => id ?? []));
  expect(ids.size).toBe(nbformat_minor >= 5 ? cells.length : 0);
  for (const cell of cells) {
    const isCode = cell.cell_type === "code";
    expect(["outputs" in cell, "execution_count" in cell]).toEqual([isCode, isCode]);
  }
  return cells.map(({ source }) => [source].flat().join(""));
}

test("case 45: a cell's edit is removed after Jupyter has saved the file again, and comes back", async () => {
  const folder = makeRepository(written("# Café", "x = 1", "print(x)"));
  const work = await hooked(folder);
  const turn = await work.turn("Use two", written("# Café", "x = 2", "print(x)"));
  writeFiles(folder, saved("# Café", "x = 2", "print(x)"));
  await work.remove(turn);
  const expected = saved("# Café", "x = 2", "print(x)")[FILE].replace('"x = 2"', '"x = 1"');
  expect(readFiles(folder)[FILE]).toBe(expected);
  await work.json("plan", "undo");
  expect(sourcesIn(folder)).toEqual(["# Café", "x = 2", "print(x)"]);
});

test("case 45: --markers puts the markers in the cell", async () => {
  const folder = makeRepository(written("a = 0\nx = 1"));
  const work = await hooked(folder);
  const turn = await work.turn("Use two", written("a = 0\nx = 2"));
  writeFiles(folder, saved("a = 0\nx = 'é'"));
  await work.remove(turn, "--markers");
  const [source] = sourcesIn(folder);
  expect(source).toMatch(/^a = 0\n<{7} .*\n.*\n={7}\n.*\n>{7} \w+$/);
  expect(source).toContain("x = 'é'\n");
});

test("a notebook that a turn made goes with it, though Jupyter has saved it", async () => {
  const work = await recording({});
  await work.turn("one", written("x = 1"));
  work.edit(saved("x = 1"));
  await work.correct("one", "Out", { mode: "rollback" });
  expect(work.files()).toEqual({});
});

test("a correction in place is filed past a save, so its removal gives the old cell", async () => {
  const one = { write: saved("port = 3", "y = 2") };
  const work = await recording(written("port = 1", "y = 1"), { one });
  await work.turn("one", written("port = 2", "y = 1"));
  work.edit(saved("port = 2", "y = 1"));
  await work.turn("two", saved("port = 2", "y = 2"));
  await work.correct("one", "Use three", { strategy: "in-place" });
  expect(sourcesIn(work.folder)).toEqual(["port = 3", "y = 2"]);
  expect(await work.outline()).toEqual([`one: ${FILE}`, `outside: ${FILE}`, `two: ${FILE}`]);
  await work.correct("one", "Out", { mode: "rollback" });
  expect(sourcesIn(work.folder)).toEqual(["port = 1", "y = 2"]);
});

describe("an apply", () => {
  async function planned(base, mine, plans) {
    const folder = makeRepository(base);
    const made = await planThat(folder, plans);
    writeFiles(folder, mine);
    return { folder, ...made };
  }

  test.each([
    ["other cells", ["a", "b"], ["A", "b"], ["a", "B"], ["A", "B"]],
    ["other lines", ["a\nb\nc"], ["A\nb\nc"], ["a\nb\nc\nd"], ["A\nb\nc\nd"]],
    ["new cells in one place", ["a"], ["a", "m"], ["a", "p"], ["a", "m", "p"]],
    ["the same new cell", ["a"], ["a", "n"], ["a", "n"], ["a", "n"]],
    ["a deletion and a run", ["a", "b", "c"], ["a", "b", "c"], ["a", "c"], ["a", "c"]],
    ["a move and an edit", ["a", "b", "c"], ["c", "a", "b"], ["a", "b", "C"], ["C", "a", "b"]],
    [
      "a new cell above an edited one",
      ["f(x, 1)\n\nz"],
      ["n", "f(x, 2)\n\nz"],
      ["f(x, 1)\n\nZ"],
      ["n", "f(x, 2)\n\nZ"],
    ],
    ["a new type and a run", ["a b"], ["a b"], ["# a b"], ["# a b"]],
  ])("merges %s", async (_, base, mine, plan, merged) => {
    const { folder, plans } = await planned(written(...base), saved(...mine), written(...plan));
    await plans.apply();
    expect(sourcesIn(folder)).toEqual(merged);
  });

  test.each([
    ["one line", ["a"], ["mine"], ["plan's"]],
    ["an edit and a deletion", ["a", "b"], ["a", "mine"], ["a"]],
    ["two moves", ["a", "b", "mine"], ["b", "a", "mine"], ["a", "mine", "b"]],
    ["two new notebooks", null, ["mine"], ["a", "b"]],
  ])("conflicts on %s, and marks it in a valid notebook", async (_, base, mine, plan) => {
    const { folder, plans } = await planned(
      base ? written(...base) : {},
      saved(...mine),
      written(...plan),
    );
    await expect(plans.apply()).rejects.toMatchObject({ code: "conflict" });
    await plans.apply(undefined, { markers: true });
    expect(sourcesIn(folder).join()).toMatch(/<{7} yours\n.*>{7} plan/s);
    expect(sourcesIn(folder).join()).toContain("mine");
  });

  test("merges a file that is no notebook as text", async () => {
    const [base, mine, plan] = ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"].map((it) => ({
      [FILE]: it,
    }));
    const { folder, plans } = await planned(base, mine, plan);
    await plans.apply();
    expect(readFiles(folder)[FILE]).toBe("A\nb\nC\n");
  });

  test("keeps git's rule with merge_like_git", async () => {
    const { project, plans } = await planned(written("a"), saved("a"), written("b"));
    await project.settings.set("merge_like_git", "true");
    await expect(plans.apply()).rejects.toMatchObject({ code: "conflict" });
  });
});

test.each([0, 1, 2, 3])(
  "turn %i is removed from among saves that go back and forth",
  async (removed) => {
    const sources = ["a = 0", "b = 0", "c = 0", "d = 0"];
    const work = await recording(saved(...sources));
    for (const at of sources.keys()) {
      sources[at] = sources[at].replace("0", "1");
      await work.turn(`turn ${at}`, (at % 3 === 0 ? saved : written)(...sources));
      work.edit((at % 3 === 0 ? written : saved)(...sources));
    }
    const { reverted_decisions } = await work.correct(`turn ${removed}`, "Out", {
      mode: "rollback",
    });
    expect(reverted_decisions).toHaveLength(1);
    expect(sourcesIn(work.folder)).toEqual(
      sources.with(removed, sources[removed].replace("1", "0")),
    );
  },
);

test("a turn's cell keeps its owner through a save, a stash and its pop", async () => {
  const work = await recording(written("a = 0"));
  await work.turn("one", written("a = 0", "b = 1"));
  work.edit(saved("a = 0", "b = 1"));
  git(work.folder, "stash");
  await work.turn("two", { "other.txt": "o\n" });
  git(work.folder, "stash", "pop");
  await work.correct("one", "Out", { mode: "rollback" });
  expect(sourcesIn(work.folder)).toEqual(["a = 0"]);
});
