// Works out the files with which a branch must end, and which of the user's changes stay off it.

import type { Files } from "../../../domain/branch/corrected-work.js";
import { COMMITTED } from "../../../domain/branch/versions.js";
import { type FileState, sameFile } from "../../../domain/change.js";
import { Conflict } from "../../../domain/rebase/conflict.js";
import { renamedTo } from "../../../domain/rebase/prose.js";
import type { Engine } from "../../engine.js";
import type { PlanWork } from "./plan-work.js";
import type { Remade } from "./remake.js";

/** What the branch must end with. */
export interface Ending {
  /** At the paths that it takes from the plan. */
  wanted: Files;
  left_out: string[];
  /** The paths in which the plan's work does not merge with the last commit. */
  conflicts: string[];
}

/** For a plan that knows nothing of later commits: its work is merged with them. */
export async function mergedEnding(plan: PlanWork, { standing }: Remade["head"]): Promise<Ending> {
  const wanted = new Map<string, FileState | null>();
  const conflicts: string[] = [];
  for (const path of plan.paths) {
    const file = await plan.work.finished(standing, path, plan.dirty.includes(path));
    if (file instanceof Conflict) conflicts.push(path);
    else wanted.set(path, file);
  }
  return { wanted, left_out: [], conflicts };
}

/** For a recorded plan: its newest version of each file in which an agent's work is uncommitted. */
export async function recordedEnding(
  { files }: Engine,
  { work, dirty, paths, steps }: PlanWork,
  head: Remade["head"],
  all = false,
): Promise<Ending> {
  const taken = new Set([...head.clashes, ...(all ? dirty : [])]);
  const lastOfAgents = new Map(
    steps.flatMap((step) =>
      step.maker === "agent" ? step.changes.map((it) => [it.path, { ...step, change: it }]) : [],
    ),
  );
  for (const [path, { position, change }] of lastOfAgents) {
    const version = head.standing.versions.get(path);
    const isCommitted =
      position <= (version?.position ?? COMMITTED) &&
      (sameFile(version?.file ?? null, head.standing.files.get(path) ?? null) ||
        (await work.has(head.files.get(path) ?? null, change)));
    if (!isCommitted) taken.add(path);
  }

  // That work needs the user's own files that it names, and the new names that they gave its files.
  const named = new Set(
    steps.flatMap(({ maker, decision, changes }) =>
      maker === "agent" && changes.some(({ path }) => taken.has(path))
        ? (decision?.links ?? []).map(({ link, to, path }) => link === "mention" && `${to} ${path}`)
        : [],
    ),
  );
  for (const { maker, decision, changes } of steps) {
    for (const change of maker === "user" ? changes : []) {
      if (named.has(`${decision?.id} ${change.path}`)) taken.add(change.path);
      const renamed =
        taken.has(change.path) && (await renamedTo(files.merger.texts, change, changes));
      if (renamed) taken.add(renamed.path);
    }
  }

  const wanted = new Map<string, FileState | null>();
  const left_out: string[] = [];
  for (const path of paths) {
    const newest = await work.fileAt(path, Infinity);
    if (taken.has(path)) wanted.set(path, newest);
    else if (dirty.includes(path) && !sameFile(newest, head.files.get(path) ?? null))
      left_out.push(path);
  }
  return { wanted, left_out: left_out.sort(), conflicts: [] };
}
