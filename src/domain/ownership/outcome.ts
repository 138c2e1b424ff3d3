// Checks what a removal really does to the files, so that it never reports a success that it has not had.

import { type Change, type FileState, pathsOf } from "../change.js";
import { type DecisionRecord, isOutside } from "../decision/decision.js";
import { readLines, type Texts } from "../rebase/texts.js";
import { isUnrecorded } from "../recording.js";
import { listed } from "../text.js";
import { linesChanged, shareOf, wordLines } from "./lines.js";

export interface Outcome {
  target: string;
  /** What the target and its parts changed, as they first made it. */
  work: readonly Change[];
  /** The decisions that stay, in order, and their changes afterwards. */
  staying: readonly Pick<DecisionRecord, "id" | "kind" | "changes">[];
  fileAfter(path: string): Promise<FileState | null>;
  changesFiles: boolean;
}

export async function outcomeWarnings(outcome: Outcome, texts: Texts): Promise<string[]> {
  const { target, work, staying, fileAfter, changesFiles } = outcome;
  if (work.length === 0 && !changesFiles)
    return [`${target} changed no file, so its removal leaves your files as they are.`];

  const left = new Map<string, Set<string>>();
  const marked = new Set<string>();
  for (const change of work) {
    const { path } = change;
    const has = new Set(wordLines(await readLines(texts, await fileAfter(path))));
    const { hunks, added, deleted } = await linesChanged(texts, change);
    if (deleted.some((line) => line.startsWith("<<<<<<< ") && has.has(line))) marked.add(path);
    const stays = (line: string) => has.has(line);
    // Others write some of the same lines by chance, but seldom a whole hunk or most of a change.
    if (shareOf(added, stays) <= 0.5 && !hunks.some((hunk) => hunk.every(stays))) continue;
    const cause = await causeOf(path, new Set(added.filter(stays)), staying, texts);
    left.set(cause, (left.get(cause) ?? new Set()).add(path));
  }
  if (left.size > 0 || changesFiles) {
    return [
      ...Array.from(
        left,
        ([cause, paths]) =>
          `Lines of ${target} stay in ${listed([...paths], 10)}, because ${cause}.`,
      ),
      ...Array.from(
        marked,
        (path) =>
          `${target} resolved a conflict in ${path}, so its removal brings the conflict markers back.`,
      ),
    ];
  }
  const paths = listed([...new Set(pathsOf(work))]);
  return [
    `The removal of ${target} leaves your files as they are, because later changes have already undone or repeated its work in ${paths}.`,
  ];
}

async function causeOf(
  path: string,
  lines: ReadonlySet<string>,
  staying: Outcome["staying"],
  texts: Texts,
): Promise<string> {
  for (const decision of staying.toReversed()) {
    const change = decision.changes.find((it) => it.path === path);
    if (!change || !(await linesChanged(texts, change)).added.some((it) => lines.has(it))) continue;
    return isOutside(decision)
      ? `they came there again with ${isUnrecorded(decision.id) ? "your unrecorded changes" : `${decision.id}, which no agent is known to have made`}`
      : `${decision.id} wrote them too`;
  }
  return "they were there without it too";
}
