import { leftOutWarnings } from "../../domain/left-out.js";
import type { RunResult } from "../../domain/plan/plan.js";
import { masked } from "../../domain/secrets.js";
import { checkGoal } from "../../domain/text.js";
import type { Root } from "../../store/plans.js";
import type { Engine } from "../engine.js";
import { writingObjects } from "../locks.js";
import type { PlanOptions } from "../options.js";
import { draftNewPlan, rememberedOf, rootDecision } from "../plans/create.js";
import { describePlan } from "../plans/status.js";
import type { FolderSnapshot } from "./queue.js";
import { snapshotFolder } from "./snapshot.js";

export async function newPlan(
  engine: Engine,
  text: string,
  options: PlanOptions,
): Promise<RunResult> {
  const goal = masked(engine.keys.hide(checkGoal(text)));
  const settings = rememberedOf(engine, options);
  await engine.createStore();
  const { id, last_snapshot } = await writingObjects(engine, async () =>
    startRecorded(engine, await snapshotFolder(engine), goal, settings),
  );
  return {
    ...(await describePlan(engine, id)),
    warnings: leftOutWarnings(last_snapshot),
  };
}

export async function startRecorded(
  engine: Engine,
  { tree, head, left_out, unreadable, branch, repositories }: FolderSnapshot,
  goal = "The work in this folder",
  settings: Root["settings"] = {},
): Promise<Root> {
  const draft = draftNewPlan(engine, {
    ...{ goal, branch, settings, origin: "recorded", base_commit: head, base_tree: tree },
    last_snapshot: { tree, head, left_out, unreadable, repositories },
  });
  const root = rootDecision(draft, await draft.newId());
  await draft.addLive({ ...root, choice: "Recorded in the working folder" }, tree);
  await draft.publish({ kind: "start" });
  return draft.root;
}
