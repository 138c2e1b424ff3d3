import { readdirSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../system/errno.js";

/** The files of JSON Lines in a folder, which need not exist. */
export function transcriptsIn(folder: string, { recursive = false } = {}): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return recursive ? transcriptsIn(path, { recursive }) : [];
    return entry.name.endsWith(".jsonl") && (entry.isFile() || entry.isSymbolicLink()) ? path : [];
  });
}

export function entriesOf(folder: string) {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}
