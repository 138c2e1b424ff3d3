// Reads what a branch needs of a plan: its history before and after each correction, with its files
// as commits would hold them.

import { CorrectedWork } from "../../../domain/branch/corrected-work.js";
import {
  findLateChanges,
  type LateChange,
  positionOf,
  type Rewrite,
} from "../../../domain/branch/late-changes.js";
import { type Step, UNCOMMITTED } from "../../../domain/branch/versions.js";
import { type Change, changesBetween, type FileState, pathsOf } from "../../../domain/change.js";
import { type DecisionRecord, isFromGit, isOutside } from "../../../domain/decision/decision.js";
import type { DecisionGraph } from "../../../domain/decision/graph.js";
import { isLeftOut } from "../../../domain/left-out.js";
import { Returns } from "../../../domain/ownership/returns.js";
import { isVersionControlPath } from "../../../domain/paths.js";
import { History } from "../../../domain/plan/revisions.js";
import { parseCommit } from "../../../files/git/commit.js";
import { EMPTY_TREE } from "../../../files/git/trees.js";
import { gitMode } from "../../../files/modes.js";
import { statusOf } from "../../../files/repository/branch.js";
import { type Exchange, isInSubmodule } from "../../../files/repository/exchange.js";
import { findCommit } from "../../../files/repository/repository.js";
import { sparsePaths } from "../../../files/repository/state.js";
import { listCorrections } from "../../../store/corrections.js";
import { loadGraph } from "../../../store/graph.js";
import type { Root } from "../../../store/plans.js";
import { listRevisions } from "../../../store/revisions.js";
import { Draft } from "../../draft.js";
import type { Engine } from "../../engine.js";
import { isRecording } from "../../recording/plans.js";
import { textsOf } from "../../texts.js";

/** A decision, or with none the work that was uncommitted when the plan started. */
export interface PlanStep extends Step {
  decision: DecisionRecord | null;
}

export interface PlanWork {
  root: Root;
  graph: DecisionGraph;
  /** The plan's newest files, in the store. */
  tree: string;
  /** Whether it is recorded in the folder, and so has all that the folder has. */
  followsFolder: boolean;
  /** Whether its files came from the folder, and not from commits. */
  isOfFolder: boolean;
  /** Whether the repository lacks the commit that it started from, as when that was rebased. */
  lacksStart: boolean;
  work: CorrectedWork;
  /** The paths that the branch may take from it. */
  paths: ReadonlySet<string>;
  /** Those that may become commits: not what git did, nor work that has left the folder. */
  steps: PlanStep[];
  late: LateChange[];
  /** The positions of the decisions that were corrected or removed. */
  corrected: number[];
  /** Of the corrections in force. */
  guidance: string[];
  /** The commits that were imported, in order, each with the position that it got. */
  sources: Map<string, number>;
  /** Paths that changed inside a submodule, which no commit of this repository can hold. */
  inSubmodules: string[];
  /** The paths that differ from HEAD in the folder. */
  dirty: string[];
}

/** `startCommit` is the one that the plan started from, if the repository has it. */
export async function readPlanWork(
  engine: Engine,
  root: Root,
  exchange: Exchange,
  startCommit: string | null,
): Promise<PlanWork> {
  const { trees, merger } = engine.files;
  const followsFolder = isRecording(root);
  const isOfFolder = root.origin !== "imported";
  const { graph, tree } = await (followsFolder ? caughtUp(engine, root) : Draft.of(engine, root));
  const { rewrites, inForce, guidance } = await readRewrites(engine, root);
  const histories = [...rewrites.flatMap(({ before, after }) => [before, after]), graph.live()];

  const lacksStart = startCommit === null && root.base_commit !== null;
  const commit = lacksStart ? await findCommit(exchange.git, "HEAD") : startCommit;
  const start = commit ? parseCommit(await exchange.objects.read(commit)).tree : EMPTY_TREE;
  const committed = await exchange.trees.list(start);
  const sparse = isOfFolder ? await sparsePaths(exchange.git) : new Set();
  const toBase = changesBetween(committed, await trees.list(root.base_tree)).filter(
    ({ path, after }) => after || !sparse.has(path),
  );
  // Without that commit, the plan's first files count as committed, but for those that HEAD lacks.
  const newest = await trees.list(tree);
  const wasUncommitted = ({ path, before }: Change) => !lacksStart || (!before && newest.has(path));
  const atStart = toBase.filter(wasUncommitted);
  const { dirty, ignored } = await statusOf(exchange.git);
  const corrected = new Set(rewrites.flatMap((it) => [...it.paths]));
  const worked = new Set(
    histories.flat().flatMap((it) => (isOutside(it) ? [] : pathsOf(it.changes))),
  );
  const inSubmodules = [...worked].filter((path) => isOfFolder && isInSubmodule(path, committed));
  const paths = new Set(
    [
      ...worked,
      ...corrected,
      ...(followsFolder ? dirty : []),
      ...(root.origin === "run" ? pathsOf(atStart) : []),
    ].filter(
      (path) =>
        !isVersionControlPath(path) &&
        !(isOfFolder && isInSubmodule(path, committed)) &&
        !(followsFolder && isLeftOut(path, ignored)),
    ),
  );

  const late = findLateChanges(inForce, graph.live());
  const all = [toBase, late, ...histories.flat().map(({ changes }) => changes)].flat();
  const attributes = [...newest].filter(
    ([path]) => /(^|\/)\.gitattributes$/.test(path) && !isInSubmodule(path, committed),
  );
  const clean = isOfFolder
    ? await exchange.cleaner(start, new Map(attributes), filesIn(all, paths))
    : (_path: string, file: FileState | null) => file && { ...file, mode: gitMode(file.mode) };
  const cleaned = <C extends Change>(changes: readonly C[]) =>
    changes
      .filter(({ path }) => paths.has(path))
      .map((it) => ({ ...it, before: clean(it.path, it.before), after: clean(it.path, it.after) }));
  const first: PlanStep = {
    ...{ decision: null, position: UNCOMMITTED, maker: "user" },
    changes: cleaned(atStart),
  };
  const stepsOf = (decisions: readonly DecisionRecord[]) => [
    first,
    ...decisions.map((decision): PlanStep => {
      const maker = isFromGit(decision) ? "git" : isOutside(decision) ? "user" : "agent";
      return {
        decision,
        position: positionOf(decision),
        maker,
        changes: cleaned(decision.changes),
      };
    }),
  ];

  const parts = { steps: stepsOf(graph.live()), late: cleaned(late) };
  const gone = await new Returns(graph.live(), textsOf(engine.files)).takenBack();
  const work = new CorrectedWork({
    ...{ ...parts, corrected, texts: merger.texts, merge: merger.merge },
    committed: new Map([
      ...(await exchange.read(start, paths)),
      ...cleaned(toBase.filter((it) => !wasUncommitted(it))).map(
        ({ path, after }) => [path, after] as const,
      ),
    ]),
    wasApplied:
      root.origin === "recorded" ||
      root.received_at !== null ||
      root.applied_tree !== root.base_tree,
    earlier: rewrites.map(({ before }) => stepsOf(before)),
  });
  return {
    ...{ ...parts, root, graph, tree, followsFolder, isOfFolder, work, paths, inSubmodules, dirty },
    lacksStart,
    steps: parts.steps.filter((it) => it.maker !== "git" && !gone.has(it.decision?.id ?? "")),
    corrected: inForce.flatMap(({ removed }) => removed.map(positionOf)),
    guidance,
    sources: new Map(
      histories[0]?.flatMap((it) =>
        it.kind === "imported" && it.source_commit ? [[it.source_commit, positionOf(it)]] : [],
      ),
    ),
  };
}

/** Each correction, undo and redo, and of those the corrections that are in force. */
async function readRewrites({ store, files }: Engine, root: Root) {
  const revisions = await listRevisions(store.db, root.id);
  const ids = new History(revisions).inForceAt(revisions.at(-1)?.number ?? 0);
  const liveAt = async (number: number) => (await loadGraph(store.db, root.id, number)).live();
  const rewrites: Rewrite[] = [];
  const inForce: Rewrite[] = [];
  for (const [at, { kind, number, tree, decision_id, correction_id }] of revisions.entries()) {
    const previous = revisions[at - 1];
    if (!previous || !["correction", "undo", "redo"].includes(kind)) continue;
    const [before, after] = [await liveAt(previous.number), await liveAt(number)];
    const staying = new Set(after.map(({ id }) => id));
    const removed = before.filter(({ id }) => !staying.has(id));
    // A file that came and went is in no difference of trees, and commits may hold it all the same.
    const changes = [
      await files.trees.diff(previous.tree, tree),
      ...removed.map((it) => it.changes),
    ];
    const rewrite = {
      before,
      after,
      removed,
      decision_id,
      paths: new Set(changes.flatMap(pathsOf)),
    };
    rewrites.push(rewrite);
    if (kind === "correction" && ids.includes(correction_id ?? "")) inForce.push(rewrite);
  }
  const corrections = await listCorrections(store.db);
  const guidance = corrections.flatMap((it) => (ids.includes(it.correction_id) ? it.guidance : []));
  return { rewrites, inForce, guidance };
}

/** The plan with all that the folder has gained since its last snapshot. Nothing is stored. */
async function caughtUp(engine: Engine, root: Root): Promise<Draft> {
  const { withUnrecorded } = await import("../../recording/catch-up.js");
  const recorder = await withUnrecorded(engine, root, true);
  if (recorder.conflicts.length > 0) throw recorder.conflictError();
  return recorder.draft;
}

/** The distinct files that the store has at each of some paths. */
function filesIn(changes: readonly Change[], paths: ReadonlySet<string>) {
  const files = new Map(Array.from(paths, (path) => [path, new Map<string, FileState>()]));
  for (const { path, after } of changes) if (after) files.get(path)?.set(after.oid, after);
  return new Map(Array.from(files, ([path, byId]) => [path, byId.values()]));
}
