import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { answer, write } from "../support/model-server.js";
import { brief, DONE, folderWith, play, WIRE_FORMATS } from "./step.js";

const flask = brief("DEC-002", "Pick the framework", "Flask", ["app.py"]);
const fastapi = { ...brief("DEC-007", flask.task, "FastAPI", ["app.py"]), rationale: "Asked for." };
const guidance = [{ text: "Use FastAPI", mode: "revert", task: flask.task, rejected: "Flask" }];

const firstTurn = async (request, folder) => {
  const reply = request.kind === "review" ? [answer({ verdict: "keep" })] : DONE;
  return (await play([reply], { request, folder })).server.turns[0];
};

test("a request is rendered as compact text, with the task last", async () => {
  const request = {
    kind: "redo",
    task: "Add the routes",
    decision_id: "DEC-008",
    guidance,
    dependencies: [fastapi],
    others: [brief("DEC-003", "Pick a licence", "MIT")],
    previous: { ...brief("DEC-004", "Add the routes", "A blueprint"), diff: "+import flask\n" },
    changes: [
      { was: flask, now: fastapi },
      { was: brief("DEC-005", "Add a cache", "Redis"), now: null },
    ],
  };
  const { prompt } = await firstTurn(request, folderWith({ "app.py": "" }));
  expect(prompt.slice(prompt.indexOf("<goal>"))).toMatchInlineSnapshot(`
    "<goal>
    Build it
    </goal>

    <guidance>
    1. Use FastAPI
       Given on: Pick the framework
       Rejected: Flask
    </guidance>

    <ancestors>
    DEC-001: Build it
      Chose: In parts
    </ancestors>

    <dependencies>
    DEC-007: Pick the framework
      Chose: FastAPI
      Why: Asked for.
      Files: app.py
    </dependencies>

    <other_decisions>
    DEC-003: Pick a licence
      Chose: MIT
    </other_decisions>

    <files>
    app.py
    </files>

    <previous>
    DEC-004: Add the routes
      Chose: A blueprint
    </previous>

    <previous_diff>
    +import flask
    </previous_diff>

    <changes>
    - Pick the framework
      Was (DEC-002, gone): Flask
      Now (DEC-007): FastAPI
      Files: app.py
    - Add a cache
      Was (DEC-005, gone): Redis
      Now: nothing took its place
    </changes>

    <task id="DEC-008" kind="redo">
    Add the routes
    </task>"
  `);
});

test.each(["amend", "redo", "merge", "repair", "review"])(
  "%s has its own instructions",
  async (kind) => {
    const { prompt } = await firstTurn({ kind });
    expect(prompt).toContain(`# This step: ${kind}`);
    expect(prompt).not.toContain("When you split");
  },
);

test("the root, a deep step and a step that runs again are each told so", async () => {
  expect((await firstTurn({})).prompt).toMatch(/<\/task>$/);
  expect((await firstTurn({ ancestors: [] })).prompt).toContain("it only splits");
  expect((await firstTurn({ ancestors: [flask, flask, flask] })).prompt).toContain("deep enough");
  expect((await firstTurn({ previous: { ...flask, diff: "" } })).prompt).toContain("no trace");
});

test.each(WIRE_FORMATS)("%s gets the same tools and system text for every kind", async (spec) => {
  const sent = new Set();
  for (const kind of ["decide", "amend", "redo", "merge", "repair", "review", "edit"]) {
    const reply = [answer({ choice: "x", verdict: "keep", no_edits_needed: true })];
    const { server } = await play([reply], { spec, shell: "free", request: { kind } });
    sent.add(JSON.stringify([server.requests[0].body.tools, server.turns[0].system]));
  }
  expect([...sent]).toEqual([expect.stringMatching(/run_command.*software engineer/)]);
  // About 1,000 tokens, which every call pays for.
  expect([...sent][0].length).toBeLessThan(4200);
});

test("a step is told the check, and a review what the correction changed", async () => {
  expect((await firstTurn({ verify: "make test" })).prompt).toContain("must pass `make test`");
  const { section } = await firstTurn({ kind: "review", changed_diff: "-old\n+new\n" });
  expect(section("changed_diff")).toBe("-old\n+new");
});

describe("an edit", () => {
  const place = (path, start, end, why) => ({ path, start, end, why, decision_id: "DEC-002" });
  const edit = {
    ...{ kind: "edit", mode: "revert", task: flask.task, guidance, verify: "pytest" },
    previous: { ...flask, rationale: "It is small.", diff: "+import flask\n" },
    others: [brief("DEC-004", "Add the routes", "A blueprint", ["routes.py"])],
    places: [
      place("app.py", 1, 9, "written"),
      place("app.py", 20, 20, "rewritten"),
      place("routes.py", 1, 1, "uses flask"),
    ],
  };

  test("is given places, and little else", async () => {
    const folder = folderWith({ "app.py": "", "AGENTS.md": "Use tabs.\n" });
    expect((await firstTurn(edit, folder)).prompt).toMatchInlineSnapshot(`
      "<task id="DEC-002" kind="edit">
      Pick the framework
      </task>

      <choice>
      Flask
      </choice>

      The user rejects this choice. Change code, tests and docs as if the guidance had been followed from the start, leaving no trace of it.

      <guidance>
      1. Use FastAPI
      </guidance>

      <places>
      app.py: 1-9, 20
      routes.py: 1 (uses flask)
      </places>

      <dependents>
      DEC-004: A blueprint
      </dependents>

      <conventions>
      Use tabs.
      </conventions>

      Use two replies. First search for the old name with some context, and read only what that will not show. The places may be incomplete. Then send all edits and \`answer\` together. \`choice\` is the new choice, in a line. Do not search after your edits: any use of the old names comes back to you. Put any dependent whose line becomes untrue in \`updates\`. Run no tests: \`pytest\` runs on your answer."
    `);
  });

  describe("is shown the lines with code that its guidance cites", () => {
    const matchesOf = async (text, code) => {
      const folder = folderWith({ "app.py": code, ".gitignore": "out\n", out: code });
      const told = [{ ...guidance[0], text }];
      return (await firstTurn({ ...edit, guidance: told }, folder)).prompt.match(
        /<matches>\n(.*)\n<\/matches>/s,
      )?.[1];
    };

    test.each([
      ["Call --json --save", "run --json", "run --json-lines"],
      ['Store {"null": 1} no more', "f('null', 1)", "x is null"],
      ["stream() must yield objects", "for e in stream(html):", "upstream(a stream)"],
      ["Rename `load`", "import load", "import loader"],
      ["Drop max_age", "max_age = 1", "max_ages = 1"],
    ])("%s", async (text, cited, other) => {
      const code = `${other}\na\nb\n${cited}\nc\nd\n`;
      expect(await matchesOf(text, code)).toBe(`app.py:3: b\n4: ${cited}\n5: c`);
    });

    test("unless it cites none, or they are too many", async () => {
      expect(await matchesOf("Don't use Flask, it's slow", "Flask\n")).toBeUndefined();
      expect(await matchesOf("Drop max_age", "max_age = 1\n".repeat(500))).toBeUndefined();
    });
  });

  test("is shown the lines of its places only if all of them are short", async () => {
    const placesIn = async (line) => {
      const folder = folderWith({ "app.py": "a\nb\nc\nd\n", "routes.py": `${line}\n` });
      const places = [place("app.py", 1, 1, "written"), place("routes.py", 1, 1, "uses flask")];
      return (await firstTurn({ ...edit, places }, folder)).section("places");
    };
    expect(await placesIn("import flask")).toBe("app.py\n1: a\n2: b\nroutes.py\n1: import flask");
    expect(await placesIn("x".repeat(2000))).toBe("app.py: 1\nroutes.py: 1 (uses flask)");
  });

  test("calls a choice rejected only for a revert", async () => {
    const promptFor = async (mode) => (await firstTurn({ ...edit, mode })).prompt;
    expect(await promptFor("replace")).toContain("amended");
    expect(await promptFor("replace")).not.toMatch(/reject/i);
    expect(await promptFor("rollback")).toContain("mend what used it");
  });

  test("stays short for a long recorded turn, and keeps earlier guidance and a failure", async () => {
    const long = "word ".repeat(5000);
    const { prompt, section } = await firstTurn({
      ...edit,
      task: long,
      guidance: [{ text: "No ORM", mode: "revert", task: long, rejected: long }, ...guidance],
      previous: { ...edit.previous, task: long, choice: long },
      failure: "1 failed",
    });
    expect(prompt.length).toBeLessThan(1500);
    expect(section("guidance")).toMatch(/^1\. No ORM.*2\. Use FastAPI$/s);
    expect(section("failure")).toBe("1 failed");
  });

  test("is told only the name of long conventions, and nothing behind a symlink", async () => {
    const folder = folderWith({ "CLAUDE.md": "Use tabs.\n".repeat(100) });
    symlinkSync(join(folderWith({ other: "Elsewhere." }), "other"), join(folder, "AGENTS.md"));
    const { prompt } = await firstTurn(edit, folder);
    expect(prompt).toContain("conventions are in CLAUDE.md");
    expect(prompt).not.toMatch(/Use tabs|Elsewhere/);
  });
});

test("a long failure keeps its end", async () => {
  const { section } = await firstTurn({ kind: "repair", failure: `${"ok\n".repeat(1e5)}1 failed` });
  expect(section("failure")).toMatch(/characters cut.*1 failed$/s);
  expect(section("failure").length).toBeLessThan(17_000);
});

test("the steps of a plan share a prefix, which is marked for Anthropic's cache", async () => {
  const lastBody = async (request) =>
    (await play([[write("a", "")], [write("b", "")], DONE], { request })).server.requests[2].body;
  const prefixOf = ({ tools, system, messages }) => [tools, system, messages[0].content[0]];
  const root = await lastBody({ guidance, ancestors: [], task: "Build it" });
  const leaf = await lastBody({ guidance, others: [fastapi] });
  expect(prefixOf(leaf)).toEqual(prefixOf(root));

  const blocks = [...leaf.system, ...leaf.messages.flatMap(({ content }) => content)];
  const marked = blocks.filter((block) => block.cache_control);
  expect(marked).toEqual([blocks[0], blocks[1], blocks.at(-1)]);
});
