// Real processes, in a temporary folder and with none of the caller's settings or keys.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "regraft-bench-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

export const newFolder = () => mkdtempSync(join(scratch, "f"));

export const AGENTS = join(import.meta.dirname, "../../dist/agents.js");

export const ENV = {
  PATH: process.env.PATH,
  HOME: newFolder(),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Bench",
  GIT_AUTHOR_EMAIL: "bench@example.com",
  GIT_COMMITTER_NAME: "Bench",
  GIT_COMMITTER_EMAIL: "bench@example.com",
};

/** Gives the output, and throws unless the exit is 0. `where` is a folder, or `{cwd, input, env}`. */
export function run(where, program, ...args) {
  const { cwd, input, env } = typeof where === "string" ? { cwd: where } : where;
  const options = { cwd, input, env: { ...ENV, ...env }, encoding: "utf8", maxBuffer: 2 ** 30 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0)
    throw error ?? new Error(`${[program, ...args].join(" ")} failed:\n${stderr}${stdout}`);
  return stdout;
}

export const git = (where, ...args) => run(where, "git", ...args).trim();
export const node = (where, ...args) => run(where, process.execPath, ...args);
export const agents = (where, ...args) => node(where, AGENTS, ...args);
export const plan = (where, ...args) => JSON.parse(agents(where, "plan", ...args, "-f", "json"));

export function copyOf(folder) {
  const copy = newFolder();
  run(".", "cp", "-a", `${folder}/.`, copy);
  return copy;
}

/** `command` must run Node with the variables that it is given. */
export function peakMegabytes(command) {
  const file = join(newFolder(), "peak");
  const report = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  command({ NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(report)}` });
  return Math.round(Number(readFileSync(file)) / 1024);
}
