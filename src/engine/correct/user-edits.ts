import { type Change, composeChanges, pathsOf } from "../../domain/change.js";
import { editsWords } from "../../domain/correction/warnings.js";
import { RegraftError } from "../../domain/errors.js";
import { Conflict, type MergeFile, resolving } from "../../domain/rebase/conflict.js";
import { replay } from "../../domain/rebase/replay.js";
import { listed } from "../../domain/text.js";
import { runSteps } from "../steps/runner.js";
import { assign } from "../steps/work.js";
import type { CorrectionWork } from "./start.js";

/**
 * Merges the user's own edits that did not merge when decisions were taken out. Most do on the
 * files that the new steps have made. The rest go to the actor, and none may be dropped.
 */
export async function mergeUserEdits(work: CorrectionWork): Promise<void> {
  const { draft, engine, session } = work;
  const unmerged = draft.unmerged.splice(0);
  const source = unmerged.at(-1)?.decision_id;
  if (source === undefined) return;
  const { graph } = draft;
  const { trees, merger } = engine.files;
  const parent = graph.root().id;
  const merging = (changes: readonly Change[]) =>
    ({
      kind: "merge",
      task: `Bring over the user's own edits of ${pathsOf(changes).join(", ")}`,
    }) as const;

  const edits = unmerged.flatMap(({ changes }) => changes);
  const start = await trees.list(draft.tree);
  const { resolveFormatting } = await import("../../domain/rebase/past-formatting.js");
  const merge = draft.merging().likeGit
    ? merger.merge
    : resolving(merger.merge, (...conflict) => resolveFormatting(merger.texts, ...conflict));
  let { made, left } = await replay(start, edits, merge);
  const marked: string[] = [];
  const whole: string[] = [];
  if (left.length > 0 && !session.actor) {
    const stuck = [...new Set(pathsOf(left))];
    // Where a file can hold no markers, the user's version wins.
    const withMarkers = resolving(merge, async ({ path, before, after: users }, plans) => {
      const file =
        users && plans && (await merger.withMarkers({ path, before, after: plans }, users));
      (file ? marked : whole).push(path);
      return file ?? users;
    });
    if (work.analysis.options.flags?.markers)
      ({ made, left } = await replay(start, await joinEdits(edits, merge), withMarkers));
    if (left.length > 0) {
      throw new RegraftError(
        "conflict",
        `${editsWords(graph, unmerged, stuck)} do not merge without what would be removed.`,
        {
          conflicts: stuck,
          hint: "Add --markers to keep your edits, with conflict markers, or correct with --mode redo to have the actor bring them over.",
        },
      );
    }
  }
  const unsettled = [
    marked.length > 0 && `conflict markers in ${listed(marked, 10)}`,
    whole.length > 0 && `${listed(whole, 10)} kept as edited, with any removed code`,
  ]
    .filter(Boolean)
    .join("; ");
  if (unsettled)
    session.warn(`Your own edits did not merge, so settle these by hand: ${unsettled}.`);
  const choice = unsettled ? `Did not merge: ${unsettled}` : "Merged cleanly";
  if (made.length > 0) await draft.addWithoutStep(parent, merging(made), choice, made);
  if (left.length === 0) return;

  const changes = left.reduce<Change[]>((net, change) => composeChanges(net, [change]), []);
  const { id } = await draft.addChild(parent, merging(changes));
  const existing = await trees.list(draft.tree);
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
  assign(work, id, { kind: "merge", previous: { ...graph.get(source), changes }, check });
  await runSteps(work);
}

/**
 * Makes one edit of those that the user made to a file at different times. Marked one by one, the
 * earlier would end up on the plan's side of the later one's markers.
 */
async function joinEdits(edits: readonly Change[], merge: MergeFile): Promise<Change[]> {
  const joined = new Map<string, Change>();
  for (const edit of edits) {
    const earlier = joined.get(edit.path);
    const merged = earlier ? await merge(edit, earlier.after) : edit.after;
    const after = merged instanceof Conflict ? edit.after : merged;
    joined.set(edit.path, { ...(earlier ?? edit), after });
  }
  return [...joined.values()];
}
