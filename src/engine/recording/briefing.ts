import { pathsOf } from "../../domain/change.js";
import { listed } from "../../domain/text.js";
import type { Speaker } from "../../domain/turn.js";
import { readTime } from "../../store/columns.js";
import { listCorrections, type StoredCorrection } from "../../store/corrections.js";
import { loadRecorder, saveRecorder } from "../../store/recorders.js";
import { listRevisions, type RevisionRow } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { newestGraph } from "../lookup.js";
import { recordedPlanOn } from "./start.js";
import { conversationOf } from "./turns.js";

const MOST_TOLD = 5;
const MOST_FILES = 20;
const MAX_TASK = 120;

/** What a conversation has not heard yet of the corrections that have reached the folder. */
export async function takeNews(
  engine: Engine,
  speaker: Speaker,
  branch: string | null,
): Promise<string | null> {
  const { store, files, location } = engine;
  const root = await recordedPlanOn(engine, branch);
  if (!root) return null;
  const revisions = await listRevisions(store.db, root.id);
  const state = await loadRecorder(store.db, location.worktree);
  const conversation = conversationOf(state, speaker);
  const timeOf = ({ created_at }: RevisionRow) => readTime(created_at).getTime();
  const unheard = revisions
    .filter(({ kind }) => kind === "correction" || kind === "undo" || kind === "redo")
    .filter((revision) => timeOf(revision) > conversation.told_at);
  const newest = unheard.at(-1);
  if (!newest || root.applied_tree !== revisions.at(-1)?.tree) return null;

  const graph = await newestGraph(engine, root.id);
  const corrections = await listCorrections(store.db, { root_id: root.id });
  const describe = ({ mode, target_decision_id, guidance }: StoredCorrection) => {
    const task = graph.get(target_decision_id).task.replace(/\s+/g, " ").slice(0, MAX_TASK);
    return `${mode} of ${target_decision_id} ("${task}"), with the guidance: ${guidance}`;
  };
  const lines = [
    "Since your last turn, the user has corrected earlier work with Regraft. Follow the guidance that is in force, and read the changed files again before you rely on them.",
  ];
  for (const { number, kind, correction_id, tree } of unheard.slice(-MOST_TOLD)) {
    const correction = corrections.find((other) => other.correction_id === correction_id);
    const standing = kind === "undo" ? "Undone, and no longer in force" : "In force";
    const changed = pathsOf(await files.trees.diff(revisions[number - 2]?.tree ?? tree, tree));
    lines.push(
      correction
        ? `- ${standing}: ${describe(correction)}`
        : "- The work was set to an earlier state.",
      `  Files changed: ${listed(changed, MOST_FILES) || "none"}`,
    );
  }
  conversation.told_at = timeOf(newest);
  await store.write((tx) => saveRecorder(tx, location.worktree, state));
  return lines.join("\n");
}
