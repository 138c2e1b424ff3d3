// What must hold after a command was stopped, judged against the same command left to finish.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, vi } from "vitest";
import { openProject } from "../../src/index.js";
import { inventory } from "../files/disk.js";
import { dump } from "../support/database.js";
import { git, makeRepository } from "../support/folder.js";
import { newRound, WITH_FAULT } from "./round.js";
import { FILES, SCENARIOS } from "./scenarios.js";

const rehearsals = new Map();

/** A scenario, with its `template` and with what its command does when nothing stops it. */
export function rehearsed(name) {
  if (!rehearsals.has(name)) rehearsals.set(name, rehearse({ jobs: 1, ...SCENARIOS[name] }));
  return rehearsals.get(name);
}

async function rehearse(scenario) {
  const first = newRound({ folder: makeRepository(FILES) });
  const finishedEarlier = (await scenario.prepare(first)) ?? [];
  const round = newRound(first);
  const before = { ...(await planIn(round)), files: inventory(round.folder) };
  const { status, stderr } = await round.play(scenario, WITH_FAULT).done;
  expect(status, stderr).toBe(0);
  await round.agents("plan", "apply");
  const after = { ...(await planIn(round)), files: inventory(round.folder) };
  const [calls, answers] = [round.calls(), round.answers()];
  for (const kind of ["sql", "spawn"]) expect(calls.join("\n")).toContain(`\n${kind} `);
  return { ...scenario, template: first, finishedEarlier, before, after, calls, answers };
}

/** `content` has no IDs, since each attempt takes new ones. */
async function planIn({ folder, env }) {
  const project = await openProject(folder, { env: { ...process.env, ...env }, create: false });
  try {
    if ((await project.plans.list()).length === 0) return { content: null };
    const { decisions } = await project.plans.tree();
    const outline = decisions.map(({ task, status, choice, files }) =>
      [task, status, choice, ...files].join(", "),
    );
    const content = { outline: outline.sort(), patch: (await project.plans.diff()).patch };
    return { decisions, content, corrections: await project.corrections.list() };
  } finally {
    await project.close();
  }
}

/** Reads the database and the objects with none of the product's code. */
function checkStore({ folder }) {
  const file = join(folder, ".git/regraft/store.db");
  if (!existsSync(file)) return;
  const database = new DatabaseSync(file, { timeout: 10_000 });
  try {
    expect(database.prepare("PRAGMA integrity_check").get().integrity_check).toBe("ok");
    expect(database.prepare("PRAGMA foreign_key_check").all()).toEqual([]);
    const tables = dump(database);
    for (const { state } of tables.correction_attempts) expect(state).toMatch(/complete|failed/);
    for (const { status } of tables.corrections) expect(status).toMatch(/applied|failed|cancelled/);

    const named = new Set(JSON.stringify(tables).match(/\b[0-9a-f]{40}\b/g));
    named.delete(git(folder, "rev-parse", "HEAD").trim());
    // It fails on any of these that is missing, and on any that is missing from under a tree.
    execFileSync(
      "git",
      ["--git-dir=.git/regraft/objects.git", "rev-list", "--objects", "--stdin"],
      {
        cwd: folder,
        input: [...named].map((oid) => `${oid}\n`).join(""),
        stdio: "pipe",
      },
    );
  } finally {
    database.close();
  }
}

/** Goes on as a user would, with no repair by hand. Tells whether the plan had its new content. */
export async function checkRecovery(scenario, round) {
  const { before, after, jobs, finishedEarlier } = scenario;
  await vi.waitFor(() => expect(round.processes()).toEqual([]), { timeout: 30_000 });
  const answeredFirst = round.answers();

  // The doctor exits 1 if the database or an object is bad, and leaves recovery to the next command.
  await round.agents("doctor");
  await round.agents("plan", "list");
  checkStore(round);
  const found = await planIn(round);
  if (scenario.isAtomic) expect([before.content, after.content]).toContainEqual(found.content);
  const files = inventory(round.folder);
  for (const [path, was] of Object.entries(before.files)) {
    if (was.startsWith("file") && after.files[path]?.startsWith("file")) {
      expect([was, after.files[path]], path).toContain(files[path]);
    }
  }

  const isDone = JSON.stringify(found.content) === JSON.stringify(after.content);
  await scenario.finish(round, { ...found, isDone });
  await round.agents("plan", "apply");
  expect(inventory(round.folder)).toEqual(after.files);
  expect((await planIn(round)).content).toEqual(after.content);
  await scenario.afterwards?.(round);
  checkStore(round);
  expect(round.processes()).toEqual([]);

  // A step whose answer was on its way to the store is not finished, and only that may run again.
  const answers = [...finishedEarlier, ...round.answers()];
  const repeated = answers.filter((answer, at) => answers.indexOf(answer) < at);
  expect(repeated.length, repeated.join()).toBeLessThanOrEqual(jobs);
  if (jobs === 1 && repeated.length > 0) expect(repeated).toEqual(answeredFirst.slice(-1));
  expect(repeated.filter((answer) => finishedEarlier.includes(answer))).toEqual([]);
  return isDone;
}
