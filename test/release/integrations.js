// What a build gives to coding agents: its MCP tools, and the commands that `connect` installs.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { LAUNCHER } from "../connect/user.js";
import { makeFolder, makeRepository } from "../support/folder.js";
import { toolsOf } from "../support/mcp.js";
import { commandOf, run } from "./run.js";

export async function integrationSurface(root) {
  const offers = {};
  const requires = {};
  for (const { name, inputSchema } of await mcpTools(root)) {
    const { properties = {}, required = [] } = inputSchema;
    offers[`MCP tool ${name}`] = Object.entries(properties).flatMap(([field, schema]) => [
      `${field}: ${schema.type}`,
      ...(schema.enum ?? []).map((value) => `${field}=${value}`),
    ]);
    requires[`MCP tool ${name}`] = required;
  }
  for (const agent of ["claude", "codex", "gemini"]) {
    offers[`agents connect ${agent}`] = await installedCommands(root, agent);
  }
  return { offers, requires };
}

function mcpTools(root) {
  const launch = { command: process.execPath, args: [commandOf(root), "mcp"] };
  return toolsOf({ ...launch, cwd: makeRepository(), env: { ...process.env } });
}

/** Gives names such as `PROJECT/.codex/hooks.json Stop: NODE PACKAGE/dist/agents.js hook codex`. */
async function installedCommands(root, agent) {
  const [cwd, HOME] = [makeRepository(), makeFolder()];
  const stdout = await run(root, ["connect", agent, "-f", "json"], { cwd, env: { HOME } });
  // A launcher stands for the Node and the script that it starts.
  const launcher = join(HOME, LAUNCHER);
  const started = existsSync(launcher)
    ? /^node=(.*)\nscript=(.*)$/m.exec(readFileSync(launcher, "utf8")).slice(1).join(" ")
    : launcher;
  const portable = (text) =>
    text
      .replaceAll(launcher, started)
      .replaceAll("'", "")
      .replaceAll(process.execPath, "NODE")
      .replaceAll(cwd, "PROJECT")
      .replaceAll(HOME, "HOME")
      .replaceAll(root, "PACKAGE");

  return JSON.parse(stdout)
    .files.filter(({ path }) => /\.(json|toml)$/.test(path))
    .flatMap(({ path }) => {
      const parse = path.endsWith(".toml") ? parseToml : JSON.parse;
      const settings = parse(readFileSync(path, "utf8"));
      return commandsIn(settings.projects?.[cwd] ?? settings).map((it) =>
        portable(`${path} ${it}`),
      );
    });
}

function commandsIn({ hooks = {}, notify, mcpServers, mcp_servers }) {
  const events = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher, hooks }) => {
      // Each tool stands alone, so that a later build may match more of them.
      const triggers = matcher?.match(/\w+/g).map((tool) => `${event}(${tool})`) ?? [event];
      return triggers.flatMap((trigger) => hooks.map(({ command }) => `${trigger}: ${command}`));
    }),
  );
  const servers = Object.entries(mcpServers ?? mcp_servers ?? {}).map(
    ([name, { command, args }]) => `MCP server ${name}: ${[command, ...args].join(" ")}`,
  );
  return [...events, ...servers, ...(notify ? [`notify: ${notify.join(" ")}`] : [])];
}
