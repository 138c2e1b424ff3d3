// Finds the decisions whose work a commit of the user's holds. No record joins the two, since a
// commit can be amended, rebased or squashed at any time, so this compares their lines.

import type { Change } from "../../domain/change.js";
import { byPosition, type DecisionRecord, isOutside } from "../../domain/decision/decision.js";
import type { DecisionGraph } from "../../domain/decision/graph.js";
import { linesChanged } from "../../domain/ownership/lines.js";
import type { Texts } from "../../domain/rebase/texts.js";
import { parseCommit } from "../../files/git/commit.js";
import { Git } from "../../files/git/git.js";
import { ObjectStore } from "../../files/git/objects.js";
import { EMPTY_TREE, Trees } from "../../files/git/trees.js";
import { findCommit, openRepository } from "../../files/repository/repository.js";
import type { Engine } from "../engine.js";
import { readerOf, textsOf } from "../texts.js";

/** Where the plan knows less of a commit's lines, those that the two share are taken for chance. */
const LEAST_SHARE = 0.5;

interface Version extends Change {
  decision: DecisionRecord;
}

/** Null if `name` is no commit. The decisions are in order, each as it stands now. None is outside. */
export async function committedIn(
  engine: Engine,
  graph: DecisionGraph,
  name: string,
): Promise<{ commit: string; decisions: DecisionRecord[] } | null> {
  const { location, env } = engine;
  if (location.gitDir === null || name.includes("\0")) return null;
  const commit = await findCommit(Git.ofUser(location.root, env), name);
  if (commit === null) return null;
  const { git, gitDir } = await openRepository(location, env, "to name a decision by a commit");
  const parent = await findCommit(git, `${commit}^`);

  const objects = new ObjectStore(gitDir, env);
  try {
    const treeOf = async (id: string) => parseCommit(await objects.read(id)).tree;
    const before = parent === null ? EMPTY_TREE : await treeOf(parent);
    const changes = await new Trees(objects).diff(before, await treeOf(commit));
    const texts = { ofCommit: readerOf(objects), ofPlan: textsOf(engine.files) };
    const writers = await writersOf(changes, versionsByPath(graph), texts);
    const decisions = writers.filter((it) => !isOutside(it)).map(({ id }) => graph.newestOf(id));
    return { commit, decisions: [...new Set(decisions)].sort(byPosition) };
  } finally {
    objects.close();
  }
}

/** A commit may be older than a correction, so what was first made counts even if it is superseded. */
function versionsByPath(graph: DecisionGraph): Map<string, Version[]> {
  const versions = new Map<string, Version[]>();
  const counted = graph.all().filter((it) => it.status === "live" || it.supersedes === null);
  for (const decision of counted.sort(byPosition)) {
    for (const change of decision.changes) {
      if (!versions.has(change.path)) versions.set(change.path, []);
      versions.get(change.path)?.push({ ...change, decision });
    }
  }
  return versions;
}

async function writersOf(
  changes: readonly Change[],
  versions: ReadonlyMap<string, readonly Version[]>,
  texts: Record<"ofCommit" | "ofPlan", Pick<Texts, "read">>,
): Promise<DecisionRecord[]> {
  const writers = new Set<DecisionRecord>();
  let [lines, known, hasSameFile] = [0, 0, false];
  for (const change of changes) {
    const left = await signedLines(texts.ofCommit, change);
    lines += left.size;
    const { made, last } = versionsBehind(change, versions.get(change.path) ?? []);
    if (last) writers.add(last.decision);
    hasSameFile ||= last !== undefined;
    // A line that a stash took away and brought back is still its first writer's.
    const agentsFirst = made
      .toReversed()
      .sort((a, b) => Number(isOutside(a.decision)) - Number(isOutside(b.decision)));
    for (const version of agentsFirst) {
      if (left.size === 0) break;
      for (const line of await signedLines(texts.ofPlan, version)) {
        if (!left.delete(line)) continue;
        known++;
        writers.add(version.decision);
      }
    }
  }
  return hasSameFile || known >= lines * LEAST_SHARE ? [...writers] : [];
}

/**
 * The versions of a file that can have gone into a commit: from the one that started on what the
 * commit did, to the one that left what it holds. After a rebase or a partial commit neither exists.
 */
function versionsBehind({ before, after }: Change, all: readonly Version[]) {
  const from = all.findIndex((it) => it.before?.oid === before?.oid);
  const end = all.findIndex((it, at) => at >= from && it.after?.oid === after?.oid);
  const isOlderThanPlan = from === -1 && all[0]?.before?.oid === after?.oid;
  if (isOlderThanPlan) return { made: [] };
  return { made: all.slice(Math.max(from, 0), end === -1 ? undefined : end + 1), last: all[end] };
}

async function signedLines(texts: Pick<Texts, "read">, change: Change): Promise<Set<string>> {
  const { added, deleted } = await linesChanged(texts, change);
  return new Set([...added.map((line) => `+${line}`), ...deleted.map((line) => `-${line}`)]);
}
