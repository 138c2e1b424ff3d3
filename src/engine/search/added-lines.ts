// The lines that a decision added, as a search holds and shows them.

import { type DecisionRecord, isFromGit } from "../../domain/decision/decision.js";
import { findRenames, readEach } from "../../domain/in-place/history.js";
import { hasWord } from "../../domain/ownership/lines.js";
import { isLockfile } from "../../domain/paths.js";
import { replacePrivateKeys } from "../../domain/private-keys.js";
import type { Searchable } from "../../domain/search/passages.js";
import { MASK, masked } from "../../domain/secrets.js";
import type { Engine } from "../engine.js";
import { textsOf } from "../texts.js";

/** In characters. What goes past them is minified code, data or a vendored library. */
const MAX_LINE = 1000;
const MAX_DECISION = 2_000_000;

/** A line that was only moved or indented, or whose file was renamed, is not added. */
export async function addedLines(
  { files, keys }: Engine,
  decision: DecisionRecord,
): Promise<Searchable["added"]> {
  // One switch of branches can bring in the whole project, and none of it is a decision's work.
  if (isFromGit(decision)) return [];
  const texts = textsOf(files);
  const changes = decision.changes.filter(({ path }) => !isLockfile(path));
  const renames = await findRenames(changes, texts);
  const befores = new Map(changes.map(({ path, before }) => [path, before]));

  const added: Searchable["added"] = [];
  let room = MAX_DECISION;
  for await (const [{ path }, now] of readEach(changes, ({ after }) => after, texts)) {
    if (!now) continue;
    const before = befores.get(renames.get(path) ?? path);
    const had = new Set(linesOf((before && (await texts.read(before))) ?? ""));
    const fresh = new Set(linesOf(now).filter((line) => !had.has(line) && hasWord(line)));
    if (fresh.size === 0) continue;
    const text = masked(keys.hide(Buffer.from([...fresh].join("\n"), "latin1").toString()));
    const lines = text.split("\n").map((line) => line.slice(0, MAX_LINE));
    added.push({ path, lines });
    room -= lines.reduce((sum, { length }) => sum + length, 0);
    if (room <= 0) break;
  }
  return added;
}

/** A private key is masked in the whole file, since the lines that give it away may not have changed. */
function linesOf(bytes: string): string[] {
  return replacePrivateKeys(bytes, MASK)
    .split("\n")
    .map((line) => line.replace(/^[ \t]+|\r$/g, ""));
}
