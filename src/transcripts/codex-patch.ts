// The two forms in which Codex's transcripts hold a patch.

import type { Hunk } from "../domain/past-turns/hunks.js";
import type { Fields } from "../system/fields.js";
import { hunkOf, type ToldEdit } from "./format.js";

export type FileEdit = Pick<ToldEdit, "path" | "from" | "edit">;

const FILE = /^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?/m;

/** A patch as the model wrote it, which has no line numbers. */
export function editsOfPatch(patch: string): FileEdit[] {
  const [, ...parts] = patch.replace(/^\*\*\* End Patch.*/ms, "").split(FILE);
  const edits: FileEdit[] = [];
  for (let at = 0; at < parts.length; at += 4) {
    const [kind, path = "", to, body = ""] = parts.slice(at, at + 4);
    if (kind === "Update") edits.push(updated(path.trim(), to?.trim(), hunksOfPatch(body)));
    else if (kind === "Delete") edits.push({ path: path.trim(), edit: { after: null } });
    else edits.push({ path: path.trim(), edit: { adds: true, after: body.replace(/^\+/gm, "") } });
  }
  return edits;
}

function hunksOfPatch(body: string): Hunk[] {
  const hunks: Hunk[] = [{ lines: [] }];
  for (const line of body.split("\n").slice(0, -1)) {
    // The words after "@@" are a line somewhere above the hunk.
    if (/^@@ ./.test(line)) hunks.push({ lines: [`${line.slice(2)}\n`] });
    if (line.startsWith("@@")) hunks.push({ lines: [] });
    else if (!line.startsWith("***")) hunks.at(-1)?.lines.push(`${line || " "}\n`);
  }
  return hunks.filter(({ lines }) => lines.length > 0);
}

/** What Codex says that a patch did, by path. */
export function editsOfChanges(changes: Fields): FileEdit[] {
  return changes.keys().map((path) => {
    const change = changes.at(path);
    const content = change.ifText("content");
    const type = change.optional("type");
    if (type === "add") return { path, edit: { adds: true, after: content } };
    if (type === "delete") return { path, edit: { before: content, after: null } };
    const hunks = hunksOfDiff(change.optional("unified_diff") ?? "");
    return updated(path, change.optional("move_path"), hunks);
  });
}

function hunksOfDiff(diff: string): Hunk[] {
  const [, ...parts] = diff.split(/^@@ -(\d+)\S* \+(\d+).*\n/m);
  const hunks: Hunk[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [old, now, body = ""] = parts.slice(at, at + 3);
    hunks.push(hunkOf([Number(old), Number(now)], body.split("\n").slice(0, -1)));
  }
  return hunks;
}

function updated(path: string, to: string | undefined, hunks: Hunk[]): FileEdit {
  if (to) return { path: to, from: path, edit: { hunks } };
  return { path, edit: hunks.length > 0 ? { hunks } : {} };
}
