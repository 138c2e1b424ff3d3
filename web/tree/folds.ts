// Folded decisions stand under a row of their own, which is a branch that starts collapsed.
import type { Decision } from "../../src/domain/decision/views.js";
import { folded, foldWords } from "../../src/domain/labels/folding.js";

const PREFIX = "fold-";
/** No more fit under a fold's title. */
const MOST_NAMED = 6;

export const isFold = (id: string | null) => id?.startsWith(PREFIX) === true;

/** The tree with a parent for each fold. Its task says what it holds, and its choice names the first. */
export function withFolds(decisions: readonly Decision[], stays: (id: string) => boolean) {
  return folded(decisions, stays).flatMap((row): Decision | Decision[] => {
    if (!("folded" in row)) return row;
    const decision_id = PREFIX + row.decision_id;
    const [task, named] = [foldWords(row), row.folded.slice(0, MOST_NAMED)];
    const choice = named.map((it) => it.task.split("\n", 1)[0]).join(" · ");
    return [
      ...named.slice(0, 1).map((first) => ({ ...first, decision_id, task, choice })),
      ...row.folded.map((decision) => ({ ...decision, parent_id: decision_id })),
    ];
  });
}
