import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS, ROOT } from "../support/cli.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { toolsOf } from "../support/mcp.js";
import { HOOKS_FILES, LAUNCHER, readJson, readToml, run, user } from "./user.js";

const everything = ({ folder, home }) => ({
  project: readFiles(folder),
  home: readFiles(home),
  exclude: readFileSync(join(folder, ".git/info/exclude"), "utf8"),
});

/** Settings of the user's own, in layouts that a rewrite would lose. */
const OWN = {
  claude: {
    project: {
      ".claude/settings.local.json":
        '{\n\t"permissions": { "allow": ["Bash(ls)"] },\n\t"hooks": {\n\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]\n\t}\n}',
    },
    home: {
      ".claude.json": '{\n  "userID": 12345678901234567890,\n  "projects": { "/other": {} }\n}\n',
    },
  },
  gemini: {
    project: {
      ".gemini/settings.json":
        '// Mine\r\n{\r\n  "mcpServers": { "db": { "command": "db" } /* a, b */ },\r\n  "ui": { "theme": "GitHub" } // light, for now\r\n}\r\n',
    },
    home: {},
  },
  copilot: {
    project: { [HOOKS_FILES.copilot]: '{\n  // Mine\n  "model": "gpt-5"\n}\n' },
    home: { ".copilot/mcp-config.json": '{ "mcpServers": { "db": { "command": "db" } } }' },
  },
  opencode: {
    project: { ".opencode/plugins/mine.js": "export const Mine = () => ({});\n" },
    home: {},
  },
  codex: {
    project: { ".codex/config.toml": '# Mine\nmodel = "o3"\n\n[mcp_servers.db]\ncommand = "db"\n' },
    home: {
      ".codex/config.toml":
        'developer_instructions = """\nnotify = [\n"""\nnotify = [\n  \'say\', # aloud\n  "done",\n]\n\n[tui]\nnotifications = true\n',
    },
  },
};

test.each(Object.keys(OWN))(
  "%s: each touched file is printed, and git sees none",
  async (agent) => {
    const me = user();
    const before = everything(me);
    const { files, plan_id } = await me.json("connect", agent);

    expect(files.map(({ path }) => path).sort()).toEqual(
      [
        ...Object.keys(readFiles(me.folder)).map((path) => join(me.folder, path)),
        ...Object.keys(readFiles(me.home)).map((path) => join(me.home, path)),
        join(me.folder, ".git/info/exclude"),
      ].sort(),
    );
    expect(git(me.folder, "status", "--porcelain")).toBe("");
    expect(await me.json("plan", "status")).toMatchObject({ plan_id, origin: "recorded" });

    expect((await me.agents("connect", agent, "--remove")).stdout).toContain(HOOKS_FILES[agent]);
    expect(everything(me)).toEqual(before);
    expect(existsSync(join(me.folder, HOOKS_FILES[agent].split("/")[0]))).toBe(false);
    expect(existsSync(me.home)).toBe(true);
    expect((await me.agents("connect", agent, "--remove")).stdout).toContain("nothing was changed");
  },
);

test.each(Object.keys(OWN))("%s: twice is once, and --remove restores each byte", async (agent) => {
  const me = user({ home: makeFolder(OWN[agent].home) });
  writeFiles(me.folder, OWN[agent].project);
  const before = everything(me);

  const first = await me.json("connect", agent);
  const connected = everything(me);
  expect(connected).not.toEqual(before);
  const second = await me.json("connect", agent);
  expect(everything(me)).toEqual(connected);
  expect(second.plan_id).toBe(first.plan_id);
  expect(new Set(second.files.map(({ status }) => status))).toEqual(new Set(["unchanged"]));

  await me.json("connect", agent, "--remove");
  expect(everything(me)).toEqual(before);
});

test("each agent finds the MCP server where it looks for a project's own", async () => {
  const [CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_DATA_HOME] = [makeFolder(), makeFolder(), makeFolder()];
  const COPILOT_HOME = makeFolder();
  const me = user({ env: { CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME, XDG_DATA_HOME } });
  const SERVER = { command: join(XDG_DATA_HOME, "regraft/agents"), args: ["mcp"] };
  for (const agent of Object.keys(OWN)) await me.json("connect", agent);

  expect(readJson(CLAUDE_CONFIG_DIR, ".claude.json")).toEqual({
    projects: { [me.folder]: { mcpServers: { regraft: SERVER } } },
  });
  expect(readJson(me.folder, ".gemini/settings.json").mcpServers.regraft).toEqual({
    ...SERVER,
    env: expect.any(Object),
    timeout: expect.any(Number),
  });
  expect(readToml(me.folder, ".codex/config.toml").mcp_servers.regraft).toMatchObject(SERVER);
  expect(readToml(CODEX_HOME, "config.toml").notify).toContain("codex-notify");
  expect(readJson(COPILOT_HOME, "mcp-config.json").mcpServers.regraft).toEqual({
    command: SERVER.command,
    args: ["mcp", "--if-connected", "copilot"],
    timeout: expect.any(Number),
  });
  expect(readFiles(me.home)).toEqual({});

  const { checks } = (await me.agents("doctor", "-f", "json")).json;
  expect(checks.filter(({ name }) => name in OWN).map(({ message }) => message)).toEqual(
    Object.keys(OWN).map(() => "its hooks can start Regraft"),
  );
});

test("connecting from another installation renews the entries, and keeps what the user added", async () => {
  const me = user({ home: makeFolder({ ".codex/config.toml": 'notify = ["say"]\n' }) });
  await me.json("connect", "codex");
  const config = ".codex/config.toml";
  const added = '\n[mcp_servers.regraft.tools.show_tree]\napproval_mode = "approve"\n';
  const others = '\n# Mine\n[tui]\ntheme = "dark"\n';
  writeFiles(me.folder, { [config]: readFiles(me.folder)[config] + added + others });

  const moved = join(makeFolder(), "it's $HOME here");
  cpSync(join(ROOT, "dist"), join(moved, "dist"), { recursive: true });
  cpSync(join(ROOT, "package.json"), join(moved, "package.json"));
  symlinkSync(join(ROOT, "node_modules"), join(moved, "node_modules"));
  const launch = [process.execPath, join(moved, "dist/agents.js")];
  const env = { ...process.env, HOME: me.home };
  expect((await run([...launch, "connect", "codex"], { cwd: me.folder, env })).status).toBe(0);

  const launcher = join(me.home, LAUNCHER);
  expect(readFileSync(launcher, "utf8")).toContain("s $HOME here/dist/agents.js");
  expect(readToml(me.home, config).notify).toEqual([launcher, "hook", "codex-notify", "--", "say"]);
  expect(readToml(me.folder, config).mcp_servers.regraft).toMatchObject({
    command: launcher,
    args: ["mcp"],
    tools: { show_tree: { approval_mode: "approve" } },
  });
  expect(readJson(me.folder, HOOKS_FILES.codex).hooks.Stop).toHaveLength(1);
  await me.chat("codex")("Stop", { last_assistant_message: "Hello" });
  expect(await me.decisions()).toMatchObject([{ choice: "Hello" }]);

  await me.json("connect", "codex", "--remove");
  expect(readFiles(me.folder)).toEqual({ [config]: others });
  expect(readFiles(me.home)).toEqual({ [config]: 'notify = ["say"]\n' });
});

test("--remove keeps what the user has since put beside our entries", async () => {
  const me = user();
  await me.json("connect", "claude");
  const settings = readJson(me.folder, HOOKS_FILES.claude);
  const mine = { type: "command", command: "say done" };
  settings.hooks.Stop[0].hooks.push(mine);
  writeFiles(me.folder, { [HOOKS_FILES.claude]: JSON.stringify({ ...settings, model: "opus" }) });

  await me.json("connect", "claude", "--remove");
  expect(JSON.parse(readFiles(me.folder)[HOOKS_FILES.claude])).toEqual({
    hooks: { Stop: [{ hooks: [mine] }] },
    model: "opus",
  });
});

test.each([
  ["claude", "folder", HOOKS_FILES.claude, '{\n  "model": "opus",\n}', "on line 3"],
  ["claude", "folder", HOOKS_FILES.claude, '{ "hooks": [] }', '"hooks" is not an object'],
  ["claude", "home", ".claude.json", "[]", "not a JSON object"],
  ["gemini", "folder", HOOKS_FILES.gemini, Buffer.from([0x7b, 0xff, 0x7d]), "not UTF-8"],
  ["copilot", "home", ".copilot/mcp-config.json", "{", "on line 1"],
  ["opencode", "folder", HOOKS_FILES.opencode, "// Mine\n", "not Regraft's plugin"],
  ["codex", "home", ".codex/config.toml", 'key = "sk-secret\n', "on line 1"],
  ["codex", "home", ".codex/config.toml", 'notify = "say"\n', '"notify" is not a list'],
  ["codex", "folder", ".codex/config.toml", "mcp_servers = { db = {} }\n", "no safe place"],
])(
  "%s: a bad file in the %s, %s, is refused with all else",
  async (agent, place, path, text, cause) => {
    const me = user();
    writeFiles(me[place], { [path]: text });
    const before = everything(me);

    const { status, json, stderr } = await me.agents("connect", agent, "-f", "json");
    expect([status, json.error.code]).toEqual([2, "invalid_agent_settings"]);
    expect(json.error.message).toContain(join(me[place], path));
    expect(json.error.message).toContain(cause);
    expect(stderr).not.toContain("sk-secret");
    expect(everything(me)).toEqual(before);
    expect(await me.json("plan", "list")).toEqual([]);
  },
);

test("a tracked file is never edited, and the entries that the error shows do instead", async () => {
  const me = user({ folder: makeRepository({ [HOOKS_FILES.gemini]: "{}\n" }) });
  const before = everything(me);
  const { status, json } = await me.agents("connect", "gemini", "-f", "json");
  expect([status, json.error.code]).toEqual([2, "tracked_agent_settings"]);
  expect(everything(me)).toEqual(before);

  const byHand = { [HOOKS_FILES.gemini]: json.error.message.replace(/.*\n/, "") };
  writeFiles(me.folder, byHand);
  expect(readJson(me.folder, HOOKS_FILES.gemini).mcpServers.regraft.command).toBe("agents");
  expect((await me.json("connect", "gemini")).files[0].status).toBe("unchanged");
  expect((await me.agents("connect", "gemini", "--remove")).stderr).toContain("yourself");
  expect(readFiles(me.folder)).toEqual(byHand);
});

test("a link and the permissions behind it stay, and a link into tracked dotfiles is refused", async () => {
  const me = user();
  const dotfiles = makeRepository();
  const real = join(dotfiles, "claude.json");
  writeFiles(dotfiles, { "claude.json": "{}\n" });
  chmodSync(real, 0o640);
  symlinkSync(real, join(me.home, ".claude.json"));

  await me.json("connect", "claude");
  expect(readJson(real).projects).toHaveProperty([me.folder]);
  await me.json("connect", "claude", "--remove");
  expect(lstatSync(join(me.home, ".claude.json")).isSymbolicLink()).toBe(true);
  expect([readFileSync(real, "utf8"), statSync(real).mode & 0o777]).toEqual(["{}\n", 0o640]);

  git(dotfiles, "add", "--all");
  const { json } = await me.agents("connect", "claude", "-f", "json");
  expect(json.error.code).toBe("tracked_agent_settings");
});

test("what two worktrees share goes with the last of them", async () => {
  const main = user();
  const before = everything(main);
  const folder = join(makeFolder(), "side");
  git(main.folder, "worktree", "add", folder);
  const side = user({ folder, home: main.home });
  await side.json("connect", "claude");
  await main.json("connect", "claude");

  await main.json("connect", "claude", "--remove");
  expect(Object.keys(readJson(main.home, ".claude.json").projects)).toEqual([main.folder]);
  expect(git(folder, "status", "--porcelain")).toBe("");
  await side.json("connect", "claude", "--remove");
  expect(everything(main)).toEqual(before);
});

test("Codex's notify stays until the last project is disconnected", async () => {
  const one = user();
  const two = user({ folder: makeFolder(), home: one.home });
  await one.json("connect", "codex");
  await two.json("connect", "codex");

  await one.json("connect", "codex", "--remove");
  await two.notify({ "input-messages": ["Still here"] });
  expect(await two.decisions()).toMatchObject([{ task: "Still here", files: [] }]);
  await two.json("connect", "codex", "--remove");
  expect(readFiles(one.home)).toEqual({});
});

test("Copilot CLI's one server has tools only in connected projects, and goes with the last", async () => {
  const one = user();
  const two = user({ folder: makeFolder(), home: one.home });
  await one.json("connect", "copilot");
  await two.json("connect", "copilot");
  await one.json("connect", "copilot", "--remove");

  const { command, args } = readJson(one.home, ".copilot/mcp-config.json").mcpServers.regraft;
  const toolsIn = async (cwd) => {
    const tools = await toolsOf({ command, args, cwd, env: { HOME: one.home } });
    return tools.map(({ name }) => name);
  };
  expect(await toolsIn(one.folder)).toEqual([]);
  expect(await toolsIn(two.folder)).toContain("record_decision");
  await two.json("connect", "copilot", "--remove");
  expect(readFiles(one.home)).toEqual({});
});

test("Copilot CLI's user is warned of a setting of Claude Code that stops its hooks too", async () => {
  const me = user();
  writeFiles(me.folder, { [HOOKS_FILES.claude]: '{ "disableAllHooks": true }' });
  expect((await me.json("connect", "copilot")).warnings).toEqual([
    expect.stringContaining(`${HOOKS_FILES.claude} sets disableAllHooks`),
  ]);
});

test("an unknown agent and the home folder are refused", async () => {
  const home = makeFolder();
  const { agents } = user({ folder: home, home });
  expect(await agents("connect", "vim")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("claude, codex, copilot, gemini, opencode"),
  });
  expect(await agents("connect", "gemini")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("home folder"),
  });
  expect(readFiles(home)).toEqual({});
});

test("--help names connect and mcp, and not the hook", async () => {
  const { stdout } = await run([process.execPath, AGENTS, "--help"], {});
  const commands = Array.from(stdout.matchAll(/^ {2}(\w+)/gm), ([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(["connect", "mcp"]));
  expect(commands).not.toContain("hook");
});
