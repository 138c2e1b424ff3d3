import { join } from "node:path";
import { type FileState, filesOfChange } from "../../domain/change.js";
import { interrupted, RegraftError } from "../../domain/errors.js";
import { because, Unfit } from "../../domain/sharing/limits.js";
import { type PlanRecords, referencesOf } from "../../domain/sharing/records.js";
import type { PullResult, PushResult } from "../../domain/sharing/results.js";
import { combined, isSame } from "../../domain/sharing/versions.js";
import { findReachable } from "../../files/git/gc.js";
import { EMPTY_TREE } from "../../files/git/trees.js";
import { openRepository } from "../../files/repository/repository.js";
import { readPlanCommit, writePlanCommit } from "../../files/sharing/plan-commit.js";
import { type PlanRef, Remote, refOf } from "../../files/sharing/remote.js";
import { type Staging, withStaging } from "../../files/sharing/staging.js";
import { addPulled, pulledCommits } from "../../store/shared-ids.js";
import type { Engine } from "../engine.js";
import { withPlanLock, writingObjects } from "../locks.js";
import { findPlan } from "../lookup.js";
import type { PullOptions, PushOptions } from "../options.js";
import { cannotShare, outgoingOf, promptsOf } from "./outgoing.js";
import { receive } from "./receive.js";

/** A version of a plan that the remote has. */
interface Version extends PlanRef {
  records: PlanRecords;
}

/** Takes in each plan of the remote that has changed. One that is refused holds up no other. */
export function pull(engine: Engine, options: PullOptions): Promise<PullResult> {
  return withRemote(engine, options, [], async (remote, staging) => {
    const { plans: found } = await remote.list();
    const pulled = await pulledCommits(engine.store.db);
    const changed = found.filter(({ commit }) => !pulled.has(commit));
    const { versions, refused } = await fetchVersions(remote, staging, changed);
    // The one that was worked on last comes last, and so becomes the default plan.
    const timeOf = ({ records }: Version) => String(records.revisions.at(-1)?.created_at);
    const isFirst = (it: Version) =>
      !versions.some(({ plan_id, version }) => plan_id === it.plan_id && version < it.version);
    const inOrder = [
      ...versions.filter(isFirst).sort((a, b) => timeOf(a).localeCompare(timeOf(b))),
      ...versions.filter((it) => !isFirst(it)),
    ];
    const plans: PullResult["plans"] = [];
    for (const { ref, commit, records } of inOrder) {
      if (options.signal?.aborted) throw interrupted();
      try {
        const plan = await receive(engine, staging, records);
        await engine.store.write((tx) => addPulled(tx, plan.plan_id, commit));
        if (plan.outcome !== "unchanged") plans.push(plan);
      } catch (error) {
        refused.push(refusal(ref, error));
      }
    }
    return { remote: remote.name, found: found.length, plans, refused };
  });
}

/** Adds to the remote's version of a plan, or else puts the plan beside the versions that it has. */
export async function push(engine: Engine, options: PushOptions): Promise<PushResult> {
  const plan_id = (await findPlan(engine, options.plan_id)).root.id;
  const send = async (remote: Remote, staging: Staging): Promise<PushResult> => {
    const ours = await withPlanLock(engine, plan_id, "a push", (root) => outgoingOf(engine, root));
    const { id } = ours.records.root;
    const { plans, tips } = await remote.list();
    const refs = plans.filter((it) => it.plan_id === id);
    const { versions, refused } = await fetchVersions(remote, staging, refs);
    const related = versions.flatMap((version) => {
      const both = combined(version.records, ours.records);
      return both ? { ...version, both, isWhole: isSame(both, version.records) } : [];
    });
    const own = related.find(({ isWhole }) => isWhole) ?? related[0];
    const ref = own?.ref ?? refOf(id, (refs.at(-1)?.version ?? 0) + 1);
    const place = { plan_id, remote: remote.name, ref };
    const warnings = refused.map(({ message }) => `${message} It is left as it is.`);
    if (own?.isWhole) {
      const isBehind = own.records.revisions.length > ours.records.revisions.length;
      const outcome = isBehind ? "behind" : "unchanged";
      return { ...place, prompts: [], uncommitted_files: [], outcome, warnings };
    }

    const commit = await writePlanCommit(staging, own?.both ?? ours.records, own?.commit);
    const theirs = versions.map(({ records }) => records);
    const blobs = await blobsOf(staging, [ours.records]);
    for (const oid of await blobsOf(staging, theirs)) blobs.delete(oid);
    const lacking = await remote.lacking(blobs, tips);
    const preview = {
      ...place,
      prompts: promptsOf(ours, theirs),
      uncommitted_files: await pathsHolding(staging, ours.records, lacking),
    };
    if (!((await options.confirm?.(preview)) ?? true))
      throw new RegraftError("declined", "The push was declined.", { plan_id });
    await remote.push(commit, ref);
    // Unless the remote's version had something more, a pull need not fetch this one.
    if (!own || isSame(combined(ours.records, own.both), ours.records))
      await engine.store.write((tx) => addPulled(tx, plan_id, commit));
    const outcome = own ? "updated" : versions.length > 0 ? "diverged" : "new";
    return { ...preview, outcome, warnings };
  };
  return writingObjects(engine, () =>
    withRemote(engine, options, [engine.files.objects.folder], send),
  ).catch(because(...cannotShare(plan_id)));
}

async function withRemote<T>(
  { location, env }: Engine,
  { remote = "origin", signal }: PullOptions,
  borrowed: readonly string[],
  work: (remote: Remote, staging: Staging) => Promise<T>,
): Promise<T> {
  const { gitDir } = await openRepository(location, env, "to push or pull a plan");
  return withStaging(env, [join(gitDir, "objects"), ...borrowed], (staging) =>
    work(new Remote(remote, { root: location.root, env, signal }, staging), staging),
  ).catch((error) => {
    throw signal?.aborted ? interrupted() : error;
  });
}

async function fetchVersions(remote: Remote, staging: Staging, refs: readonly PlanRef[]) {
  const unfetched = await remote.fetch(refs);
  const versions: Version[] = [];
  const refused: PullResult["refused"] = [];
  for (const it of refs) {
    try {
      if (unfetched.has(it)) throw unfetched.get(it);
      const records = await readPlanCommit(staging, it.commit);
      if (records.root.id !== it.plan_id) throw new Unfit("it holds another plan than it names");
      versions.push({ ...it, records });
    } catch (error) {
      refused.push(refusal(it.ref, error));
    }
  }
  return { versions, refused };
}

function refusal(ref: string, error: unknown): PullResult["refused"][number] {
  if (error instanceof Unfit)
    return { ref, code: error.code, message: `${ref} is refused, because ${error.message}.` };
  if (!(error instanceof RegraftError)) throw error;
  return { ref, code: error.code, message: `${ref} could not be taken in. ${error.message}` };
}

async function blobsOf(staging: Staging, all: readonly PlanRecords[]): Promise<Set<string>> {
  const blobs = new Set<string>();
  for (const records of all)
    for (const [oid, { type }] of await findReachable(staging, referencesOf(records)))
      if (type === "blob") blobs.add(oid);
  return blobs;
}

/** Every path at which a plan has ever had one of these blobs. */
async function pathsHolding(
  { trees }: Staging,
  records: PlanRecords,
  blobs: ReadonlySet<string>,
): Promise<string[]> {
  const { trees: all, changes } = referencesOf(records);
  const versions = changes.flatMap((change) =>
    filesOfChange(change).map((file): [string, FileState | null] => [change.path, file]),
  );
  let last = EMPTY_TREE;
  for (const tree of all) {
    for (const { path, after } of await trees.diff(last, tree)) versions.push([path, after]);
    last = tree;
  }
  const paths = versions.flatMap(([path, file]) => (file && blobs.has(file.oid) ? path : []));
  return [...new Set(paths)].sort();
}
