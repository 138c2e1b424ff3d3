import { type Change, composeChanges, filesBefore, pathsOf } from "../domain/change.js";
import { type Merging, planRemoval, type Removal } from "../domain/correction/removal.js";
import { type StaleDecision, Staleness } from "../domain/correction/staleness.js";
import {
  byPosition,
  type DecisionRecord,
  newDecision,
  type Placement,
  replacementOf,
} from "../domain/decision/decision.js";
import { declaredLinks, followedLinks, shownLinks } from "../domain/decision/dependencies.js";
import { type DecisionGraph, EditableGraph } from "../domain/decision/graph.js";
import { distinctLinks, type Link } from "../domain/decision/links.js";
import { present } from "../domain/errors.js";
import { generatedMatcher } from "../domain/generated.js";
import type { Filed } from "../domain/in-place/absorb.js";
import type { Mentioned } from "../domain/mentions/finder.js";
import type { PathTest } from "../domain/paths.js";
import { resolving } from "../domain/rebase/conflict.js";
import { Rebase } from "../domain/rebase/rebase.js";
import type { UnmergedEdits } from "../domain/rebase/user-edits.js";
import { answerOf, type CheckedAnswer } from "../domain/step/checked-answer.js";
import type { Usage } from "../domain/step/protocol.js";
import { listed } from "../domain/text.js";
import { withoutSubmodules } from "../files/modes.js";
import { takeDecisionIds } from "../store/decisions.js";
import { loadDecisions } from "../store/graph.js";
import { insertRoot, type Root } from "../store/plans.js";
import {
  addRevision,
  type NewRevision,
  newestRevision,
  type RevisionRow,
} from "../store/revisions.js";
import type { Writer } from "../store/schema.js";
import { type Engine, newUlid } from "./engine.js";
import type { Mentions } from "./mentions.js";

/** What a step came back with. */
export interface StepResult {
  answer: CheckedAnswer;
  /** The files that it started from, the last position in them, and what it changed. */
  start_tree: string;
  seen: number;
  changes: readonly Change[];
  /** The decisions that it was shown, less its ancestors. */
  shown: readonly string[];
  usage: Usage | null;
}

export type Landed = { opened: DecisionRecord[] } | { conflicts: string[] };

type Child = Pick<DecisionRecord, "kind" | "task"> & Partial<DecisionRecord>;

/**
 * The next revision of a plan, built in memory beside the current one. Its files are always the
 * base plus the changes of its live decisions. Nobody else sees it until it is published, and
 * every change of a plan goes through one of its methods.
 */
export class Draft {
  readonly root: Root;
  readonly staleness: Staleness;
  readonly isGenerated: PathTest;
  /** The generated files in which a conflict was passed over, and which must be rebuilt. */
  readonly unmergedGenerated = new Set<string>();
  /** The user's own edits that a removal has left behind, and that must be merged again. */
  readonly unmerged: UnmergedEdits[] = [];
  /** The prose that removals have left as it was. */
  readonly leftProse: Removal["leftProse"] = [];
  /** The recorded decisions whose work has left the folder. They are never reviewed or run again. */
  readonly takenBack = new Set<string>();
  readonly #engine: Engine;
  readonly #graph: EditableGraph;
  /** For each decision that was taken out, the plan as it stood just before. */
  readonly #removedFrom = new Map<string, { tree: string; decisions: DecisionRecord[] }>();
  #tree: string;
  #revision: number;
  #mentions: Promise<Mentions> | undefined;

  private constructor(
    engine: Engine,
    root: Root,
    decisions: readonly DecisionRecord[],
    { tree, number }: Pick<RevisionRow, "tree" | "number">,
  ) {
    this.#engine = engine;
    this.root = root;
    this.#graph = new EditableGraph(decisions);
    this.#tree = tree;
    this.#revision = number;
    this.isGenerated = generatedMatcher(engine.settings.get("generated").value);
    this.staleness = new Staleness(this.#graph, tree, this.isGenerated);
  }

  static async of(engine: Engine, root: Root): Promise<Draft> {
    const revision = await newestRevision(engine.store.db, root.id);
    const decisions = await loadDecisions(engine.store.db, root.id, revision.number);
    return new Draft(engine, root, decisions, revision);
  }

  /** The first revision of a plan that is not stored yet. Publishing stores the plan too. */
  static ofNewPlan(engine: Engine, root: Root): Draft {
    return new Draft(engine, root, [], { tree: root.base_tree, number: 0 });
  }

  get graph(): DecisionGraph {
    return this.#graph;
  }

  get tree(): string {
    return this.#tree;
  }

  /** How changes are merged, in a rebase that starts from a tree. In a generated file the later wins. */
  merging(from = this.root.base_tree): Merging {
    const { merger } = this.#engine.files;
    const merge = resolving(merger.merge, ({ path, after }, _current, conflict) => {
      if (!this.isGenerated(path)) return conflict;
      this.unmergedGenerated.add(path);
      return after;
    });
    const likeGit = this.#engine.settings.get("merge_like_git").value;
    return { merge, trees: merger.treeMerger(from), texts: merger.texts, likeGit };
  }

  async newId(): Promise<string> {
    return present((await this.withIds([null]))[0], "a new ID")[0];
  }

  /** Pairs each item with a new decision ID. */
  async withIds<T>(items: readonly T[]): Promise<[id: string, item: T][]> {
    if (items.length === 0) return [];
    const ids = await this.#engine.store.write((tx) => takeDecisionIds(tx, items.length));
    return items.map((item, at) => [present(ids[at], "a new ID"), item]);
  }

  /** Adds decisions that change no file yet. One that supersedes a removed one takes over its links and children. */
  add(...decisions: DecisionRecord[]): void {
    const replacements = decisions.filter(
      ({ supersedes }) => supersedes && this.#graph.get(supersedes).status === "superseded",
    );
    for (const decision of decisions) this.#graph.put(decision);
    for (const { id, supersedes } of replacements)
      this.#graph.update(String(supersedes), { replaced_by: id });
    if (replacements.length > 0) this.#graph.relink();
  }

  /** Adds an open decision under another. It gets a new ID unless it has one. */
  async addChild(parent_id: string, child: Child): Promise<DecisionRecord> {
    const { plan_id } = this.#graph.get(parent_id);
    const decision = newDecision({
      ...child,
      id: child.id ?? (await this.newId()),
      parent_id,
      plan_id,
    });
    this.add(decision);
    return decision;
  }

  /** Adds a live decision, last in the order. `tree` is the draft's files with its changes made. */
  async addLive(decision: DecisionRecord, tree: string): Promise<void> {
    const { id, changes } = decision;
    const seen = this.#graph.lastPosition;
    this.#graph.put({ ...decision, status: "live", position: seen + 1, seen });
    this.#graph.update(id, await this.#mentionsOf(id, withoutSubmodules(changes), tree));
    this.#tree = tree;
  }

  /** Adds work that no step made under a decision, and gives its ID. */
  async addWithoutStep(
    parent: string,
    child: Child,
    choice: string,
    changes: readonly Change[],
  ): Promise<string> {
    const { id } = await this.addChild(parent, child);
    const start = { start_tree: this.#tree, seen: this.#graph.lastPosition };
    await this.land(id, { ...start, answer: answerOf(choice), changes, shown: [], usage: null });
    return id;
  }

  /** Takes decisions and their changes out. They stay in the graph, as superseded. */
  async remove({ removed, remerged, unmerged, leftProse, files }: Removal): Promise<void> {
    const from = { tree: this.#tree, decisions: this.#graph.current() };
    for (const id of removed.keys()) this.#removedFrom.set(id, from);
    this.leftProse.push(...leftProse);
    this.unmerged.push(...unmerged);
    this.#tree = await this.#engine.files.trees.update(this.#tree, files);
    this.staleness.noteRemoval([...removed.keys()].map((id) => this.#graph.get(id)));
    for (const id of removed.keys()) this.#graph.update(id, { status: "superseded" });
    for (const [id, changes] of remerged) this.#graph.update(id, { changes });
  }

  /**
   * Puts removed decisions back, last in the order, if all of their changes merge onto the newest
   * files. They keep their IDs, and are then stale against `cause`. `id` is the open decision that
   * was to do their work again, and it is withdrawn. Tells whether they are back.
   */
  async reinstate(id: string, ids: readonly string[], cause: string): Promise<boolean> {
    const graph = this.#graph;
    const { trees } = this.#engine.files;
    const open = graph.get(id);
    const old = graph.get(present(open.supersedes, `the decision that ${id} replaces`));
    const from = present(this.#removedFrom.get(old.id), `the plan that held ${old.id}`);
    const order = from.decisions.toSorted(byPosition);
    const returning = order.filter((it) => ids.includes(it.id));

    let tree = this.#tree;
    const merged = new Map<string, readonly Change[]>();
    for (const decision of returning.filter(({ status }) => status === "live")) {
      const onward = order.slice(order.indexOf(decision)).flatMap(({ changes }) => changes);
      const start = await trees.update(from.tree, filesBefore(onward));
      const merging = this.merging(start);
      const rebase = new Rebase(merging.merge, await trees.diff(start, tree), merging.trees);
      const picked = await rebase.pick(decision.changes);
      if ("conflicts" in picked) return false;
      merged.set(decision.id, picked.changes);
      tree = await trees.patch(tree, picked.changes);
    }

    this.#tree = tree;
    for (const { id: back, status } of returning) graph.update(back, { status, replaced_by: null });
    for (const [back, changes] of merged) {
      const seen = graph.lastPosition;
      graph.update(back, { position: seen + 1, seen, changes });
      this.staleness.noteReturn(back, cause);
    }
    // The removal led the links to all of them on to the open decision.
    for (const { id: other, links } of from.decisions) {
      const own = links.filter(({ to }) => ids.includes(to));
      if (own.length === 0 || ids.includes(other)) continue;
      const rest = graph.get(other).links.filter(({ to }) => to !== id);
      graph.update(other, { links: distinctLinks([...rest, ...own]) });
    }
    graph.withdraw(id, old.id);
    for (const other of open.plan_id === old.plan_id ? [] : graph.current())
      if (other.plan_id === open.plan_id) graph.update(other.id, { plan_id: old.plan_id });
    graph.relink();
    return true;
  }

  /** Gives decisions other changes, which together lead to the same files. */
  rewrite(changes: ReadonlyMap<string, readonly Change[]>): void {
    for (const [id, its] of changes) this.#graph.update(id, { changes: its });
  }

  /** Gives a decision more links. */
  addLinks(id: string, links: readonly Link[]): void {
    this.#graph.update(id, { links: distinctLinks([...this.#graph.get(id).links, ...links]) });
  }

  /** Merges a finished step onto the newest files and puts it last, or else changes nothing. */
  async land(id: string, result: StepResult): Promise<Landed> {
    const { files, settings } = this.#engine;
    const { start_tree, seen, answer } = result;
    // With nothing to rebuild a generated file, it is better that the step runs again.
    const { merge: lenient, trees } = this.merging(start_tree);
    const merge = settings.get("regenerate").value ? lenient : files.merger.merge;
    const since = await files.trees.diff(start_tree, this.#tree);
    const picked = await new Rebase(merge, since, trees).pick(result.changes);
    if ("conflicts" in picked) return { conflicts: picked.conflicts.map(({ path }) => path) };

    const open = this.#graph.get(id);
    const opened = subtasksOf(open, await this.withIds(answer.subtasks));
    const own = await files.trees.patch(start_tree, result.changes);
    const tree = await files.trees.patch(this.#tree, picked.changes);
    // A coding agent's turn has had its position kept for it, before its parts.
    const position = open.position ?? this.#graph.lastPosition + 1;
    await this.#complete(id, result, { position, seen, changes: picked.changes }, tree);
    this.#tree = tree;
    this.staleness.markFresh(id, { tree: own, position: seen });
    this.add(...opened);
    return { opened };
  }

  /**
   * Puts a finished `amend` step in the place of the decision that it amends, and rebases all later
   * changes onto it. Those that conflict are removed, and `replace` must add their replacements.
   */
  async landAmendment(
    id: string,
    result: StepResult,
    replace: (removed: Removal["removed"]) => Promise<void>,
  ): Promise<void> {
    const graph = this.#graph;
    const old = present(graph.formerOf(graph.get(id)), `the decision that ${id} amends`);
    const removal = await planRemoval(graph, [], {
      ...this.merging(result.start_tree),
      conflictsOnly: true,
      amendment: { after: old, changes: result.changes },
    });
    await this.remove({ ...removal, removed: new Map([[old.id, null], ...removal.removed]) });
    graph.update(old.id, { replaced_by: id });
    await replace(removal.removed);
    graph.relink();

    const place = {
      position: old.position,
      seen: old.seen,
      changes: composeChanges(old.changes, result.changes),
    };
    await this.#complete(
      id,
      result,
      place,
      await this.#engine.files.trees.patch(result.start_tree, result.changes),
    );
    this.staleness.markFresh(id, { tree: this.#tree, position: graph.lastPosition });
  }

  /**
   * Puts an edit that has been filed back into the draft. The open decision `id` takes the place of
   * the target, and of the decisions whose work was used. Gives the decisions that were adapted.
   */
  async landEdit(
    id: string,
    { answer, usage }: Pick<StepResult, "answer" | "usage">,
    filed: Filed,
  ): Promise<string[]> {
    const graph = this.#graph;
    const open = graph.get(id);
    const target = graph.get(present(open.supersedes, `the target of ${id}`));
    const changesOf = (old: DecisionRecord) => filed.changes.get(old.id) ?? old.changes;
    const place = (old: DecisionRecord) =>
      ({
        status: "live",
        position: old.position,
        seen: old.seen,
        changes: changesOf(old),
      }) as const;

    const { choice, rationale, alternatives, updates = [] } = answer;
    const replacements: DecisionRecord[] = [
      { ...open, ...place(target), choice, rationale, alternatives, usage },
    ];
    for (const [next, update] of await this.withIds(updates)) {
      const old = graph.get(update.decision_id);
      const { links, reads, usage } = old;
      replacements.push(
        replacementOf(old, next, { ...place(old), links, reads, usage, choice: update.choice }),
      );
    }
    const rests = (await this.withIds(filed.rests)).map(([next, { position, changes }]) =>
      newDecision({
        ...{ id: next, parent_id: id, plan_id: open.plan_id, kind: "edit", status: "live", choice },
        ...{ position, seen: position - 1, changes },
        task: `Bring the correction to ${listed(pathsOf(changes))}`,
      }),
    );

    const replaced = new Set(replacements.map(({ supersedes }) => String(supersedes)));
    for (const old of replaced) graph.update(old, { status: "superseded" });
    for (const used of filed.used) graph.update(used, { status: "superseded", replaced_by: id });
    for (const [other, changes] of filed.changes)
      if (!replaced.has(other)) graph.update(other, { changes });
    this.add(...replacements, ...rests);
    this.#tree = filed.tree;

    const adapted = graph.live().filter((it) => filed.takers.has(it.id));
    await this.renewMentions([...replacements, ...adapted, ...rests].sort(byPosition));
    return adapted.map((it) => it.id);
  }

  /** A stale decision stays. Its links are renewed against the new files, to hold for the next time. */
  async keep({ decision: { id }, links: broken }: StaleDecision): Promise<void> {
    const graph = this.#graph;
    const { links, changes } = graph.get(id);
    const { links: mentions } = await this.#mentionsOf(id, changes, this.#tree);
    // A mention with no path comes from a search for words, and the parsers would not find it again.
    const others = links.filter(({ link, path }) => link !== "mention" || path === undefined);
    graph.update(id, {
      links: distinctLinks([...others, ...followedLinks(graph, id, broken), ...mentions]),
      seen: graph.lastPosition,
    });
    this.staleness.markFresh(id, { tree: this.#tree, position: graph.lastPosition });
  }

  /** What used the names of a rolled-back decision now depends on `provider`, if it brought them back. */
  async linkLostMentions(provider: string): Promise<void> {
    const graph = this.#graph;
    const isLost = ({ link, to }: Link) =>
      link === "mention" && graph.get(to).kind === "placeholder";
    for (const { id, links, changes } of graph
      .current()
      .filter(({ links }) => links.some(isLost))) {
      const { links: mentions } = await this.#mentionsOf(id, changes, this.#tree);
      const gained = mentions.filter(({ to }) => to === provider);
      if (gained.length === 0) continue;
      const isFound = (link: Link) =>
        isLost(link) && gained.some(({ detail }) => detail === link.detail);
      graph.update(id, {
        links: distinctLinks([...links.filter((link) => !isFound(link)), ...gained]),
      });
    }
  }

  /** Gives decisions the placements of an earlier revision, whose files `tree` holds. */
  async restore(placements: ReadonlyMap<string, Placement>, tree: string): Promise<void> {
    const graph = this.#graph;
    this.#tree = tree;
    for (const [id, placement] of placements) graph.update(id, placement);
    // A finished decision never changes, so a task that is open again needs a decision of its own.
    const reopened = graph
      .all()
      .filter(({ status, choice }) => status === "open" && choice !== null);
    for (const [id, old] of await this.withIds(reopened)) {
      const { kind, task, appended_by, plan_id, parent_id, links } = old;
      graph.update(old.id, { status: "superseded", replaced_by: id });
      graph.put(newDecision({ id, kind, task, appended_by, plan_id, parent_id, links }));
    }
    graph.relink();
  }

  /** Makes the draft the plan's newest revision, in one transaction with `alongside`. */
  async publish(
    revision: Omit<NewRevision, "root_id" | "number" | "tree">,
    alongside?: (tx: Writer, number: number) => Promise<void>,
  ): Promise<void> {
    const { store, files } = this.#engine;
    // The files are written first, where nothing points at them yet, so a crash here loses nothing.
    await files.objects.flush();
    const number = this.#revision + 1;
    await store.write(async (tx) => {
      if (number === 1) await insertRoot(tx, this.root);
      await addRevision(
        tx,
        { ...revision, root_id: this.root.id, number, tree: this.#tree },
        this.#graph,
      );
      await alongside?.(tx, number);
    });
    this.#revision = number;
  }

  /** Makes an open decision live, with its answer and links. `tree` holds its changes. */
  async #complete(
    id: string,
    { answer, shown, usage }: StepResult,
    place: Pick<DecisionRecord, "position" | "seen" | "changes">,
    tree: string,
  ): Promise<void> {
    const graph = this.#graph;
    const { choice, rationale, alternatives, depends_on } = answer;
    const { introduced, links: mentions } = await this.#mentionsOf(id, place.changes, tree);
    const open = graph.get(id);
    const links = [
      ...open.links,
      ...declaredLinks(graph, id, depends_on),
      ...mentions,
      ...shownLinks(graph, id, shown),
    ];
    graph.update(id, {
      ...{ choice, rationale, alternatives, usage, introduced, ...place },
      status: "live",
      reads: [...new Set([...open.reads, ...answer.reads])].sort(),
      links: distinctLinks(links),
    });
  }

  /** Works out afresh what these decisions introduce and mention, after their changes were edited. */
  async renewMentions(decisions: readonly DecisionRecord[]): Promise<void> {
    const graph = this.#graph;
    for (const { id } of decisions) {
      graph.update(id, {
        introduced: [],
        links: graph.get(id).links.filter(({ link }) => link !== "mention"),
      });
    }
    this.#mentions = undefined;
    for (const { id, changes } of decisions) {
      const { introduced, links } = await this.#mentionsOf(
        id,
        withoutSubmodules(changes),
        this.#tree,
      );
      graph.update(id, { introduced, links: distinctLinks([...graph.get(id).links, ...links]) });
    }
  }

  /**
   * The names that some changes bring into the project, and their links to those of others. An
   * earlier decision that left a name undefined, which these changes define, gets its link here.
   */
  async #mentionsOf(id: string, changes: readonly Change[], tree: string): Promise<Mentioned> {
    if (changes.length === 0) return { introduced: [], links: [] };
    const graph = this.#graph;
    this.#mentions ??= import("./mentions.js").then(
      ({ Mentions }) => new Mentions(this.#engine.files, graph),
    );
    const written = changes.filter(({ path }) => !this.isGenerated(path));
    const { fromEarlier, ...own } = await (await this.#mentions).find(id, written, tree);
    for (const [earlier, gained] of fromEarlier) this.addLinks(earlier, gained);
    return own;
  }
}

function subtasksOf(
  parent: DecisionRecord,
  subtasks: [string, CheckedAnswer["subtasks"][number]][],
): DecisionRecord[] {
  const idOfKey = new Map(subtasks.map(([id, { key }]) => [key, id]));
  const after = (key: string): Link => ({ link: "after", to: present(idOfKey.get(key), key) });
  return subtasks.map(([id, subtask]) =>
    newDecision({
      id,
      task: subtask.task,
      parent_id: parent.id,
      plan_id: subtask.child_plan ? newUlid() : parent.plan_id,
      links: [...new Set(subtask.after)].map(after),
    }),
  );
}
