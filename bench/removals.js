// Counts the later commits that a rollback takes along, and what pulls them in. Build first.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { openProject } from "../dist/index.mjs";
import { git } from "../test/support/folder.js";

const USAGE = `Usage: node bench/removals.js FILE NAME=REPOSITORY...
Previews the rollback of each target in the {"windows": [{repo: NAME, base, tip, targets: [{target}]}]}
of a JSON file, with and without merge_like_git. The repositories are only read.`;

/** Stated apart from the product's own rule, so that a gap in that rule shows. */
const PROSE = /\.(mdx?|markdown|rst|adoc|asciidoc)$|(^|\/)(change(log|s)|history|news)[^/]*$/i;

function refuse(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

/** Whether a commit's versions of a file differ only in white space, quotes and punctuation. */
function onlyFormats(clone, commit, path) {
  if (!git(clone, "diff", "--name-status", `${commit}^`, commit, "--", path).startsWith("M"))
    return false;
  const bare = (at) => git(clone, "show", `${at}:${path}`).replace(/[\s"'(),;]/g, "");
  return bare(`${commit}^`) === bare(commit);
}

const judged = new Map();

async function measure({ base, tip, targets }, clone, tally) {
  const project = await openProject(clone);
  try {
    const { plan_id } = await project.plans.import(`${base}..${tip}`);
    const commits = (await project.plans.tree(plan_id)).decisions.filter((it) => it.source_commit);
    const commitOf = new Map(commits.map((it) => [it.decision_id, it.source_commit]));
    for (const { target } of targets) {
      const at = commits.findIndex(({ source_commit }) => source_commit === target);
      const { impact, warnings } = await project.corrections.generateDryRunReport({
        target_decision_id: commits[at].decision_id,
        mode: "rollback",
        guidance: "Leave it out",
      });
      tally.removals++;
      tally.later += commits.length - at - 1;
      tally.kept += commits.length - at - impact.affected_decisions.length;
      tally.left += warnings.filter((text) => text.includes("is left as it is")).length;
      for (const { decision_id, link, via, detail } of impact.reasons) {
        if (link !== "conflict") continue;
        const formats = (id) => {
          const key = `${commitOf.get(id)}:${detail}`;
          if (!judged.has(key)) judged.set(key, onlyFormats(clone, commitOf.get(id), detail));
          return judged.get(key);
        };
        if (PROSE.test(detail)) tally.byProse++;
        else if (formats(decision_id) || formats(via)) tally.byFormatting++;
      }
    }
  } finally {
    await project.close();
  }
}

const [file, ...pairs] = process.argv.slice(2);
if (!file) refuse("Name a file of cases.");
const { windows } = JSON.parse(readFileSync(file, "utf8"));
const pathOf = (name) =>
  pairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1) ??
  refuse(`Say where ${name} is, as ${name}=PATH.`);

Object.assign(process.env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
const tallies = [];
for (const likeGit of [true, false]) {
  process.env.REGRAFT_MERGE_LIKE_GIT = String(likeGit);
  const tally = { likeGit, removals: 0, later: 0, kept: 0, byProse: 0, byFormatting: 0, left: 0 };
  for (const window of windows) {
    const source = resolve(pathOf(window.repo));
    const clone = mkdtempSync(join(tmpdir(), "regraft-bench-"));
    git(".", "clone", "--shared", "--no-checkout", source, clone);
    await measure(window, clone, tally).finally(() => rmSync(clone, { recursive: true }));
  }
  tallies.push({ ...tally, share: `${((100 * tally.kept) / tally.later).toFixed(1)}%` });
}
console.table(tallies);
process.exitCode = tallies[1].byProse + tallies[1].byFormatting === 0 ? 0 : 1;
