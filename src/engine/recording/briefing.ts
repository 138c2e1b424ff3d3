import { pathsOf } from "../../domain/change.js";
import { MODE_WORDS } from "../../domain/correction/modes.js";
import { messageOf } from "../../domain/errors.js";
import { shownTask } from "../../domain/labels/labels.js";
import type { ConversationId } from "../../domain/recording.js";
import { listed } from "../../domain/text.js";
import { readTime } from "../../store/columns.js";
import { listCorrections, type StoredCorrection } from "../../store/corrections.js";
import { loadRecorder, saveRecorder } from "../../store/recorders.js";
import { listRevisions, type RevisionRow } from "../../store/revisions.js";
import type { Engine } from "../engine.js";
import { withFolderLock } from "../locks.js";
import { newestGraph } from "../lookup.js";
import { noteFailure } from "./capture-log.js";
import { activeTurns, conversationOf } from "./conversations.js";
import { recordedPlan } from "./plans.js";

const MOST_TOLD = 5;
const MOST_FILES = 20;
const MAX_TASK = 120;

const timeOf = ({ created_at }: RevisionRow) => readTime(created_at).getTime();

/**
 * An agent needs no briefing on a correction that it has just made or undone itself. An MCP call does
 * not say which chat it comes from, so with no `caller` and several at work, all of them are told.
 */
export async function noteAsOwn(
  engine: Engine,
  correction_id: string,
  caller?: ConversationId | null,
): Promise<void> {
  const { store, location } = engine;
  const root = await recordedPlan(engine);
  const revisions = root ? await listRevisions(store.db, root.id) : [];
  const made = revisions.findLast((revision) => revision.correction_id === correction_id);
  if (!made) return;
  await withFolderLock(engine, "a correction", async () => {
    const state = await loadRecorder(store.db, location.worktree);
    const [maker, ...others] = caller ? [caller] : activeTurns(state, Date.now());
    if (!maker || others.length > 0) return;
    const conversation = conversationOf(state, maker);
    const waiting = (conversation.own ?? []).filter((time) => time > conversation.told_at);
    conversation.own = [...waiting, timeOf(made)];
    await store.write((tx) => saveRecorder(tx, location.worktree, state));
  }).catch((error) => {
    // The correction stands, so the caller must not hear that it failed. At worst it is told twice.
    noteFailure(engine, `An agent may be told of its own correction: ${messageOf(error)}`);
  });
}

/** What a conversation has not heard yet of the corrections that have reached the folder. */
export async function takeBriefing(engine: Engine, who: ConversationId): Promise<string | null> {
  const { store, files, location } = engine;
  const root = await recordedPlan(engine);
  if (!root) return null;
  const revisions = await listRevisions(store.db, root.id);
  const state = await loadRecorder(store.db, location.worktree);
  const conversation = conversationOf(state, who);
  const since = revisions
    .filter(({ kind }) => kind === "correction" || kind === "undo" || kind === "redo")
    .filter((revision) => timeOf(revision) > conversation.told_at);
  const unheard = since.filter((revision) => !conversation.own?.includes(timeOf(revision)));
  const newest = since.at(-1);
  const { notice = null } = conversation;
  const save = () => store.write((tx) => saveRecorder(tx, location.worktree, state));
  conversation.notice = undefined;
  if (!newest || root.applied_tree !== revisions.at(-1)?.tree) {
    if (notice) await save();
    return notice;
  }
  conversation.told_at = timeOf(newest);
  if (unheard.length === 0) {
    await save();
    return notice;
  }

  const graph = await newestGraph(engine, root.id);
  const corrections = await listCorrections(store.db, { root_id: root.id });
  const describe = ({ mode, target_decision_id, guidance }: StoredCorrection) => {
    const task = shownTask(graph, graph.get(target_decision_id))
      .replace(/\s+/g, " ")
      .slice(0, MAX_TASK);
    return `${MODE_WORDS[mode]} ${target_decision_id} ("${task}"), with the guidance: ${guidance}`;
  };
  const lines = [
    "Since your last turn, earlier work has been corrected with Regraft. Follow the guidance that is in force, and read the changed files again before you rely on them.",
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
  await save();
  return [...lines, ...(notice ? [notice] : [])].join("\n");
}
