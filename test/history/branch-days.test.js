// Plays a random day with the wrong choice and corrects it. The branch must be the one that the same
// day gives with the right choice. VITEST_BRANCHES=SEED:RUNS plays more days.
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  git,
  makeFolder,
  makeRepository,
  numberedLines,
  readFiles,
  writeFiles,
} from "../support/folder.js";
import { idsByTask, open } from "../support/project.js";
import { recording } from "../support/recording.js";
import { claudeSession } from "../support/transcripts.js";
import { commit, line } from "./repository.js";

const [seed, numRuns] = (process.env.VITEST_BRANCHES ?? "1:4").split(":").map(Number);
const PATHS = ["a.js", "b.js", "c.js"];
const BASE = Object.fromEntries(PATHS.map((path) => [path, numberedLines(60)]));

const acts = fc.array(
  fc.record({
    kind: fc.constantFrom(
      ...["turn", "turn", "turn", "commit", "commit", "hand"],
      ...["file", "part", "amend", "squash", "rebase", "merge"],
    ),
    path: fc.constantFrom(...PATHS),
    usesChoice: fc.boolean(),
  }),
  { minLength: 5, maxLength: 11, size: "max" },
);

function cloneOf(folder) {
  const clone = makeFolder();
  git(clone, "clone", "-b", "main", folder, ".");
  return clone;
}

/** `turn` writes files as the agent does. The choice is made at act `chosenAt`. */
async function play(folder, turn, day, chosenAt, choice) {
  const read = (path) => readFiles(folder)[path];
  const under = (text, at, added) => text.replace(`line ${at}\n`, `line ${at}\n${added}\n`);
  const own = () => Number(line(folder, "rev-list", "--count", "--first-parent", "main..topic"));
  const isMerge = (name) => line(folder, "log", "-1", "--format=%p", name).includes(" ");
  const commitStaged = (at, ...flags) => {
    if (line(folder, "diff", "--cached", "--name-only") === "") return;
    const who = [`--author=A${at} <a${at}@example.com>`, `--date=${1e9 + at} +0100`];
    git(folder, "commit", "-m", `Commit ${at}`, ...who, ...flags);
  };
  const commitAll = (at, ...flags) => {
    git(folder, "add", "--all");
    commitStaged(at, ...flags);
  };

  let theirs;
  git(folder, "switch", "-c", "topic");
  for (const [at, { kind, path, usesChoice }] of day.entries()) {
    const place = 4 * at + 2;
    if (at === chosenAt) {
      const opened = under(read(path), place, `open ${choice}`);
      await turn("choose", { [`${choice}.js`]: `store in ${choice}\n`, [path]: opened });
    } else if (kind === "turn") {
      const word = usesChoice && at > chosenAt ? choice : "it";
      const first = under(read(path), place, `turn ${at} reads ${word}`);
      await turn(`turn ${at}`, {
        [path]: under(first, place + 1, `second of ${at}`),
        [`${at}.js`]: `${at}\n`,
      });
    } else if (kind === "hand")
      writeFiles(folder, { [path]: under(read(path), place, `hand ${at}`) });
    else if (kind === "file" || kind === "part") {
      const whole = read(path);
      const [part] = git(folder, "diff", "HEAD", path).match(/(?<=^\+)second of \d+\n/m) ?? [];
      if (kind === "part" && part) writeFiles(folder, { [path]: whole.replace(part, "") });
      // The file that the choice adds goes along with its first use.
      git(folder, "add", path, ...(read(path).includes(`open ${choice}`) ? [`${choice}.js`] : []));
      writeFiles(folder, { [path]: whole });
      commitStaged(at);
    } else if (kind === "squash" && own() > 1 && !isMerge("HEAD") && !isMerge("HEAD~")) {
      git(folder, "reset", "--soft", "HEAD~2");
      commitAll(at);
    } else commitAll(at, ...(kind === "amend" && own() > 0 ? ["--amend"] : []));

    if (at === chosenAt || (kind !== "rebase" && kind !== "merge")) continue;
    theirs ??= cloneOf(folder);
    writeFiles(theirs, { [path]: under(readFiles(theirs)[path], 48 + at, `teammate ${at}`) });
    git(theirs, "-c", "user.email=tam@example.com", "commit", "--all", "-m", `Teammate ${at}`);
    git(folder, "fetch", theirs, "main:main");
    git(folder, kind, ...(kind === "merge" ? ["-m", `Merge ${at}`] : []), "main");
  }
  commitAll(day.length);
}

/** Each plays a day with the wrong choice, and gives the project that then has a plan of it. */
const PLANS = {
  async "that hooks recorded"(playWith) {
    const { folder, project, turn } = await recording(BASE);
    await playWith(folder, turn);
    // Hand edits that no turn has seen yet would be taken for a part of the correction.
    await turn("look");
    return { folder, project };
  },
  async "from a transcript"(playWith) {
    const [folder, CLAUDE_CONFIG_DIR] = [makeRepository(BASE), makeFolder()];
    const chat = claudeSession(CLAUDE_CONFIG_DIR, folder);
    await playWith(folder, (prompt, written) => {
      chat.ask(prompt);
      for (const [path, text] of Object.entries(written)) chat.write(path, text);
      chat.say();
    });
    const project = await open(folder, { env: { ...process.env, CLAUDE_CONFIG_DIR } });
    await project.plans.importSessions("claude");
    return { folder, project };
  },
};

test.each(Object.entries(PLANS))(
  "a day %s, corrected, gives the branch of the right choice",
  async (_, planOf) => {
    const ending = fc.constantFrom("edits", "edits and a fix-up", "a later turn");
    const property = fc.asyncProperty(acts, fc.nat(3), ending, async (day, chosenAt, how) => {
      const right = makeRepository(BASE);
      await play(right, (_, written) => writeFiles(right, written), day, chosenAt, "sql");
      const { folder, project } = await planOf((where, turn) =>
        play(where, turn, day, chosenAt, "json"),
      );

      writeFiles(folder, { ...readFiles(right), "json.js": null });
      const isTurn = how === "a later turn";
      if (isTurn) await project.plans.record({ task: "fix" });
      if (isTurn) commit(folder, "Fix");
      await project.corrections.correct({
        target_decision_id: (await idsByTask(project)).choose,
        ...{ guidance: "Use SQL", use: isTurn ? "last" : "edits" },
      });
      if (how === "edits and a fix-up") commit(folder, "Fix");
      await project.plans.apply(undefined, { branch: "new" });

      const log = (where, tip) =>
        git(where, "log", "--topo-order", "--format=%T %an %s", "-p", `main..${tip}`);
      expect(log(folder, "new")).toBe(log(right, "topic"));
      const count = (where, tip) => line(where, "rev-list", "--count", tip);
      expect(count(folder, "new")).toBe(count(right, "topic"));
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  },
  600_000,
);
