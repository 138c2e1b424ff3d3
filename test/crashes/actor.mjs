// A `command:` actor whose every step leaves a process behind, in a session of its own. Both have
// the folder ROUND among their arguments, and each answer is listed there.
//
// In the step numbered SIGNAL_IN_STEP, from 0, it sends SIGNAL to the CLI and never answers.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const { ROUND, CLI_PID, SIGNAL, SIGNAL_IN_STEP, FAIL_ON } = process.env;
const { kind, task, guidance, dependencies } = await json(process.stdin);
const stray = ["-c", "sleep 600; :", ROUND];
spawn("/bin/sh", stray, { detached: true, stdio: "ignore" }).unref();

const STEPS = {
  Build: () => ({
    choice: "Four parts",
    subtasks: [
      { key: "framework", task: "Framework" },
      { task: "Licence" },
      { task: "Routes", after: ["framework"] },
      { task: "Docs", after: ["framework"] },
    ],
  }),
  Framework() {
    const choice = guidance.at(-1)?.text ?? "Flask";
    writeFileSync("app.txt", `${choice}\n`);
    writeFileSync("notes.txt", readFileSync("notes.txt", "utf8").replace(/.*/, choice));
    return { choice };
  },
  Licence() {
    writeFileSync("LICENCE", "MIT\n");
    rmSync("old.txt");
    return { choice: "MIT" };
  },
  Routes() {
    const [{ choice, decision_id }] = dependencies;
    writeFileSync("routes.txt", `routes for ${choice}\n`);
    return { choice: `${choice} routes`, depends_on: [decision_id], subtasks: [{ task: "Tests" }] };
  },
  Tests() {
    writeFileSync("tests.txt", `tests of ${readFileSync("routes.txt")}`);
    return { choice: "One test" };
  },
  Docs() {
    writeFileSync("docs.txt", "See app.txt\n");
    return { choice: "One page", reads: ["app.txt"] };
  },
};

const OTHER_KINDS = {
  review: () => ({ verdict: "keep", reason: "It holds." }),
  edit() {
    const answer = STEPS.Framework();
    writeFileSync("routes.txt", `routes for ${answer.choice}\n`);
    STEPS.Tests();
    return answer;
  },
};

if (task === FAIL_ON) process.exit(7);
const answer = (OTHER_KINDS[kind] ?? STEPS[task])();
const answers = join(ROUND, "answers");
if (readFileSync(answers, "utf8").split("\n").length - 1 === Number(SIGNAL_IN_STEP)) {
  writeFileSync("half-done.txt", "This must reach no plan.\n");
  process.kill(Number(CLI_PID), SIGNAL);
  await new Promise(() => setInterval(() => {}, 1000));
}
appendFileSync(answers, `${kind} ${task}\n`);
process.stdout.write(JSON.stringify(answer));
