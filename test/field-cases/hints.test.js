// Each command that the CLI prints works as printed. The plan in question is never the default one
// where that can be helped, and its branch has a name that needs quoting.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hintFor } from "../../src/cli/hints.js";
import { ERROR_CODES } from "../../src/domain/errors.js";
import { shell } from "../files/disk.js";
import { agentsIn, ROOT, TODO_ACTOR } from "../support/cli.js";
import { git, makeFolder, makeRepository, readFiles, writeFiles } from "../support/folder.js";
import { commandsIn, expectToWork } from "../support/printed-commands.js";
import { recording } from "../support/recording.js";
import { removal } from "./hooked.js";

const BRANCH = "it's-$HOME;&";
const PLACEHOLDERS = {
  ...{ SPEC: `'${TODO_ACTOR}'`, GOAL: "Build a todo API", COMMAND: "true", NUMBER: "100" },
  ...{ FILE: "README.md", NAME: "new-branch", ID: "DEC-002", "…": "Use FastAPI" },
};

function scene(folder, plan) {
  const it = { folder, plan, env: {}, write: (files) => writeFiles(folder, files) };
  it.agents = (...args) => agentsIn(folder, it.env)(...args);
  return it;
}

async function empty() {
  const it = scene(makeRepository({ "README.md": "# Todo\n" }));
  await it.agents("config", "set", "actor", TODO_ACTOR);
  return it;
}

let original;
/** The todo plan, with DEC-002 for the framework and DEC-003 for the licence, behind a newer plan. */
async function todo() {
  original ??= (async () => {
    const { folder, agents } = await empty();
    git(folder, "switch", "-c", BRANCH);
    const { json } = await agents("plan", "run", "Build a todo API", "--jobs", "1", "-f", "json");
    await agents("plan", "new", "Other work");
    // A test's own folders are deleted when it ends.
    const archive = execFileSync("tar", ["-c", "."], { cwd: folder, maxBuffer: 2 ** 26 });
    return { archive, plan: json.plan_id };
  })();
  const { archive, plan } = await original;
  const folder = makeFolder();
  execFileSync("tar", ["-x"], { cwd: folder, input: archive });
  return scene(folder, plan);
}

/** A recorded plan in which DEC-002 has edited the file `f`. */
async function recorded() {
  const work = await recording({ f: "old\n" });
  await work.turn("edit", { f: "new\n" });
  const it = scene(work.folder);
  await it.agents("config", "set", "actor", TODO_ACTOR);
  return it;
}

const correction = (id, ...flags) => ["plan", "correct", id, "-g", "Use FastAPI", "-y", ...flags];
const AS_JSON = ["-f", "json"];
const onPlan = (...words) => after(todo, ["plan", ...words, "PLAN"]);
/** Takes steps in turn, and gives the result of the last. `PLAN` stands for the plan's ID. */
const after = (start, ...steps) => [
  start,
  async (it, lastFlags = []) => {
    let result;
    for (const [at, step] of steps.entries()) {
      const flags = at === steps.length - 1 ? lastFlags : [];
      result = await (Array.isArray(step)
        ? it.agents(...step.map((word) => (word === "PLAN" ? it.plan : word)), ...flags)
        : step(it));
    }
    return result;
  },
];
const APPLY = ["plan", "apply", "PLAN"];
const elsewhere = ({ folder }) => git(folder, "switch", "main");
const failing = ({ env }) => Object.assign(env, { FAIL_ON: "Add a licence" });
const ownApp = ({ write }) => write({ "app.py": "mine\n" });

/** For each error code whose hint has a command: the ways to provoke it. */
const ERRORS = {
  usage: { "no decision": after(todo, ["plan", "correct", "-p", "PLAN"]) },
  invalid_value: {
    "a binary file": after(
      todo,
      ({ write }) => write({ bin: "\0" }),
      ["plan", "record", "--task", "Add it"],
      ["plan", "blame", "bin"],
    ),
  },
  invalid_setting: { "a bad value": after(empty, ["config", "set", "jobs", "none"]) },
  unknown_plan: { "no such plan": after(todo, ["plan", "tree", "ZZZ"]) },
  unknown_decision: { "no such decision": after(todo, correction("DEC-099", "-p", "PLAN")) },
  unknown_correction: { "no such correction": after(todo, ["plan", "cancel", "ZZZ"]) },
  unknown_attempt: { "no such attempt": onPlan("diff", "--correction", "ZZZ") },
  no_active_plan: { "no plan": after(empty, ["plan", "tree"]) },
  plan_not_active: { archived: after(todo, ["plan", "archive", "PLAN"], APPLY) },
  decision_not_live: {
    removed: after(todo, removal("DEC-003"), correction("DEC-003")),
    "removed with another": after(todo, removal("DEC-002"), correction("DEC-005")),
    open: after(empty, ["plan", "run", "Goal", "--steps", "1"], correction("DEC-003")),
  },
  wrong_status: {
    "a plan that is not archived": after(todo, ["plan", "delete", "-y", "PLAN"]),
    "an applied correction": after(todo, removal("DEC-003"), async ({ agents, plan }) => {
      const [{ correction_id }] = (await agents("plan", "corrections", plan, "-f", "json")).json;
      return agents("plan", "cancel", correction_id, ...AS_JSON);
    }),
  },
  wrong_worktree: {
    "a linked worktree": after(todo, ({ folder, plan }) => {
      const linked = join(makeFolder(), "linked");
      git(folder, "worktree", "add", linked);
      return agentsIn(linked)("plan", "apply", plan, ...AS_JSON);
    }),
  },
  wrong_branch: {
    "an apply": after(todo, elsewhere, APPLY),
    "an apply with markers": after(todo, elsewhere, ownApp, [...APPLY, "--markers"]),
    "a deleted branch": after(todo, ({ folder }) => git(folder, "branch", "-m", "other"), APPLY),
    "an undo": after(
      recorded,
      ({ folder }) => {
        git(folder, "switch", "-c", BRANCH);
        git(folder, "commit", "--allow-empty", "-m", "More");
      },
      removal("DEC-002"),
      elsewhere,
      ["plan", "undo"],
    ),
  },
  no_actor: { "none is set": after(() => scene(makeRepository()), ["plan", "run", "Goal"]) },
  no_edits: { "nothing unrecorded": after(recorded, correction("DEC-002", "--use", "edits")) },
  nothing_to_undo: { "no correction": onPlan("undo") },
  nothing_to_redo: { "no undo": onPlan("redo") },
  unknown_revision: { "no such revision": onPlan("undo", "--to", "99") },
  unknown_file: { "no such file": after(todo, ["plan", "blame", "nothing", "-p", "PLAN"]) },
  tracked_agent_settings: {
    "a committed file": after(
      empty,
      ({ folder, write }) => {
        write({ ".claude/settings.local.json": "{}\n" });
        shell(folder, "git add --force .claude");
        git(folder, "commit", "-m", "Settings");
      },
      ["connect", "claude"],
    ),
  },
  actor_failed: {
    "a run": after(todo, ["plan", "undo", "--to", "2", "PLAN"], failing, [
      "plan",
      "resume",
      "PLAN",
    ]),
    "a correction": after(todo, failing, correction("DEC-003")),
  },
  budget_exceeded: { "a correction": after(todo, correction("DEC-002", "--budget", "3.5")) },
  limit_exceeded: {
    "a large file": after(
      empty,
      ["config", "set", "max_file_mb", "1"],
      [
        "plan",
        "run",
        "Goal",
        "--actor",
        'command:head -c 2000000 /dev/zero >big; echo \'{"choice":"x"}\'',
      ],
      async ({ agents }) => {
        const result = await agents("plan", "resume", ...AS_JSON);
        await agents("config", "set", "max_file_mb", "100");
        return result;
      },
    ),
  },
  conflict: {
    "an apply": after(todo, ownApp, APPLY),
    "a forced apply": after(todo, elsewhere, ownApp, [...APPLY, "--force"]),
    "the apply after a correction": after(todo, ownApp, correction("DEC-003", "--apply")),
    "work that has left": after(
      todo,
      APPLY,
      ({ write }) => write({ "app.py": null }),
      correction("DEC-002"),
      APPLY,
    ),
  },
};

/** These are not provoked here, so their usual hints are run as they are worded, on a sound project. */
const UNPROVOKED = [
  ...["invalid_transition", "no_correction_started", "regenerate_failed", "git_failed"],
  ...["missing_object", "store_failed", "remote_failed"],
];

/** Their usual hints name at most a flag. */
const WITHOUT_COMMAND = [
  ...["invalid_transcript", "no_sessions"],
  ...["invalid_bundle", "bundle_too_large", "bundle_too_new"],
  ...["invalid_guidance", "ambiguous_id", "decision_not_in_plan", "missing_key", "agent_missing"],
  ...["confirmation_required", "outside_decision", "cannot_keep", "no_repository", "invalid_range"],
  ...["branch_exists", "invalid_agent_settings", "bad_answer", "bad_key", "unknown_model"],
  ...["model_unavailable", "logged_out", "rate_limited", "reply_cut_off", "endless_loop"],
  ...["review_cycle", "verify_failed", "declined", "file_failed", "store_too_new", "internal"],
  ...["plan_busy", "interrupted"],
];

const RESULTS = {
  "a paused run": after(empty, ["plan", "run", "Goal", "--steps", "2"]),
  "a resumed run": onPlan("resume"),
  "a status": onPlan("status"),
  "a status after a reset": after(todo, APPLY, ({ folder }) => git(folder, "clean", "-f"), [
    ...["plan", "status", "PLAN"],
  ]),
  "an apply after a reset": after(todo, APPLY, ({ folder }) => git(folder, "clean", "-f"), APPLY),
  "an apply to a branch": onPlan("apply", "--branch", "new's;branch"),
  "an apply to a branch with a check and other changes": after(
    recorded,
    ["config", "set", "verify", "true"],
    ({ write }) => write({ notes: "mine\n" }),
    ["plan", "apply", "--branch", "new's"],
  ),
  "an apply to a branch after a plain one": after(todo, APPLY, [...APPLY, "--branch", "new"]),
  "a correction": after(todo, correction("DEC-002")),
  "a removal from a recorded plan": after(recorded, removal("DEC-002")),
  "an undo": after(todo, removal("DEC-003"), ["plan", "undo", "PLAN"]),
  "a redo": after(todo, removal("DEC-003"), ["plan", "undo", "PLAN"], ["plan", "redo", "PLAN"]),
  "a redo of no correction": after(
    todo,
    ["plan", "undo", "--to", "2", "PLAN"],
    ["plan", "redo", "PLAN"],
  ),
  "an explanation": after(todo, ["plan", "explain", "DEC-002"]),
  "an explanation in an archived plan": after(
    todo,
    ["plan", "archive", "PLAN"],
    ["plan", "explain", "DEC-002"],
  ),
  "an explanation of the user's edit": after(
    recorded,
    ({ write }) => write({ g: "mine\n" }),
    ["plan", "record", "--outside", "--task", "Mine"],
    ["plan", "explain", "DEC-003"],
  ),
  "a blame": after(todo, ["plan", "blame", "app.py", "-p", "PLAN"]),
  "an archive": onPlan("archive"),
  "an empty list": after(empty, ["plan", "list"]),
  "a new plan": after(empty, ["plan", "new", "Goal"]),
  "a connection": after(empty, ["connect", "claude"]),
  "an import": after(
    empty,
    ({ folder, write }) => {
      write({ "README.md": "# More\n" });
      git(folder, "commit", "-am", "More");
    },
    ["plan", "import", "HEAD~1..HEAD"],
  ),
};

/** The commands that fall back on the default plan. */
const ON_A_PLAN = /^agents plan (apply|corrections|diff|log|redo|resume|status|tree|undo)\b/;

async function expectAllToWork({ folder, plan }, text) {
  const commands = commandsIn(text);
  expect(commands, text).not.toEqual([]);
  for (const command of commands) {
    if (plan && ON_A_PLAN.test(command)) expect(command).toMatch(/\w{26}|DEC-|PLAN/);
    await expectToWork(folder, command, { ...PLACEHOLDERS, PLAN: plan });
  }
}

test("each error code is covered", () => {
  const covered = [...Object.keys(ERRORS), ...UNPROVOKED, ...WITHOUT_COMMAND];
  expect(covered.sort()).toEqual(ERROR_CODES.toSorted());
  for (const code of WITHOUT_COMMAND) expect(commandsIn(hintFor({ code })), code).toEqual([]);
});

describe.each(Object.entries(ERRORS))("the hint for %s", (code, ways) => {
  test.each(Object.entries(ways))("works: %s", async (_, [start, provoke]) => {
    const it = await start();
    const { json, stderr } = await provoke(it, AS_JSON);
    expect((json.error ?? json.apply?.error)?.code ?? json.error_code, stderr).toBe(code);
    await expectAllToWork(it, stderr.slice(stderr.indexOf("hint:")));
  });
});

test.each(UNPROVOKED)("the usual hint for %s works", async (code) => {
  const it = await (code === "no_correction_started" ? recorded() : todo());
  await expectAllToWork(it, hintFor({ code, details: { plan_id: it.plan } }));
});

test.each(Object.entries(RESULTS))("the next steps after %s work", async (_, [start, act]) => {
  const it = await start();
  const { status, stdout, stderr } = await act(it);
  expect(status, stderr).toBe(0);
  await expectAllToWork(it, `${stderr}\n${stdout}`);
});

test("correcting a removed decision points to the undo that brings it back", async () => {
  const { agents, folder } = await recorded();
  await agents(...removal("DEC-002"));
  const { stderr } = await agents(...correction("DEC-002"));
  expect(stderr).toContain("DEC-002 was removed.");
  expect(readFiles(await expectToWork(folder, commandsIn(stderr)[0], {})).f).toBe("new\n");
});

test("each command that the source names is in the manual, with its flags", () => {
  const manual = readFileSync(join(ROOT, "docs/commands.md"), "utf8").split(/^## /m).slice(1);
  const usages = new Map(manual.map((section) => [section.split("\n")[0], section]));
  const source = readdirSync(join(ROOT, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => readFileSync(join(ROOT, "src", path), "utf8"))
    .join("\n")
    .replace(/^\s*(\/\/|\/?\*).*/gm, "");
  const named = Array.from(source.matchAll(/`(agents [a-z][^`$\\]*)/g), ([, it]) => it.trim());
  expect(named.length).toBeGreaterThan(50);
  for (const command of named.filter((it) => !/^agents plan( "|$)/.test(it))) {
    const words = command.split(" ");
    const usage =
      usages.get(words.slice(0, 3).join(" ")) ??
      (words[1] !== "plan" && usages.get(words.slice(0, 2).join(" ")));
    expect(usage, command).toBeTruthy();
    for (const flag of words.filter((word) => /^--?[a-z]/.test(word)))
      expect(usage, command).toContain(flag);
  }
});
