import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isOnlyFormatted } from "../../src/domain/rebase/formatting.js";
import { linesOf } from "../../src/domain/rebase/histogram.js";
import { imported } from "../history/repository.js";
import { recording } from "../support/recording.js";
import { expectChangesToAddUp, removing } from "./story.js";

const ROLLBACK = { mode: "rollback" };

describe("case 49: a file is added, all files are formatted, and a port is changed", () => {
  async function turns(script) {
    const work = await recording({ "server.js": "const port=80\nlisten(port)\n" }, script);
    await work.turn("add", { "log.js": "export const log=x=>console.log('>',x)\n" });
    await work.turn("format", {
      "log.js": 'export const log = (x) => console.log(">", x);\n',
      "server.js": "const port = 80;\nlisten(port);\n",
    });
    await work.turn("port", { "server.js": "const port = 8080;\nlisten(port);\n" });
    return work;
  }

  test("a rollback of the first turn leaves the port", async () => {
    const work = await turns();
    expect((await work.dryRun("add", ROLLBACK)).impact.risk_level).toBe("low");
    expect((await work.correct("add", "No", ROLLBACK)).reverted_decisions).toEqual(["DEC-002"]);
    expect(work.files()).toEqual({ "server.js": "const port = 8080;\nlisten(port);\n" });
    expectChangesToAddUp(work.folder);
  });

  test("a rebuild runs only the first turn again", async () => {
    const work = await turns({ add: { write: { "log.js": "new\n" } } });
    const result = await work.correct("add", "Again", { strategy: "rebuild" });
    expect(result.reverted_decisions).toEqual(["DEC-002"]);
    expect(work.files()["log.js"]).toBe("new\n");
  });

  test("a rollback of the formatting leaves the port too", async () => {
    const work = await turns();
    expect((await work.correct("format", "No", ROLLBACK)).reverted_decisions).toEqual(["DEC-003"]);
    expect(work.files()).toEqual({
      "log.js": "export const log=x=>console.log('>',x)\n",
      "server.js": "const port = 8080;\nlisten(port);\n",
    });
  });

  test("with merge_like_git, all three go", async () => {
    vi.stubEnv("REGRAFT_MERGE_LIKE_GIT", "true");
    onTestFinished(() => vi.unstubAllEnvs());
    const work = await turns();
    expect((await work.dryRun("add", ROLLBACK)).impact.affected_decisions).toHaveLength(3);
    const { lines } = await work.project.plans.blame("log.js");
    expect(lines[0].decision_id).toBe("DEC-003");
  });
});

test("a formatter that runs after the turn has ended needs no markers", async () => {
  const work = await recording({ "a.js": "one();\n\nlast();\n" });
  await work.turn("add", { "a.js": "one();\ntwo( 'x' )\n\nlast();\n", "b.js": "b( )\n" });
  work.edit({ "a.js": 'one();\ntwo("x");\n\nlast();\n', "b.js": "b();\n" });
  await work.turn("later", { "a.js": 'one();\ntwo("x");\n\nlast(1);\n' });
  expect(await work.outline()).toEqual(["add: a.js b.js", "outside: a.js b.js", "later: a.js"]);
  const { lines } = await work.project.plans.blame("a.js");
  expect(lines.map((it) => it.decision_id)).toEqual([null, "DEC-002", null, "DEC-004"]);

  const result = await work.correct("add", "No", ROLLBACK);
  expect(result).toMatchObject({ error_message: null, reverted_decisions: ["DEC-002"] });
  expect(work.files()).toEqual({ "a.js": "one();\n\nlast(1);\n" });
  expectChangesToAddUp(work.folder);
});

test.each([
  [
    "lines that were split get their old text back",
    "a.js",
    ["a=1\nx=0\nb=[2]\n", "a=1\nx=0\nb=[2,3]\n", "a = 1;\nx = 0;\nb = [\n  2,\n  3,\n];\n"],
    "a = 1;\nx=0\nb=[2]\n",
  ],
  [
    "an edit that came with the formatting stays",
    "a.js",
    ["a=1\nx=0\nb=2\n", "a=1\nx=0\nb=3\n", "a = 9;\nx = 0;\nb = 3;\n"],
    "a = 9;\nx=0\nb=2\n",
  ],
  [
    "added parentheses go in pairs",
    "a.py",
    [
      "x = a + \\\n  b + \\\n  c + \\\n  d\n",
      "x = a + \\\n  b + \\\n  c + \\\n  e\n",
      "x = (a +\n  b +\n  c +\n  e)\n",
    ],
    "x = a + \\\n  b + \\\n  c + \\\n  d\n",
  ],
  [
    "a block is never left with two kinds of indentation",
    "a.py",
    [
      "def f():\n  a()\n  b()\n# c\n  c()\n\ndef g():\n  d()\n",
      "def f():\n  a(1)\n  b()\n# c\n  c()\n\ndef g():\n  d()\n",
      "def f():\n    a(1)\n    b()\n# c\n    c()\n\ndef g():\n    d()\n",
    ],
    "def f():\n  a()\n  b()\n# c\n  c()\n\ndef g():\n    d()\n",
  ],
  ["CRLF stays", "a.js", ["a=1\r\n", "a=2\r\n", "a = 2;\r\n"], "a=1\r\n"],
  ["a change to LF stays", "a.sh", ["a\r\nb\r\n", "a\r\nc\r\n", "a\nc\n"], "a\nb\n"],
  ["other bytes stay", "a.js", ["à='é'\n", "à='è'\n", 'à = "è";\n'], "à='é'\n"],
])("%s", async (_, path, [base, target, format], wanted) => {
  const { gone, files } = await removing(
    { [path]: base },
    { target: { [path]: target }, format: { [path]: format } },
  );
  expect([gone, files[path]]).toEqual([["target"], wanted]);
});

test.each([
  ["an edit of the target's line", "a=1\nb=2\n", "a=1\nb=3\n", "a = 1;\nb = 4;\n"],
  ["an edit next to it", "a=1\nb=2\n", "a=1\nb=3\n", "a = 2;\nb = 3;\n"],
  [
    "statements that would fuse",
    "a=1\nb=2\n;[c].map(d)\n",
    "a=3\nb=2\n;[c].map(d)\n",
    "a = 3;\nb = 2;\n[c].map(d);\n",
  ],
])("formatting does not excuse %s", async (_, base, target, later) => {
  const { gone } = await removing(
    { "a.js": base },
    { target: { "a.js": target }, later: { "a.js": later } },
  );
  expect(gone).toEqual(["target", "later"]);
});

const same = (path, old, now) => isOnlyFormatted(path, linesOf(`${old}\n`), linesOf(`${now}\n`));

test.each([
  ["a.js", "f('it\\'s')", 'f("it\'s");'],
  ["a.js", "f(a,b)", "f(\n  a,\n  b, \n);"],
  ["a.js", "xs.map(x=>x)", "xs.map((x) => x);"],
  ["a.js", "x = a && b", "x = (\n  a &&\n  b\n);"],
  ["a.js", "a ? b : c = 1, d = 2", "(a ? b : (c = 1), (d = 2));"],
  ["a.js", "a(); b()", "a();\nb();"],
  ["a.js", "x = {'a':1}", "x = { a: 1 };"],
  ["a.tsx", "x = <a b='c'>hi</a>", 'x = (\n  <a b="c">\n    hi\n  </a>\n);'],
  ["a.py", "if (a):\n  b( 1 ) #c", "if a:\n    b(1)  # c"],
  ["a.py", "from a import b, c", "from a import (\n    b,\n    c,\n)"],
  ["a.py", "x = (1,2)", "x = (\n    1,\n    2,\n)"],
  ["a.json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}'],
  ["a.go", "f(a,b)", "f(\n\ta,\n\tb,\n)"],
])("%s: %j and %j differ only in formatting", async (path, old, now) => {
  expect(await same(path, old, now)).toBe(true);
});

test.each([
  ["a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"],
  [
    "a.py",
    "for a in b:\n  if c:\n    d\n  else:\n    e",
    "for a in b:\n  if c:\n    d\nelse:\n    e",
  ],
  ["a.py", "x = (1,)", "x = (1)"],
  ["a.py", "x = a[1,]", "x = a[1]"],
  ["a.py", "x = f", "x = f()"],
  ["a.py", "f((a, b))", "f(a, b)"],
  ["a.py", "assert a, b", "assert (a, b)"],
  ["a.py", "x = '{a}'", "x = f'{a}'"],
  ["a.js", "x = (a + b) * c", "x = a + b * c"],
  ["a.js", "(a = b) ? c : d", "a = b ? c : d"],
  ["a.js", "f((a, b))", "f(a, b)"],
  ["a.js", "x = 'a b'", "x = 'a  b'"],
  ["a.js", "x = /a b/", "x = /a  b/"],
  ["a.js", "x = `a b`", "x = `a  b`"],
  ["a.js", "x = [a,,]", "x = [a,]"],
  ["a.js", "f = () => ({})", "f = () => {}"],
  ["a.js", "function f() { return a }", "function f() { return\na }"],
  ["a.js", "if (a) b()", "if (a); b()"],
  ["a.rs", "fn f() { a }", "fn f() { a; }"],
  ["a.rs", "let x = (a,);", "let x = (a);"],
  ["a.sh", "a=b", "a = b"],
  ["a.yaml", "a:\n  b: 1", "a:\nb: 1"],
])("%s: %j and %j differ in more", async (path, old, now) => {
  expect(await same(path, old, now)).toBe(false);
});

test("blame looks through split lines, joined lines and a later rename", async () => {
  const formatted = 'f(\n  "a",\n);\ng(1, 2);\nh(9);\n';
  const { project } = await imported(
    { "a.js": "g(\n1,\n0)\nh(0)\n" },
    {
      first: { "a.js": "f('a')\ng(\n1,\n0)\nh(0)\n" },
      second: { "a.js": "f('a')\ng(\n1,\n2)\nh(0)\n" },
      format: { "a.js": formatted },
      move: { "a.js": null, "b.js": formatted },
    },
  );
  const { lines, decisions } = await project.plans.blame("b.js");
  const taskOf = (id) => decisions.find(({ decision_id }) => decision_id === id).task;
  expect(lines.map((it) => taskOf(it.decision_id)).join(" ")).toBe(
    "first first first second format",
  );
});
