// A turn that comes from another folder may have changed this one before any hook could look at it.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { FileState } from "../../domain/change.js";
import { stateAt } from "../../domain/ownership/from-git.js";
import type { TurnEvent } from "../../domain/recording.js";
import { splitRecords } from "../../files/disk.js";
import { Git } from "../../files/git/git.js";
import { GITLINK } from "../../files/modes.js";
import type { Engine } from "../engine.js";
import { captureStatus } from "./capture-log.js";
import { recordedPlan } from "./plans.js";
import type { Entry, FolderSnapshot } from "./queue.js";

interface Start extends Entry {
  event: Extract<TurnEvent, { type: "turn_started" }>;
  look: FolderSnapshot;
}

/** The entry for the turn's start, with the folder as the turn found it as far as that is known. */
export async function arrivalEntry(engine: Engine, entry: Start): Promise<Entry> {
  const { event, look } = entry;
  if (!event.arrival?.writes) return entry;
  const { since, writes } = event.arrival;
  const hasPlan = await recordedPlan(engine);
  if (hasPlan && Number(captureStatus(engine).last_at) >= since) return entry;
  if (!hasPlan && look.head && wasAddedAfter(engine, since)) {
    return { ...entry, event: { ...event, arrival: undefined }, look: await asAdded(engine, look) };
  }
  // The user may have edited the same files at any time before.
  return { ...entry, event: { ...event, arrival: { since, writes: [], unsure: writes } } };
}

/** Git writes the `.git` file of a linked worktree as it adds it. */
function wasAddedAfter({ location }: Engine, time: number): boolean {
  return location.worktree !== "" && statSync(join(location.root, ".git")).mtimeMs >= time;
}

/** A new worktree held just the files of its first commit. */
async function asAdded(
  { files, location, env }: Engine,
  now: FolderSnapshot,
): Promise<FolderSnapshot> {
  const git = Git.ofUser(location.root, env);
  const moves = await git.line(["rev-list", "--walk-reflogs", "HEAD", "--"]);
  const head = moves.split("\n").at(-1) || String(now.head);
  const [untracked, diff] = await Promise.all([
    git.run(["ls-files", "--others", "--exclude-standard", "-z"]).then(splitRecords),
    git.run(["diff", "--raw", "--no-renames", "-z", head, "--"]).then(splitRecords),
  ]);
  const before = new Map<string, FileState | null>(untracked.map((path) => [path, null]));
  // A record such as ":100644 100644 …" is followed by its path.
  for (let at = 0; at < diff.length; at += 2) {
    const [record = "", path = ""] = diff.slice(at, at + 2);
    const mode = Number.parseInt(record.slice(1), 8);
    if (mode === GITLINK || now.left_out.includes(path)) continue;
    const bytes = mode === 0 ? null : await git.run(["cat-file", "--filters", `${head}:${path}`]);
    before.set(path, bytes && { oid: files.objects.put("blob", bytes), mode });
  }
  const tree = await files.trees.update(now.tree, before);
  await files.objects.flush();
  return {
    ...now,
    tree,
    head,
    repositories: { ...now.repositories, "": stateAt(head, now.branch) },
  };
}
