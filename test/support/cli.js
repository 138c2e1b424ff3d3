// The built command, as a real process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { makeRepository } from "./folder.js";

export const ROOT = join(import.meta.dirname, "../..");
/** The check of the packaging aims these same tests at an installed copy. */
export const AGENTS = process.env.VITEST_AGENTS ?? join(ROOT, "dist/agents.js");

/** Starts `agents`. `done` gives its `status`, `stdout`, `stderr` and, on demand, `json`. */
export function start(folder, args, env = {}, stdin = "ignore") {
  const child = spawn(process.execPath, [AGENTS, ...args], {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: [stdin, "pipe", "pipe"],
  });
  const done = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({
      status,
      stdout,
      stderr,
      get json() {
        return JSON.parse(stdout);
      },
    }),
  );
  return { child, done };
}

/** A function that runs `agents` in a folder and waits for it. */
export function agentsIn(folder, env) {
  return (...args) => start(folder, args, env).done;
}

export const TODO_ACTOR = `command:"${process.execPath}" "${join(import.meta.dirname, "todo-actor.mjs")}"`;

/**
 * A repository in which the todo actor has run: DEC-002 is the framework, DEC-003 the licence,
 * DEC-004 the routes, which build on the framework, and DEC-005 their tests.
 */
export async function todoProject() {
  const folder = makeRepository({ "README.md": "# Todo\n" });
  const agents = agentsIn(folder);
  const run = await agents(
    "plan",
    "run",
    "Build a todo API",
    "--actor",
    TODO_ACTOR,
    "--jobs",
    "1",
    "-f",
    "json",
  );
  if (run.status !== 0) throw new Error(run.stderr);
  return { folder, agents, plan_id: run.json.plan_id };
}

/** Output with what differs from run to run replaced by text of the same width. */
export function steady(output) {
  return output
    .replace(/\b[0-7][0-9A-HJKMNP-TV-Z]{25}\b/g, "<ULID>".padEnd(26, "."))
    .replace(/\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d\.\d{3}Z)?/g, (time) =>
      "<TIME>".padEnd(time.length, "."),
    );
}
