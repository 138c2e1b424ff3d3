// Finds the commits of a range to import, and copies their objects into the store.

import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { ValueError } from "../../domain/errors.js";
import { inTemporaryFolder } from "../disk.js";
import { parseCommit } from "../git/commit.js";
import type { Git } from "../git/git.js";
import type { ObjectStore } from "../git/objects.js";
import { findCommit } from "./repository.js";

export interface Range {
  /** The first parent of the oldest commit; null where that is the first of the repository. */
  base: string | null;
  /** The first-parent commits, oldest first. */
  commits: string[];
  tip: string;
}

const FETCH_MORE = "Fetch more history with `git fetch --unshallow`, or start at a later commit.";

function invalid(message: string, hint?: string): ValueError {
  return new ValueError(message, { code: "invalid_range", hint });
}

/** Reads `BASE..TIP` as git does: a side that is left out is HEAD. Three dots mean the same. */
export async function resolveRange(git: Git, text: string): Promise<Range> {
  const sides = /^([^\0]*?)\.{2,3}([^\0]*)$/.exec(String(text).trim());
  if (!sides) throw invalid(`"${text}" is not a range of commits.`);
  const [from, to] = [sides[1] || "HEAD", sides[2] || "HEAD"];
  const tip = (await findCommit(git, to)) ?? (await refuseName(git, to));
  const limit = (await findCommit(git, from)) ?? (await beforeFirstCommit(git, from));

  const wanted = limit === null ? [tip] : [tip, `^${limit}`];
  const listed = await git.line(["rev-list", "--first-parent", "--parents", ...wanted, "--"]);
  if (listed === "") {
    throw invalid(
      `${from}..${to} holds no commits: ${from} already contains ${to}.`,
      "Put the older commit first, as in main..HEAD or HEAD~5..HEAD.",
    );
  }
  const rows = listed.split("\n").map((line) => line.split(" ") as [string, ...string[]]);
  const [oldest, base = null] = rows.at(-1) ?? [tip];
  // A shallow clone lists its oldest commits as if they had no parents.
  if (base === null && (await hasParents(git, oldest))) {
    throw invalid(
      `This shallow clone ends at ${oldest.slice(0, 7)}, so what that commit changed is unknown.`,
      FETCH_MORE,
    );
  }
  return { base, commits: rows.map(([commit]) => commit).reverse(), tip };
}

/** Git has no name for what comes before a first commit. `FIRST^` and `HEAD~N` are taken for it. */
async function beforeFirstCommit(git: Git, name: string): Promise<null> {
  const [, start, steps] = /^(.+)(?:\^1?|~([1-9]\d*)?)$/.exec(name) ?? [];
  const child = start && (await findCommit(git, `${start}~${Number(steps ?? 1) - 1}`));
  return child && !(await hasParents(git, child)) ? null : refuseName(git, name);
}

async function hasParents(git: Git, commit: string): Promise<boolean> {
  return parseCommit(await git.run(["cat-file", "commit", commit])).parents.length > 0;
}

async function refuseName(git: Git, name: string): Promise<never> {
  const isShallow = (await git.line(["rev-parse", "--is-shallow-repository"])) === "true";
  throw isShallow
    ? invalid(`"${name}" is not a commit of this shallow clone.`, FETCH_MORE)
    : invalid(`"${name}" is not a commit of this repository.`);
}

/** Names these commits and all their trees and files, but not their parents. It fetches nothing. */
export async function listObjects(git: Git, commits: readonly string[]): Promise<Buffer> {
  const args = ["rev-list", "--objects", "--no-walk", "--missing=print", "--stdin"];
  const list = await git.run(args, Buffer.from(`${commits.join("\n")}\n`));
  if (list.includes("\n?")) {
    throw invalid(
      "This clone lacks some of the files of those commits.",
      "In a partial clone, `git log -p BASE..TIP` and `git archive BASE` fetch them.",
    );
  }
  return list;
}

/** Copies listed objects into the store, which then no longer needs the repository to keep them. */
export function copyObjects(from: Git, list: Buffer, to: ObjectStore): Promise<void> {
  return inTemporaryFolder(async (folder) => {
    const pack = join(folder, "pack");
    const withPack = async (flags: string, work: (descriptor: number) => Promise<unknown>) => {
      const descriptor = openSync(pack, flags);
      await work(descriptor).finally(() => closeSync(descriptor));
    };
    const args = ["pack-objects", "--quiet", "--delta-base-offset", "--stdout"];
    await withPack("w", (descriptor) => from.runInto(descriptor, args, list));
    await withPack("r", (descriptor) => to.git.run(["index-pack", "--stdin"], descriptor));
  });
}
