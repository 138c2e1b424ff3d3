// Taking one decision out of a history, with `git cherry-pick` as the oracle.
import { chmodSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git, makeRepository, writeFiles } from "../support/folder.js";
import { idsByTask, open, scriptedActor, split } from "../support/project.js";
import { inventory } from "./disk.js";

/** "d" and "d/e" exclude each other. No line occurs twice, so git finds no renames. */
const PATHS = ["a", "a", "a", "b", "d", "d/e"];
const textOf = (label) => Array.from({ length: 12 }, (_, at) => `${label} ${at}\n`).join("");
const BASE = { a: textOf("base a"), b: textOf("base b") };

const operation = fc.record({
  kind: fc.constantFrom("replace", "replace", "replace", "insert", "cut", "delete", "chmod"),
  path: fc.constantFrom(...PATHS),
  line: fc.nat(11),
});
const history = fc.array(fc.array(operation, { minLength: 1, maxLength: 2 }), {
  minLength: 5,
  maxLength: 7,
});

/** Where there is no file to work on, any operation makes one. */
function perform(folder, operations, task) {
  for (const [at, { kind, path, line }] of operations.entries()) {
    const label = `${task}.${at}`;
    const file = join(folder, path);
    if (!existsSync(file) || !statSync(file).isFile()) {
      rmSync(join(folder, path.split("/")[0]), { recursive: true, force: true });
      writeFiles(folder, { [path]: textOf(`${label} `.repeat(8)) });
    } else if (kind === "delete") rmSync(file);
    else if (kind === "chmod") chmodSync(file, statSync(file).mode ^ 0o111);
    else {
      const lines = readFileSync(file, "utf8").split(/(?<=\n)/);
      lines.splice(line, kind === "insert" ? 0 : 1, ...(kind === "cut" ? [] : [`${label}\n`]));
      writeFiles(folder, { [path]: lines.join("") });
    }
  }
}

async function byRegraft(steps, target) {
  const folder = makeRepository(BASE);
  const project = await open(folder);
  project.settings.set("merge_like_git", "true");
  const tasks = [...steps.keys()];
  const script = tasks.map((task) => [task, (it) => perform(it.folder, steps.get(task), task)]);
  const chain = tasks.map((task, at) => (at === 0 ? task : `${task}<${tasks[at - 1]}`));
  const actor = scriptedActor({ goal: split(...chain), ...Object.fromEntries(script) });
  await project.plans.run("goal", { actor });

  const ids = await idsByTask(project);
  const { reverted_decisions } = await project.corrections.correct({
    target_decision_id: ids[target],
    mode: "rollback",
    guidance: "Leave it out",
  });
  await project.plans.apply();
  const dropped = tasks.filter((task) => reverted_decisions.includes(ids[task]));
  return { dropped, files: inventory(folder) };
}

function byCherryPick(steps, target) {
  const folder = makeRepository(BASE);
  for (const [task, operations] of steps) {
    perform(folder, operations, task);
    git(folder, "add", "--all");
    git(folder, "commit", "--allow-empty", "-m", task);
  }
  const tasks = [...steps.keys()];
  const commitOf = (task) => `main~${tasks.length - 1 - tasks.indexOf(task)}`;
  git(folder, "switch", "--detach", `${commitOf(target)}^`);

  const dropped = [target];
  for (const task of tasks.slice(tasks.indexOf(target) + 1)) {
    try {
      git(folder, "cherry-pick", "--keep-redundant-commits", commitOf(task));
    } catch (error) {
      if (!error.stdout.includes("CONFLICT")) throw error;
      git(folder, "reset", "--hard");
      dropped.push(task);
    }
  }
  return { dropped, files: inventory(folder) };
}

test("a removal keeps the decisions, and gives the files, that cherry-pick does", async () => {
  const seen = { dropped: 0, mergedOver: 0 };
  const property = fc.asyncProperty(history, fc.nat(1), async (operations, at) => {
    const steps = new Map(operations.map((step, number) => [`step${number}`, step]));
    const expected = byCherryPick(steps, `step${at}`);
    expect(await byRegraft(steps, `step${at}`)).toEqual(expected);

    const touchesTarget = ({ path }) => operations[at].some((other) => other.path === path);
    for (const [task, step] of [...steps].slice(at + 1)) {
      if (expected.dropped.includes(task)) seen.dropped++;
      else if (step.some(touchesTarget)) seen.mergedOver++;
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 20, endOnFailure: true });

  expect(seen.dropped).toBeGreaterThan(10);
  expect(seen.mergedOver).toBeGreaterThan(10);
});
