import type { Change, FileState } from "../change.js";

/** Lines `start` up to but not including `end`, counted from 0. */
export interface LineRange {
  start: number;
  end: number;
}

/** Lines of the base that both sides changed, and what each side has in their place. */
export interface Region {
  base: LineRange;
  ours: LineRange;
  theirs: LineRange;
}

/** A change that does not merge. */
export class Conflict {
  constructor(
    readonly path: string,
    /** Empty where the files conflict as a whole: a deletion, a binary, a mode, or git's verdict. */
    readonly regions: readonly Region[] = [],
    /** What is in its way: the same path, the other end of a rename, or a file where it needs a folder. */
    readonly against: string = path,
  ) {}
}

/** A three-way merge: makes a change (theirs) on a file (ours) that it did not start from. */
export type MergeFile = (
  change: Change,
  current: FileState | null,
) => Promise<FileState | null | Conflict>;

/** A merge in which `resolve` has a say on each conflict. It may give the conflict back. */
export function resolving(
  merge: MergeFile,
  resolve: (
    change: Change,
    current: FileState | null,
    conflict: Conflict,
  ) => ReturnType<MergeFile> | Awaited<ReturnType<MergeFile>>,
): MergeFile {
  return async (change, current) => {
    const merged = await merge(change, current);
    return merged instanceof Conflict ? resolve(change, current, merged) : merged;
  };
}
