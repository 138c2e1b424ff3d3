import { pathsOf } from "../domain/change.js";
import { present, ValueError } from "../domain/errors.js";
import { generatedMatcher } from "../domain/generated.js";
import { isGitPath } from "../domain/git-path.js";
import { DecisionGraph } from "../domain/graph.js";
import { openNode } from "../domain/node.js";
import type { Plan } from "../domain/plan.js";
import { checkGoal, counted } from "../domain/text.js";
import { parseCommit, readMessage } from "../files/commit.js";
import { copyObjects, listObjects } from "../files/copy-commits.js";
import { currentBranch } from "../files/location.js";
import { withoutSubmodules } from "../files/modes.js";
import { resolveRange } from "../files/range.js";
import { headContains, openRepository } from "../files/repository.js";
import { EMPTY_TREE } from "../files/trees.js";
import { takeDecisionIds } from "../store/decisions.js";
import { insertRoot } from "../store/plans.js";
import { addRevision } from "../store/revisions.js";
import type { Engine } from "./engine.js";
import { Mentions } from "./mentions.js";
import { newUlid } from "./new-ids.js";
import type { ImportOptions } from "./options.js";
import { describePlan } from "./plan-views.js";
import { rememberedOf } from "./remembered.js";
import { writingObjects } from "./store-lock.js";

/** Makes a plan of a range of commits. They are siblings, or every correction would be a rewind. */
export async function importPlan(
  engine: Engine,
  text: string,
  options: ImportOptions,
): Promise<Plan> {
  const { location, env } = engine;
  const settings = rememberedOf(engine, options);
  const isGenerated = generatedMatcher(engine.settings.get("generated").value);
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
    const { store, files } = engine;
    await copyObjects(git, objectList, files.objects);
    const read = async (commit: string) => parseCommit(await files.objects.read(commit));
    const base_tree = base === null ? EMPTY_TREE : (await read(base)).tree;
    refuseGitFolder([...(await files.trees.list(base_tree)).keys()], "The base");

    const plan_id = newUlid();
    const ids = await store.write((tx) => takeDecisionIds(tx, commits.length + 1));
    const live = (at: number) => {
      const id = present(ids[at], "a new ID");
      return { id, plan_id, status: "live", position: at + 1, seen: at } as const;
    };
    const graph = new DecisionGraph();
    const choice = `Import ${counted(commits.length, "commit")}, up to ${tip.slice(0, 7)}`;
    const root = openNode({ ...live(0), parent_id: null, task: goal, choice });
    graph.put(root);

    const mentions = new Mentions(files, graph);
    let tree = base_tree;
    for (const [at, source_commit] of commits.entries()) {
      const commit = await read(source_commit);
      const { subject, body } = readMessage(commit);
      const task = subject || `Commit ${source_commit.slice(0, 7)}`;
      const changes = await files.trees.diff(tree, commit.tree);
      refuseGitFolder(pathsOf(changes), `Commit ${source_commit.slice(0, 7)}`);
      const node = openNode({
        ...live(at + 1),
        ...{ kind: "imported", parent_id: root.id, source_commit, changes },
        ...{ task, choice: task, rationale: body || null },
      });
      tree = commit.tree;
      graph.put(node);
      const written = withoutSubmodules(changes).filter(({ path }) => !isGenerated(path));
      graph.update(node.id, await mentions.find(node.id, written, tree));
    }

    await store.write(async (tx) => {
      await insertRoot(tx, {
        ...{ id: plan_id, goal, branch, settings, origin: "imported", worktree: location.worktree },
        ...{ base_commit: base, base_tree, applied_tree: isApplied ? tree : base_tree },
        ...{ applying: null, last_look: null, last_actor: null, archived_at: null },
      });
      await addRevision(tx, { root_id: plan_id, number: 1, kind: "import", tree }, graph);
    });
    return describePlan(engine, plan_id);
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
