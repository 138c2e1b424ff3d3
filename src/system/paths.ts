import { isAbsolute, normalize, relative } from "node:path";

/** The paths relative to a folder, sorted. One outside it is of no file that a decision could change. */
export function pathsWithin(folder: string, paths: readonly string[]): string[] {
  const inside = paths
    .map((path) => (isAbsolute(path) ? relative(folder, path) : normalize(path)))
    .filter((path) => !["", ".", ".."].includes(path) && !path.startsWith("../"));
  return [...new Set(inside)].sort();
}
