import { isDeepStrictEqual } from "node:util";
import type { Change } from "../domain/change.js";
import { ValueError } from "../domain/errors.js";
import type { Node } from "../domain/node.js";
import type { ApplyResult, BranchCommit } from "../domain/plan.js";
import { counted, listed } from "../domain/text.js";
import { type BranchTrees, fromCommitted, fromFolder } from "../files/branch-trees.js";
import { type Commit, formatCommit, parseCommit, readMessage } from "../files/commit.js";
import type { Git } from "../files/git.js";
import { checkNewBranch, createBranch, identityOf } from "../files/new-branch.js";
import { ObjectStore } from "../files/object-store.js";
import { existingCommits, findCommit, openRepository } from "../files/repository.js";
import { EMPTY_TREE, Trees } from "../files/trees.js";
import type { Root } from "../store/plans.js";
import type { Engine } from "./engine.js";
import { findPlan, newestGraph } from "./lookup.js";
import type { ApplyOptions } from "./options.js";
import { assertChangeable } from "./plan-lock.js";

/** A branch that is being built, in the user's repository. */
interface Line {
  git: Git;
  objects: ObjectStore;
  tip: string | null;
  tree: string;
  commits: BranchCommit[];
}

const MAX_SUBJECT = 72;

/** Makes a new branch with a commit for each live decision. Nothing else of the user's changes. */
export async function applyAsBranch(
  engine: Engine,
  ref: string | undefined,
  options: ApplyOptions,
): Promise<ApplyResult> {
  if (options.markers || options.force) {
    throw new ValueError("A branch leaves the folder alone, so markers and force do not apply.", {
      code: "usage",
    });
  }
  const branch = String(options.branch);
  const { root } = await findPlan(engine, ref);
  assertChangeable(engine, root);
  const { git, gitDir } = await openRepository(engine.location, engine.env, "to make a branch");
  await checkNewBranch(git, branch);
  const graph = await newestGraph(engine, root.id);

  const warnings: string[] = [];
  const tip = await findStart(git, root, warnings);
  const objects = new ObjectStore(gitDir, engine.env);
  try {
    const tree = tip === null ? EMPTY_TREE : parseCommit(await objects.read(tip)).tree;
    const line: Line = { git, objects, tip, tree, commits: [] };
    const repository = { objects, trees: new Trees(objects) };
    const start = { git, store: engine.files, repository, tree, base_tree: root.base_tree };
    await (root.origin === "imported" ? fromCommitted : fromFolder)(start, async (trees) => {
      await addCommits(engine, line, trees, graph.live());
      if (trees.leftOut.size === 0) return;
      warnings.push(
        `The branch lacks the changes inside submodules: ${listed([...trees.leftOut])}.`,
      );
    });
    if (line.tip === null) {
      throw new ValueError("The plan has no files, so there is nothing to put on a branch.", {
        hint: "See where it stands with `agents plan tree`.",
      });
    }
    await objects.flush();
    await createBranch(git, branch, line.tip, `regraft: plan ${root.id}`);

    const open = graph.standing().filter(({ status }) => status === "open").length;
    if (open > 0)
      warnings.push(`The plan is not finished: it has ${counted(open, "open decision")}.`);
    return { plan_id: root.id, files: [], conflicts: [], warnings, branch, commits: line.commits };
  } finally {
    objects.close();
  }
}

/** The commit that the plan started from, or else HEAD. An import of a whole history has none. */
async function findStart(git: Git, root: Root, warnings: string[]): Promise<string | null> {
  const { base_commit, origin } = root;
  if (base_commit === null ? origin === "imported" : await findCommit(git, base_commit)) {
    return base_commit;
  }
  const head = await findCommit(git, "HEAD");
  if (head !== null) {
    warnings.push("The repository has no commit that the plan started from, so HEAD is used.");
  }
  return head;
}

async function addCommits(
  { files, env }: Engine,
  line: Line,
  trees: BranchTrees,
  decisions: readonly Node[],
): Promise<void> {
  const author = await identityOf(line.git, env, "AUTHOR");
  const committer = await identityOf(line.git, env, "COMMITTER");
  const add = (decision_id: string | null, commit: Commit, id?: string) => {
    const parents = line.tip === null ? [] : [line.tip];
    line.tip = id ?? line.objects.put("commit", formatCommit({ ...commit, parents, committer }));
    line.tree = commit.tree;
    line.commits.push({ commit: line.tip, decision_id, subject: readMessage(commit).subject });
  };
  const next = (changes: readonly Change[]) => trees.next(line.tree, changes);
  const addNew = (decision_id: string | null, tree: string, text: string) => {
    const message = Buffer.from(`${text.replaceAll("\0", "")}\n`).toString("latin1");
    if (tree !== line.tree) add(decision_id, { tree, parents: [], author, committer, message });
  };

  addNew(null, await next(trees.toBase), "Add the uncommitted work that the plan started from");
  const read = async (id: string) => parseCommit(await files.objects.read(id));
  const known = await existingCommits(
    line.git,
    decisions.flatMap(({ source_commit }) => source_commit ?? []),
  );
  for (const node of decisions) {
    const { id, source_commit, changes } = node;
    const source = node.kind === "imported" && node.supersedes === null ? source_commit : null;
    if (source === null) {
      if (changes.length > 0) addNew(id, await next(changes), messageOf(node));
      continue;
    }
    const original = await read(source);
    const [parent = null] = original.parents;
    const parentTree = parent === null ? EMPTY_TREE : (await read(parent)).tree;
    const isUntouched =
      parent === line.tip &&
      isDeepStrictEqual(changes, await files.trees.diff(parentTree, original.tree));
    if (isUntouched && known.has(source)) {
      add(id, original, source);
      continue;
    }
    const tree = await next(changes);
    if (tree !== line.tree || original.tree === parentTree) add(id, { ...original, tree });
  }
}

/** The task is the subject, and stands in the body as well if it had to be cut. */
function messageOf({ id, task, choice, rationale }: Node): string {
  const first = Array.from(task.trim().split("\n", 1).join());
  const subject =
    first.length > MAX_SUBJECT ? `${first.slice(0, MAX_SUBJECT - 1).join("")}…` : first.join("");
  const parts = [subject, task, choice, rationale, `Regraft-Decision: ${id}`];
  return [...new Set(parts.map((part) => part?.trim()).filter(Boolean))].join("\n\n");
}
