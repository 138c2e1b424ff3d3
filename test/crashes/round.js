// One try of a command, on a copy of a project that has a cache of its own.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { start } from "../support/cli.js";
import { makeFolder } from "../support/folder.js";

export const preload = (file) => ({ NODE_OPTIONS: `--import=${pathToFileURL(file)}` });
export const WITH_FAULT = preload(join(import.meta.dirname, "fault.mjs"));
export const ACTOR = `command:"${process.execPath}" "${join(import.meta.dirname, "actor.mjs")}" "$ROUND"`;

/** Takes the `folder` to copy, with its `cache` if it has one. A round can be copied in turn. */
export function newRound({ folder: template, cache }) {
  const home = makeFolder({ answers: "", calls: "" });
  const disk = join(home, "disk");
  const folder = join(disk, "project");
  mkdirSync(disk);
  execFileSync("cp", ["-a", template, folder]);
  if (cache && existsSync(cache)) execFileSync("cp", ["-a", cache, join(disk, "cache")]);
  const env = { ROUND: home, XDG_CACHE_HOME: join(disk, "cache") };
  const lines = (name) => readFileSync(join(home, name), "utf8").split("\n").slice(0, -1);
  const round = {
    ...{ home, folder, env, cache: env.XDG_CACHE_HOME },
    answers: () => lines("answers"),
    calls: () => lines("calls"),
    start: (args, more) => start(folder, args, { ...env, ...more }),
    /** Starts a scenario's command, and has the scenario say what it has to say to it. */
    play({ args, talk }, more) {
      const started = start(folder, args, { ...env, ...more }, talk && "pipe");
      // A command that was killed reads no more.
      started.child.stdin?.on("error", (error) => expect(error.code).toBe("EPIPE"));
      talk?.(started.child, round);
      return started;
    },
    /** Runs a command that must succeed, and gives its result. */
    async agents(...args) {
      const ended = await round.start([...args, "-f", "json"]).done;
      expect(ended.status, `${args.join(" ")}: ${ended.stderr}`).toBe(0);
      return ended.json;
    },
    /** The command lines of this round's actors, and of what they left, that are still running. */
    processes: () =>
      execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" })
        .split("\n")
        .filter((line) => line.includes(home) && !line.startsWith("git ")),
  };
  return round;
}
