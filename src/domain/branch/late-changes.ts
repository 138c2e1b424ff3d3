// A plan holds some of a correction later than it would stand had the choice been right at once: a
// rebuild puts its new decisions last, and an edit in place is filed with a file's latest author.
// This finds those changes, each with the position at which it belongs.

import { type Change, type FileState, sameFile } from "../change.js";
import { type DecisionRecord, isFromGit } from "../decision/decision.js";

/** The live decisions before and after a correction, in order, and the paths that it changed. */
export interface Rewrite {
  before: readonly DecisionRecord[];
  after: readonly DecisionRecord[];
  /** Those that it removed or replaced. */
  removed: readonly DecisionRecord[];
  /** The decision that it made first. */
  decision_id: string | null;
  paths: ReadonlySet<string>;
}

export interface LateChange extends Change {
  position: number;
  belongsAt: number;
  /** A part of an edit in place. Any other is a whole decision's change. */
  isEdit: boolean;
}

/** Decisions that only finish a correction, and have no task of their own. */
const FINISHING = ["repair", "regenerated", "merge"];

export const positionOf = ({ position }: DecisionRecord) => Number(position);

/** `rewrites` are the corrections in force, oldest first. */
export function findLateChanges(
  rewrites: readonly Rewrite[],
  live: readonly DecisionRecord[],
): LateChange[] {
  const homes = homesOf(rewrites);
  const homeOf = (decision: DecisionRecord) => homes.get(decision.id) ?? positionOf(decision);
  const unmoved = new Set(live.filter((it) => homeOf(it) === it.position).map(positionOf));
  const edits = rewrites.flatMap((rewrite) => {
    const belongsAt = homes.get(rewrite.decision_id ?? "") ?? Infinity;
    return [...firstDifferences(rewrite)]
      .filter(({ position }) => unmoved.has(position))
      .map((change) => ({ ...change, belongsAt, isEdit: true }));
  });
  const olds = rewrites.map(({ before }) => changesByPosition(before));
  const moved = live.flatMap((decision) => {
    const [position, home] = [positionOf(decision), homeOf(decision)];
    // A removal of a rename takes a decision's changes to a path at which no commit has them.
    const isNewPath = ({ path }: Change) =>
      olds.some((old) => old.get(position)?.every((it) => it.path !== path));
    return (home < position ? decision.changes : decision.changes.filter(isNewPath)).map(
      (change) => {
        const belongsAt =
          decision.kind === "merge" && home < position ? handEditOf(change.path, rewrites) : home;
        return { ...change, position, belongsAt, isEdit: false };
      },
    );
  });
  return [...edits, ...moved];
}

/** For each decision, the position at which it, or what it replaces, first stood. */
function homesOf(rewrites: readonly Rewrite[]): Map<string, number> {
  const homes = new Map<string, number>();
  for (const { before, after, decision_id } of rewrites) {
    for (const it of before) if (!homes.has(it.id)) homes.set(it.id, positionOf(it));
    const made = after.filter(({ id }) => !homes.has(id));
    const ids = new Set<string | null>(made.map(({ id }) => id));
    for (const decision of made) {
      const { id, kind, supersedes, parent_id } = decision;
      const follows =
        supersedes ?? (FINISHING.includes(kind) ? decision_id : ids.has(parent_id) && parent_id);
      const home = follows && kind !== "edit" ? homes.get(follows) : undefined;
      homes.set(id, home ?? positionOf(decision));
    }
  }
  return homes;
}

/** The position of the user's last own edit of a path, before a correction had to bring it over. */
function handEditOf(path: string, rewrites: readonly Rewrite[]): number {
  const edit = rewrites
    .flatMap(({ before }) => before)
    .findLast(({ kind, changes }) => kind === "outside" && changes.some((it) => it.path === path));
  return edit ? positionOf(edit) : Infinity;
}

/** For each path, the first position at which a correction left it with other bytes. */
function* firstDifferences({ before, after, paths }: Rewrite) {
  const [was, now] = [changesByPosition(before), changesByPosition(after)];
  const left = new Set(paths);
  for (const position of [...new Set([...was.keys(), ...now.keys()])].sort((a, b) => a - b)) {
    const [old = [], made = []] = [was.get(position), now.get(position)];
    for (const { path, before: start } of [...old, ...made]) {
      const change = { path, before: end(old, path, start), after: end(made, path, start) };
      if (!sameFile(change.before, change.after) && left.delete(path))
        yield { ...change, position };
    }
  }
}

/** What git did is left out, since a correction reads a stash and its pop again as no change. */
function changesByPosition(decisions: readonly DecisionRecord[]) {
  return new Map(decisions.flatMap((it) => (isFromGit(it) ? [] : [[positionOf(it), it.changes]])));
}

function end(changes: readonly Change[], path: string, start: FileState | null) {
  const change = changes.find((it) => it.path === path);
  return change ? change.after : start;
}
