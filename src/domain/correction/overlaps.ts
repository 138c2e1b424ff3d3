import { type Change, pathsOf } from "../change.js";
import type { DecisionRecord } from "../decision/decision.js";
import { Conflict, type MergeFile } from "../rebase/conflict.js";

/** Among more writers of one file, it is taken for granted that some are in the way. */
const MOST_COMPARED = 16;

const changeOf = ({ changes }: DecisionRecord, path: string) =>
  changes.find((change) => change.path === path);

/** Tells whose work on a file a decision needed. Two edits in different parts of it are no link. */
export class Overlaps {
  readonly #merge: MergeFile;
  readonly #known = new Map<Change, Map<Change, boolean>>();

  constructor(merge: MergeFile) {
    this.#merge = merge;
  }

  /** The earlier `writers` that these decisions needed. Of a file that one only read, it needed all. */
  async among(
    decisions: readonly DecisionRecord[],
    writers: ReadonlyMap<string, readonly DecisionRecord[]>,
  ): Promise<string[]> {
    const needed: string[] = [];
    for (const decision of decisions) {
      for (const path of new Set([...decision.reads, ...pathsOf(decision.changes)])) {
        const own = changeOf(decision, path);
        const earlier = (writers.get(path) ?? []).filter(
          ({ position }) => Number(position) < Number(decision.position),
        );
        for (const writer of earlier) {
          const theirs = own && earlier.length <= MOST_COMPARED && changeOf(writer, path);
          if (!theirs || (await this.#needs(own, theirs))) needed.push(writer.id);
        }
      }
    }
    return needed;
  }

  async #needs(later: Change, earlier: Change): Promise<boolean> {
    const known = this.#known.get(later) ?? new Map<Change, boolean>();
    this.#known.set(later, known);
    if (!known.has(earlier)) {
      const reversed = { path: earlier.path, before: earlier.after, after: earlier.before };
      const without = await this.#merge(reversed, later.before);
      known.set(
        earlier,
        without instanceof Conflict || (await this.#merge(later, without)) instanceof Conflict,
      );
    }
    return known.get(earlier) === true;
  }
}
