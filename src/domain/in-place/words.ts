// How places and leftovers are put into words, for the actor and for the user.

import type { Leftover } from "../correction/correction.js";
import type { Place } from "../step/protocol.js";
import { listed } from "../text.js";

/** A line for each file, such as "app.py: 3-9, 20 (uses connect)". A name is said once for each file. */
export function placeLines(places: readonly Place[]): string[] {
  const byFile = new Map<string, Place[]>();
  for (const place of places) byFile.set(place.path, [...(byFile.get(place.path) ?? []), place]);
  return Array.from(byFile, ([path, own]) => {
    const ranges = own.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
    const names = new Set(own.flatMap(({ why }) => /^uses (.*)/.exec(why)?.[1] ?? []));
    return `${path}: ${ranges.join(", ")}${names.size > 0 ? ` (uses ${[...names].join(", ")})` : ""}`;
  });
}

const placeOf = ({ path, line }: Leftover) => `${path}:${line}`;

export function leftoversForActor(leftovers: readonly Leftover[], most: number): string {
  return [
    "These lines still hold a name that the correction took out. Change those that belong to the old choice, and leave any that do not:",
    ...leftovers.slice(0, most).map((leftover) => `${placeOf(leftover)}: ${leftover.text}`),
    ...(leftovers.length > most ? ["There are more. Search for the rest."] : []),
  ].join("\n");
}

export function leftoverWarnings(leftovers: readonly Leftover[]): string[] {
  if (leftovers.length === 0) return [];
  return [
    `A name that the correction took out still stands at ${listed(leftovers.map(placeOf), 10)}.`,
  ];
}

export function returnedWarnings(returned: readonly Leftover[]): string[] {
  if (returned.length === 0) return [];
  return [
    `This brings back a name that an earlier correction took out, at ${listed(returned.map(placeOf), 10)}.`,
  ];
}
