// Node is upgraded under a connected project, and the agent has only git on its PATH.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { HOOKS_FILES, LAUNCHER, readJson, readToml, run, SILENT, user } from "../connect/user.js";
import { AGENTS, ROOT } from "../support/cli.js";
import { makeFolder, readFiles, writeFiles } from "../support/folder.js";
import { toolsOf } from "../support/mcp.js";

const PACKAGE = "lib/node_modules/regraft";

/** For each tool: the folder of a version of Node, and the global prefix if that is another. */
const LAYOUTS = {
  Homebrew: { node: (v) => `brew/Cellar/node/${v}_1`, global: "brew", link: "brew/opt/node" },
  nvm: { node: (v) => `.nvm/versions/node/v${v}` },
  fnm: { node: (v) => `Library/Application Support/fnm/node-versions/v${v}/installation` },
  Volta: {
    node: (v) => `.volta/tools/image/node/${v}`,
    global: ".volta/tools/image/packages/regraft",
  },
  asdf: { node: (v) => `.asdf/installs/nodejs/${v}` },
};

let realNode;
let shortPath;
beforeAll(() => {
  // Node finds its own path through symlinks, so each version is a hard link to this copy.
  realNode = join(process.env.TMPDIR, "node");
  copyFileSync(process.execPath, realNode, constants.COPYFILE_FICLONE);
  shortPath = join(process.env.TMPDIR, "bin");
  mkdirSync(shortPath);
  const git = execFileSync("/bin/sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  symlinkSync(git, join(shortPath, "git"));
});

function place(path) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { recursive: true, force: true });
  return path;
}

function writeProgram(path, body) {
  writeFileSync(place(path), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** A user who connected an agent with version 20.19.0 of Node. */
async function connectedWith(layout, agent, { files = {}, isLinked = false } = {}) {
  const home = join(makeFolder(), "it's $HOME *");
  mkdirSync(home);
  writeFiles(home, files);
  const me = user({ home });
  const env = { HOME: home, PATH: shortPath };
  const prefix = (version) => join(home, layout.node(version));
  const packageOf = (version) => join(home, layout.global ?? layout.node(version), PACKAGE);
  const installNode = (version) => {
    linkSync(realNode, place(join(prefix(version), "bin/node")));
    if (layout.link) symlinkSync(prefix(version), place(join(home, layout.link)));
  };
  const installRegraft = (version) => {
    const folder = place(packageOf(version));
    if (isLinked) return symlinkSync(ROOT, folder);
    for (const name of ["dist", "package.json"])
      cpSync(join(ROOT, name), join(folder, name), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  };
  const connect = async (version) => {
    const launch = [join(prefix(version), "bin/node"), join(packageOf(version), "dist/agents.js")];
    const { stdout } = await run([...launch, "connect", agent, "-f", "json"], {
      cwd: me.folder,
      env,
    });
    return JSON.parse(stdout);
  };
  installNode("20.19.0");
  installRegraft("20.19.0");
  await connect("20.19.0");
  return {
    ...{ ...me, env, prefix, installNode, installRegraft, connect },
    uninstall: (version) => rmSync(prefix(version), { recursive: true }),
    fire: (event, fields) => me.chat(agent)(event, fields, { env }),
  };
}

async function expectRecording(me) {
  writeFiles(me.folder, { "a.txt": "a\n" });
  expect(await me.fire("Stop", { last_assistant_message: "Done." })).toEqual(SILENT);
  expect(await me.decisions()).toMatchObject([{ files: ["a.txt"] }]);
}

const hooksCheck = async (me) =>
  (await me.agents("doctor", "-f", "json")).json.checks.find(({ name }) => name in HOOKS_FILES);

test.each(Object.keys(LAYOUTS))("a hook records after an upgrade by %s", async (tool) => {
  const me = await connectedWith(LAYOUTS[tool], "claude");
  me.installNode("22.1.0");
  if (!LAYOUTS[tool].global) me.installRegraft("22.1.0");
  me.uninstall("20.19.0");
  await expectRecording(me);
});

test("Homebrew's old version is not used where it stays and no longer starts", async () => {
  const me = await connectedWith(LAYOUTS.Homebrew, "claude");
  me.installNode("22.1.0");
  writeProgram(join(me.prefix("20.19.0"), "bin/node"), "exit 134");
  await expectRecording(me);
});

test("a linked clone needs no new install, and a Node that is too old is passed over", async () => {
  const me = await connectedWith(LAYOUTS.nvm, "claude", { isLinked: true });
  me.installNode("20.19.5");
  for (const old of ["8.17.0", "20.9.0"])
    writeProgram(join(me.prefix(old), "bin/node"), `echo v${old}`);
  me.uninstall("20.19.0");
  await expectRecording(me);
});

test("Codex's notify and MCP server outlive an upgrade, and its hooks keep their text", async () => {
  const me = await connectedWith(LAYOUTS.nvm, "codex");
  const settings = readFiles(me.folder);
  me.installNode("22.1.0");
  me.installRegraft("22.1.0");
  me.uninstall("20.19.0");

  const payload = {
    type: "agent-turn-complete",
    "thread-id": "t",
    cwd: me.folder,
    "input-messages": ["Hi"],
  };
  const { notify } = readToml(me.home, ".codex/config.toml");
  expect(await run([...notify, JSON.stringify(payload)], { env: me.env })).toEqual(SILENT);
  expect(await me.decisions()).toMatchObject([{ task: "Hi" }]);

  const { command, args } = readToml(me.folder, ".codex/config.toml").mcp_servers.regraft;
  const tools = await toolsOf({ command, args, cwd: me.folder, env: me.env });
  expect(tools.map(({ name }) => name)).toContain("show_tree");
  expect(await hooksCheck(me)).toMatchObject({ name: "codex", status: "ok" });

  expect((await me.connect("22.1.0")).warnings).toEqual([]);
  expect(readFiles(me.folder)).toEqual(settings);
});

/** The launcher also looks in these, which a test cannot empty. */
const hasSystemWide = (path) =>
  ["/opt/homebrew", "/usr/local"].some((it) => existsSync(join(it, path)));

test.skipIf(hasSystemWide(PACKAGE)).each([
  ["claude", "UserPromptSubmit", "Stop"],
  ["codex", "UserPromptSubmit", "Stop"],
  ["gemini", "BeforeAgent", "AfterAgent"],
])("%s goes on when Regraft is gone, and the user is told", async (agent, start, end) => {
  const me = await connectedWith(LAYOUTS.nvm, agent);
  me.installNode("22.1.0");
  me.uninstall("20.19.0");

  const { stdout, ...rest } = await me.fire(start, { prompt: "x".repeat(300_000) });
  expect(rest).toEqual({ status: 0, stderr: "" });
  expect(JSON.parse(stdout).systemMessage).toMatch(/no longer installed.*Install it again/);
  expect(JSON.parse(stdout).systemMessage).toContain(HOOKS_FILES[agent]);
  expect(await me.fire(end, { prompt: `Explain "${start}"` })).toEqual(SILENT);
});

test.skipIf(hasSystemWide("bin/node"))(
  "with no Node, the user's own notify still runs",
  async () => {
    const told = join(makeFolder(), "told");
    const own = JSON.stringify(["/bin/sh", "-c", 'printf %s "$1" >"$0"', told]);
    const files = { ".codex/config.toml": `notify = ${own}\n` };
    const me = await connectedWith(LAYOUTS.asdf, "codex", { files, isLinked: true });
    me.uninstall("20.19.0");

    const { notify } = readToml(me.home, ".codex/config.toml");
    expect((await run([...notify, '{"a": "b c"}'], { env: me.env })).status).toBe(0);
    expect(readFileSync(told, "utf8")).toBe('{"a": "b c"}');
    expect(await run([join(me.home, LAUNCHER), "mcp"], { env: me.env })).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("no Node 20.19 or later"),
    });

    const PATH = `${shortPath}:${dirname(realNode)}`;
    expect(await me.chat("codex")("Stop", {}, { env: { PATH } })).toEqual(SILENT);
    expect(await me.failures()).toEqual([]);
  },
);

test("hooks that name Node directly record, and doctor, connect and --remove know them", async () => {
  const me = user();
  await me.json("connect", "codex");
  const write = (node) => {
    const hooks = [{ type: "command", command: `'${node}' '${AGENTS}' hook codex` }];
    writeFiles(me.folder, {
      [HOOKS_FILES.codex]: JSON.stringify({ hooks: { Stop: [{ hooks }] } }),
    });
  };
  write(process.execPath);
  await expectRecording({ ...me, fire: me.chat("codex") });
  expect(await hooksCheck(me)).toMatchObject({ status: "warning" });

  const gone = join(me.home, "v 20/node");
  write(gone);
  expect(await hooksCheck(me)).toMatchObject({
    status: "failed",
    message: expect.stringContaining(gone),
    hint: expect.stringContaining("agents connect codex"),
  });
  expect((await me.json("connect", "codex")).warnings).toEqual([expect.stringContaining("/hooks")]);
  expect(readJson(me.folder, HOOKS_FILES.codex).hooks.Stop).toMatchObject([
    { hooks: [{ command: `${join(me.home, LAUNCHER)} hook codex` }] },
  ]);

  write(gone);
  await me.json("connect", "codex", "--remove");
  expect(readFiles(me.folder)).toEqual({ "a.txt": "a\n" });
});

test("doctor finds a launcher that cannot run, and connecting mends it", async () => {
  const me = user();
  await me.json("connect", "claude");
  chmodSync(join(me.home, LAUNCHER), 0o600);
  expect(await hooksCheck(me)).toMatchObject({ status: "failed" });
  await me.json("connect", "claude");
  await expectRecording({ ...me, fire: me.chat("claude") });
});
