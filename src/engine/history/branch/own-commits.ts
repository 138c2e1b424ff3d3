// Finds the user's commits that hold a plan's work, and the base on which they stand.

import type { Standing } from "../../../domain/branch/corrected-work.js";
import { present } from "../../../domain/errors.js";
import { addressOf, type Commit, parseCommit } from "../../../files/git/commit.js";
import { EMPTY_TREE } from "../../../files/git/trees.js";
import { commitsOnlyIn } from "../../../files/repository/branch.js";
import type { Exchange } from "../../../files/repository/exchange.js";
import { contains } from "../../../files/repository/repository.js";
import type { PlanWork } from "./plan-work.js";

export interface Source {
  id: string;
  commit: Commit;
}

export interface OwnCommit extends Source {
  standing: Standing;
  /** The parent that comes before it in the list, or is the base. */
  follows: string | null;
}

export interface OwnCommits {
  /** Null before the first commit. */
  base: Source | null;
  baseStanding: Standing;
  /** Oldest first. */
  commits: OwnCommit[];
  /** Whether a commit is in history that is shared, and so is never made again. */
  isShared(id: string): boolean;
}

export interface Limits {
  /** The commit that the user has named as the base. */
  given: string | null;
  trunks: readonly string[];
  /** The commit that the plan started from, if the repository has it. */
  start: string | null;
  /** The oldest commits of a shallow clone. */
  shallowEnds: ReadonlySet<string>;
  /** The user, as git names them. */
  user: string;
}

/** Goes back from a tip for as long as the commits hold the plan's work and are the user's to change. */
export async function findOwnCommits(
  { work, paths, sources }: PlanWork,
  exchange: Exchange,
  tip: string | null,
  { given, trunks, start, shallowEnds, user }: Limits,
): Promise<OwnCommits> {
  const { git, objects } = exchange;
  const shared = [given ?? trunks, start ?? []].flat();
  const open = tip === null ? new Set<string>() : await commitsOnlyIn(git, tip, shared);
  const read = async (id: string) => ({ id, commit: parseCommit(await objects.read(id)) });
  const filesOf = (it: Source | null) => exchange.read(it?.commit.tree ?? EMPTY_TREE, paths);
  const isOwn = async (id: string) => {
    if (shallowEnds.has(id) && (await read(id)).commit.parents.length > 0) return false;
    // To import a range is to say that it may be changed, wherever it has been pushed.
    if (sources.has(id)) return given === null || open.has(id);
    return open.has(id) && work.isIn(await filesOf(await read(id)));
  };

  /** The first parent, unless this merges a branch of the user's that has all the work. */
  const parentOf = async ({ id, commit }: Source) => {
    const [first = null, second] = commit.parents;
    if (!first || !second || sources.has(id) || !(await isOwn(second))) return first;
    return !(await isOwn(first)) || (await contains(git, second, first)) ? second : first;
  };

  const found: Omit<OwnCommit, "standing">[] = [];
  let next = tip;
  while (next !== null && (await isOwn(next))) {
    const source = await read(next);
    next = await parentOf(source);
    found.push({ ...source, follows: next });
  }

  const base = next === null ? null : await read(next);
  const baseStanding = await work.standingOf(await filesOf(base));
  const commits: OwnCommit[] = [];
  const names = new Set([addressOf(user)]);
  for (const it of found.reverse()) {
    const parent = commits.at(-1)?.standing ?? baseStanding;
    const isMerge = it.commit.parents.length > 1;
    const position = sources.get(it.id);
    const standing = await work.standingOf(await filesOf(it), parent, { position, isMerge });
    if (work.addsWork(standing, parent)) names.add(addressOf(it.commit.committer));
    commits.push({ ...it, standing });
  }

  // A teammate's commit is shared, and so is all that it stands on.
  const isTeammates = ({ id, commit: { author, committer } }: OwnCommit) =>
    !sources.has(id) && ![author, committer].some((name) => names.has(addressOf(name)));
  const last = given === null ? commits.findLastIndex(isTeammates) : -1;
  const isShared = (id: string) => !open.has(id);
  if (last === -1) return { base, baseStanding, commits, isShared };
  const theirs = present(commits[last], "a teammate's commit");
  return {
    base: theirs,
    baseStanding: theirs.standing,
    commits: commits.slice(last + 1),
    isShared,
  };
}
