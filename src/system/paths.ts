import { isAbsolute, normalize, relative, sep } from "node:path";

/** The paths relative to a folder, sorted. One outside it is of no file that a decision could change. */
export function pathsWithin(folder: string, paths: readonly string[]): string[] {
  const inside = paths
    .map((path) => (isAbsolute(path) ? relative(folder, path) : normalize(path)))
    .filter((path) => !["", ".", ".."].includes(path) && !path.startsWith("../"));
  return [...new Set(inside)].sort();
}

/** Whether an absolute path is this folder or lies under it. Symlinks are not looked at. */
export function isInside(folder: string, path: string): boolean {
  return relative(folder, path).split(sep)[0] !== "..";
}
