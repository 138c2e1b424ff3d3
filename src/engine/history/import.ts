import { pathsOf } from "../../domain/change.js";
import { newDecision } from "../../domain/decision/decision.js";
import { ValueError } from "../../domain/errors.js";
import { isGitPath } from "../../domain/paths.js";
import type { Plan } from "../../domain/plan/plan.js";
import { checkGoal, counted } from "../../domain/text.js";
import { parseCommit, readMessage } from "../../files/git/commit.js";
import { EMPTY_TREE } from "../../files/git/trees.js";
import { currentBranch } from "../../files/location.js";
import { copyObjects, listObjects, resolveRange } from "../../files/repository/range.js";
import { headContains, openRepository } from "../../files/repository/repository.js";
import type { Engine } from "../engine.js";
import { writingObjects } from "../locks.js";
import type { ImportOptions } from "../options.js";
import { draftNewPlan, rememberedOf, rootDecision } from "../plans/create.js";
import { describePlan } from "../plans/status.js";

/** Makes a plan of a range of commits. They are siblings, or every correction would be a rewind. */
export async function importPlan(
  engine: Engine,
  text: string,
  options: ImportOptions,
): Promise<Plan> {
  const { location, env } = engine;
  const settings = rememberedOf(engine, options);
  const { git } = await openRepository(location, env, "to import commits");
  const { base, commits, tip } = await resolveRange(git, text);
  const goal = checkGoal(options.goal ?? `The commits of ${text.trim()}`);
  const [objectList, isApplied, branch] = await Promise.all([
    listObjects(git, base === null ? commits : [base, ...commits]),
    headContains(git, tip),
    currentBranch(location, env),
  ]);

  await engine.createStore();
  return writingObjects(engine, async () => {
    const { files } = engine;
    await copyObjects(git, objectList, files.objects);
    const read = async (commit: string) => parseCommit(await files.objects.read(commit));
    const base_tree = base === null ? EMPTY_TREE : (await read(base)).tree;
    refuseGitFolder([...(await files.trees.list(base_tree)).keys()], "The base");

    const draft = draftNewPlan(engine, {
      ...{ goal, branch, settings, origin: "imported", base_commit: base, base_tree },
      applied_tree: isApplied ? (await read(tip)).tree : base_tree,
    });
    const root = rootDecision(draft, await draft.newId());
    const choice = `Import ${counted(commits.length, "commit")}, up to ${tip.slice(0, 7)}`;
    await draft.addLive({ ...root, choice }, base_tree);

    for (const [id, source_commit] of await draft.withIds(commits)) {
      const commit = await read(source_commit);
      const { subject, body } = readMessage(commit);
      const task = subject || `Commit ${source_commit.slice(0, 7)}`;
      const changes = await files.trees.diff(draft.tree, commit.tree);
      refuseGitFolder(pathsOf(changes), `Commit ${source_commit.slice(0, 7)}`);
      const decision = newDecision({
        ...{
          id,
          plan_id: root.plan_id,
          parent_id: root.id,
          kind: "imported",
          source_commit,
          changes,
        },
        ...{ task, choice: task, rationale: body || null },
      });
      await draft.addLive(decision, commit.tree);
    }
    await draft.publish({ kind: "import" });
    return describePlan(engine, root.plan_id);
  });
}

/** Git refuses to check such a path out, since it could plant a hook or a config. */
function refuseGitFolder(paths: readonly string[], holder: string): void {
  const path = paths.find(isGitPath);
  if (path === undefined) return;
  throw new ValueError(`${holder} holds ${path}, which is git's own.`, {
    code: "invalid_range",
    hint: "Import a range without that commit.",
  });
}
