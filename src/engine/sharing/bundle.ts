import { resolve } from "node:path";
import { because } from "../../domain/sharing/limits.js";
import type { BundleResult, ReceivedPlan } from "../../domain/sharing/results.js";
import { readBundle, writeBundle } from "../../files/sharing/bundle.js";
import { readPlanCommit, writePlanCommit } from "../../files/sharing/plan-commit.js";
import { refOf } from "../../files/sharing/remote.js";
import { withStaging } from "../../files/sharing/staging.js";
import type { Engine } from "../engine.js";
import { withPlanLock } from "../locks.js";
import { findPlan } from "../lookup.js";
import { cannotShare, outgoingOf, promptsOf } from "./outgoing.js";
import { receive } from "./receive.js";

/** A child plan travels with its root plan. */
export async function exportBundle(
  engine: Engine,
  path: string,
  ref: string | undefined,
): Promise<BundleResult> {
  const file = resolve(engine.location.root, path);
  const plan_id = (await findPlan(engine, ref)).root.id;
  return withPlanLock(engine, plan_id, "an export", (root) =>
    withStaging(engine.env, [engine.files.objects.folder], async (staging) => {
      const outgoing = await outgoingOf(engine, root);
      const commit = await writePlanCommit(staging, outgoing.records);
      const bytes = await writeBundle(staging, file, refOf(outgoing.records.root.id, 1), commit);
      return { plan_id, file, bytes, prompts: promptsOf(outgoing) };
    }),
  ).catch(because(...cannotShare(plan_id)));
}

export function importBundle(engine: Engine, path: string): Promise<ReceivedPlan> {
  const file = resolve(engine.location.root, path);
  return withStaging(engine.env, [], async (staging) =>
    receive(engine, staging, await readPlanCommit(staging, await readBundle(staging, file))),
  ).catch(because(`${file} is refused`));
}
