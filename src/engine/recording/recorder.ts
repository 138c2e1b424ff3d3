import { type Change, pathsOf, reversed, sameFile } from "../../domain/change.js";
import { type DecisionRecord, FROM_GIT } from "../../domain/decision/decision.js";
import { RegraftError } from "../../domain/errors.js";
import { type LeftOut, wasLeftOut } from "../../domain/left-out.js";
import { UNRECORDED } from "../../domain/recording.js";
import { answerOf } from "../../domain/step/checked-answer.js";
import { checkChoice, listed } from "../../domain/text.js";
import { pathsUnignored } from "../../files/snapshot/ignore.js";
import { type Root, updateRoot } from "../../store/plans.js";
import type { Writer } from "../../store/schema.js";
import { insertStep, type StepRecord } from "../../store/steps.js";
import { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import type { FolderSnapshot } from "./queue.js";
import { movedRepositories } from "./snapshot.js";

/** What is said of recorded work. */
export interface RecordedWork
  extends Pick<DecisionRecord, "task">,
    Partial<Pick<DecisionRecord, "kind" | "turn" | "usage">> {
  choice: string;
  rationale?: string;
  alternatives?: readonly string[];
  depends_on?: readonly string[];
  reads?: readonly string[];
  parent_id?: string;
}

/** Records one snapshot of the folder in a plan: into its draft, and into what counts as applied. */
export class Recorder {
  readonly draft: Draft;
  readonly snapshot: FolderSnapshot;
  /** Paths that were left unrecorded, because they conflict with a correction that is not applied. */
  readonly conflicts: string[] = [];
  /** Paths in which git's changes and those of whoever was at work could not be told apart. */
  readonly unsure: string[] = [];
  readonly #engine: Engine;
  readonly #steps: StepRecord[] = [];
  /** Work in a new stash, or on a branch that has been left. It is recorded as if it were here. */
  #away: readonly Change[] = [];
  #applied: string;
  #last: string | undefined;
  readonly #isDryRun: boolean;

  private constructor(engine: Engine, draft: Draft, snapshot: FolderSnapshot, isDryRun: boolean) {
    this.#isDryRun = isDryRun;
    this.#engine = engine;
    this.draft = draft;
    this.snapshot = snapshot;
    this.#applied = draft.root.applied_tree;
  }

  /**
   * It begins by adding what is no agent's work, whoever was at work. A dry run uses up no ID, and
   * must not be committed. With `joins`, it looks for other plans' work even if git brought nothing.
   */
  static async of(
    engine: Engine,
    root: Root,
    snapshot: FolderSnapshot,
    { isDryRun = false, joins = false } = {},
  ): Promise<Recorder> {
    const recorder = new Recorder(engine, await Draft.of(engine, root), snapshot, isDryRun);
    await recorder.#addFromGit(joins);
    await recorder.#addUncovered();
    return recorder;
  }

  /** For work from before a plan's start, which goes into a draft of its own. */
  static over(engine: Engine, draft: Draft, snapshot: FolderSnapshot): Recorder {
    return new Recorder(engine, draft, snapshot, false);
  }

  /** The files that count as applied, with all that has been added so far. */
  get applied(): string {
    return this.#applied;
  }

  async #addFromGit(joins: boolean): Promise<void> {
    const [engine, { draft, snapshot }] = [this.#engine, this];
    const moved = movedRepositories(draft.root, snapshot);
    const { changes, departures, away, unsure } =
      moved.length > 0
        ? await (await import("./from-git.js")).changesFromGit(engine, draft.root, snapshot, moved)
        : { changes: [], departures: [], away: [], unsure: [] };
    this.unsure.push(...unsure);
    this.#away = away;
    if (changes.length === 0 && !joins) return;

    const { trees } = engine.files;
    const expected = await trees.patch(this.#applied, this.#withoutHalfway(changes));
    await this.addOutside(this.#withoutHalfway(departures), FROM_GIT);
    const { addJoined, changesToStart, findJoining } = await import("./join.js");
    for (const joining of this.#isDryRun ? [] : await findJoining(engine, draft, snapshot.tree)) {
      await this.addOutside(await changesToStart(engine, draft, joining.decision), FROM_GIT);
      await addJoined(engine, draft, joining);
      [this.#applied, this.#last] = [draft.tree, joining.decision.id];
    }
    await this.addOutside(await trees.diff(this.#applied, expected), FROM_GIT);
  }

  /** Files that were there before, and have only stopped being ignored or left out. */
  async #addUncovered(): Promise<void> {
    const { last_snapshot, base_tree } = this.draft.root;
    const { tree = base_tree, left_out = [] } = last_snapshot ?? {};
    const unignored = await pathsUnignored(this.#engine.files, tree, this.snapshot.tree);
    if (left_out.length + unignored.length === 0) return;
    const paths = new Set(unignored);
    const isUncovered = (change: Change) => paths.has(change.path) || wasLeftOut(change, left_out);
    await this.addOutside((await this.unrecorded()).filter(isUncovered));
  }

  /** What differs in the folder from what counts as applied, less the writes of a killed apply. */
  async unrecorded(): Promise<Change[]> {
    const { trees } = this.#engine.files;
    const { tree: inFolder } = this.snapshot;
    const tree = this.#away.length > 0 ? await trees.patch(inFolder, this.#away) : inFolder;
    return this.#withoutHalfway(await trees.diff(this.#applied, tree));
  }

  #withoutHalfway(changes: readonly Change[]): Change[] {
    const halfway = new Set(pathsOf(this.draft.root.applying?.writes ?? []));
    return changes.filter(({ path }) => !halfway.has(path));
  }

  newlyLeftOut(): LeftOut {
    const known = this.draft.root.last_snapshot?.left_out ?? [];
    const { left_out, unreadable } = this.snapshot;
    return { left_out: left_out.filter((path) => !known.includes(path)), unreadable };
  }

  /** Adds an open decision. */
  async open(
    { kind = "recorded", task, turn = null, parent_id }: RecordedWork,
    fields: Partial<Pick<DecisionRecord, "position">> = {},
  ): Promise<DecisionRecord> {
    const { draft } = this;
    const decision = await draft.addChild(parent_id ?? draft.graph.root().id, {
      kind,
      task,
      turn,
      id: this.#isDryRun ? `${UNRECORDED}-${draft.graph.lastPosition}` : undefined,
      ...fields,
    });
    this.#last = decision.id;
    return decision;
  }

  /** Makes an open decision live with some of the unrecorded changes, less any that conflict. */
  async finish(
    decision: DecisionRecord,
    recorded: RecordedWork,
    changes: readonly Change[],
  ): Promise<void> {
    const { draft } = this;
    const { usage = null, turn, alternatives = [], depends_on = [], reads = [] } = recorded;
    const step = {
      answer: {
        ...answerOf(checkChoice(recorded.choice)),
        rationale: recorded.rationale?.trim() ?? "",
        alternatives: [...alternatives],
        depends_on: [...depends_on],
        reads: [...reads],
      },
      start_tree: this.#applied,
      seen: draft.graph.lastPosition,
      // All that was said earlier in its conversation is before the agent's eyes.
      shown: draft.graph
        .live()
        .flatMap((other) =>
          turn && other.turn?.conversation === turn.conversation ? other.id : [],
        ),
      usage,
    };
    let kept = changes;
    for (;;) {
      const landed = await draft.land(decision.id, { ...step, changes: kept });
      if ("opened" in landed) break;
      const rest = kept.filter(({ path }) => !landed.conflicts.includes(path));
      this.conflicts.push(...landed.conflicts.filter((path) => !this.conflicts.includes(path)));
      kept = rest.length < kept.length ? rest : [];
    }
    if (kept.length > 0) await draft.linkLostMentions(decision.id);
    this.#applied = await this.#engine.files.trees.patch(this.#applied, kept);
    this.#last = decision.id;
    if (!usage) return;
    const { id: decision_id, plan_id } = decision;
    this.#steps.push({
      root_id: draft.root.id,
      plan_id,
      decision_id,
      attempt_id: null,
      kind: "decide",
      outcome: "finished",
      usage,
    });
  }

  async add(recorded: RecordedWork, changes: readonly Change[]): Promise<string> {
    const decision = await this.open(recorded);
    await this.finish(decision, recorded, changes);
    return decision.id;
  }

  async addOutside(
    changes: readonly Change[],
    task = "Changes that no agent is known to have made",
  ): Promise<void> {
    if (changes.length === 0) return;
    await this.add({ kind: "outside", task, choice: listed(pathsOf(changes), 3) }, changes);
  }

  /** Adds that git took away what is recorded of such work. From here on, only the folder counts. */
  async addDeparture(): Promise<void> {
    const { trees } = this.#engine.files;
    const recorded: Change[] = [];
    for (const change of this.#away)
      if (sameFile(await trees.fileAt(this.#applied, change.path), change.after))
        recorded.push(change);
    this.#away = [];
    await this.addOutside(reversed(recorded), FROM_GIT);
  }

  conflictError(): RegraftError {
    return new RegraftError(
      "conflict",
      `The changes to ${listed(this.conflicts)} conflict with a correction that is not applied yet, so they are not recorded.`,
      { plan_id: this.draft.root.id, conflicts: this.conflicts },
    );
  }

  /** Stores what the added work has cost. */
  async saveSteps(tx: Writer): Promise<void> {
    for (const step of this.#steps) await insertStep(tx, step);
  }

  /** Stores all that was added, in one transaction with `alongside`. */
  async commit(
    alongside?: (tx: Writer) => Promise<void>,
    kind: "record" | "import" = "record",
  ): Promise<void> {
    const { tree, head, left_out, unreadable, repositories } = this.snapshot;
    await this.addDeparture();
    const save = async (tx: Writer) => {
      await updateRoot(tx, this.draft.root.id, {
        applied_tree: this.#applied,
        last_snapshot: { tree, head, left_out, unreadable, repositories, recorded: this.#applied },
      });
      await this.saveSteps(tx);
      await alongside?.(tx);
    };
    if (this.#last === undefined) return this.#engine.store.write(save);
    return this.draft.publish({ kind, decision_id: this.#last }, save);
  }
}
