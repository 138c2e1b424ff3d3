// Makes the branch that the user would have made, had the plan's corrections been its first choices:
//
//   the base   a correction of work that is in the base   their commits, corrected   uncommitted work

import { correctionMessage } from "../../../domain/branch/messages.js";
import { interrupted, ValueError } from "../../../domain/errors.js";
import type { ApplyResult, BranchCommit, NamedCommit } from "../../../domain/plan/plan.js";
import { counted, listed, settingCommand } from "../../../domain/text.js";
import { asBytes, formatCommit, readMessage } from "../../../files/git/commit.js";
import type { Git } from "../../../files/git/git.js";
import { ObjectStore } from "../../../files/git/objects.js";
import { currentBranch } from "../../../files/location.js";
import {
  checkNewBranch,
  createBranch,
  identityOf,
  refsWith,
  shallowEndsOf,
  trunksOf,
} from "../../../files/repository/branch.js";
import { Exchange } from "../../../files/repository/exchange.js";
import { findCommit, openRepository } from "../../../files/repository/repository.js";
import { objectsNamed } from "../../../files/repository/state.js";
import type { Engine } from "../../engine.js";
import { assertChangeable, writingObjects } from "../../locks.js";
import { findPlan } from "../../lookup.js";
import type { ApplyOptions } from "../../options.js";
import { isRecording } from "../../recording/plans.js";
import { failureText } from "../../steps/commands.js";
import { openSession, type Session } from "../../steps/session.js";
import { checkCommits } from "./check.js";
import { chooseCommits, type Job } from "./choose.js";
import { newCommits } from "./new-commits.js";
import type { OwnCommits, Source } from "./own-commits.js";
import { readPlanWork } from "./plan-work.js";
import { countUnchanged, type Planned } from "./planned.js";
import type { Remade } from "./remake.js";

const SHOWN_OF_FAILURE = 1_000;

/** It adds the branch and its objects. Nothing else of the user's changes. */
export async function applyAsBranch(
  engine: Engine,
  ref: string | undefined,
  options: ApplyOptions,
): Promise<ApplyResult> {
  if (options.markers || options.force || options.again) {
    const message = "A branch leaves the folder alone, so markers, force and again do not apply.";
    throw new ValueError(message, { code: "usage" });
  }
  const { location, env } = engine;
  const { root } = await findPlan(engine, ref);
  assertChangeable(engine, root);
  if (options.all && !isRecording(root)) {
    throw new ValueError("Only a plan that is recorded in this folder has your other changes.", {
      hint: "Leave --all out, and commit those changes on the new branch.",
    });
  }
  const { git, gitDir } = await openRepository(location, env, "to make a branch");
  await checkNewBranch(git, String(options.branch));
  const { setup, verify, signal, onProgress } = options;
  const session = await openSession(
    engine,
    { setup, verify, signal, onProgress },
    { root, needsActor: false },
  );
  if (options.check && session.commands.verify === null) {
    throw new ValueError("No check is set, so none can be run on the commits.", {
      hint: `Give one with --verify, or set it: \`${settingCommand("verify", "COMMAND")}\`.`,
    });
  }

  const warnings: string[] = [];
  const limits = {
    given: options.base === undefined ? null : await findBase(git, options.base),
    trunks: await trunksOf(git, await currentBranch(location, env)),
    start: root.base_commit && (await findCommit(git, root.base_commit)),
    shallowEnds: await shallowEndsOf(git),
    user: await identityOf(git, env, "COMMITTER"),
  };
  const objects = new ObjectStore(gitDir, env);
  try {
    return await writingObjects(engine, async () => {
      const exchange = new Exchange(git, objects, engine.files);
      const plan = await readPlanWork(engine, root, exchange, limits.start);
      return makeBranch({ engine, exchange, plan, limits, options, warnings }, session);
    });
  } finally {
    objects.close();
  }
}

async function findBase(git: Git, name: string): Promise<string> {
  const commit = await findCommit(git, name);
  if (commit !== null) return commit;
  throw new ValueError(`"${name}" is not a commit of this repository.`, {
    hint: "Give --base a branch or a commit, such as origin/main.",
  });
}

async function makeBranch(job: Job, session: Session): Promise<ApplyResult> {
  const { engine, exchange, plan, options, warnings } = job;
  const { git, objects } = exchange;
  const { own, remade, ending } = await chooseCommits(job);
  const author = await identityOf(git, engine.env, "AUTHOR");
  let planned = [
    ...(await correctionOfBase(job, own, remade, author)),
    ...remade.planned,
    ...(await newCommits(engine, plan, exchange, remade, ending, author)),
  ];
  const base = own.base?.id ?? null;
  const last = planned.at(-1)?.tree ?? own.base?.commit.tree;
  if (last === undefined) {
    throw new ValueError("The plan has no files, so there is nothing to put on a branch.", {
      hint: `See where it stands with \`agents plan tree ${plan.root.id}\`.`,
    });
  }
  const used = new Set(planned.flatMap(({ source }) => source?.id ?? []));
  const existing = new Set((await objectsNamed(git, [...used])).filter((id) => id !== null));
  const unchanged = countUnchanged(planned, base, existing);

  const check: ApplyResult["check"] = { command: session.commands.verify, status: "not_run" };
  if (options.check || options.verify !== undefined) {
    const checked = await checkCommits(session, plan, exchange, planned, { unchanged, last });
    planned = checked.planned;
    check.status = checked.failure ? "failed" : "passed";
    if (checked.failure) warnings.push(failureText(checked.failure, SHOWN_OF_FAILURE));
    if (session.signal.aborted) throw interrupted();
  }

  const commits = writeCommits(job, planned, base, unchanged);
  await objects.flush();
  const branch = String(options.branch);
  await createBranch(
    git,
    branch,
    String(commits.at(-1)?.commit ?? base),
    `regraft: plan ${plan.root.id}`,
  );

  const firstChanged = own.commits.find(({ id }) => !commits.some((it) => it.commit === id));
  return {
    ...{ plan_id: plan.root.id, files: [], conflicts: [], branch, commits, check },
    warnings: [...warnings, ...(await warningsOf(job, remade, firstChanged))],
    base: own.base && named(own.base),
    dropped: remade.dropped
      .filter(({ id }) => !used.has(id))
      .map((it) => ({ ...named(it), reason: it.reason })),
    left_out: ending.left_out,
    ...(plan.dirty.length > 0 && { uncommitted: true }),
  };
}

/** Work that is in the base stays there, so its correction is a commit: the user's, if they made one. */
async function correctionOfBase(
  { exchange, plan, limits, warnings }: Job,
  { base }: OwnCommits,
  { baseTree: tree, dropped }: Remade,
  author: string,
): Promise<Planned[]> {
  if (!base || tree === base.commit.tree) return [];
  const [holder = base.id.slice(0, 7)] = await refsWith(exchange.git, base.id, limits.trunks);
  if (limits.shallowEnds.has(base.id) && base.commit.parents.length > 0) {
    warnings.push(
      `This shallow clone ends at ${base.id.slice(0, 7)}, which already holds the corrected work, so the correction is a commit of its own. To change the earlier commits, run \`git fetch --unshallow\` first.`,
    );
  } else if (limits.given === null) {
    warnings.push(
      `The corrected work is already in ${holder}, whose history stays as it is, so the correction is a commit of its own. To change that history too, name an earlier commit with --base.`,
    );
  }
  const source = dropped.find(({ reason }) => reason === "fixup") ?? null;
  const wording = source?.commit ?? { author, message: asBytes(correctionMessage(plan.guidance)) };
  return [{ tree, wording, parents: [null], source, decision_id: null }];
}

function writeCommits(
  { exchange, limits }: Job,
  planned: readonly Planned[],
  base: string | null,
  unchanged: number,
): BranchCommit[] {
  let tip = base;
  return planned.map(({ tree, wording, source, decision_id, ...it }, at) => {
    const parents = it.parents.flatMap((parent) => parent ?? tip ?? []);
    const made = formatCommit({ ...wording, tree, parents, committer: limits.user });
    tip = source && at < unchanged ? source.id : exchange.objects.put("commit", made);
    return {
      ...{ commit: tip, decision_id, subject: readMessage(wording).subject },
      ...{
        source_commit: source?.id ?? null,
        folded: it.folded ?? [],
        verify: it.verify ?? "not_run",
      },
    };
  });
}

async function warningsOf({ exchange, plan }: Job, { clashing }: Remade, firstChanged?: Source) {
  const pushed = firstChanged
    ? await refsWith(exchange.git, firstChanged.id, ["refs/remotes"])
    : [];
  const open = plan.graph.current().filter(({ status }) => status === "open").length;
  return [
    ...clashing.map(
      ({ commit, paths }) =>
        `"${readMessage(commit).subject}" may still hold the old choice in ${listed(paths)}, since the correction does not fit its lines there.`,
    ),
    pushed.length > 0 &&
      `The branch replaces commits that you have pushed to ${listed(pushed)}, so a push there must be forced.`,
    plan.inSubmodules.length > 0 &&
      `The branch lacks the changes inside submodules: ${listed(plan.inSubmodules)}.`,
    open > 0 &&
      !plan.followsFolder &&
      `The plan is not finished: it has ${counted(open, "open decision")}.`,
  ].filter((warning) => warning !== false);
}

function named({ id, commit }: Source): NamedCommit {
  return { commit: id, subject: readMessage(commit).subject };
}
