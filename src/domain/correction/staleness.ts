// Finds the decisions that a correction has made stale: something that they relied on was taken out
// or changed. Each is compared with its own baseline, the files on which it was made or last reviewed.
//
//   B read db.js, which A wrote. A is redone.
//   db.js comes back with the same bytes    B is kept with no call
//   db.js comes back changed                B needs a review

import { type Change, pathsOf } from "../change.js";
import { canBeReviewed, type DecisionRecord } from "../decision/decision.js";
import { linksToReview, writersByPath } from "../decision/dependencies.js";
import type { DecisionGraph } from "../decision/graph.js";
import type { Link } from "../decision/links.js";
import { RegraftError } from "../errors.js";
import type { PathTest } from "../paths.js";

/** The state of a plan against which a decision is known to hold. */
export interface Baseline {
  tree: string;
  /** The last position whose changes are in that tree. */
  position: number;
}

/** A live decision under which something was taken out or changed. */
export interface StaleDecision {
  decision: DecisionRecord;
  /** Its links to the decisions that were taken out. */
  links: readonly Link[];
  /** What has changed since its baseline in the files that it read, or that are behind those links. */
  changed: Change[];
  /** False where all of it came back the same, so that it can be kept without asking. */
  needsReview: boolean;
}

/** Keeps track, through one attempt, of what each decision has yet to be compared with. */
export class Staleness {
  readonly #graph: DecisionGraph;
  readonly #isGenerated: PathTest;
  readonly #start: Baseline;
  readonly #baselines = new Map<string, Baseline>();
  readonly #links = new Map<string, Link[]>();

  constructor(graph: DecisionGraph, tree: string, isGenerated: PathTest) {
    this.#graph = graph;
    this.#isGenerated = isGenerated;
    this.#start = { tree, position: graph.lastPosition };
  }

  /** Notes the links to decisions that are about to be taken out. */
  noteRemoval(leaving: readonly DecisionRecord[]): void {
    const linksOf = linksToReview(this.#graph, leaving, this.#isGenerated);
    for (const decision of this.#graph.live()) {
      const links = linksOf(decision);
      if (links.length > 0) this.#links.set(decision.id, [...this.linksOf(decision.id), ...links]);
    }
  }

  /** The decision went by a conflict with `cause`, and has come back. It always needs a review. */
  noteReturn(id: string, cause: string): void {
    this.#links.set(id, [...this.linksOf(id), { link: "conflict", to: cause }]);
  }

  linksOf(id: string): readonly Link[] {
    return this.#links.get(id) ?? [];
  }

  /** The decision was made on this state, or has been found to hold on it. */
  markFresh(id: string, baseline: Baseline): void {
    this.#links.delete(id);
    this.#baselines.set(id, baseline);
  }

  /** The decisions that are stale now, in order. `changedSince` compares a tree with the newest files. */
  async findStale(
    changedSince: (tree: string) => Promise<readonly Change[]>,
    isSpared: (decision: DecisionRecord) => boolean,
  ): Promise<StaleDecision[]> {
    const live = this.#graph.live();
    const writers = writersByPath(live);
    const differences = new Map<string, Map<string, Change>>();
    const stale: StaleDecision[] = [];
    for (const decision of live.filter((it) => canBeReviewed(it) && !isSpared(it))) {
      const links = this.linksOf(decision.id);
      if (links.length === 0 && decision.reads.length === 0) continue;
      const { tree, position } = this.#baselines.get(decision.id) ?? this.#start;
      const differing =
        differences.get(tree) ??
        new Map((await changedSince(tree)).map((change) => [change.path, change]));
      differences.set(tree, differing);

      // A step that opens subtasks expects them to edit what it has read. And where it was made in
      // this attempt, a later step that went on from its edit of a file has only added to its work.
      const isOwnDoing = (path: string) => {
        const since = writers.get(path)?.filter((other) => Number(other.position) > position) ?? [];
        const isNewEdit =
          Number(decision.position) > this.#start.position && since.includes(decision);
        const follows = (other: DecisionRecord) =>
          other === decision ||
          (isNewEdit && other.seen >= Number(decision.position)) ||
          this.#graph.isUnder(other.id, decision.id);
        return since.some((other) => other !== decision) && since.every(follows);
      };
      const hasReturned = links.some(({ link }) => link === "conflict");
      const watched = [
        ...(hasReturned ? pathsOf(decision.changes) : []),
        ...links.flatMap((link) => this.#filesBehind(link)),
        ...decision.reads.filter((path) => differing.has(path) && !isOwnDoing(path)),
      ];
      const changed = [...new Set(watched)]
        .filter((path) => !this.#isGenerated(path))
        .sort()
        .flatMap((path) => differing.get(path) ?? []);
      const needsReview =
        hasReturned || changed.length > 0 || links.some((link) => this.#choiceDiffers(link));
      if (needsReview || links.length > 0) stale.push({ decision, links, changed, needsReview });
    }
    return stale;
  }

  #filesBehind({ to, path }: Link): string[] {
    if (path !== undefined) return [path];
    if (this.#isBack(to)) return [];
    const versions = [this.#graph.get(to), this.#graph.counterpart(to)];
    return versions.flatMap((version) => pathsOf(version?.changes ?? []));
  }

  /** Where no decision does the old one's task now, a link through a file rests on its bytes. */
  #choiceDiffers({ to, path }: Link): boolean {
    if (this.#isBack(to)) return false;
    const now = this.#graph.counterpart(to);
    return now ? now.choice !== this.#graph.get(to).choice : path === undefined;
  }

  #isBack(id: string): boolean {
    return this.#graph.get(id).status === "live";
  }
}

const MOST_REDOS = 2;

/** Limits the redos that reviews ask for in one attempt, so that they cannot go on for ever. */
export class RedoLimit {
  readonly #graph: DecisionGraph;
  /** Each task's first decision, once for each time that it was sent back. */
  readonly #asked: DecisionRecord[] = [];

  constructor(graph: DecisionGraph) {
    this.#graph = graph;
  }

  count(decision: DecisionRecord): void {
    const origin = this.#graph.firstOf(decision);
    const isSame = ({ id }: DecisionRecord) => id === origin.id;
    if (this.#asked.filter(isSame).length >= MOST_REDOS) {
      const cycle = [...this.#asked.slice(this.#asked.findLastIndex(isSame)), origin];
      const names = cycle.map(({ id, task }) => `${id} (${task})`).join(" → ");
      throw new RegraftError(
        "review_cycle",
        `Reviews asked a third time for the redo of one task: ${names}.`,
      );
    }
    this.#asked.push(origin);
  }
}
