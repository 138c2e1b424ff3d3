// History follows the work. Each worktree has a plan of its own, and in store format 1 so had each
// branch. Where the lines of such a plan's decisions are in this folder, they join this folder's plan.

import { type Change, filesBefore } from "../../domain/change.js";
import type { DecisionRecord } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import { decisionsToJoin } from "../../domain/ownership/joining.js";
import { newestRevision } from "../../store/revisions.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { newestGraph } from "../lookup.js";
import { otherPlans } from "./plans.js";

export interface Joining {
  decision: DecisionRecord;
  from: DecisionGraph;
}

/** The decisions of other plans whose work is in the folder, and that the draft lacks. */
export async function findJoining(
  engine: Engine,
  draft: Draft,
  folderTree: string,
): Promise<Joining[]> {
  const { trees, merger } = engine.files;
  const filesOf = (tree: string) => (path: string) => trees.fileAt(tree, path);
  const [folder, last] = [filesOf(folderTree), filesOf(draft.tree)];
  const found = new Map<string, Joining>();
  const isKnown = (id: string) => found.has(id) || draft.graph.find(id) !== undefined;
  // They are put in between the plan and the folder, which must therefore hold all of the plan.
  if (draft.root.applied_tree !== (await newestRevision(engine.store.db, draft.root.id)).tree)
    return [];
  for (const { id } of await otherPlans(engine, draft.root)) {
    const from = await newestGraph(engine, id);
    const theirs = filesOf((await newestRevision(engine.store.db, id)).tree);
    for (const decision of await decisionsToJoin(
      from,
      isKnown,
      { theirs, folder, last },
      merger.texts,
    ))
      found.set(decision.id, { decision, from });
  }
  return [...found.values()];
}

/** What leads from the draft's files to those from which a decision started. */
export async function changesToStart(
  { files }: Engine,
  draft: Draft,
  { changes }: DecisionRecord,
): Promise<Change[]> {
  return files.trees.diff(draft.tree, await files.trees.update(draft.tree, filesBefore(changes)));
}

/** Puts a decision last in a draft that has its starting files, under the ID that it has. */
export async function addJoined(
  { files }: Engine,
  draft: Draft,
  { decision, from }: Joining,
): Promise<void> {
  const { graph } = draft;
  const isLive = (id: string | null) => graph.find(id ?? "")?.status === "live";
  const place = {
    plan_id: draft.root.id,
    parent_id: isLive(decision.parent_id) ? decision.parent_id : graph.root().id,
  };
  // What it replaced comes along, since it says so for good.
  const earlier: DecisionRecord[] = [];
  for (let next = decision; next.supersedes && !graph.find(next.supersedes); ) {
    const replaced_by = next.id;
    next = from.get(next.supersedes);
    earlier.unshift({
      ...next,
      ...place,
      status: "superseded",
      position: null,
      links: [],
      replaced_by,
    });
  }
  for (const version of earlier) draft.add(version);
  const tree = await files.trees.patch(draft.tree, decision.changes);
  await draft.addLive({ ...decision, ...place }, tree);
  draft.addLinks(
    decision.id,
    decision.links.filter(({ link, to }) => link !== "mention" && isLive(to)),
  );
}
