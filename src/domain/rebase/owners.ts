// Follows who owns the lines of a file from version to version. The gaps between lines have owners
// too, since a deletion leaves nothing else: slot 2n is the gap above line n, and slot 2n + 1 is the line.

import type { Hunk } from "./histogram.js";

export type Owners<T> = readonly (T | undefined)[];

export function noOwners<T>(lines: number): Owners<T> {
  return new Array<T | undefined>(2 * lines + 1).fill(undefined);
}

/** The owners after these hunks. With no `owner`, new lines take that of the lines that they replace. */
export function carry<T>(owners: Owners<T>, hunks: readonly Hunk[], owner?: T): Owners<T> {
  const pieces: Owners<T>[] = [];
  let done = 0;
  for (const { start, end, from, to } of hunks) {
    const [above, below] = [owners[2 * start], owners[2 * end]];
    const heir = owner ?? owners.slice(2 * start + 1, 2 * end).findLast((it) => it !== undefined);
    const lines = Array.from({ length: 2 * (to - from) - 1 }, () => heir);
    const slots = from === to ? [owner ?? above ?? below] : [above, ...lines, below];
    // Two hunks with no line between them share a gap.
    pieces.push(owners.slice(done, 2 * start), done > 2 * start ? slots.slice(1) : slots);
    done = 2 * end + 1;
  }
  return [...pieces, owners.slice(done)].flat();
}
