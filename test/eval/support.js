// Runs the eval's programs as their users do, and plays a scripted model through the relay.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { ROOT } from "../support/cli.js";
import { makeFolder } from "../support/folder.js";

export const ENDED = "The conversation has ended.\n";

export const solver = (flaw = "") =>
  `command:"${process.execPath}" "${join(import.meta.dirname, "solver.mjs")}" ${flaw}`;

export const call = (name, input) => ({ name, arguments: input });
export const write = (path, content) => call("write_file", { path, content });
export const ANSWER = call("answer", { choice: "As asked" });

function run(script, args, env) {
  const options = { env: { ...process.env, ...env } };
  let child;
  const done = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      [join(ROOT, script), ...args],
      options,
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
  onTestFinished(() => void child.kill());
  return Object.assign(done, { child });
}

export const evaluate = (args, env) => run("eval/run.js", args, env);

export async function startRelay() {
  const folder = makeFolder();
  const args = [join(ROOT, "eval/relay.js"), "--port", "0", "--logs", folder];
  const relay = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void relay.kill());
  const [url] = await once(createInterface(relay.stdout), "line");
  const { port } = new URL(url);
  const client = (...words) => run("eval/answer.js", ["--port", port, ...words]);
  function reply(name, calls) {
    const sent = client("reply", name);
    sent.child.stdin.end(typeof calls === "string" ? calls : JSON.stringify(calls));
    return sent;
  }
  return {
    url,
    port,
    client,
    reply,
    /** Answers the next conversation that asks for `model`, and gives all that it was shown. */
    async play(model, replies, name = model) {
      const shown = [(await client("open", name, "--model", model)).stdout];
      for (const calls of replies) shown.push((await reply(name, calls)).stdout);
      return shown;
    },
    /** The log entries of the conversations that asked for `model`. */
    logOf: (model) =>
      readdirSync(folder)
        .filter((name) => name.startsWith(`${model}.`))
        .flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"))
        .map((line) => JSON.parse(line)),
  };
}
