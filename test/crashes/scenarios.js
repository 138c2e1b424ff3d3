// Commands to stop halfway. `prepare` readies a new repository, and gives the steps that count as
// finished already. `finish` does what a user would do next, short of the closing `apply`, and
// `afterwards` is further work that must still be possible. `talk` writes to the command's input.
// With `isAtomic`, the plan must be as it was before the command, or as it is after it.
import { expect } from "vitest";
import { openProject } from "../../src/index.js";
import { shell } from "../files/disk.js";
import { numberedLines, readFiles, writeFiles } from "../support/folder.js";
import { scriptedActor } from "../support/project.js";
import { ACTOR } from "./round.js";

export const FILES = {
  "notes.txt": numberedLines(9),
  "old.txt": "old\n",
  "was-file": "file\n",
  "was-folder/deep/a.txt": "a\n",
  "gone/deep/b.txt": "b\n",
  "script.sh": "true\n",
};

const VERIFY = `node -e 'child_process.spawn("/bin/sh", ["-c", "sleep 600; :", process.env.ROUND], { detached: true, stdio: "ignore" }).unref()'`;
const RUN = ["plan", "run", "Build", "--actor", ACTOR];
const correcting = (id) => ["plan", "correct", id, "-g", "FastAPI", "-y", "--jobs", "1"];
const retrying = (id) => ["plan", "retry", id, "-y", "--jobs", "1"];

/** Uncommitted work of the user's, in a file that the plan changes too. */
const editByHand = ({ folder }) =>
  shell(folder, "echo 'by hand' >> notes.txt && echo mine > mine.txt");

async function ranAndApplied(round, ...flags) {
  await round.agents(...RUN, "--jobs", "1", "--apply", ...flags);
  editByHand(round);
}

/** Makes a correction that fails at its review, and gives the steps that it finished. */
async function failCorrection({ start, answers }) {
  const before = answers().length;
  expect((await start(correcting("DEC-002"), { FAIL_ON: "Docs" }).done).status).toBe(1);
  return answers().slice(before);
}

const running = (jobs) => ({
  jobs,
  prepare: editByHand,
  args: [...RUN, "--jobs", String(jobs)],
  async finish({ agents, answers }, { decisions }) {
    const before = answers().length;
    await (decisions ? agents("plan", "resume", "--jobs", String(jobs)) : agents(...this.args));
    for (const { task, status } of decisions ?? []) {
      if (status === "live") expect(answers().slice(before)).not.toContain(`decide ${task}`);
    }
  },
});

async function finishCorrection({ agents }, { corrections, isDone }) {
  const last = corrections.findLast(({ undone_at }) => !undone_at);
  expect(last?.status === "applied").toBe(isDone);
  if (last?.status === "failed") await agents(...retrying(last.correction_id));
  else if (!isDone) await agents(...this.args);
}

async function doAgain({ agents }, { isDone }) {
  if (!isDone) await agents(...this.args);
}

/** The correction can be taken back, like one that was never stopped. */
async function undoes({ agents, folder }) {
  await agents("plan", "undo", "--apply");
  expect(readFiles(folder)).toMatchObject({
    "app.txt": "Flask\n",
    "routes.txt": "routes for Flask\n",
    "mine.txt": "mine\n",
  });
}

const FASTAPI = { "app.txt": "FastAPI\n", "routes.txt": "routes for FastAPI\n" };

/** What Claude Code's hook is run with. */
const hook = (hook_event_name, fields) => ({
  args: ["hook", "claude"],
  talk: ({ stdin }, { folder: cwd }) =>
    stdin.end(JSON.stringify({ session_id: "1", cwd, hook_event_name, ...fields })),
});
const TURN_ENDS = hook("Stop", { last_assistant_message: "FastAPI" });

/** One call of an MCP tool. The server is left running until it has answered. */
const tool = (name, input) => ({
  args: ["mcp"],
  talk({ stdin, stdout }) {
    const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const clientInfo = { name: "test", version: "1" };
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
    send({ id: 1, method: "initialize", params });
    send({ method: "notifications/initialized" });
    send({ id: 2, method: "tools/call", params: { name, arguments: input } });
    // The output is collected by reading the stream, so this only looks on.
    stdout.on("data", (chunk) => /"id":2\b/.test(chunk) && stdin.end());
  },
});
const FINISHES = tool("finish_correction", { choice: "FastAPI" });

async function say(round, command) {
  const { status, stdout, stderr } = await round.play(command).done;
  expect(status, stderr).toBe(0);
  expect(stdout).not.toContain('"isError":true');
}

/** DEC-002 is the framework and DEC-003 its routes. A rebuild has been made, and undone. */
async function recorded(round) {
  const { agents, folder } = round;
  const project = await openProject(folder, { env: { ...process.env, ...round.env } });
  const { plans, corrections, turns } = project;
  await turns.plan();
  writeFiles(folder, { "app.txt": "Flask\n" });
  await plans.record({ task: "Framework" });
  writeFiles(folder, { "routes.txt": "routes for Flask\n" });
  await plans.record({ task: "Routes" });
  editByHand(round);
  await corrections.correct({ target_decision_id: "DEC-003", mode: "rollback", guidance: "No" });
  await plans.undo();
  await project.close();
  await agents("config", "set", "verify", VERIFY);
}

/** A turn is under way, in which the agent has started a correction and made its edits. */
async function editedInChat(round) {
  await recorded(round);
  await say(round, hook("UserPromptSubmit", { prompt: "Not Flask" }));
  await say(round, tool("start_correction", { decision_id: "DEC-002", guidance: "FastAPI" }));
  writeFiles(round.folder, FASTAPI);
}

export const SCENARIOS = {
  run: running(1),
  "run, side by side": running(3),
  correct: {
    isAtomic: true,
    prepare: (round) => ranAndApplied(round, "--verify", VERIFY),
    args: correcting("DEC-002"),
    finish: finishCorrection,
  },
  retry: {
    isAtomic: true,
    async prepare(round) {
      await ranAndApplied(round);
      const finished = await failCorrection(round);
      const [{ correction_id }] = await round.agents("plan", "corrections");
      this.args = retrying(correction_id);
      return finished;
    },
    finish: finishCorrection,
  },
  "correct a recorded plan": {
    isAtomic: true,
    async prepare({ agents, folder }) {
      await agents("plan", "new", "Build", "--actor", ACTOR);
      writeFiles(folder, { "app.txt": "Flask\n", "flask.cfg": "debug\n" });
      await agents("plan", "record", "--task", "Framework");
      editByHand({ folder });
      await agents("plan", "record", "--task", "By hand", "--outside");
    },
    args: correcting("DEC-002"),
    finish: finishCorrection,
  },
  "correct in place": {
    isAtomic: true,
    prepare: (round) => ranAndApplied(round, "--verify", VERIFY),
    args: [...correcting("DEC-002"), "--strategy", "in-place"],
    finish: finishCorrection,
    afterwards: undoes,
  },
  "use the folder's edits": {
    isAtomic: true,
    async prepare(round) {
      await recorded(round);
      writeFiles(round.folder, FASTAPI);
    },
    args: [...correcting("DEC-002"), "--use", "edits"],
    finish: finishCorrection,
    afterwards: undoes,
  },
  "undo the use of a decision": {
    isAtomic: true,
    async prepare(round) {
      await recorded(round);
      writeFiles(round.folder, FASTAPI);
      const { decision_id } = await round.agents("plan", "record", "--task", "Not Flask");
      await round.agents(...correcting("DEC-002"), "--use", decision_id);
    },
    args: ["plan", "undo"],
    finish: doAgain,
    async afterwards({ agents, folder }) {
      await agents("plan", "redo");
      expect(readFiles(folder)).toMatchObject(FASTAPI);
    },
  },
  "finish in the chat": {
    isAtomic: true,
    prepare: editedInChat,
    ...FINISHES,
    finish: (round, { isDone }) => isDone || say(round, FINISHES),
    async afterwards(round) {
      await say(round, TURN_ENDS);
      expect((await round.agents("plan", "status")).capture.failures).toEqual([]);
      await undoes(round);
    },
  },
  // The turn is recorded first and then used, so a kill in between leaves an ordinary turn.
  "finish at the end of the turn": {
    prepare: editedInChat,
    ...TURN_ENDS,
    async finish(round, found) {
      // This records whatever the hook had saved.
      await round.agents("plan", "apply");
      const { decisions } = await round.agents("plan", "tree", "--all");
      const turn = decisions.find(({ task }) => task === "Not Flask");
      if (!turn) return say(round, TURN_ENDS);
      const args = [...correcting("DEC-002"), "--use", turn.decision_id];
      return finishCorrection.call({ args }, round, found);
    },
    afterwards: undoes,
  },
  record: {
    isAtomic: true,
    async prepare(round) {
      await round.agents("plan", "new", "Build");
      editByHand(round);
      writeFiles(round.folder, { "old.txt": null });
    },
    args: ["plan", "record", "--task", "Tidy up"],
    finish: doAgain,
  },
  apply: {
    isAtomic: true,
    async prepare(round) {
      const step = ({ folder: checkout }) => {
        shell(checkout, "rm -r old.txt was-file was-folder gone && chmod +x script.sh");
        shell(checkout, "ln -s notes.txt link");
        writeFiles(checkout, {
          "notes.txt": numberedLines(9, { 1: "plan" }),
          "was-file/in.txt": "in\n",
          "was-folder": "file\n",
          "new/deep/c.txt": "c\n",
        });
      };
      const project = await openProject(round.folder);
      await project.plans.run("Build", { actor: scriptedActor({ Build: step }) });
      await project.close();
      editByHand(round);
    },
    args: ["plan", "apply"],
    finish() {},
  },
  gc: {
    isAtomic: true,
    // It gets a pack, loose objects, garbage, checkouts, and saved steps that no revision holds.
    async prepare(round) {
      await ranAndApplied(round);
      await round.agents("gc");
      const { plan_id } = await round.agents("plan", "new", "Garbage");
      await round.agents("plan", "archive", plan_id);
      await round.agents("plan", "delete", plan_id, "-y");
      return failCorrection(round);
    },
    args: ["gc"],
    finish: ({ agents }) => agents("gc"),
    async afterwards({ agents }) {
      const [{ correction_id }] = await agents("plan", "corrections");
      await agents(...retrying(correction_id));
    },
  },
};
