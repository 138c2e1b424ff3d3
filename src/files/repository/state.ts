// What git says of a repository at the moment of a snapshot. `moves.ts` compares two of these.

import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { RepositoryState } from "../../domain/ownership/from-git.js";
import type { Environment } from "../../system/environment.js";
import { encodePath, splitRecords } from "../disk.js";
import { Git } from "../git/git.js";
import { isTooRecent } from "../snapshot/stat-cache.js";

/** The same move can be logged twice in one second, so one entry alone does not mark a place. */
const ENTRIES_IN_MARK = 4;
const MOST_TIPS = 20;
const STOPPED_AT = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
/** Whatever git does that bears on the folder's files changes one of these. */
const OWN_FILES = ["HEAD", "index", "FETCH_HEAD", "reftable", ...STOPPED_AT];
const SHARED_FILES = ["refs/heads", "logs/refs/stash", "reftable"];

/** It asks git only if something in git's own folder has changed since `last`. */
export async function readState(
  folder: string,
  env: Environment,
  last?: RepositoryState,
): Promise<RepositoryState> {
  const known = last?.folders && stampOf(last.folders);
  if (last && known && known === last.stamp) return last;

  const git = Git.ofUser(folder, env);
  const ask = async (flag: string) =>
    resolve(folder, (await git.run(["rev-parse", flag])).toString().slice(0, -1));
  const [own, common] = await Promise.all([ask("--git-dir"), ask("--git-common-dir")]);
  const stamp = stampOf({ own, common });
  const [[head = null, merging = null, ...picking], branch, stashes, log, tips] = await Promise.all(
    [
      commitsNamed(git, ["HEAD", ...STOPPED_AT]),
      git.line(["branch", "--show-current"]),
      readLog(git, "refs/stash"),
      readLog(git, "HEAD", ENTRIES_IN_MARK),
      newestTips(git),
    ],
  );
  return {
    ...{ head, merging, tips, stamp, folders: { own, common } },
    branch: branch || null,
    picking: picking.filter((commit) => commit !== null),
    stashes: stashes.map(({ commit }) => commit),
    mark: markOf(log, 0),
  };
}

/** A mere `git status` touches git's own folder, so that counts only where HEAD has no log. */
function stampOf({ own, common }: { own: string; common: string }): string | null {
  const statOf = (folder: string) => (path: string) =>
    statSync(join(folder, path), { throwIfNoEntry: false });
  const log = statOf(own)("logs/HEAD") ?? statOf(own)(".");
  const stats = [log, ...OWN_FILES.map(statOf(own)), ...SHARED_FILES.map(statOf(common))];
  if (!log || stats.some((it) => it && isTooRecent(it))) return null;
  return stats.map((it) => it && `${it.ino}:${it.ctimeMs}`).join(" ");
}

export async function newestTips(git: Git, most = MOST_TIPS): Promise<string[]> {
  const flags = ["--sort=-committerdate", `--count=${most}`, "--format=%(objectname)"];
  const [[fetched], refs] = await Promise.all([
    commitsNamed(git, ["FETCH_HEAD"]),
    git.line(["for-each-ref", ...flags, "refs/heads", "refs/remotes"]),
  ]);
  return [...new Set([fetched ?? "", ...refs.split("\n")])].filter(Boolean);
}

/** The commit that each name stands for, or null. */
export function commitsNamed(git: Git, names: readonly string[]): Promise<(string | null)[]> {
  return objectsNamed(
    git,
    names.map((name) => `${name}^{commit}`),
  );
}

export async function objectsNamed(git: Git, names: readonly string[]): Promise<(string | null)[]> {
  if (names.length === 0) return [];
  const input = encodePath(names.map((name) => `${name}\n`).join(""));
  const output = await git.run(["cat-file", "--batch-check=%(objectname)"], input);
  const lines = output.toString().split("\n", names.length);
  return lines.map((line) => (line.endsWith(" missing") ? null : line));
}

export interface LogEntry {
  commit: string;
  /** When it was logged, and git's words for the move, such as "commit: Add the routes". */
  time: string;
  how: string;
}

/** A ref's log, newest first. It is empty where there is no such ref, or logs are turned off. */
export async function readLog(git: Git, ref: string, most = 1_000): Promise<LogEntry[]> {
  const flags = ["-g", "-z", "--no-show-signature", "--date=unix", "--ignore-missing"];
  const output = await git.run(["log", ...flags, `-${most}`, "--format=%H %gd %gs", ref, "--"]);
  return splitRecords(output).map((line) => {
    const [commit = "", time = "", ...how] = line.split(" ");
    return { commit, time, how: how.join(" ") };
  });
}

/** Names a place in a log, so that a later look can tell which entries are new. */
export function markOf(log: readonly LogEntry[], at: number): string {
  const entries = log.slice(at, at + ENTRIES_IN_MARK);
  return createHash("sha1").update(JSON.stringify(entries)).digest("base64");
}

/** The tracked paths that a sparse checkout leaves out of the folder. */
export async function sparsePaths(git: Git): Promise<Set<string>> {
  const records = splitRecords(await git.run(["ls-files", "-z", "-t"]));
  return new Set(records.flatMap((it) => (it.startsWith("S ") ? it.slice(2) : [])));
}
