import { type Change, type FileState, sameFile } from "./change.js";

/** A turn's change that is not recorded yet, with the file as it was when that became clear. */
export interface Claim {
  owner: string;
  file: FileState | null;
}

/** What is known of the time since the last snapshot. */
export interface Interval {
  /** The turns that were under way, each with the paths that it says it wrote. */
  turns: ReadonlyMap<string, readonly string[]>;
  /** The turn to which all else is put down, where only one can have been at work. */
  presumed: string | null;
  /** Paths that a move of HEAD changed, or that only stopped being ignored. */
  foreign: ReadonlySet<string>;
}

/**
 * Says whose each unrecorded change is. Where that is in doubt it is nobody's, since an outside
 * change is never removed, and one that is wrongly put down to a turn would be.
 */
export function attribute(
  changes: readonly Change[],
  earlier: ReadonlyMap<string, Claim>,
  { turns, presumed, foreign }: Interval,
): Map<string, Claim> {
  const ownerOf = ({ path, after }: Change): string | null => {
    if (foreign.has(path)) return null;
    const claim = earlier.get(path);
    if (claim && sameFile(claim.file, after)) return claim.owner;
    const [writer, ...more] = [...turns].filter(([, writes]) => writes.includes(path));
    const owner = more.length > 0 ? null : (writer?.[0] ?? presumed);
    return claim && claim.owner !== owner ? null : owner;
  };
  return new Map(
    changes.flatMap((change) => {
      const owner = ownerOf(change);
      return owner === null ? [] : [[change.path, { owner, file: change.after }] as const];
    }),
  );
}
