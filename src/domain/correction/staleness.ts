import { pathsOf } from "./change.js";
import type { PathTest } from "./generated.js";
import type { DecisionGraph } from "./graph.js";
import { linksInto, writersByPath } from "./link-finder.js";
import type { Link } from "./links.js";
import { canBeReviewed, type Node } from "./node.js";

/** The state of a plan against which a decision is known to hold. */
export interface Baseline {
  tree: string;
  /** The last position whose changes are in that tree. */
  position: number;
}

/** A live decision under which something was taken out or changed. */
export interface Doubt {
  node: Node;
  /** Its links to the decisions that were taken out. */
  links: readonly Link[];
  /** The files that it read, or that are behind those links, and whose bytes now differ. */
  changedFiles: string[];
  /** False where all of it came back the same, so that it can be kept without asking. */
  needsReview: boolean;
}

/** Keeps track, through one attempt, of what each decision has yet to be checked against. */
export class Doubts {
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
  raise(leaving: readonly Node[]): void {
    const linksOf = linksInto(leaving, this.#isGenerated);
    for (const node of this.#graph.live()) {
      const links = linksOf(node);
      if (links.length > 0) this.#links.set(node.id, [...this.linksOf(node.id), ...links]);
    }
  }

  linksOf(id: string): readonly Link[] {
    return this.#links.get(id) ?? [];
  }

  /** The decision was made on this state, or has been found to hold on it. */
  settle(id: string, baseline: Baseline): void {
    this.#links.delete(id);
    this.#baselines.set(id, baseline);
  }

  /** The doubts that stand now, in order. `changedSince` compares a tree with the newest files. */
  async assess(changedSince: (tree: string) => Promise<ReadonlySet<string>>): Promise<Doubt[]> {
    const live = this.#graph.live();
    const writers = writersByPath(live);
    const differences = new Map<string, ReadonlySet<string>>();
    const doubts: Doubt[] = [];
    for (const node of live.filter(canBeReviewed)) {
      const links = this.linksOf(node.id);
      if (links.length === 0 && node.reads.length === 0) continue;
      const { tree, position } = this.#baselines.get(node.id) ?? this.#start;
      const differing = differences.get(tree) ?? (await changedSince(tree));
      differences.set(tree, differing);

      // A step that opens subtasks expects them to edit what it has read. And where it was made in
      // this attempt, a later step that went on from its edit of a file has only added to its work.
      const isOwnDoing = (path: string) => {
        const since = writers.get(path)?.filter((other) => Number(other.position) > position) ?? [];
        const isNewEdit = Number(node.position) > this.#start.position && since.includes(node);
        const follows = (other: Node) =>
          other === node ||
          (isNewEdit && other.seen >= Number(node.position)) ||
          this.#graph.isUnder(other.id, node.id);
        return since.some((other) => other !== node) && since.every(follows);
      };
      const watched = [
        ...links.flatMap((link) => this.#filesBehind(link)),
        ...node.reads.filter((path) => differing.has(path) && !isOwnDoing(path)),
      ];
      const changedFiles = [...new Set(watched)]
        .filter((path) => differing.has(path) && !this.#isGenerated(path))
        .sort();
      const needsReview =
        changedFiles.length > 0 || links.some((link) => this.#choiceDiffers(link));
      if (needsReview || links.length > 0) doubts.push({ node, links, changedFiles, needsReview });
    }
    return doubts;
  }

  #filesBehind({ to, path }: Link): string[] {
    if (path !== undefined) return [path];
    const versions = [this.#graph.get(to), this.#graph.counterpart(to)];
    return versions.flatMap((version) => pathsOf(version?.changes ?? []));
  }

  /** Where no decision does the old one's task now, a link through a file rests on its bytes. */
  #choiceDiffers({ to, path }: Link): boolean {
    const now = this.#graph.counterpart(to);
    return now ? now.choice !== this.#graph.get(to).choice : path === undefined;
  }
}
