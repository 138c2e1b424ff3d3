// Drives the built command, or the baseline's program, as a script would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { askRelay, relayUrl } from "./relay/client.js";

const AGENTS = join(import.meta.dirname, "../dist/agents.js");
const COUNT_CALLS = new URL("count-calls.js", import.meta.url).href;

/** Failures that are the actor's own doing. Any other says nothing about it, and is not scored. */
const OF_THE_ACTOR = [
  "actor_failed",
  "bad_answer",
  "reply_cut_off",
  "endless_loop",
  "budget_exceeded",
  "limit_exceeded",
  "review_cycle",
  "verify_failed",
];

/** The eval cannot go on. */
export class Halt extends Error {}

export const tokensOf = (credits) => (credits == null ? null : Math.round(credits * 1000));

/** Runs a Node program that prints a record, and gives `{ record, failure, calls }`. */
async function run(title, args, { cwd, env, signal, bearable = [] }) {
  if (signal.aborted) throw new Halt("It was interrupted.");
  const child = spawn(process.execPath, ["--import", COUNT_CALLS, ...args], {
    cwd,
    env: { ...process.env, ...env },
    // Ctrl-C then reaches it once, through `signal`.
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const interrupt = () => child.kill("SIGINT");
  signal.addEventListener("abort", interrupt);
  const [[status], stdout, stderr, counted] = await Promise.all([
    once(child, "close"),
    ...child.stdio.slice(1).map((stream) => text(stream)),
  ]).finally(() => signal.removeEventListener("abort", interrupt));
  if (signal.aborted) throw new Halt("It was interrupted.");
  const halt = (why) => new Halt(`${title} failed: ${why}`);
  if (stdout === "") throw halt(stderr.trim());
  const record = JSON.parse(stdout);
  // A coding agent or a program makes its calls in a process of its own, where none is seen.
  const calls = Number(counted) || null;
  if (status === 0) return { record, failure: null, calls };

  const { error_code, error_message, error_hint } = record;
  const error = record.error ?? { code: error_code, message: error_message, hint: error_hint };
  if (!bearable.includes(error.code)) throw halt(`${error.message} ${error.hint ?? ""}`.trim());
  return { record, failure: `${error.code}: ${error.message}`, calls };
}

/** Runs a program that takes `--actor` and `--budget`. A relay sees `label` as the model's name. */
export async function runWithActor(title, args, cwd, label, { actor, relay, budget, signal }) {
  const spec = relay === undefined ? actor : `openai-compatible:${label}`;
  const all = [...args, "--actor", spec, "--budget", `${budget}`];
  const options = { cwd, signal, bearable: OF_THE_ACTOR };
  if (relay === undefined) return run(title, all, options);
  const env = {
    REGRAFT_BASE_URL: `${relayUrl(relay)}/v1`,
    REGRAFT_API_KEY: "",
    REGRAFT_MAX_STEP_SECONDS: "86400",
    // The relay takes the start of one conversation as the end of the one before.
    REGRAFT_JOBS: "1",
  };
  try {
    return await run(title, all, { ...options, env });
  } finally {
    await askRelay(relay, "end", { model: label });
  }
}

/** `ask` gives a command's record. `work` runs the actor, and gives `{ record, failure, calls }`. */
export function agentsIn(cwd, label, setting) {
  const { jobs, signal } = setting;
  const titleOf = (args) => `\`agents ${args.slice(0, 2).join(" ")}\``;
  const command = (args) => [AGENTS, ...args, "--format", "json"];
  const flags = ["--no-apply", ...(jobs === undefined ? [] : ["--jobs", `${jobs}`])];
  return {
    ask: async (...args) => (await run(titleOf(args), command(args), { cwd, signal })).record,
    work: (...args) =>
      runWithActor(titleOf(args), command([...args, ...flags]), cwd, label, setting),
  };
}
