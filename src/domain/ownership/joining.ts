// Finds the decisions of another plan whose work is in this folder, as after the merge of a worktree.

import type { FileState } from "../change.js";
import { type DecisionRecord, isOutside } from "../decision/decision.js";
import type { DecisionGraph } from "../decision/graph.js";
import { readLines, type Texts } from "../rebase/texts.js";
import { linesChanged, shareOf, wordLines } from "./lines.js";

type FileAt = (path: string) => Promise<FileState | null>;

interface Places {
  /** The other plan's newest files. */
  theirs: FileAt;
  /** This folder now, and as its plan last had it. */
  folder: FileAt;
  last: FileAt;
}

/** Whole turns with their parts, in order, less those that `isKnown`. */
export async function decisionsToJoin(
  other: DecisionGraph,
  isKnown: (id: string) => boolean,
  { theirs, folder, last }: Places,
  texts: Texts,
): Promise<DecisionRecord[]> {
  const read = new Map<string, Set<string>>();
  /** A file that is not text counts as one line. */
  const linesIn = async (file: FileState | null) => {
    const key = file?.oid ?? "";
    const lines = read.get(key) ?? new Set([key, ...wordLines(await readLines(texts, file))]);
    read.set(key, lines);
    return lines;
  };

  /** Undefined where it has only deleted lines that this folder may never have had. */
  const isHere = async ({ changes }: DecisionRecord): Promise<boolean | undefined> => {
    const written: boolean[] = [];
    const taken: boolean[] = [];
    let wasSeenGoing = false;
    for (const change of changes) {
      const { path, after } = change;
      const [there, here] = [await linesIn(await theirs(path)), await linesIn(await folder(path))];
      const { added, deleted } = await linesChanged(texts, change);
      const isText = !after || (await texts.read(after)) !== null;
      for (const line of isText ? added : [after.oid])
        if (there.has(line)) written.push(here.has(line));
      const before = await linesIn(await last(path));
      for (const line of deleted.filter((it) => !there.has(it))) {
        taken.push(!here.has(line));
        wasSeenGoing ||= before.has(line);
      }
    }
    if (written.length > 0) return shareOf(written, Boolean) > 0.5;
    return taken.includes(false) ? false : wasSeenGoing || undefined;
  };

  const root = other.root();
  const candidates = other
    .live()
    .filter((it) => it !== root && !isKnown(it.id) && !isOutside(it) && it.kind !== "placeholder");
  const verdicts: (boolean | undefined)[] = [];
  for (const decision of candidates)
    verdicts.push(decision.changes.length > 0 && (await isHere(decision)));
  // Work travels in order, so what came before something that is here has come along.
  const newest = verdicts.lastIndexOf(true);
  const found = candidates.filter((_, at) => verdicts[at] ?? at < newest);
  const whole = other.withAncestors(found.map(({ id }) => id));
  return candidates.filter((decision) => whole.has(decision));
}
