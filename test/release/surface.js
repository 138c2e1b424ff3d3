// The surface of a build is all that other programs may rely on. It has two halves, and each maps
// a place to a list of names:
//
//   offers    { "MCP tool show_diff": ["path", …] }          A later build may only add names.
//   requires  { "MCP tool record_decision": ["task", …] }    A later build may only drop names.
import { commandSurface } from "./commands.js";
import { integrationSurface } from "./integrations.js";
import { librarySurface } from "./library.js";
import { resultSurface } from "./results.js";

/** `root` is a built copy of the package. `types` is the file that declares its exports. */
export async function collectSurface(root, types) {
  const processes = await Promise.all([
    commandSurface(root),
    resultSurface(root),
    integrationSurface(root),
  ]);
  const parts = [await librarySurface(root, types), ...processes];
  const merged = (half) =>
    Object.fromEntries(
      parts
        .flatMap((part) => Object.entries(part[half] ?? {}))
        .map(([place, names]) => [place, [...new Set(names)].sort()])
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  return { offers: merged("offers"), requires: merged("requires") };
}

/** A sentence for each way in which `current` would break a program written against `released`. */
export function breakingChanges(released, current) {
  const removed = Object.entries(released.offers).flatMap(([place, names]) =>
    current.offers[place]
      ? without(names, current.offers[place]).map((name) => `${place} has lost ${name}`)
      : [`${place} is gone`],
  );
  const demanded = Object.entries(released.requires).flatMap(([place, names]) =>
    without(current.requires[place] ?? [], names).map((name) => `${place} now requires ${name}`),
  );
  return [...removed, ...demanded];
}

const without = (names, others) => names.filter((name) => !others.includes(name));
