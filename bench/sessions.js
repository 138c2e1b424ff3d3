// Imports public sessions into the commits that they led to, and counts the edits that reach their turns.
//
//   node bench/sessions.js [--half tuning|held-out] [--verbose] REPOSITORY...
//
// Each repository must keep its sessions as the Entire CLI does, on entire/checkpoints/v1.
// docs/performance.md has the method.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { openProject } from "../dist/index.mjs";
import { readTranscript } from "./support/transcripts.js";

const AGENTS = { "Claude Code": "claude", Codex: "codex" };

const { values, positionals } = parseArgs({
  options: { half: { type: "string" }, verbose: { type: "boolean" } },
  allowPositionals: true,
});
if (positionals.length === 0) throw new Error("Name at least one repository.");

const scratch = mkdtempSync(join(tmpdir(), "regraft-sessions-"));
const env = { PATH: process.env.PATH, HOME: scratch };
const git = (cwd, args, input) =>
  execFileSync("git", args, {
    cwd,
    env,
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: "pipe",
  });
/** Lines are compared without their spaces, and count only if they have a word. */
const keysOf = (lines) =>
  lines.map((line) => line.replace(/\s/g, "")).filter((key) => /\w/.test(key));

const rows = {};
try {
  for (const [at, repository] of positionals.entries()) {
    const folder = join(scratch, `clone-${at}`);
    git(scratch, ["clone", "--shared", "--no-checkout", resolve(repository), folder]);
    for (const session of sessionsOf(repository)) {
      const half = createHash("sha1").update(session.id).digest()[0] % 2 ? "held-out" : "tuning";
      const counts = half === (values.half ?? half) && (await measure(session, folder));
      if (!counts) continue;
      if (values.verbose) console.log(session.id, session.commit, JSON.stringify(counts));
      for (const name of [`${half} ${session.agent}`, "all"]) {
        rows[name] ??= {};
        for (const [key, count] of Object.entries(counts))
          rows[name][key] = (rows[name][key] ?? 0) + count;
      }
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
for (const row of Object.values(rows)) row.share = `${((100 * row.given) / row.edits).toFixed(1)}%`;
console.table(rows);

/** Each session's longest transcript that a commit names, with the newest such commit. */
function sessionsOf(repository) {
  const format = "--format=%H %(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)";
  const commits = new Map();
  for (const line of git(repository, ["log", "--all", "--reverse", format]).split("\n")) {
    const [commit, ...checkpoints] = line.trim().split(" ");
    for (const checkpoint of checkpoints) commits.set(checkpoint, commit);
  }
  const sessions = new Map();
  const listing = git(repository, ["ls-tree", "-r", "-l", "entire/checkpoints/v1"]);
  for (const [, blob, size, path] of listing.matchAll(/(\w{40}) +(\d+)\t(.*)\/full\.jsonl$/gm)) {
    const commit = commits.get(path.split("/", 2).join(""));
    if (!commit) continue;
    const about = JSON.parse(
      git(repository, ["show", `entire/checkpoints/v1:${path}/metadata.json`]),
    );
    const [id, agent] = [about.session_id, AGENTS[about.agent]];
    if (agent && !(sessions.get(id)?.size > Number(size)))
      sessions.set(id, { id, agent, blob, commit, size: Number(size) });
  }
  return sessions.values();
}

/** Null for a session that edited none of the repository's files. */
async function measure({ agent, blob, commit }, folder) {
  const transcript = join(scratch, "session.jsonl");
  writeFileSync(transcript, git(folder, ["cat-file", "blob", blob]));
  const { cwd, turns, isSubagent } = readTranscript(transcript);
  const all = turns.flatMap((turn) =>
    turn.edits.map(({ path, added, deleted }) => ({
      ...{ turn, path: relative(cwd, resolve(cwd, path)) },
      ...{ added: keysOf(added), deleted: keysOf(deleted), text: added.join("") },
    })),
  );
  const inside = all.filter(({ path }) => !path.startsWith(".."));
  if (isSubagent || inside.length === 0) return null;

  rmSync(join(folder, ".git/regraft"), { recursive: true, force: true });
  const tree = checkOut(folder, commit);
  const input = inside.map(({ path }) => path).join("\n");
  const ignored = spawnSync("git", ["check-ignore", "--stdin"], { cwd: folder, env, input });
  const edits = inside.filter(({ path }) => !String(ignored.stdout).split("\n").includes(path));
  if (edits.length === 0) return null;

  const project = await openProject(folder, { env });
  try {
    await project.plans.importSessions(agent, { transcript });
    const decisions = (await project.plans.tree()).decisions.filter(
      ({ turn, files }) => turn || files.length,
    );
    for (const it of decisions)
      it.patch = (await project.plans.diff(undefined, { decision: it.decision_id })).patch;
    const counts = await judge(project, decisions, edits);
    return { sessions: 1, equal: Number(equalsFolder(folder, tree, decisions)), ...counts };
  } finally {
    await project.close();
  }
}

/** With no reflog, and without any large file that the copy of the repository lacks. Gives the tree. */
function checkOut(folder, commit) {
  git(folder, ["update-ref", "--no-deref", "HEAD", commit]);
  git(folder, ["read-tree", commit]);
  const listing = git(folder, ["ls-tree", "-r", "-l", commit]);
  for (const [, path] of listing.matchAll(/ BAD\t(.*)$/gm))
    git(folder, ["update-index", "--force-remove", path]);
  git(folder, ["clean", "-fdx"]);
  git(folder, ["checkout-index", "--all", "--force"]);
  rmSync(join(folder, ".git/logs"), { recursive: true, force: true });
  return git(folder, ["write-tree"]).trim();
}

async function judge(project, decisions, edits) {
  const byStart = decisions
    .filter(({ turn }) => turn)
    .sort((a, b) => a.turn.imported.began_at.localeCompare(b.turn.imported.began_at));
  const decisionOf = ({ at }) => byStart.findLast(({ turn }) => turn.imported.began_at <= at);
  const counts = { edits: 0, in_diff: 0, given: 0, undone: 0, lines: 0, foreign: 0 };

  for (const path of new Set(edits.map((edit) => edit.path))) {
    const ofFile = edits.filter((edit) => edit.path === path);
    const { lines = [] } = existsSync(join(project.folder, path))
      ? await project.plans.blame(path)
      : {};
    const blamed = (key) => lines.filter(({ text }) => keysOf([text])[0] === key);
    for (const turn of new Set(ofFile.map((edit) => edit.turn))) {
      const own = ofFile.filter((edit) => edit.turn === turn);
      const decision = decisionOf(turn);
      const diff = linesOfPatch(decision?.patch ?? "", path);
      const times = (side, key) =>
        own.flatMap((edit) => edit[side]).filter((it) => it === key).length;
      const net = (key) => times("added", key) - times("deleted", key);
      for (const edit of own) {
        const added = edit.added.filter((key) => net(key) > 0);
        const deleted = edit.deleted.filter((key) => net(key) < 0);
        if (added.length + deleted.length === 0) {
          counts.undone++;
          continue;
        }
        const isInDiff =
          added.every((key) => diff.added.has(key)) &&
          deleted.every((key) => diff.deleted.has(key));
        const isLastWriter = (key) => ofFile.findLast((it) => it.added.includes(key)).turn === turn;
        const isBlamed = added
          .filter((key) => isLastWriter(key) && blamed(key).length === 1)
          .every((key) => blamed(key)[0].decision_id === decision?.decision_id);
        counts.edits++;
        counts.in_diff += Number(isInDiff);
        counts.given += Number(isInDiff && isBlamed);
        if (values.verbose && !(isInDiff && isBlamed))
          console.log(
            "  missed",
            decision?.decision_id,
            path,
            isInDiff ? "in blame" : "in the diff",
          );
      }
      // A formatter may have broken or joined the lines that it wrote.
      const bare = (text) => text.replace(/[\s,;'"]/g, "");
      const written = bare(own.map(({ text }) => text).join(""));
      const fresh = [...diff.added].filter((key) => !diff.deleted.has(key));
      counts.lines += fresh.length;
      const foreign = fresh.filter((key) => !written.includes(bare(key)));
      counts.foreign += foreign.length;
      if (values.verbose) for (const key of foreign) console.log("  foreign", path, key);
    }
  }
  return counts;
}

function linesOfPatch(patch, path) {
  const part = patch
    .split(/^diff --git /m)
    .find((it) => it.split("\n", 1)[0].endsWith(` b/${path}`));
  const lines = part?.slice(part.indexOf("\n@@")).split("\n") ?? [];
  const side = (sign) =>
    new Set(keysOf(lines.filter((line) => line[0] === sign).map((line) => line.slice(1))));
  return { added: side("+"), deleted: side("-") };
}

/** The plan's files have the folder's tree ID, and git can take its decisions back to its base. */
function equalsFolder(folder, expected, decisions) {
  const database = new DatabaseSync(join(folder, ".git/regraft/store.db"));
  const { tree, base_tree } = database
    .prepare("SELECT tree, base_tree FROM revisions, roots ORDER BY number DESC")
    .get();
  database.close();
  for (const { patch } of decisions.toReversed())
    if (patch) git(folder, ["apply", "--reverse", "--cached", "--whitespace=nowarn"], patch);
  return tree === expected && git(folder, ["write-tree"]).trim() === base_tree;
}
