// Makes a recorded plan ready to be corrected: lines that left and came back go to their owners
// again, and work that has left for good is kept out of the correction's way.

import { pathsOf } from "../../domain/change.js";
import type { CorrectionTarget } from "../../domain/correction/impact.js";
import { planRemoval } from "../../domain/correction/removal.js";
import { type DecisionRecord, isFromGit } from "../../domain/decision/decision.js";
import { ValueError } from "../../domain/errors.js";
import { Returns, withWholeTurns } from "../../domain/ownership/returns.js";
import { listed, shellWord } from "../../domain/text.js";
import { Git } from "../../files/git/git.js";
import { findStash } from "../../files/repository/moves.js";
import type { Draft } from "../draft.js";
import type { Engine } from "../engine.js";
import { textsOf } from "../texts.js";

/** The draft's files stay the same. Its new changes are stored with the correction, so an undo takes them back. It gives warnings. */
export async function settleOwnership(
  engine: Engine,
  draft: Draft,
  { target, include }: Pick<CorrectionTarget, "target" | "include">,
): Promise<string[]> {
  const { graph } = draft;
  const returns = new Returns(graph.live(), textsOf(engine.files));
  const taken = withWholeTurns(graph, await returns.takenBack());
  const taker = taken.get(target.id);
  if (taker && isFromGit(taker)) throw await takenAway(engine, draft, target, taker);
  const { away, unseen } = await returns.gapsOf(graph.withDescendants([target.id]));
  const warnings = [
    away.length > 0 &&
      `The work of ${target.id} in ${listed(away)} is in a stash or on another branch, and stays there.`,
    unseen.length > 0 &&
      `The work of ${target.id} has moved between branches, so check ${listed(unseen)}: this branch may never have had the lines that it deleted there.`,
  ].filter((warning) => warning !== false);
  const seeds = [target.id, ...include];
  for (const id of taken.keys()) if (!seeds.includes(id)) draft.takenBack.add(id);

  // Work that is forgotten cannot be known again if it returns, so only what is in the way is.
  const forgetting = new Set<string>();
  for (let size = -1; size < forgetting.size; ) {
    size = forgetting.size;
    draft.rewrite(await returns.changes(forgetting));
    if (!returns.hasOutsideEdits) break;
    const { conflicts, unmerged } = await planRemoval(graph, seeds, {
      ...draft.merging(),
      keep: draft.takenBack,
    });
    for (const { path } of [...conflicts.values()].flat()) forgetting.add(path);
    for (const path of unmerged.flatMap(({ changes }) => pathsOf(changes))) forgetting.add(path);
  }
  return warnings;
}

/** `taker` holds what git did to the folder. If a stash has the files as they were before, it is named. */
async function takenAway(
  { location, env }: Engine,
  { root, graph }: Draft,
  target: DecisionRecord,
  taker: Pick<DecisionRecord, "changes">,
): Promise<ValueError> {
  const paths = [...graph.withDescendants([target.id])].flatMap((id) =>
    pathsOf(graph.get(id).changes),
  );
  const versions = taker.changes
    .filter(({ path }) => paths.includes(path))
    .map(({ path, before }) => ({ path, after: before }));
  const stash = location.gitDir && (await findStash(Git.ofUser(location.root, env), versions));
  const [cause, hint] = stash
    ? [
        `It is in ${stash}.`,
        `Bring it back with \`git stash pop ${shellWord(stash)}\`, and then correct it.`,
      ]
    : [
        "Git took it away, as a switch of branches or a stash does.",
        "Switch to a branch that has it, or pop the stash, and then correct it there.",
      ];
  return new ValueError(`The work of ${target.id} is not in the folder now. ${cause}`, {
    code: "wrong_branch",
    plan_id: root.id,
    decision_id: target.id,
    hint,
  });
}
