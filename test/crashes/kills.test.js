// Kills the real CLI at seeded points. VITEST_KILLS=SEED:COUNT sets the seed and the number of kills.
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { checkRecovery, rehearsed } from "./checks.js";
import { newRound, WITH_FAULT } from "./round.js";
import { SCENARIOS } from "./scenarios.js";

const [, seed, count] = /^(\w+):(\d+)$/.exec(process.env.VITEST_KILLS ?? "1:30") ?? [];
if (!seed) throw new Error("VITEST_KILLS must be SEED:COUNT, such as 7:500.");

/** From 0 up to 1. It depends on nothing else, so that one kill can be run alone with `-t`. */
const random = (...key) =>
  createHash("sha256")
    .update([seed, ...key].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;

const SHARE_IN_ACTORS = 0.2;

function pointOf(number, { calls, answers }) {
  const among = ({ length }) => String(Math.floor(random(number, "where") * length));
  return answers.length > 0 && random(number, "how") < SHARE_IN_ACTORS
    ? { SIGNAL: "SIGKILL", SIGNAL_IN_STEP: among(answers) }
    : { FAULT: "kill", FAULT_AT: among(calls) };
}

async function killAndRecover(scenario, point, annotate) {
  const round = newRound(scenario.template);
  const { child, done } = round.play(scenario, { ...WITH_FAULT, ...point });
  const { stderr } = await done;
  expect(child.signalCode, stderr).toBe("SIGKILL");
  await annotate(
    point.FAULT ? `before ${round.calls().at(-1)}` : `in step ${point.SIGNAL_IN_STEP}`,
  );
  await checkRecovery(scenario, round);
  rmSync(round.home, { recursive: true });
}

const names = Object.keys(SCENARIOS);
for (let number = 0; number < Number(count); number++) {
  const name = names[number % names.length];
  test.concurrent(`kill ${number} of seed ${seed}: ${name}`, async ({ annotate }) => {
    const scenario = await rehearsed(name);
    await killAndRecover(scenario, pointOf(number, scenario), annotate);
  });
}

/** Narrow places, which a few dozen random kills would seldom hit. Each is before a call. */
const NARROW = [
  ["correct", "while it is analyzing", /^sql insert into "correction_attempts"/],
  ["retry", "when it has reused only some steps", /^sql insert into "steps"/, 1],
  ["finish in the chat", "when only its bookkeeping is left", /^sql replace into "recorders"/, -1],
  ["apply", "between a folder's last file and the folder", /^rmdir .*was-folder\/deep/],
];

for (const [name, when, call, skip = 0] of NARROW) {
  test.concurrent(`${name} is killed ${when}`, async ({ annotate }) => {
    const scenario = await rehearsed(name);
    const at = scenario.calls.flatMap((line, index) => (call.test(line) ? index : [])).at(skip);
    expect(at, `a call like ${call}`).toBeDefined();
    await killAndRecover(scenario, { FAULT: "kill", FAULT_AT: String(at) }, annotate);
  });
}
