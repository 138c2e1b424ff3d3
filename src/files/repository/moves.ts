// The patches with which git may have changed a folder between two snapshots. Only one thing is
// taken from the reflog: which commits were written here meanwhile. All others are someone else's,
// whichever command brought them.
//
//   H ── U1 ── U2 ── C     HEAD went from H to C, and C was written here    H to U2 came in

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Change, type FileState, reversed } from "../../domain/change.js";
import type { Moves, Patch, RepositoryState } from "../../domain/ownership/from-git.js";
import { splitRecords } from "../disk.js";
import { type Git, gitFailed } from "../git/git.js";
import { EMPTY_TREE } from "../git/trees.js";
import { GITLINK } from "../modes.js";
import { commitsNamed, markOf, newestTips, objectsNamed, readLog, sparsePaths } from "./state.js";

const EMPTY_SHA256_TREE = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
/** The reflog's words for a commit whose content was made in the folder. */
export const WRITTEN_HERE = /^(commit( \((initial|amend|merge)\))?|revert|rebase \(continue\)):/;
/** Of stashes, branches and the commits that HEAD passed, only the newest are looked at. */
const MOST_SOURCES = 10;

const MOST_COMPARED = { branches: 500, files: 20 };

/** `changed` is what differs in the repository's folder. */
export async function movesBetween(
  git: Git,
  before: RepositoryState,
  now: RepositoryState,
  changed: readonly Change[],
): Promise<Moves> {
  const existing = async (ids: readonly (string | null)[]) =>
    (
      await commitsNamed(
        git,
        [...new Set(ids)].filter((id) => id !== null),
      )
    ).filter((id) => id !== null);
  const [known, heads, entries] = await Promise.all([
    existing([before.head, before.merging]),
    existing([now.head, now.merging]),
    entriesBetween(git, before, now),
  ]);
  const own = new Set(entries.filter(({ how }) => WRITTEN_HERE.test(how)).map((it) => it.commit));
  const newest = (ids: readonly string[]) =>
    existing(ids.filter((id) => !known.includes(id)).slice(0, MOST_SOURCES));
  const passed = await newest([...new Set(entries.map(({ commit }) => commit))]);
  // A new tip in HEAD's history has arrived with it, and may be a rebased commit of our own.
  const candidates = [
    ...(await newest(now.tips)),
    ...(await newest(await tipsWith(git, changed, heads))),
  ];
  const tips = await unmerged(git, candidates, heads);
  const sources = [...new Set([...tips, ...(await newest(before.tips))])];
  const commits = await Commits.between(git, known, [...heads, ...passed, ...sources], own);

  const patches = (source: Patch["source"], diffs: Promise<Change[]>[]) =>
    Promise.all(diffs.map(async (changes) => ({ source, changes: await changes })));
  const sinceFork = (ids: readonly string[]) =>
    ids
      .filter((id) => commits.isFromOthers(id))
      .map(async (id) => diffCommits(git, await forkOf(git, id, known), id));
  const each = (ids: readonly string[]) => ids.map((id) => diffOfCommit(git, id));
  const stashes = (ids: readonly string[]) => ids.map((id) => diffOfStash(git, id));

  const old = known.find((id) => id === before.head);
  const isSwitch = now.branch === null || now.branch !== before.branch;
  const left =
    old && now.head && isSwitch ? [diffCommits(git, old, await forkOf(git, old, [now.head]))] : [];
  // All worktrees share one list of stashes, so a new one is from here only if its commit is.
  const pushed = now.stashes
    .filter((id) => !before.stashes.includes(id))
    .map((id) => diffOfStash(git, id, [...known, ...passed]));
  const picking = now.picking.filter((id) => !own.has(id) && !before.picking.includes(id));
  const isKept = (id: string) => now.stashes.includes(id);
  const inHead = commits.reachedFrom(heads);
  const elsewhere = commits.reachedFrom(tips);
  const gone = [...own].toReversed().filter((id) => !inHead.has(id));
  const committed = gone.filter((id) => elsewhere.has(id) && !commits.isMerge(id));
  const leaving = [...each(committed), ...pushed.toReversed()];

  const [rewritten, away, ...all] = await Promise.all([
    Promise.all(each(gone)),
    Promise.all(leaving),
    patches("left", [...leaving.toReversed().map((it) => it.then(reversed)), ...left]),
    patches("arrived", [...sinceFork([...inHead]), ...each(commits.picksAmong(inHead))]),
    patches("likely", [...each(picking), ...sinceFork(passed.filter((id) => !heads.includes(id)))]),
    patches("stash", stashes(before.stashes.filter((id) => !isKept(id)))),
    patches("kept stash", stashes(before.stashes.filter(isKept).slice(0, MOST_SOURCES))),
    patches("branch", sinceFork(sources)),
  ]);
  return {
    patches: all.flat(),
    rewritten: rewritten.flat(),
    away: away.flat(),
    ...(await sparseFiles(git, now)),
  };
}

/** The entries of HEAD's log between two states, newest first. None, where that cannot be told. */
async function entriesBetween(git: Git, before: RepositoryState, now: RepositoryState) {
  if (before.mark === now.mark) return [];
  const log = await readLog(git, "HEAD");
  const find = ({ mark, head }: RepositoryState) => {
    if (head === null) return log.length;
    const marked = log.findIndex(({ commit }, at) => commit === head && markOf(log, at) === mark);
    return marked === -1 ? log.findIndex(({ commit }) => commit === head) : marked;
  };
  const [start, end] = [find(now), find(before)];
  return start === -1 || end === -1 ? [] : log.slice(start, end);
}

/** The commits that are new since the last snapshot, and which of them rest on any written here. */
class Commits {
  /** Parents come before their children. */
  readonly #parents = new Map<string, string[]>();
  readonly #own: ReadonlySet<string>;
  readonly #restsOnOwn = new Set<string>();

  private constructor(own: ReadonlySet<string>) {
    this.#own = own;
  }

  static async between(
    git: Git,
    known: readonly string[],
    tips: readonly string[],
    own: ReadonlySet<string>,
  ): Promise<Commits> {
    const self = new Commits(own);
    if (own.size === 0) return self;
    const args = ["rev-list", "--parents", "--topo-order", "--reverse"];
    const output = await git.line([...args, ...tips, "--not", ...known, "--"]);
    for (const line of output.split("\n").filter(Boolean)) {
      const [commit = "", ...parents] = line.split(" ");
      self.#parents.set(commit, parents);
      if (own.has(commit) || parents.some((parent) => self.#restsOnOwn.has(parent)))
        self.#restsOnOwn.add(commit);
    }
    return self;
  }

  isFromOthers(commit: string): boolean {
    return !this.#restsOnOwn.has(commit);
  }

  /** It stops at each commit that is wholly the work of others. */
  reachedFrom(heads: readonly string[]): Set<string> {
    const reached = new Set(heads);
    for (const commit of reached) {
      if (this.isFromOthers(commit)) continue;
      for (const parent of this.#parents.get(commit) ?? []) reached.add(parent);
    }
    return reached;
  }

  isMerge(commit: string): boolean {
    return Number(this.#parents.get(commit)?.length) > 1;
  }

  /** The commits of others that were put on top of ours, oldest first. */
  picksAmong(commits: ReadonlySet<string>): string[] {
    return [...this.#parents.keys()].filter(
      (id) => commits.has(id) && !this.isFromOthers(id) && !this.#own.has(id) && !this.isMerge(id),
    );
  }
}

/** The branches that have one of these files exactly as the folder now does. The best match is first. */
async function tipsWith(
  git: Git,
  changed: readonly Change[],
  heads: readonly string[],
): Promise<string[]> {
  const files = changed
    .filter(({ path, after }) => after && !path.includes("\n"))
    .slice(0, MOST_COMPARED.files);
  const all = files.length > 0 ? await newestTips(git, MOST_COMPARED.branches) : [];
  const tips = all.filter((tip) => !heads.includes(tip));
  const found = await objectsNamed(
    git,
    tips.flatMap((tip) => files.map(({ path }) => `${tip}:./${path}`)),
  );
  return tips
    .map((tip, row) => ({
      tip,
      count: files.filter(({ after }, at) => found[row * files.length + at] === after?.oid).length,
    }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .map(({ tip }) => tip);
}

/** Those of some commits that are in the history of none of the heads. */
async function unmerged(
  git: Git,
  ids: readonly string[],
  heads: readonly string[],
): Promise<string[]> {
  const others = ids.filter((id) => !heads.includes(id));
  if (others.length === 0) return [];
  const listed = await git.line(["rev-list", ...others, "--not", ...heads, "--"]);
  return others.filter((id) => listed.includes(id));
}

/** The newest commit that a tip shares with any of some others; null if they share none. */
async function forkOf(git: Git, tip: string, others: readonly string[]): Promise<string | null> {
  if (others.length === 0) return null;
  const args = ["merge-base", tip, ...others];
  const { code, stdout, stderr } = await git.attempt(args);
  if (code !== 0 && code !== 1) throw gitFailed(args, stderr);
  return stdout.toString().trim() || null;
}

async function diffOfCommit(git: Git, id: string): Promise<Change[]> {
  const [parent = null] = await commitsNamed(git, [`${id}^1`]);
  return diffCommits(git, parent, id);
}

/** The name of the newest stash that holds one of these versions of a file, such as `stash@{0}`. */
export async function findStash(
  git: Git,
  versions: readonly Pick<Change, "path" | "after">[],
): Promise<string | null> {
  const stashes = (await readLog(git, "refs/stash")).slice(0, MOST_SOURCES);
  for (const [at, { commit }] of stashes.entries()) {
    const held = new Map((await diffOfStash(git, commit)).map(({ path, after }) => [path, after]));
    if (versions.some(({ path, after }) => held.has(path) && held.get(path)?.oid === after?.oid))
      return `stash@{${at}}`;
  }
  return null;
}

/** A stash keeps untracked files in a third parent. It is empty unless it was made on one of `bases`. */
async function diffOfStash(git: Git, id: string, bases?: readonly string[]): Promise<Change[]> {
  const [base, untracked = null] = await commitsNamed(git, [`${id}^1`, `${id}^3`]);
  if (!base || bases?.includes(base) === false) return [];
  return [...(await diffCommits(git, base, id)), ...(await diffCommits(git, null, untracked))];
}

/** Null stands for no files. Submodules are left out, since each is looked at by itself. */
export async function diffCommits(
  git: Git,
  from: string | null,
  to: string | null,
): Promise<Change[]> {
  if (from === to) return [];
  const empty = (from ?? to)?.length === EMPTY_TREE.length ? EMPTY_TREE : EMPTY_SHA256_TREE;
  const flags = ["-r", "-z", "--raw", "--no-renames", "--relative"];
  const records = splitRecords(await git.run(["diff-tree", ...flags, from ?? empty, to ?? empty]));
  const fileOf = (octal = "", oid = ""): FileState | null => {
    const mode = Number.parseInt(octal, 8);
    return mode === 0 || mode === GITLINK ? null : { oid, mode };
  };
  const changes: Change[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = String(records[at]).slice(1).split(" ");
    const [before, after] = [fileOf(oldMode, oldId), fileOf(newMode, newId)];
    if (before || after) changes.push({ path: String(records[at + 1]), before, after });
  }
  return changes;
}

/** What a sparse checkout keeps out of the folder, and all that a wider one could put there. */
export async function sparseFiles(git: Git, { folders, head }: RepositoryState) {
  if (!folders || !existsSync(join(folders.own, "info/sparse-checkout")))
    return { hidden: [], committed: [] };
  return { hidden: [...(await sparsePaths(git))], committed: await diffCommits(git, null, head) };
}
