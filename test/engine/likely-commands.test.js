// The commands that are offered, and those that are named after a manifest has changed.
import { expect, test } from "vitest";
import { installCommand } from "../../src/domain/checks/likely-commands.js";
import { missingPackage } from "../../src/domain/checks/missing-package.js";
import { makeFolder, makeRepository, writeFiles } from "../support/folder.js";
import { open } from "../support/project.js";

const node = (test, more = { devDependencies: { vitest: "1" } }) => ({
  "package.json": JSON.stringify({ scripts: { test }, ...more }),
});
const PYTEST = { "tests/test_a.py": "" };
const VENV = "python3 -m venv .venv && .venv/bin/pip install";
const offerIn = async (folder) => (await open(folder, { create: false })).plans.checkOffer();
const filesOf = (files) => ({
  paths: Object.keys(files),
  manifests: new Map(Object.entries(files)),
});

test.each([
  [{ ...node("vitest"), "package-lock.json": "" }, "npm ci", "npm test"],
  [node("vitest"), "npm install", "npm test"],
  [node("echo start && node --test", {}), undefined, "npm test"],
  [{ ...node("vitest"), "pnpm-lock.yaml": "" }, "pnpm install", "pnpm test"],
  [node("jest", { packageManager: "yarn@4.1.0" }), "yarn install", "yarn test"],
  [{ ...node("bun test"), "bun.lock": "" }, "bun install", "bun run test"],
  [
    { ...PYTEST, "pyproject.toml": '[dependency-groups]\ntests = ["pytest>=8"]' },
    "uv sync --group tests",
    "uv run --group tests pytest",
  ],
  [
    { ...PYTEST, "pyproject.toml": "[project]", "uv.lock": "" },
    "uv sync",
    "uv run --with pytest pytest",
  ],
  [
    { ...PYTEST, "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]' },
    `${VENV} -e ".[test]" pytest`,
    ".venv/bin/python -m pytest",
  ],
  [
    { ...PYTEST, "requirements.txt": "flask" },
    `${VENV} -r requirements.txt pytest`,
    ".venv/bin/python -m pytest",
  ],
  [PYTEST, undefined, "python3 -m pytest"],
  [{ "go.mod": "module a" }, "go mod download", "go test ./..."],
  [{ "Cargo.toml": "[package]" }, "cargo fetch", "cargo test --workspace"],
  [{ Makefile: "install:\n\tx\ndeps:\n\tx\ntest: deps\n\tx\n" }, "make deps", "make test"],
  [
    { "my api/go.mod": "module a", "examples/x/go.mod": "module b" },
    "(cd 'my api' && go mod download)",
    "(cd 'my api' && go test ./...)",
  ],
])("%j is installed by %s and tested by %s", async (files, setup, verify) => {
  expect(await offerIn(makeFolder(files))).toEqual({ setup, verify });
});

test.each([
  node('echo "Error: no test specified" && exit 1'),
  node(undefined),
  { "package.json": "{ broken" },
  { "requirements.txt": "flask" },
  { Makefile: "test := 1\nall:\n\tx\n" },
])("nothing is offered for %j", async (files) => {
  expect(await offerIn(makeFolder(files))).toBeNull();
});

test("an ignored lockfile is in no checkout, so `npm ci` is not offered", async () => {
  const folder = makeRepository({ ...node("vitest"), ".gitignore": "package-lock.json\n" });
  writeFiles(folder, { "package-lock.json": "{}" });
  expect(await offerIn(folder)).toEqual({ setup: "npm install", verify: "npm test" });
});

test("a manifest is installed by its own tool, from its own folder or its workspace's", () => {
  const inner = { "web/package.json": node("vitest")["package.json"] };
  const apart = filesOf({ ...inner, "go.mod": "", "docs/doc-requirements.txt": "", Gemfile: "" });
  const workspace = filesOf({ ...inner, "package.json": "{}", "pnpm-workspace.yaml": "" });
  expect(installCommand(apart, ["go.mod", "go.sum", "web/package.json"])).toBe(
    "go mod download && (cd web && npm install)",
  );
  expect(installCommand(workspace, ["web/package.json"])).toBe("pnpm install");
  expect(installCommand(apart, ["docs/doc-requirements.txt"])).toBeNull();
  expect(installCommand(apart, ["Gemfile"])).toBeNull();
});

test.each([
  ["npm test", "sh: 1: vitest: not found", "vitest"],
  ["npm test", "sh: vitest: command not found", "vitest"],
  [
    "npm test",
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'vitest' imported from a",
    "vitest",
  ],
  ["npm test", "Error: Cannot find module 'node_modules/a/cli.js'", "node_modules/a/cli.js"],
  ["pytest", "/bin/sh: 2: pytest: not found", "pytest"],
  [".venv/bin/pytest", "/bin/sh: .venv/bin/pytest: No such file or directory", ".venv/bin/pytest"],
  ["python3 -m pytest", "/usr/bin/python3: No module named pytest", "pytest"],
  ["pytest", "E   ModuleNotFoundError: No module named 'yaml'", "yaml"],
  ["pytest", "E   ModuleNotFoundError: No module named 'unwritten'", null],
  ["npm test", "Error: Cannot find module './unwritten.js'", null],
  ["npm test", "Error: Cannot find module 'misspelt'", null],
  ["./unwritten.sh", "/bin/sh: 2: ./unwritten.sh: not found", null],
  ["cat out", "cat: out: No such file or directory", null],
  ["npm test", "AssertionError: user: not found", null],
])("`%s` that prints %j lacks %s", (command, output, name) => {
  const files = filesOf({ ...node("vitest"), "requirements.txt": "PyYAML==6" });
  expect(missingPackage({ command, output, files, installed: new Set() })).toBe(name);
});
