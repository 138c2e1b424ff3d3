import { join } from "node:path";
import { type RepositoryState, stateAt } from "../../domain/ownership/from-git.js";
import { readState } from "../../files/repository/state.js";
import type { SnapshotOptions } from "../../files/snapshot/snapshot.js";
import type { Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import type { FolderSnapshot } from "./queue.js";

/** The paths of `plan` count even where they have become ignored. */
export async function snapshotFolder(
  { files, location, env }: Engine,
  plan?: Root,
  options?: SnapshotOptions,
): Promise<FolderSnapshot> {
  const stateOf = async (folder: string) => {
    const last = plan?.last_snapshot?.repositories?.[folder];
    return [folder, await readState(join(location.root, folder), env, last)] as const;
  };
  const [top, { nested = [], ...snapshot }] = await Promise.all([
    location.gitDir === null ? null : stateOf(""),
    files.snapshot(plan?.applied_tree, options),
  ]);
  const states = [...(top ? [top] : []), ...(await Promise.all(nested.map(stateOf)))];
  const { head = null, branch = null } = top?.[1] ?? {};
  return { ...snapshot, head, branch, repositories: Object.fromEntries(states) };
}

/** A repository in which git may have done something. One that is new has no `before`. */
export interface Moved {
  folder: string;
  before?: RepositoryState;
  now: RepositoryState;
}

/** The snapshots of store format 1, like the start of an import, hold only the top one's HEAD. */
export function movedRepositories(root: Root, snapshot: FolderSnapshot): Moved[] {
  const { head, repositories } = root.last_snapshot ?? { head: root.base_commit };
  const last = repositories ?? { "": stateAt(head, root.branch) };
  const states =
    snapshot.repositories ?? (snapshot.head ? { "": stateAt(snapshot.head, snapshot.branch) } : {});
  return Object.entries(states)
    .map(([folder, now]) => ({ folder, now, before: repositories || !folder ? last[folder] : now }))
    .filter(({ before, now }) => before !== now && (!now.stamp || now.stamp !== before?.stamp));
}
