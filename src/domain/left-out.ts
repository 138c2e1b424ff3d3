// The files that a snapshot could not store. It holds each as it was last known, or not at all.

import type { Change } from "./change.js";
import { listed } from "./text.js";

export interface LeftOut {
  /** The paths that are too large or cannot be read. A folder's ends in a slash. */
  left_out: string[];
  /** The cause, for each of them that cannot be read. It is missing when there is none. */
  unreadable?: Record<string, string>;
}

/** Whether a path is left out, by itself or with a folder above it. */
export function isLeftOut(path: string, left_out: readonly string[]): boolean {
  return left_out.some((it) => (it.endsWith("/") ? path.startsWith(it) : path === it));
}

/** Whether a change may only be a file coming into view, which the earlier snapshot left out. */
export function wasLeftOut({ path, before }: Change, left_out: readonly string[]): boolean {
  const isUnder = (rules: string) =>
    /(^|\/)\.gitignore$/.test(rules) && path.startsWith(rules.slice(0, -".gitignore".length));
  return isLeftOut(path, left_out) || (!before && left_out.some(isUnder));
}

/** The paths by their cause, which is null for those that are too large. */
export function byCause({ left_out, unreadable = {} }: LeftOut): Map<string | null, string[]> {
  const causes = new Map(Object.entries(unreadable));
  const groups = new Map<string | null, string[]>();
  for (const path of left_out) {
    const cause = causes.get(path) ?? null;
    const group = groups.get(cause) ?? [];
    group.push(path);
    groups.set(cause, group);
  }
  return groups;
}

export function leftOutWarnings(snapshot: LeftOut | null): string[] {
  return Array.from(snapshot ? byCause(snapshot) : [], ([cause, paths]) =>
    cause === null
      ? `Over max_file_mb, so not stored, shown to steps or taken back: ${listed(paths)}. To include such files, run \`agents config set max_file_mb NUMBER\`.`
      : `Unreadable (${cause}), so not stored, shown to steps or taken back: ${listed(paths)}. Make them readable, or have git ignore them.`,
  );
}
