// Where HEAD stood in the past, by its reflog or, before that begins, by the dates of commits.

import type { Change } from "../../domain/change.js";
import type { Git } from "../git/git.js";
import { diffCommits, WRITTEN_HERE } from "./moves.js";
import { readLog } from "./state.js";

const MOST_LOGGED = 10_000;

export interface HeadMove {
  commit: string;
  /** Git counts whole seconds, so this is the end of the second. */
  at: number;
  /** It is known that the commit was not written in the folder. */
  isFromGit: boolean;
  /** From the move before. For the first, they are all of its files. */
  changes: Change[];
}

/** Oldest first, from the last move before `since`, if there is one, up to `head` at `until`. */
export async function headHistory(
  git: Git,
  head: string,
  { since, until }: { since: number; until: number },
): Promise<HeadMove[]> {
  const endOfSecond = (seconds = "") => Number(seconds) * 1000 + 999;
  let moves = (await readLog(git, "HEAD", MOST_LOGGED))
    .map(({ commit, time, how }) => ({
      commit,
      at: endOfSecond(/\d+/.exec(time)?.[0]),
      isFromGit: !WRITTEN_HERE.test(how),
    }))
    .filter(({ at }) => at - 999 <= until);
  moves = moves.slice(
    Math.max(
      0,
      moves.findIndex(({ commit }) => commit === head),
    ),
  );
  if (moves[0]?.commit !== head) moves = [];

  if (!moves.some(({ at }) => at < since)) {
    const oldest = moves.pop()?.commit ?? head;
    const listed = await git.line(["rev-list", "--first-parent", "--timestamp", oldest, "--"]);
    for (const line of listed.split("\n")) {
      const [seconds, commit = ""] = line.split(" ");
      moves.push({ commit, at: endOfSecond(seconds), isFromGit: false });
    }
  }
  const start = moves.findIndex(({ at }) => at < since);
  const history: HeadMove[] = [];
  for (const move of (start === -1 ? moves : moves.slice(0, start + 1)).reverse()) {
    const last = history.at(-1);
    const changes = await diffCommits(git, last?.commit ?? null, move.commit);
    history.push({ ...move, at: Math.max(move.at, last?.at ?? 0), changes });
  }
  return history;
}
