import { type Change, composeChanges, pathsOf } from "../domain/change.js";
import { answerOf } from "../domain/checked-answer.js";
import { present, RegraftError } from "../domain/errors.js";
import { openNode } from "../domain/node.js";
import { listed } from "../domain/text.js";
import { mergeOnto } from "./merge-onto.js";
import { runSteps } from "./run-steps.js";
import { assign, type Work } from "./work.js";

/**
 * Brings over the outside changes that did not merge when decisions were taken out. Most do on the
 * files that the new steps have made. The rest go to the actor, and none may be dropped.
 */
export async function mergeOutside(work: Work): Promise<void> {
  const { draft, engine, session } = work;
  const unmerged = draft.unmerged.splice(0);
  const source = unmerged.at(-1)?.decision_id;
  if (source === undefined) return;
  const { graph } = draft;
  const { id: parent_id, plan_id } = present(
    graph.standing().find((node) => node.parent_id === null),
    "the root",
  );
  const openMerge = async (changes: readonly Change[]) => {
    const task = `Bring over the user's own edits of ${pathsOf(changes).join(", ")}`;
    return openNode({ id: await draft.newId(), kind: "merge", task, parent_id, plan_id });
  };

  const edits = unmerged.flatMap(({ changes }) => changes);
  const start_tree = draft.tree;
  let { made, left } = await mergeOnto(engine.files, start_tree, edits);
  if (left.length > 0 && !session.actor) {
    const stuck = [...new Set(pathsOf(left))];
    if (work.markers)
      ({ made, left } = await mergeOnto(engine.files, start_tree, edits, { markers: true }));
    if (left.length > 0) {
      throw new RegraftError(
        "conflict",
        `Your own edits of ${listed(stuck, 10)} do not merge without what would be removed.`,
        {
          conflicts: stuck,
          hint: "Add --markers to keep your edits, with conflict markers, or use --mode revert to have the actor bring them over.",
        },
      );
    }
    session.warn(
      `Your own edits did not merge, and are kept whole or between conflict markers: ${listed(stuck, 10)}.`,
    );
  }
  if (made.length > 0) {
    const node = await openMerge(made);
    graph.put(node);
    const answer = answerOf("Merged, with no actor call");
    await draft.land(node.id, {
      answer,
      start_tree,
      seen: graph.lastPosition,
      changes: made,
      shown: [],
      usage: null,
    });
  }
  if (left.length === 0) return;

  const changes = left.reduce<Change[]>((net, change) => composeChanges(net, [change]), []);
  const node = await openMerge(changes);
  const existing = await engine.files.trees.list(draft.tree);
  const check = (done: readonly Change[]) => {
    // The edit of a file that is gone may belong anywhere, but it must go somewhere.
    const isTouched = (path: string) =>
      existing.has(path) ? pathsOf(done).includes(path) : done.length > 0;
    const untouched = pathsOf(changes).filter((path) => !isTouched(path));
    if (untouched.length === 0) return;
    throw new RegraftError(
      "actor_failed",
      `The actor did not bring over your own edits of ${listed(untouched, 10)}, which would be lost.`,
    );
  };
  assign(work, node, { kind: "merge", previous: { ...graph.get(source), changes }, check });
  await runSteps(work);
}
