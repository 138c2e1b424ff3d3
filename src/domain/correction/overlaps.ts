import type { Change } from "./change.js";
import { CONFLICT, type MergeFile } from "./divergence.js";
import type { Node } from "./node.js";

/** Among more writers of one file, it is taken for granted that some are in the way. */
const MOST_COMPARED = 16;

const changeOf = (node: Node, path: string) => node.changes.find((change) => change.path === path);

/** Tells whose work on a file a decision needed. Two edits in different parts of it are no link. */
export class Overlaps {
  readonly #merge: MergeFile;
  readonly #known = new Map<Change, Map<Change, boolean>>();

  constructor(merge: MergeFile) {
    this.#merge = merge;
  }

  /** Those of the earlier `writers` of a path that it needed: all of them, if it only read it. */
  async among(node: Node, path: string, writers: readonly Node[]): Promise<Node[]> {
    const own = changeOf(node, path);
    const earlier = writers.filter(({ position }) => Number(position) < Number(node.position));
    if (!own || earlier.length > MOST_COMPARED) return earlier;
    const needed: Node[] = [];
    for (const writer of earlier) {
      const theirs = changeOf(writer, path);
      if (theirs && (await this.#needs(own, theirs))) needed.push(writer);
    }
    return needed;
  }

  async #needs(later: Change, earlier: Change): Promise<boolean> {
    const known = this.#known.get(later) ?? new Map<Change, boolean>();
    this.#known.set(later, known);
    if (!known.has(earlier)) {
      const reversed = { path: earlier.path, before: earlier.after, after: earlier.before };
      const without = await this.#merge(reversed, later.before);
      known.set(earlier, without === CONFLICT || (await this.#merge(later, without)) === CONFLICT);
    }
    return known.get(earlier) === true;
  }
}

/** The paths that a decision read or changed. */
export function pathsUsedBy({ reads, changes }: Node): Set<string> {
  return new Set([...reads, ...changes.map(({ path }) => path)]);
}
