import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { defineProgram } from "../src/cli/program.js";
import { ERROR_CODES } from "../src/domain/errors.js";
import * as library from "../src/index.js";
import { SETTING_KEYS } from "../src/settings/definitions.js";
import { AGENTS, ROOT, steady } from "./support/cli.js";
import { makeFolder } from "./support/folder.js";

// It finds package.json from where the bundle lies, and this is the source.
vi.mock("../src/cli/installation.js", () => ({ packageVersion: () => "0" }));

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("the command reference is what --help prints (`npx vitest run docs -u` rewrites it)", async () => {
  const sections = [];
  const visit = (command, path) => {
    let help = "";
    command.configureOutput({
      writeOut: (text) => {
        help += text;
      },
      getOutHelpWidth: () => 80,
      getOutHasColors: () => false,
    });
    command.outputHelp();
    sections.push(`## ${path}\n\n\`\`\`text\n${help}\`\`\`\n`);
    for (const sub of command.commands) visit(sub, `${path} ${sub.name()}`);
  };
  visit(
    defineProgram(new Command(), () => {}),
    "agents",
  );
  const intro =
    "# Commands\n\nThis is what `--help` prints. `regraft` is a second name for `agents`.\n";
  await expect([intro, ...sections].join("\n")).toMatchFileSnapshot("../docs/commands.md");
});

test.each([
  ["docs/scripting.md", ERROR_CODES],
  ["docs/settings.md", SETTING_KEYS],
  ["docs/library.md", Object.keys(library)],
])("%s names all that it is the reference for", (page, names) => {
  expect(names.filter((name) => !read(page).includes(`\`${name}\``))).toEqual([]);
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const targets = Array.from(
    read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g),
    ([, target]) => target,
  );
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});

test.each(PAGES)("the headings that %s links to exist", (page) => {
  const anchorsOf = (target) =>
    Array.from(read(target).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g))
    .filter(
      ([, file, anchor]) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor),
    )
    .map(([, file, anchor]) => `${file}#${anchor}`);
  expect(broken).toEqual([]);
});

test("the commands in Getting started print what the page shows", () => {
  const blocks = read("docs/getting-started.md").matchAll(/^```console\n(.*?)^```/gms);
  const shown = Array.from(blocks, ([, block]) => block).join("");
  const commands = Array.from(shown.matchAll(/^\$ (.*)/gm), ([, command]) => command);
  const script = [
    "exec 2>&1",
    `agents() { "${process.execPath}" "${AGENTS}" "$@"; }`,
    ...commands.map((command) => `cat <<'TYPED'\n$ ${command}\nTYPED\n${command}`),
  ].join("\n");
  const { status, stdout } = spawnSync("sh", ["-ec", script], {
    cwd: makeFolder(),
    env: { ...process.env, LC_ALL: "C" },
    encoding: "utf8",
  });
  expect(shown).toContain("$ agents plan undo");
  expect(steady(stdout)).toBe(steady(shown));
  expect(status).toBe(0);
});
